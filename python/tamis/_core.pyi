from collections.abc import Sequence
from typing import Any, overload

_Pair = tuple[int, int]

version: str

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
    def fits(self, interleaved: bool, /) -> bool: ...

class Call:
    def __init__(
        self,
        src: Array,
        dst: Array | None,
        interleaved: bool,
        stream: int,
        threads: int,
        anchor: _Pair | None,
        border: str,
        border_value: float,
        rounding: str,
        region: tuple[int, int, int, int] | None,
        skip_alpha: bool,
        /,
    ) -> None: ...
    def convolve(self, flip: bool, weights: Array, divisor: int, /) -> None: ...
    def separable(self, flip: bool, along_y: Array, along_x: Array, divisor: int, /) -> None: ...
    def gaussian(self, sigma: tuple[float, float], window: _Pair | None, /) -> None: ...
    def derivative(self, filter: str, along_x: bool, /) -> None: ...
    def box(self, mean: bool, window: _Pair, /) -> None: ...
    def morphology(self, filter: str, size: _Pair, cells: Array | None, heights: Array | None, /) -> None: ...
    def order(self, size: _Pair, cells: Array | None, index: int | None, percent: float | None, /) -> None: ...
    def distance(
        self,
        distance: Array | None,
        squared: Array | None,
        nearest: Array | None,
        sites: tuple[float, float],
        spacing: tuple[float, float],
        max_distance: float | None,
        signed: bool,
        /,
    ) -> None: ...
    def count(self, low: float, high: float, /) -> None: ...
