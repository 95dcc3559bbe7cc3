"""Passes over the chunks of an image: some that sum them up, and later ones that use the summaries."""
# mypy: allow-untyped-calls

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import dask
import numpy as np
from dask.array import Array
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, List, Task, TaskRef

from .._arguments import PerAxis, at_least
from .copies import GATE, SUMMARY, Copies, gate, has_prefix, new_name, waiting

_IN_FLIGHT = "tamis.chunks-in-flight"


def on_host(array: Any) -> Any:
    """From a NumPy or CuPy array."""
    return array.get() if hasattr(array, "get") else array


@dataclass(frozen=True)
class Grid:
    """How one image is cut. A chunk's place is its index along each axis."""

    edges: tuple[PerAxis, ...]

    @property
    def shape(self) -> PerAxis:
        return tuple([edges[-1] for edges in self.edges])

    @property
    def counts(self) -> PerAxis:
        return tuple([len(edges) - 1 for edges in self.edges])

    def places(self) -> Iterator[PerAxis]:
        return np.ndindex(self.counts)

    def slices(self, place: PerAxis) -> tuple[slice, ...]:
        return tuple([slice(*edges[index : index + 2]) for edges, index in zip(self.edges, place, strict=True)])


class Chunked:
    """Arrays of one shape, as a batch of images that are cut alike. Any axes beyond the first array's stay whole.

    A pass calls a function with a chunk's place, that chunk of each array, and any summaries of its image. A summary is
    a Dask array of the batch's shape, each of whose chunks is one object.
    """

    def __init__(self, arrays: Sequence[Any], axes: PerAxis) -> None:
        first = arrays[0]
        self.chunks = first.chunks
        self.order = [*(axis for axis in range(first.ndim) if axis not in axes), *axes]
        self.batch = tuple([first.shape[axis] for axis in self.order[: -len(axes)]])
        lengths = [tuple(filter(None, first.chunks[axis])) or (0,) for axis in axes]
        self.grid = Grid(tuple(map(_edges, lengths)))
        of_batch = (_edges(first.chunks[axis]) for axis in self.order[: -len(axes)])
        self.groups = [[range(*ends) for ends in itertools.pairwise(edges)] for edges in of_batch]
        self.arrays = []
        for array in arrays:
            beyond = range(first.ndim, array.ndim)
            chunks = (*(1 for _ in self.batch), *lengths, *(-1 for _ in beyond))
            self.arrays.append(array.transpose([*self.order, *beyond]).rechunk(chunks))
        self.summaries: list[Any] = []

    def after(self, summary: Any) -> Self:
        """The same arrays for a later pass, which is also given `summary`."""
        later = copy.copy(self)
        later.summaries = [summary]
        return later

    def summary(self, survey: Callable[..., Any], merge: Callable[..., Any], at_once: int | None = None) -> Any:
        """For each image, `merge` of a list of `survey`'s results, in the order of their places.

        It takes them all, or else a few `at_once`, and its own results in turn.
        """
        name, parts, done = new_name(SUMMARY), new_name("tamis-survey"), new_name("tamis-done")
        reader, in_flight = (
            _Reader(self.arrays, self.summaries),
            at_least(1, _IN_FLIGHT, dask.config.get(_IN_FLIGHT, 64)),
        )
        # A chain of gates counts the chunks that are done. It leads Dask to take them in order, which soon releases
        # those in a halo, and it keeps the reading of copies from running far ahead.
        chain: list[Any] = []
        surveys = {}
        for index, place in self._visits():
            chunks = reader.chunks((*index, *place), chain[-in_flight].key if len(chain) >= in_flight else None)
            task = surveys[index, place] = self._task((parts, *index, *place), survey, index, place, chunks)
            chain.append(gate((done, len(chain)), [each.key for each in (task, *chain[-1:])]))

        tasks = [*surveys.values(), *chain]
        for index in np.ndindex(self.batch):
            level = [surveys[index, place] for place in self.grid.places()]
            while at_once is not None and len(level) > at_once:
                groups = [level[start : start + at_once] for start in range(0, len(level), at_once)]
                level = [_merging((f"merge-{parts}", len(tasks) + n), merge, each) for n, each in enumerate(groups)]
                tasks += level
            tasks.append(waiting((name, *index), _merging(None, merge, level), chain[-1].key))
        return reader.array(name, tasks, _ones(self.batch), np.empty((), object))

    def images(self, finish: Callable[..., Any], sample: Any) -> Any:
        """The chunks that `finish` makes, with the caller's axes and cuts. `sample` is of their kind and dtype."""
        name, reader, tasks = new_name("tamis-finish"), _Reader(self.arrays, self.summaries), []
        for index, place in self._visits():
            task = self._task(None, finish, index, place, reader.chunks((*index, *place)))
            tasks.append(Task((name, *index, *place), _in_batch, task, len(index)))
        images = reader.array(name, tasks, self.arrays[0].chunks, sample)
        return images.transpose(np.argsort(self.order).tolist()).rechunk(self.chunks)

    def _visits(self) -> Iterator[tuple[PerAxis, PerAxis]]:
        """Each image's index with each place. Images that came in one chunk are visited together."""
        for group, place in itertools.product(itertools.product(*self.groups), self.grid.places()):
            yield from ((index, place) for index in itertools.product(*group))

    def _task(
        self, key: Any, function: Callable[..., Any], index: PerAxis, place: PerAxis, chunks: Sequence[Any]
    ) -> Any:
        summaries = (TaskRef((each.name, *index)) for each in self.summaries)
        return Task(key, _on_chunks, function, place, len(index), List(*map(TaskRef, chunks)), *summaries)


class _Reader:
    """Gives one pass the chunks of some arrays. They are copies if an earlier pass may have read them.

    That is so if the pass is `after` some small arrays, or if one of its arrays may have been made from the other.
    """

    def __init__(self, arrays: Sequence[Any], after: Sequence[Any]) -> None:
        self.arrays, self.inputs = arrays, [*arrays, *after]
        graph = HighLevelGraph.merge(*(array.dask for array in arrays))
        self.awaited = [key for each in after for key in _keys(each)]
        if len(arrays) > 1:
            self.awaited += [key for key in graph if has_prefix(key, SUMMARY)]
        self.copies, self.gate = Copies(graph) if self.awaited else None, new_name(GATE)

    def chunks(self, index: PerAxis, later_gate: Any = None) -> list[Any]:
        keys = [(array.name, *index, *(0,) * (array.ndim - len(index))) for array in self.arrays]
        return keys if self.copies is None else [self.copies.add(key, later_gate or self.gate) for key in keys]

    def array(self, name: str, tasks: Sequence[Any], chunks: Any, sample: Any) -> Any:
        """The result of the pass."""
        if self.copies is None:
            return _array(name, tasks, self.inputs, chunks, sample)
        array = _array(
            name, [*tasks, *self.copies.tasks.values(), gate(self.gate, self.awaited)], self.inputs, chunks, sample
        )
        used = self.copies.shared.union(self.awaited)
        sources = {each for each, layer in array.dask.layers.items() if not used.isdisjoint(layer.get_output_keys())}
        array.dask.dependencies[name] |= sources
        return array


def read_after(array: Any, small: Any) -> Any:
    """`array`, made anew once all of `small` is there."""
    name, reader = new_name("tamis-copy"), _Reader([array], [small])
    tasks = [Alias((name, *index), *reader.chunks(index)) for index in np.ndindex(array.numblocks)]
    return reader.array(name, tasks, array.chunks, array._meta)


def per_image(function: Callable[..., Any], summaries: Sequence[Any], dtype: Any, shape: PerAxis = ()) -> Any:
    """The array of what `function` makes of each image's summaries, which has `shape`."""
    name, batch, tasks = new_name(SUMMARY), summaries[0].shape, []
    for index in np.ndindex(batch):
        value = Task(None, function, *(TaskRef((each.name, *index)) for each in summaries))
        tasks.append(Task((name, *index, *(0 for _ in shape)), _in_batch, value, len(index)))
    return _array(name, tasks, summaries, (*_ones(batch), *((length,) for length in shape)), np.empty((), dtype))


def gathered(function: Callable[..., Any], summaries: Sequence[Any]) -> Any:
    """A summary with no axes: `function` of a list of all the chunks of `summaries`."""
    name = new_name(SUMMARY)
    keys = [key for each in summaries if each.size for key in _keys(each)]
    return _array(name, [Task((name,), function, List(*map(TaskRef, keys)))], summaries, (), np.empty((), object))


def entry(summary: Any, key: str, length: float, dtype: Any) -> Any:
    """The 1-D array under `key` in a dict that was `gathered`. Its length may be NaN."""
    name = new_name("tamis-column")
    task = Task((name, 0), dict.__getitem__, TaskRef((summary.name,)), key)
    return _array(name, [task], [summary], ((length,),), np.empty((), dtype))


def _edges(lengths: PerAxis) -> PerAxis:
    return 0, *itertools.accumulate(lengths)


def _keys(array: Any) -> list[Any]:
    return [(array.name, *index) for index in np.ndindex(array.numblocks)]


def _ones(shape: PerAxis) -> tuple[PerAxis, ...]:
    return tuple([(1,) * length or (0,) for length in shape])


def _array(name: str, tasks: Sequence[Any], inputs: Sequence[Any], chunks: Any, sample: Any) -> Any:
    graph = HighLevelGraph.from_collections(name, {task.key: task for task in tasks}, inputs)
    return Array(graph, name, chunks, meta=sample)


def _merging(key: Any, merge: Callable[..., Any], tasks: Sequence[Any]) -> Any:
    return Task(key, merge, List(*(TaskRef(task.key) for task in tasks)))


def _on_chunks(function: Callable[..., Any], place: PerAxis, batch_axes: int, chunks: Any, *summaries: Any) -> Any:
    return function(place, *(chunk[(0,) * batch_axes] for chunk in chunks), *summaries)


def _in_batch(array: Any, batch_axes: int) -> Any:
    return array[(None,) * batch_axes]
