"""Connected areas: their labels, and the filters that keep, remove or fill them whole.

`connectivity` is along how many axes at once a neighbour may be one step away, from 1 to the number of filtered axes.
`range` is a value, or a (low, high) pair with both ends included. `Layout` lists the other options.
"""

import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from . import _dask
from ._arguments import Layout, PerAxis, at_least, check_exact, dtype_of, per_axis, real, shape_of, whole
from ._entry import public
from ._region_call import Call, Function, Values, check_room, checked_connectivity, checked_range, greatest_label

__all__ = ["clear_border", "fill_holes", "flood", "flood_fill", "label", "relabel", "remove_small"]


def _area_arguments(image: Any, connectivity: int, range: Values | None, by_value: bool) -> tuple[Any, ...]:
    return checked_connectivity(connectivity), checked_range(range, image), bool(by_value)


def _numbered(
    function: Function, image: Any, arguments: Sequence[Any], max_labels: int | None, dtype: Any, out: Any
) -> tuple[Any, Any]:
    if _dask.is_lazy(image):
        _dask.refuse_out(out)

        def of_block(block: Any) -> tuple[Any, Any]:
            return _numbered(function, block, arguments, max_labels, dtype, None)

        if function.spans_chunks(image) and function.name == "label":
            from ._chunks import areas

            return areas.label(function, image, arguments, of_block(function.sample(image))[0])
        return function.by_whole_images(of_block, [image])

    call = Call(function, {"the image": image}, arguments)
    labels, counts = call.image(dtype, out), call.row("int64")
    most = greatest_label(labels.dtype)
    if max_labels is not None and at_least(0, "max_labels", max_labels) > most:
        raise TypeError(f"max_labels is {max_labels}, but {labels.dtype} holds only {most}; use a wider dtype")
    call.run(labels.core, counts.core)
    count = call.number(counts)
    # On the CPU the library has checked. A GPU is waited for only if there can be too many.
    if call.source.core.gpu >= 0 and max_labels is None:
        shape = shape_of(image)
        if math.prod(shape[axis] for axis in function.axes) > most and 0 not in shape:
            check_room(function.name, int(count.max()), labels.dtype)
    return labels.result(), count


@public
def label(
    image: Any,
    *,
    connectivity: int = 1,
    range: Values | None = None,
    by_value: bool = False,
    max_labels: int | None = None,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> tuple[Any, Any]:
    """Numbers the connected areas from 1, in the order of their first pixels. Returns the labels and their count.

    Areas are made of the samples in `range`, by default all but 0. `by_value` joins only equal samples. The labels are
    int32 by default, and the count is int64, without the filtered axes and on the image's device.

    More labels than the dtype holds are a TypeError. If a GPU image has enough pixels for that, the call waits for the
    count, unless `max_labels` promises that it fits. The labels then saturate if it does not.

    >>> labels, count = label(np.uint8([[5, 0, 7, 8]]))
    >>> labels.tolist(), int(count)
    ([[1, 0, 2, 2]], 2)
    >>> label(np.uint8([[5, 0, 7, 8]]), by_value=True)[0].tolist()
    [[1, 0, 2, 3]]
    """
    function = Function.on("label", image, layout, in_order=True)
    return _numbered(function, image, _area_arguments(image, connectivity, range, by_value), max_labels, dtype, out)


@public
def relabel(
    labels: Any, *, max_labels: int | None = None, dtype: Any = None, out: Any = None, **layout: Unpack[Layout]
) -> tuple[Any, Any]:
    """Numbers the different values of an integer image from 1, in rising order. 0 stays 0. The rest is as in `label`.

    >>> relabel(np.uint8([[90, 0, 7, 90]]))[0].tolist()
    [[2, 0, 1, 2]]
    """
    return _numbered(Function.on("relabel", labels, layout), labels, (), max_labels, dtype, out)


@public
def remove_small(
    image: Any,
    min_area: int,
    *,
    connectivity: int = 1,
    range: Values | None = None,
    by_value: bool = False,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """The image, but 0 in each area of fewer than `min_area` pixels. Areas are `label`'s, so labels need `by_value`.

    >>> remove_small(np.uint8([[5, 0, 7, 8]]), 2).tolist()
    [[0, 0, 7, 8]]
    """
    arguments = whole("min_area", min_area), *_area_arguments(image, connectivity, range, by_value)
    return Function.on("remove_small", image, layout)({"the image": image}, arguments, None, out)


@public
def clear_border(
    image: Any,
    *,
    connectivity: int = 1,
    range: Values | None = None,
    by_value: bool = False,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """The image, but 0 in each area that has a pixel on its edge. Areas are `label`'s, so labels need `by_value`.

    >>> clear_border(np.uint8([[0, 0, 0, 0], [1, 1, 2, 0], [0, 0, 0, 0]]), by_value=True)[1].tolist()
    [0, 0, 2, 0]
    """
    arguments = _area_arguments(image, connectivity, range, by_value)
    return Function.on("clear_border", image, layout)({"the image": image}, arguments, None, out)


@public
def fill_holes(
    image: Any,
    *,
    connectivity: int = 1,
    range: Values | None = None,
    max_area: int | None = None,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """True on the foreground, and in each area of background that does not reach the image's edge.

    The foreground is the samples in `range`, by default all but 0. `connectivity` is the background's, so a greater one
    lets more of it escape. Holes of more than `max_area` pixels stay open.

    >>> fill_holes(np.uint8([[0, 9, 0, 0], [9, 0, 9, 0], [0, 9, 0, 0]]))[1].tolist()
    [True, True, True, False]
    """
    limit = None if max_area is None else whole("max_area", max_area)
    arguments = checked_connectivity(connectivity), checked_range(range, image), limit
    function = Function.on("fill_holes", image, layout)
    if not function.spans_chunks(image):
        return function({"the image": image}, arguments, dtype, out)
    from ._chunks import areas

    _dask.refuse_out(out)
    sample = function({"the image": function.sample(image)}, arguments, dtype, None)
    return areas.fill_holes(function, image, arguments, sample)


def _flooded(
    name: str, image: Any, seed: PerAxis, arguments: Sequence[Any], dtype: Any, out: Any, layout: Layout
) -> Any:
    joint = layout.get("channel_axis") is not None
    function = Function.on(name, image, layout, seed, interleave=joint, merges_channels=joint and name == "flood")
    if np.ndim(seed) != 1:
        raise TypeError(f"seed is {seed!r}; it must be an index for each of the {len(function.axes)} filtered axes")
    seed = per_axis("seed", seed, len(function.axes))
    return function({"the image": image}, (seed, *arguments), dtype, out)


def _flood_arguments(image: Any, connectivity: int, tolerance: float, range: Values | None) -> tuple[Any, ...]:
    return checked_connectivity(connectivity), real("tolerance", tolerance), checked_range(range, image)


@public
def flood(
    image: Any,
    seed: PerAxis,
    *,
    connectivity: int = 1,
    tolerance: float = 0,
    range: Values | None = None,
    dtype: Any = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """True in the area around `seed` where each channel is within `tolerance` of the seed's, or else in `range`.

    `seed` is an index along each filtered axis. The result has no channel axis.

    >>> flood(np.uint8([[250, 255, 3, 250]]), (0, 0), tolerance=10).tolist()
    [[True, True, False, False]]
    """
    return _flooded("flood", image, seed, _flood_arguments(image, connectivity, tolerance, range), dtype, out, layout)


@public
def flood_fill(
    image: Any,
    seed: PerAxis,
    value: float | Sequence[float],
    *,
    connectivity: int = 1,
    tolerance: float = 0,
    range: Values | None = None,
    out: Any = None,
    **layout: Unpack[Layout],
) -> Any:
    """The image, but `value` in the area that `flood` finds. It is one number, or one for each of up to four channels.

    >>> flood_fill(np.uint8([[4, 4, 3, 4]]), (0, 1), 9).tolist()
    [[9, 9, 3, 4]]
    """
    values: Any = value if np.ndim(value) == 1 else [value]
    for each in values:
        check_exact("value", each, dtype_of(image))
    arguments = *_flood_arguments(image, connectivity, tolerance, range), [real("value", each) for each in values]
    return _flooded("flood_fill", image, seed, arguments, None, out, layout)
