"""Random calls of tamis.ndimage give SciPy's results, on NumPy and on Dask arrays."""

import inspect
import os
import pickle

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from tamis import ndimage
from tamis.ndimage._peers import FORWARDED

CASES = int(os.environ.get("TAMIS_TEST_CASES", "60"))
MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-wrap", "grid-constant", "grid-mirror"]


class Draw:
    """Samples are small and signed, and windows fit the array, which keeps clear of SciPy's faults."""

    def __init__(self, seed, dtypes=("int16", "int64", "float32", "float64")):
        self.random = np.random.default_rng(seed)
        self.shape = tuple(self.random.integers(5, 12, self.pick(1, 2, 2, 3, 3, 4)).tolist())
        self.image = (self.random.random(self.shape) * 40 - 9).astype(self.pick(*dtypes))
        self.axes = self.random.permutation(len(self.shape))[: self.pick(1, 2, 3)].tolist()

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def each(self, *choices):
        return [self.pick(*choices) for _ in self.axes]

    def mask(self, shape, share=0.6):
        cells = self.random.random(shape) < share
        cells.flat[0] = True
        return cells

    def border(self, per_axis=False):
        mode = self.each(*MODES) if per_axis and self.pick(True, False) else self.pick(*MODES)
        return {"mode": mode, "cval": self.pick(0.0, 3.0), "output": self.pick(None, None, np.float64)}

    def window(self, per_axis=False):
        return {"origin": self.each(0, 0, -1, 1), "axes": self.axes, **self.border(per_axis)}

    def element(self):
        shape = self.each(3, 4, 5)
        if len(self.shape) == 1:  # SciPy's ranks of a list ignore a footprint's holes, and garble another dtype.
            return {"size": shape, **self.window(), "output": None}
        return self.pick({"size": shape}, {"footprint": self.mask(shape)}) | self.window()


def weighted(draw):
    weights = draw.random.integers(-8, 9, draw.each(3, 4, 5)) / draw.pick(1, 8)
    return {"weights": weights * draw.pick(1, 1, 1 + 2j), **draw.window(), "output": None}


def along_one(draw, **arguments):
    return {"axis": draw.axes[0], **draw.border(), **arguments}


def gaussian(draw):
    return {"sigma": draw.each(0.6, 1.0), "axes": draw.axes, "truncate": draw.pick(2.0, 4.0), **draw.border(True)}


def grey(draw):
    draw.axes.sort()
    arguments = draw.element() | {"output": None}
    if "footprint" in arguments and draw.pick(True, False):
        arguments["structure"] = draw.random.integers(0, 5, arguments["footprint"].shape)
    return arguments


def binary(draw, *optional):
    draw.image = draw.mask(draw.shape, draw.pick(0.1, 0.6, 0.9)).astype(draw.pick("bool", "uint8", "float32"))
    usual = scipy.ndimage.generate_binary_structure(len(draw.axes), draw.pick(1, 2, 3))
    structure = draw.pick(usual, draw.mask(draw.each(3, 4, 5)))
    origin = [0 if structure is usual or len(draw.axes) > 1 else draw.pick(0, -1, 1) for _ in draw.axes]
    structure[tuple(size // 2 + shift for size, shift in zip(structure.shape, origin, strict=True))] = True
    choices = {
        "mask": draw.pick(None, draw.mask(draw.shape, 0.8)),
        "border_value": draw.pick(0, 1),
        "iterations": draw.pick(1, 2, 0),
        "brute_force": True,
    }
    return {"structure": structure, "origin": origin, "axes": draw.axes} | {name: choices[name] for name in optional}


def labelled(draw):
    index = draw.pick(None, 2, [1, 2], [3, 0, -1], np.array([1, 2, 3, 1]))
    labels = draw.random.permutation(draw.image.size).reshape(draw.shape) % 5 - 1
    draw.image = (draw.random.permutation(draw.image.size).reshape(draw.shape) + 1).astype(draw.image.dtype)
    return draw.pick({}, {"labels": labels, "index": index}, {"labels": labels, "index": index})


def areas(draw):
    draw.image = draw.mask(draw.shape, 0.4)
    return {"structure": scipy.ndimage.generate_binary_structure(len(draw.shape), draw.pick(1, 2, 3))}


def boxes(draw):
    draw.image = scipy.ndimage.label(draw.mask(draw.shape, 0.3))[0] * 2
    return {"max_label": draw.pick(0, 3)}


def distances(draw):
    draw.image = ~draw.mask(draw.shape, 0.05)
    return {"sampling": draw.pick(None, 2, draw.random.random(len(draw.shape)) + 0.5)}


RECIPES = {
    "convolve correlate": weighted,
    "convolve1d correlate1d": lambda draw: along_one(draw, weights=[1, -2, 0.5, 3], origin=draw.pick(-2, 0, 1)),
    "uniform_filter minimum_filter maximum_filter": lambda draw: {"size": draw.each(3, 4, 5), **draw.window(True)},
    "uniform_filter1d minimum_filter1d maximum_filter1d": lambda draw: along_one(draw, size=4, origin=draw.pick(-2, 1)),
    "sobel prewitt": along_one,
    "laplace": lambda draw: {"axes": draw.axes, **draw.border(True)},
    "gaussian_filter": lambda draw: {"order": draw.each(0, 0, 1, 3), **gaussian(draw)},
    "gaussian_filter1d": lambda draw: along_one(draw, sigma=1.5, order=draw.pick(0, 2), radius=draw.pick(0, 3)),
    "gaussian_laplace gaussian_gradient_magnitude": lambda draw: (
        gaussian(draw) | {"axes": None, "sigma": 0.7, "mode": draw.pick(*MODES), "output": np.float64}
    ),
    "median_filter": Draw.element,
    "rank_filter": lambda draw: {"rank": draw.pick(0, -1), **draw.element()},
    "percentile_filter": lambda draw: {"percentile": draw.pick(30, -10, 100), **draw.element()},
    "grey_erosion grey_dilation grey_opening grey_closing white_tophat black_tophat": grey,
    "morphological_gradient morphological_laplace": grey,
    "binary_erosion binary_dilation binary_opening binary_closing": lambda draw: binary(
        draw, "mask", "border_value", "iterations", "brute_force"
    ),
    "binary_propagation": lambda draw: binary(draw, "mask", "border_value"),
    "binary_fill_holes": binary,
    "binary_hit_or_miss": lambda draw: {"axes": binary(draw)["axes"], "structure1": draw.mask(draw.each(2, 3), 0.3)},
    "sum sum_labels mean variance standard_deviation median minimum maximum center_of_mass": labelled,
    "minimum_position maximum_position extrema": labelled,
    "label": areas,
    "find_objects": boxes,
    "distance_transform_edt": distances,
}
CALLS = {name: recipe for names, recipe in RECIPES.items() for name in names.split()}


def assert_same(ours, theirs, steps):
    """A pass that is truncated may fall on either side of a whole number, so integers may differ by `steps`."""
    if isinstance(theirs, tuple | list):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, steps)
    elif theirs is None or isinstance(theirs, slice):
        assert ours == theirs
    else:
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert_allclose(ours * 1.0, theirs * 1.0, rtol=1e-5, atol=steps if theirs.dtype.kind == "i" else 1e-3)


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
