"""scipy.ndimage on Tamis, for NumPy, CuPy, PyTorch and Dask arrays: `from tamis import ndimage`.

The functions have SciPy's arguments, and SciPy documents them. Those that Tamis lacks, and any call that Tamis has no
filter for, go to SciPy, or for a GPU array to CuPy. docs/ndimage.md lists those, and the differences.
"""

# ruff: noqa: F403
import typing as _typing

from . import _peers
from ._binary import *
from ._distance import *
from ._gaussian import *
from ._labels import *
from ._linear import *
from ._order import *
from ._statistics import *

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Callable[..., _typing.Any]: ...

else:
    globals().update({name: _peers.forwarded(name) for name in _peers.FORWARDED})
    __all__ = [name for name in dir() if not name.startswith("_")]
