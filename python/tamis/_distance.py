"""The exact Euclidean distance transform."""

from typing import Any, Never, Unpack

import numpy as np

from . import _core, _dask
from ._arguments import Layout, Pair, Rounding, image_axes, ndim_of, number, pair, real, sample_range, value_range
from ._dtypes import default_dtype, output_dtype
from ._images import InputImage, OutputImage
from ._libraries import DTYPES
from ._options import refuse_unknown, shared_options

__all__ = ["count_in_range", "distance_transform"]

# The places of the binding's outputs.
_DISTANCE, _SQUARED, _NEAREST = range(3)


def distance_transform(
    image: Any,
    *,
    sites: float | tuple[float, float] = 0,
    spacing: float | tuple[float, float] = 1,
    max_distance: float | None = None,
    signed: bool = False,
    squared: bool = False,
    return_nearest: bool = False,
    dtype: Any = None,
    out: Any = None,
    rounding: Rounding = "nearest_even",
    region: tuple[slice, slice] | None = None,
    axes: Pair | None = None,
    channel_axis: int | None = None,
    threads: int = 0,
    **unknown: Never,
) -> Any:
    """Each pixel's distance to the nearest site, as float32 by default; inf if there is none within `max_distance`.

    `sites` is a value, or a (low, high) range with both ends included. On a site, `signed` gives minus the distance to
    the nearest pixel that is not one. `return_nearest` adds a second result with a last axis of that pixel's
    (row, column), or (-1, -1).

    >>> distance_transform(np.array([[False, True, True]]), spacing=0.5).tolist()
    [[0.0, 0.5, 1.0]]
    >>> distance_transform(np.uint8([[0, 7, 0]]), sites=7, return_nearest=True)[1].tolist()
    [[[0, 1], [0, 1], [0, 1]]]
    """
    if unknown:
        refuse_unknown("distance_transform", unknown)
    steps = pair("spacing", spacing, real)
    limit = None if max_distance is None else real("max_distance", max_distance)

    def transform_of(source: InputImage) -> _core.Filter:
        return _core.filters["distance_transform"](
            value_range("sites", sites, source.dtype), steps, limit, bool(signed)
        )

    def compute(array: Any, region: tuple[slice, slice] | None = None, out: Any = None) -> list[Any]:
        source = InputImage(array, axes, channel_axis, interleave=False)
        library, transform = source.library, transform_of(source)
        shape, part = source.output_shape(region)
        shared = shared_options({"threads": threads, "rounding": rounding}, part)
        result, place = ("squared_distance", _SQUARED) if squared else ("distance", _DISTANCE)
        default = default_dtype(result, source.dtype, transform.result_type((source.core,), place))
        target = OutputImage(source, shape, output_dtype(default, dtype, out), out)
        lengths = (None, target.core) if squared else (target.core, None)
        if not return_nearest:
            source.run(transform, lengths, shared)
            return [target.result()]
        nearest = library.empty((*shape, 2), DTYPES[transform.result_type((source.core,), _NEAREST)], source.array)
        source.run(transform, (*lengths, library.to_core(nearest)), shared)
        return [target.result(), source.restored(library.reverse_last(nearest), 1)]

    if not _dask.is_lazy(image):
        results = compute(image, region, out)
        return tuple(results) if return_nearest else results[0]

    _dask.refuse_out(out)
    y, x, _ = image_axes(image.ndim, axes, channel_axis)
    sample = InputImage(_dask.empty_block(image, axes, channel_axis), axes, channel_axis)
    halo = transform_of(sample).halo((sample.core,), shared_options({}))
    if halo is None and image.numblocks[y] * image.numblocks[x] > 1:
        raise ValueError("a site may be any number of chunks away; give max_distance, or rechunk to whole images")

    def compute_block(block: Any) -> list[Any]:
        """A chunk knows only its own coordinates, so it gives the nearest site as an offset along each axis."""
        distances, *nearest = compute(block)
        return [distances, *(_offsets(found[..., i], axis) for found in nearest for i, axis in enumerate((y, x)))]

    distances, *offsets = _dask.overlapped(image, compute_block, halo, {"axes": axes, "channel_axis": channel_axis})
    if not return_nearest:
        return _dask.cropped(distances, y, x, region)
    nearest = np.stack([_coordinates(offsets[0], y), _coordinates(offsets[1], x)], axis=-1)
    return _dask.cropped(distances, y, x, region), _dask.cropped(nearest, y, x, region)


_NO_SITE = np.iinfo(np.int32).min


def _positions(array: Any, axis: int) -> Any:
    shape = [-1 if other == axis else 1 for other in range(array.ndim)]
    return np.arange(array.shape[axis], dtype=np.int32).reshape(shape)


def _offsets(coordinates: Any, axis: int) -> Any:
    positions = np.asarray(_positions(coordinates, axis), like=coordinates)
    return np.where(coordinates < 0, _NO_SITE, coordinates - positions)


def _coordinates(offsets: Any, axis: int) -> Any:
    return np.where(offsets == _NO_SITE, -1, offsets + _positions(offsets, axis))


def count_in_range(image: Any, low: float, high: float, **layout: Unpack[Layout]) -> Any:
    """How many samples are from `low` to `high`, as int64, in an array without the two image axes.

    >>> int(count_in_range(np.uint8([[1, 5, 9]]), 5, 9))
    2
    """
    if unknown := layout.keys() - Layout.__annotations__.keys():
        raise TypeError(f"count_in_range takes no {', '.join(unknown)}")
    low, high = number("low", low), number("high", high)
    axes, channel_axis = layout.get("axes"), layout.get("channel_axis")
    y, x, _ = image_axes(ndim_of(image), axes, channel_axis)
    if _dask.is_lazy(image):
        sample = count_in_range(_dask.empty_block(image, axes, channel_axis), low, high, **layout)
        ones = [(1,) * len(chunks) if axis in (y, x) else chunks for axis, chunks in enumerate(image.chunks)]
        counts = image.map_blocks(
            lambda block: np.expand_dims(count_in_range(block, low, high, **layout), (y, x)),
            chunks=ones,
            dtype=sample.dtype,
        )
        return counts.sum(axis=(y, x))

    source = InputImage(image, axes, channel_axis)
    count = _core.filters["count_in_range"](*sample_range("the range", low, high, source.dtype))
    shape = [1 if axis in (y, x) else size for axis, size in zip(source.order, source.array.shape, strict=True)]
    target = OutputImage(source, shape, DTYPES[count.result_type((source.core,), 0)])
    source.run(count, (target.core,), shared_options(layout))
    return target.result().squeeze((y, x))
