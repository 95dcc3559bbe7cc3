"""The filters against SciPy and OpenCV, on inputs for which those are right."""

import doctest
import inspect
import sys

import cv2
import numpy as np
import pytest
import tamis
from scipy import ndimage

BORDERS = {"replicate": "nearest", "reflect": "reflect", "mirror": "mirror", "wrap": "wrap", "constant": "constant"}
DTYPES = [np.uint8, np.int8, np.uint16, np.int16, np.int32, np.float32, np.float64]
MASK = np.array([[1, 0, 0, 1, 1], [1, 1, 0, 0, 0], [0, 1, 0, 1, 0]], bool)
PUBLIC_FUNCTIONS = [value for value in map(vars(tamis).get, tamis.__all__) if inspect.isfunction(value)]


@pytest.mark.parametrize("module", sorted({function.__module__ for function in PUBLIC_FUNCTIONS}))
def test_docstring_examples(module):
    result = doctest.testmod(sys.modules[module], extraglobs={"np": np})
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_order_statistics(noise, border, dtype):
    image = noise((37, 53), dtype)
    ours, theirs = {"border": border, "border_value": 7}, {"mode": BORDERS[border], "cval": 7}
    for got, want in [
        (tamis.median(image, (5, 3), **ours), ndimage.median_filter(image, (5, 3), **theirs)),
        (tamis.median(image, MASK, **ours), ndimage.median_filter(image, footprint=MASK, **theirs)),
        (tamis.rank(image, 5, 4, **ours), ndimage.rank_filter(image, 5, 4, **theirs)),
        (tamis.percentile(image, 30, 7, **ours), ndimage.percentile_filter(image, 30, 7, **theirs)),
        (tamis.minimum(image, (4, 9), **ours), ndimage.minimum_filter(image, (4, 9), **theirs)),
        (
            tamis.maximum(image, MASK, anchor=(2, 1), **ours),
            ndimage.maximum_filter(image, footprint=MASK, origin=(1, -1), **theirs),
        ),
        (tamis.dilate(image, MASK, **ours), ndimage.grey_dilation(image, footprint=MASK, **theirs)),
        (tamis.open(image, MASK, **ours), ndimage.grey_opening(image, footprint=MASK, **theirs)),
        (tamis.close(image, 5, **ours), ndimage.grey_closing(image, 5, **theirs)),
    ]:
        np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("border", BORDERS)
def test_float_filters(noise, border):
    image, weights = noise((41, 29), np.float64), noise((4, 5), np.float64)
    ours, theirs = {"border": border}, {"mode": BORDERS[border]}
    for got, want in [
        (tamis.convolve(image, weights, **ours), ndimage.convolve(image, weights, **theirs)),
        (tamis.correlate(image, weights, **ours), ndimage.correlate(image, weights, **theirs)),
        (
            tamis.convolve_separable(image, [1, 2, 5], weights[0], **ours),
            ndimage.convolve(image, np.outer([1, 2, 5], weights[0]), **theirs),
        ),
        (
            tamis.correlate_separable(image, [1, 2], [3, 1, 0], **ours),
            ndimage.correlate(image, np.outer([1, 2], [3, 1, 0]), **theirs),
        ),
        (tamis.gaussian(image, (2, 0.7), **ours), ndimage.gaussian_filter(image, (2, 0.7), **theirs)),
        (tamis.box(image, (3, 6), **ours), ndimage.uniform_filter(image, (3, 6), **theirs)),
        (tamis.sobel(image, **ours), ndimage.sobel(image, **theirs)),
        (tamis.prewitt(image, 0, **ours), ndimage.prewitt(image, 0, **theirs)),
        (tamis.laplace(image, **ours), ndimage.laplace(image, **theirs)),
        (tamis.erode(image, heights=weights, **ours), ndimage.grey_erosion(image, structure=weights, **theirs)),
        (tamis.top_hat(image, 5, **ours), ndimage.white_tophat(image, 5, **theirs)),
        (tamis.black_hat(image, 5, **ours), ndimage.black_tophat(image, 5, **theirs)),
        (tamis.morphological_gradient(image, 3, **ours), ndimage.morphological_gradient(image, 3, **theirs)),
    ]:
        np.testing.assert_allclose(got, want, atol=1e-12)


@pytest.mark.parametrize("border", BORDERS)
def test_filters_made_from_the_gaussian(noise, border):
    """The last four are the definitions in skimage.filters."""
    image = noise((41, 29), np.float64)
    ours, theirs = {"border": border, "border_value": 0.5}, {"mode": BORDERS[border], "cval": 0.5}
    if border == "constant":  # SciPy pads with the constant again after the first axis, which a derivative shows.
        ours["border_value"] = theirs["cval"] = 0

    def blur(sigma, order=0):
        return ndimage.gaussian_filter(image, sigma, order, **theirs)

    detail = image - blur((2, 0.7))
    for got, want in [
        (tamis.gaussian(image, 1.5, order=1, **ours), blur(1.5, 1)),
        (tamis.gaussian(image, (2, 0.7), order=(0, 1), **ours), blur((2, 0.7), (0, 1))),
        (tamis.gaussian(image, (2, 1), order=(3, 2), **ours), blur((2, 1), (3, 2))),
        (tamis.gaussian_laplace(image, (2, 1), **ours), ndimage.gaussian_laplace(image, (2, 1), **theirs)),
        (tamis.difference_of_gaussians(image, (1, 2), **ours), blur((1, 2)) - blur((1.6, 3.2))),
        (tamis.difference_of_gaussians(image, 1, (2, 3), **ours), blur(1) - blur((2, 3))),
        (tamis.unsharp(image, (2, 0.7), amount=1.5, **ours), image + 1.5 * detail),
        (tamis.unsharp(image, (2, 0.7), threshold=0.8, **ours), image + np.where(abs(detail) < 0.8, 0, detail)),
    ]:
        np.testing.assert_allclose(got, want, atol=1e-12)


@pytest.mark.parametrize(
    ("kernel", "along", "across"),
    [
        ("sobel", [-1, 0, 1], [1, 2, 1]),
        ("scharr", [-1, 0, 1], [3, 10, 3]),
        ("prewitt", [-1, 0, 1], [1, 1, 1]),
        ("sobel5", [-1, -2, 0, 2, 1], [1, 4, 6, 4, 1]),
    ],
)
def test_gradient(noise, kernel, along, across):
    image, weights = noise((21, 34), np.uint16), np.outer(across, along)
    x, y = (ndimage.correlate(image.astype(float), w, mode="mirror") for w in (weights, weights.T))
    options = {"kernel": kernel, "border": "mirror"}
    got = tamis.gradient(image, ("angle", "y", "magnitude", "x"), **options)
    for result, want in zip(got, (np.arctan2(y, x), y, np.hypot(x, y), x), strict=True):
        np.testing.assert_allclose(result, want, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(tamis.gradient(image, norm="l1", **options), abs(x) + abs(y), rtol=1e-6)

    plane = np.fromfunction(lambda row, column: 3 * row + 5 * column, (9, 9))
    slopes = tamis.gradient(plane, ("x", "y"), kernel=kernel, spacing=(-2, 0.5), region=np.s_[4:5, 4:5])
    np.testing.assert_allclose(np.ravel(slopes), [10, -1.5])


@pytest.mark.parametrize("channel_axis", range(4))
def test_gradient_of_the_steepest_channel(noise, channel_axis):
    image = noise((4, 5, 6, 7))
    x, y = tamis.gradient(image, ("x", "y"), channel_axis=channel_axis, dtype=np.int32)
    steepest = np.argmax(x * x + y * y, channel_axis, keepdims=True)
    want = [np.take_along_axis(each, steepest, channel_axis).squeeze(channel_axis) for each in (x, y)]
    out = np.zeros(want[1].shape, np.int32)
    got = tamis.gradient(image, ("x", "y"), channel_axis=channel_axis, steepest_channel=True, out=(None, out))
    assert got[0].dtype == np.int16 and got[1] is out
    np.testing.assert_array_equal(got, want)


def test_colour_images_as_in_opencv(noise):
    image, disk, colour = noise((60, 70, 3)), tamis.disk(4), {"channel_axis": -1}
    for got, want in [
        (tamis.median(image, 7, **colour), cv2.medianBlur(image, 7)),
        (tamis.erode(image, disk, **colour), cv2.erode(image, disk.astype(np.uint8))),
        (tamis.top_hat(image, disk, **colour), cv2.morphologyEx(image, cv2.MORPH_TOPHAT, disk.astype(np.uint8))),
        (tamis.scharr(image, 1, border="mirror", **colour), cv2.Scharr(image, cv2.CV_16S, 1, 0)),
        (tamis.box_sum(image, 9, border="mirror", **colour), cv2.boxFilter(image, cv2.CV_32S, (9, 9), normalize=False)),
    ]:
        np.testing.assert_array_equal(got, want, strict=True)


def test_distance(noise):
    mask = noise((90, 70)) > 2
    want = ndimage.distance_transform_edt(mask, sampling=(0.5, 2))
    got, nearest = tamis.distance_transform(mask, spacing=(0.5, 2), return_nearest=True)
    np.testing.assert_allclose(got, want, rtol=1e-7)
    assert not mask[nearest[..., 0], nearest[..., 1]].any()
    np.testing.assert_allclose(np.hypot(*((nearest - np.stack(np.indices(mask.shape), -1)) * (0.5, 2)).T).T, want)

    signed = ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)
    np.testing.assert_allclose(tamis.distance_transform(mask, signed=True), signed, rtol=1e-7)
    squares = tamis.distance_transform(mask, squared=True, dtype=np.int64)
    np.testing.assert_array_equal(squares, np.rint(ndimage.distance_transform_edt(mask) ** 2))
    assert np.isinf(tamis.distance_transform(np.ones((3, 3), bool))).all()
