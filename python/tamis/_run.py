"""Runs a filter on an array of any library: puts its axes in order, and makes or takes the output."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _core, _dask
from ._arguments import Pair, image_axes, pair, rectangle
from ._libraries import dtype_name, library_of, type_code


class Source:
    """An image with its axes as the library wants them: batch, rows, columns, and channels if they are interleaved.

    That takes no copy if the columns, or the channels within them, are adjacent in memory.
    """

    def __init__(self, image: Any, axes: Pair | None, channel_axis: int | None, interleave: bool | None = None) -> None:
        self.original = image
        self.library = library = library_of(image)
        array = library.adopt(image)
        self.dtype = dtype_name(array.dtype)
        if self.dtype == "int64":
            raise TypeError("the image is int64, which is for outputs only; convert it to int32 or float64")
        y, x, channel = image_axes(array.ndim, axes, channel_axis)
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
            self.core = library.describe(self.array)
            if self.core.fits(self.interleaved):
                return
        self.order, self.interleaved = layouts[0]
        self.array = library.dense(self.arranged(array), self.dtype)
        self.core = library.describe(self.array)

    def arranged(self, array: Any) -> Any:
        return array if self.order == sorted(self.order) else self.library.permute(array, self.order)

    def restored(self, result: Any, extra_axes: int = 0) -> Any:
        """An output with the caller's order of axes, as the caller's kind of array."""
        if self.order != sorted(self.order):
            count = len(self.order)
            result = self.library.permute(
                result, [*map(self.order.index, range(count)), *range(count, count + extra_axes)]
            )
        return self.library.give_back(result, self.original)

    def output_shape(
        self, region: tuple[slice, slice] | None
    ) -> tuple[Sequence[int], tuple[int, int, int, int] | None]:
        if region is None:
            return self.array.shape, None
        shape = list(self.array.shape)
        y = len(shape) - (3 if self.interleaved else 2)
        part = rectangle(region, shape[y], shape[y + 1])
        shape[y : y + 2] = part[2:]
        return shape, part


class Target:
    """Where a filter writes: `out` if it can be written as it lies, else a new array."""

    def __init__(
        self, source: Source, shape: Sequence[int], dtype: str, out: Any = None, to_bool: bool = False
    ) -> None:
        library = source.library
        self.source, self.out, self.to_bool = source, out, to_bool
        self.destination = None
        if out is not None:
            self.destination = self.checked(out, shape)
            core = library.describe(self.destination)
            if core.gpu != source.core.gpu:
                raise ValueError("out is not on the image's device")
            if core.fits(source.interleaved) and not to_bool and getattr(out.dtype, "isnative", True):
                self.array, self.core, self.destination = self.destination, core, None
                return
        self.array = library.empty(shape, "uint8" if to_bool else dtype, source.array)
        self.core = library.describe(self.array)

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

    def result(self) -> Any:
        array = self.array != 0 if self.to_bool else self.array
        if self.destination is not None:
            self.destination[...] = array
        return self.source.restored(array) if self.out is None else self.out


def output_dtype(default: str, dtype: Any, out: Any) -> str:
    """The dtype that the caller asks for, in either way."""
    names = {dtype_name(given) for given in (dtype, getattr(out, "dtype", None)) if given is not None}
    if len(names) > 1:
        raise TypeError(f"dtype is {dtype_name(dtype)} but out is {dtype_name(out.dtype)}")
    name = names.pop() if names else default
    type_code(name)
    return name


def run(
    image: Any,
    work: Callable[[_core.Call], None],
    window: Pair,
    default_dtype: Callable[[str], str] = str,
    dtype: Any = None,
    passes: int = 1,
    /,
    *,
    out: Any = None,
    axes: Pair | None = None,
    channel_axis: int | None = None,
    threads: int = 0,
    border: str = "replicate",
    border_value: float = 0,
    anchor: Pair | None = None,
    rounding: str = "nearest_even",
    region: tuple[slice, slice] | None = None,
    skip_alpha: bool = False,
) -> Any:
    """Has `work` filter the image. `window` and `passes` say how far it reaches, for an image in chunks."""
    if anchor is not None:
        anchor = pair("anchor", anchor)
    if skip_alpha and channel_axis is None:
        raise ValueError("skip_alpha needs channel_axis")
    if _dask.is_lazy(image):
        options: dict[str, Any] = {
            "axes": axes,
            "channel_axis": channel_axis,
            "threads": threads,
            "border": border,
            "border_value": border_value,
            "anchor": anchor,
            "rounding": rounding,
            "skip_alpha": skip_alpha,
        }
        cell = anchor or (window[0] // 2, window[1] // 2)
        reach = [passes * max(abs(at), abs(size - 1 - at)) for at, size in zip(cell, window, strict=True)]
        return _dask.overlapped(
            image,
            lambda block: run(block, work, window, default_dtype, dtype, **options),
            reach,
            axes,
            channel_axis,
            border == "wrap",
            region,
            out,
            skip_alpha,
        )

    source = Source(image, axes, channel_axis, skip_alpha or None)
    shape, part = source.output_shape(region)
    name = (
        default_dtype(source.dtype)
        if dtype is None and out is None
        else output_dtype(default_dtype(source.dtype), dtype, out)
    )
    target = Target(source, shape, name, out, name == "bool")
    if skip_alpha and (out is None or target.destination is not None):
        rows, columns = region or (slice(None), slice(None))
        target.array[..., -1] = source.array[..., rows, columns, -1] if out is None else source.arranged(out)[..., -1]
    stream = source.library.stream(source.core.gpu)
    work(
        _core.Call(
            source.core,
            target.core,
            source.interleaved,
            stream,
            threads,
            anchor,
            border,
            border_value,
            rounding,
            part,
            bool(skip_alpha),
        )
    )
    return target.result()
