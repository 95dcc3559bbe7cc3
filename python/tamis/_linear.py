"""Linear filters. `dtype` is the result's; `Options` describes the rest."""

from typing import Any, Unpack

from ._arguments import Options, Pair, cells, image_axes, ndim_of, pair, real, whole
from ._run import run


def _averaged(dtype: str) -> str:
    return "float32" if dtype == "bool" else dtype


def _signed(dtype: str) -> str:
    return {"bool": "int16", "uint8": "int16", "int8": "int16", "uint16": "int32", "int16": "int32"}.get(dtype, dtype)


def _summed(dtype: str) -> str:
    return "int32" if dtype in ("bool", "uint8", "int8") else "int64" if "int" in dtype else dtype


def _full(flip: bool, image: Any, weights: Any, divisor: int, dtype: Any, options: Options) -> Any:
    kernel, by = cells("weights", weights), whole("divisor", divisor, 32)
    return run(
        image,
        lambda call: call.convolve(flip, kernel.core, by),
        (kernel.shape[0], kernel.shape[1]),
        _averaged,
        dtype,
        **options,
    )


def _separable(flip: bool, image: Any, first: Any, second: Any, divisor: int, dtype: Any, options: Options) -> Any:
    y, x, by = cells("first", first, 1), cells("second", second, 1), whole("divisor", divisor, 32)
    return run(
        image,
        lambda call: call.separable(flip, y.core, x.core, by),
        (y.shape[0], x.shape[0]),
        _averaged,
        dtype,
        **options,
    )


def convolve(image: Any, weights: Any, *, divisor: int = 1, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """Convolves with 2-D `weights` over `divisor`. Integer weights on an integer image are exact.

    >>> convolve(np.uint8([[0, 0, 1, 0, 0]]), [[1, 2, 3]]).tolist()
    [[0, 1, 2, 3, 0]]
    """
    return _full(True, image, weights, divisor, dtype, options)


def correlate(image: Any, weights: Any, *, divisor: int = 1, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """As `convolve`, without flipping the weights.

    >>> correlate(np.uint8([[0, 0, 200, 0, 0]]), [[-1, 3, -1]], dtype=np.int16).tolist()
    [[0, -200, 600, -200, 0]]
    """
    return _full(False, image, weights, divisor, dtype, options)


def convolve_separable(
    image: Any, first: Any, second: Any, *, divisor: int = 1, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """Convolves with 1-D weights along the first filtered axis and the second, with no rounding in between.

    >>> convolve_separable(np.uint8([[0, 8, 0]]), [1, 2, 1], [1, 2, 1], divisor=16).tolist()
    [[2, 4, 2]]
    """
    return _separable(True, image, first, second, divisor, dtype, options)


def correlate_separable(
    image: Any, first: Any, second: Any, *, divisor: int = 1, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """As `convolve_separable`, without flipping the weights."""
    return _separable(False, image, first, second, divisor, dtype, options)


def gaussian(
    image: Any,
    sigma: float | tuple[float, float],
    *,
    window: int | Pair | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """A Gaussian blur, which is always centred. By default the window reaches 4 sigma to either side.

    >>> gaussian(np.uint8([[0, 0, 100, 0, 0]]), sigma=1).tolist()
    [[5, 24, 40, 24, 5]]
    """
    if options.get("anchor") is not None:
        raise TypeError("gaussian takes no anchor")
    sigmas = pair("sigma", sigma, real)
    size = None if window is None else pair("window", window)
    rows, columns = (2 * int(4 * s + 0.5) + 1 if 0 <= s < 1e9 else 1 for s in sigmas)
    return run(image, lambda call: call.gaussian(sigmas, size), size or (rows, columns), _averaged, dtype, **options)


def _derivative(name: str, image: Any, axis: int | None, dtype: Any, options: Options) -> Any:
    ndim = ndim_of(image)
    y, x, _ = image_axes(ndim, options.get("axes"), options.get("channel_axis"))
    if axis is not None and axis not in (y, x, y - ndim, x - ndim):
        raise ValueError(f"axis is {axis}; it must be one of the filtered axes, {y} or {x}")
    along_x = axis is None or axis % ndim == x
    return run(image, lambda call: call.derivative(name, along_x), (3, 3), _signed, dtype, **options)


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
    return _derivative("laplace", image, None, dtype, options)


def box(image: Any, window: int | Pair = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The mean over a rectangle.

    >>> box(np.uint8([[0, 9, 0, 0]]), (1, 3)).tolist()
    [[3, 3, 3, 0]]
    """
    size = pair("window", window)
    return run(image, lambda call: call.box(True, size), size, _averaged, dtype, **options)


def box_sum(image: Any, window: int | Pair = 3, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """The sum over a rectangle. 8 bits give int32, and wider integers int64."""
    size = pair("window", window)
    return run(image, lambda call: call.box(False, size), size, _summed, dtype, **options)
