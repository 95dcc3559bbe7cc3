"""Runs the library's functions on regions. They have no window, and some give a few numbers for each image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from . import _core
from ._arguments import Layout, PerAxis, dtype_of, ndim_of, value_range, whole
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

    def __call__(self, images: Mapping[str, Any], arguments: Sequence[Any], dtype: Any, out: Any) -> Any:
        """The result of a function whose only output is an image."""
        call = Call(self, images, arguments)
        target = call.image(dtype, out)
        call.run(target.core)
        return target.result()


class Call:
    """A function with its arguments and inputs, which makes the outputs and runs."""

    def __init__(self, function: Function, images: Mapping[str, Any], arguments: Sequence[Any]) -> None:
        """`images` has the binding's inputs, of one shape, by their parameters' names. One that is not given is None."""
        library = common_library({name: image for name, image in images.items() if image is not None})
        (lead, first), *others = images.items()
        self.function = function
        self.source = source = InputImage(
            first, function.axes, function.channel_axis, function.interleave, in_order=function.in_order
        )
        if function.interleave and not source.interleaved:
            raise ValueError(f"{function.name} needs at least one channel, along channel_axis")
        self.shape = tuple([source.array.shape[source.order.index(axis)] for axis in range(source.array.ndim)])
        self.inputs: list[_core.Array | None] = [source.core]
        for name, image in others:
            array = None if image is None else library.adopt(image)
            if array is not None and tuple(array.shape) != self.shape:
                raise ValueError(f"{name} has the shape {tuple(array.shape)} but {lead} has {self.shape}")
            self.inputs.append(None if array is None else source.companion(name, array))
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
        self.source.run(self.filter, outputs, shared_options({"threads": self.function.threads}), tuple(self.inputs))

    def numbers(self, row: OutputImage) -> Any:
        """What was written to a `row`, with the image's other axes and then one along the row."""
        source, others = self.source, self.function.others(len(self.shape))
        filtered = source.order[source.batch_axes : source.batch_axes + source.count]
        numbers = source.library.permute(row.result(), [*others, *filtered])
        return numbers[(..., *(0,) * (source.count - 1), slice(None))]

    def number(self, row: OutputImage) -> Any:
        """The same without the last axis. For one NumPy image it is a scalar."""
        return self.numbers(row)[..., 0][()]
