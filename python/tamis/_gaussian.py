"""The Gaussian and the filters made from it. They are always centred. A sigma is one number, or one for each axis."""

from typing import Any, Unpack

from ._arguments import Options, PerAxis, RealPerAxis, per_axis, real, whole
from ._axes import filtered_count
from ._entry import public
from ._run import run

__all__ = ["difference_of_gaussians", "gaussian", "gaussian_laplace", "unsharp"]

Sigma = float | RealPerAxis


def _window(window: int | PerAxis | None, count: int) -> PerAxis | None:
    return None if window is None else per_axis("window", window, count)


@public
def gaussian(
    image: Any,
    sigma: Sigma,
    *,
    order: int | PerAxis | None = None,
    window: int | PerAxis | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """A Gaussian blur, which is always centred. By default the window reaches 4 sigma to either side.

    `order` is how many times to differentiate: one number for all axes, or one for each. Derivatives are floats.

    >>> gaussian(np.uint8([[0, 0, 100, 0, 0]]), sigma=1).tolist()
    [[5, 24, 40, 24, 5]]
    >>> gaussian(np.uint8([[0, 0, 100, 0, 0]]), sigma=1, order=(0, 1), dtype=np.int8).tolist()
    [[11, 24, 0, -24, -11]]
    """
    count = filtered_count(image, options, sigma, order, window)
    orders = (0,) * count if order is None else tuple([whole("order", n, 32) for n in per_axis("order", order, count)])
    arguments = per_axis("sigma", sigma, count, real), orders, _window(window, count)
    return run(image, "gaussian", arguments, options, count, dtype)


@public
def gaussian_laplace(
    image: Any, sigma: Sigma, *, window: int | PerAxis | None = None, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """The sum of the Gaussian's second derivatives along the filtered axes, as floats. A bright blob is negative.

    >>> gaussian_laplace(np.uint8([[0, 0, 100, 0, 0]]), sigma=1, dtype=np.int8).tolist()
    [[16, 0, -40, 0, 16]]
    """
    count = filtered_count(image, options, sigma, window)
    arguments = per_axis("sigma", sigma, count, real), _window(window, count)
    return run(image, "gaussian_laplace", arguments, options, count, dtype)


@public
def difference_of_gaussians(
    image: Any, low_sigma: Sigma, high_sigma: Sigma | None = None, *, dtype: Any = None, **options: Unpack[Options]
) -> Any:
    """The blur by `low_sigma` minus the blur by `high_sigma`, as floats. `high_sigma` is by default 1.6 times as large.

    >>> difference_of_gaussians(np.uint8([[0, 0, 100, 0, 0]]), 0, 1, dtype=np.int8).tolist()
    [[-5, -24, 60, -24, -5]]
    """
    count = filtered_count(image, options, low_sigma, high_sigma)
    low = per_axis("low_sigma", low_sigma, count, real)
    high = None if high_sigma is None else per_axis("high_sigma", high_sigma, count, real)
    return run(image, "difference_of_gaussians", (low, high), options, count, dtype)


@public
def unsharp(
    image: Any,
    sigma: Sigma,
    *,
    amount: float = 1,
    threshold: float = 0,
    window: int | PerAxis | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Sharpens: the image plus `amount` times its detail, which is the image minus its Gaussian blur.

    Detail of a magnitude below `threshold`, such as noise, is left as it is. Integers saturate; floats are not clipped.

    >>> unsharp(np.uint8([[50, 50, 50, 150, 150, 150]]), sigma=1).tolist()
    [[50, 44, 20, 180, 156, 150]]
    """
    count = filtered_count(image, options, sigma, window)
    sigmas = per_axis("sigma", sigma, count, real)
    arguments = sigmas, real("amount", amount), real("threshold", threshold), _window(window, count)
    return run(image, "unsharp", arguments, options, count, dtype)
