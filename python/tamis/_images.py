"""A filter's input and output arrays, of any library, with their axes in the order that the C++ library wants."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

from . import _core
from ._arguments import Cells, PerAxis, Region
from ._axes import Part, image_axes, part_of, reordered
from ._dtypes import image_dtype
from ._layouts import image_layouts, volume_layouts
from ._libraries import library_of
from ._options import shared_options

_PLAIN = [0, 1]


def _in_order(argument: Any, zyx: PerAxis) -> Any:
    if isinstance(argument, Cells):
        return argument.permuted(zyx)
    return reordered(argument, zyx) if isinstance(argument, tuple) else argument


class InputImage:
    """An image whose axes are the batch, slices if it is a volume, rows, columns, and channels if they are interleaved.

    That takes no copy if the columns, or the channels within them, are adjacent in memory. A volume's three axes are
    taken in the order that they have in memory, so any of them may be the columns. `zyx` says which of the caller's
    filtered axes are then the library's z, y and x; it is None for an image.
    """

    batch_axes = 0
    zyx: PerAxis | None = None
    companions: tuple[Any, ...] = ()
    reordered_arguments: tuple[Any, ...] = ()  # A filter refers to the memory of its cells, and does not keep it.

    def __init__(
        self,
        image: Any,
        axes: PerAxis | None,
        channel_axis: int | None,
        interleave: bool | None = None,
        count: int = 2,
        in_order: bool = False,
    ) -> None:
        """`interleave` insists on one layout of the channels, and `in_order` on the caller's order of a volume's axes.

        Without `axes`, `count` says how many are filtered.
        """
        self.original = image
        self.library = library = library_of(image)
        array = library.adopt(image)
        self.dtype = image_dtype(array)
        if self.dtype == "bool":
            array = library.as_bits(array)
        filtered, channel = image_axes(array.ndim, axes, channel_axis, count)
        self.count = count = len(filtered)
        if array.ndim == 2 and filtered[0] == 0:  # The usual case, in half the time.
            self.order, self.interleaved, self.array, self.core = _PLAIN, False, array, library.to_core(array)
            if self.core.fits(False, 2):
                return
        if 0 in array.shape and (not interleave or channel is None or array.shape[channel] == 0):
            interleave = False  # The library takes an empty batch, but not an image of no channels.
        if count == 2 or in_order:
            self.zyx = None if count == 2 else (0, 1, 2)
            layouts = image_layouts(array.ndim, filtered, channel, interleave)
        else:
            strides = library.to_core(array).strides
            self.zyx, layouts = volume_layouts(array.shape, strides, filtered, channel, interleave)
        for self.order, self.interleaved in layouts:  # noqa: B020
            self.array = self.arranged(array)
            self.core = library.to_core(self.array)
            if self.core.fits(self.interleaved, count):
                break
        else:
            self.order, self.interleaved = layouts[0]
            self.array = library.dense(self.arranged(array), self.dtype)
            self.core = library.to_core(self.array)
        self.batch_axes = array.ndim - count - self.interleaved

    def filter(self, name: str, arguments: Sequence[Any]) -> _core.Filter:
        """The filter of that name for this image. For a volume, a tuple in `arguments` has an entry for each axis."""
        if self.zyx is None:
            return _core.filters[name](*arguments)
        if self.zyx != (0, 1, 2):
            arguments = [_in_order(argument, self.zyx) for argument in arguments]
            self.reordered_arguments += tuple(arguments)
        return _core.volume_filters[name](*arguments)

    def arranged(self, array: Any) -> Any:
        in_order = self.order is _PLAIN or self.order == sorted(self.order)
        return array if in_order else self.library.permute(array, self.order)

    def restored(self, result: Any, extra_axes: int = 0) -> Any:
        """An output with the caller's order of axes, as the caller's kind of array."""
        if self.order is not _PLAIN and self.order != sorted(self.order):
            count = len(self.order)
            result = self.library.permute(
                result, [*map(self.order.index, range(count)), *range(count, count + extra_axes)]
            )
        return self.library.give_back(result, self.original)

    def companion(self, name: str, array: Any, one_channel: bool = False) -> _core.Array:
        """Another input of the same filter, laid out as this one. It lives as long as this one does.

        Each of its axes has this image's length, or 1. It is not copied to repeat it over the batch, nor over the
        channels if the filter takes `one_channel` for all.
        """
        library, dtype = self.library, image_dtype(array, name)
        array = self.arranged(library.as_bits(array) if dtype == "bool" else array)
        shape = [*array.shape[: self.batch_axes], *self.array.shape[self.batch_axes :]]
        if one_channel and self.interleaved:
            shape[-1] = array.shape[-1]
        if shape != list(array.shape):
            array = library.broadcast(array, shape)
        core = library.to_core(array)
        if core.gpu != self.core.gpu:
            raise ValueError(f"{name} is not on the same device as the other images")
        if not core.fits(self.interleaved, self.count):
            array = library.dense(array, dtype)
            core = library.to_core(array)
        self.companions += (array,)
        return core

    def without_channels(self) -> Self:
        """The layout of an output that has no axis for this image's interleaved channels."""
        layout = copy.copy(self)
        *others, channel = self.order
        layout.order, layout.interleaved = [axis - (axis > channel) for axis in others], False
        return layout

    def output_shape(self, region: Region | None) -> tuple[Sequence[int], Part | None]:
        if region is None:
            return self.array.shape, None
        shape, filtered = list(self.array.shape), slice(self.batch_axes, self.batch_axes + self.count)
        if self.zyx is None:
            part = part_of(region, shape[filtered])
        else:
            corner, lengths = part_of(region, [shape[filtered][self.zyx.index(axis)] for axis in range(3)])
            part = reordered(corner, self.zyx), reordered(lengths, self.zyx)
        shape[filtered] = part[1]
        return shape, part

    def run(
        self,
        function: _core.Filter,
        outputs: tuple[_core.Array | None, ...],
        shared: _core.SharedOptions,
        inputs: tuple[_core.Array | None, ...] | None = None,
    ) -> None:
        """Runs on the current stream of this image's device. By default this image is the only input."""
        function.run(inputs or (self.core,), outputs, self.batch_axes, self.library.stream(self.core.gpu), shared)


class OutputImage:
    """Where a filter writes: `out` if it can be written as it lies, else a new array."""

    def __init__(self, source: InputImage, shape: Sequence[int], dtype: str, out: Any = None) -> None:
        library = source.library
        self.source, self.dtype, self.out = source, dtype, out
        self.destination = None
        if out is not None:
            self.destination = self.checked(out, shape)
            library.announce_write(out)
            core = library.to_core(self.destination)
            if core.gpu != source.core.gpu:
                raise ValueError("out is not on the image's device")
            # Several batch axes may take several calls, and one must not overwrite what the next reads.
            clobbers = source.batch_axes > 1 and self.overlaps_other_images(out)
            if getattr(out.dtype, "isnative", True) and not clobbers and core.fits(source.interleaved, source.count):
                self.array, self.core, self.destination = self.destination, core, None
                return
        self.array = library.empty(shape, dtype, source.array)
        self.core = library.to_core(self.array)

    def checked(self, out: Any, shape: Sequence[int]) -> Any:
        source = self.source
        if (
            type(library_of(out)) is not type(source.library)
            or not hasattr(out, "ndim")
            or not source.library.is_writable(out)
        ):
            raise TypeError(f"out is a {type(out).__name__}; it must be a writable array of the image's kind")
        expected = tuple(shape)
        if source.order is not _PLAIN:
            expected = tuple([shape[source.order.index(axis)] for axis in range(len(shape))])
        if tuple(out.shape) != expected:
            raise ValueError(f"out has the shape {tuple(out.shape)} but the result has {expected}")
        return source.arranged(out)

    def overlaps_other_images(self, out: Any) -> bool:
        source = self.source
        inputs = source.companions if out is source.original else (source.array, *source.companions)
        return any(source.library.may_overlap(array, out) for array in inputs)

    def keep_alpha(self, options: Mapping[str, Any]) -> None:
        """Fills in the last channel, which the filter will skip, from `out` or without `out` from the input."""
        source, region = self.source, options.get("region")
        if not source.interleaved:
            return
        if self.destination is not None:
            self.array[..., -1] = self.destination[..., -1]
        elif self.out is None and self.dtype == source.dtype and source.library.is_writable(self.array):
            slices = () if region is None else reordered(region, source.zyx or (0, 1))
            self.array[..., -1] = source.array[..., *slices, -1]
        elif self.out is None:  # A mean of one pixel rounds and saturates, where an assignment would wrap around.
            wanted = {name: options[name] for name in ("threads", "rounding") if name in options}
            shared = shared_options(wanted, source.output_shape(region)[1], source.zyx)
            source.run(source.filter("box", [(1,) * source.count]), (self.core,), shared)

    def result(self) -> Any:
        if self.destination is not None:
            self.destination[...] = self.array
        return self.source.restored(self.array) if self.out is None else self.out
