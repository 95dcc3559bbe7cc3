"""Histograms, and thresholds that are found and applied without leaving the device.

Each channel of each image is treated alone. Samples that are not finite are in no bin, and nor are those that
equal `missing` or are masked.
"""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from . import _dask
from ._arguments import Layout, at_least, dtype_of, is_number, sample, sample_range, shape_of
from ._dtypes import image_dtype
from ._entry import public
from ._libraries import common_library
from ._masked import is_masked, unmasked
from ._plain import run_plain
from ._region_call import Call, Function, checked_range

__all__ = ["histogram", "otsu", "threshold"]


def _prepared(name: str, image: Any, missing: Any, layout: Layout) -> tuple[Function, Any]:
    image, missing = unmasked(image, missing)
    return Function.on(name, image, layout, interleave=None, missing=sample("missing", missing)), image


def limits(function: Function, image: Any, dtype: str = "float64") -> Any:
    """The least and the greatest finite sample, or NaN, along a last axis."""
    call = Call(replace(function, name="histogram"), {"the image": image}, [None])
    ends = call.row(dtype, 2)
    call.run(None, ends.core)
    return call.numbers(ends)


def edges_between(low: Any, high: Any, steps: Any) -> Any:
    """The ends are numbers or have a last axis of one, and `steps` counts the edges."""
    margin, bins = (low == high) * 0.5, len(steps) - 1
    low, high = (low - margin) / 2, (high + margin) / 2  # The difference of the halves cannot overflow.
    return 2 * (low + (high - low) / bins * (steps % bins)) * (steps < bins) + 2 * high * (steps == bins)


@public
def histogram(
    image: Any,
    bins: int = 256,
    range: tuple[float, float] | None = None,
    *,
    missing: float | None = None,
    **layout: Unpack[Layout],
) -> tuple[Any, Any]:
    """The int64 counts of samples in bins of equal width, and the bins' edges, as `numpy.histogram` gives for float64.

    Both have the axes that are not filtered, and then one of their own. `range` is by default from the least sample to
    the greatest. Samples that equal `missing` are left out.

    >>> [each.tolist() for each in histogram(np.uint8([[2, 2, 3, 6]]), 2)]
    [[3, 1], [2.0, 4.0, 6.0]]
    """
    function, image = _prepared("histogram", image, missing, layout)
    bins, ends = at_least(1, "bins", bins), checked_range(range, image)
    if not _dask.is_lazy(image):
        return _histogram(function, image, bins, ends)
    samples = _histogram(function, function.sample(image), bins, ends)
    if not function.spans_chunks(image):
        return function.by_whole_images(lambda block: _histogram(function, block, bins, ends), [image], samples)
    from ._chunks import histograms

    return histograms.histogram(function, image, bins, ends)


def _histogram(function: Function, image: Any, bins: int, range: list[float] | None) -> tuple[Any, Any]:
    call = Call(function, {"the image": image}, [range])
    library = call.source.library
    steps = library.give_back(library.arange(bins + 1, "float64", call.source.array), image)
    counted = call.row("int64", bins)
    if range is not None:
        call.run(counted.core)
        counts = call.numbers(counted)
        return counts, counts[..., :1] * 0 + edges_between(range[0], range[1], steps)
    found = call.row("float64", 2)
    call.run(counted.core, found.core)
    ends = call.numbers(found)
    return call.numbers(counted), edges_between(ends[..., :1], ends[..., 1:], steps)


@public
def otsu(image: Any, *, missing: float | None = None, **layout: Unpack[Layout]) -> Any:
    """The level that best splits the samples into two classes, by Otsu's method, in an array without the filtered axes.

    It is the middle of the lower class's last bin. Integers that span at most 65,536 values have a bin for each, and
    other images 256 bins. An image with one finite value gives that, and one with none NaN. Samples that equal
    `missing` are left out.

    >>> int(otsu(np.uint8([[1, 2, 3, 50, 60]])))
    3
    """
    function, image = _prepared("otsu", image, missing, layout)
    if not _dask.is_lazy(image):
        return _otsu(function, image)
    if not function.spans_chunks(image):
        return function.by_whole_images(lambda block: (_otsu(function, block),), [image])[0]
    from ._chunks import histograms

    return histograms.otsu(function, image, dtype_of(_otsu(function, function.sample(image))))


def _otsu(function: Function, image: Any) -> Any:
    call = Call(function, {"the image": image}, ())
    level = call.row(call.default_dtype())
    call.run(level.core)
    return call.number(level)


@public
def threshold(
    image: Any,
    level: Any = None,
    *,
    below: bool = False,
    missing: float | None = None,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """True where the image is above `level`, or with `below` where it is not. NaN and `missing` are never chosen.

    `level` is a number, or an array without the filtered axes. By default it is `otsu`'s.

    >>> threshold(np.uint8([[1, 2, 3, 50, 60]])).tolist()
    [[False, False, False, True, True]]
    """
    is_plain = type(image) is np.ndarray and image.ndim == 2 and missing is None and layout.keys() <= {"threads"}
    if is_plain and is_number(level):
        number = sample_range("level", level, level, dtype_of(image))[1]
        chosen = run_plain((image,), "threshold", (number, bool(below)), {"out": out, **layout}, dtype)
        if chosen is not None:
            return chosen
    if is_masked(image):
        samples, sentinel = unmasked(image, missing)
        if is_number(level):  # A Python float takes the precision of the image, which may be narrower than the samples.
            level = sample_range("level", level, level, dtype_of(image))[1]
        chosen = threshold(samples, level, below=below, missing=sentinel, dtype=dtype, out=out, **layout)
        return np.ma.array(chosen, mask=np.ma.getmaskarray(image).copy())
    function, image = _prepared("threshold", image, missing, layout)
    if level is None and function.spans_chunks(image):
        level = otsu(image, missing=missing, **layout)
    if level is not None and not is_number(level):
        return _threshold_at(function, image, level, bool(below), dtype, out)
    arguments = None if level is None else sample_range("level", level, level, dtype_of(image))[1], bool(below)
    if not function.spans_chunks(image):
        return function({"the image": image}, arguments, dtype, out)
    _dask.refuse_out(out)

    def of_block(block: Any) -> Any:
        return function({"the image": block}, arguments, dtype, None)

    return image.map_blocks(of_block, meta=of_block(function.sample(image)))


def _threshold_at(function: Function, image: Any, levels: Any, below: bool, dtype: Any, out: Any) -> Any:
    whole = shape_of(image)
    shape = tuple([whole[axis] for axis in function.others(len(whole))])
    if shape_of(levels) not in (shape, ()):
        raise ValueError(f"level has the shape {shape_of(levels)}, but the axes that are not filtered have {shape}")
    if _dask.is_lazy(image) or _dask.is_lazy(levels):
        from ._chunks import histograms

        def of_block(block: Any, levels: Any) -> Any:
            return _threshold_at(function, block, levels, below, dtype, None)

        _dask.refuse_out(out)
        image, levels = _dask.all_lazy([image, levels])
        return histograms.threshold(function, image, levels, of_block)

    library = common_library({"the image": image, "level": levels})
    call = Call(function, {"the image": image}, (None, below))
    levels = library.broadcast(library.adopt(levels), shape)
    pixels = levels[tuple([None if axis in function.axes else slice(None) for axis in range(len(whole))])]
    pixels = library.dense(call.source.arranged(pixels), image_dtype(levels, "level"))
    call.inputs.append(library.to_core(pixels))
    target = call.image(dtype, out)
    call.run(target.core)
    return target.result()
