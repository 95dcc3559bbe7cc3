"""Importing this gives every `xarray.DataArray` the functions of Tamis, as in `array.tamis.median(5, dims=("y", "x"))`.

`Accessor` says how they differ from the functions themselves.
"""

import functools
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import xarray as xr

from ._axes import kept_axes
from ._entry import FUNCTIONS, IMAGES, POINTWISE, by_name

__all__ = ["Accessor"]

_BY_NUMBER = {"axes": "use dims", "channel_axis": "use channel_dim", "axis": "use dim", "out": "assign the result"}


class Accessor:
    """Has a method for each function on images, which takes the array as its first argument.

    `dims`, `channel_dim` and `dim` are names, in place of `axes`, `channel_axis` and `axis`. An argument that has an
    entry for each axis may be a dict by dimension, which then also says what `dims` are. Another image is matched by
    its dimensions, and must have the same coordinates. Results keep the name, the attributes and those coordinates
    that still apply, and are lazy if the data is.
    """

    def __init__(self, array: xr.DataArray) -> None:
        self._array = array


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Accessor, *arguments: Any, **keywords: Any) -> Any:
        return _call(function, self._array, by_name(function, (self._array, *arguments), keywords))

    return functools.update_wrapper(method, function, ("__name__", "__doc__"))


def _call(function: Callable[..., Any], array: xr.DataArray, given: dict[str, Any]) -> Any:
    name = function.__name__
    for option, hint in _BY_NUMBER.items():
        if given.get(option) is not None:
            raise TypeError(f"the accessor's {name} takes no {option}; {hint}")
    named_dims, channel = given.pop("dims", None), given.pop("channel_dim", None)
    images = {
        key: value for key, value in given.items() if isinstance(value, xr.DataArray) and key in {*IMAGES, "level"}
    }
    xr.align(*images.values(), join="exact", copy=False)
    if name in POINTWISE:
        array = _widened(array, list(images.values()))
    elif name == "measure" and channel is not None:  # Only the image has channels.
        array = _widened(array, list(images.values())).transpose(*array.dims, ...)

    layout: dict[str, Any] = {"channel_axis": None if channel is None else _axis(array, "channel_dim", channel)}
    dims = () if name in POINTWISE and named_dims is None else _filtered_dims(array, named_dims, channel, given)
    layout["axes"] = tuple([_axis(array, "dims", dim) for dim in dims]) or None
    if "dim" in given and "axis" in inspect.signature(function).parameters:
        given["axis"] = _axis(array, "dim", given.pop("dim"))

    spans = {"level": [dim for dim in array.dims if dim not in dims]}
    spans["labels"] = [dim for dim in array.dims if name != "measure" or dim != channel]
    for key, value in given.items():
        if key in images:
            given[key] = _data_along(key, value, {dim: array.sizes[dim] for dim in spans.get(key, array.dims)})
        elif isinstance(value, xr.DataArray):
            given[key] = value.transpose(*dims).data if set(value.dims) == set(dims) else value.data
        elif isinstance(value, Mapping):
            given[key] = _per_axis(key, value, dims)

    results = function(**given, **layout)
    if given.get("region") is not None:
        array = array.isel(dict(zip(dims, given["region"], strict=True)))
    if name == "pyramid_down":
        array = array.isel(dict.fromkeys(dims, slice(None, None, 2)))
    elif name == "pyramid_up":
        array = array.drop_vars([key for key, coord in array.coords.items() if not set(dims).isdisjoint(coord.dims)])
    if isinstance(results, dict):
        return results
    if not isinstance(results, tuple):
        return _labelled(results, name, array, layout, "")
    new_dims = ("bin", "edge") if name == "histogram" else ("axis",) * len(results)
    return tuple([_labelled(result, name, array, layout, new) for result, new in zip(results, new_dims, strict=True)])


def _axis(array: xr.DataArray, option: str, dim: Hashable) -> int:
    if dim not in array.dims:
        raise ValueError(f"{option} has {dim!r}, but the array's dimensions are {array.dims}")
    return list(array.dims).index(dim)


def _widened(array: xr.DataArray, images: Sequence[xr.DataArray]) -> xr.DataArray:
    """`array` with the dimensions and coordinates of all `images`, in the order of the one that has the most."""
    widest = max(images, key=lambda image: image.ndim)
    widened = xr.broadcast(array, *images)[0].transpose(*widest.dims, ...)
    others = {key: coord.variable for image in images for key, coord in image.coords.items() if key not in array.coords}
    return widened.assign_coords({key: coord for key, coord in others.items() if key not in widened.coords})


def _filtered_dims(array: xr.DataArray, dims: Any, channel: Hashable, given: Mapping[str, Any]) -> tuple[Hashable, ...]:
    """The caller's; or else those that its dicts name, or the only two there are."""
    if dims is None:
        named = {dim for key, value in given.items() if isinstance(value, Mapping) and key != "region" for dim in value}
        for dim in named:
            _axis(array, "a dict", dim)
        dims = [dim for dim in array.dims if dim in named] or [dim for dim in array.dims if dim != channel]
        if not named and len(dims) != 2:
            raise ValueError(f"the array's dimensions are {array.dims}; say what they are with dims= or channel_dim=")
    if not isinstance(dims, tuple | list) or len(dims) not in (2, 3) or len({*dims} - {channel}) != len(dims):
        raise ValueError(f"dims is {dims!r}; it must be two or three different dimensions, apart from channel_dim")
    return tuple(dims)


def _per_axis(name: str, values: Mapping[Hashable, Any], dims: Sequence[Hashable]) -> tuple[Any, ...]:
    entries = {**dict.fromkeys(dims, slice(None)), **values} if name == "region" else values
    if entries.keys() != set(dims):
        raise ValueError(f"{name} has entries for {tuple(values)}, but the filtered dimensions are {tuple(dims)}")
    return tuple([entries[dim] for dim in dims])


def _data_along(name: str, image: xr.DataArray, sizes: Mapping[Hashable, int]) -> Any:
    """With these dimensions in this order, and repeated along those that it lacks."""
    if not sizes.keys() >= set(image.dims):
        raise ValueError(f"{name} has the dimensions {image.dims}; it may have only {tuple(sizes)}")
    return image.variable.set_dims(sizes).data  # type: ignore[no-untyped-call, unused-ignore]


def _labelled(result: Any, name: str, array: xr.DataArray, layout: Mapping[str, Any], new_dim: str) -> xr.DataArray:
    """A `result` of the function `name` of `array`. It may have a last axis of its own, which is called `new_dim`."""
    dims = [array.dims[axis] for axis in kept_axes(name, result.ndim, array.ndim, layout)]
    coords: dict[Hashable, Any] = {key: coord for key, coord in array.coords.items() if set(coord.dims) <= set(dims)}
    if result.ndim > len(dims):
        if new_dim in array.dims:
            raise ValueError(f"{name} adds the dimension {new_dim!r}, which the array already has; rename that first")
        dims.append(new_dim)
        if new_dim == "axis":
            coords[new_dim] = [array.dims[axis] for axis in layout["axes"]]
    labelled = xr.DataArray(result, coords, dims, attrs=dict(array.attrs))
    labelled.name = array.name  # Without one, the constructor would take Dask's key.
    return labelled


for _name, _function in FUNCTIONS.items():
    setattr(Accessor, _name, _method(_function))
xr.register_dataarray_accessor("tamis")(Accessor)  # type: ignore[no-untyped-call, unused-ignore]
