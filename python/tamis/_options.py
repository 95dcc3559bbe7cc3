"""Checks the options that filters share, and tells a user of SciPy what they are called here."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from . import _core
from ._arguments import pair, real, whole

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
    "metric": "distances are always Euclidean",
}

# The modes of scipy.ndimage and numpy.pad that have another name here.
_SCIPY_BORDERS = {
    "nearest": "replicate",
    "edge": "replicate",
    "grid-mirror": "reflect",
    "symmetric": "reflect",
    "grid-wrap": "wrap",
    "grid-constant": "constant",
}

_SHARED = frozenset({"threads", "anchor", "border", "border_value", "rounding", "skip_alpha"})
_DEFAULTS = _core.shared_options(0, None, None, 0, "nearest_even", None, False)


def refuse_unknown(function: str, given: Iterable[str], known: Collection[str] = ()) -> None:
    for name in given:
        if name not in known:
            hint = _SCIPY_OPTIONS.get(name, f"see help(tamis.{function}) and help(tamis.Options)")
            raise TypeError(f"{function} has no option {name}; {hint}")


def shared_options(options: Mapping[str, Any], part: tuple[int, int, int, int] | None = None) -> _core.SharedOptions:
    """Those of `options` that the library takes, with the region as the rectangle `part`."""
    if part is None and _SHARED.isdisjoint(options):
        return _DEFAULTS
    get = options.get
    threads, anchor, rounding = get("threads", 0), get("anchor"), get("rounding", "nearest_even")
    border, border_value = get("border"), get("border_value", 0)  # Without a border, the filter's own applies.
    if anchor is not None:
        anchor = pair("anchor", anchor)
    try:
        if border is not None or "border" not in options:
            return _core.shared_options(threads, anchor, border, border_value, rounding, part, bool(get("skip_alpha")))
    except ValueError as error:
        if border in _SCIPY_BORDERS and str(error).startswith("border"):
            raise ValueError(f"{error}; use '{_SCIPY_BORDERS[border]}' for '{border}'") from None
        raise
    except TypeError:
        pass  # The binding does not say which argument it cannot take.
    whole("threads", threads, 32)
    real("border_value", border_value)
    for name in ("border", "rounding"):
        if name in options and not isinstance(options[name], str):
            raise TypeError(f"{name} is {options[name]!r}; it must be a name that tamis.Options lists")
    raise TypeError(f"border_value is {border_value!r}; it must be a number")
