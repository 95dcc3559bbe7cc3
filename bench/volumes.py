"""Times the filters of volumes beside their peers, on the CPU or a GPU, and writes TSV. docs/cpu.md has the method."""

import argparse
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import tamis

AXES = (0, 1, 2)
SPACING = (2.5, 0.7, 0.7)


@dataclass(frozen=True)
class Row:
    name: str
    image: str
    """A dtype for noise, "blobs" or "labels"."""
    ours: Callable[..., Any]
    on_cpu: Callable[[Any], Any] | None = None
    on_gpu: Callable[[Any], Any] | None = None
    tolerance: float = 0
    """How far a peer's result may be from Tamis's."""


def diplib(function: str, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
    """Its borders are then Tamis's `replicate`. A number stands for a cube of that side."""

    def run(image: Any) -> Any:
        import diplib as dip  # noqa: PLC0415

        cube = dip.SE if function == "Erosion" else dip.Kernel
        shaped = (cube(each, "rectangular") if isinstance(each, int) else each for each in arguments)
        return getattr(dip, function)(dip.Image(image, None), *shaped, boundaryCondition=["zero order"], **options)

    return run


def edt(image: Any, **options: Any) -> Any:
    import edt as package  # noqa: PLC0415

    return package.edt(image, parallel=os.cpu_count(), **options)


def cupy(function: str, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
    def run(image: Any) -> Any:
        from cupy import asarray  # noqa: PLC0415
        from cupyx.scipy import ndimage  # noqa: PLC0415

        cells = {name: asarray(options[name]) for name in options.keys() & {"structure"}}
        return getattr(ndimage, function)(image, *arguments, **options | cells)

    return run


def distance_with_nearest(image: Any, **more: Any) -> Any:
    """The nearest voxels are always in a new array."""
    return tamis.distance_transform(image, axes=AXES, return_nearest=True, **more)[0]


def rows() -> Iterator[Row]:
    def ours(function: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[..., Any]:
        return lambda image, **more: function(image, *arguments, axes=AXES, **options, **more)

    near = partial(cupy, mode="nearest")
    for sigma, dtype in ((1.0, "float32"), (2.0, "float32"), (4.0, "float32"), (2.0, "uint16")):
        peers = diplib("GaussFIR", [sigma], truncation=4), near("gaussian_filter", sigma)
        yield Row(f"gaussian {sigma:g}", dtype, ours(tamis.gaussian, sigma), *peers, 1e-4 if dtype[0] == "f" else 3)
    for side, dtype in ((5, "float32"), (15, "uint16")):
        peers = diplib("Uniform", side), near("uniform_filter", side)
        yield Row(f"box {side}", dtype, ours(tamis.box, side), *peers, 1e-4 if dtype[0] == "f" else 3)
    for side, dtype in ((3, "uint16"), (15, "float32")):
        peers = diplib("Erosion", side), near("minimum_filter", side)
        yield Row(f"minimum {side}", dtype, ours(tamis.minimum, side), *peers)
    ball = tamis.ball(3)
    for image in ("blobs", "uint16"):
        yield Row("erode ball 3", image, ours(tamis.erode, ball), None, near("minimum_filter", footprint=ball))
    for radius in (6, 12, 24):
        yield Row(f"erode ball {radius}", "uint16", ours(tamis.erode, tamis.ball(radius)))
    for radius in (1, 3):
        offsets = np.indices((2 * radius + 1,) * 3) - radius
        heights = np.sqrt(np.maximum(radius**2 - (offsets**2).sum(0), 0), dtype=np.float32)
        rolling = ours(tamis.erode, tamis.ball(radius), heights=heights)
        peer = near("grey_erosion", footprint=tamis.ball(radius), structure=heights)
        yield Row(f"rolling ball {radius}", "float32", rolling, None, peer, 1e-6)
    for side, dtype in ((3, "uint16"), (3, "float32"), (5, "uint16")):
        peers = diplib("MedianFilter", side), near("median_filter", side)
        yield Row(f"median {side}", dtype, ours(tamis.median, side), *peers)
    for name, window in (("ball 3", ball), ("7", 7), ("11", 11)):
        yield Row(f"median {name}", "uint16", ours(tamis.median, window))
    exact = partial(cupy, "distance_transform_edt", float64_distances=False)
    yield Row("distance", "blobs", ours(tamis.distance_transform), edt, exact(), 1e-3)
    spaced = partial(edt, anisotropy=SPACING), exact(sampling=SPACING)
    yield Row("distance, spaced", "blobs", ours(tamis.distance_transform, spacing=SPACING), *spaced, 1e-2)
    yield Row("distance by value", "labels", ours(tamis.distance_transform, by_value=True), edt, None, 1e-3)
    yield Row("distance, nearest", "blobs", distance_with_nearest)
    for side in (3, 7, 21):
        yield Row(f"convolve {side}", "float32", ours(tamis.convolve, np.random.default_rng(1).random((side,) * 3)))
    yield Row("laplace", "float32", ours(tamis.laplace))
    yield Row("sobel", "uint16", ours(tamis.sobel, 0))
    yield Row("gradient", "float32", ours(tamis.gradient))
    yield Row("gaussian_laplace 2", "float32", ours(tamis.gaussian_laplace, 2))
    yield Row("difference_of_gaussians 2", "float32", ours(tamis.difference_of_gaussians, 2))
    yield Row("unsharp 2", "uint16", ours(tamis.unsharp, 2))
    yield Row("top_hat 9", "uint16", ours(tamis.top_hat, 9))


@cache
def volume(image: str, shape: tuple[int, ...]) -> Any:
    """Blobs are where smoothed noise is above its middle, and labels cut those into three levels."""
    if image in {"blobs", "labels"}:
        sigma = math.prod(shape) ** (1 / 3) / 64
        smooth = tamis.gaussian(volume("float32", shape), sigma, axes=AXES, border="wrap") - 0.5
        return smooth > 0 if image == "blobs" else np.clip(np.ceil(smooth / smooth.std()), 0, 3).astype(np.uint32)
    random = np.random.default_rng(1)
    if image == "float32":
        return random.random(shape, np.float32)
    return random.integers(0, 1 << 16, shape, np.uint16)


def time_row(row: Row, arrays: Any, shape: tuple[int, ...], rounds: int) -> list[float]:
    """The best times in ms of Tamis, a copy of as many bytes, and the peer. They take turns."""
    on_gpu = arrays is not np
    image = arrays.asarray(volume(row.image, shape))
    result = row.ours(image)
    source, target = arrays.ones((2, (image.nbytes + result.nbytes) // 2), np.uint8)
    calls = [partial(row.ours, image, out=result), partial(arrays.copyto, target, source)]
    if peer := row.on_gpu if on_gpu else row.on_cpu:
        calls.append(partial(peer, image))
        gap = arrays.abs(arrays.subtract(result, arrays.asarray(peer(image)), dtype=np.float32)).max()
        if gap > row.tolerance:
            sys.exit(f"{row.name}: Tamis and its peer differ by {gap}")
    best = [math.inf] * len(calls)
    for index, call in list(enumerate(calls)) * rounds:
        if on_gpu:
            start, end = arrays.cuda.Event(), arrays.cuda.Event()
            call()  # The GPU is then still busy while the host queues the call that counts.
            start.record()
            call()
            end.record()
            end.synchronize()
            best[index] = min(best[index], arrays.cuda.get_elapsed_time(start, end))
        else:
            began = time.perf_counter()
            call()
            best[index] = min(best[index], 1000 * (time.perf_counter() - began))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="beside CuPy, and not DIPlib and edt")
    parser.add_argument("--side", type=int, default=512, help="of the cube")
    parser.add_argument("--shape", type=int, nargs=3, metavar=("Z", "Y", "X"), help="in place of the cube")
    parser.add_argument("--rows", default="", help="a pattern to find in a row's name")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    arrays = __import__("cupy") if arguments.gpu else np
    shape = tuple(arguments.shape or [arguments.side] * 3)
    print("call\timage\ttamis_ms\tcopy_ms\tpeer_ms")
    for row in rows():
        if re.search(arguments.rows, row.name):
            times = [f"{ms:.4g}" for ms in time_row(row, arrays, shape, arguments.rounds)]
            print(row.name, row.image, *[*times, ""][:3], sep="\t", flush=True)


if __name__ == "__main__":
    main()
