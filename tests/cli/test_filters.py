"""Each flag reaches the library, checked against NumPy."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
CELLS = (2, 3)


def windows(image, width=3, height=3, anchor=None, mode="edge", **options):
    x, y = anchor or (width // 2, height // 2)
    padded = np.pad(image.astype(float), ((y, height - 1 - y), (x, width - 1 - x)), mode, **options)
    return sliding_window_view(padded, (height, width))


def weigh(image, weights, **options):
    return (windows(image, len(weights[0]), len(weights), **options) * weights).sum(CELLS)


def erode(image):
    return windows(image).min(CELLS)


def dilate(image):
    return windows(image).max(CELLS)


def slopes(image, across=(1, 2, 1)):
    return weigh(image, np.outer(across, [-1, 0, 1])), weigh(image, np.outer([-1, 0, 1], across))


CASES = {
    "correlate --kernel '1 2 3' --type i16": lambda a: weigh(a, [[1, 2, 3]]),
    "convolve --kernel '1 2 3' --type i16": lambda a: weigh(a, [[3, 2, 1]]),
    "correlate --kernel '-1 0; 0 1' --anchor 0,0 --type i16": lambda a: weigh(a, [[-1, 0], [0, 1]], anchor=(0, 0)),
    "convolve --kernel '1/3 1/3 1/3' --rounding toward-zero": lambda a: weigh(a, [[1, 1, 1]]) // 3,
    "convolve --kernel '1 2 1' --divisor 5": lambda a: np.rint(weigh(a, [[1, 2, 1]]) / 5),
    "correlate --kernel-x '1 3 1' --kernel-y '1 1 1' --normalize": lambda a: np.rint(weigh(a, [[1, 3, 1]] * 3) / 15),
    "sobel --axis x --type i16": lambda a: weigh(a, np.outer([1, 2, 1], [-1, 0, 1])),
    "scharr --axis y --type f32": lambda a: weigh(a, np.outer([-1, 0, 1], [3, 10, 3])),
    "prewitt --axis y --type i32 --border wrap": lambda a: weigh(a, np.outer([-1, 0, 1], [1, 1, 1]), mode="wrap"),
    "laplace --type i16 --border mirror": lambda a: weigh(a, [[0, 1, 0], [1, -4, 1], [0, 1, 0]], mode="reflect"),
    "box --window 5x3 --border reflect": lambda a: np.rint(windows(a, 5, 3, mode="symmetric").mean(CELLS)),
    "box-sum --border-value 7": lambda a: windows(a, mode="constant", constant_values=7).sum(CELLS),
    "minimum --window cross:3": lambda a: windows(a)[..., CROSS].min(-1),
    "maximum --window disk:1 --type f32": lambda a: windows(a)[..., CROSS].max(-1),
    "erode --heights '1 5 1' --border replicate": lambda a: (windows(a, 3, 1) - [1, 5, 1]).min(CELLS).clip(0),
    "dilate --mask '1 1 0'": lambda a: windows(a, 3, 1)[..., 1:].max(CELLS),
    "dilate --mask '1 1 0' --no-reflect": lambda a: windows(a, 3, 1)[..., :2].max(CELLS),
    "open": lambda a: dilate(erode(a)),
    "close": lambda a: erode(dilate(a)),
    "top-hat": lambda a: a - dilate(erode(a)),
    "black-hat": lambda a: erode(dilate(a)) - a,
    "morphological-gradient": lambda a: dilate(a) - erode(a),
    "median --window 5 --region 4x3+2+1": lambda a: np.median(windows(a, 5, 5), CELLS)[1:4, 2:6],
    "rank --rank 1 --mask '0 1 0; 1 1 1; 0 1 0'": lambda a: np.sort(windows(a)[..., CROSS])[..., 1],
    "percentile --percent 100": dilate,
    "erode --heights '1.0 10/2 1e0' --border replicate": lambda a: (windows(a, 3, 1) - [1, 5, 1]).min(CELLS).clip(0),
    "gradient --measure y --kernel scharr": lambda a: slopes(a, (3, 10, 3))[1],
    "gradient --norm l1 --region 4x3+2+1": lambda a: np.abs(slopes(a)).sum(0)[1:4, 2:6],
    "gradient --measure x --spacing -0.5x3": lambda a: slopes(a)[0] / -4,
    "scale --factor -0.5 --offset 100 --rounding toward-zero": lambda a: np.trunc(100 - a / 2).clip(0),
    "where --range 100: --if-true -1 --if-false input": lambda a: np.where(a >= 100, -1.0, a),
    "count --range 100:": lambda a: [[(a >= 100).sum()]],
    "convert --scale 2 --offset -9 --type i16": lambda a: a * 2.0 - 9,
    "convert --scale 257 --type u16": lambda a: a * 257.0,
    "median then erode then erode --device cpu": lambda a: erode(erode(np.median(windows(a), CELLS))),
}


@pytest.mark.parametrize("steps", CASES)
def test_against_numpy(tamis, noise, steps):
    image = noise((11, 13))
    assert_array_equal(tamis.filter(image, *shlex.split(steps)), CASES[steps](image))


def test_gaussian(tamis, noise):
    image = noise((11, 13), "f4")
    taps = np.exp(-0.5 * (np.arange(-2, 3) / 1.5) ** 2)
    result = tamis.filter(image, "gaussian", "--sigma", "1.5x0", "--window", "5x1")
    assert_allclose(result, weigh(image, [taps / taps.sum()]), atol=1e-5)


@pytest.mark.parametrize(
    ("steps", "formula"),
    [
        ("gaussian --sigma 1x2 --order 2x1", lambda a, blur: blur((2, 1), order=(1, 2))),
        ("gaussian-laplace --sigma 1x2", lambda a, blur: blur((2, 1), order=(2, 0)) + blur((2, 1), order=(0, 2))),
        ("difference-of-gaussians --low-sigma 1x2", lambda a, blur: blur((2, 1)) - blur((3.2, 1.6))),
        ("difference-of-gaussians --low-sigma 1 --high-sigma 2x3", lambda a, blur: blur(1) - blur((3, 2))),
        ("unsharp --sigma 2 --amount 3", lambda a, blur: a + 3 * (a - blur(2))),
        ("unsharp --sigma 2 --threshold 1", lambda a, blur: np.where(abs(a - blur(2)) < 1, a, 2 * a - blur(2))),
        ("gradient", lambda a, blur: np.hypot(*slopes(a))),
        ("gradient --measure angle", lambda a, blur: np.arctan2(*slopes(a)[::-1])),
    ],
)
def test_against_scipy(tamis, noise, steps, formula):
    image = noise((21, 23), "f8")
    want = formula(image, lambda sigma, **options: ndimage.gaussian_filter(image, sigma, mode="nearest", **options))
    assert_allclose(tamis.filter(image, *steps.split()), want, atol=1e-11)


def test_gradient_of_the_steepest_channel(tamis, noise):
    image = noise((11, 13, 3))
    want = np.max([np.hypot(*slopes(image[..., channel])) for channel in range(3)], 0)
    assert_allclose(tamis.filter(image, "gradient", "--steepest-channel"), want, 1e-6)


@pytest.mark.parametrize(
    ("steps", "types"),
    [
        ("unsharp --sigma 1", "u1 u2 i4 f2"),
        ("sobel --axis x", "u1 u2 i4 f2"),
        ("laplace", "u1 u2 i4 f2"),
        ("gradient --measure x", "i2 i4 i4 f2"),
        ("gradient", "f4 f4 f8 f2"),
        ("gaussian --sigma 1 --order 1", "f4 f4 f8 f2"),
        ("box-sum", "i4 i4 f8 f4"),
        ("box-sum --window 201", "i4 i8 f8 f4"),
        ("distance --measure squared", "f8 f8 f8 f8"),
    ],
)
def test_default_types(tamis, steps, types):
    got = [tamis.filter(np.ones((5, 6), given), *steps.split()).dtype for given in ("u1", "u2", "i4", "f2")]
    assert got == types.split()


def test_a_large_sum_neither_saturates_nor_ends_a_chain(tamis):
    image, step = np.full((3, 5), 65535, np.uint16), ("box-sum", "--window", 201)
    assert (tamis.filter(image, *step) == 2647679535).all()
    assert (tamis.filter(image, *step, "then", "median") == 2647679535).all()
    assert (tamis.filter(image, *step, "then", "convert", "--scale", 1e-7, "--type", "u16") == 265).all()
    assert tamis.filter(image, *step, "--compare").shape == (3, 10, 3)


def test_distance(tamis):
    image = np.ones((5, 7), np.uint8)
    image[1, 2] = 9
    y, x = np.mgrid[:5, :7]
    distance = np.hypot(x - 2, y - 1)

    def measure(*flags):
        return tamis.filter(image, "distance", "--sites", "5:", *flags)

    assert_allclose(measure("--spacing", "2x0.5"), np.hypot(2 * (x - 2), (y - 1) / 2), 1e-6)
    assert_allclose(measure("--max-distance", 2), np.where(distance > 2, np.inf, distance), 1e-6)
    assert_allclose(measure("--signed"), np.where(distance == 0, -1, distance), 1e-6)
    assert_array_equal(measure("--measure", "squared"), (x - 2) ** 2 + (y - 1) ** 2)
    assert (measure("--measure", "nearest") == [2, 1]).all()


def test_convert_channels_and_stretch(tamis):
    image = np.array([[[10, 20, 30], [200, 100, 0]]], np.uint8)
    assert tamis.filter(image, "convert", "--colour", "grey").tolist() == [[18, 118]]
    assert tamis.filter(image, "convert", "--channel", 1).tolist() == [[20, 100]]
    samples = np.array([[-1, 0, 3, np.inf]], np.float32)
    assert tamis.filter(samples, "convert", "--stretch", "--type", "u8").tolist() == [[0, 64, 255, 255]]


def test_alpha_is_kept_unless_asked(tamis, noise):
    image = noise((9, 9, 4))
    Image.fromarray(image).save("in.png")
    for flags, alpha in (([], image[..., 3]), (["--filter-alpha"], erode(image[..., 3]))):
        tamis("erode", *flags, "in.png", "out.png")
        assert_array_equal(np.asarray(Image.open("out.png"))[..., 2:], np.dstack([erode(image[..., 2]), alpha]))
    assert_array_equal(tamis.decode("in.png", "--type", "u16")[..., 3], image[..., 3] * 257.0)


def test_kernels_from_files(tamis, noise):
    image = noise((6, 7))
    Path("k.csv").write_text("Weights;;\r\n0,5;1;-2\r\n", "utf-8-sig")
    np.save("k.npy", np.array([0.5, 1, -2]))
    for path in ("k.csv", "k.npy"):
        result = tamis.filter(image, "correlate", "--kernel", path, "--type", "f32")
        assert_array_equal(result, weigh(image, [[0.5, 1, -2]]))


def test_a_long_flag_does_not_run_into_its_help(tamis):
    assert re.search(r"NUMBER\|none\n +The inputs'", tamis("--help").stdout.decode())


def test_every_example_in_the_help_runs(tamis, noise):
    for name in ("in.png", "mask.png", "markers.png"):
        Image.fromarray(noise((40, 40))).save(name)
    examples = re.findall(r"^ {20,}tamis (.*)$", tamis("--help").stdout.decode(), re.MULTILINE)
    assert len(examples) >= 46
    for example in examples:
        words = shlex.split(example)
        tamis(*words)
        assert example in tamis(words[0], "--help").stdout.decode()
