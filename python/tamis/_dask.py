"""Lazy filters of Dask arrays. Each chunk is filtered with a halo, so the result is the whole image's."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._arguments import PerAxis, Region
from ._axes import image_axes, part_of


def is_lazy(image: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(image, getattr(module, "Array", ()))


def refuse_out(*outs: Any) -> None:
    if any(out is not None for out in outs):
        raise TypeError("a Dask array's result is lazy, so it takes no out; use its store or to_zarr")


def _check_shape(image: Any) -> None:
    if np.isnan(image.shape).any():
        raise ValueError(f"the image's shape is {image.shape}; call its compute_chunk_sizes() first")


def empty_block(image: Any, axes: PerAxis | None, channel_axis: int | None) -> Any:
    """Filtering it checks the arguments at once, and gives the result's dtype and kind.

    Having no samples, it has no order in memory, so the library takes its axes in the caller's order.
    """
    filtered, channel = image_axes(image.ndim, axes, channel_axis)
    # Of two channels, one is left if alpha is skipped.
    shape = [0 if axis in filtered else 2 if axis == channel else 1 for axis in range(image.ndim)]
    return np.empty_like(image._meta, shape=shape)


def overlapped(
    image: Any,
    filter_block: Callable[..., Sequence[Any]],
    halo: Sequence[int] | None,
    options: Mapping[str, Any],
    merges_channels: bool = False,
    joins_channels: bool = False,
    others: Sequence[Any] = (),
) -> list[Any]:
    """The results of `filter_block`, which sees as far as `halo` along each filtered axis, or with None all the way.

    It is called once for each chunk, however many results it has. `options` are the filter's shared ones. It
    also gets the same part of each of the `others`, which broadcast to the image's shape.
    """
    module, overlap = sys.modules["dask.array"], sys.modules["dask.array.overlap"]
    axes, channel_axis = options.get("axes"), options.get("channel_axis")
    filtered, channel = image_axes(image.ndim, axes, channel_axis)
    _check_shape(image)
    samples = filter_block(*(empty_block(each, axes, channel_axis) for each in (image, *others)))

    sides = zip(filtered, halo or [image.shape[axis] for axis in filtered], strict=True)
    depth = {axis: side for axis, side in sides if image.numblocks[axis] > 1}
    whole = [axis for axis, side in depth.items() if 2 * side >= image.shape[axis]]
    if channel is not None and (merges_channels or joins_channels or options.get("skip_alpha")):
        whole.append(channel)
    depth = {axis: 0 if axis in whole else depth.get(axis, 0) for axis in range(image.ndim)}

    # Chunks at the image's edge have no halo there and apply the border themselves, unless it comes from the far side.
    border = options.get("border")
    borders = dict(zip(filtered, border if isinstance(border, tuple | list) else [border] * len(filtered), strict=True))
    boundary = {axis: "periodic" if borders.get(axis) == "wrap" else "none" for axis in range(image.ndim)}
    padded = image.rechunk(dict.fromkeys(whole, -1))
    others = [module.broadcast_to(other, image.shape).rechunk(padded.chunks) for other in others]
    if any(depth.values()):
        padded, *others = (overlap.overlap(each, depth, boundary) for each in (padded, *others))
    together = module.map_blocks(filter_block, padded, *others, meta=padded._meta)

    merged = channel if merges_channels else None
    chunks = tuple((1,) if axis == merged else lengths for axis, lengths in enumerate(padded.chunks))
    results = []
    for index in range(len(samples)):
        meta = _pick(samples, index, merged)[(slice(0),) * image.ndim]
        result = together.map_blocks(_pick, index, merged, chunks=chunks, meta=meta, dtype=meta.dtype)
        if any(depth.values()):
            result = overlap.trim_internal(result, depth, boundary)
        # Chunks may have been joined, and a store that has the image's chunks needs them apart.
        result = result.rechunk({axis: lengths for axis, lengths in enumerate(image.chunks) if axis != merged})
        result = cropped(result, filtered, options.get("region"))
        results.append(result if merged is None else result.squeeze(merged))
    return results


def _pick(results: Sequence[Any], index: int, merged_axis: int | None) -> Any:
    """One of a chunk's results, with as many axes as the chunk."""
    return results[index] if merged_axis is None else np.expand_dims(results[index], merged_axis)


def cropped(array: Any, filtered: PerAxis, region: Region | None) -> Any:
    if region is None:
        return array
    part_of(region, [array.shape[axis] for axis in filtered])
    slices = dict(zip(filtered, region, strict=True))
    return array[tuple(slices.get(axis, slice(None)) for axis in range(array.ndim))]


def pointwise(function: Callable[..., Any], images: Sequence[Any], whole_axis: int | None) -> Any:
    """`function` of the matching chunks of `images`, which broadcast together. At least one of them is lazy."""
    module = sys.modules["dask.array"]
    if len(images) > 1:
        images = module.broadcast_arrays(*images)
    sample = function(*(np.empty_like(image._meta, shape=(0,) * image.ndim) for image in images))
    if whole_axis is None:
        return module.map_blocks(function, *images, meta=sample, dtype=sample.dtype)
    joined = [image.rechunk({whole_axis: -1}) for image in images]
    result = module.map_blocks(function, *joined, meta=sample, dtype=sample.dtype)
    return result.rechunk({whole_axis: images[0].chunks[whole_axis]})


def all_lazy(arrays: Sequence[Any]) -> list[Any]:
    """Arrays with known shapes, of which one is lazy, as Dask arrays. The others become one chunk, and None stays."""
    module = sys.modules["dask.array"]
    for array in filter(is_lazy, arrays):
        _check_shape(array)
    return [array if array is None or is_lazy(array) else module.from_array(array, -1, name=False) for array in arrays]


def by_whole_images(
    function: Callable[..., Sequence[Any]],
    images: Sequence[Any],
    whole: PerAxis,
    results: Sequence[tuple[Any, PerAxis]],
) -> list[Any]:
    """`function` of matching chunks that have all of the `whole` axes. It is called once for each.

    For each of its results, `results` has a sample and which axes it keeps. Any more that the sample has are new.
    """
    blockwise, every = sys.modules["dask.array"].blockwise, tuple(range(images[0].ndim))
    indexed = (each for image in images for each in (image.rechunk(dict.fromkeys(whole, -1)), every))
    together = blockwise(function, every, *indexed, meta=images[0]._meta)
    arrays = []
    for index, (sample, kept) in enumerate(results):
        new = dict(enumerate(sample.shape[len(kept) :], len(every)))
        meta = sample if sample.ndim else np.empty((), sample.dtype)
        array = blockwise(_pick_nested, (*kept, *new), together, every, index, None, new_axes=new, meta=meta)
        arrays.append(array.rechunk({kept.index(axis): images[0].chunks[axis] for axis in whole if axis in kept}))
    return arrays


def _pick_nested(results: Any, index: int) -> Any:
    """Dask puts a chunk in a list for each axis that is dropped."""
    return _pick_nested(results[0], index) if isinstance(results, list) else results[index]
