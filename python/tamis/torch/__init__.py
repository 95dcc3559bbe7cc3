"""The functions as PyTorch operators: `torch.ops.tamis.median`, and so on.

A call uses its operator by itself when it is traced or needs a gradient. Import this only to load a saved program.
"""

from . import _operators  # noqa: F401
