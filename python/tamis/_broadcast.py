"""Runs a pointwise function on arrays that have any number of axes and broadcast together, as in NumPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, _dask
from ._arguments import PointwiseOptions, check_exact
from ._axes import image_axes
from ._dtypes import image_dtype, output_dtype
from ._images import InputImage, OutputImage
from ._libraries import DTYPES, NumPy, common_library
from ._options import refuse_unknown, shared_options
from ._plain import run_plain

_OPTIONS = frozenset(PointwiseOptions.__annotations__)

# A last axis up to this long is taken for channels. The results are the same either way, but short rows are slow.
_MOST_CHANNELS = 4


def run_pointwise(
    images: Mapping[str, Any],
    name: str,
    arguments: tuple[Any, ...],
    options: Mapping[str, Any],
    dtype: Any,
    mask: str | None = None,
    numbers: Mapping[str, Any] | None = None,
) -> Any:
    """`images` has the binding's inputs, in order and by their parameters' names; one that is not given is None.

    `mask` names the input that the library can take with one channel for all. `numbers` are the arguments that
    become samples of the result.
    """
    if not _OPTIONS.issuperset(options):
        refuse_unknown(name, options, _OPTIONS)
    if not numbers and (result := run_plain([*images.values()], name, arguments, options, dtype)) is not None:
        return result
    axes, channel_axis, out = options.get("axes"), options.get("channel_axis"), options.get("out")
    skip_alpha = options.get("skip_alpha")
    if skip_alpha and channel_axis is None:
        raise ValueError("skip_alpha needs channel_axis")
    given = {key: image for key, image in images.items() if image is not None}

    if any(map(_dask.is_lazy, given.values())):
        _dask.refuse_out(out)
        absent, keys = dict.fromkeys(images), list(given)

        def of_blocks(*blocks: Any) -> Any:
            inputs = absent | dict(zip(keys, blocks, strict=True))
            return run_pointwise(inputs, name, arguments, options, dtype, mask, numbers)

        return _dask.pointwise(of_blocks, list(given.values()), channel_axis if skip_alpha else None)

    library, arrays = _adopted(given)
    shape = _common_shape(arrays)
    added = max(2 - len(shape), 0)  # The library's images have rows and columns.
    if added and out is not None and hasattr(out, "shape"):
        if tuple(out.shape) != shape:
            raise ValueError(f"out has the shape {tuple(out.shape)} but the result has {shape}")
        out = _with_axes(out, 2)
    shape = (1,) * added + shape
    arrays = {key: _with_axes(array, len(shape)) for key, array in arrays.items()}
    if axes is None and channel_axis is None and len(shape) > 2:
        axes, channel_axis = (None, -1) if shape[-1] <= _MOST_CHANNELS else ((-2, -1), None)
    elif axes is not None:  # A volume is as good as a batch of its slices.
        axes = image_axes(len(shape), axes, channel_axis)[0][-2:]

    # One input sets the layout and supplies alpha: the first that has the result's shape, and a mask last of all.
    lead = min(arrays, key=lambda key: (key == mask, tuple(arrays[key].shape) != shape))
    whole = arrays[lead] if tuple(arrays[lead].shape) == shape else library.broadcast(arrays[lead], shape)
    source = InputImage(whole, axes, channel_axis, True if skip_alpha else None)
    cores = {key: source.core if key == lead else source.companion(key, arrays[key], key == mask) for key in arrays}
    inputs = tuple(map(cores.get, images))

    function, shared = _core.filters[name](*arguments), shared_options(options)
    default = DTYPES[function.result_type(inputs, 0)]
    target = OutputImage(source, source.array.shape, output_dtype(default, dtype, out), out)
    for key, value in (numbers or {}).items():
        check_exact(key, value, target.dtype)
    if skip_alpha:
        target.keep_alpha(options)
    source.run(function, (target.core,), shared, inputs)
    result = target.result()
    if out is not None:
        return options["out"]
    return library.give_back(result[(0,) * added + (...,)] if added else result, given[lead])


def _adopted(images: Mapping[str, Any]) -> tuple[NumPy, dict[str, Any]]:
    """The one library that all of `images` belong to, and their arrays."""
    library = common_library(images)
    arrays = {key: library.adopt(image) for key, image in images.items()}
    for key, array in arrays.items():
        image_dtype(array, key)
    return library, arrays


def _common_shape(arrays: Mapping[str, Any]) -> tuple[int, ...]:
    shapes = {tuple(array.shape) for array in arrays.values()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        each = ", ".join(f"{key} is {tuple(array.shape)}" for key, array in arrays.items())
        raise ValueError(f"the shapes do not broadcast together: {each}") from None


def _with_axes(array: Any, ndim: int) -> Any:
    return array if array.ndim == ndim else array[(None,) * (ndim - array.ndim) + (...,)]
