"""The Gaussian, its derivatives, and the filters made from them."""

import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import tamis

from .._arguments import PerAxis
from ._arrays import Target, array_of, by_parts, converted, is_complex, real_array
from ._linear import signed, total
from ._peers import Lacking, or_peer
from ._windows import Placement, Span, axes_of, border_of, for_each, in_passes, one_axis, pads

__all__ = ["gaussian_filter", "gaussian_filter1d", "gaussian_gradient_magnitude", "gaussian_laplace"]

_HIGHEST_ORDER = 8


def _spans(axes: PerAxis, sigma: Any, order: Any, mode: Any, truncate: float = 4.0, radius: Any = None) -> list[Span]:
    """Their details are (sigma, order). An axis whose sigma is next to nothing has none."""
    named = ("sigma", sigma), ("order", order), ("mode", mode), ("radius", radius)
    spans = []
    for axis, width, times, name, reach in zip(axes, *(for_each(*each, len(axes)) for each in named), strict=True):
        if width <= 1e-15:
            continue
        reach = int(truncate * float(width) + 0.5) if reach is None else reach
        if not isinstance(reach, numbers.Integral) or reach < 0:
            raise ValueError(f"the radius is {reach}; it must be a whole number, 0 or more")
        if times < 0:
            raise ValueError(f"order is {times}; it must be 0 or more")
        if times > _HIGHEST_ORDER:
            raise Lacking(f"an order above {_HIGHEST_ORDER}")
        spans.append(Span(axis, 2 * int(reach) + 1, 0, border_of(name), (float(width), times)))
    return spans


def _blur(image: Any, spans: Sequence[Span], cval: float, target: Target) -> Any:
    def gaussian(place: Placement, to: Target) -> Any:
        sigmas, orders = zip(*place.details((0, 0)), strict=True)
        return place.run_inexact(tamis.gaussian, to, sigmas, order=orders, window=place.sizes)

    differentiates = any(span.detail[1] for span in spans)
    return in_passes(
        gaussian, image, spans, cval, target, target.is_float and not (differentiates and pads(spans, cval))
    )


def _filter(image: Any, spans: Sequence[Span], cval: complex, output: Any) -> Any:
    return by_parts(lambda part, outside, target: _blur(part, spans, outside, target), image, cval, output)


@or_peer
def gaussian_filter(
    input: Any,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
    axes: Any = None,
) -> Any:
    """A Gaussian blur, differentiated `order` times along each axis."""
    image = array_of(input)
    return _filter(image, _spans(axes_of(axes, image.ndim), sigma, order, mode, truncate, radius), cval, output)


@or_peer
def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Any:
    """`gaussian_filter` along one axis."""
    image = array_of(input)
    if sigma < 0:
        raise ValueError(f"sigma is {sigma}; it must be 0 or more")
    return _filter(image, _spans((one_axis(axis, image.ndim),), sigma, order, mode, truncate, radius), cval, output)


def _derivatives(axes: PerAxis, order: int, sigma: Any, mode: Any, window: dict[str, Any]) -> Iterator[list[Span]]:
    """One along each axis. As in SciPy, that axis's mode goes for all of its passes."""
    for axis, name in zip(axes, for_each("mode", mode, len(axes)), strict=True):
        yield _spans(axes, sigma, [order * (other == axis) for other in axes], name, **window)


@or_peer
def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: complex = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Any:
    """The sum of the Gaussian's second derivatives. `kwargs` are `truncate` and `radius`."""
    given = array_of(input)
    terms = list(_derivatives(axes_of(axes, given.ndim), 2, sigma, mode, kwargs)) or [[]]

    def of_part(image: Any, outside: float, target: Target) -> Any:
        spans = terms[0]
        if (
            target.is_float
            and len(terms) == len(spans) in (2, 3)
            and isinstance(mode, str)
            and not pads(spans, outside)
        ):
            place = Placement(image, spans, outside)
            return place.run(
                tamis.gaussian_laplace, target, [sigma for sigma, _ in place.details(None)], window=place.sizes
            )
        return total((_blur(image, each, outside, signed(target)) for each in terms), target)

    return by_parts(of_part, given, cval, output)


@or_peer
def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Any:
    """The length of the Gaussian's gradient. `kwargs` are `truncate` and `radius`."""
    if is_complex(array_of(input)):
        raise Lacking("complex input")
    image = real_array(input)
    target, squares = Target.of(output, image), None
    for spans in _derivatives(axes_of(axes, image.ndim), 1, sigma, mode, kwargs):
        slope = converted(
            _blur(image, spans, cval, signed(target)), "float32" if target.dtype == "float32" else "float64"
        )
        slope *= slope
        squares = slope if squares is None else squares + slope
    return tamis.scale(image, **target.options) if squares is None else target.store(squares**0.5)
