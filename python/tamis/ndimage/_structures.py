"""The neighbourhoods of binary morphology and of labels."""

import functools
import operator
from typing import Any

import numpy as np


def generate_binary_structure(rank: int, connectivity: int) -> Any:
    """The cells of a 3x3 window, in `rank` axes, that are off its centre along at most `connectivity` of them."""
    return structure_of(max(operator.index(rank), 0), int(max(connectivity, 1))).copy()


@functools.lru_cache
def structure_of(rank: int, connectivity: int) -> Any:
    """The same array each time, which must not be changed."""
    return np.asarray((np.indices((3,) * rank) != 1).sum(axis=0) <= connectivity)


def connectivity_of(structure: Any) -> int | None:
    """That which generates it, if one does."""
    every = range(1, structure.ndim + 1)
    return next((each for each in every if np.array_equal(structure, structure_of(structure.ndim, each))), None)
