"""Hands what Tamis lacks to SciPy, or for a GPU array to CuPy."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, ParamSpec

import numpy as np

from .._dask import is_lazy
from .._entry import is_recorded, unlabelled
from .._libraries import Torch, library_of

FORWARDED = (
    *("affine_transform", "geometric_transform", "map_coordinates", "rotate", "shift", "zoom"),
    *("spline_filter", "spline_filter1d", "fourier_ellipsoid", "fourier_gaussian", "fourier_shift", "fourier_uniform"),
    *("generic_filter", "generic_filter1d", "generic_gradient_magnitude", "generic_laplace", "vectorized_filter"),
    *("distance_transform_bf", "distance_transform_cdt", "iterate_structure", "watershed_ift"),
    *("histogram", "labeled_comprehension", "value_indices"),
)

Parameters = ParamSpec("Parameters")


class Lacking(Exception):
    """Tamis has no filter for a call. It is raised before an output is written, and says what is lacking."""


def on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] != 1


def check_unrecorded(array: Any) -> None:
    if is_recorded(array):
        raise ValueError("this call reads a tensor outside PyTorch, so it can be neither traced nor differentiated")


def _uncompiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Under `torch.compile` it breaks the graph, and runs as it is."""

    @functools.wraps(function)
    def entry(*arguments: Any, **keywords: Any) -> Any:
        if "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling():
            return sys.modules["torch"].compiler.disable(function)(*arguments, **keywords)
        return function(*arguments, **keywords)

    return entry


def _call_peer(name: str, why: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    given = [*arguments, *keywords.values()]
    if any(is_lazy(unlabelled(each)) for each in given):
        raise NotImplementedError(f"Tamis has no {name}{why}, and SciPy's would load all of a Dask array")
    gpu = any(map(on_gpu, given))
    function = getattr(import_module("cupyx.scipy.ndimage" if gpu else "scipy.ndimage"), name)
    tensors = [each for each in given if hasattr(each, "is_cuda") and isinstance(library_of(each), Torch)]
    if not tensors:
        return function(*arguments, **keywords)

    torch, arrays = import_module("torch"), import_module("cupy") if gpu else np

    def lend(value: Any) -> Any:
        check_unrecorded(value)
        if isinstance(value, torch.dtype):
            return str(value).removeprefix("torch.")
        return arrays.from_dlpack(library_of(value).adopt(value).detach()) if torch.is_tensor(value) else value

    def take_back(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(take_back, value))
        return torch.as_tensor(value) if isinstance(value, arrays.ndarray) and value.dtype != object else value

    def call() -> Any:
        return take_back(function(*map(lend, arguments), **{key: lend(value) for key, value in keywords.items()}))

    if not gpu:
        return call()
    with arrays.cuda.ExternalStream(torch.cuda.current_stream(tensors[0].device).cuda_stream):
        return call()


def forwarded(name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **keywords: Any) -> Any:
        return _call_peer(name, "", arguments, keywords)

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = __package__, f"scipy.ndimage.{name}, or for a GPU array CuPy's."
    return _uncompiled(function)


def or_peer(function: Callable[Parameters, Any]) -> Callable[Parameters, Any]:
    """The function, or where that raises `Lacking`, the peer's of the same name."""

    @functools.wraps(function)
    def either(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Any:
        try:
            return function(*arguments, **keywords)
        except Lacking as lack:
            why = f" for {lack}"
        return _call_peer(function.__name__, why, arguments, keywords)

    return _uncompiled(either)
