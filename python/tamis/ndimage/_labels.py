"""Connected areas, and their boxes."""

import math
import operator
from typing import Any

import numpy as np

import tamis

from .. import _core
from .._arguments import dtype_of
from .._dask import is_lazy
from .._entry import is_recorded
from .._region_call import Function, greatest_label
from .._tables import Measurement, lines_up_to
from .._threshold import limits
from ._arrays import Target, is_array, on_host, real_array
from ._peers import Lacking, or_peer
from ._structures import connectivity_of

__all__ = ["find_objects", "label"]


def as_image(array: Any) -> Any:
    """With the two or three axes that Tamis's functions on regions take."""
    if array.ndim > 3:
        raise Lacking("more than three axes")
    return array[(None,) * (2 - array.ndim)] if array.ndim < 2 else array


def all_axes(array: Any) -> tuple[int, ...]:
    return tuple(range(array.ndim))


def _connectivity(structure: Any, ndim: int) -> int:
    if structure is None:
        return 1
    cells = on_host(structure) != 0
    if cells.ndim != ndim:
        raise RuntimeError(f"structure has {cells.ndim} axes, but the input has {ndim}")
    if cells.shape != (3,) * ndim:
        raise ValueError(f"structure has the shape {cells.shape}; each side must be 3")
    if ndim and (connectivity := connectivity_of(cells)):
        return connectivity
    raise Lacking("a structure that generate_binary_structure does not make")


@or_peer
def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    """Numbers the areas of samples that are not 0. Returns the labels, unless `output` is an array, and their count."""
    given = real_array(input)
    image, connectivity = as_image(given), _connectivity(structure, given.ndim)
    if is_array(output) and tuple(output.shape) != tuple(given.shape):
        raise ValueError(f"output has the shape {tuple(output.shape)}, but the input has {tuple(given.shape)}")
    usual = "int32" if np.prod(given.shape) < 2**31 - 2 else "int64"
    target = Target.of(output, given, usual)
    labels, count = tamis.label(image, connectivity=connectivity, dtype=usual, axes=all_axes(image))
    if not (is_lazy(count) and target.dtype == usual):
        count = int(count)
        most = (
            2 ** (np.finfo(target.dtype).nmant + 1)
            if target.is_float or "complex" in target.dtype
            else greatest_label(target.dtype)
        )
        if count > most:
            raise RuntimeError(f"there are {count} labels, which {target.dtype} cannot number")
    labels = target.store(labels.reshape(given.shape))
    return (labels, count) if target.array is None else count


def _ends_of_boxes(labels: Any, lines: int | None) -> Any:
    """On the host: by start or stop, axis and label."""
    axes = all_axes(labels)
    if is_lazy(labels) or is_recorded(labels) or 0 in labels.shape:
        table = tamis.measure(labels, properties="box", max_labels=lines, axes=axes)
        return np.array([[on_host(table[f"box-{end + axis}"]) for axis in axes] for end in (0, len(axes))], np.int64)
    # To make the columns on a GPU, and fetch each, would take longer than to measure.
    function = Function.on("measure", labels, {"axes": axes}, 1, in_order=True)
    if lines is None:
        lines = lines_up_to(int(on_host(limits(function, labels)).max()), math.prod(labels.shape))
    table = on_host(Measurement(function, ["box"], (1.0,) * len(axes)).tables(labels, None, lines)["box"])
    return table.reshape(lines, 2, len(axes)).transpose(1, 2, 0)[:, ::-1].cumsum(0, np.int64)


@or_peer
def find_objects(input: Any, max_label: int = 0) -> Any:
    """For each label from 1, the slices of its box, or None if it has no pixel."""
    given = real_array(input)
    if "float" in dtype_of(given):
        raise Lacking("labels that are floats")
    labels, most = as_image(given), operator.index(max_label)
    ends = _ends_of_boxes(labels, most if most > 0 else None)
    boxes = _core.boxes_as_slices(*ends[:, labels.ndim - given.ndim :])
    for absent in np.flatnonzero(ends[-1, -1] == 0).tolist():
        boxes[absent] = None
    return boxes
