"""Times the CPU back end and writes TSV. docs/cpu.md describes each report."""

import argparse
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from cases import Case, Tamis, everyday, table
from edge_cases import edges
from scipy import ndimage


def fastest(calls: Sequence[Callable[[], object]], seconds: float) -> list[float]:
    """Each call's best time in ms. They take turns, so that a busy spell falls on all of them."""
    best = [math.inf] * len(calls)
    deadline = time.perf_counter() + seconds
    rounds = 0
    while rounds < 2 or time.perf_counter() < deadline:
        for index, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[index] = min(best[index], 1000 * (time.perf_counter() - start))
        rounds += 1
    return best


def beside_opencv(tamis: Tamis, cases: list[Case], seconds: float, threads: int = 0) -> None:
    cv2.setNumThreads(threads or -1)
    print("op\ttype\tchannels\twindow\ttamis_ms\topencv_ms\tmethod")
    ratios = []
    for case in cases:
        ours, theirs = case.output(), case.output()
        call, peer = tamis.call(case, ours, threads), case.opencv(theirs)
        times = fastest([call, peer] if peer else [call], seconds)
        if peer:
            if case.op.endswith("skip_alpha"):
                ours, theirs = ours[..., :3], theirs[..., :3]
            if (gap := case.gap(ours, theirs)) > case.tolerance:
                sys.exit(f"{case}: Tamis and OpenCV differ by {gap}")
            ratios.append(times[1] / times[0])
        print(case, f"{times[0]:.3g}", f"{times[1]:.3g}" if peer else "", tamis.last_method, sep="\t", flush=True)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"OpenCV / Tamis: geometric mean {mean:.2f}, least {min(ratios):.2f}", file=sys.stderr)


def beside_scipy(tamis: Tamis, cases: list[Case], seconds: float) -> None:
    """The medians that OpenCV refuses, on a strip of 256 rows, since SciPy would take minutes on the image."""
    print("op\ttype\tchannels\twindow\ttamis_ms\tscipy_ms")
    for case in (replace(case, height=256) for case in cases if case.window in {7, 15}):
        ours, theirs = case.output(), case.output()
        if case.opencv(theirs):
            continue
        peer = partial(ndimage.median_filter, case.src, int(case.window), output=theirs, mode="nearest")
        times = fastest([tamis.call(case, ours), peer], seconds)
        if not np.array_equal(ours, theirs):
            sys.exit(f"{case}: Tamis and SciPy differ")
        print(case, *(f"{ms:.2f}" for ms in times), sep="\t", flush=True)


def scaling(tamis: Tamis, cases: list[Case], seconds: float) -> None:
    print("op\ttype\tchannels\twindow\tone_thread_ms\tall_threads_ms\tten_times_ms\t64x64_one_ms\t64x64_all_ms")
    for case in cases:
        large, small = (replace(case, width=12952, height=12952), replace(case, width=64, height=64))
        one, every = (tamis.call(case, case.output(), threads) for threads in (1, 0))
        # The large image gets a turn of its own: it would leave the others too few chances of a quiet moment.
        times = fastest([one, every], seconds) + fastest([tamis.call(large, large.output())], seconds / 2)
        times += fastest([tamis.call(small, small.output(), threads) for threads in (1, 0)], seconds / 10)
        print(case, *(f"{ms:.4g}" for ms in times), sep="\t", flush=True)


def main() -> None:
    reports: dict[str, Callable[[Tamis, list[Case], float], None]] = {
        "opencv": beside_opencv,
        "opencv-one-thread": partial(beside_opencv, threads=1),
        "scipy": beside_scipy,
        "scaling": scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that was configured with -DTAMIS_TESTS=ON")
    parser.add_argument("--report", choices=reports, default="opencv")
    parser.add_argument("--everyday", action="store_true", help="more kinds of call, at 1920x1080")
    parser.add_argument("--edges", action="store_true", help="edges, adaptive filters and pyramids")
    parser.add_argument("--rows", default="", help="a pattern to find in 'op type channels window'")
    parser.add_argument("--seconds", type=float, default=0.5, help="the least time to spend on a row")
    parser.add_argument("--method", default="", help="a method to force wherever it can do the job")
    arguments = parser.parse_args()
    listed = edges() if arguments.edges else everyday() if arguments.everyday else table()
    cases = [case for case in listed if re.search(arguments.rows, str(case).replace("\t", " "))]
    reports[arguments.report](Tamis(arguments.build, arguments.method), cases, arguments.seconds)


if __name__ == "__main__":
    main()
