"""The wide integers, bfloat16 and bool as sources and results. Python's own integers give the exact answers."""

import sys
from fractions import Fraction

import dask.array
import numpy as np
import pytest
import tamis
from ml_dtypes import bfloat16
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

WIDE = ["uint32", "int64", "uint64"]
CELLS = (2, 3)
ODD = 2**53 + 1


@pytest.fixture(params=WIDE)
def wide(request):
    """Samples from the whole range of the dtype, both ends among them."""
    limits = np.iinfo(request.param)
    image = np.random.default_rng(2).integers(limits.min, limits.max, (11, 13), request.param)
    image[3, 4], image[8, 8] = limits.min, limits.max
    return image


def windows(image):
    return sliding_window_view(np.pad(image, 1, "edge").astype(object), (3, 3))


def saturated(numbers, dtype):
    limits = np.iinfo(dtype)
    return numbers.clip(limits.min, limits.max).astype(dtype)


def test_order_filters_are_exact(wide):
    ordered = np.sort(windows(wide).reshape(*wide.shape, 9))
    for got, want in [
        (tamis.erode(wide), ordered[..., 0]),
        (tamis.median(wide), ordered[..., 4]),
        (tamis.rank(wide.T, 7).T, ordered[..., 7]),
        (tamis.dilate(wide, heights=np.full((3, 3), 5)), ordered[..., 8] + 5),
        (tamis.morphological_gradient(wide), ordered[..., 8] - ordered[..., 0]),
    ]:
        assert_array_equal(got, saturated(want, wide.dtype), strict=True)


def test_sums_are_exact(wide):
    sums = windows(wide).sum(CELLS)
    means = np.frompyfunc(lambda total: round(Fraction(total, 9)), 1, 1)(sums)
    slopes = (windows(wide) * np.outer([1, 2, 1], [-1, 0, 1])).sum(CELLS)
    for got, want in [
        (tamis.box(wide), means.astype(wide.dtype)),
        (tamis.convolve(wide, np.ones((3, 3), int), divisor=9), means.astype(wide.dtype)),
        (tamis.box_sum(wide), saturated(sums, "uint64" if wide.dtype == "uint64" else "int64")),
        (tamis.sobel(wide), saturated(slopes, "int64")),
    ]:
        assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("dtype", WIDE)
def test_pointwise_functions_are_exact(wide, dtype):
    numbers, other = wide.astype(object), wide[::-1]
    for got, want in [
        (tamis.scale(wide, dtype=dtype), numbers),
        (tamis.subtract(wide, other, dtype=dtype), numbers - other.astype(object)),
        (tamis.where(wide > other, wide, other, dtype=dtype), np.maximum(wide, other).astype(object)),
    ]:
        assert_array_equal(got, saturated(want, dtype), strict=True)


def test_chunks_and_alpha_are_exact(wide):
    assert_array_equal(tamis.box(dask.array.from_array(wide, 5)).compute(), tamis.box(wide), strict=True)
    dtype = "uint64" if wide.dtype == "int64" else "int64"
    got = tamis.box(np.dstack([wide, wide]), channel_axis=2, skip_alpha=True, dtype=dtype)
    assert_array_equal(got[..., 1], saturated(wide.astype(object), dtype), strict=True)


def test_a_list_of_integers_is_an_image():
    assert tamis.median([[ODD, 0, ODD, ODD + 2]]).tolist() == [[ODD, ODD, ODD, ODD + 2]]


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_ranges_tell_neighbouring_integers_apart(dtype):
    most = np.iinfo(dtype).max
    image = np.array([[ODD - 1, ODD, ODD + 1, most]], dtype)
    assert tamis.count_in_range(image, ODD - 1, ODD - 1) == 1
    assert tamis.count_in_range(image, ODD + 1, most) == 2
    assert tamis.distance_transform(image, sites=ODD + 1).tolist() == [[2, 1, 0, 1]]
    assert tamis.dilate(image, border="constant", border_value=most).tolist() == [[most] * 4]
    with pytest.raises(ValueError, match=f"sites has {most}"):
        tamis.distance_transform(image, sites=most)


@pytest.mark.parametrize(
    "call",
    [
        lambda image: tamis.count_in_range(image, 0, ODD),
        lambda image: tamis.distance_transform(image, sites=np.int64(ODD)),
        lambda image: tamis.median(image, border="constant", border_value=ODD),
        lambda image: tamis.box(image, axes=(0, 1), border="constant", border_value=ODD),
        lambda image: tamis.where(image, 1, 0, range=(ODD, np.inf)),
        lambda image: tamis.where(image, image, ODD),
    ],
)
def test_an_argument_is_not_rounded_to_another_sample(call):
    image = np.int64([[0, 2**53]])
    with pytest.raises(ValueError, match=f"{ODD}, which would be rounded"):
        call(image)
    call(image.astype(float))


def test_bfloat16(noise):
    image = noise((12, 15), np.float32).astype(bfloat16)
    floats = image.astype(np.float32)
    for got, want in [
        (tamis.median(image), ndimage.median_filter(floats, 3, mode="nearest")),
        (tamis.erode(image.T).T, ndimage.minimum_filter(floats, 3)),
        (tamis.erode(dask.array.from_array(image, 5)).compute(), ndimage.minimum_filter(floats, 3)),
        (tamis.scale(floats / 3, dtype="bfloat16"), floats / 3),
        (tamis.scale(floats / 3, out=image.copy()), floats / 3),
    ]:
        assert_array_equal(got, want.astype(bfloat16), strict=True)
    blurred = tamis.gaussian(image, 1)
    assert_allclose(blurred.astype(float), ndimage.gaussian_filter(floats, 1, mode="nearest"), 2**-8, 1e-6)


@pytest.mark.parametrize("value", [0.1, -1 / 3, 1e-39, 3e38, 257.0, 259.0])
def test_a_range_has_bfloat16s_precision(value):
    assert tamis.count_in_range(np.array([[value, 7]], bfloat16), value, value) == 1


def test_a_bfloat16_result_names_the_package_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="needs the package ml_dtypes"):
        tamis.box(np.ones((2, 2)), dtype="bfloat16")


def test_a_bool_result_is_rounded_and_saturated(noise):
    assert tamis.scale(np.float32([-3, 0.5, 0.6, 200, np.nan]), dtype=bool).tolist() == [0, 0, 1, 1, 0]
    mask = noise((9, 9)) > 127
    out = np.empty_like(mask)
    assert tamis.box(mask, out=out) is out
    assert_array_equal(out.view(np.uint8), ndimage.median_filter(mask, 3, mode="nearest"))
    assert_array_equal(tamis.subtract(mask, out), mask & ~out, strict=True)
    assert_array_equal(tamis.where(mask, out, ~out), mask == out, strict=True)


def test_bools_may_be_any_bytes_wherever_they_are_given(noise):
    raw = noise((9, 9)) & 0x86
    for function in (
        lambda a: tamis.erode(a, border="wrap"),
        lambda a: tamis.top_hat(a),
        lambda a: tamis.subtract(raw, a),
        lambda a: tamis.where(a, a.T, a),
        lambda a: tamis.median(raw, a[:3, :5]),
        lambda a: tamis.correlate(raw, a[:3, :5], dtype="int32"),
    ):
        assert function(raw.view(bool)).tobytes() == function(raw != 0).tobytes()


def test_a_sum_of_bools_may_have_any_byte_as_its_border():
    assert tamis.box_sum(np.array([[True]]), border="constant", border_value=200).tolist() == [[1601]]
