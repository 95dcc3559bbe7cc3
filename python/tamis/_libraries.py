"""The little that Tamis needs of each array library. None but NumPy is imported here."""

import functools
import importlib
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core

# The dtype names of the library's sample types, in its order.
DTYPES = (
    *("uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64"),
    *("uint32", "uint64", "bfloat16", "bool"),
)
TYPES = {name: index for index, name in enumerate(DTYPES)}
_WIDE_INTEGERS = ("int64", "uint64")


@functools.cache
def dtype_name(dtype: Any) -> str:
    """From a dtype of any library, a scalar type or a name."""
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") or text == "bfloat16" else np.dtype(dtype).name


@functools.cache
def type_code(dtype: Any) -> int:
    name = dtype_name(dtype)
    if name not in TYPES:
        raise TypeError(f"the dtype is {name}; it must be one of {', '.join(DTYPES)}")
    return TYPES[name]


def _bfloat16() -> Any:
    """NumPy has none of its own."""
    try:
        return importlib.import_module("ml_dtypes").bfloat16
    except ImportError:
        raise TypeError("a bfloat16 result of this kind of array needs the package ml_dtypes") from None


def _is_bfloat16(array: Any) -> bool:
    """Then NumPy can neither import nor export it by DLPack."""
    return str(getattr(array, "dtype", None)) == "bfloat16"


def _too_narrow(dtype: Any) -> TypeError:
    return TypeError(
        f"the result does not fit {dtype}, to which its library narrows 64 bits; "
        "in JAX, set jax_enable_x64, or ask for a float dtype"
    )


class NumPy:
    """Also for anything on the host that NumPy can read."""

    def adopt(self, array: Any) -> Any:
        """The array in a form that the other methods take."""
        if type(array) is not np.ndarray:
            if isinstance(array, np.ma.MaskedArray):
                raise TypeError("a masked array's mask would be ignored; pass array.filled(value)")
            foreign = not isinstance(array, np.ndarray) and hasattr(array, "__dlpack__")
            array = np.from_dlpack(array) if foreign and not _is_bfloat16(array) else np.asarray(array)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))

    def give_back(self, result: Any, original: Any) -> Any:
        """The result as the kind of array that `original` is."""
        if isinstance(original, np.ndarray) or not hasattr(original, "__array_namespace__"):
            return result
        namespace = original.__array_namespace__()
        if _is_bfloat16(result):
            return namespace.asarray(result)
        is_reversed = isinstance(result, np.ndarray) and min(result.strides, default=0) < 0  # JAX refuses those.
        given = namespace.from_dlpack(result.copy() if is_reversed else result)
        if str(result.dtype) in _WIDE_INTEGERS and not np.array_equal(np.from_dlpack(given), result):
            raise _too_narrow(given.dtype)
        return given

    def to_core(self, array: Any) -> _core.Array:
        return _core.Array(array, type_code(array.dtype))

    def is_writable(self, array: Any) -> bool:
        return isinstance(array, np.ndarray) and array.flags.writeable

    def announce_write(self, array: Any) -> None:
        """Tells the array's library of a change that it will not see."""

    def may_overlap(self, first: Any, second: Any) -> bool:
        return np.may_share_memory(first, second)

    def as_bits(self, bools: Any) -> Any:
        """With bytes of 0 and 1 only. Pillow's True, for one, is 255."""
        return bools if bools.view(np.uint8).max(initial=0) <= 1 else bools.view(np.uint8) != 0

    def stream(self, gpu: int) -> int:
        return 0

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        return np.empty(shape, _bfloat16() if dtype == "bfloat16" else dtype)

    def arange(self, count: int, dtype: str, like: Any) -> Any:
        return np.arange(count, dtype=dtype)

    def new_like(self, like: Any, core: _core.Array, dtype: str) -> tuple[Any, _core.Array]:
        """`empty` and `to_core` for the shape of `like`, which `core` describes. Some libraries have a quicker way."""
        array = self.empty(like.shape, dtype, like)
        return array, self.to_core(array)

    def permute(self, array: Any, order: Sequence[int]) -> Any:
        return array.transpose(order)

    def broadcast(self, array: Any, shape: Sequence[int]) -> Any:
        return np.broadcast_to(array, shape)

    def dense(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype, order="C")

    def reverse_last(self, array: Any) -> Any:
        return array[..., ::-1]

    def stack_last(self, arrays: Sequence[Any]) -> Any:
        return np.stack(arrays, axis=-1)


class CuPy(NumPy):
    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def adopt(self, array: Any) -> Any:
        return array

    def give_back(self, result: Any, original: Any) -> Any:
        return result

    def to_core(self, array: Any) -> _core.Array:
        memory = array.data
        return _core.Array(memory.ptr, array.shape, array.strides, 1, type_code(array.dtype), memory.device_id)

    def is_writable(self, array: Any) -> bool:
        return True

    def may_overlap(self, first: Any, second: Any) -> bool:
        return bool(self.cupy.may_share_memory(first, second))

    def as_bits(self, bools: Any) -> Any:
        from ._pointwise import scale  # noqa: PLC0415

        # To look first would be to wait for the GPU, and CuPy's own `!= 0` takes three times as long as this.
        return scale(bools.view(np.uint8), dtype=bool)

    def stream(self, gpu: int) -> int:
        return int(self.cupy.cuda.get_current_stream(gpu).ptr)

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        return self.cupy.empty(shape, _bfloat16() if dtype == "bfloat16" else dtype)

    def arange(self, count: int, dtype: str, like: Any) -> Any:
        return self.cupy.arange(count, dtype=dtype)

    def broadcast(self, array: Any, shape: Sequence[int]) -> Any:
        return self.cupy.broadcast_to(array, tuple(shape))


class Torch(CuPy):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.dtypes = {name: getattr(self.torch, name, None) for name in TYPES}
        # The public call builds a Stream object, which takes longer than the rest of a filter's overhead.
        self.raw_stream = getattr(
            self.torch._C, "_cuda_getCurrentRawStream", lambda gpu: self.torch.cuda.current_stream(gpu).cuda_stream
        )

    def adopt(self, array: Any) -> Any:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError("the tensor requires a gradient, which this function lacks; pass tensor.detach()")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"the tensor is on {array.device}; it must be on the CPU or a CUDA GPU")
        return array.resolve_neg() if array.is_neg() else array

    def to_core(self, array: Any) -> _core.Array:
        return _core.Array(
            array.data_ptr(), array.shape, array.stride(), array.itemsize, type_code(array.dtype), array.get_device()
        )

    def is_writable(self, array: Any) -> bool:
        return self.adopt(array) is array

    def announce_write(self, array: Any) -> None:
        self.torch.autograd.graph.increment_version(array)

    def may_overlap(self, first: Any, second: Any) -> bool:
        return bool(first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr())

    def as_bits(self, bools: Any) -> Any:
        return bools.view(self.torch.uint8) != 0

    def stream(self, gpu: int) -> int:
        return 0 if gpu < 0 else int(self.raw_stream(gpu))

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        return like.new_empty(shape, dtype=self.dtypes[dtype])

    def arange(self, count: int, dtype: str, like: Any) -> Any:
        return self.torch.arange(count, dtype=self.dtypes[dtype], device=like.device)

    def new_like(self, like: Any, core: _core.Array, dtype: str) -> tuple[Any, _core.Array]:
        if like.dtype is self.dtypes[dtype] and like.is_contiguous():
            array = self.torch.empty_like(like)
        else:
            array = self.empty(like.shape, dtype, like)
        return array, core.dense_like(array.data_ptr(), TYPES[dtype])

    def permute(self, array: Any, order: Sequence[int]) -> Any:
        return array.permute(order)

    def broadcast(self, array: Any, shape: Sequence[int]) -> Any:
        return array.expand(shape)

    def dense(self, array: Any, dtype: str) -> Any:
        return self.empty(array.shape, dtype, array).copy_(array)

    def reverse_last(self, array: Any) -> Any:
        return array.flip(-1)

    def stack_last(self, arrays: Sequence[Any]) -> Any:
        return self.torch.stack(arrays, dim=-1)


class ArrayApi(CuPy):
    """Any other GPU array with DLPack and the array API, such as JAX's. Its stream is unknown, so a call waits."""

    LEGACY_STREAM = 1

    def __init__(self, namespace: Any) -> None:
        self.namespace = namespace
        self.narrowed: list[Any] = []  # Outputs that have 32 bits in place of 64, and so may saturate.

    def give_back(self, result: Any, original: Any) -> Any:
        _core.synchronize(original.__dlpack_device__()[1])
        while self.narrowed:
            output = self.narrowed.pop()
            limits = self.namespace.iinfo(output.dtype)
            ends = self.namespace.asarray([end for end in (limits.min, limits.max) if end], dtype=output.dtype)
            if self.namespace.any(output[..., None] == ends):
                raise _too_narrow(output.dtype)
        return result

    def to_core(self, array: Any) -> _core.Array:
        return _core.Array(array.__dlpack__(stream=self.LEGACY_STREAM))

    def is_writable(self, array: Any) -> bool:
        return False

    def as_bits(self, bools: Any) -> Any:
        return bools  # The array API cannot show their bytes.

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        array = self.namespace.from_dlpack(_core.new_array(shape, TYPES[dtype], like.__dlpack_device__()[1]))
        if dtype in _WIDE_INTEGERS and array.dtype != getattr(self.namespace, dtype):
            self.narrowed.append(array)
        return array

    def arange(self, count: int, dtype: str, like: Any) -> Any:
        return self.namespace.arange(count, dtype=getattr(self.namespace, dtype), device=like.device)

    def stream(self, gpu: int) -> int:
        return 0

    def permute(self, array: Any, order: Sequence[int]) -> Any:
        _core.synchronize(array.__dlpack_device__()[1])
        return self.namespace.permute_dims(array, tuple(order))

    def broadcast(self, array: Any, shape: Sequence[int]) -> Any:
        return self.namespace.broadcast_to(array, tuple(shape))

    def dense(self, array: Any, dtype: str) -> Any:
        flat = self.namespace.reshape(self.namespace.astype(array, getattr(self.namespace, dtype)), (-1,))
        return self.namespace.reshape(flat, array.shape)

    def reverse_last(self, array: Any) -> Any:
        _core.synchronize(array.__dlpack_device__()[1])
        return self.namespace.flip(array, axis=-1)

    def stack_last(self, arrays: Sequence[Any]) -> Any:
        return self.namespace.stack(arrays, axis=-1)


NUMPY = NumPy()
KNOWN_TYPES: dict[type, NumPy] = {np.ndarray: NUMPY}


def library_of(array: Any) -> NumPy:
    if library := KNOWN_TYPES.get(type(array)):
        return library
    for module, name, make in (("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy)):
        if module in sys.modules and isinstance(array, getattr(sys.modules[module], name)):
            return KNOWN_TYPES.setdefault(type(array), make())
    cuda_kinds = (2, 13)  # DLPack's device and managed memory.
    if not hasattr(array, "__dlpack_device__") or array.__dlpack_device__()[0] not in cuda_kinds:
        return NUMPY
    if not hasattr(array, "__array_namespace__"):
        raise TypeError(f"no GPU array can be made like a {type(array).__name__}; pass cupy.from_dlpack(array)")
    return ArrayApi(array.__array_namespace__())


def common_library(arrays: Mapping[str, Any]) -> NumPy:
    """The one that all of `arrays` belong to. They are given by their names."""
    first, *others = arrays
    library = library_of(arrays[first])
    for key in others:
        if type(library_of(arrays[key])) is not type(library):
            kinds = (f"{name} is a {type(arrays[name]).__module__} array" for name in (first, key))
            raise TypeError(f"{' but '.join(kinds)}; convert one to the other's kind and device")
    return library
