"""Every operator has one schema: a call's tensors, and the rest of its arguments as JSON."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from .._libraries import dtype_name

# The arguments of a call, by name.
Given = Mapping[str, Any]


def pack(given: Given) -> tuple[list[torch.Tensor], str]:
    tensors: list[torch.Tensor] = []

    def plain(name: str, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            tensors.append(value)
            return {"tensor": len(tensors) - 1}
        if isinstance(value, np.ndarray | np.generic):
            return {"numpy": [value.ravel().tolist(), value.dtype.name, value.shape]}
        if isinstance(value, slice):
            return {"slice": plain(name, [value.start, value.stop, value.step])}
        if isinstance(value, tuple | list | range):
            return [plain(name, each) for each in value]
        if value is None or isinstance(value, str | int | float):
            return value
        for symbolic, constant in ((torch.SymInt, int), (torch.SymFloat, float), (torch.SymBool, bool)):
            if isinstance(value, symbolic):
                return constant(value)
        if name == "dtype":
            return dtype_name(value)
        raise TypeError(f"{name} is a {type(value).__name__}; an operator takes tensors, NumPy arrays and plain values")

    return tensors, json.dumps({name: plain(name, value) for name, value in given.items()})


def unpack(tensors: Sequence[Any], text: str) -> dict[str, Any]:
    """Sequences become tuples."""

    def restored(value: Any) -> Any:
        match value:
            case {"tensor": index}:
                return tensors[index]
            case {"numpy": [values, dtype, shape]}:
                return np.array(values, dtype).reshape(shape)[()]
            case {"slice": parts}:
                return slice(*restored(parts))
            case list():
                return tuple(map(restored, value))
        return value

    return {name: restored(value) for name, value in json.loads(text).items()}


def tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, tuple | list):
        return [tensor for each in value for tensor in tensors_in(each)]
    return [value] if isinstance(value, torch.Tensor) else []


def with_tensors(value: Any, replace: Callable[[torch.Tensor], Any]) -> Any:
    """An argument with `replace` of each tensor in it."""
    if isinstance(value, tuple):
        return tuple([with_tensors(each, replace) for each in value])
    return replace(value) if isinstance(value, torch.Tensor) else value


def listed(results: Any) -> list[Any]:
    """What a function returns, as an operator does."""
    if isinstance(results, dict):
        return list(results.values())
    return list(results) if isinstance(results, tuple) else [results]
