"""The orders in which an array's axes can be given to the library, and which of them is likeliest to need no copy."""

import functools
import math
from collections.abc import Sequence

from ._arguments import PerAxis
from ._axes import reordered

# Each is an order of the axes (the batch, the filtered ones, any interleaved channels), and whether it has the latter.
Layouts = list[tuple[list[int], bool]]


@functools.cache
def image_layouts(ndim: int, filtered: PerAxis, channel: int | None, interleave: bool | None) -> Layouts:
    """The filtered axes keep their order. `interleave` insists on one layout of the channels."""
    others = [axis for axis in range(ndim) if axis not in filtered]
    if channel is None and others and others[-1] > filtered[-1]:
        channel = others[-1]  # Filtering treats channels and a batch alike.
    return _layouts(others, filtered, channel, interleave, channel is not None and channel > filtered[-1])


def volume_layouts(
    shape: Sequence[int], strides: Sequence[int], filtered: PerAxis, channel: int | None, interleave: bool | None
) -> tuple[PerAxis, Layouts]:
    """Also which of the three `filtered` axes are the library's z, y and x: the sparsest in memory comes first."""
    # An axis that has no second sample would make useless rows.
    steps = [abs(stride) if length > 1 and stride else math.inf for length, stride in zip(shape, strides, strict=True)]
    zyx = tuple(sorted(range(3), key=lambda index: -steps[filtered[index]]))
    filtered = reordered(filtered, zyx)
    others = [axis for axis in range(len(shape)) if axis not in filtered]
    if not interleave:  # Filtering treats channels and a batch alike.
        channel = min(others, key=steps.__getitem__, default=None)
    is_dense = channel is not None and steps[channel] < steps[filtered[2]]
    return zyx, _layouts(others, filtered, channel, interleave, is_dense)


def _layouts(
    others: list[int], filtered: PerAxis, channel: int | None, interleave: bool | None, woven_first: bool
) -> Layouts:
    planar = [([*others, *filtered], False)]
    if channel is None or interleave is False:
        return planar
    woven = [([*(axis for axis in others if axis != channel), *filtered, channel], True)]
    return woven if interleave else woven + planar if woven_first else planar + woven
