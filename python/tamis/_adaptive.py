"""Filters that adapt to each window's content: three that smooth but keep edges, and a threshold."""

from typing import Any, Literal, Unpack

from ._arguments import Options, PerAxis, RealPerAxis, choice, per_axis, real, window_of
from ._axes import filtered_count, images_only
from ._entry import public
from ._run import run, run_outputs

__all__ = ["bilateral", "guided", "local_threshold", "wiener"]


@public
def bilateral(
    image: Any,
    window: Any,
    sigma_space: float | RealPerAxis,
    sigma_range: float,
    *,
    norm: Literal["l2", "l1"] = "l2",
    per_channel: bool = False,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """The window's mean, weighted by a Gaussian of each pixel's distance and one of its difference from the centre.

    `window` is a size or a mask, in two dimensions or three. It is centred, and its middle always counts. A difference
    is the `norm` over all channels, unless they are filtered `per_channel`. A flat image stays as it is, and so do
    the samples that are `missing`.

    >>> bilateral(np.uint8([[10, 16, 10, 200, 206]]), 3, 2, 20).tolist()
    [[12, 12, 13, 203, 204]]
    """
    count = filtered_count(image, options, window, sigma_space)
    sigmas = per_axis("sigma_space", sigma_space, count, real), real("sigma_range", sigma_range)
    arguments = *window_of(window, count), *sigmas, choice("norm", norm), bool(per_channel)
    if per_channel or options.get("channel_axis") is None:
        return run(image, "bilateral", arguments, options, count, dtype)
    outputs = {0: (dtype, options.get("out"))}
    return run_outputs(image, "bilateral", arguments, options, count, outputs, joins_channels=True)[0]


@public
def guided(
    image: Any,
    window: int | PerAxis,
    epsilon: float,
    *,
    guide: Any = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Smooths the image but keeps the edges of `guide`, which is by default the image itself (He, Sun and Tang).

    Windows in which the guide has much less variance than `epsilon` become flat. The guide has any dtype, and the
    image's shape or that without the channels. Each channel is guided by one channel. With `missing`, a guide of
    another dtype than the image's is missing where it is NaN.

    >>> guided(np.uint8([[10, 16, 10, 200, 206]]), 3, 100).tolist()
    [[12, 14, 11, 200, 204]]
    """
    count = images_only("guided", options)
    arguments = per_axis("window", window, count), real("epsilon", epsilon)
    if guide is None:
        return run(image, "guided", arguments, options, count, dtype)
    return run_outputs(image, "guided", arguments, options, count, {0: (dtype, options.get("out"))}, guide=guide)[0]


@public
def wiener(image: Any, window: int | PerAxis, noise: float, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """Moves each sample toward its window's mean, by the share of the window's variance that is `noise`, a variance.

    >>> wiener(np.uint8([[10, 16, 10, 200, 206]]), 3, 100).tolist()
    [[12, 12, 11, 199, 204]]
    """
    count = images_only("wiener", options)
    return run(image, "wiener", (per_axis("window", window, count), real("noise", noise)), options, count, dtype)


@public
def local_threshold(
    image: Any,
    window: int | PerAxis,
    level: Literal["mean", "gaussian", "sauvola"] = "mean",
    *,
    offset: float = 0,
    sigma: float | None = None,
    k: float = 0.2,
    r: float | None = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Any:
    """True where a sample is above its window's `level` less `offset`.

    The "gaussian" mean has a `sigma`, by default 0.15 x the window's side + 0.35. The level of "sauvola" is
    mean x (1 + `k` x (standard deviation / `r` - 1)), where `r` is by default half the dtype's range, or 1 for floats.

    >>> local_threshold(np.uint8([[90, 60, 100, 200, 150, 210]]), 3).tolist()
    [[True, False, False, True, False, True]]
    """
    count = images_only("local_threshold", options)
    sigma, r = (None if value is None else real(name, value) for name, value in (("sigma", sigma), ("r", r)))
    shape = per_axis("window", window, count)
    arguments = shape, choice("level", level), real("offset", offset), sigma, real("k", k), r
    return run(image, "local_threshold", arguments, options, count, dtype)
