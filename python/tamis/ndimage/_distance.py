"""The Euclidean distance transform."""

from typing import Any

import tamis

from .._arguments import dtype_of
from .._dask import is_lazy
from .._libraries import library_of
from ._arrays import Target, real_array
from ._labels import all_axes, as_image
from ._peers import Lacking, or_peer
from ._windows import for_each

__all__ = ["distance_transform_edt"]


def _check_output(name: str, array: Any, wanted: bool, dtype: str, shape: tuple[int, ...]) -> Target:
    if array is not None and not wanted:
        raise RuntimeError(f"{name} is given, but return_{name} is False")
    if array is not None and (dtype_of(array), tuple(array.shape)) != (dtype, shape):
        raise RuntimeError(f"{name} is {array.dtype} of the shape {tuple(array.shape)}; it must be {dtype} of {shape}")
    return Target(dtype, array)


@or_peer
def distance_transform_edt(
    input: Any,
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The distance to the nearest 0, and its index along each axis. A result whose array is given is not returned."""
    if not (return_distances or return_indices):
        raise RuntimeError("return_distances and return_indices are both False")
    given = real_array(input)
    image, shape = as_image(given), tuple(given.shape) or (1,)
    targets = (
        _check_output("distances", distances, return_distances, "float64", shape),
        _check_output("indices", indices, return_indices, "int32", (len(shape), *shape)),
    )
    steps = [1.0 if sampling is None else abs(float(step)) for step in for_each("sampling", sampling, len(shape))]
    if 0 in steps:
        raise Lacking("a sampling of 0")
    if is_lazy(image) and image.npartitions > 1:
        raise NotImplementedError(
            "the nearest 0 may be any number of chunks away; use tamis.distance_transform's limit"
        )
    found = tamis.distance_transform(
        image,
        spacing=tuple(steps[:1] * (image.ndim - len(shape)) + steps),
        return_nearest=return_indices,
        dtype="float64",
        out=distances if len(shape) > 1 else None,
        axes=all_axes(image),
    )
    lengths, nearest = found if return_indices else (found, None)
    results = [targets[0].store(lengths if len(shape) > 1 else lengths[0]) if return_distances else None]
    if return_indices:
        library = library_of(nearest)
        nearest = library.permute(nearest, (image.ndim, *range(image.ndim)))
        nearest = nearest if is_lazy(nearest) else library.dense(nearest, "int32")
        results.append(targets[1].store(nearest if len(shape) > 1 else nearest[1:, 0]))
    new = [
        result for result, target in zip(results, targets, strict=False) if target.array is None and result is not None
    ]
    return tuple(new) if len(new) == 2 else new[0] if new else None
