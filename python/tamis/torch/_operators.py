"""Makes an operator of each function, and calls it in the function's place."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from .._entry import FUNCTIONS, by_name
from ._gradients import gradients, wanted_gradients
from ._packing import listed, pack, tensors_in, unpack, with_tensors
from ._samples import empty_result, fake_results, sample


def _register(name: str) -> None:
    def compute(tensors: list[torch.Tensor], arguments: str) -> list[torch.Tensor]:
        given = unpack([tensor.detach() for tensor in tensors], arguments)
        if "out" in given:  # An operator changes no input. This one gives the dtype, and any alpha that is skipped.
            given["out"] = with_tensors(given["out"], torch.clone if given.get("skip_alpha") else torch.empty_like)
        return [_as_promised(result, tensors[0]) for result in listed(FUNCTIONS[name](**given))]

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        tensors, ctx.arguments = inputs
        ctx.save_for_backward(*tensors)

    def backward(ctx: Any, slopes: list[torch.Tensor]) -> tuple[Any, ...]:
        tensors = ctx.saved_tensors
        given, places = unpack(tensors, ctx.arguments), unpack(range(len(tensors)), ctx.arguments)
        found = {places[key]: gradient for key, gradient in gradients(name, given, slopes).items()}
        return [found.get(place) for place in range(len(tensors))], None

    operator = torch.library.custom_op(f"tamis::{name}", compute, mutates_args=())
    operator.register_fake(lambda tensors, arguments: fake_results(name, unpack(tensors, arguments)))
    operator.register_autograd(backward, setup_context=save)


def _as_promised(result: torch.Tensor, image: torch.Tensor) -> torch.Tensor:
    """With the strides that `fake_results` gives it, and all of a storage of its own."""
    promised = empty_result(image, result.shape, result.dtype, "meta")
    if result.stride() == promised.stride() and 0 < result.nbytes == result.untyped_storage().nbytes():
        return result
    return torch.empty_like(promised, device=result.device).copy_(result)


def _call(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    given = by_name(FUNCTIONS[name], arguments, keywords)
    if not isinstance(next(iter(given.values())), torch.Tensor):
        raise TypeError(f"{name}: beside a tensor that is traced or needs a gradient, the image must be a tensor too")
    if torch.is_grad_enabled():
        wanted_gradients(name, given)  # A refusal comes now, and not in the backward pass.
    tensors, text = pack(given)
    results = list(getattr(torch.ops.tamis, name).default(tensors, text))

    outs = given.get("out")
    for index, out in enumerate(outs if isinstance(outs, tuple | list) else [outs]):
        if out is not None:
            results[index] = out.copy_(results[index])
    if name == "measure":
        return dict(zip(sample(name, unpack(tensors, text)), results, strict=True))
    return results[0] if len(results) == 1 and isinstance(given.get("outputs", ""), str) else tuple(results)


def call(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Dynamo traces this much, and puts `_call` in its graph as it is."""
    if not tensors_in([*arguments, *keywords.values()]):
        return torch.compiler.disable(function)(*arguments, **keywords)
    name = function.__name__
    return (_call_for_a_dict if name == "measure" else _call)(name, arguments, keywords)


torch.compiler.allow_in_graph(_call)


@torch._dynamo.nonstrict_trace  # type: ignore[untyped-decorator, unused-ignore]
def _call_for_a_dict(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """This way into the graph allows more kinds of result, and fewer of argument."""
    return _call(name, arguments, keywords)


for _name in FUNCTIONS:
    _register(_name)
