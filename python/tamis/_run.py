"""Runs a filter that has a window, on an array of any library.

A filter is given as its `name` in `_core.filters` and a tuple of its own `arguments`, which Dask can send to a worker.
`count` is how many axes it filters along.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _core, _dask, _masked
from ._arguments import Options, PerAxis, check_exact
from ._axes import image_axes
from ._dtypes import default_dtype, output_dtype
from ._images import InputImage, OutputImage
from ._libraries import DTYPES, KNOWN_TYPES, common_library
from ._options import refuse_unknown, shared_options
from ._plain import run_plain

_OPTIONS = frozenset(Options.__annotations__)
_TWO_PASSES = ("open", "close", "top_hat", "black_hat", "morphological_gradient")


@dataclass(frozen=True)
class Reach:
    """How far a filter sees to either side, along each of the `axes` that it filters."""

    axes: PerAxis
    halo: Any


class Probe:
    """Stands for an image that has no pixels. Given this and the option `axes`, a filter returns its `Reach`."""

    def __init__(self, sample: Any) -> None:
        self.sample, self.ndim = sample, sample.ndim


def _reach(sample: Any, name: str, arguments: tuple[Any, ...], options: Mapping[str, Any], count: int) -> Reach:
    axes, _ = image_axes(sample.ndim, options.get("axes"), options.get("channel_axis"), count)
    if _masked.is_masked(sample):
        sample, options = sample.data, {**options, "missing": 0}
    source = InputImage(sample, axes, options.get("channel_axis"))
    return Reach(axes, source.filter(name, arguments).halo((source.core,), shared_options(options, None, source.zyx)))


def _beside(image: Any, guide: Any, channel_axis: int | None) -> tuple[Any, Any]:
    """The image, and the guide with as many axes. Both are lazy if either is."""
    if _dask.is_lazy(image) or _dask.is_lazy(guide):
        image, guide = _dask.all_lazy([image, guide])
        shape = list(image.shape)
    else:
        library = common_library({"image": image, "guide": guide})
        shape, guide = list(library.adopt(image).shape), library.adopt(guide)
    one_channel = list(shape)
    given = tuple(guide.shape)
    if channel_axis is not None and -len(shape) <= channel_axis < len(shape):
        one_channel[channel_axis] = 1
        if guide.ndim == len(shape) - 1:
            guide = guide[(slice(None),) * (channel_axis % len(shape)) + (None,)]
    if list(guide.shape) not in (shape, one_channel):
        raise ValueError(f"guide has the shape {given}; it must have the image's {tuple(shape)}, or lack its channels")
    return image, guide


def run(
    image: Any, name: str, arguments: tuple[Any, ...], options: Mapping[str, Any], count: int, dtype: Any = None
) -> Any:
    """The result of a filter that has one output."""
    if (result := run_plain((image,), name, arguments, options, dtype)) is not None:
        return result
    return run_outputs(image, name, arguments, options, count, {0: (dtype, options.get("out"))})[0]


def run_outputs(
    image: Any,
    name: str,
    arguments: tuple[Any, ...],
    options: Mapping[str, Any],
    count: int,
    outputs: Mapping[int, tuple[Any, Any]],
    merges_channels: bool = False,
    joins_channels: bool = False,
    guide: Any = None,
) -> list[Any]:
    """One result for each entry of `outputs`, which maps an output's place in the binding to its `dtype` and `out`.

    The results of a filter that `merges_channels` have no channel axis. One that `joins_channels` keeps it, but looks
    at all of a pixel at once. A `guide` is a second input, of the image's shape or of that without the channels.
    """
    if not _OPTIONS.issuperset(options):
        refuse_unknown(name, options, _OPTIONS)
    axes, channel_axis, skip_alpha = options.get("axes"), options.get("channel_axis"), options.get("skip_alpha")
    if skip_alpha and channel_axis is None:
        raise ValueError("skip_alpha needs channel_axis")

    if type(image) is Probe:
        return [_reach(image.sample, name, arguments, options, count)] * len(outputs)
    if (_masked.is_masked(image) or _masked.is_masked(guide)) and not (_dask.is_lazy(image) or _dask.is_lazy(guide)):

        def of_plain(image: Any, guide: Any, options: Mapping[str, Any], dtypes: Sequence[Any]) -> list[Any]:
            wanted = {place: (dtype, None) for place, dtype in zip(outputs, dtypes, strict=True)}
            return run_outputs(image, name, arguments, options, count, wanted, merges_channels, joins_channels, guide)

        # Between two passes with heights, a sample may take any value but NaN.
        needs_nan = name in _TWO_PASSES and arguments[-1] is not None
        dtypes = [dtype for dtype, _ in outputs.values()]
        return _masked.filtered(of_plain, image, guide, options, dtypes, count, needs_nan)
    if guide is not None:
        image, guide = _beside(image, guide, channel_axis)
    if type(image) not in KNOWN_TYPES and _dask.is_lazy(image):
        _dask.refuse_out(*(out for _, out in outputs.values()))
        axes, _ = image_axes(image.ndim, axes, channel_axis, count)
        # The caller may refill its weights before the result is computed.
        arguments, options = copy.deepcopy((arguments, {**options, "axes": axes}))
        of_block = {**options, "region": None}
        return _dask.overlapped(
            image,
            lambda block, *other: run_outputs(
                block, name, arguments, of_block, count, outputs, merges_channels, joins_channels, *other
            ),
            _reach(_dask.empty_block(image, axes, channel_axis), name, arguments, options, count).halo,
            options,
            merges_channels,
            joins_channels,
            [] if guide is None else [guide],
        )

    interleave = True if skip_alpha or merges_channels or joins_channels else None
    source = layout = InputImage(image, axes, channel_axis, interleave, count)
    others = () if guide is None else (source.companion("guide", guide, one_channel=True),)
    function = source.filter(name, arguments)
    shape, part = source.output_shape(options.get("region"))
    shared = shared_options(options, part, source.zyx)
    if merges_channels:
        if not source.interleaved:
            raise ValueError(f"{name} needs at least one channel, along channel_axis")
        layout, shape = source.without_channels(), shape[:-1]

    targets = []
    places: list[_core.Array | None] = [None] * _core.max_outputs
    for place, (dtype, out) in outputs.items():
        default = default_dtype(name, source.dtype, function.result_type((source.core,), place))
        target = OutputImage(layout, shape, output_dtype(default, dtype, out), out)
        if skip_alpha:
            target.keep_alpha(options)
        targets.append(target)
        places[place] = target.core
    if "border_value" in options:
        check_exact("border_value", options["border_value"], source.dtype)
        if source.dtype == "bool" and DTYPES[function.result_type((source.core,), min(outputs))] != "bool":
            source.core = source.core.bools_as_bytes()  # A sum of bools may have any byte as its border.
    source.run(function, tuple(places), shared, (source.core, *others))
    return [target.result() for target in targets]
