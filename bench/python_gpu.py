"""Times `tamis` beside cupyx.scipy.ndimage, and what a call costs the host. Needs CuPy, PyTorch and a GPU."""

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
    return float(statistics.median(benchmark(work, n_repeat=5, n_warmup=1).gpu_times[0]) * 1e3)


def host_microseconds(work: Callable[[], Any]) -> float:
    """With few enough calls at a time that the launch queue never fills."""
    return min(timeit.repeat(work, setup=cupy.cuda.Device().synchronize, number=200, repeat=20)) / 200 * 1e6


def main() -> None:
    image = cupy.random.randint(0, 256, (8192, 8192), cupy.uint8)
    floats, mask = image.astype(cupy.float32), image > 2
    print("call\ttamis_ms\tcupyx_ms")
    for name, ours, theirs in [
        ("median 5, u8", lambda: tamis.median(image, 5), lambda: ndimage.median_filter(image, 5, mode="nearest")),
        (
            "gaussian sigma 2, f32",
            lambda: tamis.gaussian(floats, 2),
            lambda: ndimage.gaussian_filter(floats, 2, mode="nearest"),
        ),
        ("minimum 31, u8", lambda: tamis.minimum(image, 31), lambda: ndimage.minimum_filter(image, 31, mode="nearest")),
        (
            "distance, 1% sites",
            lambda: tamis.distance_transform(mask),
            lambda: ndimage.distance_transform_edt(mask, float64_distances=False),
        ),
    ]:
        print(f"{name}\t{gpu_milliseconds(ours):.3g}\t{gpu_milliseconds(theirs):.3g}")

    array, tensor = image[:8, :8].copy(), torch.zeros(8, 8, dtype=torch.uint8, device="cuda")
    weights = numpy.ones((3, 3), numpy.int32)
    print("library\tmedian_us\tconvolve_us")
    for name, small in (("CuPy", array), ("PyTorch", tensor), ("NumPy", array.get())):
        calls = partial(tamis.median, small), partial(tamis.convolve, small, weights)
        print(name, *(f"{host_microseconds(call):.1f}" for call in calls), sep="\t")


if __name__ == "__main__":
    main()
