"""NumPy's masked arrays. The library knows missing samples by a value, so one that the image lacks stands for them."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._axes import image_axes
from ._dask import cropped
from ._libraries import NUMPY

# For an image that leaves no value of its own type free.
_WIDER = {
    **{"bool": "uint8", "uint8": "uint16", "int8": "int16", "uint16": "uint32", "int16": "int32"},
    **{"uint32": "uint64", "int32": "int64", "float16": "float32", "bfloat16": "float32", "float32": "float64"},
}


def is_masked(array: Any) -> bool:
    return isinstance(array, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ()))


def _is_float(dtype: Any) -> bool:
    return "float" in dtype.name


def _ends(dtype: Any) -> tuple[int, int]:
    """Of an integer dtype."""
    return (0, 1) if dtype == np.bool_ else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def _unused(arrays: Sequence[Any], also_taken: Any) -> float | None:
    """A value of the masked `arrays`' one dtype that none of them has, if one can be found."""
    dtype = arrays[0].dtype
    samples = np.concatenate([array.compressed() for array in arrays])
    if _is_float(dtype) and not np.isnan(samples).any() and also_taken == also_taken:
        return math.nan
    low, high = (0, 2 ** (dtype.itemsize * 4)) if _is_float(dtype) else _ends(dtype)
    for end in (high, low):
        if end != also_taken and not _is_float(dtype) and not (samples == end).any():
            return end
    with np.errstate(over="ignore"):
        candidates = (np.arange(min(high - low + 1, samples.size + 2)) + low).astype(dtype)
    free = candidates[~np.isin(candidates, samples) & np.isfinite(candidates)]
    return next((value for value in free[:2].tolist() if value != also_taken), None)


def _native(array: Any) -> Any:
    return np.ma.array(NUMPY.adopt(array.data if is_masked(array) else array), mask=np.ma.getmask(array))


def _with_sentinel(image: Any, guide: Any = None, border_value: Any = None) -> tuple[Any, Any, float]:
    """Plain arrays, and the value that stands for their masked samples. The image may get a wider dtype."""
    image = _native(image)
    if guide is not None:  # Only NaN is missing in a guide whose dtype is not the image's.
        guide = _native(guide).astype(np.float64) if np.ma.is_masked(guide) else _native(guide)
    while True:
        alike = [array for array in (image, guide) if array is not None and array.dtype == image.dtype]
        if (sentinel := _unused(alike, border_value)) is not None:
            break
        image = image.astype(_WIDER[image.dtype.name])
    if guide is not None:
        guide = guide.filled(sentinel if len(alike) == 2 else math.nan) if np.ma.is_masked(guide) else guide.data
    return image.filled(sentinel), guide, sentinel


def _refuse_beside_a_mask(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if value is not None:
            raise TypeError(f"a masked array takes no {name}; use its mask, or pass array.filled(value)")


def unmasked(image: Any, missing: Any) -> tuple[Any, Any]:
    """An image that may be masked as one that is not, and its `missing`."""
    if not is_masked(image):
        return image, missing
    _refuse_beside_a_mask({"missing": missing})
    samples, _, sentinel = _with_sentinel(image)
    return samples, sentinel


def filtered(
    run: Callable[[Any, Any, Mapping[str, Any], Sequence[Any]], list[Any]],
    image: Any,
    guide: Any,
    options: Mapping[str, Any],
    dtypes: Sequence[Any],
    count: int,
    needs_nan: bool,
) -> list[Any]:
    """The results of `run(image, guide, options, dtypes)`, with masks.

    A true result may have any value, so the missing ones are those that change when `missing_out` does.
    """
    _refuse_beside_a_mask({name: options.get(name) for name in ("missing", "missing_out", "out")})
    image = _native(image)
    axes, channel = image_axes(image.ndim, options.get("axes"), options.get("channel_axis"), count)
    border_value = options.get("border_value", 0) if "constant" in np.ravel(options.get("border", "")) else None
    samples, plain_guide, sentinel = _with_sentinel(image, guide, border_value)
    if needs_nan and not math.isnan(sentinel):
        raise ValueError("with heights, this filter takes a masked array only of floats, with no unmasked NaN")

    no_pixels = image.data[tuple([slice(0 if axis in axes else None) for axis in range(image.ndim)])]
    trial = {**options, "region": None, "missing": 0, "missing_out": 0}
    wanted = [result.dtype for result in run(no_pixels, None, trial, dtypes)]
    if samples.dtype != image.dtype:
        dtypes = [None if dtype == image.dtype else dtype for dtype in wanted]

    def with_out(value: float) -> list[Any]:
        return run(samples, plain_guide, {**options, "missing": sentinel, "missing_out": value}, dtypes)

    rare = min((_ends(dtype)[1] for dtype in wanted if not _is_float(dtype)), default=math.nan)
    if len(set(wanted)) > 1 and not math.isnan(rare):
        rare = 1  # Each of them holds it.
    results = with_out(rare)
    masks = [np.isnan(result) if math.isnan(rare) else result == rare for result in results]
    if any(mask.any() for mask in masks):
        masks = [mask & (result == 0) for mask, result in zip(masks, with_out(0), strict=True)]
    if options.get("skip_alpha") and channel is not None and results[0].ndim == image.ndim:
        alpha = (slice(None),) * channel + (slice(-1, None),)
        for mask in masks:
            mask[alpha] = cropped(np.ma.getmaskarray(image), axes, options.get("region"))[alpha]
    return [np.ma.array(_narrowed(*each), mask=mask) for *each, mask in zip(results, wanted, masks, strict=True)]


def _narrowed(result: Any, dtype: Any) -> Any:
    if result.dtype == dtype:
        return result
    with np.errstate(over="ignore"):
        return (result if _is_float(dtype) else result.clip(*_ends(dtype))).astype(dtype)
