"""Checks the options that filters share, and tells a user of SciPy what they are called here."""

import functools
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from . import _core
from ._arguments import PerAxis, per_axis, real, sample, whole
from ._axes import Part, reordered

_SCIPY_OPTIONS = {
    "size": "use window",
    "footprint": "use window",
    "structure": "use window or heights",
    "radius": "use window, which is 2 * radius + 1",
    "truncate": "use window, which is about 2 * truncate * sigma + 1",
    "mode": "use border",
    "cval": "use border_value",
    "origin": "use anchor",
    "output": "use out",
    "sampling": "use spacing",
    "distances": "use out",
    "return_distances": "the distances are always returned",
    "indices": "use return_nearest",
    "return_indices": "use return_nearest",
    "nodata": "use missing",
    "metric": "distances are always Euclidean",
}

# The modes of scipy.ndimage and numpy.pad that have another name here.
SCIPY_BORDERS = {
    "nearest": "replicate",
    "edge": "replicate",
    "grid-mirror": "reflect",
    "symmetric": "reflect",
    "grid-wrap": "wrap",
    "grid-constant": "constant",
}

_MISSING = frozenset({"missing", "missing_out", "keep_missing"})
_SHARED_BESIDE_THREADS = _MISSING | {"anchor", "border", "border_value", "rounding", "skip_alpha"}


def refuse_unknown(
    function: str, given: Iterable[str], known: Collection[str] = (), hints: Mapping[str, str] = _SCIPY_OPTIONS
) -> None:
    for name in given:
        if name not in known:
            hint = hints.get(name, f"see help(tamis.{function}) and help(tamis.Options)")
            raise TypeError(f"{function} has no option {name}; {hint}")


def shared_options(
    options: Mapping[str, Any], part: Part | None = None, zyx: PerAxis | None = None
) -> _core.SharedOptions:
    """Those of `options` that the library takes, with the region as `part`. A volume gives its `InputImage.zyx`."""
    if (
        part is None
        and _SHARED_BESIDE_THREADS.isdisjoint(options)
        and type(threads := options.get("threads", 0)) is int
    ):
        return _of_threads(threads)
    shared = _of_the_window(options, part, zyx)
    if _MISSING.isdisjoint(options):
        return shared
    value, out = (sample(name, options.get(name)) for name in ("missing", "missing_out"))
    keep = bool(options.get("keep_missing"))
    if value is None and keep:
        raise ValueError("keep_missing needs missing")
    return shared.with_missing(value, out, keep)


@functools.lru_cache
def _of_threads(threads: int) -> _core.SharedOptions:
    return _of_the_window({"threads": threads}, None, None)


def _of_the_window(options: Mapping[str, Any], part: Part | None, zyx: PerAxis | None) -> _core.SharedOptions:
    get = options.get
    threads, anchor, rounding = get("threads", 0), get("anchor"), get("rounding", "nearest_even")
    border, border_value = get("border"), get("border_value", 0)  # Without a border, the filter's own applies.
    make: Callable[..., _core.SharedOptions] = _core.shared_options
    if zyx is not None:
        make = _core.shared_volume_options
        anchor = None if anchor is None else reordered(per_axis("anchor", anchor, 3), zyx)
        border = reordered(_volume_borders(border), zyx) if "border" in options else None
    elif anchor is not None:
        anchor = per_axis("anchor", anchor, 2)
    try:
        if border is not None or "border" not in options:
            return make(threads, anchor, border, border_value, rounding, part, bool(get("skip_alpha")))
    except ValueError as error:
        for theirs, ours in SCIPY_BORDERS.items():
            if str(error).startswith(f"border is '{theirs}'"):
                raise ValueError(f"{error}; use '{ours}' for '{theirs}'") from None
        raise
    except TypeError:
        pass  # The binding does not say which argument it cannot take.
    whole("threads", threads, 32)
    real("border_value", border_value)
    if zyx is None and not isinstance(get("border", ""), str):
        raise TypeError(
            f"border is {border!r}; it must be a name that tamis.Options lists. Only a volume has one for each axis"
        )
    if not isinstance(rounding, str):
        raise TypeError(f"rounding is {rounding!r}; it must be a name that tamis.Options lists")
    raise TypeError(f"border_value is {border_value!r}; it must be a number")


def _volume_borders(border: Any) -> tuple[str, ...]:
    """One for each of three axes."""
    borders = tuple(border) if isinstance(border, tuple | list) else (border,) * 3
    if len(borders) != 3 or not all(isinstance(each, str) for each in borders):
        raise TypeError(f"border is {border!r}; it must be a name that tamis.Options lists, or one for each of 3 axes")
    return borders
