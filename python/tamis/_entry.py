"""The way into every function on images. Most calls go straight through, and some kinds of argument take a detour."""

import functools
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# It makes a call in the caller's place, given the function, its arguments and its keywords.
Detour = Callable[[Callable[..., Any], Sequence[Any], Mapping[str, Any]], Any]

# By name, without their detours.
FUNCTIONS: dict[str, Callable[..., Any]] = {}

POINTWISE = ("scale", "subtract", "where")

# The parameters that take images. Any other array is a level for each image, or describes a window.
IMAGES = frozenset(
    {"image", "guide", "labels", "marker", "markers", "mask", "a", "b", "condition", "if_true", "if_false", "out"}
)

# The commonest kinds of argument, which need no detour. To ask `_chooser` takes longer.
_DIRECT = frozenset({np.ndarray, int, float, str, tuple})


def public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    FUNCTIONS[function.__name__] = function

    @functools.wraps(function)
    def entry(*arguments: Any, **keywords: Any) -> Any:
        if "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling():
            return _by_operator(function, arguments, keywords)
        for value in (*arguments, *keywords.values()) if keywords else arguments:
            kind: Any = type(value)
            if kind not in _DIRECT and (choose := _chooser(kind)) and (detour := choose(value)):
                return detour(function, arguments, keywords)
        return function(*arguments, **keywords)

    return entry


def by_name(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """All that a call gives, as keywords, with the image first."""
    bound = _signature(function).bind(*arguments, **keywords)
    return dict(zip(bound.signature.parameters, bound.args, strict=False)) | bound.kwargs


_signature = functools.cache(inspect.signature)


@functools.cache
def _chooser(kind: type) -> Callable[[Any], Detour | None] | None:
    """What finds the detour for an argument of this type, if it may need one."""

    def is_a(module: str, name: str) -> bool:
        return issubclass(kind, getattr(sys.modules.get(module), name, ()))

    if is_a("torch", "Tensor"):
        return _for_torch(kind)
    if is_a("cupy", "ndarray"):
        return _for_cupy
    return _for_xarray if is_a("xarray", "DataArray") or is_a("xarray", "Variable") else None


def is_recorded(value: Any) -> bool:
    """Whether PyTorch is tracing this value or its gradient, and so must see all that is done with it."""
    choose = _chooser(type(value))  # type: ignore[arg-type]
    return choose is not None and choose(value) is _by_operator


def unlabelled(value: Any) -> Any:
    """The data of one of xarray's arrays, or any other value itself."""
    return value.data if _chooser(type(value)) is _for_xarray else value  # type: ignore[arg-type]


def _for_torch(kind: Any) -> Callable[[Any], Detour | None]:
    """PyTorch cannot see a direct call, so it needs an operator for whatever it records."""
    torch = sys.modules["torch"]
    if kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:  # Such as a fake tensor.
        return lambda tensor: _by_operator
    has_mode, is_tracing = torch.utils._python_dispatch.is_in_torch_dispatch_mode, torch._C._is_tracing
    forward = torch.autograd.forward_ad

    def choose(tensor: Any) -> Detour | None:
        if forward._current_level >= 0 and forward.unpack_dual(tensor).tangent is not None:
            raise ValueError("the tensor has a tangent, but Tamis has no forward-mode gradients")
        is_recorded = (tensor.requires_grad and torch.is_grad_enabled()) or has_mode() or is_tracing()
        return _by_operator if is_recorded else None

    return choose


def _by_operator(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    from .torch._operators import call

    return call(function, arguments, keywords)


def _for_cupy(array: Any) -> Detour | None:
    """CuPy allocates and computes on the current GPU, wherever its operands are."""
    if array.data.device_id == sys.modules["cupy"].cuda.runtime.getDevice():
        return None

    def on_its_device(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        with array.device:
            return function(*arguments, **keywords)

    return on_its_device


def _for_xarray(array: Any) -> Detour:
    """NumPy would load all of one that is lazy."""

    def on_its_data(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        # The data of `out` may be a copy of what is in a file.
        unwrapped = {name: value if name == "out" else unlabelled(value) for name, value in keywords.items()}
        return function(*map(unlabelled, arguments), **unwrapped)

    return on_its_data
