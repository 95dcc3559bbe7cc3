"""A short way through the commonest calls, which saves microseconds: 2-D arrays of one kind that lie as they must."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _core, _dask, _masked
from ._arguments import Options, check_exact
from ._dtypes import default_dtype, output_dtype
from ._libraries import DTYPES, KNOWN_TYPES, dtype_name, library_of
from ._options import shared_options

_OPTIONS = frozenset(Options.__annotations__) - {"region", "axes", "channel_axis", "skip_alpha"}
_DTYPES = frozenset(DTYPES) - {"bool"}


def run_plain(
    images: Sequence[Any], name: str, arguments: Sequence[Any], options: Mapping[str, Any], dtype: Any
) -> Any:
    """The only output, which has the shape of all the `images`. For any other call it is None, and nothing was done."""
    first = images[0]
    kind = type(first)
    library = KNOWN_TYPES.get(kind) or (None if _dask.is_lazy(first) or _masked.is_masked(first) else library_of(first))
    if library is None or not _OPTIONS.issuperset(options):
        return None
    array = library.adopt(first)
    given = dtype_name(array.dtype)
    if array.ndim != 2 or given not in _DTYPES or not (src := library.to_core(array)).fits(False, 2):
        return None

    def beside_src(other: Any) -> _core.Array | None:
        if type(other) is not kind or kind not in KNOWN_TYPES or library.adopt(other) is not other:
            return None
        if other.shape != array.shape or dtype_name(other.dtype) not in _DTYPES:
            return None
        core = library.to_core(other)
        return core if core.gpu == src.gpu and core.fits(False, 2) else None

    inputs = (src,) if len(images) == 1 else (src, *map(beside_src, images[1:]))
    out = options.get("out")
    dst = None if out is None else beside_src(out)
    if None in inputs or (out is not None and (dst is None or not library.is_writable(out))):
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
