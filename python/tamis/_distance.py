"""The exact Euclidean distance transform."""

import copy
from typing import Any, Never, Unpack

import numpy as np

from . import _core, _dask
from ._arguments import (
    Layout,
    PerAxis,
    RealPerAxis,
    Region,
    Rounding,
    ndim_of,
    number,
    per_axis,
    real,
    sample_range,
    value_range,
)
from ._axes import filtered_count, image_axes
from ._dtypes import default_dtype, output_dtype
from ._entry import public
from ._images import InputImage, OutputImage
from ._libraries import DTYPES
from ._options import refuse_unknown, shared_options

__all__ = ["count_in_range", "distance_transform"]

# The places of the binding's outputs.
_DISTANCE, _SQUARED, _NEAREST = range(3)


@public
def distance_transform(
    image: Any,
    *,
    sites: float | tuple[float, float] = 0,
    spacing: float | RealPerAxis = 1,
    max_distance: float | None = None,
    signed: bool = False,
    by_value: bool = False,
    squared: bool = False,
    return_nearest: bool = False,
    dtype: Any = None,
    out: Any = None,
    rounding: Rounding = "nearest_even",
    region: Region | None = None,
    axes: PerAxis | None = None,
    channel_axis: int | None = None,
    threads: int = 0,
    **unknown: Never,
) -> Any:
    """Each pixel's distance to the nearest site, as float32 by default; inf if there is none within `max_distance`.

    `sites` is a value, or a (low, high) range with both ends included. On a site, `signed` gives minus the distance to
    the nearest pixel that is not one. Off the sites, `by_value` measures to the nearest pixel of any other value, which
    gives each label of a label image its own distances. `return_nearest` adds a second result with a last axis of the
    nearest pixel's index along each filtered axis, or -1.

    >>> distance_transform(np.array([[False, True, True]]), spacing=0.5).tolist()
    [[0.0, 0.5, 1.0]]
    >>> distance_transform(np.uint8([[0, 7, 0]]), sites=7, return_nearest=True)[1].tolist()
    [[[0, 1], [0, 1], [0, 1]]]
    >>> distance_transform(np.uint8([[0, 1, 1, 1, 2, 2]]), by_value=True).tolist()
    [[0.0, 1.0, 2.0, 1.0, 1.0, 2.0]]
    """
    if unknown:
        refuse_unknown("distance_transform", unknown)
    options = {"axes": axes, "channel_axis": channel_axis, "threads": threads, "rounding": rounding}
    count = filtered_count(image, options, spacing)
    steps = per_axis("spacing", spacing, count, real)
    limit = None if max_distance is None else real("max_distance", max_distance)
    sites = copy.copy(sites)  # A lazy result reads them later.

    def transform_of(source: InputImage) -> _core.Filter:
        low, high = value_range("sites", sites, source.dtype)
        return source.filter("distance_transform", (low, high, steps, limit, bool(signed), bool(by_value)))

    def compute(array: Any, region: Region | None = None, out: Any = None) -> list[Any]:
        source = InputImage(array, axes, channel_axis, interleave=False, count=count)
        library, transform = source.library, transform_of(source)
        shape, part = source.output_shape(region)
        shared = shared_options(options, part, source.zyx)
        result, place = ("squared_distance", _SQUARED) if squared else ("distance", _DISTANCE)
        default = default_dtype(result, source.dtype, transform.result_type((source.core,), place))
        target = OutputImage(source, shape, output_dtype(default, dtype, out), out)
        lengths = (None, target.core) if squared else (target.core, None)
        if not return_nearest:
            source.run(transform, lengths, shared)
            return [target.result()]
        nearest = library.empty((*shape, count), DTYPES[transform.result_type((source.core,), _NEAREST)], source.array)
        source.run(transform, (*lengths, library.to_core(nearest)), shared)
        return [target.result(), source.restored(_in_callers_order(nearest, source), 1)]

    if not _dask.is_lazy(image):
        results = compute(image, region, out)
        return tuple(results) if return_nearest else results[0]

    _dask.refuse_out(out)
    filtered, _ = image_axes(image.ndim, axes, channel_axis, count)
    sample = InputImage(_dask.empty_block(image, filtered, channel_axis), filtered, channel_axis)
    halo = transform_of(sample).halo((sample.core,), shared_options({}))
    if halo is None and any(image.numblocks[axis] > 1 for axis in filtered):
        raise ValueError("a site may be any number of chunks away; give max_distance, or rechunk to whole images")

    def compute_block(block: Any) -> list[Any]:
        """A chunk knows only its own coordinates, so it gives the nearest site as an offset along each axis."""
        distances, *nearest = compute(block)
        return [distances, *(_offsets(found[..., i], axis) for found in nearest for i, axis in enumerate(filtered))]

    distances, *offsets = _dask.overlapped(image, compute_block, halo, {"axes": filtered, "channel_axis": channel_axis})
    if not return_nearest:
        return _dask.cropped(distances, filtered, region)
    nearest = np.stack(list(map(_coordinates, offsets, filtered)), axis=-1)
    return _dask.cropped(distances, filtered, region), _dask.cropped(nearest, filtered, region)


def _in_callers_order(nearest: Any, source: InputImage) -> Any:
    """From the library's (x, y) or (x, y, z), along the last axis."""
    library, zyx = source.library, source.zyx
    nearest = library.reverse_last(nearest)
    if zyx is None or zyx == (0, 1, 2):
        return nearest
    return library.stack_last([nearest[..., zyx.index(axis)] for axis in range(3)])


_NO_SITE = np.iinfo(np.int32).min


def _positions(array: Any, axis: int) -> Any:
    shape = [-1 if other == axis else 1 for other in range(array.ndim)]
    return np.arange(array.shape[axis], dtype=np.int32).reshape(shape)


def _offsets(coordinates: Any, axis: int) -> Any:
    positions = np.asarray(_positions(coordinates, axis), like=coordinates)
    return np.where(coordinates < 0, _NO_SITE, coordinates - positions)


def _coordinates(offsets: Any, axis: int) -> Any:
    return np.where(offsets == _NO_SITE, -1, offsets + _positions(offsets, axis))


@public
def count_in_range(image: Any, low: float, high: float, **layout: Unpack[Layout]) -> Any:
    """How many samples are from `low` to `high`, as int64, in an array without the filtered axes.

    >>> int(count_in_range(np.uint8([[1, 5, 9]]), 5, 9))
    2
    """
    if unknown := layout.keys() - Layout.__annotations__.keys():
        raise TypeError(f"count_in_range takes no {', '.join(unknown)}")
    low, high = number("low", low), number("high", high)
    axes, channel_axis = layout.get("axes"), layout.get("channel_axis")
    filtered, _ = image_axes(ndim_of(image), axes, channel_axis)
    if len(filtered) == 3:
        z, y, x = sorted(filtered)
        return count_in_range(image, low, high, **(layout | {"axes": (y, x)})).sum(axis=z)
    y, x = filtered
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
