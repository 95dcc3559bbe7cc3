"""From SciPy's windows, along any axes, to Tamis's, along two or three."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import tamis

from .._arguments import PerAxis, dtype_of
from .._options import SCIPY_BORDERS
from ._arrays import Target, converted, holds
from ._peers import Lacking

LONGEST = 65_535
_BORDERS = {name: name for name in ("reflect", "mirror", "wrap", "constant")} | {
    name: SCIPY_BORDERS[name] for name in ("nearest", "grid-mirror", "grid-wrap", "grid-constant")
}


def one_axis(axis: int, ndim: int) -> int:
    if not -ndim <= operator.index(axis) < ndim:
        raise np.exceptions.AxisError(f"axis {axis} is out of range for an array of {ndim} axes")
    return int(axis) % ndim


def axes_of(axes: Any, ndim: int) -> PerAxis:
    if axes is None:
        return tuple(range(ndim))
    found = tuple(
        [one_axis(axis, ndim) for axis in ([axes] if isinstance(axes, int) or not np.iterable(axes) else axes)]
    )
    if len(set(found)) < len(found):
        raise ValueError(f"axes must be unique, but are {axes}")
    return found


def for_each(name: str, value: Any, count: int) -> list[Any]:
    """One value for all `count` axes, or one for each."""
    if isinstance(value, (int, float, str)) or not np.iterable(value):
        return [value] * count
    if len(values := list(value)) != count:
        raise RuntimeError(f"{name} has {len(values)} entries; it must be one value, or one for each of {count} axes")
    return values


def border_of(mode: Any) -> str:
    if not isinstance(mode, str) or mode not in _BORDERS:
        raise RuntimeError(f"mode is {mode!r}; it must be one of {', '.join(_BORDERS)}")
    return _BORDERS[mode]


@dataclass
class Span:
    """A window along one axis. `detail` is whatever else a filter has for it."""

    axis: int
    size: int
    origin: int
    border: str
    detail: Any = None

    def __post_init__(self) -> None:
        self.size, self.origin = int(self.size), operator.index(self.origin)
        if self.size < 1:
            raise RuntimeError(f"the window's size along axis {self.axis} is {self.size}; it must be at least 1")
        if self.size > LONGEST:
            raise Lacking(f"a window longer than {LONGEST}")
        if not 0 <= self.anchor < self.size:
            raise ValueError(f"origin is {self.origin}, which lies outside a window of {self.size}")

    @property
    def anchor(self) -> int:
        return self.size // 2 + self.origin


def spans_of(axes: PerAxis, sizes: Any, origin: Any, mode: Any) -> list[Span]:
    """For a separable window, which leaves out the axes where it has one cell or less."""
    lists = (for_each(*each, len(axes)) for each in (("size", sizes), ("origin", origin), ("mode", mode)))
    return [
        Span(axis, size, shift, border_of(name))
        for axis, size, shift, name in zip(axes, *lists, strict=True)
        if size > 1
    ]


def spans_under(name: str, cells: Any, image: Any, axes: PerAxis, origin: Any, mode: str) -> list[Span]:
    """Of weights or a footprint. As in SciPy they lie along the axes in rising order, but origins follow `axes`."""
    if cells.ndim != len(axes) or cells.size == 0:
        raise RuntimeError(f"{name} has the shape {cells.shape}; it must have cells along each of {len(axes)} axes")
    origins = dict(
        zip(sorted(axes) if len(axes) == image.ndim else axes, for_each("origin", origin, len(axes)), strict=True)
    )
    return [
        Span(axis, size, origins[axis], border_of(mode)) for axis, size in zip(sorted(axes), cells.shape, strict=True)
    ]


def reflected(origin: Any, shape: Sequence[int]) -> list[int]:
    """The origins of a window that has been turned about its anchor."""
    return [
        size % 2 - 1 - int(shift) for shift, size in zip(for_each("origin", origin, len(shape)), shape, strict=True)
    ]


def pads(spans: Sequence[Span], cval: float) -> bool:
    """SciPy pads each pass's input with the constant anew, where the derivative of a constant is 0."""
    return cval != 0 and any(span.border == "constant" for span in spans)


def truncated(sums: Any, target: Target) -> Any:
    """A sum that rounding left just short of a whole number is not truncated below it."""
    return tamis.scale(sums, 1 + 2**-46, **target.options)


class Placement:
    """A window with one border, as Tamis takes it: along two or three axes, in rising order."""

    def __init__(self, image: Any, spans: Sequence[Span], cval: float) -> None:
        self.added = max(2 - image.ndim, 0)
        shape = (1,) * self.added + tuple(image.shape)
        used = {span.axis + self.added: span for span in spans if span.size > 1 or span.detail is not None}
        if len(used) > 3:
            raise Lacking("a window along more than three axes")
        # The spare axis is the rows or the columns, unless those are as few as a pixel's channels.
        while len(used) < 2:
            spare = min(
                (axis for axis in range(len(shape)) if axis not in used), key=lambda axis: (shape[axis] < 8, -axis)
            )
            used[spare] = Span(spare, 1, 0, "")
        self.axes = tuple(sorted(used))
        self.spans = [used[axis] for axis in self.axes]
        self.sizes = tuple([span.size for span in self.spans])
        self.options: dict[str, Any] = {"border": spans[0].border if spans else "replicate"}
        if len(shape) > 2:
            self.options["axes"] = self.axes
        if self.options["border"] == "constant":
            self.options["border_value"] = cval = float(cval)
            image = image if holds(dtype_of(image), cval) else converted(image, "float64")
        if any(span.origin for span in self.spans):
            self.options["anchor"] = tuple([span.anchor for span in self.spans])
        self.image = image

    def details(self, otherwise: Any) -> list[Any]:
        return [otherwise if span.detail is None else span.detail for span in self.spans]

    def run(self, function: Callable[..., Any], target: Target, *arguments: Any, **options: Any) -> Any:
        """Runs a filter whose result may have any dtype."""
        return self._call(function, target, arguments, options | target.options)

    def run_inexact(self, function: Callable[..., Any], target: Target, *arguments: Any, **options: Any) -> Any:
        """The same for float sums."""
        if target.is_float:
            return self.run(function, target, *arguments, **options)
        return truncated(self.run(function, Target("float64"), *arguments, **options), target)

    def run_in_kind(self, function: Callable[..., Any], target: Target, *arguments: Any, **options: Any) -> Any:
        """Runs a filter whose result has the image's dtype."""
        direct = target.for_dtype(dtype_of(self.image))
        return target.store(
            self._call(
                function, direct, arguments, options if direct.array is None else options | {"out": direct.array}
            )
        )

    def _call(
        self, function: Callable[..., Any], target: Target, arguments: Sequence[Any], options: dict[str, Any]
    ) -> Any:
        if not self.added:
            return function(self.image, *arguments, **self.options, **options)
        more = (None,) * self.added
        if target.array is not None:
            options["out"] = target.array[more]
        result = function(self.image[more], *arguments, **self.options, **options)
        return result.reshape(self.image.shape) if target.array is None else target.array


def _groups(spans: Sequence[Span], most: int) -> Iterator[list[Span]]:
    group: list[Span] = []
    for span in spans:
        if group and (len(group) == most or span.border != group[0].border):
            yield group
            group = []
        group.append(span)
    yield group


def in_passes(
    run: Callable[[Placement, Target], Any], image: Any, spans: Sequence[Span], cval: float, target: Target, joint: bool
) -> Any:
    """A separable filter. SciPy stores each axis's result; `joint` says that not doing so changes little."""
    if not spans:
        return tamis.scale(image, **target.options)
    *earlier, last = _groups(spans, 3 if joint else 1)
    for group in earlier:
        image = run(Placement(image, group, cval), Target(target.dtype))
    return run(Placement(image, last, cval), target)
