"""Filters that see an image as a landscape: its reconstruction from markers, its peaks and its basins.

A path goes from neighbour to neighbour, as `connectivity` defines them for `label`. It never goes through a wall: a
NaN, or a pixel where the option `mask` is 0. The arrays of one call have one shape.
"""

from typing import Any, Unpack

from ._arguments import Layout, RealPerAxis, dtype_of, per_axis, real, required
from ._entry import public
from ._region_call import Function, checked_connectivity
from ._regions import label

__all__ = ["local_maxima", "reconstruct", "watershed"]


@public
def reconstruct(
    marker: Any,
    mask: Any,
    *,
    connectivity: int = 1,
    by_erosion: bool = False,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """Dilates `marker` under `mask`, or erodes it above, until nothing changes. They have one dtype.

    The result is NaN where either is.

    >>> reconstruct(np.uint8([[5, 0, 0, 0]]), np.uint8([[5, 3, 8, 1]])).tolist()
    [[5, 3, 3, 1]]
    """
    images = {"marker": marker, "mask": required("mask", mask)}
    arguments = checked_connectivity(connectivity), bool(by_erosion)
    return Function.on("reconstruct", marker, layout)(images, arguments, None, out)


@public
def local_maxima(
    image: Any,
    *,
    prominence: float = 0,
    min_distance: float = 0,
    spacing: float | RealPerAxis = 1,
    mask: Any = None,
    connectivity: int | None = None,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """True at the first pixel of each plateau that has no higher neighbour. `connectivity` is by default full.

    A maximum counts only if every path from it to a higher pixel falls by at least `prominence`; equal ones with less
    of a dip between them count once. Of those, each is dropped that has another nearer than `min_distance`, in the unit
    of `spacing`, which is higher, or as high and first.

    >>> local_maxima(np.uint8([[0, 5, 5, 4, 6, 0]])).astype(int).tolist()
    [[0, 1, 0, 0, 1, 0]]
    >>> local_maxima(np.uint8([[0, 5, 5, 4, 6, 0]]), prominence=2).astype(int).tolist()
    [[0, 0, 0, 0, 1, 0]]
    """
    function = Function.on("local_maxima", image, layout, spacing, in_order=True)
    arguments = (
        None if connectivity is None else checked_connectivity(connectivity),
        real("prominence", prominence),
        real("min_distance", min_distance),
        per_axis("spacing", spacing, len(function.axes), real),
    )
    return function({"the image": image, "mask": mask}, arguments, dtype, out)


@public
def watershed(
    image: Any,
    markers: Any,
    *,
    mask: Any = None,
    connectivity: int = 1,
    invert: bool = False,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """Grows the pixels of `markers` that are not 0 into basins. `invert` starts from peaks, as for a distance map.

    The result has the dtype of integer markers. Bool markers are first numbered by `label`, which takes `dtype`.

    A pixel's level is the least, over paths from any marker, of the path's greatest sample. It takes the label of the
    neighbour with the lowest level; then with the fewest steps since the level last rose; then the first. That equals
    scikit-image when no two samples are equal. Walls, and pixels that no path reaches, get 0.

    >>> watershed(np.uint8([[0, 1, 2, 9, 1]]), np.uint8([[7, 0, 0, 0, 4]])).tolist()
    [[7, 7, 7, 4, 4]]
    """
    function = Function.on("watershed", image, layout, in_order=True)
    chosen = getattr(out, "dtype", None) if dtype is None else dtype
    if (
        dtype_of(required("markers", markers)) == "bool" and chosen is not None
    ):  # Only `label` reports too many on a GPU.
        markers, _ = label(markers, connectivity=connectivity, dtype=chosen, **layout)
    images = {"the image": image, "markers": markers, "mask": mask}
    return function(images, (checked_connectivity(connectivity), bool(invert)), dtype, out)
