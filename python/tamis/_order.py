"""Morphology and order statistics. `window` is a size, a (rows, columns) pair or a 2-D mask; see also `Options`."""

from typing import Any, Unpack

from ._arguments import Options, cells, real, whole, window_of
from ._run import run


def _grey(dtype: str) -> str:
    if dtype == "bool":
        raise TypeError("heights cannot be added to a bool image; give a mask as the window")
    return dtype


def _morphology(name: str, passes: int, image: Any, window: Any, heights: Any, options: Options) -> Any:
    grey = None if heights is None else cells("heights", heights)
    size, mask = window_of(window if window is not None else grey.shape if grey else 3)
    options.setdefault("border", "ignore")
    return run(
        image,
        lambda call: call.morphology(name, size, mask.core if mask else None, grey.core if grey else None),
        size,
        _grey if grey else str,
        None,
        passes,
        **options,
    )


def _order(image: Any, window: Any, index: int | None, percent: float | None, options: Options) -> Any:
    size, mask = window_of(window)
    return run(image, lambda call: call.order(size, mask.core if mask else None, index, percent), size, **options)


def median(image: Any, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The middle value, or the mean of the two middle values. A NaN in the window gives NaN.

    >>> median(np.uint8([[1, 9, 2, 3]]), 3).tolist()
    [[1, 2, 3, 3]]
    """
    return _order(image, window, None, None, options)


def rank(image: Any, rank: int, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The value at index `rank` of the window in ascending order.

    >>> rank(np.uint8([[1, 9, 2, 3]]), 0, (1, 3)).tolist()
    [[1, 1, 2, 2]]
    """
    return _order(image, window, whole("rank", rank), None, options)


def percentile(image: Any, percent: float, window: Any = 3, **options: Unpack[Options]) -> Any:
    """The value of rank floor(cells x `percent` / 100), or the greatest."""
    return _order(image, window, None, real("percent", percent), options)


def minimum(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The least value, plus `heights` if they are given. The window is by default their shape, or 3.

    >>> minimum(np.uint8([[5, 1, 7, 8]])).tolist()
    [[1, 1, 1, 7]]
    """
    return _morphology("minimum", 1, image, window, heights, options)


def maximum(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The greatest value, plus `heights` if they are given."""
    return _morphology("maximum", 1, image, window, heights, options)


def erode(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The least value, minus `heights` if they are given."""
    return _morphology("erode", 1, image, window, heights, options)


def dilate(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The greatest value plus `heights`, with the window reflected about its anchor.

    >>> dilate(np.array([[False, True, False]]), [[0, 1, 1]]).tolist()
    [[False, True, True]]
    """
    return _morphology("dilate", 1, image, window, heights, options)


def open(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`dilate` of `erode`."""
    return _morphology("open", 2, image, window, heights, options)


def close(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`erode` of `dilate`."""
    return _morphology("close", 2, image, window, heights, options)


def top_hat(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The image minus its opening: what is brighter than its surroundings and smaller than the window.

    >>> top_hat(np.uint8([[10, 10, 50, 10, 10]]), 3).tolist()
    [[0, 0, 40, 0, 0]]
    """
    return _morphology("top_hat", 2, image, window, heights, options)


def black_hat(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """The closing minus the image."""
    return _morphology("black_hat", 2, image, window, heights, options)


def morphological_gradient(image: Any, window: Any = None, *, heights: Any = None, **options: Unpack[Options]) -> Any:
    """`dilate` minus `erode`."""
    return _morphology("morphological_gradient", 1, image, window, heights, options)
