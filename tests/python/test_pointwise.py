"""`subtract`, `scale` and `where` against NumPy, for any axes and any way of broadcasting."""

import itertools
import tracemalloc

import numpy as np
import pytest
import tamis
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(
    "shape", [(), (7,), (5, 7), (5, 7, 3), (3, 5, 7), (2, 3, 5, 7), (2, 3, 5, 7, 2), (0,), (0, 5, 7)]
)
def test_any_number_of_axes(noise, shape):
    a, b = np.asarray(noise(shape)), np.asarray(noise(shape, np.int8))
    for got, want in [
        (tamis.subtract(a, b), a.astype(np.int16) - b),
        (tamis.scale(a, 1.5, -20), np.rint(a * 1.5 - 20).clip(0, 255).astype(np.uint8)),
        (tamis.where(np.asarray(a > 99), a, b), np.where(a > 99, a, b)),
        (tamis.where(b, 255, 0, range=(-9, 50)), np.uint8(255) * ((b >= -9) & (b <= 50))),
    ]:
        assert isinstance(got, np.ndarray)
        assert_array_equal(got, want, strict=True)
    out = np.zeros(shape, np.float32)
    assert tamis.subtract(a, b, out=out) is out
    assert_array_equal(out, a.astype(int) - b)


@pytest.mark.parametrize("shape", [(2, 3, 5, 6), (2, 5, 6, 3)])
@pytest.mark.parametrize("kept", list(itertools.product([False, True], repeat=4)))
@pytest.mark.parametrize("order", "CF")
def test_broadcasting(noise, shape, kept, order):
    whole = noise(shape).copy(order)
    part, rest = (noise(np.where(np.equal(kept, side), shape, 1)) for side in (True, False))
    for a, b in [(whole, part), (part, whole), (part, rest), (whole, np.broadcast_to(part, shape))]:
        assert_array_equal(tamis.subtract(a, b, dtype=np.int16), a.astype(int) - b)
        assert_array_equal(tamis.where(a > 99, b, 7), np.where(a > 99, b, 7), strict=True)


def test_neither_a_frame_nor_a_mask_is_copied(noise):
    stack, frame, mask = noise((4, 200, 300, 3)), noise((200, 300, 3)), noise((200, 300, 1))
    want = np.where(mask > 99, (stack.astype(int) - frame).clip(0), frame)
    tracemalloc.start()
    tamis.subtract(stack, frame, out=stack)
    tamis.where(mask, stack, frame, range=(100, 255), out=stack)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mask.nbytes / 2
    assert_array_equal(stack, want)


@pytest.mark.parametrize("shape", [(3, 8, 9), (2, 3, 8, 9)])
def test_out_may_overlap_the_second_image(noise, shape):
    stack = noise(shape, np.float32)
    want = stack - stack[0]
    assert_array_equal(tamis.subtract(stack, stack[0], out=stack), want)


def test_alpha_comes_from_the_first_image_that_is_not_the_condition(noise):
    a, b, options = noise((5, 6, 4)), noise((5, 6, 4)), {"channel_axis": -1, "skip_alpha": True}
    for got in (
        tamis.subtract(a, b, **options),
        tamis.scale(a, 2, dtype="f4", **options),
        tamis.where(b, 0, a, **options),
    ):
        assert_array_equal(got[..., 3], a[..., 3])


def test_a_range_has_the_conditions_precision():
    assert tamis.where(np.float32([0.1, 0.2]), 1, 0, range=0.1).tolist() == [1, 0]


ROW = np.zeros(4, np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tamis.subtract(ROW, ROW[1:]), ValueError, r"a is \(4,\), b is \(3,\)"),
        (lambda: tamis.subtract(ROW, 3), TypeError, r"use scale\(a, offset=-b\)"),
        (lambda: tamis.subtract(ROW, None), TypeError, "b is None"),
        (lambda: tamis.subtract(ROW, ROW.astype(np.complex64)), TypeError, "b is complex64"),
        (lambda: tamis.subtract(ROW, ROW, out=ROW[1:]), ValueError, r"out has the shape \(3,\)"),
        (lambda: tamis.scale(ROW, border="wrap"), TypeError, "scale has no option border"),
        (lambda: tamis.scale(ROW, ROW), TypeError, "factor is"),
        (lambda: tamis.scale(ROW, skip_alpha=True), ValueError, "needs channel_axis"),
        (lambda: tamis.where(ROW, None, 0), TypeError, "if_true is None"),
        (lambda: tamis.where(ROW, 1, 0, range=(1, 2, 3)), TypeError, "range is"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
