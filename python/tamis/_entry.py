"""The way into every function on images. Most calls go straight through, and some kinds of argument take a detour."""

import functools
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# It makes a call in the caller's place, given the function, its arguments and its keywords.
Detour = Callable[[Callable[..., Any], Sequence[Any], Mapping[str, Any]], Any]

# By name, without their detours.
FUNCTIONS: dict[str, Callable[..., Any]] = {}

# The parameters whose arrays describe a window. Those of the others are images, or belong to one.
CELLS = frozenset({"weights", "first", "second", "third", "window", "heights"})


def public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    FUNCTIONS[function.__name__] = function

    @functools.wraps(function)
    def entry(*arguments: Any, **keywords: Any) -> Any:
        for value in (*arguments, *keywords.values()) if keywords else arguments:
            if (choose := _chooser(type(value))) and (detour := choose(value)):  # type: ignore[arg-type]
                return detour(function, arguments, keywords)
        return function(*arguments, **keywords)

    return entry


def by_name(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """All that a call gives, as keywords."""
    signature = _signature(function)
    signature.bind(*arguments, **keywords)
    return dict(zip(signature.parameters, arguments, strict=False)) | dict(keywords)


_signature = functools.cache(inspect.signature)


@functools.cache
def _chooser(kind: type) -> Callable[[Any], Detour | None] | None:
    """What finds the detour for an argument of this type, if it may need one."""
    for module, name, choose in (
        ("cupy", "ndarray", _for_cupy),
        ("xarray", "DataArray", _for_xarray),
        ("xarray", "Variable", _for_xarray),
    ):
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return choose
    return None


def _for_cupy(array: Any) -> Detour | None:
    """CuPy allocates and computes on the current GPU, wherever its operands are."""
    if array.data.device_id == sys.modules["cupy"].cuda.runtime.getDevice():
        return None

    def on_its_device(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        with array.device:
            return function(*arguments, **keywords)

    return on_its_device


def _for_xarray(array: Any) -> Detour:
    """NumPy would load all of one that is lazy."""

    def data(value: Any) -> Any:
        return value.data if _chooser(type(value)) is _for_xarray else value  # type: ignore[arg-type]

    def on_its_data(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        # The data of `out` may be a copy of what is in a file.
        unwrapped = {name: value if name == "out" else data(value) for name, value in keywords.items()}
        return function(*map(data, arguments), **unwrapped)

    return on_its_data
