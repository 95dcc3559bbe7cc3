"""`measure`. Each chunk gives a *part* with a line for each label that it has, and lines of one label are merged.

A part is like `Tables` of one image, in the whole image's pixels. It has sums instead of means, so that it adds up.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._arguments import PerAxis
from .._pointwise import scale
from .._regions import relabel
from .._tables import OF_SHAPE, Measurement, Tables, lines_up_to
from .passes import Chunked, Grid, entry, gathered, on_host

Part = dict[str, Any]

_AT_ONCE = 8
_EXTREMES = {"minimum": np.minimum, "maximum": np.maximum}
_MERGED_BY = {
    **dict.fromkeys(("area", "count", "positions", "sum", "total", "moments"), np.add),
    **dict.fromkeys(("label", "start"), np.minimum),
    "stop": np.maximum,
    **_EXTREMES,
}
_NEEDS = {
    "minimum_at": ("minimum",),
    "maximum_at": ("maximum",),
    **dict.fromkeys(("sum", "mean", "variance", "weighted_centroid"), ("sum", "mean")),
}


def measure(measurement: Measurement, labels: Any, image: Any, max_labels: int | None) -> dict[str, Any]:
    function, shape = measurement.function, labels.shape
    arrays = [labels] if image is None else [labels, image]
    if measurement.percentiles:
        function.refuse_chunks(arrays, "percentiles of parts cannot be merged")
    blank = [0 if axis in function.axes else length for axis, length in enumerate(shape)]
    blanks = [np.empty((*blank, *array.shape[len(shape) :]), array.dtype) for array in arrays]
    chunked = Chunked(arrays, function.axes)
    grid, batch = chunked.grid, chunked.batch

    def of_no_pixels(lines: int) -> Tables:
        return measurement.tables(blanks[0], blanks[1] if blanks[1:] else None, lines)

    def survey(place: PerAxis, labels: Any, image: Any = None) -> Part:
        part = _part(measurement, grid, place, labels, image)
        counts = (part["label"] > 0) & (part["label"] <= (math.inf if max_labels is None else max_labels))
        return {name: values[:, counts.ravel()] for name, values in part.items()}

    def assemble(parts: Sequence[Part]) -> dict[str, Any]:
        greatest = max((int(part["label"].max(initial=0)) for part in parts), default=0)
        tables = of_no_pixels(lines_up_to(greatest, math.prod(shape)) if max_labels is None else max_labels)
        for index, part in zip(np.ndindex(batch), parts, strict=True):
            for name, table in tables.items():
                lines, values = part["label"].ravel().astype(int) - 1, _finished(name, part, measurement, grid)
                counts = name in OF_SHAPE or part["count"] > 0
                table[index][:, lines] = np.where(counts, values, table[index][:, lines])
        return measurement.columns(tables)

    samples = measurement.columns(of_no_pixels(0))
    table = gathered(assemble, [chunked.summary(survey, _merged, _AT_ONCE)])
    length = math.nan if max_labels is None else math.prod(batch) * max_labels
    return {name: entry(table, name, length, sample.dtype) for name, sample in samples.items()}


def _part(measurement: Measurement, grid: Grid, place: PerAxis, labels: Any, image: Any) -> Part:
    function, wanted = measurement.function.of_one(), measurement.properties
    plain = replace(measurement, function=function, spacing=(1,) * labels.ndim)
    numbers, count = relabel(labels, **function.layout_of_one())

    whole = replace(plain, function=replace(function, missing=None))

    def tables(how: Measurement, names: Sequence[str], samples: Any) -> Tables:
        # Floats would round the extremes of 64-bit integers.
        exact = dict.fromkeys(_EXTREMES, samples.dtype.name) if samples is not None and samples.itemsize == 8 else {}
        found = replace(how, properties=names).tables(numbers, samples, int(count), exact)
        return {name: on_host(table) for name, table in found.items()}

    names = {"area", *wanted, *(needed for name in wanted for needed in _NEEDS.get(name, ()))} - {"weighted_centroid"}
    part = tables(plain, list(names if image is None else names | {"count"}), image)
    part["label"] = tables(replace(whole, has_channels=False), ["minimum"], labels)["minimum"]
    slices = grid.slices(place)
    corner, area = np.array([each.start for each in reversed(slices)]), part["area"]
    if "box" in part:
        start, size = np.split(part.pop("box"), 2, axis=-1)
        part |= {"start": corner + start, "stop": corner + start + size}
    if "centroid" in part:
        part["positions"] = np.rint(part.pop("centroid") * area) + corner * area
    if "mean" in part:  # The sum of integers may have saturated.
        mean = part.pop("mean")
        part["total"] = part["sum"] if part["sum"].dtype == float else np.rint(np.nan_to_num(mean) * part["count"])
    for name in names & {"minimum_at", "maximum_at"}:
        places = np.ravel_multi_index(tuple((corner + part[name]).T[::-1]), grid.shape, "clip").T[..., None]
        part[name] = np.where(part["count"] > 0, places, math.prod(grid.shape) - 1)
    for name in names & _EXTREMES.keys():  # Those of no samples must lose to any others.
        dtype = part[name].dtype
        ends = (-math.inf, math.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        part[name] = np.where(part["count"] > 0, part[name], dtype.type(ends[name == "minimum"]))
    if "weighted_centroid" in wanted:  # A part whose weights cancel has none, but still has moments.
        if (missing := function.missing) is not None:
            image = np.where(image != image if math.isnan(missing) else image == missing, image.dtype.type(0), image)
        along = (np.asarray(each, float, like=image) for each in np.ogrid[slices][::-1])
        weighted = (image * (each[..., None] if plain.has_channels else each) for each in along)
        with np.errstate(invalid="ignore"):
            part["moments"] = np.concatenate([tables(whole, ["sum"], each)["sum"] for each in weighted], axis=-1)
    return part


@np.errstate(invalid="ignore", over="ignore")
def _merged(parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    lines = {name: np.concatenate([part[name] for part in parts], axis=1) for name in parts[0]}
    order = np.argsort(lines["label"].ravel(), kind="stable")
    lines = {name: values[:, order] for name, values in lines.items()}
    _, firsts, groups = np.unique(lines["label"].ravel(), return_index=True, return_inverse=True)

    merged = {name: ufunc.reduceat(lines[name], firsts, axis=1) for name, ufunc in _MERGED_BY.items() if name in lines}
    for name in _EXTREMES:
        if f"{name}_at" in lines:
            is_extreme = (lines[name] == merged[name][:, groups]) | np.isnan(lines[name])
            places = np.where(is_extreme, lines[f"{name}_at"], np.iinfo(np.int64).max)
            merged[f"{name}_at"] = np.minimum.reduceat(places, firsts, axis=1)
    if "variance" in lines:
        offsets = lines["total"] / lines["count"] - (merged["total"] / merged["count"])[:, groups]
        squares = np.where(lines["count"] > 0, (lines["variance"] + offsets**2) * lines["count"], 0)
        merged["variance"] = np.add.reduceat(squares, firsts, axis=1) / merged["count"]
    return merged


@np.errstate(invalid="ignore", divide="ignore")
def _finished(name: str, part: Part, measurement: Measurement, grid: Grid) -> Any:
    """A property, as the library would have written it."""
    spacing = measurement.spacing[::-1]
    match name:
        case "area":
            return part["area"] * math.prod(spacing)
        case "box":
            return np.concatenate([part["start"], part["stop"] - part["start"]], axis=-1)
        case "centroid":
            return part["positions"] / part["area"] * spacing
        case "sum" if part["sum"].dtype != float:
            wrapped = abs(part["sum"] - part["total"]) > 2**32
            return np.where(wrapped, scale(part["total"], dtype=part["sum"].dtype), part["sum"])
        case "mean":
            return part["total"] / part["count"]
        case "minimum_at" | "maximum_at":
            return np.concatenate(np.unravel_index(part[name], grid.shape)[::-1], axis=-1)
        case "weighted_centroid":
            has_one = np.isfinite(part["total"]) & (part["total"] != 0)
            return np.where(has_one, part["moments"] / part["total"] * spacing, np.nan)
    return part[name]
