"""Every public function, keyword and default result dtype of the Python package."""

import dask.array as da
import numpy as np
import pytest
import tamis

GREY = np.uint8([[9, 2, 7, 4], [1, 8, 3, 6], [5, 0, 12, 10]])
KERNEL = [[1, 2, 0], [0, -1, 3]]
CORNER = [[0, 0, 0], [0, 1, 1], [0, 1, 0]]
ROW = np.s_[1:2, :]

# The function, its arguments after the image in their order, its keywords, and the result.
# fmt: off
CASES = [
    ("convolve", {"weights": KERNEL}, {}, "28 44 11 35; 12 7 55 33; 20 27 22 56"),
    ("convolve", {"weights": KERNEL}, {"divisor": 4, "dtype": "int8"}, "7 11 3 9; 3 2 14 8; 5 7 6 14"),
    ("correlate", {"weights": KERNEL}, {"dtype": np.int16}, "24 32 21 23; 50 14 31 27; -2 53 32 35"),
    ("correlate", {"weights": KERNEL}, {"divisor": 4, "anchor": (0, 2)}, "7 12 4 8; 3 0 13 8; 6 2 10 10"),
    ("correlate", {"weights": [[0.1, 0.5]]}, {"dtype": float, "region": ROW}, "0.6 4.1 2.3 3.3"),
    ("convolve_separable", {"first": [1, 2], "second": [1, 2, 3]}, {"divisor": 2, "dtype": "int16"},
     "54 49 42 46; 26 36 53 60; 38 40 51 99"),
    ("correlate_separable", {"first": [1, 2], "second": [1, 2, 3]}, {"divisor": 2, "dtype": "int16"},
     "50 51 42 40; 44 43 46 46; 28 54 70 78"),
    ("gaussian", {"sigma": 1}, {"dtype": "float32", "region": ROW}, "4.5428 4.9552 5.9267 6.5143"),
    ("gaussian", {"sigma": (0, 2)}, {"dtype": "float32", "region": ROW}, "2.9904 3.8695 4.6325 5.1977"),
    ("gaussian", {"sigma": 1}, {"window": (1, 3), "dtype": "float32", "region": ROW}, "2.9185 4.7112 5.1925 5.1778"),
    ("sobel", {}, {}, "-14 -4 4 -6; 2 9 8 1; -8 23 28 -3"),
    ("sobel", {"axis": 0}, {"dtype": "int8"}, "-18 0 0 2; -14 -3 14 23; 4 -3 14 21"),
    ("scharr", {"axis": -1}, {"dtype": "int32"}, "-70 -20 20 -30; 34 35 16 15; -44 97 124 -17"),
    ("prewitt", {"axis": 0}, {"dtype": "int32"}, "-10 -6 4 0; -10 -1 9 17; 0 5 5 17"),
    ("laplace", {}, {"dtype": "int8"}, "-15 18 -12 5; 19 -26 21 -1; -9 25 -23 -2"),
    ("box", {}, {"threads": 1}, "6 5 5 5; 4 5 6 7; 3 5 7 9"),
    ("box", {"window": (1, 2)}, {"rounding": "nearest_even"}, "9 6 4 6; 1 4 6 4; 5 2 6 11"),
    ("box", {"window": (1, 2)}, {"rounding": "toward_zero", "dtype": "int8"}, "9 5 4 5; 1 4 5 4; 5 2 6 11"),
    ("box_sum", {}, {"dtype": "int64"}, "50 48 43 45; 40 47 52 62; 30 46 61 79"),
    ("box_sum", {"window": (1, 5)}, {"border": "replicate", "region": ROW}, "14 19 24 29"),
    ("box_sum", {"window": (1, 5)}, {"border": "reflect", "region": ROW}, "21 19 24 26"),
    ("box_sum", {"window": (1, 5)}, {"border": "mirror", "region": ROW}, "23 26 21 28"),
    ("box_sum", {"window": (1, 5)}, {"border": "wrap", "region": ROW}, "21 24 19 26"),
    ("box_sum", {"window": 2}, {"border": "constant", "border_value": 50, "region": ROW}, "110 20 20 20"),
    ("minimum", {}, {}, "1 1 2 3; 0 0 0 3; 0 0 0 3"),
    ("minimum", {"window": 1}, {"border": "ignore", "anchor": (0, 1)}, "255 9 2 7; 255 1 8 3; 255 5 0 12"),
    ("minimum", {}, {"heights": [[0, 1, 3]]}, "5 3 2 5; 2 1 4 3; 3 1 0 11"),
    ("maximum", {"window": CORNER}, {}, "9 8 7 6; 8 8 12 10; 5 12 12 10"),
    ("maximum", {}, {"heights": [[0, 1, 3]]}, "10 10 8 7; 11 9 9 7; 6 15 13 12"),
    ("erode", {"window": CORNER}, {}, "1 2 3 4; 1 0 3 6; 0 0 10 10"),
    ("erode", {}, {"heights": [[0, 1, 3]]}, "0 1 1 3; 0 0 2 3; 0 0 0 9"),
    ("dilate", {"window": CORNER}, {}, "9 9 7 7; 9 8 8 6; 5 8 12 12"),
    ("dilate", {"window": [[1, 0, 1]]}, {"heights": [[0, 1, 3]]}, "2 12 5 10; 8 4 11 6; 0 12 10 15"),
    ("open", {"window": CORNER}, {"heights": None}, "1 2 3 4; 1 2 3 6; 1 0 10 10"),
    ("close", {"window": CORNER}, {"heights": None}, "9 7 7 6; 5 8 6 6; 5 8 12 12"),
    ("top_hat", {"window": CORNER}, {"heights": None}, "8 0 4 0; 0 6 0 0; 4 0 2 0"),
    ("black_hat", {"window": CORNER}, {"heights": None}, "0 5 0 2; 4 0 3 0; 0 8 0 2"),
    ("morphological_gradient", {"window": CORNER}, {"heights": None}, "8 7 4 3; 8 8 5 0; 5 8 2 2"),
    ("median", {}, {}, "8 7 4 4; 5 5 6 6; 5 5 8 10"),
    ("median", {"window": (1, 2)}, {}, "9 6 4 6; 1 4 6 4; 5 2 6 11"),
    ("rank", {"rank": 2}, {}, "2 2 3 4; 1 2 3 4; 1 1 3 6"),
    ("rank", {"rank": 1, "window": CORNER}, {}, "2 7 4 4; 5 3 6 6; 5 0 12 10"),
    ("percentile", {"percent": 75}, {}, "9 8 7 6; 8 8 8 10; 5 8 10 10"),
    ("percentile", {"percent": 100, "window": (3, 1)}, {}, "9 8 7 6; 9 8 12 10; 5 8 12 10"),
    ("distance_transform", {}, {"region": ROW, "threads": 1}, "1.4142 1 1.4142 2.2361"),
    ("distance_transform", {}, {"max_distance": 1.5, "region": ROW}, "1.4142 1 1.4142 inf"),
    ("distance_transform", {}, {"sites": 9, "squared": True, "spacing": (3, 1)}, "0 1 4 9; 9 10 13 18; 36 37 40 45"),
    ("distance_transform", {}, {"sites": (10, 12), "signed": True, "squared": True},
     "8 5 4 4; 5 2 1 1; 4 1 -1 -1"),
    ("distance_transform", {}, {"dtype": "uint8", "rounding": "toward_zero"}, "2 2 2 2; 1 1 1 2; 1 0 1 2"),
    ("count_in_range", {"low": 3, "high": 9}, {"threads": 1}, "7"),
]
# fmt: on

# Functions with their required arguments, and their result for each of INPUTS.
INPUTS = "bool u1 i1 u2 i2 i4 f2 f4 f8"
MORPHOLOGY = ["minimum", "maximum", "erode", "dilate", "open", "close", "top_hat", "black_hat"]
DTYPES = [
    (["convolve", "correlate"], [KERNEL], "f4 u1 i1 u2 i2 i4 f2 f4 f8"),
    (["convolve_separable", "correlate_separable"], [[1], [0.5]], "f4 u1 i1 u2 i2 i4 f2 f4 f8"),
    (["gaussian", "box"], [1], "f4 u1 i1 u2 i2 i4 f2 f4 f8"),
    (["sobel", "scharr", "prewitt", "laplace"], [], "i2 i2 i2 i4 i4 i4 f2 f4 f8"),
    (["box_sum"], [], "i4 i4 i4 i8 i8 i8 f2 f4 f8"),
    ([*MORPHOLOGY, "morphological_gradient", "median"], [], INPUTS),
    (["rank", "percentile"], [1], INPUTS),
    (["distance_transform"], [], "f4 f4 f4 f4 f4 f4 f4 f4 f4"),
    (["count_in_range"], [0, 1], "i8 i8 i8 i8 i8 i8 i8 i8 i8"),
]


def expect(result, answer):
    """`answer` is written as "1 2; 3 4"."""
    rows = [[float(cell) for cell in row.split()] for row in answer.split(";")]
    result = np.atleast_2d(np.asarray(result))
    assert result.shape == np.shape(rows)
    np.testing.assert_allclose(result, rows, rtol=0, atol=1e-3)


@pytest.mark.parametrize(("name", "arguments", "keywords", "answer"), CASES)
def test_results(name, arguments, keywords, answer):
    function = getattr(tamis, name)
    result = function(GREY, *arguments.values(), **keywords)
    expect(result, answer)
    expect(function(image=GREY, **arguments, **keywords), answer)
    assert result.dtype == keywords.get("dtype", result.dtype)


@pytest.mark.parametrize(("name", "arguments", "keywords", "answer"), CASES)
def test_dask_results(name, arguments, keywords, answer):
    reach = {"max_distance": 9} if name == "distance_transform" else {}
    result = getattr(tamis, name)(da.from_array(GREY, chunks=2), **arguments, **(reach | keywords))
    assert isinstance(result, da.Array)
    expect(result.compute(scheduler="synchronous"), answer)


@pytest.mark.parametrize(("name", "arguments", "results"), [(name, *rest) for names, *rest in DTYPES for name in names])
def test_default_dtypes(name, arguments, results):
    for given, wanted in zip(INPUTS.split(), results.split(), strict=True):
        image = GREY.astype(given)
        for array in (image, da.from_array(image)):
            assert getattr(tamis, name)(array, *arguments).dtype == wanted, given


def test_names():
    names = {name for names, _, _ in DTYPES for name in names}
    assert set(tamis.__all__) >= names | {"Layout", "Options", "__version__", "cross", "disk", "gpus"}
    layout = {"axes", "channel_axis", "threads"}
    window = {"out", "border", "border_value", "anchor", "rounding", "region", "skip_alpha"}
    assert tamis.Layout.__optional_keys__ >= layout
    assert tamis.Options.__optional_keys__ >= layout | window
    assert tamis.__version__.count(".") >= 2
    assert isinstance(tamis.gpus(), list) and all(isinstance(name, str) for name in tamis.gpus())


def test_masks():
    expect(tamis.disk(radius=2), "0 0 1 0 0; 0 1 1 1 0; 1 1 1 1 1; 0 1 1 1 0; 0 0 1 0 0")
    expect(tamis.cross(size=(3, 5)), "0 0 1 0 0; 1 1 1 1 1; 0 0 1 0 0")
    assert tamis.disk(1).dtype == tamis.cross(3).dtype == bool
    expect(tamis.dilate(GREY == 0, tamis.cross(3)), "0 0 0 0; 0 1 0 0; 1 1 1 0")


@pytest.mark.parametrize("wrap", [np.asarray, da.from_array])
@pytest.mark.parametrize("function", [tamis.median, tamis.sobel, tamis.distance_transform])
def test_axes(function, wrap):
    planes = [GREY, GREY[::-1]]
    answers = [function(plane) for plane in planes]
    for axis, layout in [
        (0, {"axes": (1, 2)}),
        (1, {"axes": (0, 2)}),
        (0, {"channel_axis": 0}),
        (2, {"channel_axis": -1}),
    ]:
        np.testing.assert_array_equal(function(wrap(np.stack(planes, axis)), **layout), np.stack(answers, axis))


@pytest.mark.parametrize("wrap", [np.asarray, da.from_array])
def test_channels(wrap):
    image = wrap(GREY.reshape(3, 2, 2))
    expect(tamis.maximum(image, channel_axis=-1, skip_alpha=True).reshape(3, 4), "9 2 9 4; 12 8 12 6; 12 0 12 10")
    expect(tamis.count_in_range(image, 3, 9, channel_axis=2), "4 3")
    expect(tamis.count_in_range(image, 3, 9, axes=(1, 2)), "3 3 1")


@pytest.mark.parametrize("wrap", [np.asarray, lambda image: da.from_array(image, chunks=2)])
def test_nearest(wrap):
    distances, nearest = tamis.distance_transform(wrap(GREY), max_distance=1.5, return_nearest=True, region=ROW)
    expect(distances, "1.4142 1 1.4142 inf")
    expect(nearest[0], "2 1; 2 1; 2 1; -1 -1")
    assert nearest.dtype == np.int32


def test_out():
    out = np.empty(GREY.shape, np.int16)
    assert tamis.box_sum(GREY, (1, 2), out=out) is out
    expect(out, "18 11 9 11; 2 9 11 9; 10 5 12 22")
    assert tamis.maximum(out, (3, 1), out=out) is out
    expect(out, "18 11 11 11; 18 11 12 22; 10 9 12 22")
    assert tamis.distance_transform(GREY, squared=True, out=out) is out
    expect(out, "5 4 5 8; 2 1 2 5; 1 0 1 4")


@pytest.mark.parametrize("image", [memoryview(GREY), np.asfortranarray(GREY), GREY.astype(">u2")])
def test_other_layouts_in_memory(image):
    result = tamis.maximum(image)
    assert isinstance(result, np.ndarray)
    expect(result, "9 9 8 7; 9 12 12 12; 8 12 12 12")


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda: tamis.median(GREY, 0)),
        (ValueError, lambda: tamis.median(GREY, border="no such border")),
        (ValueError, lambda: tamis.median(GREY, out=np.empty((4, 3), np.uint8))),
        (ValueError, lambda: tamis.percentile(GREY, 101)),
        (TypeError, lambda: tamis.median(GREY, no_such_option=1)),
        (TypeError, lambda: tamis.median(GREY.astype(complex))),
    ],
)
def test_errors(error, call):
    with pytest.raises(error):
        call()
