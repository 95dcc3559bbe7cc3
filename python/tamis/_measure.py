"""A table with a line for each label."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from . import _dask
from ._arguments import Layout, PerAxis, RealPerAxis, at_least, dtype_of, per_axis, real, sample, shape_of, whole
from ._entry import public
from ._libraries import library_of
from ._masked import is_masked, unmasked
from ._region_call import Function, check_shapes
from ._tables import OF_SAMPLES, OF_SHAPE, Measurement, OfSamples, OfShape, lines_up_to
from ._threshold import limits

__all__ = ["measure"]

Property = OfShape | OfSamples


@public
def measure(
    labels: Any,
    image: Any = None,
    *,
    properties: Property | Sequence[Property] | None = None,
    percentiles: float | Sequence[float] = (),
    spacing: float | RealPerAxis = 1,
    max_labels: int | None = None,
    missing: float | None = None,
    **layout: Unpack[Layout],
) -> dict[str, Any]:
    """A dict of 1-D columns, on the labels' device, with a line for each label from 1 to the greatest.

    Finding the greatest waits for a GPU. `max_labels` gives the number of lines instead, and greater labels are left
    out. A label with no pixel has an area, a box and a sum of 0, places of -1, and otherwise NaN, or 0 in integers.

    `properties` chooses among these, and is by default all that the arguments allow:

        area                    The number of pixels, times the size of one by `spacing`
        box                     Its start along each axis and then its stop, in pixels: "box-0" to "box-3" for an image
        centroid                "centroid-0" and so on for each axis, times `spacing`
        sum, mean, variance     Of `image`, as is all that follows. A NaN in a label makes them NaN
        minimum, maximum
        minimum_at, maximum_at  The first such point, in pixels
        weighted_centroid       Times `spacing`
        count                   The samples that are not missing. It is there by default only if some can be

    The image's samples that equal `missing`, or are masked, are left out of all but the first three.

    "label" is always there, and each of `percentiles` adds a column such as "percentile_50". The lines of a batch's
    images follow each other, and "batch-0" has their index along axis 0. `axes` are the labels' axes. `channel_axis` is
    one that only the image has, and its columns then end in the channel, as "mean-2" and "maximum_at-0-2" do.

    >>> table = measure(np.uint8([[1, 1, 3]]), np.uint8([[4, 8, 6]]), properties=("centroid", "mean"))
    >>> {name: column.tolist() for name, column in table.items()}
    {'label': [1, 2, 3], 'centroid-0': [0.0, nan, 0.0], 'centroid-1': [0.5, nan, 2.0], 'mean': [6.0, nan, 6.0]}
    """
    channel_axis = layout.pop("channel_axis", None)
    labels = labels.filled(0) if is_masked(labels) else labels
    image, missing = unmasked(image, missing)
    function = Function.on("measure", labels, layout, spacing, in_order=True)
    if "int" not in dtype_of(labels) and dtype_of(labels) != "bool":
        raise TypeError(f"labels is {dtype_of(labels)}; it must have an integer dtype")
    if is_lazy := _dask.is_lazy(labels) or _dask.is_lazy(image):
        labels, image = _dask.all_lazy([labels, image])
    if channel_axis is None:
        check_shapes({"labels": labels, "image": image})
    else:
        image = _with_channels_last(image, channel_axis, shape_of(labels))
    listed: Any = percentiles if np.ndim(percentiles) == 1 else [percentiles]
    percents = [real("a percentile", percent) for percent in listed]
    names = _chosen(properties, image is not None, bool(percents), missing is not None)
    steps = per_axis("spacing", spacing, len(function.axes), real)
    measurement = Measurement(
        replace(function, missing=sample("missing", missing)), names, steps, percents, channel_axis is not None
    )

    lines = None if max_labels is None else at_least(0, "max_labels", max_labels)
    if is_lazy:
        from ._chunks import tables

        return tables.measure(measurement, labels, image, lines)
    return measurement.columns(
        measurement.tables(labels, image, _greatest(function, labels) if lines is None else lines)
    )


def _chosen(properties: Any, has_image: bool, has_percentiles: bool, has_missing: bool) -> list[str]:
    known = OF_SHAPE + OF_SAMPLES
    if properties is None:
        properties = [name for name in known if name != "count" or has_missing] if has_image else OF_SHAPE
    names = list(properties) if np.iterable(properties) and not isinstance(properties, str) else [properties]
    if any(name not in known for name in names) or not (names or has_percentiles):
        raise ValueError(f"properties is {properties!r}; it must be one or more of {', '.join(known)}")
    names += ["percentiles"] * has_percentiles
    if not has_image and (lacking := [name for name in names if name not in OF_SHAPE]):
        raise ValueError(f"measure needs an image for {', '.join(lacking)}")
    return list(dict.fromkeys(names))


def _with_channels_last(image: Any, channel_axis: int, shape: PerAxis) -> Any:
    """`shape` is that of the labels."""
    if image is None:
        raise ValueError("channel_axis is an axis of the image, and there is none; give the labels' axes with axes=")
    library = library_of(image)
    image = image if _dask.is_lazy(image) else library.adopt(image)
    if not -image.ndim <= whole("channel_axis", channel_axis) < image.ndim:
        raise ValueError(f"channel_axis is {channel_axis}, but the image has {image.ndim} axes")
    others = [axis for axis in range(image.ndim) if axis != channel_axis % image.ndim]
    if tuple([image.shape[axis] for axis in others]) != shape:
        raise ValueError(
            f"image has the shape {tuple(image.shape)}, which without its channels is not the labels' {shape}"
        )
    return library.permute(image, [*others, channel_axis % image.ndim])


def _greatest(function: Function, labels: Any) -> int:
    if (pixels := math.prod(shape_of(labels))) == 0:
        return 0
    return lines_up_to(int(limits(function, labels).max()), pixels)
