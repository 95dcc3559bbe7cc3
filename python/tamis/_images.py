"""A filter's input and output arrays, of any library, with their axes in the order that the C++ library wants."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

from . import _core
from ._arguments import Pair, image_axes, rectangle
from ._dtypes import image_dtype
from ._libraries import library_of
from ._options import shared_options

_PLAIN = [0, 1]


class InputImage:
    """An image whose axes are the batch, rows, columns, and channels if they are interleaved.

    That takes no copy if the columns, or the channels within them, are adjacent in memory.
    """

    def __init__(self, image: Any, axes: Pair | None, channel_axis: int | None, interleave: bool | None = None) -> None:
        self.original = image
        self.library = library = library_of(image)
        self.companions: tuple[Any, ...] = ()
        array = library.adopt(image)
        self.dtype = image_dtype(array)
        if self.dtype == "bool":
            array = library.as_bits(array)
        y, x, channel = image_axes(array.ndim, axes, channel_axis)
        if array.ndim == 2 and y == 0:  # The usual case, in half the time.
            self.order, self.interleaved, self.array, self.core = _PLAIN, False, array, library.to_core(array)
            if self.core.fits(False):
                return
        others = [axis for axis in range(array.ndim) if axis != y and axis != x]
        if channel is None and others and others[-1] > x:
            channel = others[-1]  # Filtering treats channels and a batch alike.

        planar = [([*others, y, x], False)]
        if channel is None or interleave is False or array.shape[channel] == 0:
            layouts = planar
        else:
            others.remove(channel)
            woven = [([*others, y, x, channel], True)]
            layouts = woven if interleave else woven + planar if channel > x else planar + woven
        for self.order, self.interleaved in layouts:  # noqa: B020
            self.array = self.arranged(array)
            self.core = library.to_core(self.array)
            if self.core.fits(self.interleaved):
                return
        self.order, self.interleaved = layouts[0]
        self.array = library.dense(self.arranged(array), self.dtype)
        self.core = library.to_core(self.array)

    @property
    def batch_axes(self) -> int:
        return len(self.order) - 2 - self.interleaved

    def arranged(self, array: Any) -> Any:
        return array if self.order == sorted(self.order) else self.library.permute(array, self.order)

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
        if not core.fits(self.interleaved):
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

    def output_shape(
        self, region: tuple[slice, slice] | None
    ) -> tuple[Sequence[int], tuple[int, int, int, int] | None]:
        if region is None:
            return self.array.shape, None
        shape, y = list(self.array.shape), self.batch_axes
        part = rectangle(region, shape[y], shape[y + 1])
        shape[y : y + 2] = part[2:]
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
            core = library.to_core(self.destination)
            if core.gpu != source.core.gpu:
                raise ValueError("out is not on the image's device")
            # Several batch axes may take several calls, and one must not overwrite what the next reads.
            clobbers = len(shape) - source.interleaved > 3 and self.overlaps_other_images(out)
            if getattr(out.dtype, "isnative", True) and not clobbers and core.fits(source.interleaved):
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
        expected = tuple(shape[source.order.index(axis)] for axis in range(len(shape)))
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
        elif self.out is None and self.dtype == source.dtype:
            rows, columns = region or (slice(None), slice(None))
            self.array[..., -1] = source.array[..., rows, columns, -1]
        elif self.out is None:  # A mean of one pixel rounds and saturates, where an assignment would wrap around.
            wanted = {name: options[name] for name in ("threads", "rounding") if name in options}
            shared = shared_options(wanted, source.output_shape(region)[1])
            source.run(_core.filters["box"]((1, 1)), (self.core,), shared)

    def result(self) -> Any:
        if self.destination is not None:
            self.destination[...] = self.array
        return self.source.restored(self.array) if self.out is None else self.out
