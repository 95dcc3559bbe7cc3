"""Morphology and order statistics. `window` is a size, one for each filtered axis, or a mask; see also `Options`."""

from typing import Any, Unpack

from ._arguments import Options, dtype_of, heights_for, real, whole, window_of
from ._axes import filtered_count
from ._entry import public
from ._run import run

__all__ = [
    "black_hat",
    "close",
    "dilate",
    "erode",
    "maximum",
    "median",
    "minimum",
    "morphological_gradient",
    "open",
    "percentile",
    "rank",
    "top_hat",
]


def _morphology(name: str, image: Any, window: Any, heights: Any, options: Options) -> Any:
    count = filtered_count(image, options, window, heights)
    grey = None if heights is None else heights_for(dtype_of(image), heights, count)
    size, mask = window_of(window if window is not None else grey.shape if grey else 3, count)
    return run(image, name, (size, mask, grey), options, count)


@public
def median(image: Any, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The middle value, or the mean of the two middle values. A NaN in the window gives NaN, unless it is `missing`.

    >>> median(np.uint8([[1, 9, 2, 3]]), 3).tolist()
    [[1, 2, 3, 3]]
    >>> median(np.uint8([[4, 0, 0, 0, 6, 8]]), 3, missing=0).tolist()
    [[4, 4, 0, 6, 7, 8]]
    """
    count = filtered_count(image, options, window)
    return run(image, "median", window_of(window, count), options, count)


@public
def rank(image: Any, rank: int, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The value at index `rank` of the window in ascending order.

    >>> rank(np.uint8([[1, 9, 2, 3]]), 0, (1, 3)).tolist()
    [[1, 1, 2, 2]]
    """
    count = filtered_count(image, options, window)
    return run(image, "rank", (*window_of(window, count), whole("rank", rank)), options, count)


@public
def percentile(image: Any, percent: float, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The value of rank floor(cells x `percent` / 100), or the greatest."""
    count = filtered_count(image, options, window)
    return run(image, "percentile", (*window_of(window, count), real("percent", percent)), options, count)


@public
def minimum(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The least value, plus `heights` if they are given. The window is by default their shape, or 3.

    >>> minimum(np.uint8([[5, 1, 7, 8]])).tolist()
    [[1, 1, 1, 7]]
    """
    return _morphology("minimum", image, window, heights, options)


@public
def maximum(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The greatest value, plus `heights` if they are given."""
    return _morphology("maximum", image, window, heights, options)


@public
def erode(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The least value, minus `heights` if they are given."""
    return _morphology("erode", image, window, heights, options)


@public
def dilate(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The greatest value plus `heights`, with the window reflected about its anchor.

    >>> dilate(np.array([[False, True, False]]), [[0, 1, 1]]).tolist()
    [[False, True, True]]
    """
    return _morphology("dilate", image, window, heights, options)


@public
def open(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`dilate` of `erode`."""
    return _morphology("open", image, window, heights, options)


@public
def close(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`erode` of `dilate`."""
    return _morphology("close", image, window, heights, options)


@public
def top_hat(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The image minus its opening: what is brighter than its surroundings and smaller than the window.

    >>> top_hat(np.uint8([[10, 10, 50, 10, 10]]), 3).tolist()
    [[0, 0, 40, 0, 0]]
    """
    return _morphology("top_hat", image, window, heights, options)


@public
def black_hat(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The closing minus the image."""
    return _morphology("black_hat", image, window, heights, options)


@public
def morphological_gradient(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`dilate` minus `erode`."""
    return _morphology("morphological_gradient", image, window, heights, options)
