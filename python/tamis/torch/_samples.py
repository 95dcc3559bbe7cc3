"""Learns what a call returns without its pixels, by making the same call on images that have none."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch

from .._arguments import per_axis
from .._axes import image_axes, kept_axes
from .._entry import FUNCTIONS, IMAGES, POINTWISE
from .._pyramid import result_lengths
from .._run import Probe, Reach
from ._packing import Given, listed, tensors_in, with_tensors

_SHAPING = {"axes", "channel_axis", "region", "shape", "bins", "max_labels", "percentiles", "return_nearest"}


def sample(name: str, given: Given) -> Any:
    """The results of the function `name`, with the right dtypes."""
    return _on_stand_ins(name, given, lambda stand_ins: FUNCTIONS[name](**stand_ins))


def reach(name: str, given: Given) -> Reach:
    def probe(stand_ins: Given) -> Any:
        return FUNCTIONS[name](**{"axes": None, **stand_ins, "image": Probe(stand_ins["image"])})

    found: Reach = listed(_on_stand_ins(name, given, probe))[0]
    return found


def _on_stand_ins(name: str, given: Given, call: Callable[[Given], Any]) -> Any:
    if shaping := [key for key in given if key in _SHAPING and tensors_in(given[key])]:
        raise TypeError(f"{name}: the shape of the result depends on {shaping[0]}, so give that as Python numbers")
    channel_axis: Any = None if name in POINTWISE else given.get("channel_axis")
    lead = given.get("image", next(iter(given.values())))
    length = 0
    given = {key: value for key, value in given.items() if key != "shape"}  # That of `pyramid_up` suits no stand-in.
    if isinstance(seed := given.get("seed"), tuple):  # A flood needs a pixel to start from.
        given, length = {**given, "seed": (0,) * len(seed)}, 1

    def stand_in(key: str, tensor: torch.Tensor) -> Any:
        if key not in IMAGES:
            shape = [] if key == "level" else list(map(int, tensor.shape))
        else:
            shape = [length] * tensor.ndim
            if channel_axis in range(-tensor.ndim, tensor.ndim) and tensor.ndim == getattr(lead, "ndim", None):
                shape[channel_axis] = int(tensor.shape[channel_axis])
        return untraced.submit(torch.ones, shape, dtype=tensor.dtype, device="cpu").result()

    # PyTorch traces and fakes only the thread that asked it to, so in another the stand-ins are real.
    with ThreadPoolExecutor(1) as untraced:
        stand_ins = {key: with_tensors(value, partial(stand_in, key)) for key, value in given.items()}
        return untraced.submit(call, stand_ins).result()


def fake_results(name: str, given: Given) -> list[torch.Tensor]:
    """Tensors with the shapes, dtypes and strides of a call's results. Their lengths may be symbolic."""
    image, samples = next(iter(given.values())), listed(sample(name, given))
    if name == "measure":
        shapes = [[_lines(image, given)]] * len(samples)
    elif name in POINTWISE:
        operands = tensors_in([value for key, value in given.items() if key in IMAGES - {"out"}])
        shapes = [torch.broadcast_shapes(*(operand.shape for operand in operands))]
    else:
        lengths = _resampled(name, image.shape, given) if name.startswith("pyramid_") else _cropped(image.shape, given)
        kept = [kept_axes(name, each.ndim, image.ndim, given) for each in samples]
        shapes = [
            [*(lengths[axis] for axis in axes), *each.shape[len(axes) :]]
            for each, axes in zip(samples, kept, strict=True)
        ]
    return [empty_result(image, shape, each.dtype, image.device) for each, shape in zip(samples, shapes, strict=True)]


def empty_result(image: torch.Tensor, shape: Sequence[Any], dtype: torch.dtype, device: Any) -> torch.Tensor:
    """A result that has as many axes as the image has them in the same order in memory."""
    order = image.dim_order() if len(shape) == image.ndim else range(len(shape))
    return torch.empty_permuted(shape, list(order), dtype=dtype, device=device)


def _cropped(shape: Sequence[Any], given: Given) -> list[Any]:
    lengths = list(shape)
    if (region := given.get("region")) is not None:
        axes, _ = image_axes(len(shape), given.get("axes"), given.get("channel_axis"), len(region))
        for axis, part in zip(axes, region, strict=True):
            lengths[axis] = torch.empty(lengths[axis], device="meta")[part].shape[0]
    return lengths


def _resampled(name: str, shape: Sequence[Any], given: Given) -> list[Any]:
    lengths = list(shape)
    rows, columns = image_axes(len(shape), given.get("axes"), given.get("channel_axis"))[0]
    wanted = None if given.get("shape") is None else per_axis("shape", given["shape"], 2)
    lengths[rows], lengths[columns] = result_lengths(name, [shape[rows], shape[columns]], wanted)
    return lengths


def _lines(labels: torch.Tensor, given: Given) -> Any:
    """Of the table of `measure`."""
    if given.get("max_labels") is None:
        return torch.library.get_ctx().new_dynamic_size()
    axes = given.get("axes") or range(labels.ndim)
    batch = set(range(labels.ndim)) - {axis % labels.ndim for axis in axes}
    return math.prod([labels.shape[axis] for axis in batch]) * given["max_labels"]
