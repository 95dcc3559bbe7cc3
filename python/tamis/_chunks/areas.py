"""`label` and `fill_holes`. Each chunk is labelled twice: for its seams, and again once those are joined."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._arguments import PerAxis
from .._pointwise import where
from .._region_call import Function, check_room
from .._regions import label as label_whole
from .passes import Chunked, Grid, on_host, per_image
from .seams import Rim, Seams


def _labeller(function: Function, **options: Any) -> Callable[[Any], Any]:
    return lambda chunk: label_whole(chunk, **options, **function.layout_of_one())[0]


def _looked_up(table: Any, labels: Any) -> Any:
    return np.asarray(table, like=labels)[labels]


def _new_in_rows(labels: Any) -> Any:
    """How many labels have their first pixel in each row."""
    greatest = on_host(labels.max(axis=-1))
    return np.diff(np.maximum.accumulate(greatest.ravel()), prepend=0).reshape(greatest.shape)


class _Numbering:
    """From the labels of a chunk to those of the whole image.

    The labels of all chunks are first given *ranks*, in the order of their first pixels. That takes only a count for
    each row of each chunk. An area keeps the least of its ranks, and the gaps that the others leave are closed.
    """

    def __init__(self, surveys: Sequence[tuple[Rim, Any]], grid: Grid, connectivity: int) -> None:
        self.grid = grid
        self.new = np.empty((*grid.shape[:-1], grid.counts[-1]), np.int64)
        for place, (_, new) in zip(grid.places(), surveys, strict=True):
            self.new[self._rows(place)] = new
        self.so_far = self.new.cumsum().reshape(self.new.shape)

        seams = Seams([rim for rim, _ in surveys], grid, connectivity)
        ranks = np.concatenate([self._ranks(place, rim.labels) for place, rim in seams.rims.items()])
        least = ranks.copy()
        np.minimum.at(least, seams.areas, ranks)
        least = least[seams.areas]
        is_gap = least < ranks
        self.gaps, order = np.unique(ranks[is_gap], return_index=True)
        self.instead = least[is_gap][order]
        self.count = self.new.sum() - len(self.gaps)

    def table(self, place: PerAxis) -> Any:
        """The number for each of a chunk's own labels, from 0."""
        ranks = self._ranks(place, np.arange(self.new[self._rows(place)].sum() + 1))
        below = np.searchsorted(self.gaps, ranks)
        is_gap = np.searchsorted(self.gaps, ranks, "right") > below
        ranks[is_gap] = self.instead[below[is_gap]]
        return ranks - np.searchsorted(self.gaps, ranks)

    def _rows(self, place: PerAxis) -> tuple[Any, ...]:
        return *self.grid.slices(place)[:-1], place[-1]

    def _ranks(self, place: PerAxis, labels: Any) -> Any:
        in_chunk, in_image = self.new[self._rows(place)].cumsum(), self.so_far[self._rows(place)].ravel()
        return np.where(labels > 0, labels + (in_image - in_chunk)[np.searchsorted(in_chunk, labels)], 0)


def label(function: Function, image: Any, arguments: Sequence[Any], sample: Any) -> tuple[Any, Any]:
    """`sample` is of the labels' kind and dtype."""
    connectivity, range, by_value = arguments
    labels_of = _labeller(function, connectivity=connectivity, range=range, by_value=by_value)
    chunked = Chunked([image], function.axes)
    grid = chunked.grid

    def survey(_: PerAxis, chunk: Any) -> tuple[Rim, Any]:
        labels = labels_of(chunk)
        return Rim(labels, chunk if by_value else None), _new_in_rows(labels)

    def merge(surveys: Sequence[tuple[Rim, Any]]) -> _Numbering:
        numbering = _Numbering(surveys, grid, connectivity)
        check_room("label", numbering.count, sample.dtype.name)
        return numbering

    def finish(place: PerAxis, chunk: Any, numbering: _Numbering) -> Any:
        return _looked_up(numbering.table(place).astype(sample.dtype), labels_of(chunk))

    summary = chunked.summary(survey, merge)
    return chunked.after(summary).images(finish, sample), per_image(lambda each: each.count, [summary], np.int64)


def fill_holes(function: Function, image: Any, arguments: Sequence[Any], sample: Any) -> Any:
    """`sample` is of the result's kind and dtype."""
    connectivity, range, max_area = arguments
    labels_of, most = _labeller(function, connectivity=connectivity), np.inf if max_area is None else max_area
    chunked = Chunked([image], function.axes)
    grid = chunked.grid

    def background(chunk: Any) -> tuple[Any, Any]:
        """Its labels, and the area of each from 0."""
        labels = labels_of(where(chunk, 0, 1, range=range, dtype=bool, threads=function.threads))
        areas = np.zeros(int(labels.max()) + 1) if max_area is None else on_host(np.bincount(labels.ravel()))
        areas[0] = 0  # The foreground is never too large.
        return labels, areas

    def survey(_: PerAxis, chunk: Any) -> tuple[Rim, Any]:
        labels, areas = background(chunk)
        rim = Rim(labels)
        return rim, areas[rim.labels]

    def merge(surveys: Sequence[tuple[Rim, Any]]) -> dict[PerAxis, Any]:
        """For each chunk, the labels on its rim that stay open."""
        seams = Seams([rim for rim, _ in surveys], grid, connectivity)
        is_open = np.bincount(seams.areas, np.concatenate([areas for _, areas in surveys])) > most
        is_open[seams.areas[seams.on_the_edge()]] = True
        is_open[0] = False
        return {place: seams.rims[place].labels[each] for place, each in seams.split(is_open[seams.areas]).items()}

    def finish(place: PerAxis, chunk: Any, staying_open: dict[PerAxis, Any]) -> Any:
        labels, areas = background(chunk)
        filled = areas <= most
        filled[staying_open[place]] = False
        return _looked_up(filled.astype(sample.dtype), labels)

    return chunked.after(chunked.summary(survey, merge)).images(finish, sample)
