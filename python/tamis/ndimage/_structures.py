"""The neighbourhoods of binary morphology and of labels."""

from typing import Any

import numpy as np


def generate_binary_structure(rank: int, connectivity: int) -> Any:
    """The cells of a 3x3 window, in `rank` axes, that are off its centre along at most `connectivity` of them."""
    rank = max(rank, 0)
    return np.asarray((np.indices((3,) * rank) != 1).sum(axis=0) <= max(connectivity, 1))


def connectivity_of(structure: Any) -> int | None:
    """That which generates it, if one does."""
    every = range(1, structure.ndim + 1)
    return next(
        (each for each in every if np.array_equal(structure, generate_binary_structure(structure.ndim, each))), None
    )
