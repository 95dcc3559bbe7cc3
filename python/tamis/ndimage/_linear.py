"""Convolutions, means and derivatives."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import tamis

from .._arguments import dtype_of
from ._arrays import Target, array_of, by_parts, check_cval, complex_target, holds, is_complex, on_host, real_array
from ._peers import or_peer
from ._windows import (
    LONGEST,
    Placement,
    Span,
    axes_of,
    border_of,
    for_each,
    in_passes,
    one_axis,
    pads,
    reflected,
    spans_of,
    spans_under,
    truncated,
)

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "laplace",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]

_USUAL_DTYPES = frozenset({"float32", "float64", "uint8", "int8", "uint16", "int16"})


def _weighted(function: Callable[..., Any], place: Placement, target: Target, weights: Sequence[Any]) -> Any:
    if "float" not in dtype_of(place.image) and all(holds("int32", each) for each in weights):
        return place.run(function, target, *(each.astype(np.int32) for each in weights))
    return place.run_inexact(function, target, *weights)


def _correlate(input: Any, weights: Any, spans: Sequence[Span], cval: complex, output: Any) -> Any:
    def of_part(image: Any, outside: float, target: Target, cells: Any = weights) -> Any:
        place = Placement(image, spans, outside)
        return _weighted(tamis.correlate, place, target, [cells.astype(np.float64, copy=False).reshape(place.sizes)])

    if not is_complex(weights):
        return by_parts(of_part, input, cval, output)
    target, part = complex_target(output, input)
    cval, a, b = complex(cval), weights.real, weights.imag
    if not is_complex(input):
        return target.join(*(of_part(real_array(input), cval.real, part, cells) for cells in (a, b)))
    parts = (
        tamis.subtract(of_part(input.real, cval.real, part, first), of_part(input.imag, cval.imag, part, second))
        for first, second in ((a, b), (b, -a))
    )
    return target.join(*parts)


def _is_usual(image: Any, weights: Any, output: Any, origin: Any, cval: complex) -> bool:
    """Whether CuPy's arrays can go straight to Tamis. For these it cannot matter whether the weights are whole."""
    return (
        type(weights) is type(image) is getattr(sys.modules.get("cupy"), "ndarray", None)
        and output is None
        and origin.__class__ is int
        and origin == cval == 0
        and not isinstance(cval, complex)
        and image.ndim in (2, 3)
        and dtype_of(weights) == "float64"
        and dtype_of(image) in _USUAL_DTYPES
        and 0 < weights.size <= LONGEST
    )


def _as_usual(image: Any, weights: Any, flip: bool, axis: Any, mode: str) -> Any:
    """In half the host's time, which is most of a call up to a few megapixels, and with no wait for the weights."""
    options: dict[str, Any] = {"border": border_of(mode)}
    if axis is not None:
        last = image.ndim - 1
        weights = weights[None] if axis == last else weights[:, None]
        if image.ndim == 3:
            options["axes"] = (min(axis, 1), last)
    function = tamis.convolve if flip else tamis.correlate
    if image.dtype.kind == "f":
        return function(image, weights, **options)
    return truncated(function(image, weights, dtype="float64", **options), Target(dtype_of(image)))


def _along_axes(
    input: Any, weights: Any, flip: bool, axes: Any, origin: Any, mode: str, cval: complex, output: Any
) -> Any:
    if _is_usual(input, weights, output, origin, cval):
        if axes is None and weights.ndim == input.ndim:
            return _as_usual(input, weights, flip, None, mode)
        if isinstance(axes, int) and weights.ndim == 1:
            return _as_usual(input, weights, flip, one_axis(axes, input.ndim), mode)
    image, cells = array_of(input), on_host(weights)
    check_cval(image, cval)
    spans = spans_under("weights", cells, image, axes_of(axes, image.ndim), origin, mode)
    if flip:
        for span, shift in zip(spans, reflected([span.origin for span in spans], cells.shape), strict=True):
            span.origin = shift
    return _correlate(image, np.flip(cells) if flip else cells.conj(), spans, cval, output)


@or_peer
def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The sum of the window's samples times the conjugates of `weights`."""
    return _along_axes(input, weights, False, axes, origin, mode, cval, output)


@or_peer
def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The sum of the window's samples times `weights`, flipped."""
    return _along_axes(input, weights, True, axes, origin, mode, cval, output)


@or_peer
def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """`correlate` along one axis."""
    return _along_axes(input, weights, False, axis, origin, mode, cval, output)


@or_peer
def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """`convolve` along one axis."""
    return _along_axes(input, weights, True, axis, origin, mode, cval, output)


def _mean(input: Any, spans: Sequence[Span], cval: complex, output: Any) -> Any:
    def box(place: Placement, target: Target) -> Any:
        return place.run(tamis.box, target, place.sizes)

    return by_parts(
        lambda image, outside, to: in_passes(box, image, spans, outside, to, to.is_float), input, cval, output
    )


@or_peer
def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The mean over a box."""
    image = array_of(input)
    return _mean(image, spans_of(axes_of(axes, image.ndim), size, origin, mode), cval, output)


@or_peer
def uniform_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """The mean along one axis."""
    image = array_of(input)
    return _mean(image, [Span(one_axis(axis, image.ndim), size, origin, border_of(mode))], cval, output)


def _truncates(image: Any, target: Target) -> bool:
    """SciPy then truncates the differences along each axis before it goes on."""
    return "float" in dtype_of(image) and not target.is_float


def _slope(smoothing: Sequence[int], input: Any, axis: int, output: Any, mode: Any, cval: complex) -> Any:
    given = array_of(input)
    along, modes = one_axis(axis, given.ndim), for_each("mode", mode, given.ndim)
    spans = [
        Span(each, 3, 0, border_of(modes[each]), np.array([-1.0, 0, 1] if each == along else smoothing, np.float64))
        for each in sorted(range(given.ndim), key=lambda each: each != along)
    ]

    def separable(place: Placement, target: Target) -> Any:
        return _weighted(tamis.correlate_separable, place, target, place.details(np.ones(1)))

    def of_part(image: Any, outside: float, target: Target) -> Any:
        joint = not (pads(spans, outside) or _truncates(image, target))
        return in_passes(separable, image, spans, outside, target, joint)

    return by_parts(of_part, given, cval, output)


@or_peer
def sobel(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: complex = 0.0) -> Any:
    """The central difference along `axis`, smoothed by (1, 2, 1) along all others."""
    return _slope((1, 2, 1), input, axis, output, mode, cval)


@or_peer
def prewitt(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: complex = 0.0) -> Any:
    """The central difference along `axis`, smoothed by (1, 1, 1) along all others."""
    return _slope((1, 1, 1), input, axis, output, mode, cval)


def total(terms: Iterable[Any], target: Target) -> Any:
    """Their sum. There is at least one."""
    result, *others = terms
    for term in others:
        result = tamis.subtract(result, tamis.scale(term, -1, dtype=None if target.is_float else "int64"))
    return target.store(result)


def signed(target: Target) -> Target:
    """For terms that may be negative or large, although their sum fits `target`."""
    return Target(target.dtype if target.is_float else "int64")


@or_peer
def laplace(input: Any, output: Any = None, mode: Any = "reflect", cval: complex = 0.0, *, axes: Any = None) -> Any:
    """The sum of the second differences along each axis."""
    given = array_of(input)
    spans = spans_of(axes_of(axes, given.ndim), 3, 0, mode)

    def of_part(image: Any, outside: float, target: Target) -> Any:
        if not spans:
            return tamis.scale(image, **target.options)
        if len(spans) in (2, 3) and len({span.border for span in spans}) == 1 and not _truncates(image, target):
            return Placement(image, spans, outside).run(tamis.laplace, target)
        places = (Placement(image, [span], outside) for span in spans)
        weights = np.array([1.0, -2, 1])
        return total(
            (_weighted(tamis.correlate, each, signed(target), [weights.reshape(each.sizes)]) for each in places), target
        )

    return by_parts(of_part, given, cval, output)
