"""Finds which of the areas that chunks have labelled on their own are one area of the whole image."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .passes import Grid, on_host


def _faces(chunk: Any) -> list[Any]:
    """The first and the last along each axis in turn."""
    return [on_host(chunk[(slice(None),) * axis + (end,)].copy()) for axis in range(chunk.ndim) for end in (0, -1)]


class Rim:
    """What a chunk shows its neighbours: the `labels` on its faces, rising from 0, and `faces` of indices into them."""

    def __init__(self, labels: Any, samples: Any = None) -> None:
        """With `samples`, areas join only where those are equal."""
        faces = _faces(labels)
        self.labels = np.unique(np.concatenate([[0], *(face.ravel() for face in faces)]))
        index_type = np.min_scalar_type(len(self.labels))
        self.faces = [np.searchsorted(self.labels, face).astype(index_type) for face in faces]
        self.samples = [] if samples is None else _faces(samples)


class Seams:
    """Lists the labels of all rims in turn, as *pieces*. `areas` has for each the first piece that it is joined to."""

    def __init__(self, rims: Sequence[Rim], grid: Grid, connectivity: int) -> None:
        self.grid = grid
        self.rims = dict(zip(grid.places(), rims, strict=True))
        *starts, count = itertools.accumulate((len(rim.labels) for rim in rims), initial=0)
        self.starts = dict(zip(grid.places(), starts, strict=True))
        pairs = [
            pairs
            for axis, chunks in enumerate(grid.counts)
            for index in range(1, chunks)
            for pairs in self._touching(axis, index, connectivity)
        ]
        self.areas = _least_joined(count, *np.concatenate([np.empty((2, 0), np.int64), *pairs], axis=1))

    def on_the_edge(self) -> Any:
        """The pieces that have a pixel on the whole image's edge, and the first piece, which is no area."""
        ends = [(axis, end * (count - 1), end) for axis, count in enumerate(self.grid.counts) for end in (0, 1)]
        return np.concatenate([np.unique(self._plane(*end)[0]) for end in ends])

    def split(self, values: Any) -> dict[tuple[int, ...], Any]:
        """From a value for each piece, those of each chunk."""
        return {place: values[start : start + len(self.rims[place].labels)] for place, start in self.starts.items()}

    def _plane(self, axis: int, index: int, end: int) -> tuple[Any, Any]:
        """The pieces, or 0, and any samples, at one end of all the chunks that have `index` along `axis`."""
        shape, face = _without(self.grid.shape, axis), 2 * axis + end
        model = next(iter(self.rims.values())).samples
        pieces, samples = np.empty(shape, np.int64), np.empty(shape, model[0].dtype) if model else None
        for others in np.ndindex(_without(self.grid.counts, axis)):
            place = (*others[:axis], index, *others[axis:])
            rim, part = self.rims[place], _without(self.grid.slices(place), axis)
            pieces[part] = np.where(rim.faces[face] > 0, rim.faces[face] + np.int64(self.starts[place]), 0)
            if samples is not None:
                samples[part] = rim.samples[face]
        return pieces, samples

    def _touching(self, axis: int, index: int, connectivity: int) -> Iterator[Any]:
        """Pairs of pieces that are neighbours across the seam before `index`, in two rows."""
        (before, these), (after, those) = self._plane(axis, index - 1, 1), self._plane(axis, index, 0)
        for step in itertools.product((-1, 0, 1), repeat=before.ndim):
            if np.count_nonzero(step) >= connectivity:
                continue
            here, there = (tuple([_SHIFTED[sign * each] for each in step]) for sign in (1, -1))
            joined = (before[here] > 0) & (after[there] > 0)
            if these is not None:
                a, b = these[here], those[there]
                joined &= (a == b) | ((a != a) & (b != b))
            pairs = np.stack([before[here][joined], after[there][joined]])
            yield pairs[:, np.diff(pairs, prepend=0).any(axis=0)]  # Most repeat the one before.


_SHIFTED = {-1: slice(1, None), 0: slice(None), 1: slice(-1)}


def _without(entries: tuple[Any, ...], axis: int) -> tuple[Any, ...]:
    return entries[:axis] + entries[axis + 1 :]


def _least_joined(count: int, first: Any, second: Any) -> Any:
    """For each of `count` nodes, the least that a chain of the pairs leads to."""
    least = np.arange(count)
    while len(first):
        np.minimum.at(least, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(further := least[least], least):
            least = further
        first, second = least[first], least[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return least
