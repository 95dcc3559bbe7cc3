"""Counts and measures the nuclei in a fluorescence image or volume, and prints a table as CSV.

    python examples/count_nuclei.py [nuclei.npy --diameter 12 --spacing 4 0.83 0.83] [--gpu]

Without a file it draws some. `count_nuclei` takes NumPy, CuPy or PyTorch arrays. It never waits for a GPU, so all of it
can be captured as one graph and replayed for each new frame, as `replayer` does.
"""

import argparse
import csv
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import tamis


class Nuclei(NamedTuple):
    labels: Any
    how_many: Any
    table: dict[str, Any]
    """It has `max_nuclei` lines, so those past `how_many` are empty."""


def count_nuclei(image: Any, diameter: float, spacing: tuple[float, ...], max_nuclei: int = 4096) -> Nuclei:
    """`diameter` is a typical nucleus's, in the unit of `spacing`, which is the size of a pixel along each axis."""
    axes, across = tuple(range(image.ndim)), [diameter / step for step in spacing]

    # Take off the background, which is whatever is much wider than a nucleus, and then the noise.
    flat = tamis.top_hat(image, tuple(2 * round(2 * pixels) + 1 for pixels in across))
    smooth = tamis.gaussian(flat, tuple(pixels / 16 for pixels in across), dtype="float32")
    mask = tamis.fill_holes(tamis.threshold(smooth, axes=axes), axes=axes)

    # Nuclei that touch are one area with a waist. Each has its own peak in the distance from the background.
    depth = tamis.distance_transform(mask, spacing=spacing)
    peaks = tamis.local_maxima(depth, prominence=diameter / 16, mask=mask, axes=axes)
    markers, how_many = tamis.label(peaks, axes=axes)
    labels = tamis.watershed(depth, markers, mask=mask, invert=True, axes=axes)

    table = tamis.measure(
        labels, image, properties=("area", "centroid", "mean"), spacing=spacing, max_labels=max_nuclei
    )
    return Nuclei(labels, how_many, table)


def replayer(work: Callable[[Any], Nuclei], like: Any) -> Callable[[Any], Nuclei]:
    """`work` as one CUDA graph, for NumPy frames like this one. Each call overwrites the CuPy arrays of the last."""
    import cupy

    # The graph refers to the memory of every intermediate, so that comes from a pool which nothing else uses.
    stream, pool = cupy.cuda.Stream(non_blocking=True), cupy.cuda.MemoryPool()
    with stream, cupy.cuda.using_allocator(pool.malloc):
        frame = cupy.asarray(like)
        work(frame)  # CuPy compiles its kernels at their first use.
        stream.begin_capture()
        result = work(frame)
        graph = stream.end_capture()

    def replay(image: Any, _kept_alive: Any = pool) -> Nuclei:
        frame.set(image, stream)
        graph.launch(stream)
        stream.synchronize()
        return result

    return replay


def draw_nuclei(shape: tuple[int, ...], diameter: int = 24) -> Any:
    """A pair that touches in each cell of a grid, on a sloping background, with shot noise."""
    random, cell = np.random.default_rng(1), 5 * diameter // 2
    image = np.zeros(shape, np.float32)
    points = np.moveaxis(np.indices((cell,) * len(shape)), 0, -1) - cell / 2
    for place in np.ndindex(*(length // cell for length in shape)):
        part = image[tuple(slice(index * cell, (index + 1) * cell) for index in place)]
        middle, direction = random.uniform(-0.15, 0.15, len(shape)) * diameter, random.normal(size=len(shape))
        for side in (-0.45, 0.45):
            centre = middle + side * diameter * direction / np.linalg.norm(direction)
            inside = np.linalg.norm(points - centre, axis=-1) < diameter * random.uniform(0.45, 0.52)
            part[inside] = random.uniform(400, 600)
    return random.poisson(image + np.linspace(100, 700, shape[-1])).astype(np.uint16)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description="Counts and measures the nuclei in an image or a volume.")
    parser.add_argument("file", nargs="?", help="an array of two or three axes, in .npy format")
    parser.add_argument("--diameter", type=float, default=24, help="of a typical nucleus, in the spacing's unit")
    parser.add_argument("--spacing", type=float, nargs="+", help="the size of a pixel along each axis")
    parser.add_argument("--max-nuclei", type=int, default=4096, help="the room in the table")
    parser.add_argument("--gpu", action="store_true", help="run as a CUDA graph, with CuPy")
    options = parser.parse_args(arguments)
    image = np.load(options.file) if options.file else draw_nuclei((240, 360))
    spacing = tuple(options.spacing or [1] * image.ndim)
    if image.ndim not in (2, 3) or len(spacing) != image.ndim or min(options.diameter, *spacing) <= 0:
        parser.error(f"the image has {image.ndim} axes; give 2 or 3, a spacing for each, and lengths above 0")

    work = partial(count_nuclei, diameter=options.diameter, spacing=spacing, max_nuclei=options.max_nuclei)
    _, how_many, table = (replayer(work, image) if options.gpu else work)(image)
    if how_many > options.max_nuclei:
        sys.exit(f"there are {how_many} nuclei; raise --max-nuclei")
    lines = zip(*(column[: int(how_many)].tolist() for column in table.values()), strict=True)
    csv.writer(sys.stdout, lineterminator="\n").writerows([table, *lines])


if __name__ == "__main__":
    main(sys.argv[1:])
