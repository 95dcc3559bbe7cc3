"""Statistics of the samples under some labels.

Without `labels` they are of all samples, and without `index` of those whose label is above 0.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import tamis

from .._arguments import dtype_of
from .._dask import is_lazy
from .._libraries import library_of
from ._arrays import array_of, beside, converted, filled, is_complex, on_host, real_array
from ._labels import all_axes, as_image
from ._peers import Lacking, or_peer

__all__ = [
    "center_of_mass",
    "extrema",
    "maximum",
    "maximum_position",
    "mean",
    "median",
    "minimum",
    "minimum_position",
    "standard_deviation",
    "sum",
    "sum_labels",
    "variance",
]


def _numbered(image: Any, labels: Any, index: Any) -> tuple[Any, Any]:
    """Labels from 1, and the line of the table for each entry of `index`."""
    if labels is None:
        return filled(image, True), np.asarray(0)
    if index is None:
        return tamis.threshold(labels, 0, axes=all_axes(labels)), np.asarray(0)
    wanted = on_host(index)
    if "float" in dtype_of(labels) or wanted.dtype.kind not in "biu" or wanted.size == 0:
        raise Lacking("an empty index, or labels that are floats")
    low, high = int(wanted.min()), int(wanted.max())
    most = max(math.prod(image.shape) // 16, 4 * wanted.size, 4096)
    if low >= 1 and high <= most:
        return labels, wanted.astype(np.int64) - 1
    if high - low > most or max(-low, high) >= 2**52:
        raise Lacking("a few labels that are far apart")
    return tamis.scale(labels, 1, 1 - low, dtype="int32"), wanted.astype(np.int64) - low


class _Table:
    def __init__(self, input: Any, labels: Any, index: Any, *properties: Any, percentiles: Any = ()) -> None:
        if is_complex(array_of(input)) or isinstance(input, np.ma.MaskedArray):
            raise Lacking("complex or masked input")
        image = real_array(input)
        if labels is not None:
            labels = beside(image, labels)
            shape = np.broadcast_shapes(image.shape, labels.shape)
            image, labels = (library_of(each).broadcast(each, shape) for each in (image, labels))
            labels = as_image(labels)
        if 0 in image.shape or image.ndim == 0:
            raise Lacking("an input with no samples or no axes")
        self.ndim, self.dtype = image.ndim, dtype_of(image)
        image = as_image(image)
        self.axes = all_axes(image)
        numbers, self.lines = _numbered(image, labels, index)
        self.columns = tamis.measure(
            numbers,
            image,
            properties=properties,
            percentiles=percentiles,
            max_labels=int(self.lines.max()) + 1,
            axes=self.axes,
        )

    def values(self, name: str, dtype: str = "float64") -> Any:
        column = converted(self.columns[name], dtype)
        return column[int(self.lines)] if self.lines.ndim == 0 else column[self.lines.ravel()].reshape(self.lines.shape)

    def total(self) -> Any:
        """In SciPy, one label's comes from NumPy, which keeps a float's dtype and adds integers as integers."""
        own = self.dtype if "float" in self.dtype else "uint64" if "uint" in self.dtype else "int64"
        return self.values("sum", "float64" if self.lines.ndim > 0 else own)

    def extreme(self, name: str) -> Any:
        self.columns[name] = tamis.where(self.columns["area"], self.columns[name], 0, dtype=self.dtype)
        return self.values(name, self.dtype)

    def points(self, name: str, absent: Callable[[Any], Any] = lambda column: column) -> Any:
        """A tuple, or a list of them."""
        columns = [self.columns[f"{name}-{axis}"] for axis in self.axes[len(self.axes) - self.ndim :]]
        if is_lazy(columns[0]):
            columns = sys.modules["dask"].compute(*columns)
        points = list(zip(*(absent(on_host(column))[self.lines.ravel()] for column in columns), strict=True))
        return points[0] if self.lines.ndim == 0 else points

    def places(self, name: str) -> Any:
        return self.points(name, lambda column: column.clip(0))


@or_peer
def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The sum of the samples."""
    return _Table(input, labels, index, "sum").total()


sum = sum_labels


@or_peer
def mean(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean of the samples."""
    return _Table(input, labels, index, "mean").values("mean")


@or_peer
def variance(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean square of the samples' differences from their mean."""
    return _Table(input, labels, index, "variance").values("variance")


@or_peer
def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The root of the variance."""
    return _Table(input, labels, index, "variance").values("variance") ** 0.5


@or_peer
def median(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The middle sample, or the mean of the two."""
    table = _Table(input, labels, index, percentiles=50)
    return table.values("percentile_50", table.dtype if "float" in table.dtype else "float64")


@or_peer
def minimum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The least sample, or 0 for a label that has none."""
    return _Table(input, labels, index, "area", "minimum").extreme("minimum")


@or_peer
def maximum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The greatest sample, or 0 for a label that has none."""
    return _Table(input, labels, index, "area", "maximum").extreme("maximum")


@or_peer
def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where the least sample first is."""
    return _Table(input, labels, index, "minimum_at").places("minimum_at")


@or_peer
def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where the greatest sample first is."""
    return _Table(input, labels, index, "maximum_at").places("maximum_at")


@or_peer
def extrema(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The minimum, the maximum, and their two positions."""
    table = _Table(input, labels, index, "area", "minimum", "maximum", "minimum_at", "maximum_at")
    return table.extreme("minimum"), table.extreme("maximum"), table.places("minimum_at"), table.places("maximum_at")


@or_peer
def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean position, weighted by the samples."""
    return _Table(input, labels, index, "weighted_centroid").points("weighted_centroid")
