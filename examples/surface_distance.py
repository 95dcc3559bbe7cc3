"""How far apart the surfaces of two 3-D masks are, such as a segmentation and its ground truth.

    python examples/surface_distance.py [first.npy second.npy SPACING_Z SPACING_Y SPACING_X]

`surface_distances` takes NumPy, CuPy or PyTorch arrays. Arrays on a GPU stay there, and so do the results: the host
learns only how many voxels each surface has.
"""

import sys
from typing import Any, NamedTuple

import numpy as np
import tamis


class SurfaceDistances(NamedTuple):
    """Over the distances from every voxel of either surface to the other surface, in the spacing's unit."""

    hausdorff: Any
    percentile_95: Any
    mean: Any


def surface(mask: Any) -> Any:
    """The voxels of a mask that share a face with the background or with the volume's edge."""
    inside = mask != 0
    return inside & ~tamis.erode(inside, tamis.cross((3, 3, 3)), border="constant", border_value=0)


def surface_distances(first: Any, second: Any, spacing: tuple[float, float, float]) -> SurfaceDistances:
    """`spacing` is the distance between voxels along each axis. The results are scalars of the masks' library."""
    if first.shape != second.shape:
        raise ValueError(f"the masks have the shapes {tuple(first.shape)} and {tuple(second.shape)}")
    a, b = surface(first), surface(second)
    a_to_b = tamis.distance_transform(b, sites=True, spacing=spacing)[a]
    b_to_a = tamis.distance_transform(a, sites=True, spacing=spacing)[b]
    if len(a_to_b) == 0 or len(b_to_a) == 0:
        raise ValueError("an empty mask has no surface")

    xp = sys.modules[type(a_to_b).__module__.partition(".")[0]]  # numpy, cupy or torch
    both = xp.concatenate([a_to_b, b_to_a])
    return SurfaceDistances(both.max(), xp.quantile(both, 0.95), both.mean())


def main(arguments: list[str]) -> None:
    if len(arguments) == 5:
        first, second = map(np.load, arguments[:2])
        z, y, x = map(float, arguments[2:])
    elif not arguments:  # Balls of 20 and 23 mm around one centre.
        z, y, x = 2.5, 0.8, 0.8
        slices, rows, columns = np.ogrid[-12:13, -35:36, -35:36]
        squares = (slices * z) ** 2 + (rows * y) ** 2 + (columns * x) ** 2
        first, second = squares <= 20**2, squares <= 23**2
    else:
        sys.exit(__doc__)
    for name, value in surface_distances(first, second, (z, y, x))._asdict().items():
        print(f"{name}: {float(value):.4f}")


if __name__ == "__main__":
    main(sys.argv[1:])
