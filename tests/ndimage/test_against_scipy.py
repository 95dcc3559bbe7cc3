"""Random calls of tamis.ndimage give SciPy's results, on NumPy and on Dask arrays."""

import inspect
import os
import pickle

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import xarray
from draws import CALLS, Draw, assert_same
from numpy.testing import assert_array_equal
from tamis import ndimage
from tamis.ndimage._peers import FORWARDED

CASES = int(os.environ.get("TAMIS_TEST_CASES", "60"))


def test_every_function_is_drawn_and_has_scipys_signature():
    assert {*CALLS, "generate_binary_structure", *FORWARDED} == set(ndimage.__all__) == set(scipy.ndimage.__all__)
    for name in CALLS:
        assert pickle.loads(pickle.dumps(getattr(ndimage, name))) is getattr(ndimage, name)
        ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (ndimage, scipy.ndimage))
        assert [each.replace(annotation=each.empty) for each in ours.values()] == list(theirs.values()), name


@pytest.mark.parametrize("name", CALLS)
def test_results_are_scipys(name):
    for seed in range(CASES):
        draw = Draw(seed)
        arguments = CALLS[name](draw)
        before = draw.image.copy()
        print(seed, draw.image.dtype, draw.shape, arguments)
        ours, theirs = (getattr(module, name)(draw.image, **arguments) for module in (ndimage, scipy.ndimage))
        assert_same(ours, theirs, len(draw.axes) if name.startswith(("gaussian", "uniform")) else 0)
        assert_array_equal(draw.image, before)


@pytest.mark.parametrize("name", sorted(set(CALLS) - {"binary_propagation", "distance_transform_edt", "median"}))
def test_dask_gives_the_same(name):
    draws = (Draw(seed, ["float64"]) for seed in range(100))
    calls = ((draw, CALLS[name](draw)) for draw in draws if len(draw.shape) in (2, 3))
    draw, arguments = next(
        (draw, arguments)
        for draw, arguments in calls
        if arguments.get("iterations") != 0 and (name != "binary_fill_holes" or is_usual(arguments["structure"]))
    )
    function = getattr(ndimage, name)
    lazy = function(da.from_array(draw.image, 6), **arguments)
    assert_same(lazy, function(draw.image, **arguments), 0)


def is_usual(structure):
    return structure.ndim > 1 and np.array_equal(structure, ndimage.generate_binary_structure(structure.ndim, 1))


def test_an_output_may_be_the_input():
    for name in ("gaussian_filter", "uniform_filter", "median_filter", "white_tophat"):
        for shape, dtype in (((40,), "uint8"), ((9, 8), "float32"), ((5, 6, 7), "int32")):
            image = (np.random.default_rng(0).random(shape) * 99).astype(dtype)
            expected = getattr(ndimage, name)(image, 3)
            assert getattr(ndimage, name)(image, 3, output=image) is image
            assert_array_equal(image, expected)


def test_scipys_faults_are_not_repeated():
    assert ndimage.sobel(np.uint8([9, 9, 0, 0, 255])).tolist() == [0, 0, 0, 255, 255]
    assert np.isnan(ndimage.uniform_filter1d([np.nan, 1, 1, 1, 1], 3)).tolist() == [True, True, False, False, False]
    assert np.isinf(ndimage.distance_transform_edt(np.ones((2, 2)))).all()
    assert ndimage.median_filter([1, 9, 2, 3], footprint=[1, 0, 1], mode="nearest").tolist() == [9, 2, 9, 3]
    for level in range(256):
        assert (ndimage.gaussian_filter(np.full((9, 9), level, np.uint8), 1.3) == level).all()


def test_the_rest_goes_to_scipy():
    image = np.arange(81.0).reshape(3, 3, 3, 3)
    assert_array_equal(ndimage.zoom(image, 2), scipy.ndimage.zoom(image, 2))
    assert_array_equal(ndimage.median_filter(image, 3), scipy.ndimage.median_filter(image, 3))
    with pytest.raises(NotImplementedError, match="more than three axes"):
        ndimage.median_filter(da.from_array(image), 3)
    assert pickle.loads(pickle.dumps(ndimage.zoom)) is ndimage.zoom


@pytest.mark.parametrize(
    "call",
    [
        lambda module, image: module.percentile_filter(image, np.uint8(90), 5),
        lambda module, image: module.maximum_filter(image, 2 * 2.5 + 1),
        lambda module, image: module.uniform_filter(image, 3.0),
        lambda module, image: module.uniform_filter1d(image, 100_001),
        lambda module, image: module.grey_dilation(image, np.uint8(4)),
        lambda module, image: module.binary_dilation(image > 20, output=np.uint8),
        lambda module, image: module.convolve1d(image, [1, 2, 3], axis=np.array(0)),
        lambda module, image: module.sum(np.uint8(image), image > 3, 1),
        lambda module, image: module.extrema(np.ma.masked_greater(image, 9)),
        lambda module, image: module.distance_transform_edt(image, (0, 1)),
    ],
)
def test_unusual_arguments(call):
    image = np.arange(25.0).reshape(5, 5)
    assert_same(call(ndimage, image), call(scipy.ndimage, image), 0)


@pytest.mark.parametrize("name", [*CALLS, "zoom"])
def test_tensors_give_the_same(name):
    torch = pytest.importorskip("torch")
    for seed in range(8):
        draw = Draw(seed)
        arguments = CALLS[name](draw) if name in CALLS else {"zoom": 2}
        function = getattr(ndimage, name)
        assert_same(function(torch.from_numpy(draw.image), **arguments), function(draw.image, **arguments), 0)


def test_pytorch_never_records_a_wrong_graph():
    torch = pytest.importorskip("torch")
    make_fx = torch.fx.experimental.proxy_tensor.make_fx
    first, second = torch.rand(2, 6, 7)
    for function in (lambda image: ndimage.median_filter(image, 3) + 1, lambda image: ndimage.zoom(image, 2) + 1):
        assert torch.equal(torch.compile(function, backend="eager")(first), function(first))
    assert torch.equal(make_fx(lambda image: ndimage.sobel(image))(first)(second), ndimage.sobel(second))
    for function in (lambda image: ndimage.zoom(image, 2), lambda image: ndimage.convolve(first, image)):
        with pytest.raises(ValueError, match="neither traced nor differentiated"):
            make_fx(function)(first)


def test_an_xarray_over_dask_stays_lazy():
    image = np.arange(42.0).reshape(6, 7)
    lazy = ndimage.median_filter(xarray.DataArray(image).chunk(4), 3)
    assert isinstance(lazy, da.Array)
    assert_array_equal(lazy, scipy.ndimage.median_filter(image, 3))
