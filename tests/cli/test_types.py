"""The wide integers, bf16 and bool as inputs and results."""

from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

ODD = 2**53 + 1
STORED = "--stored-types"


@pytest.mark.parametrize(("dtype", "base"), [("u4", 2**32 - 999), ("i8", -(2**59)), ("u8", 2**60)])
def test_filters_are_exact(tamis, noise, dtype, base):
    small = noise((9, 11)).astype("i8")
    image = small.astype(dtype) + base
    median = ndimage.median_filter(small, 3, mode="nearest")
    sums = ndimage.correlate(small, np.ones((3, 3)), mode="nearest")
    assert_array_equal(tamis.filter(image, "median", STORED), median.astype(dtype) + base, strict=True)
    assert_array_equal(tamis.filter(image, "box-sum", STORED) - 9 * base, sums)
    chain = "median --as flat then subtract --from input --minus flat --type i16"
    assert_array_equal(tamis.filter(image, *chain.split(), STORED), small - median)


@pytest.mark.parametrize(("dtype", "base"), [("i8", -(2**62)), ("u8", 2**63)])
def test_convert_is_exact(tamis, dtype, base):
    image = np.array([[[1, 3, 5], [7, 9, 52]]], dtype) + base
    for flags, want in [
        ("--channel 1", image[..., 1]),
        ("--drop-alpha", image),
        ("--offset -3", image - 3),
        ("--offset 0.5 --channel 0", image[..., 0] + 1),
        ("--stretch --type u8", np.uint8([[[0, 10, 20], [30, 40, 255]]])),
    ]:
        assert_array_equal(tamis.filter(image, "convert", STORED, *flags.split()), want, strict=True)


def test_convert_saturates_between_64_bit_types(tamis):
    image = np.uint64([[ODD, 2**64 - 1]])
    for flags, want in [("", ODD), ("--channel 0", ODD), ("--scale 3", 3 * ODD)]:
        got = tamis.filter(image, "convert", STORED, "--type", "i64", *flags.split())
        assert got.tolist() == [[want, 2**63 - 1]]


def test_raw_and_csv_are_exact(tamis):
    np.uint64([ODD, 2**64 - 1]).tofile("in.raw")
    printed = tamis("median", "--raw", "2x1:u64", "--format", "csv", "in.raw", "-").stdout
    assert printed == b"%d,%d\n" % (ODD, 2**64 - 1)


def test_without_the_flag_wide_integers_are_f64_or_refused(tamis):
    assert_array_equal(tamis.filter(np.int64([[2**53]]), "median"), np.float64([[2**53]]), strict=True)
    np.save("in.npy", np.int64([[ODD]]))
    assert STORED in tamis.refuses("median", "in.npy", "out.npy")


@pytest.mark.parametrize(
    "step",
    [
        f"count --range 0:{ODD}",
        f"count --range {2**63 - 1}",
        f"distance --sites {ODD}",
        f"median --border-value {ODD}",
        f"where --if-true input --if-false {ODD}",
        f"where --range {ODD}: --if-true 1 --if-false 0",
    ],
)
def test_a_flag_is_not_rounded_to_another_sample(tamis, step):
    np.save("in.npy", np.int64([[0, 2**53]]))
    assert "would be rounded" in tamis.refuses(*step.split(), STORED, "in.npy", "out.npy")
    tamis(*step.split(), "in.npy", "out.npy")


def test_a_range_tells_neighbouring_integers_apart(tamis):
    image = np.int64([[ODD, ODD + 1, 2**63 - 1]])
    assert tamis.filter(image, "count", STORED, "--range", f"{ODD + 1}:{2**63 - 1}").tolist() == [[2]]


@pytest.mark.parametrize(
    ("step", "types"),
    [
        ("open", "? u4 i8 u8"),
        ("box", "f4 u4 i8 u8"),
        ("laplace", "i2 u4 i8 u8"),
        ("box-sum", "i4 i8 i8 u8"),
        ("gradient", "f4 f8 f8 f8"),
        ("gradient --measure x", "i2 i8 i8 i8"),
    ],
)
def test_default_types(tamis, step, types):
    got = [tamis.filter(np.ones((5, 6), given), *step.split(), STORED).dtype for given in ("?", "u4", "i8", "u8")]
    assert got == types.split()


def test_bf16(tamis, noise):
    image = noise((6, 7), "f4")
    np.save("in.npy", image)
    tamis("convert", "--type", "bf16", "in.npy", "out.raw")
    assert Path("out.raw").read_bytes() == image.astype(bfloat16).tobytes()
    tamis("erode", "--raw", "7x6:bf16", "out.raw", "out.csv")
    want = ndimage.minimum_filter(image, 3).astype(bfloat16).astype("f4")
    assert_array_equal(np.loadtxt("out.csv", "f4", delimiter=","), want)
    for name in ("out.tif", "out.npy", "out.png"):
        assert "--type f32" in tamis.refuses("convert", "--type", "bf16", "in.npy", name)


def test_a_mask_is_written_as_bits(tamis, noise):
    image = noise((9, 13))
    np.save("in.npy", image)
    steps = "where --range 200: --if-true 1 --if-false 0 --type bool then dilate"
    tamis(*steps.split(), "in.npy", "out.png")
    want = ndimage.maximum_filter(image >= 200, 3)
    assert_array_equal(np.asarray(Image.open("out.png")), want, strict=True)
    assert_array_equal(tamis.decode("out.png", STORED, "--stretch", "--type", "u8"), want * 255)
    assert tamis.filter(np.uint8([[10, 19, 21, 30]]), "convert", "--stretch", "--type", "bool").tolist() == [
        [0, 0, 1, 1]
    ]
