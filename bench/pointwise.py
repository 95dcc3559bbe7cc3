"""Times pointwise functions, statistics and thin windows on one CPU thread beside OpenCV, and writes TSV.

The two take turns on 1920x1080 blobs, and their results must agree. `call_ms` is Tamis's time on 8x8 pixels, which
is nearly all Python's.
"""

import argparse
import re
import sys
import timeit
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import tamis

Call = Callable[[], Any]


def calls(a: Any) -> dict[str, tuple[Call, Call]]:
    """Tamis's way and OpenCV's, each with outputs of its own."""
    b, mask = a[::-1].copy(), np.uint8(a > 125)
    ours, theirs = a.copy(), a.copy()
    our_bytes, their_bytes = np.ones(a.shape, np.uint8), np.ones(a.shape, np.uint8)
    cv: Any = cv2

    def where() -> Any:
        np.copyto(theirs, b)
        return cv.copyTo(a, mask, theirs)

    def erosion(cells: Any) -> tuple[Call, Call]:
        return lambda: tamis.erode(a, cells, out=ours, threads=1), lambda: cv.erode(a, cells, theirs)

    rows: dict[str, tuple[Call, Call]] = {
        "subtract": (lambda: tamis.subtract(a, b, out=ours, threads=1), lambda: cv.subtract(a, b, theirs)),
        "scale to u8": (
            lambda: tamis.scale(a, 0.5, out=our_bytes, threads=1),
            lambda: cv.convertScaleAbs(a, their_bytes, 0.5),
        ),
        "scale and offset to u8": (
            lambda: tamis.scale(a, 0.75, 3, out=our_bytes, threads=1),
            lambda: cv.convertScaleAbs(a, their_bytes, 0.75, 3),
        ),
        "threshold": (
            lambda: tamis.threshold(a, 100, out=our_bytes, threads=1),
            lambda: cv.compare(a, 100, cv.CMP_GT, their_bytes),
        ),
        "where": (lambda: tamis.where(mask, a, b, out=ours, threads=1), where),
        "count": (lambda: tamis.count_in_range(a, 1e-30, 1e30, threads=1), lambda: cv.countNonZero(a)),
        "histogram": (
            lambda: tamis.histogram(a, 256, range=(0, 256), threads=1)[0],
            lambda: cv.calcHist([a], [0], None, [256], [0, 256]).ravel(),
        ),
        "erode 1x3": erosion(np.ones((1, 3), np.uint8)),
        "erode cross 3": erosion(np.uint8(tamis.cross(3))),
        "erode diagonal 9": erosion(np.eye(9, dtype=np.uint8)),
    }
    if a.dtype != np.float32:
        rows["otsu and threshold"] = (
            lambda: tamis.threshold(a, tamis.otsu(a, threads=1), out=our_bytes, threads=1),
            lambda: cv.threshold(a, 0, 1, cv.THRESH_OTSU, theirs)[1],
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="", help="a pattern to find in 'call dtype'")
    parser.add_argument("--rounds", type=int, default=200)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    blobs = tamis.gaussian(np.random.default_rng(1).random((1080, 1920), np.float32), 3)
    levels = (blobs - blobs.min()) / np.ptp(blobs) * 250
    levels = np.round(levels * 256) / 256  # So that OpenCV's floats scale them exactly.
    print("call\tdtype\ttamis_ms\topencv_ms\tcall_ms")
    for dtype in ("uint8", "uint16", "float32"):
        tiny = calls(levels[:8, :8].astype(dtype))
        for name, pair in calls(levels.astype(dtype)).items():
            if not re.search(arguments.rows, f"{name} {dtype}"):
                continue
            ours, theirs = (call() for call in pair)
            if not np.array_equal(ours, theirs // 255 if name == "threshold" else theirs):
                sys.exit(f"{name} of {dtype}: Tamis and OpenCV differ")
            turn = (*pair, tiny[name][0])
            times = np.min([[timeit.timeit(call, number=1) for call in turn] for _ in range(arguments.rounds)], axis=0)
            print(name, dtype, *(f"{1000 * seconds:.3g}" for seconds in times), sep="\t", flush=True)


if __name__ == "__main__":
    main()
