"""Times `tamis` beside CuPy and PyTorch, and what a call costs the host. Needs both, and a GPU."""

import statistics
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import numpy
import tamis
import torch
from cupyx.profiler import benchmark
from cupyx.scipy import ndimage


def gpu_milliseconds(work: Callable[[], Any]) -> float:
    return float(statistics.median(benchmark(work, name="work", n_repeat=5, n_warmup=1).gpu_times[0]) * 1e3)


def host_microseconds(work: Callable[[], Any]) -> float:
    """With few enough calls at a time that the launch queue never fills."""
    return min(timeit.repeat(work, setup=cupy.cuda.Device().synchronize, number=200, repeat=20)) / 200 * 1e6


def calls(image: Any) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    """Tamis's way and CuPy's."""

    def pair(ours: Callable[..., Any], theirs: Callable[..., Any], argument: Any) -> Any:
        return partial(ours, image, argument), partial(theirs, image, argument, mode="nearest")

    weights = cupy.random.random((7, 7), cupy.float32) / 25
    disk = cupy.asarray(tamis.disk(5))
    return {
        "convolve 7": pair(tamis.convolve, ndimage.convolve, weights),
        "gaussian, sigma 1": pair(tamis.gaussian, ndimage.gaussian_filter, 1),
        "gaussian, sigma 10": pair(tamis.gaussian, ndimage.gaussian_filter, 10),
        "box 3": pair(tamis.box, ndimage.uniform_filter, 3),
        "box 15": pair(tamis.box, ndimage.uniform_filter, 15),
        "minimum 3": pair(tamis.minimum, ndimage.minimum_filter, 3),
        "minimum 15": pair(tamis.minimum, ndimage.minimum_filter, 15),
        "erode, disk of 11": (partial(tamis.erode, image, disk), partial(ndimage.grey_erosion, image, footprint=disk)),
        "median 3": pair(tamis.median, ndimage.median_filter, 3),
        "median 5": pair(tamis.median, ndimage.median_filter, 5),
    }


def by_type() -> None:
    """CuPy's filters refuse float16."""
    noise = cupy.random.randint(0, 128, (2160, 3840))
    print("call\ttype\ttamis_ms\tcupy_ms")
    for dtype in ("uint8", "int8", "uint16", "int32", "int64", "float32", "float64"):
        for name, pair in calls(noise.astype(dtype)).items():
            print(name, dtype, *(f"{gpu_milliseconds(call):.3g}" for call in pair), sep="\t")
    mask = noise > 0
    ours = gpu_milliseconds(partial(tamis.distance_transform, mask))
    theirs = gpu_milliseconds(partial(ndimage.distance_transform_edt, mask, float64_distances=False))
    print(f"distance\tbool\t{ours:.3g}\t{theirs:.3g}")


def large_kernels() -> None:
    """The peer is one transform of the whole image, whose borders wrap, with the kernel's spectrum made beforehand."""
    image = torch.rand(8192, 8192, device="cuda")

    def by_torch(spectrum: Any) -> Any:
        return torch.fft.irfft2(torch.fft.rfft2(image).mul_(spectrum))

    print("side\ttamis_ms\ttorch_fft_ms")
    for side in (31, 63, 101):
        weights = torch.rand(side, side, device="cuda")
        ours = partial(tamis.convolve, image, weights, tolerance=1e-5)
        theirs = partial(by_torch, torch.fft.rfft2(weights, s=image.shape))
        print(side, *(f"{gpu_milliseconds(call):.3g}" for call in (ours, theirs)), sep="\t")


def host_cost() -> None:
    array, tensor = cupy.zeros((8, 8), cupy.uint8), torch.zeros(8, 8, dtype=torch.uint8, device="cuda")
    weights = numpy.ones((3, 3), numpy.int32)
    print("library\tmedian_us\tconvolve_us")
    for name, small in (("CuPy", array), ("PyTorch", tensor), ("NumPy", array.get())):
        pair = partial(tamis.median, small), partial(tamis.convolve, small, weights)
        print(name, *(f"{host_microseconds(call):.1f}" for call in pair), sep="\t")


if __name__ == "__main__":
    by_type()
    large_kernels()
    host_cost()
