from collections.abc import Callable, Sequence
from typing import Any, overload

_Pair = tuple[int, int]
_Images = tuple[Array | None, ...]

version: str
max_images: int

def gpus() -> list[str]: ...
def new_array(shape: Sequence[int], type: int, gpu: int, /) -> Any: ...
def synchronize(gpu: int, /) -> None: ...

class Array:
    gpu: int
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
    def fits(self, interleaved: bool, /) -> bool: ...

class SharedOptions: ...

def shared_options(
    threads: int,
    anchor: _Pair | None,
    border: str | None,
    border_value: float,
    rounding: str,
    region: tuple[int, int, int, int] | None,
    skip_alpha: bool,
    /,
) -> SharedOptions: ...

class Filter:
    def result_type(self, inputs: _Images, output: int, /) -> int: ...
    def halo(self, inputs: _Images, shared: SharedOptions, /) -> _Pair | None: ...
    def run(
        self, inputs: _Images, outputs: _Images, batch_axes: int, stream: int, shared: SharedOptions, /
    ) -> None: ...

# By name, the functions in src/filters/ that take a filter's own arguments.
filters: dict[str, Callable[..., Filter]]
