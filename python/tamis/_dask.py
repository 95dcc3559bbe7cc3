"""Lazy filters of Dask arrays. Each chunk is filtered with a halo, so the result is the whole image's."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._arguments import Pair, image_axes, rectangle


def is_lazy(image: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(image, getattr(module, "Array", ()))


def empty_block(image: Any, y: int, x: int) -> Any:
    """Filtering it checks the arguments at once, and gives the result's dtype and kind."""
    return np.empty_like(image._meta, shape=[0 if axis in (y, x) else 1 for axis in range(image.ndim)])


def overlapped(
    image: Any,
    filter_block: Callable[[Any], Any],
    reach: Sequence[int],
    axes: Pair | None,
    channel_axis: int | None,
    wrap: bool,
    region: tuple[slice, slice] | None,
    out: Any,
    whole_channels: bool = False,
) -> Any:
    """`filter_block` of the image, for a filter that sees `reach` rows and columns to either side."""
    if out is not None:
        raise TypeError("a Dask array's result is lazy, so it takes no out; use its store or to_zarr")
    y, x, channel = image_axes(image.ndim, axes, channel_axis)
    if np.isnan(image.shape).any():
        raise ValueError(f"the image's shape is {image.shape}; call its compute_chunk_sizes() first")
    meta = filter_block(empty_block(image, y, x))

    depth = {axis: halo for axis, halo in zip((y, x), reach, strict=True) if image.numblocks[axis] > 1}
    whole = [axis for axis, halo in depth.items() if 2 * halo >= image.shape[axis]] + [channel] * whole_channels
    image = image.rechunk(dict.fromkeys(whole, -1))
    depth = {axis: halo for axis, halo in depth.items() if halo > 0 and axis not in whole}

    # Chunks at the image's edge have no halo there and apply the border themselves, unless it comes from the far side.
    result = image.map_overlap(
        filter_block,
        depth=depth,
        boundary="periodic" if wrap else "none",
        meta=meta[(slice(0),) * meta.ndim],
        dtype=meta.dtype,
    )
    return cropped(result, y, x, region)


def cropped(array: Any, y: int, x: int, region: tuple[slice, slice] | None) -> Any:
    if region is None:
        return array
    rectangle(region, array.shape[y], array.shape[x])
    return array[tuple({y: region[0], x: region[1]}.get(axis, slice(None)) for axis in range(array.ndim))]
