"""Masks of common shapes, to give as a `window`."""

from typing import Any

import numpy as np

from . import _core
from ._arguments import PerAxis, RealPerAxis, per_axis, real, whole

__all__ = ["ball", "cross", "disk", "ellipsoid"]

Mask = np.ndarray[Any, np.dtype[np.bool_]]


def disk(radius: int) -> Mask:
    """A mask of the cells within `radius` of its centre.

    >>> int(disk(2).sum())
    13
    """
    radius = whole("radius", radius)
    if not 0 <= radius < 2**11:
        raise ValueError(f"radius is {radius}; it must be 0 to 2047, for a window of at most 2^24 cells")
    squares = np.arange(-radius, radius + 1) ** 2
    return np.asarray(squares[:, None] + squares <= radius**2)


def ball(radius: int) -> Mask:
    """As `disk`, in three dimensions.

    >>> int(ball(2).sum())
    33
    """
    return _core.ball(whole("radius", radius))


def ellipsoid(radii: float | RealPerAxis) -> Mask:
    """A 3-D mask with a radius for each axis, in cells. A ball of r microns has the radii r / spacing.

    >>> ellipsoid((1, 2.5, 2.5)).shape
    (3, 5, 5)
    """
    return _core.ellipsoid(per_axis("radii", radii, 3, real, "three of them"))


def cross(size: int | PerAxis) -> Mask:
    """A mask of the middle row and the middle column, or for three sides of the three lines through the middle cell.

    >>> cross(3).astype(int).tolist()
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    >>> int(cross((3, 3, 3)).sum())
    7
    """
    sides = per_axis("size", size, 3 if np.shape(size) == (3,) else 2, each="two or three of them")
    if min(sides) < 1:
        raise ValueError(f"size is {size}; each side must be at least 1")
    if len(sides) == 3:
        return _core.volume_cross(sides)
    mask = np.zeros(sides, bool)
    mask[sides[0] // 2, :] = mask[:, sides[1] // 2] = True
    return mask
