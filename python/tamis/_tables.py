"""The measurements of labels as the library writes them, and as the columns of a table.

`Tables` has an array for each property. Its axes are the batch, the image's channels, the labels from 1, and the
entries: the percentiles, a point's (x, y, z), or a box's corner and then its size.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from . import _core
from ._arguments import RealPerAxis
from ._images import InputImage
from ._libraries import common_library, library_of
from ._region_call import Call, Function

Tables = dict[str, Any]

OfShape = Literal["area", "box", "centroid"]
OfSamples = Literal[
    "count", "sum", "mean", "variance", "minimum", "maximum", "minimum_at", "maximum_at", "weighted_centroid"
]
OF_SHAPE: tuple[str, ...] = get_args(OfShape)
OF_SAMPLES: tuple[str, ...] = get_args(OfSamples)

_PLACES = (*OF_SHAPE, *OF_SAMPLES[1:], "percentiles", "count")  # Of the binding's outputs.
_POINTS = ("centroid", "minimum_at", "maximum_at", "weighted_centroid")


def lines_up_to(greatest: int, pixels: int) -> int:
    """Refuses labels so sparse that their table would be huge and nearly empty."""
    if greatest > max(pixels, 2**24):
        raise ValueError(
            f"the greatest label is {greatest}, and the table would have as many lines; "
            "relabel first, or give max_labels"
        )
    return max(greatest, 0)


@dataclass(frozen=True)
class Measurement:
    """What one call of `measure` asks for."""

    function: Function
    properties: Sequence[str]
    spacing: RealPerAxis
    percentiles: Sequence[float] = ()
    has_channels: bool = False
    """The image has an axis for them, after all those of the labels."""

    def tables(self, labels: Any, image: Any, lines: int, dtypes: Mapping[str, str] | None = None) -> Tables:
        """For the labels from 1 to `lines`. `dtypes` has any that are not to be the library's choice."""
        images = {"labels": labels, "image": None if self.has_channels else image}
        call = Call(self.function, images, (self.spacing, list(self.percentiles)))
        source, channels = call.source, 1
        if self.has_channels:
            common_library({"labels": labels, "image": image})
            samples = InputImage(image, self.function.axes, -1, interleave=True, in_order=True)
            if not samples.interleaved:
                raise ValueError("measure needs at least one channel, along channel_axis")
            call.inputs[1], channels = samples.core, samples.array.shape[-1]

        library, batch, one_slice = source.library, source.array.shape[: source.batch_axes], (1,) * (source.count - 2)
        tables: Tables = {}
        outputs: list[_core.Array | None] = [None] * len(_PLACES)
        for name in self.properties:
            place = _PLACES.index(name)
            shape = (*batch, *one_slice, 1 if name in OF_SHAPE else channels, lines, self._entries(name))
            tables[name] = library.empty(shape, (dtypes or {}).get(name) or call.default_dtype(place), source.array)
            outputs[place] = library.to_core(tables[name])
        call.run(*outputs)
        tables = {name: library.give_back(table, labels) for name, table in tables.items()}
        return {name: table[..., 0, :, :, :] for name, table in tables.items()} if one_slice else tables

    def _entries(self, name: str) -> int:
        count = len(self.spacing)
        return {"box": 2 * count, "percentiles": len(self.percentiles)}.get(name, count if name in _POINTS else 1)

    def columns(self, tables: Tables) -> dict[str, Any]:
        """Each has a line for every label of every image."""
        first = next(iter(tables.values()))
        *batch, _, lines, _ = first.shape
        columns = self._keys(first, batch, lines)
        for name, table in tables.items():
            suffixed = self.has_channels and name not in OF_SHAPE
            for (key, values), channel in itertools.product(self._split(name, table), range(table.shape[-3])):
                columns[f"{key}-{channel}" if suffixed else key] = values[..., channel, :].reshape(-1)
        return columns

    def _keys(self, like: Any, batch: Sequence[int], lines: int) -> dict[str, Any]:
        """The columns that say which image and which label a line is about."""
        library = library_of(like)
        line = library.give_back(library.arange(math.prod(batch) * lines, "int64", like), like)
        keys = {}
        for index, axis in enumerate(self.function.others(len(batch) + len(self.spacing))):
            keys[f"batch-{axis}"] = line // (math.prod(batch[index + 1 :]) * lines) % batch[index]
        return keys | {"label": line % lines + 1}

    def _split(self, name: str, table: Any) -> list[tuple[str, Any]]:
        """A property's entries by their names, with points in the caller's order of axes."""
        entries, count = [table[..., entry] for entry in range(table.shape[-1])], len(self.spacing)
        if name == "percentiles":
            names = (f"percentile_{np.format_float_positional(percent, trim='-')}" for percent in self.percentiles)
            return list(zip(names, entries, strict=True))
        if name == "box":
            starts, lengths = entries[:count][::-1], entries[count:][::-1]
            entries = starts + [start + length for start, length in zip(starts, lengths, strict=True)]
        elif name in _POINTS:
            entries.reverse()
        else:
            return [(name, entries[0])]
        return [(f"{name}-{index}", entry) for index, entry in enumerate(entries)]
