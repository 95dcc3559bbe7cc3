"""Times the functions on regions, and writes TSV.

On the CPU they take turns with their peers, whose results must agree. On a GPU each is replayed as a graph, and must
agree with the CPU. The photograph is images/camera.png in TAMIS_TEST_DATA, and its rows are skipped without it.
"""
# mypy: allow-untyped-calls

import argparse
import os
import re
import runpy
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import tamis

NUCLEI = runpy.run_path(str(Path(__file__).parents[1] / "examples/count_nuclei.py"))

Shape = tuple[int, ...]
SMALL: Shape = (2048, 2048)
MEDIUM: Shape = (4096, 4096)
LARGE: Shape = (8192, 8192)
NUCLEI_SHAPES = (SMALL, (120, 240, 240))


@dataclass(frozen=True)
class Row:
    name: str
    image: str
    shape: Shape
    ours: Callable[..., Any]
    peers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    inputs: Callable[[Any], tuple[Any, ...]] = lambda image: (image,)
    """Makes the arguments of all those from the image."""
    differing: float = 0
    """The share of pixels where a peer may differ, since it breaks ties in another way."""


@cache
def picture(name: str, shape: Shape) -> Any:
    """Masks are uint8. Blobs are where smoothed noise is above its middle, and the spiral is one path, a pixel wide."""
    if name == "nuclei":
        return NUCLEI["draw_nuclei"](shape)
    if name == "photograph":
        photograph = np.asarray(
            import_module("PIL.Image").open(Path(os.environ["TAMIS_TEST_DATA"], "images/camera.png"))
        )
        padding = [(0, max(want - have, 0)) for want, have in zip(shape, photograph.shape, strict=True)]
        return np.pad(photograph, padding, "symmetric")[: shape[0], : shape[1]].copy()
    if name == "spiral":
        mask = np.zeros(shape, np.uint8)
        for inset in range(0, min(shape) // 2 - 1, 2):
            ring = mask[inset : shape[0] - inset, inset : shape[1] - inset]
            ring[0] = ring[-1] = ring[:, -1] = ring[2:, 0] = ring[2, :2] = 1
        return mask
    if name in ("empty", "full"):
        return np.full(shape, name == "full", np.uint8)
    noise = np.random.default_rng(1).random(shape, np.float32)
    if name == "blobs":
        noise = tamis.gaussian(noise, (8,) * len(shape), border="wrap")
    return np.uint8(noise > 0.5)


def lowered(image: Any) -> tuple[Any, ...]:
    return tamis.scale(image, offset=-20), image


def from_the_top(mask: Any) -> tuple[Any, ...]:
    marker = np.zeros_like(mask)
    marker[0] = mask[0]
    return marker, mask


def basins(mask: Any) -> tuple[Any, ...]:
    """An upside-down distance map, its minima, and the mask."""
    axes = tuple(range(mask.ndim))
    depth = tamis.distance_transform(mask, axes=axes)
    return -depth, tamis.label(tamis.local_maxima(depth, mask=mask, axes=axes), axes=axes)[0], mask


def one_basin(mask: Any) -> tuple[Any, ...]:
    return np.zeros(mask.shape, np.float32), from_the_top(mask)[0].astype(np.int32), mask


def label(connectivity: int) -> Callable[[Any], Any]:
    return lambda mask: tamis.label(mask, connectivity=connectivity, axes=tuple(range(mask.ndim)))[0]


def fill_holes(mask: Any) -> Any:
    return tamis.fill_holes(mask, axes=tuple(range(mask.ndim)))


def watershed(image: Any, markers: Any, mask: Any) -> Any:
    return tamis.watershed(image, markers, mask=mask, axes=tuple(range(mask.ndim)))


def nuclei(image: Any) -> Any:
    return NUCLEI["count_nuclei"](image, 24, (1,) * image.ndim).labels


def nuclei_by_scikit_image(image: Any, diameter: float, spacing: tuple[float, ...]) -> tuple[Any, dict[str, Any]]:
    """The steps of examples/count_nuclei.py, which give its labels and its table."""
    from scipy import ndimage
    from skimage import filters, measure, morphology, segmentation

    across = diameter / np.array(spacing)
    flat = ndimage.white_tophat(image, tuple(2 * np.round(2 * across).astype(int) + 1))
    smooth = filters.gaussian(flat.astype(np.float32), across / 16)
    mask = ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth))
    depth = ndimage.distance_transform_edt(mask, spacing)
    # `h_maxima` would give each of several equal peaks a marker, however shallow the dip between them.
    shaved = morphology.reconstruction(
        np.where(mask, depth - diameter / 16, -diameter), np.where(mask, depth, -diameter)
    )
    labels = segmentation.watershed(-depth, measure.label(morphology.local_maxima(shaved) & mask), mask=mask)
    return labels, measure.regionprops_table(labels, image, ("area", "centroid", "intensity_mean"), spacing=spacing)


def cpu_rows() -> Iterator[Row]:
    cc3d, cv2, fill_voids, skimage = map(import_module, ("cc3d", "cv2", "fill_voids", "skimage"))

    def labellers(neighbours: int) -> dict[str, Callable[[Any], Any]]:
        """The fastest of each peer's ways is not the same for every input."""
        peers = {
            "cc3d": partial(cc3d.connected_components, connectivity=neighbours),
            "cc3d, binary": partial(cc3d.connected_components, connectivity=neighbours, binary_image=True),
        }

        def by_opencv(method: int, mask: Any) -> Any:
            return cv2.connectedComponentsWithAlgorithm(mask, neighbours, cv2.CV_32S, method)[1]

        methods = {4: ("SAUF", "SPAGHETTI"), 8: ("SAUF", "BBDT", "SPAGHETTI")}.get(neighbours, ())
        return peers | {f"OpenCV, {name}": partial(by_opencv, getattr(cv2, f"CCL_{name}")) for name in methods}

    masks = [(image, MEDIUM) for image in ("blobs", "50% noise", "spiral", "empty", "full")]
    masks += [(image, (256, 256, 256)) for image in ("blobs", "50% noise")]
    for image, shape in masks:
        for connectivity in (1, len(shape)):
            neighbours = 2 * len(shape) if connectivity == 1 else 3 ** len(shape) - 1
            yield Row(f"label {neighbours}-way", image, shape, label(connectivity), labellers(neighbours))
    for image, shape in masks:
        # In a volume of noise, fill_voids differs from SciPy and Tamis in a few voxels.
        yield Row(
            "fill holes", image, shape, fill_holes, {"fill_voids": fill_voids.fill}, lambda mask: (mask > 0,), 1e-6
        )

    cross = tamis.cross(3)
    peers: dict[str, Callable[..., Any]] = {"scikit-image": partial(skimage.morphology.reconstruction, footprint=cross)}
    yield Row("reconstruct from 20 below", "photograph", SMALL, tamis.reconstruct, peers, lowered)
    for image in ("blobs", "50% noise", "spiral"):
        yield Row("reconstruct from the top row", image, SMALL, tamis.reconstruct, peers, from_the_top)

    peers = {"scikit-image": lambda image, markers, mask: skimage.segmentation.watershed(image, markers, mask=mask)}
    for image, shape in (("blobs", SMALL), ("50% noise", SMALL), ("blobs", (160, 160, 160))):
        yield Row("watershed of a distance map", image, shape, watershed, peers, basins, differing=0.1)
    yield Row("watershed of a plateau", "spiral", SMALL, watershed, peers, one_basin)

    peers = {"scikit-image": lambda image: nuclei_by_scikit_image(image, 24, (1,) * image.ndim)[0]}
    for shape in NUCLEI_SHAPES:
        yield Row("count nuclei", "nuclei", shape, nuclei, peers, differing=0.01)


def gpu_rows() -> Iterator[Row]:
    def shapes(mask: Any) -> Any:
        return tamis.measure(tamis.label(mask)[0], max_labels=2**15)["area"]

    def flood_fill(image: Any) -> Any:
        return tamis.flood_fill(image, (0, 0), 0, range=(100, 255))

    for image in ("blobs", "50% noise", "empty", "full"):
        yield Row("label 8-way", image, LARGE, label(2))
    for image in ("blobs", "50% noise", "spiral"):
        yield Row("label 4-way", image, LARGE, label(1))
    yield Row("label 26-way", "blobs", (512, 512, 512), label(3))
    yield Row("label 4-way, then area, box and centroid", "blobs", LARGE, shapes)
    yield Row("fill holes", "blobs", SMALL, fill_holes)
    yield Row("flood fill of a range", "photograph", LARGE, flood_fill)
    yield Row("reconstruct from 20 below", "photograph", SMALL, tamis.reconstruct, inputs=lowered)
    yield Row("reconstruct from the top row", "spiral", SMALL, tamis.reconstruct, inputs=from_the_top)
    yield Row("watershed of a distance map", "blobs", MEDIUM, watershed, inputs=basins)
    yield Row("watershed of a plateau", "spiral", SMALL, watershed, inputs=one_basin)
    for shape in NUCLEI_SHAPES:
        yield Row("count nuclei", "nuclei", shape, nuclei, differing=0.001)


def check(row: Row, ours: Any, theirs: Any, peer: str) -> None:
    """Peers may number labels in another order, so each of theirs stands for the one of ours at its last pixel."""
    if row.name.startswith(("label", "count")) and row.peers:
        renumbered = np.zeros(int(theirs.max()) + 1, ours.dtype)
        renumbered[theirs] = ours
        theirs = renumbered[theirs] if theirs.max() == ours.max() else -1
    if (share := np.mean(ours != theirs)) > row.differing:
        sys.exit(f"{row.name}, {row.image}: Tamis and {peer} differ in {share:.2%} of the result")


def time_on_cpu(row: Row, inputs: tuple[Any, ...], rounds: int) -> tuple[float, float, str]:
    """The best times in ms of Tamis and of its fastest peer. All allocate their results."""
    result = row.ours(*inputs)
    for name, peer in row.peers.items():
        check(row, result, peer(*inputs), name)
    calls = [partial(call, *inputs) for call in (row.ours, *row.peers.values())]
    ours, *theirs = 1000 * np.min([[timeit.timeit(call, number=1) for call in calls] for _ in range(rounds)], axis=0)
    return ours, *min(zip(theirs, row.peers, strict=True))


def time_on_gpu(row: Row, inputs: tuple[Any, ...], rounds: int) -> tuple[float, float, str]:
    """The median times in ms of Tamis and of a copy of as many bytes."""
    cupy, benchmark = import_module("cupy"), import_module("cupyx.profiler").benchmark
    with cupy.cuda.Stream(non_blocking=True) as stream:
        arrays = list(map(cupy.asarray, inputs))
        row.ours(*arrays)
        source, target = cupy.ones((2, (sum(each.nbytes for each in inputs) + row.ours(*arrays).nbytes) // 2), np.uint8)
        stream.begin_capture()
        result = row.ours(*arrays)
        graph = stream.end_capture()
        calls = graph.launch, partial(cupy.copyto, target, source)
        ours, copy = (benchmark(call, name=row.name, n_repeat=rounds, n_warmup=1).gpu_times[0] for call in calls)
        check(row, result.get(), row.ours(*inputs), "its own CPU")
    return 1000 * statistics.median(ours), 1000 * statistics.median(copy), "a copy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="with CuPy, and beside a copy")
    parser.add_argument("--rows", default="", help="a pattern to find in a row's name and image")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--shrink", type=int, default=1, help="divide each side by this")
    arguments = parser.parse_args()
    rows, time_row = (gpu_rows(), time_on_gpu) if arguments.gpu else (cpu_rows(), time_on_cpu)
    print("call\timage\tsize\ttamis_ms\tpeer_ms\tpeer")
    for row in rows:
        missing = row.image == "photograph" and not os.environ.get("TAMIS_TEST_DATA")
        if re.search(arguments.rows, f"{row.name}, {row.image}") and not missing:
            shape = tuple(length // arguments.shrink for length in row.shape)
            ours, theirs, peer = time_row(row, row.inputs(picture(row.image, shape)), arguments.rounds)
            print(
                row.name,
                row.image,
                "x".join(map(str, shape)),
                f"{ours:.4g}",
                f"{theirs:.4g}",
                peer,
                sep="\t",
                flush=True,
            )


if __name__ == "__main__":
    main()
