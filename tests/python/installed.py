"""Checks an installed package. It is read from standard input, so that nothing of the checkout is on the path."""

import ctypes
import importlib.util
import os
import pathlib
import re

import numpy as np
import tamis

row = np.uint8([[1, 9, 2, 3]])
assert tamis.median(row).tolist() == [[1, 2, 3, 3]]
package = pathlib.Path(tamis.__file__).parent
assert (package / "py.typed").exists()

loaded = set(re.findall(r"/\S*/lib(?:hwy|tbb)\S*\.so\S*", pathlib.Path("/proc/self/maps").read_text()))
assert {pathlib.Path(path).parent for path in loaded} == {package}, loaded
# A package that brings its own copies must get them.
for name in ("libtbb.so.12", "libhwy.so.1"):
    try:
        ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        continue
    raise AssertionError(f"Tamis has taken the name {name}")
print(package, tamis.__version__, "ran on the CPU")

if importlib.util.find_spec("cupy"):
    import cupy

    assert tamis.median(cupy.asarray(row)).tolist() == [[1, 2, 3, 3]]
    print("It ran on the GPU")
else:
    print("SKIPPED: the wheel on a GPU, since there is no CuPy")
