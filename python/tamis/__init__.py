"""Fast, exact image filters for NumPy, CuPy, PyTorch and Dask arrays.

Each function returns the kind of array that it is given, on the same device. `Options` lists what they share.
"""

from ._arguments import Layout, Options, cross, disk
from ._core import gpus
from ._core import version as __version__
from ._distance import count_in_range, distance_transform
from ._linear import (
    box,
    box_sum,
    convolve,
    convolve_separable,
    correlate,
    correlate_separable,
    gaussian,
    laplace,
    prewitt,
    scharr,
    sobel,
)
from ._order import (
    black_hat,
    close,
    dilate,
    erode,
    maximum,
    median,
    minimum,
    morphological_gradient,
    open,
    percentile,
    rank,
    top_hat,
)

__all__ = [
    "Layout",
    "Options",
    "__version__",
    "black_hat",
    "box",
    "box_sum",
    "close",
    "convolve",
    "convolve_separable",
    "correlate",
    "correlate_separable",
    "count_in_range",
    "cross",
    "dilate",
    "disk",
    "distance_transform",
    "erode",
    "gaussian",
    "gpus",
    "laplace",
    "maximum",
    "median",
    "minimum",
    "morphological_gradient",
    "open",
    "percentile",
    "prewitt",
    "rank",
    "scharr",
    "sobel",
    "top_hat",
]
