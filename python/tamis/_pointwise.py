"""Arithmetic on single samples, for the steps between filters. Results are rounded and saturated.

The arrays may have any number of axes, and broadcast together as in NumPy. `PointwiseOptions` lists the options.
"""

from typing import Any, Unpack

from ._arguments import PointwiseOptions, dtype_of, is_number, real, required, value_range
from ._broadcast import run_pointwise
from ._entry import public

__all__ = ["scale", "subtract", "where"]


@public
def subtract(a: Any, b: Any, *, dtype: Any = None, **options: Unpack[PointwiseOptions]) -> Any:
    """`a` minus `b`, by default in the narrowest dtype that holds both. An unsigned result stops at 0.

    >>> stack, dark = np.uint8([[[5, 9]], [[1, 4]]]), np.uint8([[2, 3]])
    >>> subtract(stack, dark).tolist()
    [[[3, 6]], [[0, 1]]]
    >>> subtract(stack, dark, dtype=np.int16).tolist()
    [[[3, 6]], [[-1, 1]]]
    """
    if is_number(a) or is_number(b):
        fix = "scale(a, offset=-b)" if is_number(b) else "scale(b, factor=-1, offset=a)"
        raise TypeError(f"subtract takes two arrays; for a number, use {fix}")
    return run_pointwise({"a": required("a", a), "b": required("b", b)}, "subtract", (), options, dtype)


@public
def scale(
    image: Any, factor: float = 1, offset: float = 0, *, dtype: Any = None, **options: Unpack[PointwiseOptions]
) -> Any:
    """The image times `factor`, plus `offset`. With `dtype` alone, it is a conversion that rounds and saturates.

    >>> scale(np.float32([-0.5, 0.25, 2]), 255, dtype=np.uint8).tolist()
    [0, 64, 255]
    """
    arguments = real("factor", factor), real("offset", offset)
    return run_pointwise({"the image": required("the image", image)}, "scale", arguments, options, dtype)


@public
def where(
    condition: Any,
    if_true: Any,
    if_false: Any,
    *,
    range: float | tuple[float, float] | None = None,
    dtype: Any = None,
    **options: Unpack[PointwiseOptions],
) -> Any:
    """`if_true` where `condition` is not 0, and `if_false` elsewhere. Each of the two is an array or a number.

    With `range`, a value or a (low, high) pair with both ends included, the condition is true for those values instead.
    The result is by default in the narrowest dtype that holds both choices.

    >>> image = np.uint8([3, 120, 200])
    >>> where(image, image, 0, range=(100, np.inf)).tolist()
    [0, 120, 200]
    """
    choices = {"if_true": if_true, "if_false": if_false}
    numbers = {name: choice for name, choice in choices.items() if choice is None or is_number(choice)}
    images = {"condition": required("condition", condition)} | choices | dict.fromkeys(numbers)
    constants = (real(name, numbers.get(name, 0)) for name in choices)
    ends = None if range is None else value_range("range", range, dtype_of(condition))
    return run_pointwise(images, "where", (*constants, ends), options, dtype, "condition", numbers)
