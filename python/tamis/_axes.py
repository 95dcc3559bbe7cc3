"""Which axes a call filters along: two for images, or three for volumes."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arguments import Cells, PerAxis, Region, ndim_of, whole

# A part of an image or a volume, as the library takes it: its corner and its shape.
Part = tuple[PerAxis, PerAxis]


def filtered_count(image: Any, options: Mapping[str, Any], *arguments: Any) -> int:
    """How many axes are filtered: those in `options`, or else 3 if one of the filter's `arguments` is for three."""
    if getattr(image, "ndim", None) == 2:
        return 2
    if (axes := options.get("axes")) is not None:
        return 3 if _axes_spanned(axes) == 3 else 2
    available = ndim_of(image) - (options.get("channel_axis") is not None)
    return 3 if available >= 3 and 3 in map(_axes_spanned, arguments) else 2


def images_only(function: str, options: Mapping[str, Any]) -> int:
    """`filtered_count` for a function that has no form for volumes."""
    if _axes_spanned(options.get("axes")) == 3:
        raise ValueError(f"{function} is for images; give two axes, and it takes a volume slice by slice")
    return 2


def _axes_spanned(argument: Any) -> int:
    """The entries of a sequence of numbers or of separable factors, or the axes of a mask or a kernel."""
    if argument is None or isinstance(argument, (int, float)):
        return 0
    if isinstance(argument, (tuple, list)) and argument and isinstance(argument[0], (int, float, Cells)):
        return len(argument)
    ndim = ndim_of(argument)
    return len(argument) if ndim == 1 else ndim


def image_axes(ndim: int, axes: PerAxis | None, channel_axis: int | None, count: int = 2) -> tuple[PerAxis, int | None]:
    """The filtered axes and that of the channels, from 0. Without `axes`, `count` says how many are filtered."""
    if axes is None and channel_axis is None:
        if ndim == count:
            return (0, 1) if count == 2 else (0, 1, 2), None
        hint = "; say what they are with channel_axis= or axes=" if ndim > count else f", not {count}"
        example = ", such as axes=(0, 1, 2) for a volume" if ndim == 3 else ""
        raise ValueError(f"the image has {ndim} axes{hint}{example}")
    if axes is not None:
        if ((len(axes),) if isinstance(axes, tuple) else np.shape(axes)) not in ((2,), (3,)):
            raise ValueError(f"axes is {axes!r}; it must be the two axes to filter along, or the three of a volume")
        axes, count = tuple([whole("an axis", axis) for axis in axes]), len(axes)
    return _picked_axes(ndim, axes, None if channel_axis is None else whole("channel_axis", channel_axis), count)


@functools.cache
def _picked_axes(ndim: int, axes: PerAxis | None, channel_axis: int | None, count: int) -> tuple[PerAxis, int | None]:
    named = [axis for axis in (*(axes or ()), channel_axis) if axis is not None]
    found = [axis % ndim for axis in named if -ndim <= axis < ndim]
    channel = None if channel_axis is None else channel_axis % max(ndim, 1)
    filtered = found[:count] if axes is not None else [axis for axis in range(ndim) if axis != channel][-count:]
    if len(set(found)) != len(named) or len(filtered) != count:
        raise ValueError(
            f"axes={axes} and channel_axis={channel_axis} do not pick {count} of {ndim} axes, apart from the channels"
        )
    return tuple(filtered), channel


def kept_axes(function: str, result_ndim: int, ndim: int, layout: Mapping[str, Any]) -> list[int]:
    """Which of an image's `ndim` axes a result of `function` starts with. Any more that it has are its own."""
    axes, channel_axis = layout.get("axes"), layout.get("channel_axis")
    dropped: PerAxis = ()
    if function == "histogram" or result_ndim < ndim - 1:
        dropped = image_axes(ndim, axes, channel_axis)[0]
    elif result_ndim < ndim and channel_axis is not None:
        dropped = (channel_axis % ndim,)
    return [axis for axis in range(ndim) if axis not in dropped]


def part_of(region: Region, shape: Sequence[int]) -> Part:
    """What `region` picks from filtered axes of the lengths in `shape`."""
    corner, lengths = [], []
    if isinstance(region, tuple) and len(region) == len(shape):
        for axis, each in enumerate(region):
            if isinstance(each, slice) and each.step in (None, 1):
                picked = range(shape[axis])[each]
                corner.append(picked.start)
                lengths.append(len(picked))
    if len(corner) != len(shape):
        example = ", ".join(["0:8", "10:20", "5:50"][-len(shape) :])
        raise TypeError(f"region is {region!r}; it must be {len(shape)} slices with no step, such as np.s_[{example}]")
    return tuple(corner), tuple(lengths)


def reordered(entries: Sequence[Any], order: Sequence[int]) -> tuple[Any, ...]:
    return tuple([entries[index] for index in order])
