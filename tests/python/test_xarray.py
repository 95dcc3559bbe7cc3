"""xarray's arrays, as arguments and through the accessor."""

import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import tamis.xarray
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


def test_tamis_imports_none_of_the_libraries_that_it_serves():
    check = "import sys, tamis; assert not {'torch', 'xarray', 'dask', 'jax', 'cupy'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.fixture
def stack(noise):
    coords = {
        "t": [5, 6, 7],
        "y": np.arange(10) / 2,
        "x": range(12),
        "lat": (("y", "x"), noise((10, 12))),
        "run": 4,
    }
    return xr.DataArray(noise((10, 3, 12)) // 52, coords, ("y", "t", "x"), "counts", {"units": "K"})


YX, KERNEL = ("y", "x"), np.array([[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("by_name", "by_number"),
    [
        (lambda a: a.tamis.median((3, 5), dims=("x", "y")), lambda a: tamis.median(a, (5, 3), axes=(0, 2))),
        (lambda a: a.tamis.median(5, channel_dim="t"), lambda a: tamis.median(a, 5, channel_axis=1)),
        (lambda a: a.tamis.box({"x": 5, "y": 2}), lambda a: tamis.box(a, (2, 5), axes=(0, 2))),
        (lambda a: a.tamis.box({"x": 5, "y": 2, "t": 3}), lambda a: tamis.box(a, (2, 3, 5))),
        (lambda a: a.tamis.sobel(dim="y", dims=YX), lambda a: tamis.sobel(a, 0, axes=(0, 2))),
        (
            lambda a: a.tamis.convolve(xr.DataArray(KERNEL.T, dims=("x", "y")), dims=YX),
            lambda a: tamis.convolve(a, KERNEL, axes=(0, 2)),
        ),
        (lambda a: a.tamis.subtract(a.isel(t=0, drop=True).T), lambda a: tamis.subtract(a, a[:, :1])),
        (lambda a: a.tamis.where(a.T, 9, range=2), lambda a: tamis.where(a, a, 9, range=2)),
        (lambda a: a.tamis.label(dims=YX)[0], lambda a: tamis.label(a, axes=(0, 2))[0]),
        (lambda a: a.tamis.threshold(a.tamis.otsu(dims=YX), dims=YX), lambda a: tamis.threshold(a, axes=(0, 2))),
    ],
)
def test_dimensions_by_name(stack, by_name, by_number):
    want = stack.copy(data=by_number(stack.data))
    xr.testing.assert_identical(by_name(stack), want)
    with dask.config.set(scheduler=never):
        lazy = by_name(stack.chunk(y=5, x=7))
    assert lazy.chunks == ((5, 5), (3,), (7, 5))
    xr.testing.assert_identical(lazy.compute(), want)


def test_an_image_needs_no_dims_and_gains_no_name():
    assert xr.DataArray(da.ones((4, 4)), dims=YX).rename(None).tamis.gaussian(1).name is None


def test_other_images_are_matched_by_name(stack):
    frame = stack.isel(t=0, drop=True)
    want = tamis.watershed(stack.data, stack.data == 0, mask=np.stack([frame.data < 4] * 3, 1), axes=(0, 2))
    np.testing.assert_array_equal(stack.tamis.watershed(stack.T == 0, mask=frame.T < 4, dims=YX), want)
    xr.testing.assert_identical(frame.tamis.subtract(stack), stack.copy(data=tamis.subtract(stack.data[:, :1], stack)))


def test_a_region_crops_the_coordinates(stack):
    got = stack.tamis.median(dims=YX, region={"x": slice(2, 7)})
    xr.testing.assert_identical(got, stack.tamis.median(dims=YX).isel(x=slice(2, 7)))


def test_results_with_other_dimensions(stack):
    count = stack.tamis.label(dims=YX)[1]
    assert count.dims == ("t",) and set(count.coords) == {"t", "run"}
    assert stack.tamis.otsu(dims=stack.dims).dims == ()
    assert [each.sizes for each in stack.tamis.histogram(4, dims=YX)] == [{"t": 3, "bin": 4}, {"t": 3, "edge": 5}]
    steepest = stack.tamis.gradient(channel_dim="t", steepest_channel=True)
    assert steepest.dims == YX and set(steepest.coords) == {"y", "x", "lat", "run"}
    nearest = stack.tamis.distance_transform(dims=("x", "y"), return_nearest=True)[1]
    assert not stack.isel(t=0)[nearest.isel(t=0).sel(axis="y").variable, nearest.isel(t=0).sel(axis="x").variable].any()


def test_measure_gives_its_table(stack):
    labels = stack.isel(t=0, drop=True)
    got, want = labels.tamis.measure(stack.T, channel_dim="t"), tamis.measure(labels, stack, channel_axis=1)
    np.testing.assert_equal(got, want)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: a.tamis.median(), ValueError, "say what they are with dims="),
        (lambda a: a.tamis.median(dims=("y", "z")), ValueError, "dims has 'z'"),
        (lambda a: a.tamis.median(dims="yx"), ValueError, "two or three different"),
        (lambda a: a.tamis.median(dims=YX, channel_dim="x"), ValueError, "apart from channel_dim"),
        (lambda a: a.tamis.median(axes=(0, 2)), TypeError, "use dims"),
        (lambda a: a.tamis.median(dims=YX, out=a), TypeError, "takes no out"),
        (lambda a: a.tamis.gaussian({"y": 1}, dims=YX), ValueError, r"sigma has entries for \('y',\)"),
        (lambda a: a.tamis.subtract(a.assign_coords(t=[1, 2, 3])), ValueError, "align"),
        (lambda a: a.tamis.threshold(a, dims=YX), ValueError, "level has the dimensions"),
        (lambda a: a.rename(t="bin").tamis.histogram(dims=YX), ValueError, "rename"),
    ],
)
def test_refusals(stack, call, error, message):
    with pytest.raises(error, match=message):
        call(stack)
