"""Random calls of tamis.ndimage give the same results for CuPy's and PyTorch's arrays on a GPU as for NumPy's."""

import numpy as np
import pytest
from conftest import needs
from draws import CALLS, Draw, assert_same
from tamis import ndimage


def on_host(result):
    if isinstance(result, tuple | list):
        return type(result)(map(on_host, result))
    return result.get() if hasattr(result, "get") else result.cpu().numpy() if hasattr(result, "cpu") else result


@pytest.mark.parametrize("library", ["cupy", "torch"])
@pytest.mark.parametrize("name", CALLS)
def test_results_are_numpys(name, library):
    module = needs(library)
    upload = module.asarray if library == "cupy" else lambda array: module.tensor(array.copy(), device="cuda")
    function = getattr(ndimage, name)
    for draw in map(Draw, range(16)):
        arguments = CALLS[name](draw)
        if len(draw.shape) == 4 and "axes" not in arguments and "axis" not in arguments:
            continue  # It would go to CuPy.
        print(draw.image.dtype, draw.shape, arguments)
        arrays = {key: upload(value) for key, value in arguments.items() if isinstance(value, np.ndarray)}
        got = function(image := upload(draw.image), **arguments | arrays)
        if getattr(got, "shape", None) == draw.shape:
            assert type(got) is type(image) and got.device == image.device
        steps = len(draw.axes) if name.startswith(("gaussian", "uniform")) else 0
        assert_same(on_host(got), function(draw.image, **arguments), steps)


@pytest.mark.parametrize("dtype", ["float32", "float64", "uint16"])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("shape", [(2, 5), (3, 4, 2)])
def test_the_usual_calls_with_weights(noise, name, shape, dtype):
    cupy = needs("cupy")
    image, weights = (noise((9,) * len(shape)) + 1.0).astype(dtype), abs(noise(shape, np.float64))
    calls = [(name, weights, {"mode": "mirror"})]
    calls += [(f"{name}1d", weights.ravel()[:4], {"axis": axis}) for axis in (0, 1, -1)]
    for called, cells, options in calls:
        function = getattr(ndimage, called)
        got = function(cupy.asarray(image), cupy.asarray(cells), **options)
        assert_same(got.get(), function(image, cells, **options), 0)
