"""Linear filters. `dtype` is the result's; `Options` describes the rest."""

from typing import Any, Unpack

from ._arguments import Cells, Options, PerAxis, cells, ndim_of, per_axis, real, whole
from ._axes import filtered_count, image_axes
from ._entry import public
from ._run import run

__all__ = [
    "box",
    "box_sum",
    "convolve",
    "convolve_separable",
    "correlate",
    "correlate_separable",
    "laplace",
    "prewitt",
    "scharr",
    "sobel",
]


def _full(name: str, image: Any, weights: Any, divisor: int, tolerance: float, dtype: Any, options: Options) -> Any:
    count = filtered_count(image, options, weights)
    arguments = cells("weights", weights, count), whole("divisor", divisor, 32), real("tolerance", tolerance)
    return run(image, name, arguments, options, count, dtype)


def _separable(
    name: str, image: Any, factors: tuple[Any, Any, Any], divisor: int, tolerance: float, dtype: Any, options: Options
) -> Any:
    first, second, third = factors
    weights: tuple[Cells, ...] = cells("first", first, 1), cells("second", second, 1)
    if third is not None:
        weights += (cells("third", third, 1),)
    count = filtered_count(image, options, weights)
    if len(weights) != count:
        raise ValueError(f"{name} has weights for {len(weights)} axes, but {count} are filtered")
    arguments = weights, whole("divisor", divisor, 32), real("tolerance", tolerance)
    return run(image, name, arguments, options, count, dtype)


@public
def convolve(
    image: Any, weights: Any, *, divisor: int = 1, tolerance: float = 0, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """Convolves with `weights` over `divisor`: 2-D, or 3-D for a volume. Integer weights on integers are exact.

    `tolerance` allows a further error of that share of the largest possible result: the image's largest finite
    magnitude times the sum of the weights' magnitudes, over the divisor. From 1e-5, large 2-D weights use an FFT.

    >>> convolve(np.uint8([[0, 0, 1, 0, 0]]), [[1, 2, 3]]).tolist()
    [[0, 1, 2, 3, 0]]
    """
    return _full("convolve", image, weights, divisor, tolerance, dtype, options)


@public
def correlate(
    image: Any, weights: Any, *, divisor: int = 1, tolerance: float = 0, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """As `convolve`, without flipping the weights.

    >>> correlate(np.uint8([[0, 0, 200, 0, 0]]), [[-1, 3, -1]], dtype=np.int16).tolist()
    [[0, -200, 600, -200, 0]]
    """
    return _full("correlate", image, weights, divisor, tolerance, dtype, options)


@public
def convolve_separable(
    image: Any,
    first: Any,
    second: Any,
    third: Any = None,
    *,
    divisor: int = 1,
    tolerance: float = 0,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Convolves with 1-D weights along each filtered axis, with no rounding in between. A volume has a `third`.

    >>> convolve_separable(np.uint8([[0, 8, 0]]), [1, 2, 1], [1, 2, 1], divisor=16).tolist()
    [[2, 4, 2]]
    """
    return _separable("convolve_separable", image, (first, second, third), divisor, tolerance, dtype, options)


@public
def correlate_separable(
    image: Any,
    first: Any,
    second: Any,
    third: Any = None,
    *,
    divisor: int = 1,
    tolerance: float = 0,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """As `convolve_separable`, without flipping the weights."""
    return _separable("correlate_separable", image, (first, second, third), divisor, tolerance, dtype, options)


def _derivative(name: str, image: Any, axis: int | None, dtype: Any, options: Options) -> Any:
    ndim = ndim_of(image)
    filtered, _ = image_axes(ndim, options.get("axes"), options.get("channel_axis"))
    if axis is None:
        along = filtered[-1]
    elif axis in filtered or axis in [each - ndim for each in filtered]:
        along = int(axis) % ndim
    else:
        raise ValueError(f"axis is {axis}; it must be one of the filtered axes, {' or '.join(map(str, filtered))}")
    if len(filtered) == 2:
        return run(image, name, (along == filtered[1],), options, 2, dtype)
    return run(image, name, (tuple(along == each for each in filtered),), options, 3, dtype)


@public
def sobel(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The slope along `axis`, by default the last filtered one. 8 and 16 bits give a wider, signed result.

    >>> sobel(np.uint8([[9, 9, 0, 0]])).tolist()
    [[0, -36, -36, 0]]
    """
    return _derivative("sobel", image, axis, dtype, options)


@public
def scharr(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """As `sobel`, smoothing across with (3, 10, 3)."""
    return _derivative("scharr", image, axis, dtype, options)


@public
def prewitt(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """As `sobel`, smoothing across with (1, 1, 1)."""
    return _derivative("prewitt", image, axis, dtype, options)


@public
def laplace(image: Any, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The four neighbours minus four times the pixel, or six in a volume. 8 and 16 bits give a wider, signed result."""
    return run(image, "laplace", (), options, filtered_count(image, options), dtype)


@public
def box(image: Any, window: int | PerAxis = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The mean over a rectangle, or in a volume over a cuboid.

    >>> box(np.uint8([[0, 9, 0, 0]]), (1, 3)).tolist()
    [[3, 3, 3, 0]]
    """
    count = filtered_count(image, options, window)
    return run(image, "box", (per_axis("window", window, count),), options, count, dtype)


@public
def box_sum(image: Any, window: int | PerAxis = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The sum over a window. 8 bits give int32 if every sum fits it, uint64 itself, and other integers int64."""
    count = filtered_count(image, options, window)
    return run(image, "box_sum", (per_axis("window", window, count),), options, count, dtype)
