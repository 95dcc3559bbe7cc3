"""The dtypes that an image may have, and the one that a result gets."""

from typing import Any

from ._libraries import DTYPES, TYPES, dtype_name, type_code

# The library chooses a result's default dtype, except where this package has promised another. These are the
# exceptions, by result and then by the image's dtype. Do not add to them.
_PROMISED = {
    "box_sum": {"uint16": "int64", "int16": "int64", "int32": "int64", "float16": "float16"},
    "squared_distance": dict.fromkeys(DTYPES, "float32"),
}


def image_dtype(array: Any, name: str = "the image") -> str:
    """The name of the array's dtype, if the library can read it."""
    dtype = dtype_name(array.dtype)
    if dtype not in TYPES:
        raise TypeError(f"{name} is {dtype}; convert it to one of {', '.join(DTYPES)}")
    return dtype


def default_dtype(result: str, image: str, described: int) -> str:
    """The dtype of `result` for an image of the dtype `image`, given the type that the library `described`."""
    return _PROMISED[result].get(image, DTYPES[described]) if result in _PROMISED else DTYPES[described]


def output_dtype(default: str, dtype: Any, out: Any) -> str:
    """The dtype that the caller asks for, in either way, or else `default`."""
    if dtype is None and out is None:
        return default
    names = {dtype_name(given) for given in (dtype, getattr(out, "dtype", None)) if given is not None}
    if len(names) > 1:
        raise TypeError(f"dtype is {dtype_name(dtype)} but out is {dtype_name(out.dtype)}")
    name = names.pop() if names else default
    type_code(name)
    return name
