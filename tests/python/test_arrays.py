"""Axes, strides, outputs and refusals."""

import itertools
import multiprocessing
import re
import threading
import time
import tracemalloc

import ml_dtypes  # noqa: F401 (It gives NumPy the name bfloat16.)
import numpy as np
import pytest
import tamis


def plane_by_plane(function, image, axes):
    moved = np.moveaxis(image, axes, (-2, -1))
    planes = [function(np.ascontiguousarray(plane)) for plane in moved.reshape(-1, *moved.shape[-2:])]
    return np.moveaxis(np.reshape(planes, moved.shape), (-2, -1), axes)


@pytest.mark.parametrize("axes", list(itertools.permutations(range(4), 2)))
@pytest.mark.parametrize("memory_order", [(0, 1, 2, 3), (0, 2, 3, 1), (3, 2, 1, 0)])
def test_any_two_axes(noise, axes, memory_order):
    image = noise((5, 6, 7, 8), np.uint16).transpose(memory_order)[1:, ::-1]
    for function in (
        lambda a, **o: tamis.median(a, (3, 2), **o),
        lambda a, **o: tamis.distance_transform(a, sites=(0, 9000), **o),
    ):
        np.testing.assert_array_equal(function(image, axes=axes), plane_by_plane(function, image, axes))
    np.testing.assert_array_equal(tamis.count_in_range(image, 0, 9000, axes=axes), (image <= 9000).sum(axis=axes))


@pytest.mark.parametrize(("channel_axis", "memory_order"), [(1, (0, 1, 2, 3)), (1, (0, 2, 3, 1)), (3, (0, 1, 2, 3))])
def test_usual_layouts_are_not_copied(noise, channel_axis, memory_order):
    shape = (2, 3, 200, 300) if channel_axis == 1 else (2, 200, 300, 3)
    image, out = (noise([shape[axis] for axis in memory_order]).transpose(np.argsort(memory_order)) for _ in range(2))
    tracemalloc.start()
    assert tamis.box(image, 3, channel_axis=channel_axis, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10
    np.testing.assert_array_equal(out, plane_by_plane(tamis.box, image, (2, 3) if channel_axis == 1 else (1, 2)))


def test_awkward_memory_is_not_misread(noise):
    image = noise((20, 30), np.int16)
    want = tamis.median(image)
    misaligned = np.zeros(image.nbytes + 1, np.uint8)[1:].view(np.int16).reshape(image.shape)
    misaligned[...] = image
    in_records = np.zeros(image.shape, [("pad", np.uint8), ("value", np.int16)])["value"]
    in_records[...] = image
    for same in (image.astype(">i2"), np.asfortranarray(image), image.repeat(2, 1)[:, ::2], misaligned, in_records):
        np.testing.assert_array_equal(tamis.median(same), want)
        assert tamis.median(same, out=same) is same
        np.testing.assert_array_equal(same, want)
    np.testing.assert_array_equal(tamis.median(memoryview(image)), want)
    np.testing.assert_array_equal(tamis.maximum(np.broadcast_to(image[0], image.shape), (3, 1))[5], image[0])
    weights = np.arange(6).reshape(2, 3)
    np.testing.assert_array_equal(
        tamis.correlate(image, weights[::-1, ::-1].astype(">i4"), anchor=(0, 1)), tamis.convolve(image, weights)
    )


def test_a_dlpack_array_comes_back_as_its_own_kind(noise):
    class Foreign:
        def __init__(self, array):
            self.array = array
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

        def __array_namespace__(self):
            return self

        def from_dlpack(self, array):
            return Foreign(np.from_dlpack(array))

    image = noise((9, 9))
    np.testing.assert_array_equal(tamis.median(Foreign(image)).array, tamis.median(image))


def test_bool_masks(noise):
    mask = noise((20, 20)) > 60
    eroded = tamis.erode(mask, 3)
    assert eroded.dtype == bool and np.array_equal(eroded, tamis.erode(mask.astype(np.uint8), 3))
    assert tamis.erode(mask, 3, anchor=(90, 90)).view(np.uint8).max() == 1
    assert tamis.box(mask).dtype == np.float32


def test_any_byte_but_zero_is_true(noise):
    mask = noise((9, 9)) > 60
    as_pillow_has_it = (mask * np.uint8(255)).view(bool)
    for function in (tamis.box, lambda a: tamis.median(a, 2), lambda a: tamis.distance_transform(a, sites=True)):
        np.testing.assert_array_equal(function(as_pillow_has_it), function(mask))


def test_a_black_hat_of_bools_is_false_on_true_pixels():
    assert tamis.black_hat(np.array([[True, True], [False, True]]), [[1, 0, 0]]).tolist() == [[0, 0], [1, 0]]


def test_out_may_overlap_other_images_of_a_batch(noise):
    image = noise((4, 3, 8, 9))
    want = tamis.median(image, axes=(2, 3))
    np.testing.assert_array_equal(tamis.median(image, axes=(2, 3), out=image[::-1]), want)


@pytest.mark.parametrize("call", [tamis.box, tamis.scale, lambda a, **out: tamis.subtract(a, a[::-1] // 2, **out)])
def test_any_out_of_a_plain_call(noise, call):
    image = noise((8, 9), np.int16)
    want, own = call(image), image.copy()
    assert call(own, out=own) is own
    np.testing.assert_array_equal(own, want)
    for out in (
        np.zeros((8, 9), ">i2"),
        np.zeros((9, 8), np.int16).T,
        np.zeros((8, 18), "i2")[:, ::2],
    ):
        assert call(image, out=out) is out
        np.testing.assert_array_equal(out, want)
    with pytest.raises(TypeError, match="dtype is uint8 but out is int16"):
        call(image, out=own, dtype=np.uint8)
    with pytest.raises(ValueError, match="out has the shape"):
        call(image, out=own[1:])
    own.flags.writeable = False
    with pytest.raises(TypeError, match="writable"):
        call(image, out=own)


def test_skipped_alpha_saturates():
    image = np.float32([[[1, 300], [1, -5], [1, 2.7]]])
    assert tamis.box(image, channel_axis=2, skip_alpha=True, dtype=np.uint8)[0, :, 1].tolist() == [255, 0, 3]


def test_numbers_of_any_type():
    np.testing.assert_array_equal(tamis.disk(np.int8(20)), tamis.disk(20))
    assert tamis.convolve(np.ones((1, 1)), np.ones((1, 1), np.longdouble) / 3) == 1 / 3
    tenth = np.float32([[0.1, 0]])
    assert tamis.count_in_range(tenth, 0.1, 0.1) == 1 and tamis.count_in_range(tenth, 0.0, 1e300) == 2
    assert tamis.distance_transform(tenth, sites=0.1).tolist() == [[0, 1]]
    assert tamis.sobel(np.zeros((4, 5, 3)).tolist(), axes=np.array([0, 1])).shape == (4, 5, 3)


def test_region_alpha_and_empty_images(noise):
    image = noise((30, 40, 4))
    whole = tamis.median(image, 5, channel_axis=2)
    part = tamis.median(image, 5, channel_axis=2, region=np.s_[3:-4, 10:], skip_alpha=True)
    np.testing.assert_array_equal(part, np.dstack([whole[..., :3], image[..., 3]])[3:-4, 10:])
    out = np.full((4, 30, 40), 9, np.uint8)
    tamis.median(image.transpose(2, 0, 1), 5, channel_axis=0, skip_alpha=True, out=out)
    assert np.array_equal(out[:3], whole.transpose(2, 0, 1)[:3]) and (out[3] == 9).all()
    for shape in [(0, 5, 3), (5, 0, 3), (5, 5, 0)]:
        assert tamis.gaussian(np.zeros(shape, np.float32), 1, channel_axis=2).shape == shape


@pytest.mark.parametrize(
    ("dtype", "mean", "slope", "real", "total"),
    [
        ("bool", "float32", "int16", "float32", "int32"),
        ("uint8", "uint8", "int16", "float32", "int32"),
        ("int8", "int8", "int16", "float32", "int32"),
        ("uint16", "uint16", "int32", "float32", "int64"),
        ("int16", "int16", "int32", "float32", "int64"),
        ("int32", "int32", "int32", "float64", "int64"),
        ("uint32", "uint32", "int64", "float64", "int64"),
        ("int64", "int64", "int64", "float64", "int64"),
        ("uint64", "uint64", "int64", "float64", "uint64"),
        ("bfloat16", "bfloat16", "bfloat16", "bfloat16", "float32"),
        *((name,) * 5 for name in ("float16", "float32", "float64")),
    ],
)
@pytest.mark.parametrize("options", [{}, {"axes": (0, 1)}])
def test_default_dtypes(dtype, mean, slope, real, total, options):
    image = np.ones((4, 5), dtype)
    for want, results in [
        (dtype, [tamis.median(image, **options), tamis.open(image, **options)]),
        (mean, [tamis.box(image, **options), tamis.gaussian(image, 1, **options), tamis.unsharp(image, 1, **options)]),
        (
            slope,
            [tamis.sobel(image, **options), tamis.laplace(image, **options), tamis.gradient(image, "x", **options)],
        ),
        (real, [tamis.gaussian(image, 1, order=1, **options), tamis.gaussian_laplace(image, 1, **options)]),
        (real, [tamis.difference_of_gaussians(image, 1, **options), tamis.gradient(image, **options)]),
        (total, [tamis.box_sum(image, 1, **options), tamis.box_sum(image, 9, **options)]),
        ("float32", [tamis.distance_transform(image, squared=squared, **options) for squared in (False, True)]),
    ]:
        assert [result.dtype.name for result in results] == [want] * len(results)


@pytest.mark.parametrize(("dtype", "window"), [(np.uint8, 3001), (np.int8, 5001), (np.uint16, 201), (np.int32, 3)])
def test_sums_do_not_saturate(dtype, window):
    most = np.iinfo(dtype).max
    assert tamis.box_sum(np.full((2, 2), most, dtype), window).tolist() == [[most * window**2] * 2] * 2


def test_alpha_is_kept_in_every_output_of_a_gradient(noise):
    image = noise((9, 9, 4))
    for got in tamis.gradient(image, ("x", "magnitude"), channel_axis=2, skip_alpha=True):
        np.testing.assert_array_equal(got[..., 3], image[..., 3])
    steepest = {"channel_axis": 2, "steepest_channel": True}
    np.testing.assert_array_equal(
        tamis.gradient(image, skip_alpha=True, **steepest), tamis.gradient(image[..., :3], **steepest)
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_whole_heights_may_be_floats(noise, dtype):
    image, heights = noise((9, 9), np.uint16), np.array([[0, -3, 700]])
    np.testing.assert_array_equal(
        tamis.erode(image, heights=heights.astype(dtype)), tamis.erode(image, heights=heights), strict=True
    )


@pytest.mark.parametrize("dtype", [object, np.complex64])
@pytest.mark.parametrize("function", [tamis.median, tamis.distance_transform, tamis.scale])
def test_a_refused_dtype_offers_only_those_that_work(function, dtype):
    with pytest.raises(TypeError, match="convert it to") as refusal:
        function(np.ones((3, 3), dtype))
    for offered in re.findall(r"bool|[a-z]+\d+", str(refusal.value).partition("convert it to")[2]):
        function(np.ones((3, 3), offered))


IMAGE = np.zeros((4, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tamis.median(np.zeros((4, 4, 3))), ValueError, "channel_axis"),
        (lambda: tamis.median(np.zeros((4, 4, 3)), axes=(1, -2)), ValueError, "do not pick"),
        (lambda: tamis.median(IMAGE.astype(complex)), TypeError, "complex128"),
        (lambda: tamis.scale(np.ma.array(IMAGE), 2), TypeError, "masked"),
        (lambda: tamis.median(IMAGE, 0), ValueError, "median: window is 0x0"),
        (lambda: tamis.median(IMAGE, 2.5), TypeError, "window is 2.5"),
        (lambda: tamis.median(IMAGE, np.zeros((3, 3))), ValueError, "no cell set"),
        (lambda: tamis.median(IMAGE, border="nearest"), ValueError, "one of replicate"),
        (lambda: tamis.median(IMAGE, border="nearest"), ValueError, "use 'replicate'"),
        (lambda: tamis.box(IMAGE, border="grid-mirror"), ValueError, "use 'reflect'"),
        (lambda: tamis.box(IMAGE, border="grid-wrap", axes=(0, 1)), ValueError, "use 'wrap'"),
        (lambda: tamis.erode(IMAGE, border="grid-constant"), ValueError, "use 'constant'"),
        (lambda: tamis.gaussian(IMAGE, 1, truncate=3), TypeError, "no option truncate; use window"),
        (lambda: tamis.distance_transform(IMAGE, sampling=2), TypeError, "no option sampling; use spacing"),
        (lambda: tamis.distance_transform(IMAGE, return_indices=True), TypeError, "use return_nearest"),
        (lambda: tamis.distance_transform(IMAGE, indices=IMAGE), TypeError, "use return_nearest"),
        (lambda: tamis.distance_transform(IMAGE, distances=IMAGE), TypeError, "use out"),
        (lambda: tamis.distance_transform(IMAGE, return_distances=False), TypeError, "always returned"),
        (lambda: tamis.erode(IMAGE, heights=[[0.5]]), TypeError, "round them, or convert the image to float32"),
        (lambda: tamis.erode(IMAGE, heights=[[np.nan]]), TypeError, "whole numbers"),
        (lambda: tamis.erode(IMAGE, heights=np.float32([[2**31]])), TypeError, "fit int32"),
        (lambda: tamis.unsharp(IMAGE, 1, anchor=0), TypeError, "unsharp takes no anchor"),
        (lambda: tamis.unsharp(IMAGE, 1, amount="much"), TypeError, "amount is 'much'"),
        (lambda: tamis.gaussian(IMAGE, 1, order=0.5), TypeError, "order is 0.5"),
        (lambda: tamis.gaussian(IMAGE, 1, order=-1), ValueError, "order"),
        (lambda: tamis.difference_of_gaussians(IMAGE, 2, 1), ValueError, "high_sigma"),
        (lambda: tamis.gradient(IMAGE, "size"), ValueError, "x, y, magnitude, angle"),
        (lambda: tamis.gradient(IMAGE, ("x", "x")), ValueError, "at most once"),
        (lambda: tamis.gradient(IMAGE, ("x", "y"), out=IMAGE), TypeError, "out must be a tuple"),
        (lambda: tamis.gradient(IMAGE, ("x", "y"), dtype=["f4"]), ValueError, "dtype has 1 entries"),
        (lambda: tamis.gradient(IMAGE, kernel="roberts"), ValueError, "one of sobel, scharr, prewitt, sobel5"),
        (lambda: tamis.gradient(IMAGE, steepest_channel=True), ValueError, "needs channel_axis"),
        (lambda: tamis.median(IMAGE, mode="reflect"), TypeError, "no option mode; use border"),
        (lambda: tamis.median(IMAGE, 2**70), ValueError, "window is 1180591620717411303424"),
        (lambda: tamis.median(IMAGE, [["a"]]), TypeError, "real numbers"),
        (lambda: tamis.median(IMAGE, threads=None), TypeError, "threads is None"),
        (lambda: tamis.median(IMAGE, border=None), TypeError, "border is None"),
        (lambda: tamis.median(IMAGE, border_value=(1, 2, 3)), TypeError, "border_value is"),
        (lambda: tamis.median(IMAGE > 0, border="constant", border_value=2), ValueError, "from 0 to 1"),
        (lambda: tamis.erode(IMAGE > 0, out=IMAGE.copy()), TypeError, "erode: dst is u8"),
        (lambda: tamis.erode(IMAGE > 0, heights=[[1]]), TypeError, "heights"),
        (lambda: tamis.sobel(IMAGE, dtype=complex), TypeError, "dtype is complex128"),
        (lambda: tamis.count_in_range(IMAGE, None, 3), TypeError, "low is None"),
        (lambda: tamis.cross(0), ValueError, "size is 0"),
        (lambda: tamis.median(IMAGE, out=IMAGE.T.copy()), ValueError, r"\(6, 4\)"),
        (lambda: tamis.median(IMAGE, out=np.zeros((4, 6))), TypeError, "median: dst is f64"),
        (lambda: tamis.median(IMAGE + 0.5, out=IMAGE > 0), TypeError, "median: dst is bool"),
        (lambda: tamis.median(IMAGE, out=np.broadcast_to(IMAGE, (4, 6))), TypeError, "writable"),
        (lambda: tamis.convolve(IMAGE, [1, 2, 1]), ValueError, "weights has 1 axes"),
        (lambda: tamis.convolve(IMAGE, [[1]], divisor=0), ValueError, "divisor is 0"),
        (lambda: tamis.sobel(np.zeros((4, 4, 3)), 2, channel_axis=2), ValueError, "axis is 2"),
        (lambda: tamis.distance_transform(IMAGE, spacing=0), ValueError, "spacing"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_other_threads_run_meanwhile(noise):
    worker = threading.Thread(target=tamis.median, args=(noise((700, 700), np.float32), 31), kwargs={"threads": 1})
    start = last = time.perf_counter()
    longest = 0
    worker.start()
    while worker.is_alive() or longest == 0:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    assert longest < (last - start) / 2


def test_a_forked_worker(noise):
    image = noise((600, 600))
    want = tamis.median(image, 9)  # Starts this process's threads.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(tamis.median, (image, 9)).get(timeout=60), want)
