"""Times tamis.ndimage beside scipy.ndimage, or with --gpu beside CuPy's, and writes TSV. Both allocate results."""

import argparse
import math
import re
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import tamis
from tamis import ndimage


def calls(image: Any, arrays: Any) -> dict[str, tuple[Any, ...]]:
    """The arguments of each function. Masks and labels are the blobs where the image is in its upper third."""
    mask = image > arrays.percentile(image, 67)
    labels, count = ndimage.label(mask)
    taps = arrays.asarray([0.1, 0.2, 0.4, 0.25, 0.05])
    weights = arrays.asarray(np.random.default_rng(1).random((3,) * image.ndim))
    groups = {
        "convolve correlate": (image, weights / weights.sum()),
        "convolve1d correlate1d": (image, taps, 0),
        "sobel prewitt laplace": (image,),
        "gaussian_filter gaussian_filter1d gaussian_laplace gaussian_gradient_magnitude": (image, 2),
        "uniform_filter uniform_filter1d minimum_filter minimum_filter1d maximum_filter maximum_filter1d": (image, 5),
        "median_filter": (image, 3),
        "rank_filter percentile_filter": (image, 5, 3),
        "grey_erosion grey_dilation grey_opening grey_closing white_tophat black_tophat": (image, 5),
        "morphological_gradient morphological_laplace": (image, 5),
        "binary_erosion binary_dilation binary_opening binary_closing": (mask.astype(image.dtype),),
        "binary_hit_or_miss binary_fill_holes label distance_transform_edt": (mask.astype(image.dtype),),
        "binary_propagation": (image > arrays.percentile(image, 99), None, mask),
        "find_objects": (labels,),
        "sum_labels mean variance standard_deviation median minimum maximum": (image, labels, arrays.arange(count) + 1),
        "minimum_position maximum_position extrema center_of_mass": (image, labels, arrays.arange(count) + 1),
    }
    return {name: arguments for names, arguments in groups.items() for name in names.split()}


def least_ms(
    function: Callable[..., Any], arguments: tuple[Any, ...], wait: Callable[[], None], seconds: float
) -> float:
    """Of at least two calls, since CuPy compiles a kernel on its first. Infinite if memory runs out."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < seconds:
        start = time.perf_counter()
        try:
            function(*arguments)
        except MemoryError:
            return math.inf
        wait()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--rows", default="", help="a pattern to find in a row's function, size and dtype")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long to repeat each call for")
    options = parser.parse_args()
    arrays = import_module("cupy" if options.gpu else "numpy")
    peer = import_module("cupyx.scipy.ndimage" if options.gpu else "scipy.ndimage")
    wait = arrays.cuda.runtime.deviceSynchronize if options.gpu else lambda: None
    print("function\tsize\tdtype\ttamis_ms\tpeer_ms")
    for shape in ((2048, 2048), (256, 256, 256)):
        noise = np.random.default_rng(1).random(shape)
        smooth = tamis.gaussian(noise, (4,) * len(shape), border="wrap")
        smooth = (smooth - smooth.min()) / np.ptp(smooth) * 60_000
        for dtype in ("float64", "float32", "uint16"):
            for name, arguments in calls(arrays.asarray(smooth.astype(dtype)), arrays).items():
                row = f"{name}\t{'x'.join(map(str, shape))}\t{dtype}"
                if re.search(options.rows, row) and hasattr(peer, name):
                    times = (
                        least_ms(getattr(each, name), arguments, wait, options.seconds) for each in (ndimage, peer)
                    )
                    print(row, *(f"{ms:.4g}" for ms in times), sep="\t", flush=True)


if __name__ == "__main__":
    main()
