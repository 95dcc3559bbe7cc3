"""xarray's arrays, as arguments."""

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import xarray as xr


def never(*arguments, **options):
    raise AssertionError("a lazy array was computed")


@pytest.mark.parametrize(
    "function",
    [
        tamis.median,
        lambda a: tamis.subtract(np.ones(8, np.uint8), b=a),
        lambda a: tamis.label(a, range=(0, 99))[0],
        lambda a: tamis.distance_transform(a, sites=(0, 40), max_distance=2),
    ],
)
def test_a_function_takes_the_data(noise, function):
    image = noise((8, 8))
    array = xr.DataArray(image, dims=("y", "x"))
    np.testing.assert_array_equal(function(array), function(image), strict=True)
    with dask.config.set(scheduler=never):
        results = function(array.chunk(4)), function(array.chunk(4).variable)
    for lazy in results:
        assert isinstance(lazy, da.Array)
        np.testing.assert_array_equal(lazy.compute(), function(image), strict=True)
