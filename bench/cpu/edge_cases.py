"""The cases for edges, adaptive filters and pyramids. OpenCV has no guided or Wiener filter, so its boxes make them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from cases import DTYPES, Case, Image, noise

EDGE = cv2.BORDER_REPLICATE


@dataclass(frozen=True)
class EdgeCase(Case):
    @cached_property
    def src(self) -> Image:
        """Blobs with some grain, since the time of hysteresis depends on the edges."""
        shape = (self.height, self.width) if self.channels == 1 else (self.height, self.width, self.channels)
        blobs = np.clip(0.5 + 40 * (cv2.GaussianBlur(noise("f32", shape), (0, 0), 12) - 0.5), 0, 1)
        levels = 0.92 * blobs + 0.08 * noise("f32", shape)
        return np.asarray(levels * self.white, DTYPES[self.sample])

    @property
    def white(self) -> float:
        return 1 if self.is_float else np.iinfo(DTYPES[self.sample]).max

    @cached_property
    def cells(self) -> Image:
        return Case("erode_disk" if self.op == "bilateral" else self.op, self.sample, 1, self.window).cells

    @property
    def parameter(self) -> float:
        """OpenCV's scale, a variance, or a sigma."""
        if self.op == "harris":
            return float((4 * self.window * self.white) ** -4)
        return (self.white / 12) ** 2 if self.op in {"guided", "wiener"} else self.window / 4

    def output(self) -> Image:
        height, width, *channels = self.src.shape
        if self.op == "canny":
            return np.ones((height, width), np.uint8)
        factor = {"pyramid_down": 0.5, "pyramid_up": 2}.get(self.op, 1)
        shape = (int(height * factor), int(width * factor), *channels)
        return np.ones(shape, np.float32 if self.op == "harris" else self.src.dtype)

    def opencv(self, dst: Image) -> Callable[[], object]:
        src, side, parameter = self.src, int(self.window), self.parameter

        def threshold(kind: int) -> object:
            return cv2.adaptiveThreshold(src, 1, kind, cv2.THRESH_BINARY, side, 4, dst)

        def mean(image: Image) -> Image:
            return cv2.boxFilter(image, cv2.CV_32F, (side, side), borderType=EDGE)

        def by_variance() -> None:
            means = mean(src)
            variances = cv2.sqrBoxFilter(src, cv2.CV_32F, (side, side), borderType=EDGE) - means * means
            if self.op == "wiener":
                dst[...] = src + parameter / np.maximum(variances, parameter) * (means - src)
            else:
                slopes = variances / (variances + parameter)
                dst[...] = mean(slopes) * src + mean(means - slopes * means)

        calls: dict[str, Callable[[], object]] = {
            "canny": lambda: cv2.Canny(src, 50, 150, dst, L2gradient=True),
            "bilateral": lambda: cv2.bilateralFilter(src, side, 0.1 if self.is_float else 30, parameter, dst),
            "pyramid_down": lambda: cv2.pyrDown(src, dst),
            "pyramid_up": lambda: cv2.pyrUp(src, dst),
            "harris": lambda: cv2.cornerHarris(src, side, 3, 0.04, dst, EDGE),
            "local_threshold": lambda: threshold(cv2.ADAPTIVE_THRESH_MEAN_C),
            "local_threshold_gaussian": lambda: threshold(cv2.ADAPTIVE_THRESH_GAUSSIAN_C),
        }
        return calls.get(self.op, by_variance)

    def gap(self, ours: Image, theirs: Image) -> float:
        """For a threshold, the share of pixels that differ: OpenCV rounds its levels, by no exact rule."""
        return float(np.mean(ours != theirs)) if self.op.startswith("local") else super().gap(ours, theirs)

    @property
    def tolerance(self) -> float:
        if self.op == "canny":
            return 0
        return 1e-3 if self.is_float or self.op == "harris" or self.op.startswith("local") else 1


def edges() -> Iterator[Case]:
    grey, colour, floats = ("u8", 1), ("u8", 3), ("f32", 1)
    for op, images, sides in (
        ("canny", (grey, colour), (3,)),
        ("bilateral", (grey, colour, floats), (3, 5, 11)),
        ("pyramid_down", (grey, colour, ("u16", 1), floats), (5,)),
        ("pyramid_up", (grey, colour, ("u16", 1), floats), (5,)),
        ("guided", (grey, floats), (17,)),
        ("wiener", (grey, floats), (5,)),
        ("local_threshold", (grey,), (11, 51)),
        ("local_threshold_gaussian", (grey,), (11, 51)),
        ("harris", (grey, floats), (5,)),
    ):
        size = 2048 if op == "pyramid_up" else 4096
        yield from (EdgeCase(op, *image, side, size, size) for image in images for side in sides)
