"""A Dask array's result is the whole image's, however it is chunked."""

import contextlib

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import zarr
from distributed import Client, LocalCluster

MASK = np.array([[1, 0, 0, 1], [1, 1, 0, 0], [0, 1, 0, 1]], bool)


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("border", ["replicate", "reflect", "mirror", "wrap", "constant"])
@pytest.mark.parametrize("chunks", [(16, 20), (-1, 7), ((1, 28, 2), (3, 3, 37))])
@pytest.mark.parametrize("anchor", [None, (0, 3), (-2, 5)])
def test_filters(noise, border, chunks, anchor):
    image = noise((31, 43))
    for function, argument in [
        (tamis.convolve, MASK * 3 - 1),
        (tamis.median, MASK),
        (tamis.top_hat, MASK),
        (tamis.box, (40, 4)),
    ]:
        lazy = function(da.from_array(image, chunks), argument, border=border, anchor=anchor)
        assert isinstance(lazy, da.Array)
        np.testing.assert_array_equal(
            lazy.compute(), function(image, argument, border=border, anchor=anchor), strict=True
        )


@pytest.mark.parametrize("border", ["replicate", "mirror", "wrap", "constant"])
@pytest.mark.parametrize(
    "function",
    [
        lambda a, **o: tamis.gaussian(a, (1.2, 2), order=(1, 2), **o),
        lambda a, **o: tamis.gaussian(a, 3, window=(4, 9), **o),
        lambda a, **o: tamis.gaussian_laplace(a, (2, 1), **o),
        lambda a, **o: tamis.difference_of_gaussians(a, (1, 1.5), **o),
        lambda a, **o: tamis.unsharp(a, 2, amount=3, **o),
        lambda a, **o: tamis.gradient(a, kernel="sobel5", **o),
    ],
)
def test_the_halo_is_the_librarys_reach(noise, function, border):
    image = noise((45, 50), np.float64)
    lazy = function(da.from_array(image, (15, 17)), border=border)
    assert lazy.numblocks == (3, 3)
    np.testing.assert_allclose(lazy.compute(), function(image, border=border), rtol=0, atol=1e-11, strict=True)


@pytest.mark.parametrize("steepest_channel", [False, True])
def test_a_gradients_outputs_share_one_call_for_each_chunk(noise, monkeypatch, steepest_channel):
    image, names = noise((30, 3, 40)), ("magnitude", "x")
    options = {"channel_axis": 1, "steepest_channel": steepest_channel, "region": np.s_[2:, :33]}
    want = tamis.gradient(image, names, **options)
    lazy = tamis.gradient(da.from_array(image, (15, 2, 20)), names, **options)
    calls, bind = [], tamis._core.filters["gradient"]
    monkeypatch.setitem(tamis._core.filters, "gradient", lambda *arguments: calls.append(1) or bind(*arguments))
    for promised, got, whole in zip(lazy, dask.compute(*lazy), want, strict=True):
        assert (promised.shape, promised.dtype) == (whole.shape, whole.dtype)
        np.testing.assert_array_equal(got, whole, strict=True)
    assert len(calls) == (4 if steepest_channel else 8)


def test_pointwise_functions(noise):
    stack, frame = noise((3, 20, 30)), noise((20, 30), np.int16)
    lazy_stack, lazy_frame = da.from_array(stack, (2, 7, 11)), da.from_array(frame, 8)
    for function in [
        tamis.subtract,
        lambda a, b: tamis.subtract(frame, a),
        lambda a, b: tamis.scale(a[0, 0], 0.5, 3, dtype=np.float32),
        lambda a, b: tamis.scale(a, -1, 255, channel_axis=0, skip_alpha=True),
        lambda a, b: tamis.where(b, -0.5, a, range=(0, np.inf)),
    ]:
        lazy, want = function(lazy_stack, lazy_frame), function(stack, frame)
        assert isinstance(lazy, da.Array) and lazy.dtype == want.dtype
        np.testing.assert_array_equal(lazy.compute(), want, strict=True)
    with pytest.raises(TypeError, match="takes no out"):
        tamis.scale(lazy_stack, out=stack)


def test_arguments_are_those_of_the_call(noise):
    image, frame, anchor, sites = noise((20, 20)), noise((20, 20)), [0, 1], np.array([0, 9])
    weights, mask = np.ones((3, 3), np.int32), MASK.copy()
    functions = [
        lambda a: tamis.convolve(a, weights, divisor=9, anchor=anchor),
        lambda a: tamis.correlate_separable(a, weights[0], weights[1], divisor=9),
        lambda a: tamis.erode(a, heights=weights),
        lambda a: tamis.median(a, mask),
        lambda a: tamis.subtract(a, frame),
        lambda a: tamis.reconstruct(a.rechunk(-1) if isinstance(a, da.Array) else a, frame),
        lambda a: tamis.distance_transform(a, sites=sites, max_distance=4),
    ]
    results = [(function(da.from_array(image, 10)), function(image)) for function in functions]
    weights[:], mask[:], frame[:], anchor[:], sites[:] = 0, True, 0, [1, 1], 200
    for lazy, want in results:
        np.testing.assert_array_equal(lazy.compute(), want, strict=True)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: tamis.median(a, 5, channel_axis=2),
        lambda a: tamis.box(a, 41, channel_axis=2, skip_alpha=True),
        lambda a: tamis.distance_transform(a, max_distance=3, channel_axis=2),
        lambda a: tamis.scale(a, 2, channel_axis=2, skip_alpha=True),
    ],
)
def test_the_result_has_the_images_chunks(noise, function):
    image = noise((33, 33, 3))
    lazy = function(da.from_array(image, (16, 16, 2)))
    assert lazy.chunks == ((16, 16, 1), (16, 16, 1), (2, 1))
    np.testing.assert_array_equal(lazy.compute(), function(image), strict=True)


def test_channels_that_a_flood_compares_keep_their_chunks():
    assert tamis.flood_fill(da.zeros((4, 4, 3), chunks=(4, 4, 2)), (0, 0), 1, channel_axis=2).chunks[2] == (2, 1)


def test_wrap_across_chunks():
    row = da.arange(1, 9, dtype=np.int32, chunks=4)[None]
    assert tamis.box_sum(row, (1, 3), border="wrap").compute().tolist() == [[11, 6, 9, 12, 15, 18, 21, 16]]


def test_channels_regions_and_counts(noise):
    image = noise((2, 40, 50, 4))
    lazy = da.from_array(image, (1, 15, 20, 2))
    options = {"channel_axis": -1, "region": np.s_[5:30, 8:], "skip_alpha": True, "dtype": np.float32}
    np.testing.assert_allclose(tamis.gaussian(lazy, 2, **options), tamis.gaussian(image, 2, **options), rtol=1e-5)
    np.testing.assert_array_equal(
        tamis.count_in_range(lazy, 3, 90, channel_axis=3), tamis.count_in_range(image, 3, 90, channel_axis=3)
    )
    with pytest.raises(ValueError, match="window is 0x0"):
        tamis.median(lazy, 0, channel_axis=3)
    with pytest.raises(ValueError, match="NaN"):
        tamis.count_in_range(lazy, np.nan, 3, channel_axis=3)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        tamis.median(lazy[:, lazy[0, :, 0, 0] > 9], channel_axis=3)


def test_distance(noise):
    mask = noise((80, 90)) > 0
    lazy, options = da.from_array(mask, 25), {"max_distance": 9, "spacing": (1.5, 1), "return_nearest": True}
    got, nearest = dask.compute(*tamis.distance_transform(lazy, **options))
    np.testing.assert_array_equal(got, tamis.distance_transform(mask, **options)[0])
    found = np.isfinite(got)
    assert (nearest[~found] == -1).all() and not mask[tuple(nearest[found].T)].any()
    np.testing.assert_allclose(np.hypot(*((nearest[found] - np.argwhere(found)) * (1.5, 1)).T), got[found], rtol=1e-6)
    with pytest.raises(ValueError, match="give max_distance"):
        tamis.distance_transform(lazy)


@contextlib.contextmanager
def worker_processes(folder, memory_limit):
    """A worker that passes the limit is killed, which fails the computation."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(folder)}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=memory_limit, **options) as cluster,
        Client(cluster) as client,
        dask.config.set(scheduler=client),
    ):
        yield


def test_an_image_larger_than_the_workers_memory(tmp_path, noise):
    side, chunk, limit = 15 * 1024, 1024, 400 * 2**20
    tile = noise((chunk, chunk)) // 64
    source = zarr.create_array(tmp_path / "in.zarr", shape=(side, side), chunks=(chunk, chunk), dtype=np.float32)
    assert source.nbytes > 2 * limit
    for row in range(side // chunk):
        source[row * chunk : (row + 1) * chunk] = np.tile(tile.astype(np.float32) + row, side // chunk)

    with worker_processes(tmp_path, limit):
        tamis.maximum(da.from_zarr(source), 5, threads=1).to_zarr(str(tmp_path / "out.zarr"))

    result = zarr.open_array(tmp_path / "out.zarr")
    for corner in (0, 7 * chunk - 100, side - 200):
        around = slice(max(corner - 2, 0), corner + 202)
        want = tamis.maximum(source[around, around], 5)[min(corner, 2) :, min(corner, 2) :][:200, :200]
        np.testing.assert_array_equal(result[corner : corner + 200, corner : corner + 200], want)


def test_a_volume_larger_than_the_workers_memory(tmp_path):
    shape, chunks, limit = (64, 1280, 1536), (32, 256, 256), 400 * 2**20
    source = zarr.create_array(tmp_path / "in.zarr", shape=shape, chunks=chunks, dtype=np.float64)
    assert source.nbytes > 2 * limit
    # Two rods cross every seam along their axes. The speck is too small to outlast the filter.
    rods = np.s_[29:35, 253:259, 10:-10], np.s_[40:46, 300:-10, 509:515]
    for part in (*rods, np.s_[31:33, 600:602, 767:769]):
        source[part] = 1

    with worker_processes(tmp_path, limit):
        cores = tamis.minimum(da.from_zarr(source), (3, 3, 3), threads=1)
        labels, count = tamis.label(cores, axes=(0, 1, 2), dtype=np.uint8, threads=1)
        _, count = dask.compute(labels.to_zarr(str(tmp_path / "out.zarr"), compute=False), count)

    want = np.zeros(shape, np.uint8)
    want[30:34, 254:258, 11:-11], want[41:45, 301:-11, 510:514] = 1, 2
    assert count == 2 and np.array_equal(zarr.open_array(tmp_path / "out.zarr")[:], want)
