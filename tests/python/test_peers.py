"""The filters against SciPy and OpenCV, on inputs for which those are right."""

import doctest

import cv2
import numpy as np
import pytest
import tamis
from scipy import ndimage

BORDERS = {"replicate": "nearest", "reflect": "reflect", "mirror": "mirror", "wrap": "wrap", "constant": "constant"}
DTYPES = [np.uint8, np.int8, np.uint16, np.int16, np.int32, np.float32, np.float64]
MASK = np.array([[1, 0, 0, 1, 1], [1, 1, 0, 0, 0], [0, 1, 0, 1, 0]], bool)


@pytest.mark.parametrize("module", [tamis._arguments, tamis._distance, tamis._linear, tamis._order])
def test_docstring_examples(module):
    result = doctest.testmod(module, extraglobs={"np": np})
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
