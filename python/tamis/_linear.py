"""Linear filters. `dtype` is the result's; `Options` describes the rest."""

from typing import Any, Unpack

from ._arguments import Options, Pair, cells, image_axes, ndim_of, pair, real, whole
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
    return run(
        image,
        name,
        (cells("weights", weights), whole("divisor", divisor, 32), real("tolerance", tolerance)),
        options,
        dtype,
    )


def _separable(
    name: str, image: Any, first: Any, second: Any, divisor: int, tolerance: float, dtype: Any, options: Options
) -> Any:
    arguments = (
        cells("first", first, 1),
        cells("second", second, 1),
        whole("divisor", divisor, 32),
        real("tolerance", tolerance),
    )
    return run(image, name, arguments, options, dtype)


def convolve(
    image: Any, weights: Any, *, divisor: int = 1, tolerance: float = 0, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """Convolves with 2-D `weights` over `divisor`. Integer weights on an integer image are exact.

    `tolerance` allows a further error of that share of the largest possible result: the image's largest finite
    magnitude times the sum of the weights' magnitudes, over the divisor. From 1e-5, large weights go through an FFT.

    >>> convolve(np.uint8([[0, 0, 1, 0, 0]]), [[1, 2, 3]]).tolist()
    [[0, 1, 2, 3, 0]]
    """
    return _full("convolve", image, weights, divisor, tolerance, dtype, options)


def correlate(
    image: Any, weights: Any, *, divisor: int = 1, tolerance: float = 0, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """As `convolve`, without flipping the weights.

    >>> correlate(np.uint8([[0, 0, 200, 0, 0]]), [[-1, 3, -1]], dtype=np.int16).tolist()
    [[0, -200, 600, -200, 0]]
    """
    return _full("correlate", image, weights, divisor, tolerance, dtype, options)


def convolve_separable(
    image: Any,
    first: Any,
    second: Any,
    *,
    divisor: int = 1,
    tolerance: float = 0,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Convolves with 1-D weights along the first filtered axis and the second, with no rounding in between.

    >>> convolve_separable(np.uint8([[0, 8, 0]]), [1, 2, 1], [1, 2, 1], divisor=16).tolist()
    [[2, 4, 2]]
    """
    return _separable("convolve_separable", image, first, second, divisor, tolerance, dtype, options)


def correlate_separable(
    image: Any,
    first: Any,
    second: Any,
    *,
    divisor: int = 1,
    tolerance: float = 0,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """As `convolve_separable`, without flipping the weights."""
    return _separable("correlate_separable", image, first, second, divisor, tolerance, dtype, options)


def _derivative(name: str, image: Any, axis: int | None, dtype: Any, options: Options) -> Any:
    ndim = ndim_of(image)
    y, x, _ = image_axes(ndim, options.get("axes"), options.get("channel_axis"))
    if axis is not None and axis not in (y, x, y - ndim, x - ndim):
        raise ValueError(f"axis is {axis}; it must be one of the filtered axes, {y} or {x}")
    along_x = axis is None or bool(axis % ndim == x)
    return run(image, name, (along_x,), options, dtype)


def sobel(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The slope along `axis`, by default the second filtered one. 8 and 16 bits give a wider, signed result.

    >>> sobel(np.uint8([[9, 9, 0, 0]])).tolist()
    [[0, -36, -36, 0]]
    """
    return _derivative("sobel", image, axis, dtype, options)


def scharr(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """As `sobel`, smoothing across with (3, 10, 3)."""
    return _derivative("scharr", image, axis, dtype, options)


def prewitt(image: Any, axis: int | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """As `sobel`, smoothing across with (1, 1, 1)."""
    return _derivative("prewitt", image, axis, dtype, options)


def laplace(image: Any, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The four neighbours minus four times the pixel. 8 and 16 bits give a wider, signed result."""
    return run(image, "laplace", (), options, dtype)


def box(image: Any, window: int | Pair = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The mean over a rectangle.

    >>> box(np.uint8([[0, 9, 0, 0]]), (1, 3)).tolist()
    [[3, 3, 3, 0]]
    """
    return run(image, "box", (pair("window", window),), options, dtype)


def box_sum(image: Any, window: int | Pair = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The sum over a rectangle. 8 bits give int32 if every sum fits it, uint64 itself, and other integers int64."""
    return run(image, "box_sum", (pair("window", window),), options, dtype)
