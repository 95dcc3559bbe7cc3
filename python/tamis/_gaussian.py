"""The Gaussian and the filters made from it. They are always centred. A sigma is one number, or (rows, columns)."""

from typing import Any, Unpack

from ._arguments import Options, Pair, pair, real, whole
from ._run import run

__all__ = ["difference_of_gaussians", "gaussian", "gaussian_laplace", "unsharp"]

Sigma = float | tuple[float, float]


def _window(window: int | Pair | None) -> Pair | None:
    return None if window is None else pair("window", window)


def gaussian(
    image: Any,
    sigma: Sigma,
    *,
    order: int | Pair | None = None,
    window: int | Pair | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """A Gaussian blur, which is always centred. By default the window reaches 4 sigma to either side.

    `order` is how many times to differentiate: one number for both axes, or one for each. Derivatives are floats.

    >>> gaussian(np.uint8([[0, 0, 100, 0, 0]]), sigma=1).tolist()
    [[5, 24, 40, 24, 5]]
    >>> gaussian(np.uint8([[0, 0, 100, 0, 0]]), sigma=1, order=(0, 1), dtype=np.int8).tolist()
    [[11, 24, 0, -24, -11]]
    """
    orders = (0, 0) if order is None else [whole("order", count, 32) for count in pair("order", order)]
    return run(image, "gaussian", (pair("sigma", sigma, real), orders, _window(window)), options, dtype)


def gaussian_laplace(
    image: Any, sigma: Sigma, *, window: int | Pair | None = None, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """The sum of the Gaussian's second derivatives along the two axes, as floats. A bright blob is negative.

    >>> gaussian_laplace(np.uint8([[0, 0, 100, 0, 0]]), sigma=1, dtype=np.int8).tolist()
    [[16, 0, -40, 0, 16]]
    """
    return run(image, "gaussian_laplace", (pair("sigma", sigma, real), _window(window)), options, dtype)


def difference_of_gaussians(
    image: Any, low_sigma: Sigma, high_sigma: Sigma | None = None, *, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """The blur by `low_sigma` minus the blur by `high_sigma`, as floats. `high_sigma` is by default 1.6 times as large.

    >>> difference_of_gaussians(np.uint8([[0, 0, 100, 0, 0]]), 0, 1, dtype=np.int8).tolist()
    [[-5, -24, 60, -24, -5]]
    """
    high = None if high_sigma is None else pair("high_sigma", high_sigma, real)
    return run(image, "difference_of_gaussians", (pair("low_sigma", low_sigma, real), high), options, dtype)


def unsharp(
    image: Any,
    sigma: Sigma,
    *,
    amount: float = 1,
    threshold: float = 0,
    window: int | Pair | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Sharpens: the image plus `amount` times its detail, which is the image minus its Gaussian blur.

    Detail of a magnitude below `threshold`, such as noise, is left as it is. Integers saturate; floats are not clipped.

    >>> unsharp(np.uint8([[50, 50, 50, 150, 150, 150]]), sigma=1).tolist()
    [[50, 44, 20, 180, 156, 150]]
    """
    arguments = pair("sigma", sigma, real), real("amount", amount), real("threshold", threshold), _window(window)
    return run(image, "unsharp", arguments, options, dtype)
