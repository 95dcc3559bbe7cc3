"""`histogram`, `otsu` and `threshold`. One pass finds an image's limits, and the next counts its samples."""
# mypy: allow-untyped-calls

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import dask.array
import numpy as np

from .. import _threshold
from .._arguments import PerAxis
from .._pointwise import scale
from .._region_call import Call, Function
from .passes import Chunked, on_host, per_image, read_after

_AT_ONCE = 8

# As in tamis/threshold.hpp.
_OTSU_BINS, _MOST_OTSU_VALUES = 256, 65_536


def _limits(chunked: Chunked, function: Function, dtype: str) -> Any:
    def survey(_: PerAxis, chunk: Any) -> Any:
        return on_host(_threshold.limits(function.of_one(), chunk, dtype))

    def merge(parts: Sequence[Any]) -> Any:
        lows, highs = np.transpose(parts)
        return np.array([np.fmin.reduce(lows), np.fmax.reduce(highs)])

    return chunked.summary(survey, merge, _AT_ONCE)


def _counts(function: Function, chunk: Any, bins: int, ends: Any) -> Any:
    if np.isnan(ends).any():
        return np.zeros(bins, np.int64)
    low, high = np.asarray(ends, float)
    return on_host(
        _threshold.histogram(chunk, bins, (low, high), missing=function.missing, **function.layout_of_one())[0]
    )


def _edges(ends: Any, bins: int) -> Any:
    low, high = np.asarray(ends, float)
    return _threshold.edges_between(low, high, np.arange(bins + 1.0))


def histogram(function: Function, image: Any, bins: int, range: Sequence[float] | None) -> tuple[Any, Any]:
    chunked = Chunked([image], function.axes)
    if range is None:
        limits = _limits(chunked, function, "float64")
        chunked, edges = chunked.after(limits), per_image(lambda ends: _edges(ends, bins), [limits], float, (bins + 1,))
    else:
        edges = dask.array.broadcast_to(_edges(range, bins), (*chunked.batch, bins + 1))
    counts = chunked.summary(lambda _, chunk, ends=range: _counts(function, chunk, bins, ends), sum, _AT_ONCE)
    return per_image(np.asarray, [counts], np.int64, (bins,)), edges


def otsu(function: Function, image: Any, dtype: str) -> Any:
    """`dtype` is the level's, which holds every sample."""
    is_integer = "float" not in image.dtype.name

    def values(ends: Any) -> int:
        """How many an integer image spans if each has a bin, or else 0."""
        span = int(ends[1]) - int(ends[0]) + 1 if is_integer else 0
        return span if span <= _MOST_OTSU_VALUES else 0

    def survey(_: PerAxis, chunk: Any, ends: Any) -> Any:
        if bins := values(ends):
            counts = _counts(replace(function, missing=None), chunk - ends[0], bins, (-0.5, bins - 0.5))
            if function.missing is not None and int(ends[0]) < function.missing < int(ends[1]):
                counts[int(function.missing) - int(ends[0])] = 0
            return counts
        return _counts(function, chunk, _OTSU_BINS, ends)

    def level(ends: Any, counts: Any) -> Any:
        call = Call(Function("otsu_bin", (0, 1)), {"counts": counts[None]}, ())
        found = call.row("int64")
        call.run(found.core)
        last = int(call.number(found))
        if values(ends) or ends[0] == ends[1]:
            return ends[0] + last
        return scale((_edges(ends, _OTSU_BINS)[last : last + 2] / 2).sum(keepdims=True), dtype=dtype)[0]

    chunked = Chunked([image], function.axes)
    limits = _limits(chunked, function, dtype)
    return per_image(level, [limits, chunked.after(limits).summary(survey, sum, _AT_ONCE)], dtype)


def threshold(function: Function, image: Any, levels: Any, of_chunk: Callable[[Any, Any], Any]) -> Any:
    """`levels` has the axes that are not filtered, or none."""
    every, others = tuple(range(image.ndim)), tuple(function.others(image.ndim))
    levels = dask.array.broadcast_to(levels, [image.shape[axis] for axis in others])
    levels = levels.rechunk([image.chunks[axis] for axis in others])

    def on_its_device(chunk: Any, level: Any) -> Any:
        return of_chunk(chunk, np.asarray(level, like=chunk))

    sample = on_its_device(function.sample(image), np.zeros((), levels.dtype))
    return dask.array.blockwise(on_its_device, every, read_after(image, levels), every, levels, others, meta=sample)
