"""Fast, exact image filters for NumPy, CuPy, PyTorch and Dask arrays.

Each function returns the kind of array that it is given, on the same device. `Options` lists what they share.
"""

# Each family of filters lists its public names in its own `__all__`.
# ruff: noqa: F403
import typing as _typing

from . import _core
from ._adaptive import *
from ._arguments import Layout as Layout
from ._arguments import Options as Options
from ._arguments import PointwiseOptions as PointwiseOptions
from ._core import gpus as gpus
from ._distance import *
from ._edges import *
from ._gaussian import *
from ._gradient import *
from ._linear import *
from ._masks import *
from ._measure import *
from ._order import *
from ._pointwise import *
from ._pyramid import *
from ._regions import *
from ._threshold import *
from ._watershed import *

__version__: str = _core.version

# Type checkers follow the imports above, and would take a computed list for an empty one.
if not _typing.TYPE_CHECKING:
    __all__ = ["__version__", *(name for name in dir() if not name.startswith("_"))]
