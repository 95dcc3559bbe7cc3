"""Volumes: axes, strides, batches, channels, Dask and refusals."""

import itertools
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import tamis

VOLUME = {"axes": (0, 1, 2)}
MASK = np.random.default_rng(3).random((2, 3, 4)) < 0.5

# None of these treats two axes alike.
FILTERS = [
    lambda a, **o: tamis.rank(a, 3, MASK, anchor=(0, 2, 1), border=("wrap", "constant", "mirror"), **o),
    lambda a, **o: tamis.correlate_separable(a, [1, 2], [3, 0, -1], [1, 1, 1, 5], dtype=np.int32, **o),
    lambda a, **o: tamis.gradient(a, "y", spacing=(1, 2, 4), **o),
]


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def one_by_one(function, array, axes):
    moved = np.moveaxis(array, axes, (-3, -2, -1))
    results = [function(np.ascontiguousarray(volume)) for volume in moved.reshape(-1, *moved.shape[-3:])]
    return np.moveaxis(np.reshape(results, moved.shape), (-3, -2, -1), axes)


def distances(array, **options):
    return tamis.distance_transform(array, sites=(0, 9), spacing=(3, 1, 2), **options)


@pytest.mark.parametrize("axes", list(itertools.permutations(range(4), 3)))
@pytest.mark.parametrize("memory_order", [(0, 1, 2, 3), (0, 2, 3, 1), (3, 2, 1, 0)])
def test_any_three_axes(noise, axes, memory_order):
    array = noise((5, 6, 7, 8)).transpose(memory_order)[1:, ::-1]
    for function in (*FILTERS, distances):
        np.testing.assert_array_equal(function(array, axes=axes), one_by_one(function, array, axes), strict=True)
    np.testing.assert_array_equal(tamis.count_in_range(array, 0, 99, axes=axes), (array <= 99).sum(axis=axes))
    np.testing.assert_array_equal(tamis.scale(array, 0.5, axes=axes), tamis.scale(array, 0.5))


@pytest.mark.parametrize("channel_axis", range(5))
@pytest.mark.parametrize("order", "CF")
def test_batches_with_channels(noise, channel_axis, order):
    array = np.asarray(noise((2, 3, 4, 5, 6)), order=order)
    axes = [axis for axis in range(5) if axis != channel_axis][-3:]
    for function in (*FILTERS, distances):
        np.testing.assert_array_equal(function(array, channel_axis=channel_axis), one_by_one(function, array, axes))


@pytest.mark.parametrize("memory_order", list(itertools.permutations(range(4))))
def test_no_order_in_memory_is_copied(noise, memory_order):
    shape = (30, 40, 50, 3)
    array, out = (noise([shape[axis] for axis in memory_order]).transpose(np.argsort(memory_order)) for _ in range(2))
    tracemalloc.start()
    assert tamis.box(array, (2, 3, 4), channel_axis=3, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 10
    result = tamis.box(array, (2, 3, 4), channel_axis=3)
    assert np.array_equal(result, out) and np.argmin(result.strides) == memory_order[-1]


def test_awkward_memory_is_not_misread(noise):
    volume = noise((6, 7, 8), np.int16)
    for function in FILTERS:
        want = function(volume)
        for same in (volume.astype(">i2"), volume.repeat(2, 2)[..., ::2], np.flip(np.flip(volume).copy())):
            np.testing.assert_array_equal(function(same), want)
        for out in (np.empty(want.shape, want.dtype, order="F"), np.empty_like(want)[::-1]):
            np.testing.assert_array_equal(function(volume, out=out), want)
        repeated = np.broadcast_to(volume[0], volume.shape)
        sliding = np.lib.stride_tricks.sliding_window_view(volume[0], 3, axis=1)
        for view in (repeated, sliding, volume[:1], volume[:, :1], volume[..., :1], volume[0, 0, None, :, None]):
            np.testing.assert_array_equal(function(view), function(view.copy()))
    want = tamis.median(volume, MASK)
    np.testing.assert_array_equal(tamis.median(volume.tolist(), MASK.tolist()), want)
    np.testing.assert_array_equal(tamis.median(volume, np.asfortranarray(MASK), out=volume), want)


def test_reordered_weights_last_as_long_as_the_call(noise):
    volume = noise((5, 6, 7), np.int16)
    weights = noise((7, 8, 9), np.int8)  # Too large for NumPy's cache, so that to free them is to overwrite some.
    got = tamis.correlate(np.asfortranarray(volume), weights, dtype=np.int32)
    np.testing.assert_array_equal(got, tamis.correlate(volume, weights, dtype=np.int32))


def test_out_may_overlap_other_volumes_of_a_batch(noise):
    array = noise((4, 3, 5, 6, 7))
    want = tamis.median(array, axes=(2, 3, 4))
    np.testing.assert_array_equal(tamis.median(array, axes=(2, 3, 4), out=array[::-1]), want)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_region_and_alpha(noise, dtype, order):
    array, region = np.asarray(noise((6, 7, 8, 2)), order=order), np.s_[1:3, 2:, :-1]
    want = tamis.box(array, (2, 3, 4), channel_axis=3, dtype=dtype)
    want[..., 1] = array[..., 1]
    got = tamis.box(array, (2, 3, 4), channel_axis=3, dtype=dtype, region=region, skip_alpha=True)
    np.testing.assert_array_equal(got, want[region], strict=True)


@pytest.mark.parametrize("shape", [(0, 4, 5), (3, 0, 5), (3, 4, 0), (0, 3, 4, 5)])
def test_empty_volumes(shape):
    for function in (*FILTERS, distances):
        assert function(np.zeros(shape, np.uint8), axes=(-3, -2, -1)).shape == shape


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "uint32", "int64", "float16", "float64"])
def test_default_dtypes_are_those_of_images(dtype):
    volume = np.ones((3, 4, 5), dtype)
    for function in (
        *(tamis.median, tamis.open, tamis.box, tamis.box_sum, tamis.sobel, tamis.gradient, tamis.distance_transform),
        *(lambda a, order=order, **o: tamis.gaussian(a, 1, order=order, **o) for order in (0, 1)),
    ):
        assert function(volume, **VOLUME).dtype == function(volume[0]).dtype


@pytest.mark.parametrize("border", ["replicate", "mirror", "wrap", "constant", ("wrap", "reflect", "constant")])
@pytest.mark.parametrize("chunks", [(7, 8, 9), ((1, 12, 1), -1, (3, 14))])
def test_dask(noise, border, chunks):
    volume = np.asfortranarray(noise((14, 15, 17)))
    for function in (
        lambda a: tamis.convolve(a, MASK * 3 - 1, anchor=(-1, 0, 3), border=border),
        lambda a: tamis.top_hat(a, MASK, border=border, region=np.s_[2:, :9, 3:-3]),
        lambda a: tamis.gaussian(a, (0.7, 0.3, 0.5), border=border, dtype=float),
        lambda a: tamis.gradient(a, ("x", "z"), border=border, **VOLUME)[1],
    ):
        lazy = function(da.from_array(volume, chunks))
        assert lazy.numblocks[0] > 1
        np.testing.assert_allclose(lazy.compute(), function(volume), rtol=0, atol=1e-10, strict=True)


def test_a_halo_reaches_across_several_chunks():
    volume = np.zeros((9, 4, 4), np.uint8)
    volume[3:5] = 100
    assert not tamis.median(da.from_array(volume, (1, 4, 4)), (5, 5, 5)).compute().any()


def test_dask_with_a_batch_and_channels(noise):
    array = noise((8, 2, 9, 10, 3))
    lazy, layout = da.from_array(array, (4, 1, 5, 5, 2)), {"axes": (3, 0, 2), "channel_axis": 4}
    np.testing.assert_array_equal(FILTERS[0](lazy, **layout), FILTERS[0](array, **layout))
    np.testing.assert_array_equal(tamis.count_in_range(lazy, 0, 99, **layout), (array <= 99).sum(axis=(0, 2, 3)))


@pytest.mark.parametrize("by_value", [False, True])
def test_dask_distance(noise, by_value):
    labels, spacing = np.kron(noise((3, 4, 3)) % 4, np.ones((4, 5, 8), np.uint8)), (2, 1, 0.5)
    options = {"spacing": spacing, "max_distance": 2.5, "by_value": by_value}
    lazy = da.from_array(labels, (6, 7, 12))
    got, nearest = dask.compute(*tamis.distance_transform(lazy, **options, return_nearest=True))
    np.testing.assert_array_equal(got, tamis.distance_transform(labels, **options), strict=True)
    found = np.isfinite(got)
    assert (nearest[~found] == -1).all() and 0 < found.sum() < found.size
    lengths = np.linalg.norm((nearest[found] - np.argwhere(found)) * spacing, axis=1)
    np.testing.assert_allclose(lengths, got[found], rtol=1e-6)
    with pytest.raises(ValueError, match="give max_distance"):
        tamis.distance_transform(da.from_array(labels, (6, -1, -1)), spacing=spacing)


ZEROS = np.zeros((4, 5, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tamis.median(ZEROS), ValueError, r"axes=\(0, 1, 2\) for a volume"),
        (lambda: tamis.gaussian(ZEROS, 2), ValueError, "the image has 3 axes"),
        (lambda: tamis.median(ZEROS, np.ones((3, 3))), ValueError, "the image has 3 axes"),
        (lambda: tamis.median(ZEROS[None], (3, 3, 3)), ValueError, "the image has 4 axes"),
        (lambda: tamis.median(ZEROS[0], **VOLUME), ValueError, "do not pick 3 of 2 axes"),
        (lambda: tamis.median(ZEROS, axes=(0, 1, -2)), ValueError, "do not pick 3"),
        (lambda: tamis.median(ZEROS, **VOLUME, channel_axis=2), ValueError, "apart from the channels"),
        (lambda: tamis.median(ZEROS[None], axes=(0, 1, 2, 3)), ValueError, "or the three of a volume"),
        (lambda: tamis.median(ZEROS[0], (3, 3, 3)), TypeError, "each of the 2 filtered axes"),
        (lambda: tamis.median(ZEROS, (3, 3, 3), axes=(1, 2)), TypeError, "each of the 2 filtered axes"),
        (lambda: tamis.median(ZEROS, tamis.ball(1), channel_axis=2), ValueError, "window has 3 axes; it must have 2"),
        (lambda: tamis.median(ZEROS, (3, 3), **VOLUME), TypeError, "each of the 3 filtered axes"),
        (lambda: tamis.median(ZEROS, tamis.disk(1), **VOLUME), ValueError, "window has 2 axes; it must have 3"),
        (lambda: tamis.median(ZEROS, (0, 3, 3)), ValueError, "median: window is 3x3x0"),
        (lambda: tamis.median(ZEROS, np.zeros((3, 3, 3))), ValueError, "no cell set"),
        (lambda: tamis.median(ZEROS, **VOLUME, anchor=(1, 1)), TypeError, "anchor is"),
        (lambda: tamis.median(ZEROS, **VOLUME, region=np.s_[:, :]), TypeError, "3 slices"),
        (lambda: tamis.median(ZEROS, **VOLUME, out=ZEROS.T.copy()), ValueError, r"\(6, 5, 4\)"),
        (lambda: tamis.median(ZEROS, **VOLUME, border=None), TypeError, "border is None"),
        (lambda: tamis.median(ZEROS, **VOLUME, border=("wrap", "wrap")), TypeError, "one for each of 3 axes"),
        (lambda: tamis.median(ZEROS, **VOLUME, border=("wrap", "nearest", "wrap")), ValueError, "use 'replicate'"),
        (lambda: tamis.median(ZEROS[0], border=("wrap", "wrap")), TypeError, "Only a volume"),
        (lambda: tamis.erode(ZEROS, **VOLUME, border=("ignore", "constant", "wrap")), ValueError, "ignore"),
        (lambda: tamis.erode(ZEROS, (3, 3, 3), heights=[[1]]), ValueError, "heights has 2 axes"),
        (lambda: tamis.rank(ZEROS, 27, (3, 3, 3)), ValueError, "27"),
        (lambda: tamis.gaussian(ZEROS, (1, 1, 1), order=(0, 1)), TypeError, "order is"),
        (lambda: tamis.gaussian(ZEROS, (1, 1, 1), anchor=0), TypeError, "takes no anchor"),
        (lambda: tamis.gaussian(ZEROS, (1, -1, 1)), ValueError, "sigma"),
        (lambda: tamis.convolve(ZEROS, [[1]], **VOLUME), ValueError, "weights has 2 axes"),
        (lambda: tamis.convolve_separable(ZEROS, [1], [1], **VOLUME), ValueError, "for 2 axes, but 3 are"),
        (lambda: tamis.convolve_separable(ZEROS[0], [1], [1], [1]), ValueError, "for 3 axes, but 2 are"),
        (lambda: tamis.sobel(ZEROS[None], 0, axes=(1, 2, 3)), ValueError, "axis is 0"),
        (lambda: tamis.gradient(ZEROS, "angle", **VOLUME), ValueError, "x, y, magnitude, z"),
        (lambda: tamis.gradient(ZEROS[0], "z"), ValueError, "along 2 axes"),
        (lambda: tamis.gradient(ZEROS, **VOLUME, steepest_channel=True), ValueError, "not for volumes"),
        (lambda: tamis.distance_transform(ZEROS, spacing=(1, 0, 1)), ValueError, "spacing"),
        (lambda: tamis.median(da.from_array(ZEROS), (0, 3, 3)), ValueError, "window is 3x3x0"),
        (lambda: tamis.ball(-1), ValueError, "radius is -1"),
        (lambda: tamis.ball(1.5), TypeError, "radius is 1.5"),
        (lambda: tamis.ellipsoid((1, 2)), TypeError, "radii is"),
        (lambda: tamis.ellipsoid((1, np.nan, 1)), ValueError, "radius"),
        (lambda: tamis.cross((3, 3, 3, 3)), TypeError, "two or three"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
