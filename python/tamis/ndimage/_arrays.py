"""SciPy's rules for inputs and for `output=`."""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

import tamis

from .._arguments import dtype_of
from .._dask import is_lazy
from .._entry import unlabelled
from .._libraries import DTYPES, dtype_name, library_of
from ._peers import Lacking, check_unrecorded, on_gpu

_COMPLEX = {"complex64": "float32", "complex128": "float64"}


def array_of(given: Any) -> Any:
    """As in SciPy, anything on the host that is no tensor becomes a plain NumPy array."""
    if is_lazy(given := unlabelled(given)):
        return given
    keeps_its_kind = type(given) is np.ndarray or on_gpu(given) or hasattr(given, "is_cuda")
    return library_of(given).adopt(given) if keeps_its_kind else array_of(np.asarray(given))


def real_array(given: Any) -> Any:
    array = array_of(given)
    if is_complex(array):
        raise TypeError(f"the input is {dtype_of(array)}; this function takes only real numbers")
    if dtype_of(array) not in DTYPES:
        raise Lacking(f"the dtype {dtype_of(array)}")
    return array


def beside(image: Any, given: Any) -> Any:
    """A mask or labels. SciPy takes a tensor for a NumPy array, so they may be of the other kind."""
    if hasattr(image, "is_cuda") == hasattr(given := real_array(given), "is_cuda") or is_lazy(given):
        return given
    return sys.modules["torch"].as_tensor(given, device=image.device) if hasattr(image, "is_cuda") else on_host(given)


def on_host(given: Any) -> Any:
    """Weights, a footprint or a small result, as a NumPy array."""
    if hasattr(given, "is_cuda"):
        check_unrecorded(given)
        return library_of(given).adopt(given).detach().cpu().numpy()
    return given.get() if hasattr(given, "get") and on_gpu(given) else np.asarray(given)


def is_complex(array: Any) -> bool:
    return dtype_of(array).startswith("complex")


def holds(dtype: str, numbers: Any) -> bool:
    """Whether samples of `dtype` can have these values. Floats may round."""
    if "float" in dtype:
        return True
    low, high = _limits(dtype)
    return all(low <= each <= high and each == int(each) for each in np.ravel(numbers).tolist())


@functools.cache
def _limits(dtype: str) -> tuple[int, int]:
    return (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def converted(array: Any, dtype: str) -> Any:
    return array if dtype_of(array) == dtype else Target(dtype).store(array)


def filled(like: Any, value: bool, dtype: str = "bool") -> Any:
    return tamis.where(like, value, value, dtype=dtype)


class Target:
    """A result's dtype, and the array that takes it if the caller gave one. Integers are truncated, and saturate."""

    def __init__(self, dtype: str, array: Any = None) -> None:
        self.dtype, self.array = dtype, array

    @classmethod
    def of(cls, output: Any, image: Any, default: str | None = None) -> Self:
        if output is None:
            return cls(default or dtype_of(image))
        if not is_array(output):
            target = cls(dtype_name(output))
        elif tuple(output.shape) != tuple(image.shape):
            raise RuntimeError(f"output has the shape {tuple(output.shape)}, but the input has {tuple(image.shape)}")
        else:
            target = cls(dtype_of(output), output)
        if target.dtype not in DTYPES and target.dtype not in _COMPLEX:
            raise Lacking(f"the dtype {target.dtype}")
        return target

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def options(self) -> dict[str, Any]:
        """Those that make a filter write here."""
        return {"dtype": self.dtype, "rounding": "toward_zero"} | ({} if self.array is None else {"out": self.array})

    def store(self, result: Any) -> Any:
        """Takes a real result that was not written here."""
        if result is self.array or (self.array is None and dtype_of(result) == self.dtype):
            return result
        if self.dtype in _COMPLEX:
            return self.join(result, filled(result, False))
        return tamis.scale(result, **self.options)

    def for_dtype(self, dtype: str) -> "Target":
        """This one, if a filter that keeps `dtype` can write here."""
        return self if dtype == self.dtype else Target(dtype)

    def join(self, real: Any, imaginary: Any) -> Any:
        if is_lazy(real):
            return real.map_blocks(Target(self.dtype).join, imaginary, meta=real._meta.astype(self.dtype))
        if (result := self.array) is None and hasattr(real, "is_cuda"):
            result = real.new_empty(real.shape, dtype=real.dtype.to_complex())
        elif result is None:
            result = library_of(real).empty(real.shape, self.dtype, real)
        result.real[...], result.imag[...] = real, imaginary
        return result


def is_array(output: Any) -> bool:
    """As opposed to a dtype."""
    return hasattr(output, "ndim") and not isinstance(output, type | np.dtype)


def complex_target(output: Any, image: Any) -> tuple[Target, Target]:
    """For a complex result, and for each of its parts."""
    target = Target.of(output, image)
    if target.dtype not in _COMPLEX:
        if target.array is not None:
            raise RuntimeError(f"output is {target.dtype}; it must be complex, as the result is")
        if output is not None:
            warnings.warn(f"promoting specified output dtype to complex, from {target.dtype}", stacklevel=6)
        target = Target(np.promote_types(target.dtype, "complex64").name)
    return target, Target(_COMPLEX[target.dtype])


def check_cval(image: Any, cval: complex) -> None:
    if isinstance(cval, complex | np.complexfloating) and not is_complex(image):
        raise ValueError(f"cval is {cval}; it must be real, as the input is")


def by_parts(linear: Callable[[Any, float, Target], Any], input: Any, cval: complex, output: Any) -> Any:
    """`linear(image, cval, target)`, a filter with real weights, of a real or a complex input."""
    image = array_of(input)
    if is_complex(image):
        target, part = complex_target(output, image)
        cval = complex(cval)
        return target.join(linear(image.real, cval.real, part), linear(image.imag, cval.imag, part))
    check_cval(image, cval)
    target = Target.of(output, image)
    real = Target(_COMPLEX[target.dtype]) if target.dtype in _COMPLEX else target
    return target.store(linear(real_array(image), cval.real, real))
