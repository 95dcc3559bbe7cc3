"""Each flag of the edges, adaptive filters and pyramids reaches the library."""

import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage, signal
from skimage import filters

EDGE = cv2.BORDER_REPLICATE


def guided(image, guide, side, epsilon):
    def mean(samples):
        return ndimage.uniform_filter(samples * 1.0, side, mode="nearest")

    slope = (mean(1.0 * guide * image) - mean(guide) * mean(image)) / (mean(guide**2.0) - mean(guide) ** 2 + epsilon)
    return mean(slope) * guide + mean(mean(image) - slope * mean(guide))


# The words, the peer, and how far from it the result may be.
CASES = [
    ("canny --low 300 --high 600", lambda a: cv2.Canny(a, 300, 600, L2gradient=True) > 0, 0),
    ("canny --low 4000 --high 9000 --kernel sobel5 --norm l1", lambda a: cv2.Canny(a, 4000, 9000, None, 5) > 0, 0),
    ("harris --window 5 --k 0.1 --scale 1e-12", lambda a: cv2.cornerHarris(a, 5, 3, 0.1, None, EDGE) * 5.1**4, 1e-4),
    (
        "bilateral --window disk:3 --sigma-space 2 --sigma-range 50 --border mirror",
        lambda a: cv2.bilateralFilter(a, 7, 50, 2),
        1,
    ),
    ("guided --window 7 --epsilon 900", lambda a: guided(a, a, 7, 900), 0.51),
    ("gaussian --sigma 0 --type f32 then guided --epsilon 9 --guide input", lambda a: guided(a, a, 5, 9), 1e-2),
    ("wiener --window 3 --noise 900 --border constant --type f64", lambda a: signal.wiener(a * 1.0, 3, 900), 1e-9),
    (
        "local-threshold --window 5 --offset 2.5",
        lambda a: a > ndimage.uniform_filter(a * 1.0, 5, mode="nearest") - 2.5,
        0,
    ),
    (
        "local-threshold --window 9 --level gaussian --sigma 1",
        lambda a: a > ndimage.gaussian_filter(a * 1.0, 1, mode="nearest"),
        0,
    ),
    (
        "local-threshold --window 9 --level sauvola --k 0.4 --r 99 --border mirror",
        lambda a: a > filters.threshold_sauvola(a, 9, 0.4, 99),
        0,
    ),
    ("pyramid-down", cv2.pyrDown, 1),
    ("pyramid-down --border replicate --type f32", lambda a: cv2.pyrDown(np.float32(a), borderType=EDGE), 0),
    ("pyramid-up", cv2.pyrUp, 1),
    (
        "pyramid-down then pyramid-up --result-size 41x31 then box --window 1",
        lambda a: cv2.pyrUp(cv2.pyrDown(a), dstsize=(41, 31)),
        2,
    ),
]


@pytest.mark.parametrize(("words", "peer", "tolerance"), CASES, ids=[case[0] for case in CASES])
def test_against_a_peer(tamis, noise, words, peer, tolerance):
    image = noise((31, 41))
    assert_allclose(tamis.filter(image, *words.split()).astype(float), peer(image), rtol=0, atol=tolerance)


def test_canny_blurs_and_follows_other_rules(tamis, noise):
    image, canny = noise((31, 41)), ["canny", "--low", "20", "--high", "60"]
    blurred = tamis.filter(image, "gaussian", "--sigma", "1.5", "--type", "f32", "then", *canny)
    assert_array_equal(tamis.filter(image, *canny, "--sigma", "1.5"), blurred)
    step = np.uint8([[0, 0, 99, 99]] * 3)
    assert tamis.filter(step, *canny)[0].tolist() == [0, 1, 0, 0]
    assert tamis.filter(step, *canny, "--rules", "npp")[0].tolist() == [0, 1, 1, 0]


def test_colours_and_alpha(tamis, noise):
    image = noise((31, 41, 4))
    Image.fromarray(image).save("in.png")
    colour, bilateral = (
        image[..., :3].copy(),
        "bilateral --window disk:2 --sigma-space 2 --sigma-range 90 --border mirror",
    )

    def result(words):
        tamis(*words.split(), "in.png", "out.png")
        return np.asarray(Image.open("out.png"), float)

    assert_array_equal(result("canny --low 500 --high 900 --norm l1") > 0, cv2.Canny(colour, 500, 900) > 0)
    assert_allclose(
        result(f"{bilateral} --norm l1"), np.dstack([cv2.bilateralFilter(colour, 5, 90, 2), image[..., 3]]), atol=1
    )
    assert_allclose(
        result(f"{bilateral} --per-channel")[..., 0], cv2.bilateralFilter(colour[..., 0].copy(), 5, 90, 2), atol=1
    )
    assert_allclose(result("pyramid-down"), cv2.pyrDown(image), atol=1)


def test_bilateral_of_a_volume(tamis, noise):
    volume = noise((6, 7, 8), np.float32)
    tifffile.imwrite("in.tif", volume)
    tamis("bilateral", "--window", "3x3x5", "--sigma-space", "1x1x2", "--sigma-range", "1e9", "in.tif", "out.tif")
    want = ndimage.gaussian_filter(volume, (2, 1, 1), mode="nearest", radius=(2, 1, 1))
    assert_allclose(tifffile.imread("out.tif"), want, atol=1e-5)


def test_a_pyramid_keeps_no_pixel_size_that_would_be_wrong(tamis, noise):
    tifffile.imwrite("in.tif", noise((8, 8)), resolution=(300, 300))
    assert b"the result has no pixel size" in tamis("pyramid-down", "in.tif", "out.png").stderr
    assert "dpi" not in Image.open("out.png").info


@pytest.mark.parametrize("words", ["canny --low 1 --high 2", "pyramid-up", "local-threshold --window 3"])
def test_nodata_is_refused_where_it_would_count(tamis, noise, words):
    np.save("in.npy", noise((8, 8)))
    assert "cannot leave out nodata" in tamis.refuses(*words.split(), "--nodata", "7", "in.npy", "out.tif")
