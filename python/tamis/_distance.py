"""The exact Euclidean distance transform."""

import math
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from . import _dask
from ._arguments import Layout, Pair, Rounding, image_axes, ndim_of, pair, real
from ._run import Source, Target, new_call, output_dtype


def _end(value: Any, dtype: str) -> float:
    """One end of a range. As in NumPy, a Python float takes the image's precision, so that 0.1 finds a float32 0.1."""
    rounds = type(value) is float and dtype in ("float16", "float32") and abs(value) <= float(np.finfo(dtype).max)
    return float(np.dtype(dtype).type(value) if rounds else value)


def _kept(name: str, value: Any) -> Any:
    """A number, as the type that it is."""
    real(name, value)
    return value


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
    (low, high), steps = pair("sites", sites, _kept, "a (low, high) range"), pair("spacing", spacing, real)
    limit = math.inf if max_distance is None else real("max_distance", max_distance)
    name = output_dtype("float32", dtype, out)

    def compute(array: Any, with_nearest: bool, region: tuple[slice, slice] | None = None, out: Any = None) -> Any:
        source = Source(array, axes, channel_axis, interleave=False)
        library = source.library
        shape, part = source.output_shape(region)
        target = Target(source, shape, name, out)
        nearest = library.empty((*shape, 2), "int32", source.array) if with_nearest else None
        call = new_call(*source.operands, None, threads, rounding, part)
        values = _end(low, source.dtype), _end(high, source.dtype)
        lengths, squares = (None, target.core) if squared else (target.core, None)
        places = library.describe(nearest) if with_nearest else None
        call.distance(lengths, squares, places, values, steps, limit, bool(signed))
        return (target.result(), source.restored(library.reverse_last(nearest), 1)) if with_nearest else target.result()

    if not _dask.is_lazy(image):
        return compute(image, return_nearest, region, out)

    y, x, _ = image_axes(image.ndim, axes, channel_axis)
    if limit == math.inf and image.numblocks[y] * image.numblocks[x] > 1:
        raise ValueError("a site may be any number of chunks away; give max_distance, or rechunk to whole images")
    reach = [int(min(limit / step + 1, 2**31)) if step > 0 and limit >= 0 else 0 for step in steps]

    def lazily(filter_block: Callable[[Any], Any]) -> Any:
        return _dask.overlapped(image, filter_block, reach, axes, channel_axis, False, None, out)

    def coordinate(index: int, axis: int) -> Any:
        """A chunk knows only its own coordinates, so it gives offsets."""
        none = np.iinfo(np.int32).min

        def positions(array: Any) -> Any:
            return np.arange(array.shape[axis], dtype=np.int32).reshape(
                [-1 if other == axis else 1 for other in range(array.ndim)]
            )

        def offsets(block: Any) -> Any:
            found = compute(block, True)[1][..., index]
            return np.where(found < 0, none, found - np.asarray(positions(block), like=found))

        relative = lazily(offsets)
        return np.where(relative == none, -1, relative + positions(image))

    distances = _dask.cropped(lazily(lambda block: compute(block, False)), y, x, region)
    if not return_nearest:
        return distances
    return distances, _dask.cropped(np.stack([coordinate(0, y), coordinate(1, x)], axis=-1), y, x, region)


def count_in_range(image: Any, low: float, high: float, **layout: Unpack[Layout]) -> Any:
    """How many samples are from `low` to `high`, as int64, in an array without the two image axes.

    >>> int(count_in_range(np.uint8([[1, 5, 9]]), 5, 9))
    2
    """
    if unknown := layout.keys() - Layout.__annotations__.keys():
        raise TypeError(f"count_in_range takes no {', '.join(unknown)}")
    low, high = _kept("low", low), _kept("high", high)
    y, x, _ = image_axes(ndim_of(image), layout.get("axes"), layout.get("channel_axis"))
    if _dask.is_lazy(image):
        count_in_range(_dask.empty_block(image, y, x), low, high, **layout)
        ones = [(1,) * len(chunks) if axis in (y, x) else chunks for axis, chunks in enumerate(image.chunks)]
        counts = image.map_blocks(
            lambda block: np.expand_dims(count_in_range(block, low, high, **layout), (y, x)),
            chunks=ones,
            dtype=np.int64,
        )
        return counts.sum(axis=(y, x))

    source = Source(image, layout.get("axes"), layout.get("channel_axis"))
    shape = [1 if axis in (y, x) else size for axis, size in zip(source.order, source.array.shape, strict=True)]
    target = Target(source, shape, "int64")
    new_call(*source.operands, target.core, layout.get("threads", 0)).count(
        _end(low, source.dtype), _end(high, source.dtype)
    )
    return target.result().squeeze((y, x))
