"""A short way through the commonest calls, which saves microseconds: 2-D arrays of one kind that lie as they must."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from . import _core, _dask, _masked
from ._arguments import Options, check_exact
from ._dtypes import default_dtype, output_dtype
from ._libraries import DTYPES, KNOWN_TYPES, TYPES, NumPy, dtype_name, library_of
from ._options import shared_options

_OPTIONS = frozenset(Options.__annotations__) - {"region", "axes", "channel_axis", "skip_alpha"}
_INPUT_DTYPES = frozenset(DTYPES) - {"bool"}  # Bools must first be made 0 or 1.


def _beside(src: _core.Array, other: Any, library: NumPy, dtypes: Container[str]) -> _core.Array | None:
    """Another array of the same kind, if it can be taken as it is."""
    if type(other) not in KNOWN_TYPES or library.adopt(other) is not other or dtype_name(other.dtype) not in dtypes:
        return None
    core = library.to_core(other)
    return core if core.fits_beside(src) else None


def run_plain(
    images: Sequence[Any], name: str, arguments: Sequence[Any], options: Mapping[str, Any], dtype: Any
) -> Any:
    """The only output, which has the shape of all the `images`. For any other call it is None, and nothing was done."""
    first, out = images[0], options.get("out")
    kind = type(first)
    library = KNOWN_TYPES.get(kind) or (None if _dask.is_lazy(first) or _masked.is_masked(first) else library_of(first))
    if library is None or not _OPTIONS.issuperset(options):
        return None
    array = library.adopt(first)
    given = dtype_name(array.dtype)
    if array.ndim != 2 or given not in _INPUT_DTYPES or not (src := library.to_core(array)).fits(False, 2):
        return None
    inputs: tuple[_core.Array, ...] = (src,)
    for other in images[1:]:
        if type(other) is not kind or (core := _beside(src, other, library, _INPUT_DTYPES)) is None:
            return None
        inputs += (core,)
    dst = _beside(src, out, library, TYPES) if type(out) is kind else None
    if out is not None and (dst is None or not library.is_writable(out)):
        return None
    if "border_value" in options:
        check_exact("border_value", options["border_value"], given)
    function = _core.filters[name](*arguments)
    if dst is None:
        default = default_dtype(name, given, function.result_type(inputs, 0))
        result, dst = library.new_like(array, src, default if dtype is None else output_dtype(default, dtype, None))
    else:
        if dtype is not None:
            output_dtype(given, dtype, out)  # They must agree.
        library.announce_write(out)
    function.run(inputs, (dst,), 0, library.stream(src.gpu), shared_options(options))
    return library.give_back(result, first) if out is None else out
