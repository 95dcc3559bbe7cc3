"""Runs the library's functions on regions. They have no window, and some give a few numbers for each image."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from . import _core, _dask
from ._arguments import Layout, PerAxis, dtype_of, ndim_of, shape_of, value_range, whole
from ._axes import filtered_count, image_axes
from ._dtypes import output_dtype
from ._images import InputImage, OutputImage
from ._libraries import DTYPES, common_library
from ._options import refuse_unknown, shared_options

Values = float | tuple[float, float]

# What SciPy and scikit-image call the options.
_HINTS = {
    "structure": "use connectivity",
    "footprint": "use connectivity",
    "output": "use out",
    "in_place": "use out",
    "return_num": "the count is always returned",
    "method": "use by_erosion",
    "nbins": "histogram takes bins",
    "intensity_image": "use image",
}

_WHY_NOT_IN_CHUNKS = {
    "relabel": "a label's new number depends on every chunk",
    "remove_small": "an area may go on in any other chunk",
    "clear_border": "an area may reach the edge through any other chunk",
    **dict.fromkeys(
        ("flood", "flood_fill", "reconstruct", "local_maxima", "watershed"),
        "a path may go back and forth between any chunks",
    ),
}


def greatest_label(dtype: str) -> float:
    """The library refuses floats."""
    return np.iinfo(dtype).max if "int" in dtype else 1 if dtype == "bool" else math.inf


def check_room(function: str, count: int, dtype: str) -> None:
    if count > (most := greatest_label(dtype)):
        raise TypeError(f"{function}: there are {count} labels, but {dtype} holds only {most}; use a wider dtype")


def check_shapes(images: Mapping[str, Any]) -> None:
    (lead, shape), *others = ((name, shape_of(image)) for name, image in images.items() if image is not None)
    for name, other in others:
        if other != shape:
            raise ValueError(f"{name} has the shape {other} but {lead} has {shape}")


def checked_connectivity(connectivity: int) -> int:
    return whole("connectivity", connectivity, 32)


def checked_range(range: Values | None, image: Any) -> list[float] | None:
    """A list, since a tuple among a volume's arguments has an entry for each axis."""
    return None if range is None else list(value_range("range", range, dtype_of(image)))


@dataclass(frozen=True)
class Function:
    """A function by its name in `_core.filters`, and how it takes the arrays of one call."""

    name: str
    axes: PerAxis
    channel_axis: int | None = None
    threads: int = 0
    interleave: bool | None = False
    """As for `InputImage`. Without it, channels are a batch."""
    in_order: bool = False
    """Its result depends on which pixel comes first, so the order of a volume in memory must not count."""
    merges_channels: bool = False
    missing: float | None = None

    @classmethod
    def on(cls, name: str, image: Any, layout: Layout, *per_axis: Any, **manner: Any) -> Self:
        """`per_axis` are the arguments that make the image a volume if they have three entries.

        `manner` has the fields from `interleave` on.
        """
        refuse_unknown(name, layout, Layout.__annotations__, _HINTS)
        count = filtered_count(image, layout, *per_axis)
        axes, channel_axis = image_axes(ndim_of(image), layout.get("axes"), layout.get("channel_axis"), count)
        return cls(name, axes, channel_axis, whole("threads", layout.get("threads", 0), 32), **manner)

    def others(self, ndim: int) -> list[int]:
        """The axes of the batch and the channels."""
        return [axis for axis in range(ndim) if axis not in self.axes]

    def of_one(self) -> Self:
        """The same for one image that has no other axes."""
        return replace(self, axes=tuple(range(len(self.axes))), channel_axis=None)

    def layout_of_one(self) -> Layout:
        return {"axes": self.of_one().axes, "threads": self.threads}

    def __call__(self, images: Mapping[str, Any], arguments: Sequence[Any], dtype: Any, out: Any) -> Any:
        """The result of a function whose only output is an image."""
        if not any(map(_dask.is_lazy, images.values())):
            call = Call(self, images, arguments)
            target = call.image(dtype, out)
            call.run(target.core)
            return target.result()

        _dask.refuse_out(out)
        absent, names = dict.fromkeys(images), [name for name, image in images.items() if image is not None]
        arrays = _dask.all_lazy([images[name] for name in names])
        check_shapes(dict(zip(names, arrays, strict=True)))

        def named(blocks: Sequence[Any]) -> dict[str, Any]:
            return absent | dict(zip(names, blocks, strict=True))

        sample = Call(self, named(list(map(self.sample, arrays))), arguments).image(dtype, None).result()
        return self.by_whole_images(lambda *blocks: (self(named(blocks), arguments, dtype, None),), arrays, [sample])[0]

    # The rest is for Dask arrays.

    def sample(self, image: Any) -> Any:
        """A chunk with no pixels."""
        return _dask.empty_block(image, self.axes, self.channel_axis)

    def spans_chunks(self, image: Any) -> bool:
        if not _dask.is_lazy(image):
            return False
        (image,) = _dask.all_lazy([image])
        return 0 not in image.shape and any(image.numblocks[axis] > 1 for axis in self.axes)

    def refuse_chunks(self, images: Sequence[Any], why: str) -> None:
        if any(map(self.spans_chunks, images)):
            whole = dict.fromkeys(self.axes, -1)
            raise ValueError(f"{self.name} needs whole images in each chunk, since {why}; use rechunk({whole})")

    def by_whole_images(
        self, compute: Callable[..., tuple[Any, ...]], images: Sequence[Any], samples: Sequence[Any] | None = None
    ) -> tuple[Any, ...]:
        """The results of `compute`, which are images or numbers for each. `samples` are those of a `sample`."""
        if self.name in _WHY_NOT_IN_CHUNKS:
            self.refuse_chunks(images, _WHY_NOT_IN_CHUNKS[self.name])
        ndim, joint = images[0].ndim, (self.channel_axis,) if self.interleave and self.channel_axis is not None else ()
        of_pixels = tuple([axis for axis in range(ndim) if not (self.merges_channels and axis in joint)])
        samples = samples or compute(*map(self.sample, images))
        results = [(sample, of_pixels if 0 in sample.shape else tuple(self.others(ndim))) for sample in samples]
        return tuple(_dask.by_whole_images(compute, images, self.axes + joint, results))


class Call:
    """A function with its arguments and inputs, which makes the outputs and runs."""

    def __init__(self, function: Function, images: Mapping[str, Any], arguments: Sequence[Any]) -> None:
        """`images` has the binding's inputs, of one shape, by their parameters' names; None if not given."""
        library = common_library({name: image for name, image in images.items() if image is not None})
        (_, first), *others = images.items()
        self.function = function
        self.source = source = InputImage(
            first, function.axes, function.channel_axis, function.interleave, in_order=function.in_order
        )
        if function.interleave and not source.interleaved:
            raise ValueError(f"{function.name} needs at least one channel, along channel_axis")
        if others:
            check_shapes(images)
        self.inputs = [
            source.core,
            *(x if x is None else source.companion(name, library.adopt(x)) for name, x in others),
        ]
        self.filter = source.filter(function.name, arguments)

    def default_dtype(self, place: int = 0) -> str:
        return DTYPES[self.filter.result_type(tuple(self.inputs), place)]

    def image(self, dtype: Any, out: Any) -> OutputImage:
        """The first output."""
        layout, shape = self.source, self.source.array.shape
        if self.function.merges_channels:
            layout, shape = layout.without_channels(), shape[:-1]
        return OutputImage(layout, shape, output_dtype(self.default_dtype(), dtype, out), out)

    def row(self, dtype: str, length: int = 1) -> OutputImage:
        """An output of `length` numbers for each image and channel."""
        source = self.source
        shape = list(source.array.shape)
        shape[source.batch_axes : source.batch_axes + source.count] = [1] * (source.count - 1) + [length]
        return OutputImage(source, shape, dtype)

    def run(self, *outputs: _core.Array | None) -> None:
        options: dict[str, Any] = {"threads": self.function.threads} if self.function.threads else {}
        if self.function.missing is not None:
            options["missing"] = self.function.missing
        self.source.run(self.filter, outputs, shared_options(options), tuple(self.inputs))

    def numbers(self, row: OutputImage) -> Any:
        """What was written to a `row`, with the image's other axes and then one along the row."""
        source, others = self.source, self.function.others(self.source.array.ndim)
        filtered = source.order[source.batch_axes : source.batch_axes + source.count]
        numbers = source.library.permute(row.result(), [*others, *filtered])
        return numbers[(..., *(0,) * (source.count - 1), slice(None))]

    def number(self, row: OutputImage) -> Any:
        """The same without the last axis. For one NumPy image it is a scalar."""
        return self.numbers(row)[..., 0][()]
