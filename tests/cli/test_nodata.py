"""A declared nodata value is left out of every window, and kept."""

import shlex

import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from scipy import ndimage


def save(name, image, nodata):
    tifffile.imwrite(name, image, extratags=[(42113, "s", 0, str(nodata))], photometric="minisblack", metadata=None)


def load(name):
    """The samples as floats with NaN for nodata, and that value."""
    with tifffile.TiffFile(name) as file:
        image, nodata = file.asarray(), float(file.pages[0].tags.valueof(42113))
    return np.where(image == image.dtype.type(nodata), np.nan, image.astype(float)), nodata


def over(image, statistic, size=3, mode="nearest", **options):
    def of_present(window):
        present = np.sort(window[~np.isnan(window)])
        return statistic(present) if len(present) else np.nan

    return ndimage.generic_filter(image, of_present, size, mode=mode, **options)


def weighted(image, smooth):
    return smooth(np.nan_to_num(image)) / smooth(1.0 - np.isnan(image))


CASES = {
    "box": lambda a: over(a, np.mean),
    "box --window 4x1 --border-value 50": lambda a: over(a, np.mean, (1, 4), "constant", cval=50),
    "box-sum --border wrap": lambda a: 9 * over(a, np.mean, mode="wrap"),
    "gaussian --sigma 1": lambda a: weighted(a, lambda b: ndimage.gaussian_filter(b, 1, mode="nearest")),
    "correlate --kernel '1 2 3'": lambda a: (
        6 * weighted(a, lambda b: ndimage.correlate(b, [[1, 2, 3]], mode="nearest"))
    ),
    "sobel --axis x": lambda a: ndimage.sobel(a, mode="nearest") + 0 * ndimage.convolve(a, np.ones((3, 3))),
    "gradient --measure y": lambda a: ndimage.sobel(a, 0, mode="nearest") + 0 * ndimage.convolve(a, np.ones((3, 3))),
    "box --border ignore": lambda a: over(a, np.mean, mode="constant", cval=np.nan),
    "morphological-gradient": lambda a: over(a, np.ptp),
    "bilateral --window 3 --sigma-space 1e9 --sigma-range 1e9": lambda a: over(a, np.mean),
    "guided --window 3 --epsilon 1e20": lambda a: over(over(a, np.mean), np.mean),
    "guided --window 3 --epsilon 1e20 --guide input": lambda a: over(over(a, np.mean), np.mean),
    "wiener --window 3 --noise 1e30": lambda a: ndimage.convolve(a, np.ones((3, 3)) / 9, mode="nearest"),
    "erode": lambda a: over(a, np.min),
    "close": lambda a: over(over(a, np.max), np.min),
    "top-hat": lambda a: a - over(over(a, np.min), np.max),
    "median --window 5 --border reflect": lambda a: over(a, np.median, 5, "reflect"),
    "median --border mirror": lambda a: over(a, np.median, mode="mirror"),
    "rank --rank 6 --border wrap": lambda a: over(a, lambda p: p[6 * len(p) // 9], mode="wrap"),
    "percentile --percent 30 --border-value 4": lambda a: over(a, lambda p: p[len(p) * 3 // 10], 3, "constant", cval=4),
    "scale --factor 2": lambda a: 2 * a,
    "median --as m then subtract --from input --minus m": lambda a: a - over(a, np.median),
    "where --range 100: --if-true input --if-false 1": lambda a: np.where(a >= 100, a, 1),
    "convert --stretch": lambda a: (a - np.nanmin(a)) / (np.nanmax(a) - np.nanmin(a)),
}


@pytest.fixture
def holed(noise):
    image = noise((13, 17)).astype(float)
    image[noise(image.shape) < 30] = image[:4, :5] = np.nan
    return image


@pytest.mark.parametrize("command", CASES)
@pytest.mark.parametrize("nodata", [-3.4e38, np.nan])
def test_floats(tamis, holed, command, nodata):
    save("in.tif", np.nan_to_num(holed, nan=nodata).astype("f4"), nodata)
    said = tamis(*shlex.split(command), "in.tif", "out.tif").stderr
    result, declared = load("out.tif")
    with np.errstate(invalid="ignore"):
        assert_allclose(result, CASES[command](holed) + 0 * holed, 1e-5, 1e-5)
    assert_array_equal(declared, nodata)
    assert (b"became nodata" in said) == (np.isnan(result).sum() > np.isnan(holed).sum())


@pytest.mark.parametrize("command", ["box", "median --border mirror", "close"])
def test_integers_are_rounded_once_in_a_region_of_each_page(tamis, holed, command):
    stack = np.stack([holed, holed[::-1]])
    save("in.tif", np.nan_to_num(stack, nan=-9999).astype("i2"), -9999)
    tamis(*command.split(), "--region", "12x9+3+2", "in.tif", "out.tif")
    want = np.stack([np.rint(CASES[command](page)) + 0 * page for page in stack])
    assert_array_equal(load("out.tif")[0], want[:, 2:11, 3:15])


@pytest.mark.parametrize("command", ["box", "median --border mirror", "erode", "guided --window 3 --epsilon 1e20"])
def test_holes_can_be_filled(tamis, holed, command):
    save("in.tif", np.nan_to_num(holed, nan=-9999).astype("f4"), -9999)
    assert tamis(*command.split(), "--fill-missing", "in.tif", "out.tif").stderr == b""
    # An image that guides itself has no guide in its holes.
    want = CASES[command](holed) + (0 * holed if command.startswith("guided") else 0)
    assert_allclose(load("out.tif")[0], want, 1e-5)


def test_a_loss_is_announced_although_more_holes_are_filled(tamis):
    save("in.tif", np.int16([[-1, 1, 9, 0, 9, 0, 9]]), 0)
    assert b"became nodata" in tamis("box", "--window", "2x1", "--fill-missing", "in.tif", "out.tif").stderr
    assert tifffile.imread("out.tif").tolist() == [[-1, 0, 5, 9, 9, 9, 9]]
    assert "no --fill-missing" in tamis.refuses("wiener", "--noise", 1, "--fill-missing", "in.tif", "out.tif")


@pytest.mark.parametrize("limit", ["8G", "16K"])
def test_volumes(tamis, noise, limit):
    volume = noise((9, 13, 17)) + 1.0
    volume[noise(volume.shape) < 80] = np.nan
    save("in.tif", np.nan_to_num(volume).astype("u2"), 0)
    for step, statistic in [("median", np.median), ("box", np.mean), ("erode", np.min)]:
        tamis(step, "--window", "3x3x3", "--border", "ignore", "--max-bytes", limit, "in.tif", "out.tif")
        want = np.rint(over(volume, statistic, mode="constant", cval=np.nan)) + 0 * volume
        assert_array_equal(load("out.tif")[0], want)
    assert b"became nodata" in tamis("gradient", "--volume", "in.tif", "out.tif").stderr
    assert_array_equal(np.isnan(load("out.tif")[0]), ndimage.maximum_filter(np.isnan(volume), 3))


def test_each_result_of_a_gradient_has_its_own_value(tamis):
    save("in.tif", np.int16([[-9999, 1, 2, 3, 4]]), -9999)
    for chosen, declared in [("x", -9999), ("m", np.nan)]:
        tamis(*f"gradient --measure x,magnitude --as x,m then scale --from {chosen} in.tif out.tif".split())
        assert_array_equal(load("out.tif")[0], [[np.nan, np.nan, 8, 8, 4]])
        assert_array_equal(load("out.tif")[1], declared)


def test_a_guide_has_only_the_nodata_that_it_declares(tamis):
    save("in.tif", np.uint8([[50, 0, 50, 50]]), 0)
    np.save("black.npy", np.zeros((1, 4), np.uint8))
    tamis("guided", "--epsilon", 1, "--guide", "black.npy", "--fill-missing", "in.tif", "out.tif")
    assert tifffile.imread("out.tif").tolist() == [[50, 50, 50, 50]]
    assert "cannot leave out" in tamis.refuses("guided", "--epsilon", 1, "--guide", "in.tif", "black.npy", "out.tif")


def test_64_bit_integers_stay_exact(tamis):
    np.save("in.npy", np.int64([[2**62 + 1, -1, 2**62 + 3, 2**62 + 5]]))
    tamis("erode", "--stored-types", "--missing", -1, "--missing-out", -2, "in.npy", "out.npy")
    assert np.load("out.npy").tolist() == [[2**62 + 1, -2, 2**62 + 3, 2**62 + 3]]


def test_the_value_follows_the_type_and_the_flags(tamis):
    save("in.tif", np.uint8([[0, 5, 5, 9]]), 0)
    tamis("box", "--type", "f32", "in.tif", "out.tif")
    assert np.isnan(load("out.tif")[1]) and tifffile.imread("out.tif")[0, 1] == 5
    assert b"--missing-out" in tamis("top-hat", "in.tif", "out.tif").stderr
    assert tamis("top-hat", "--nodata-out", 255, "in.tif", "out.tif").stderr == b""
    assert (tifffile.imread("out.tif").tolist(), load("out.tif")[1]) == ([[255, 0, 0, 4]], 255)
    assert "no value of u8" in tamis.refuses("median", "--nodata-out", -1, "in.tif", "out.tif")
    for flag, want in [("none", [0, 0, 5, 5]), (5, [0, 5, 5, 9])]:
        tamis("erode", "--nodata", flag, "in.tif", "out.tif")
        assert tifffile.imread("out.tif").tolist() == [want]


def test_the_flag_applies_to_every_file(tamis):
    np.save("a.npy", np.int16([[10, 10, 10]]))
    np.save("b.npy", np.int16([[1, -9999, 1]]))
    tamis("subtract", "--minus", "b.npy", "--nodata", -9999, "a.npy", "out.tif")
    assert_array_equal(load("out.tif")[0], [[9, np.nan, 9]])
    assert "no value of i16" in tamis.refuses("median", "--nodata", 0.5, "a.npy", "out.tif")


def test_a_few_bits_keep_their_values(tamis):
    with rasterio.open("in.tif", "w", "GTiff", 5, 1, 1, "EPSG:4326", Affine.scale(2), "uint8", 15, nbits=4) as file:
        file.write(np.uint8([[[2, 2, 15, 2, 2]]]))
    tamis("box", "in.tif", "out.tif")
    assert_array_equal(load("out.tif")[0], [[2, 2, np.nan, 2, 2]])


def test_pages_that_disagree_get_a_warning(tamis):
    with tifffile.TiffWriter("in.tif") as file:
        for nodata in (-9999, -1):
            file.write(np.int16([[5, nodata, 5]]), extratags=[(42113, "s", 0, str(nodata))], metadata=None)
    assert b"nodata that differs from page to page" in tamis("box", "in.tif", "out.tif").stderr
    tamis("box", "--page", 1, "in.tif", "out.tif")
    assert_array_equal(load("out.tif")[0], [[5, np.nan, 5]])


@pytest.mark.parametrize("first", [-9999, np.nan])
def test_beside_nodata_nan_is_missing_and_infinity_is_not(tamis, first):
    save("in.tif", np.float32([[first, 4, np.nan, np.inf, np.inf]]), -9999)
    tamis("erode", "in.tif", "out.tif")
    assert tifffile.imread("out.tif").tolist() == [[-9999, 4, -9999, np.inf, np.inf]]


def test_where_can_fill_holes_and_make_masks(tamis):
    save("in.tif", np.uint8([[0, 5, 9]]), 0)
    tamis("where", "--range", 0, "--if-true", 7, "--if-false", "input", "in.tif", "out.tif")
    assert tifffile.imread("out.tif").tolist() == [[7, 5, 9]]
    mask = ("where", "--range", "9:", "--if-true", 1, "--if-false", 0, "in.tif", "out.tif")
    assert b"declares none" in tamis(*mask).stderr and 42113 not in tifffile.TiffFile("out.tif").pages[0].tags
    tamis(*mask, "--nodata-out", 255)
    assert tifffile.imread("out.tif").tolist() == [[255, 0, 1]]


def test_each_channel_has_its_own_holes(tamis):
    image = np.uint8([[[9, 20, 30], [10, 9, 50], [30, 40, 70]]])
    tifffile.imwrite("in.tif", image, extratags=[(42113, "s", 0, "9")], photometric="rgb")
    for command, want in [
        ("box", [[9, 20, 37], [20, 9, 50], [23, 40, 63]]),
        ("convert --channel 1", [20, 9, 40]),
        ("convert --colour grey", [9, 9, 40]),
    ]:
        tamis(*command.split(), "in.tif", "out.tif")
        assert tifffile.imread("out.tif").tolist() == [want]
