from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np

_PerAxis = tuple[int, ...]
_Mask = np.ndarray[Any, np.dtype[np.bool_]]
_Images = tuple[Array | None, ...]

version: str
max_outputs: int

def gpus() -> list[str]: ...
def new_array(shape: Sequence[int], type: int, gpu: int, /) -> Any: ...
def synchronize(gpu: int, /) -> None: ...
def boxes_as_slices(starts: Any, stops: Any, /) -> list[Any]: ...
def ball(radius: int, /) -> _Mask: ...
def ellipsoid(radii: tuple[float, ...], /) -> _Mask: ...
def volume_cross(size: _PerAxis, /) -> _Mask: ...

class Array:
    gpu: int
    strides: list[int]
    @overload
    def __init__(self, buffer: Any, type: int, /) -> None: ...
    @overload
    def __init__(
        self, data: int, shape: Sequence[int], strides: Sequence[int], stride_bytes: int, type: int, gpu: int, /
    ) -> None: ...
    @overload
    def __init__(self, array: Any, /) -> None: ...
    def dense_like(self, data: int, type: int, /) -> Array: ...
    def bools_as_bytes(self) -> Array: ...
    def fits(self, interleaved: bool, filtered_axes: int, /) -> bool: ...
    def fits_beside(self, image: Array, /) -> bool: ...

class SharedOptions:
    def with_missing(self, value: float | None, out: float | None, keep: bool, /) -> SharedOptions: ...

def shared_options(
    threads: int,
    anchor: _PerAxis | None,
    border: str | None,
    border_value: float,
    rounding: str,
    region: tuple[_PerAxis, _PerAxis] | None,
    skip_alpha: bool,
    /,
) -> SharedOptions: ...
def shared_volume_options(
    threads: int,
    anchor: _PerAxis | None,
    borders: tuple[str, ...] | None,
    border_value: float,
    rounding: str,
    region: tuple[_PerAxis, _PerAxis] | None,
    skip_alpha: bool,
    /,
) -> SharedOptions: ...

class Filter:
    def result_type(self, inputs: _Images, output: int, /) -> int: ...
    def halo(self, inputs: _Images, shared: SharedOptions, /) -> list[int] | None: ...
    def run(
        self, inputs: _Images, outputs: _Images, batch_axes: int, stream: int, shared: SharedOptions, /
    ) -> None: ...

# By name, the functions in src/filters/ that take a filter's own arguments.
filters: dict[str, Callable[..., Filter]]
volume_filters: dict[str, Callable[..., Filter]]
