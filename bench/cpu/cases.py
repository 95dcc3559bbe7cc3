"""The benchmark's cases: for each, its input and how Tamis and the peer filter it."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]

DTYPES = {"u8": "uint8", "u16": "uint16", "i16": "int16", "i32": "int32", "f32": "float32", "f64": "float64"}


class Array(ctypes.Structure):
    """`Array` in calls.cpp."""

    _fields_: ClassVar = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_char_p),
        ("width", ctypes.c_int64),
        ("height", ctypes.c_int64),
        ("channels", ctypes.c_int64),
    ]

    @classmethod
    def of(cls, image: Image) -> "Array":
        name = next(name for name, dtype in DTYPES.items() if dtype == image.dtype)
        height, width, channels = np.atleast_3d(image).shape
        return cls(image.ctypes.data, name.encode(), width, height, channels)


@cache
def noise(sample: str, shape: tuple[int, ...]) -> Image:
    random = np.random.default_rng(1)
    if sample.startswith("f"):
        return random.random(shape).astype(DTYPES[sample])
    return random.integers(0, np.iinfo(DTYPES[sample]).max, shape, np.dtype(DTYPES[sample]), endpoint=True)


@dataclass(frozen=True)
class Case:
    op: str
    sample: str
    channels: int
    window: float
    """The window's side; for distance, the share of pixels that are sites."""
    width: int = 4096
    height: int = 4096

    def __str__(self) -> str:
        return f"{self.op}\t{self.sample}\t{self.channels}\t{self.window}"

    @property
    def is_float(self) -> bool:
        return self.sample.startswith("f")

    @cached_property
    def src(self) -> Image:
        shape = (self.height, self.width) if self.channels == 1 else (self.height, self.width, self.channels)
        if self.op == "distance":
            return (noise("f32", shape) >= self.window).astype(np.uint8)
        return noise(self.sample, shape)

    @cached_property
    def cells(self) -> Image:
        """Weights from 1 to 15, which are not separable, or a disk."""
        side = max(int(self.window), 1)
        if self.op.startswith("convolve"):
            weights = np.random.default_rng(side).integers(1, 16, (side, side), np.int32)
            return (weights / weights.sum()).astype(np.float32) if self.is_float else weights
        y, x = np.indices((side, side)) - side // 2
        return np.asarray((x * x + y * y <= (side // 2) ** 2) | (self.op != "erode_disk"), np.uint8)

    @property
    def parameter(self) -> float:
        if self.op.startswith("convolve"):
            return 1.0 if self.is_float else float(self.cells.sum())
        return self.window / 6

    def output(self) -> Image:
        """Its pages are already mapped."""
        if self.op in {"sobel", "laplace"} and self.sample == "u8":
            return np.ones(self.src.shape, np.int16)
        return np.ones(self.src.shape, np.float32 if self.op == "distance" else self.src.dtype)

    def opencv(self, dst: Image) -> Callable[[], object] | None:
        """None where OpenCV refuses the case."""
        src, side, edge = self.src, int(self.window), cv2.BORDER_REPLICATE
        if self.op == "median" and (self.sample == "f64" or (side > 5 and self.sample != "u8")):
            return None
        depth = cv2.CV_16S if dst.dtype == np.int16 else -1
        weights = (self.cells / self.parameter).astype(np.float32)
        calls: dict[str, Callable[[], object]] = {
            "convolve": lambda: cv2.filter2D(src, -1, weights, dst, borderType=edge),
            "sobel": lambda: cv2.Sobel(src, depth, 1, 0, dst, borderType=edge),
            "laplace": lambda: cv2.Laplacian(src, depth, dst, borderType=edge),
            "gaussian": lambda: cv2.GaussianBlur(src, (side, side), self.parameter, dst, borderType=edge),
            "box": lambda: cv2.blur(src, (side, side), dst, borderType=edge),
            "min": lambda: cv2.erode(src, self.cells, dst),
            "erode_disk": lambda: cv2.erode(src, self.cells, dst),
            "top_hat": lambda: cv2.morphologyEx(src, cv2.MORPH_TOPHAT, self.cells, dst),
            "median": lambda: cv2.medianBlur(src, side, dst),
            "distance": lambda: cv2.distanceTransform(src, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, dst),
        }
        return calls[self.op.removesuffix("_tolerant").removesuffix("_skip_alpha")]

    def gap(self, ours: Image, theirs: Image) -> float:
        return float(np.abs(np.subtract(ours, theirs, dtype=np.float32)).max())

    @property
    def tolerance(self) -> float:
        """How far the peer may be from Tamis: its sums are not exact."""
        if self.op in {"min", "erode_disk", "top_hat", "median", "median_skip_alpha"}:
            return 0
        return 1e-3 if self.is_float or self.op == "distance" else 2


class Tamis:
    def __init__(self, build: Path, method: str = "") -> None:
        self._run = ctypes.CDLL(str(build.resolve() / "lib" / "libtamis_cpu_bench.so")).run
        self._run.restype = ctypes.c_char_p
        self._method = method.encode()
        self.last_method = ""

    def call(self, case: Case, dst: Image, threads: int = 0) -> Callable[[], None]:
        arrays = [ctypes.byref(Array.of(image)) for image in (case.src, dst, case.cells)]
        arguments = (case.op.encode(), *arrays, ctypes.c_double(case.parameter), threads, self._method)

        def run(_keep_alive: object = (case, dst)) -> None:
            if (method := self._run(*arguments)) is None:
                raise RuntimeError(f"Tamis refused {case}")
            self.last_method = method.decode()

        return run


def table() -> Iterator[Case]:
    windows = {
        "convolve": (3, 5, 7, 15),
        "gaussian": (5, 15, 31),
        "box": (3, 15, 101),
        "min": (3, 8, 31, 101),
        "erode_disk": (15,),
        "median": (3, 5, 7, 9, 15, 31),
    }
    for op, sides in windows.items():
        for sample, channels in (("u8", 1), ("u16", 1), ("f32", 1), ("u8", 3)):
            yield from (Case(op, sample, channels, side) for side in sides)
    yield from (Case("median", sample, 1, 101) for sample in ("u8", "u16", "f32"))
    yield Case("distance", "u8", 1, 0.01)
    yield Case("distance", "u8", 1, 0.00001)


def everyday() -> Iterator[Case]:
    """More kinds of call, at 1920x1080."""
    windows = {
        "convolve": (3, 7),
        "convolve_tolerant": (15, 31, 63),
        "sobel": (3,),
        "laplace": (3,),
        "gaussian": (3, 5, 15),
        "box": (3, 5, 31),
        "min": (3, 15),
        "erode_disk": (5, 31),
        "top_hat": (15,),
        "median": (3, 5, 11),
    }
    for op, sides in windows.items():
        for sample, channels in (("u8", 1), ("u8", 3), ("u16", 1), ("f32", 1), ("f64", 1)):
            if sample != "u16" or op not in {"sobel", "laplace"}:
                yield from (Case(op, sample, channels, side, 1920, 1080) for side in sides)
    yield from (Case("median_skip_alpha", "u8", 4, side, 1920, 1080) for side in (3, 5))
    yield Case("distance", "u8", 1, 0.01, 1920, 1080)
