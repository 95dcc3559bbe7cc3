"""The steps of a Gaussian pyramid, as OpenCV takes them. They take no `anchor`, `region` or `skip_alpha`."""

import itertools
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from . import _dask
from ._arguments import Options, PerAxis, check_exact, per_axis
from ._axes import image_axes, images_only
from ._dtypes import output_dtype
from ._entry import public
from ._images import InputImage, OutputImage
from ._libraries import DTYPES
from ._options import refuse_unknown, shared_options

__all__ = ["pyramid_down", "pyramid_up"]

_UP_OPTIONS = frozenset({"axes", "channel_axis", "out", "threads", "rounding"})
_OPTIONS = {"pyramid_up": _UP_OPTIONS, "pyramid_down": _UP_OPTIONS | {"border", "border_value"}}


@public
def pyramid_down(image: Any, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """Blurs by (1, 4, 6, 4, 1) / 16, and keeps the even rows and columns. The border is by default "mirror".

    >>> pyramid_down(np.uint8([[0, 16, 32, 48, 64]])).tolist()
    [[12, 32, 52]]
    """
    return _step("pyramid_down", image, None, dtype, options)


@public
def pyramid_up(image: Any, shape: PerAxis | None = None, *, dtype: Any = None, **options: Unpack[Options]) -> Any:
    """Doubles the rows and the columns, smoothly. `shape` may have one more or less of either. There is no border.

    >>> pyramid_up(np.uint8([[0, 16, 32]]), (1, 5)).tolist()
    [[4, 8, 16, 24, 30]]
    """
    return _step("pyramid_up", image, None if shape is None else per_axis("shape", shape, 2), dtype, options)


def result_lengths(name: str, lengths: Sequence[Any], shape: Sequence[int] | None = None) -> list[Any]:
    """What the function `name` makes of axes of these `lengths`."""
    if name == "pyramid_down":
        return [(length + 1) // 2 for length in lengths]
    if shape is None:
        return [2 * length for length in lengths]
    if any(abs(wanted - 2 * length) > min(length, 1) for wanted, length in zip(shape, lengths, strict=True)):
        raise ValueError(f"shape is {tuple(shape)}; each side must be within 1 of twice the image's {tuple(lengths)}")
    return list(shape)


def _step(name: str, image: Any, shape: PerAxis | None, dtype: Any, options: Mapping[str, Any]) -> Any:
    refuse_unknown(name, options, _OPTIONS[name])
    images_only(name, options)
    out = options.get("out")
    if _dask.is_lazy(image):
        _dask.refuse_out(out)
        return _in_chunks(name, _dask.all_lazy([image])[0], shape, dtype, dict(options))
    source = InputImage(image, options.get("axes"), options.get("channel_axis"))
    check_exact("border_value", options.get("border_value"), source.dtype)
    function, lengths = source.filter(name, ()), list(source.array.shape)
    filtered = slice(source.batch_axes, source.batch_axes + 2)
    lengths[filtered] = result_lengths(name, lengths[filtered], shape)
    default = DTYPES[function.result_type((source.core,), 0)]
    target = OutputImage(source, lengths, output_dtype(default, dtype, out), out)
    source.run(function, (target.core,), shared_options(options))
    return target.result()


def _even_chunks(chunks: PerAxis) -> PerAxis:
    """Like `chunks`, but all start on even places, and none is shorter than its neighbour's halo."""
    length = sum(chunks)
    starts = sorted({0} | {end - end % 2 for end in itertools.accumulate(chunks) if end <= length - 2})
    return tuple([end - start for start, end in itertools.pairwise([*starts, length])])


def _in_chunks(name: str, image: Any, shape: PerAxis | None, dtype: Any, options: Mapping[str, Any]) -> Any:
    overlap, axes, channel_axis = sys.modules["dask.array.overlap"], options.get("axes"), options.get("channel_axis")
    filtered, _ = image_axes(image.ndim, axes, channel_axis)
    sample = _step(name, _dask.empty_block(image, axes, channel_axis), None, dtype, options)
    lengths = [image.shape[axis] for axis in filtered]
    # What `shape` adds to the last chunks.
    extras = [a - b for a, b in zip(result_lengths(name, lengths, shape), result_lengths(name, lengths), strict=True)]

    image = image.rechunk({axis: _even_chunks(image.chunks[axis]) for axis in filtered})
    halo = 2 if name == "pyramid_down" else 1
    depth = {axis: halo if axis in filtered and image.numblocks[axis] > 1 else 0 for axis in range(image.ndim)}
    boundary = dict.fromkeys(depth, "periodic" if options.get("border") == "wrap" else "none")
    padded = overlap.overlap(image, depth, boundary) if any(depth.values()) else image
    chunks = list(padded.chunks)
    for axis, extra in zip(filtered, extras, strict=True):
        *others, last = result_lengths(name, chunks[axis])
        chunks[axis] = (*others, last + extra)

    def of_block(block: Any, block_id: PerAxis) -> Any:
        return _step(name, block, tuple([chunks[axis][block_id[axis]] for axis in filtered]), dtype, options)

    meta = sample[(slice(0),) * image.ndim]
    result = padded.map_blocks(of_block, chunks=tuple(chunks), meta=meta, dtype=meta.dtype)
    rims = dict(zip(depth, result_lengths(name, list(depth.values())), strict=True))
    return overlap.trim_internal(result, rims, boundary) if any(depth.values()) else result
