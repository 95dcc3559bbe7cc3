"""Edges and corners of images. docs/edges.md has the conventions and the error bounds."""

from typing import Any, Literal, Unpack

from ._arguments import Options, PerAxis, choice, per_axis, real
from ._axes import images_only
from ._entry import public
from ._run import run, run_outputs

__all__ = ["canny", "harris"]

Kernel = Literal["sobel", "scharr", "prewitt", "sobel5"]


@public
def canny(
    image: Any,
    low: float,
    high: float,
    sigma: float = 0,
    norm: Literal["l2", "l1"] = "l2",
    *,
    kernel: Kernel = "sobel",
    rules: Literal["opencv", "npp"] = "opencv",
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Thin edges, as bools: the chains of pixels on a ridge of the gradient above `low` that have one above `high`.

    The thresholds are for the kernel's plain sums, as `gradient` gives them, after a Gaussian blur by `sigma`. Each
    pixel takes its strongest channel, so the result has no channel axis. `rules` says whose way with ties to follow.

    >>> canny(np.uint8([[0, 0, 100, 200, 200]]), 100, 500).tolist()
    [[False, False, True, False, False]]
    """
    numbers = real("low", low), real("high", high), real("sigma", sigma)
    arguments = *numbers, choice("norm", norm), choice("kernel", kernel), choice("rules", rules)
    count, has_channels = images_only("canny", options), options.get("channel_axis") is not None
    return run_outputs(image, "canny", arguments, options, count, {0: (dtype, options.get("out"))}, has_channels)[0]


@public
def harris(
    image: Any,
    window: int | PerAxis = 3,
    *,
    k: float = 0.04,
    kernel: Kernel = "sobel",
    scale: float = 1,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Harris's response, as floats: positive at corners, and negative along edges.

    It is `scale` x (XX YY - XY^2 - `k` (XX + YY)^2), for the window's sums of the products of `gradient`'s x and y.

    >>> np.sign(harris(np.uint8([[0, 0, 0, 0, 0], [0, 9, 9, 9, 9], [0, 9, 9, 9, 9]]))[1]).tolist()
    [1.0, 1.0, 1.0, -1.0, -1.0]
    """
    count = images_only("harris", options)
    arguments = per_axis("window", window, count), real("k", k), choice("kernel", kernel), real("scale", scale)
    return run(image, "harris", arguments, options, count, dtype)
