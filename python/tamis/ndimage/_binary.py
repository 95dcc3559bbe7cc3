"""Binary morphology. Its steps pass on bytes of 0 and 1, since a call on bools must first check or copy them."""

import itertools
import operator
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tamis

from .._arguments import PerAxis
from .._dask import is_lazy
from ._arrays import Target, beside, filled, is_array, on_host, real_array
from ._peers import Lacking, or_peer
from ._structures import connectivity_of, generate_binary_structure, structure_of
from ._windows import Placement, axes_of, for_each, reflected, spans_under

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
    "generate_binary_structure",
]


def _bits(given: Any) -> Any:
    return tamis.where(real_array(given), 1, 0, dtype="uint8")


def _bools(bits: Any) -> Any:
    return bits.view(sys.modules["torch"].bool if hasattr(bits, "is_cuda") else bool)


def _target(output: Any, image: Any) -> Target:
    """As in SciPy, a dtype is ignored."""
    return Target.of(output if is_array(output) else None, image, "bool")


def _negated(array: Any) -> Any:
    return tamis.where(array, 0, 1, dtype="uint8")


@dataclass
class _Step:
    """One erosion or dilation, which changes only the pixels in `mask`."""

    structure: Any
    axes: PerAxis
    origin: list[int]
    outside: bool
    mask: Any
    dilates: bool = False

    @classmethod
    def erosion(cls, image: Any, structure: Any, origin: Any, axes: Any, outside: Any = 0, mask: Any = None) -> "_Step":
        chosen = axes_of(axes, image.ndim)
        cells = structure_of(len(chosen), 1) if structure is None else on_host(structure) != 0
        if mask is not None and tuple((mask := _bits(beside(image, mask))).shape) != tuple(image.shape):
            raise RuntimeError(f"mask has the shape {tuple(mask.shape)}, but the input has {tuple(image.shape)}")
        origins = for_each("origin", origin, len(chosen))
        spans_under("structure", cells, image, chosen, 0, "constant")
        if any(not 0 <= size // 2 + shift < size for size, shift in zip(cells.shape, origins, strict=True)):
            raise Lacking("an origin outside the structure")
        return cls(cells, chosen, origins, bool(outside), mask)

    def dilation(self) -> "_Step":
        origin = reflected(self.origin, self.structure.shape)
        return replace(self, structure=np.flip(self.structure), origin=origin, dilates=True)

    @property
    def connectivity(self) -> int | None:
        """That of Tamis's functions on regions, if they have this neighbourhood."""
        return connectivity_of(self.structure) if len(self.axes) <= 3 and not any(self.origin) else None

    def place(self, image: Any) -> Placement:
        return Placement(
            image, spans_under("structure", self.structure, image, self.axes, self.origin, "constant"), self.outside
        )

    def once(self, image: Any) -> Any:
        place = self.place(image)
        if count := np.count_nonzero(self.structure):
            window = place.sizes if count == self.structure.size else self.structure.reshape(place.sizes)
            result = place.run_in_kind(tamis.maximum if self.dilates else tamis.minimum, Target("uint8"), window)
        else:
            result = filled(image, not self.dilates, "uint8")
        return result if self.mask is None else tamis.where(self.mask, result, image)

    def repeated(self, image: Any, iterations: int) -> Any:
        """That many times, or for fewer than 1 until nothing changes."""
        iterations = operator.index(iterations)
        if iterations < 1 and is_lazy(image):
            raise NotImplementedError("to go on until nothing changes needs an array in memory; compute it first")
        if iterations < 1 and self.connectivity and len(self.axes) > 1:
            return self._settled(self.once(image))
        for done in itertools.count(1):
            before, image = image, self.once(image)
            # To look costs a pass, and a wait for a GPU.
            if done == iterations or (iterations < 1 and not (image != before).any()):
                return image

    def _settled(self, image: Any) -> Any:
        """After one step, which lets the border in, the rest is a reconstruction."""
        mask = filled(image, True, "uint8") if self.mask is None else self.mask
        options: dict[str, Any] = {"connectivity": self.connectivity, "by_erosion": not self.dilates, "axes": self.axes}
        reached = tamis.reconstruct(_bools(image), _bools(mask if self.dilates else _negated(mask)), **options)
        return tamis.where(mask, reached, image)


def _in_turn(
    dilates: tuple[bool, ...],
    input: Any,
    structure: Any,
    iterations: int,
    mask: Any,
    output: Any,
    border_value: int,
    origin: Any,
    axes: Any,
) -> Any:
    image = _bits(input)
    target, erosion = _target(output, image), _Step.erosion(image, structure, origin, axes, border_value, mask)
    for each in dilates:
        image = (erosion.dilation() if each else erosion).repeated(image, iterations)
    return target.store(_bools(image))


@or_peer
def binary_erosion(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """True where the structure lies wholly on samples that are not 0. `brute_force` changes nothing."""
    return _in_turn((False,), input, structure, iterations, mask, output, border_value, origin, axes)


@or_peer
def binary_dilation(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """True where the reflected structure meets a sample that is not 0."""
    return _in_turn((True,), input, structure, iterations, mask, output, border_value, origin, axes)


@or_peer
def binary_opening(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """The dilations of the erosions."""
    return _in_turn((False, True), input, structure, iterations, mask, output, border_value, origin, axes)


@or_peer
def binary_closing(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """The erosions of the dilations."""
    return _in_turn((True, False), input, structure, iterations, mask, output, border_value, origin, axes)


@or_peer
def binary_propagation(
    input: Any,
    structure: Any = None,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """Dilates within `mask` until nothing changes."""
    return _in_turn((True,), input, structure, 0, mask, output, border_value, origin, axes)


def _returned(result: Any, target: Target) -> Any:
    """SciPy's last two functions return nothing if they are given an array."""
    result = target.store(result)
    return result if target.array is None else None


@or_peer
def binary_fill_holes(
    input: Any, structure: Any = None, output: Any = None, origin: Any = 0, *, axes: Any = None
) -> Any:
    """True except on the zeros that can be reached from outside."""
    image = real_array(input)
    target, step = _target(output, image), _Step.erosion(image, structure, origin, axes, outside=1)
    if step.connectivity and len(step.axes) > 1:
        return _returned(tamis.fill_holes(image, connectivity=step.connectivity, axes=step.axes), target)
    inward = replace(step, mask=_negated(image)).dilation()
    return _returned(_bools(_negated(inward.repeated(filled(image, False, "uint8"), 0))), target)


@or_peer
def binary_hit_or_miss(
    input: Any,
    structure1: Any = None,
    structure2: Any = None,
    output: Any = None,
    origin1: Any = 0,
    origin2: Any = None,
    *,
    axes: Any = None,
) -> Any:
    """True where `structure1` lies wholly on samples that are not 0, and `structure2` wholly on zeros."""
    image = _bits(input)
    hit = _Step.erosion(image, structure1, origin1, axes)
    miss = _Step.erosion(
        image, ~hit.structure if structure2 is None else structure2, origin1 if origin2 is None else origin2, axes
    )
    return _returned(
        _bools(tamis.subtract(hit.once(image), replace(miss, dilates=True).once(image))), _target(output, image)
    )
