"""Runs a filter on an array of any library: puts its axes in order, and makes or takes the output."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _core, _dask
from ._arguments import Pair, image_axes, pair, real, rectangle, whole
from ._libraries import NumPy, dtype_name, library_of, type_code

_PLAIN = [0, 1]
_SCIPY_NAMES = {
    "size": "window",
    "footprint": "window",
    "structure": "window or heights",
    "mode": "border",
    "cval": "border_value",
    "origin": "anchor",
    "output": "out",
}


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
        if self.dtype == "bool":
            array = library.as_bits(array)
        y, x, channel = image_axes(array.ndim, axes, channel_axis)
        if array.ndim == 2 and y == 0:  # The usual case, in half the time.
            self.order, self.interleaved, self.array, self.core = _PLAIN, False, array, library.describe(array)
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
        if self.order is not _PLAIN and self.order != sorted(self.order):
            count = len(self.order)
            result = self.library.permute(
                result, [*map(self.order.index, range(count)), *range(count, count + extra_axes)]
            )
        return self.library.give_back(result, self.original)

    @property
    def operands(self) -> tuple[NumPy, _core.Array, bool]:
        """The first arguments of `new_call`."""
        return self.library, self.core, self.interleaved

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
            # Several batch axes may take several calls, and one must not overwrite what the next reads.
            clobbers = (
                len(shape) - source.interleaved > 3
                and out is not source.original
                and library.may_overlap(source.array, out)
            )
            if core.fits(source.interleaved) and not (to_bool or clobbers) and getattr(out.dtype, "isnative", True):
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
        # An erosion of no pixels is 255, which stands for True, and so 255 - True for False.
        array = self.source.library.lowest_bits(self.array) if self.to_bool else self.array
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
    if name != default and "bool" in (name, default):
        raise TypeError(f"{'out' if dtype is None else 'dtype'} is {name}, but this result is {default}")
    return name


def new_call(
    library: NumPy,
    src: _core.Array,
    interleaved: bool,
    dst: _core.Array | None,
    threads: int,
    rounding: str = "nearest_even",
    part: tuple[int, int, int, int] | None = None,
    border: str = "replicate",
    border_value: float = 0,
    anchor: Pair | None = None,
    skip_alpha: bool = False,
) -> _core.Call:
    stream = library.stream(src.gpu)
    try:
        return _core.Call(
            src, dst, interleaved, stream, threads, anchor, border, border_value, rounding, part, skip_alpha
        )
    except TypeError:
        pass  # The binding does not say which argument it cannot take.
    whole("threads", threads, 32)
    real("border_value", border_value)
    for name, value in (("border", border), ("rounding", rounding)):
        if not isinstance(value, str):
            raise TypeError(f"{name} is {value!r}; it must be a name that tamis.Options lists")
    raise TypeError(f"border_value is {border_value!r}; it must be a number")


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
    **unknown: Any,
) -> Any:
    """Has `work` filter the image. `window` and `passes` say how far it reaches, for an image in chunks."""
    for name in unknown:
        hint = f"; use {_SCIPY_NAMES[name]}" if name in _SCIPY_NAMES else "; see help(tamis.Options)"
        raise TypeError(f"this filter has no option {name}{hint}")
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

    # One image in and a new one out, which is most calls, needs none of what follows and saves microseconds without it.
    if out is None and region is None and dtype is None and axes is None and channel_axis is None:
        library = library_of(image)
        array = library.adopt(image)
        name = dtype_name(array.dtype)
        if array.ndim == 2 and name not in ("bool", "int64") and (src := library.describe(array)).fits(False):
            result, dst = library.new_like(array, src, default_dtype(name))
            work(new_call(library, src, False, dst, threads, rounding, None, border, border_value, anchor))
            return library.give_back(result, image)

    source = Source(image, axes, channel_axis, skip_alpha or None)
    shape, part = source.output_shape(region)
    name = (
        default_dtype(source.dtype)
        if dtype is None and out is None
        else output_dtype(default_dtype(source.dtype), dtype, out)
    )
    target = Target(source, shape, name, out, name == "bool")
    if name == "bool" and border == "constant" and real("border_value", border_value) not in (0, 1):
        raise ValueError(f"border_value is {border_value}; for bool it must be 0 or 1")
    call = new_call(
        *source.operands, target.core, threads, rounding, part, border, border_value, anchor, bool(skip_alpha)
    )
    if skip_alpha and source.interleaved:
        if target.destination is not None:
            target.array[..., -1] = target.destination[..., -1]
        elif out is None and name == source.dtype:
            rows, columns = region or (slice(None), slice(None))
            target.array[..., -1] = source.array[..., rows, columns, -1]
        elif out is None:  # A mean of one pixel rounds and saturates, where an assignment would wrap around.
            new_call(*source.operands, target.core, threads, rounding, part).box(True, (1, 1))
    work(call)
    return target.result()
