"""Minima, maxima, ranks and grey morphology."""

import operator
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import tamis

from .._arguments import dtype_of
from ._arrays import Target, converted, holds, on_host, real_array
from ._linear import signed
from ._peers import or_peer
from ._windows import (
    Placement,
    Span,
    axes_of,
    border_of,
    for_each,
    in_passes,
    one_axis,
    reflected,
    spans_of,
    spans_under,
)

__all__ = [
    "black_tophat",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "morphological_gradient",
    "morphological_laplace",
    "percentile_filter",
    "rank_filter",
    "white_tophat",
]


@dataclass
class _Element:
    """SciPy's arguments for a window: a size, or a footprint and perhaps its heights."""

    size: Any
    footprint: Any
    heights: Any
    mode: Any
    cval: float
    origin: Any
    axes: Any
    unspecified: type[Exception] = field(default=ValueError, kw_only=True)  # What SciPy raises for no window.

    def __post_init__(self) -> None:
        if self.size is not None and self.footprint is not None:
            warnings.warn("ignoring size because footprint is set", stacklevel=6)
            self.size = None
        if self.heights is not None:
            self.heights = on_host(self.heights).astype(np.float64)
            self.footprint = np.ones(self.heights.shape) if self.footprint is None else self.footprint
        if self.footprint is not None:
            self.footprint = on_host(self.footprint) != 0
        elif self.size is None:
            raise self.unspecified("there is no window; give a size or a footprint")

    def shape(self, image: Any) -> list[int]:
        count = len(axes_of(self.axes, image.ndim))
        return list(map(int, for_each("size", self.size, count) if self.footprint is None else self.footprint.shape))

    def reflected(self, image: Any) -> "_Element":
        footprint, heights = (None if cells is None else np.flip(cells) for cells in (self.footprint, self.heights))
        origin = reflected(self.origin, self.shape(image))
        return replace(
            self, size=self.size if footprint is None else None, footprint=footprint, heights=heights, origin=origin
        )

    def extremum(self, function: Callable[..., Any], image: Any, target: Target) -> Any:
        """`function` is Tamis's `erode` or `maximum`, which both use the window as it is written."""
        axes = axes_of(self.axes, image.ndim)
        if self.heights is None and (self.footprint is None or self.footprint.all()):
            if self.footprint is not None and self.footprint.ndim != len(axes):
                raise RuntimeError(f"footprint has {self.footprint.ndim} axes; it must have {len(axes)}")
            return _over_box(
                function, image, spans_of(axes, self.shape(image), self.origin, self.mode), self.cval, target
            )
        if not self.footprint.any():
            raise ValueError("footprint has no cell that is set")
        if self.heights is not None and (
            dtype_of(image) != target.dtype
            or target.dtype == "bool"
            or not ("float" in target.dtype or holds("int32", self.heights))
        ):
            image = converted(image, "float64")
        place = Placement(
            image, spans_under("footprint", self.footprint, image, axes, self.origin, self.mode), self.cval
        )
        if self.heights is not None and self.heights.shape != self.footprint.shape:
            raise RuntimeError(f"structure has the shape {self.heights.shape}, but footprint {self.footprint.shape}")
        heights = None if self.heights is None else self.heights.reshape(place.sizes)
        return place.run_in_kind(function, target, self.footprint.reshape(place.sizes), heights=heights)

    def erode(self, image: Any, target: Target | None = None) -> Any:
        return self.extremum(tamis.erode, image, target or Target(dtype_of(image)))

    def dilate(self, image: Any, target: Target | None = None) -> Any:
        return self.reflected(image).extremum(tamis.maximum, image, target or Target(dtype_of(image)))


def _over_box(function: Callable[..., Any], image: Any, spans: list[Span], cval: float, target: Target) -> Any:
    return in_passes(lambda place, to: place.run_in_kind(function, to, place.sizes), image, spans, cval, target, True)


def _extremum(function: Callable[..., Any], input: Any, output: Any, *window: Any) -> Any:
    image = real_array(input)
    return _Element(*window, unspecified=RuntimeError).extremum(function, image, Target.of(output, image))


def _extremum1d(
    function: Callable[..., Any], input: Any, size: int, axis: int, output: Any, mode: str, cval: float, origin: int
) -> Any:
    image = real_array(input)
    span = Span(one_axis(axis, image.ndim), size, origin, border_of(mode))
    return _over_box(function, image, [span], cval, Target.of(output, image))


@or_peer
def minimum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The least sample in the window."""
    return _extremum(tamis.erode, input, output, size, footprint, None, mode, cval, origin, axes)


@or_peer
def maximum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The greatest sample in the window."""
    return _extremum(tamis.maximum, input, output, size, footprint, None, mode, cval, origin, axes)


@or_peer
def minimum_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Any:
    """`minimum_filter` along one axis."""
    return _extremum1d(tamis.erode, input, size, axis, output, mode, cval, origin)


@or_peer
def maximum_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Any:
    """`maximum_filter` along one axis."""
    return _extremum1d(tamis.maximum, input, size, axis, output, mode, cval, origin)


def _ranked(rank_among: Callable[[int], int], input: Any, output: Any, *window: Any) -> Any:
    image, element = real_array(input), _Element(*window, unspecified=RuntimeError)
    footprint = np.ones(element.shape(image), bool) if element.footprint is None else element.footprint
    count = int(np.count_nonzero(footprint))
    if not -count <= (rank := rank_among(count)) < count:
        raise RuntimeError(f"rank is {rank}, but the window has {count} cells")
    target = Target.of(output, image)
    axes = axes_of(element.axes, image.ndim)
    place = Placement(
        image, spans_under("footprint", footprint, image, axes, element.origin, element.mode), element.cval
    )
    return place.run_in_kind(
        tamis.rank, target, rank % count, place.sizes if count == footprint.size else footprint.reshape(place.sizes)
    )


@or_peer
def rank_filter(
    input: Any,
    rank: int,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The sample at index `rank` of the sorted window. A negative one counts from the top."""
    index = operator.index(rank)
    return _ranked(lambda _: index, input, output, size, footprint, None, mode, cval, origin, axes)


@or_peer
def median_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The middle sample of the window, or the upper of the two."""
    return _ranked(lambda count: count // 2, input, output, size, footprint, None, mode, cval, origin, axes)


@or_peer
def percentile_filter(
    input: Any,
    percentile: float,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The sample that this share of the window's lie below. A negative one counts from the top."""
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"percentile is {percentile}; it must be from -100 to 100")
    share = float(percentile) + (100 if percentile < 0 else 0)
    return _ranked(
        lambda count: min(int(count * share / 100), count - 1),
        input,
        output,
        size,
        footprint,
        None,
        mode,
        cval,
        origin,
        axes,
    )


def _morphology(name: str, doc: str, recipe: Callable[[_Element, Any, Target], Any]) -> Callable[..., Any]:
    def function(
        input: Any,
        size: Any = None,
        footprint: Any = None,
        structure: Any = None,
        output: Any = None,
        mode: Any = "reflect",
        cval: float = 0.0,
        origin: Any = 0,
        *,
        axes: Any = None,
    ) -> Any:
        image = real_array(input)
        return recipe(_Element(size, footprint, structure, mode, cval, origin, axes), image, Target.of(output, image))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return or_peer(function)


def _open(element: _Element, image: Any, target: Target) -> Any:
    return element.dilate(element.erode(image), target)


def _close(element: _Element, image: Any, target: Target) -> Any:
    return element.erode(element.dilate(image), target)


def _white_tophat(element: _Element, image: Any, target: Target) -> Any:
    return tamis.subtract(image, _open(element, image, Target(target.dtype)), **target.options)


def _black_tophat(element: _Element, image: Any, target: Target) -> Any:
    return tamis.subtract(_close(element, image, Target(target.dtype)), image, **target.options)


def _gradient(element: _Element, image: Any, target: Target) -> Any:
    return tamis.subtract(element.dilate(image), element.erode(image), **target.options)


def _laplace(element: _Element, image: Any, target: Target) -> Any:
    wide = signed(target).options
    rise, fall = (
        tamis.subtract(element.dilate(image), image, **wide),
        tamis.subtract(image, element.erode(image), **wide),
    )
    return tamis.subtract(rise, fall, **target.options)


grey_erosion = _morphology("grey_erosion", "The least of the window's samples minus `structure`.", _Element.erode)
grey_dilation = _morphology(
    "grey_dilation", "The greatest of the reflected window's, plus `structure`.", _Element.dilate
)
grey_opening = _morphology("grey_opening", "The dilation of the erosion.", _open)
grey_closing = _morphology("grey_closing", "The erosion of the dilation.", _close)
white_tophat = _morphology("white_tophat", "The input minus its opening.", _white_tophat)
black_tophat = _morphology("black_tophat", "The closing minus the input.", _black_tophat)
morphological_gradient = _morphology("morphological_gradient", "The dilation minus the erosion.", _gradient)
morphological_laplace = _morphology(
    "morphological_laplace", "The dilation plus the erosion, minus twice the input.", _laplace
)
