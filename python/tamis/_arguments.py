"""Numbers, windows and weights, from what a caller may write to what the library takes."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from ._libraries import NUMPY, NumPy, dtype_name, library_of

# These have an entry for each filtered axis.
PerAxis = tuple[int, ...]
RealPerAxis = tuple[float, ...]
Region = tuple[slice, ...]

Border = Literal["replicate", "reflect", "mirror", "wrap", "constant", "ignore"]
Rounding = Literal["nearest_even", "toward_zero"]

_NUMBERS = (int, float, np.generic)
_GREATEST_BFLOAT16 = float.fromhex("0x1.fep127")


class Layout(TypedDict, total=False):
    """Options of every function.

    axes: the two axes of an image to filter along, or the three of a volume. The others are a batch. A window, mask,
        kernel, sigma or spacing for three axes also makes the array a volume.
    channel_axis: instead or as well, the axis of channels. The last two of the others are filtered, or the last three.
    threads: the most CPU threads to use; 0 for as many as OMP_NUM_THREADS says, or all.
    """

    axes: PerAxis | None
    channel_axis: int | None
    threads: int


class PointwiseOptions(Layout, total=False):
    """Options of `subtract`, `scale` and `where`, beside those of `Layout`. They mean what they do in `Options`."""

    out: Any
    rounding: Rounding
    skip_alpha: bool


class Options(Layout, total=False):
    """Options of every filter that has a window, beside those of `Layout`.

    out: the array to write, which may be the image.
    border: "replicate" (the default), "reflect", "mirror", "wrap", "constant" with `border_value`, or "ignore", which
        leaves the cells outside out and is morphology's default. A volume may have one for each axis, but not both
        "constant" and "ignore".
    anchor: the window's (row, column), or (slice, row, column), that lies on the output pixel; by default shape // 2.
    rounding: "nearest_even" (the default) or "toward_zero", for integer results.
    region: a slice for each filtered axis; only that part is filtered and returned, with its real neighbours.
    skip_alpha: leave the last channel as it is in `out`, or without `out` as it is in the image.
    missing: a value, such as NaN or -9999, whose samples do not count. A NumPy masked array needs none. `canny`,
        `harris`, `wiener`, `local_threshold` and the pyramids take neither this nor "ignore".
    missing_out: what a missing result gets; by default `missing`, but NaN in a float result of an integer image.
    keep_missing: a result is missing if its own sample is. Otherwise holes are filled from around.
    """

    out: Any
    border: Border | tuple[Border, Border, Border]
    border_value: float
    anchor: PerAxis | None
    rounding: Rounding
    region: Region | None
    skip_alpha: bool
    missing: float | None
    missing_out: float | None
    keep_missing: bool


def ndim_of(image: Any) -> int:
    return int(image.ndim if hasattr(image, "ndim") else library_of(image).adopt(image).ndim)


def shape_of(image: Any) -> PerAxis:
    return tuple((image if hasattr(image, "shape") else library_of(image).adopt(image)).shape)


def dtype_of(image: Any) -> str:
    return dtype_name((image if hasattr(image, "dtype") else library_of(image).adopt(image)).dtype)


def is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS)


def required(name: str, array: Any) -> Any:
    if array is None:
        raise TypeError(f"{name} is None; it must be an array")
    return array


def whole(name: str, value: Any, bits: int = 64) -> int:
    if type(value) is int and 0 <= value < 2**30:  # The usual case, in half the time.
        return value
    try:
        integer = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be a whole number") from None
    if integer >> bits - 1 not in (0, -1):
        raise ValueError(f"{name} is {integer}; it must fit {bits} bits")
    return integer


def real(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} is {value!r}; it must be a number") from None
    except OverflowError:
        raise ValueError(f"{name} is {value}; it must fit a float") from None


def sample(name: str, value: Any) -> float | None:
    """An optional value of a sample. Integers of 64 bits stay exact."""
    if value is None:
        return None
    if isinstance(value, int | np.integer) and -(2**63) <= int(value) < 2**64:
        return int(value)
    return real(name, value)


def choice(name: str, value: Any) -> str:
    """The library checks the name itself, and lists those that it takes."""
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r}; it must be a name that the function's help lists")
    return value


def at_least(least: int, name: str, value: Any) -> int:
    if (integer := whole(name, value)) < least:
        raise ValueError(f"{name} is {integer}; it must be at least {least}")
    return integer


def per_axis(
    name: str, value: Any, count: int, convert: Callable[[str, Any], Any] = whole, each: str | None = None
) -> tuple[Any, ...]:
    """One number for all `count` axes, or one for each. An error calls the latter `each`."""
    try:
        if isinstance(value, (int, float)) or (not isinstance(value, (tuple, list)) and np.ndim(value) == 0):
            return (convert(name, value),) * count
        if len(value) == count == 2:
            return convert(name, value[0]), convert(name, value[1])
        if len(value) == count == 3:
            return convert(name, value[0]), convert(name, value[1]), convert(name, value[2])
    except TypeError:
        pass
    kind = "whole number" if convert is whole else "number"
    raise TypeError(
        f"{name} is {value!r}; it must be a {kind}, or {each or f'one for each of the {count} filtered axes'}"
    )


def number(name: str, value: Any) -> Any:
    """A number, as the type that it is."""
    real(name, value)
    return value


def check_exact(name: str, value: Any, dtype: str, starts_a_range: bool = False) -> None:
    """Refuses a sample of a 64-bit `dtype` that would become another one as the float that the library takes."""
    if dtype not in ("int64", "uint64") or not isinstance(value, int | np.integer):
        return
    sample, limits = int(value), np.iinfo(dtype)
    # The greatest sample rounds up and saturates back to itself, but a range that starts beyond it is empty.
    last = limits.max if starts_a_range else limits.max - 1
    if limits.min <= sample <= last and float(sample) != sample:
        raise ValueError(
            f"{name} has {sample}, which would be rounded to another {dtype} sample; "
            "numbers in arguments have 53 significant bits"
        )


def _as_sample(value: Any, dtype: str) -> float:
    """One end of a range. As in NumPy, a Python float takes the image's precision, so that 0.1 finds a float32 0.1."""
    if type(value) is float and dtype == "bfloat16" and abs(value) <= _GREATEST_BFLOAT16:
        last_place = 2.0 ** (max(math.frexp(value)[1], -125) - 8)
        return round(value / last_place) * last_place
    rounds = type(value) is float and dtype in ("float16", "float32") and abs(value) <= float(np.finfo(dtype).max)
    return float(np.dtype(dtype).type(value) if rounds else value)


def sample_range(name: str, low: Any, high: Any, dtype: str) -> tuple[float, float]:
    """The ends of a range of an image's values, as the library takes them."""
    check_exact(name, low, dtype, starts_a_range=True)
    check_exact(name, high, dtype)
    return _as_sample(low, dtype), _as_sample(high, dtype)


def value_range(name: str, value: Any, dtype: str) -> tuple[float, float]:
    """The same from one value or a (low, high) pair."""
    if type(value) is int and abs(value) <= 2**53:  # The usual case, which a float holds exactly.
        return value, value
    low, high = per_axis(name, value, 2, number, "a (low, high) range")
    return sample_range(name, low, high, dtype)


class Cells:
    """Weights or a mask, ready for the library."""

    __slots__ = ("array", "core", "shape")

    def __init__(self, array: Any, library: NumPy | None = None) -> None:
        self.array = array
        self.shape = array.shape
        self.core = (library or library_of(array)).to_core(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self.array,)

    def permuted(self, order: Sequence[int]) -> "Cells":
        library = library_of(self.array)
        return Cells(library.dense(library.permute(self.array, order), dtype_name(self.array.dtype)), library)


@functools.cache
def _cell_dtype(name: str, given: Any, mask: bool) -> tuple[str, str]:
    """The name of the dtype given, and of the one that the library needs."""
    dtype = dtype_name(given)
    if not dtype.startswith(("int", "uint", "bool", "float", "bfloat")):
        raise TypeError(f"{name} is {dtype}; it must be real numbers")
    if mask:
        return dtype, "uint8" if dtype == "uint8" else "bool"
    if "float" not in dtype:
        return dtype, "int32"
    return dtype, "float64" if dtype in ("float64", "float96", "float128") else "float32"


def cells(name: str, values: Any, ndim: int, mask: bool = False) -> Cells:
    """They stay where they are, on the host or a GPU."""
    library = library_of(values)
    array = library.adopt(values)
    if array.ndim != ndim:
        raise ValueError(f"{name} has {array.ndim} axes; it must have {ndim}")
    dtype, wanted = _cell_dtype(name, array.dtype, mask)
    if dtype == wanted and (ready := Cells(array, library)).core.fits(False, ndim):
        return ready
    converted = library.dense(array, wanted)
    if wanted == "int32" and library is NUMPY and converted.tolist() != array.tolist():
        converted = library.dense(array, "float64")
    return Cells(converted, library)


def heights_for(dtype: str, heights: Any, ndim: int) -> Cells:
    """The heights of a grey mask, for an image of `dtype`. An integer image takes floats if they are whole."""
    if dtype == "bool":
        raise TypeError("heights cannot be added to a bool image; give a mask as the window")
    given = cells("heights", heights, ndim)
    if "float" in dtype or dtype_name(given.array.dtype) == "int32":
        return given
    library = library_of(given.array)
    with np.errstate(invalid="ignore"):
        integers = library.dense(given.array, "int32")
    if not ((integers == given.array) & (given.array < 2.0**31)).all():
        raise TypeError(
            f"heights must be whole numbers that fit int32, since the image is {dtype}; "
            "round them, or convert the image to float32"
        )
    return Cells(integers, library)


def window_of(window: Any, count: int) -> tuple[PerAxis, Cells | None]:
    """The shape of a window along `count` axes, and its mask unless it is given as a size."""
    if isinstance(window, int) or (isinstance(window, tuple) and window and isinstance(window[0], int)):
        return per_axis("window", window, count), None
    if ndim_of(window) < 2:
        return per_axis("window", window, count), None
    mask = cells("window", window, count, mask=True)
    return tuple(mask.shape), mask
