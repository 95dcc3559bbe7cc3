"""The functions on regions give a Dask array the whole image's result, or refuse its chunks."""

import weakref

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import zarr
from distributed import Client
from region_functions import FUNCTIONS
from test_dask import one_thread  # noqa: F401 (It is a fixture.)

CUTS = [
    ((23, 31), (8, 9), 1),
    ((23, 31), ((1, 0, 20, 2), (1, 1, 29)), 2),
    ((23, 31), (-1, 7), 2),
    *(((7, 9, 11), (3, 4, (1, 5, 5)), connectivity) for connectivity in (1, 2, 3)),
]
ACROSS_CHUNKS = [
    name for name in FUNCTIONS if name.split()[0] in ("label", "fill_holes", "histogram", "otsu", "threshold")
]


def same_when_computed(lazy, want):
    for promised, got, whole in zip(lazy, dask.compute(*lazy), want, strict=True):
        assert isinstance(promised, da.Array) and (promised.shape, promised.dtype) == (whole.shape, whole.dtype)
        np.testing.assert_array_equal(got, whole, strict=True)


def same_tables(lazy, want):
    (got,) = dask.compute(lazy)
    assert list(got) == list(want)
    for name, column in want.items():
        assert lazy[name].dtype == column.dtype
        if column.dtype == float and not name.startswith(("centroid", "area", "minimum", "maximum")):
            np.testing.assert_allclose(got[name], column, rtol=1e-9, strict=True, err_msg=name)
        else:
            np.testing.assert_array_equal(got[name], column, strict=True, err_msg=name)


@pytest.mark.parametrize(("shape", "chunks", "connectivity"), CUTS)
@pytest.mark.parametrize("share", [0, 0.15, 0.45, 0.7, 1])
def test_areas(noise, shape, chunks, connectivity, share):
    image = np.float32(noise(shape) < share * 256) * np.float32([1, 2, np.nan])[noise(shape) % 3]

    def results(image):
        options = {"axes": tuple(range(len(shape))), "connectivity": connectivity}
        return (
            *tamis.label(image, **options),
            *tamis.label(image, by_value=True, dtype=np.uint16, **options),
            tamis.fill_holes(image, **options),
            tamis.fill_holes(image, range=(0, 1), max_area=3, dtype=np.uint8, **options),
        )

    same_when_computed(results(da.from_array(image, chunks)), results(image))


def test_a_path_that_winds_through_every_chunk():
    path = np.zeros((65, 65), bool)
    path[::2] = path[1::4, -1] = path[3::4, 0] = True
    same_when_computed(tamis.label(da.from_array(path, 8)), (np.int32(path), np.int64(1)))


def test_too_many_labels_in_all():
    dots = da.from_array(np.tile([[1, 0], [0, 0]], (16, 16)), 8)
    with pytest.raises(TypeError, match="256 labels"):
        tamis.label(dots, dtype=np.uint8)[0].compute()


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("axes", [(2, 0), (3, 0, 2)])
def test_batches(noise, name, axes):
    image, function = noise((6, 3, 7, 4)) % 5, FUNCTIONS[name]
    want = function(image, axes=axes)
    same_when_computed(function(da.from_array(image, (-1, 2, -1, -1)), axes=axes), want)
    cut = da.from_array(image, (4, 2, 4, -1))
    if name in ACROSS_CHUNKS:
        same_when_computed(function(cut, axes=axes), want)
    else:
        with pytest.raises(ValueError, match=rf"{name} needs whole images in each chunk, since .*; use rechunk"):
            function(cut, axes=axes)


def test_channels_and_arrays_that_are_not_lazy(noise):
    photos = noise((2, 3, 8, 9))
    lazy, options = da.from_array(photos, (1, 1, -1, -1)), {"tolerance": 120, "channel_axis": 1}

    def results(image):
        return (
            tamis.flood(image, (4, 4), **options),
            tamis.flood_fill(image, (4, 4), (1, 2, 3), **options),
            tamis.reconstruct(photos // 2, image, channel_axis=1),
            tamis.threshold(image, photos[:, :, 0, 0], channel_axis=1),
        )

    same_when_computed(results(lazy), results(photos))


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a > 0,
        lambda a: (a * 30).astype(np.int8),
        lambda a: (a * 3e3).astype(np.int16),
        lambda a: (a * 1e6).astype(np.int32),
        lambda a: (a * 50).astype(np.int64) + 2**60,
        lambda a: (abs(a) * 1e18).astype(np.uint64),
        lambda a: np.where(np.arange(30) < 11, np.nan, a).astype(np.float32),
        lambda a: np.where(a > 1, np.inf, 0.3),
        lambda a: a * np.nan,
        lambda a: a * 4e307,
    ],
)
def test_thresholds(noise, convert):
    image = convert(noise((20, 30), float))

    def results(image):
        return tamis.otsu(image), tamis.threshold(image), tamis.threshold(image, 0.25), *tamis.histogram(image, 9)

    same_when_computed(results(da.from_array(image, (7, 8))), results(image))


@pytest.mark.parametrize(("shape", "chunks"), [cut[:2] for cut in CUTS[:4]])
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.float32])
def test_measurements(noise, shape, chunks, dtype):
    labels, image = np.int16(noise(shape) % 12) * 2 - 4, noise(shape, dtype)
    if dtype == np.int8:
        image = image % 3 - 1  # Extremes are tied, and weights cancel.
    if dtype == np.float32:
        image.flat[[5, 200, 400]] = np.nan, np.inf, np.nan
    spacing = (3, 0.7, 0.5)[-len(shape) :]
    lazy = da.from_array(labels, chunks), da.from_array(image, 5)
    same_tables(tamis.measure(*lazy, spacing=spacing), tamis.measure(labels, image, spacing=spacing))


def test_each_measurement_alone(noise):
    labels, image = noise((12, 12)) % 4, noise((12, 12))
    for name in sorted({column.partition("-")[0] for column in tamis.measure(labels, image)} - {"label"}):
        lazy = tamis.measure(da.from_array(labels, 6), image, properties=name, max_labels=2)
        assert lazy["label"].shape == (2,)
        same_tables(lazy, tamis.measure(labels, image, properties=name, max_labels=2))


def test_measurements_of_batches_and_channels(noise):
    labels, image = noise((9, 2, 10)) % 4, noise((3, 9, 2, 10))
    labels[:, 0] = 0
    options = {"axes": (2, 0), "channel_axis": 0}
    cut, whole = da.from_array(labels, 4), da.from_array(labels, (-1, 1, -1))
    same_tables(tamis.measure(cut, da.from_array(image, 2), **options), tamis.measure(labels, image, **options))
    same_tables(tamis.measure(cut * 0, axes=(0, 2)), tamis.measure(labels * 0, axes=(0, 2)))
    options["percentiles"] = 50
    same_tables(tamis.measure(whole, image, **options), tamis.measure(labels, image, **options))
    with pytest.raises(ValueError, match="percentiles of parts cannot be merged"):
        tamis.measure(cut, image, **options)


def test_measurements_of_wide_integers():
    labels, image = np.uint8([[1, 1, 2, 2]]), np.int64([[2**60 + 1, 2**60, 2**62, 2**62]])
    properties = "sum", "mean", "minimum_at"
    lazy = tamis.measure(da.from_array(labels, 1), image, properties=properties)
    same_tables(lazy, tamis.measure(labels, image, properties=properties))


def segmented(image, window=3):
    axes = (0, 1)
    mask = tamis.fill_holes(tamis.threshold(tamis.box(image, window, axes=axes), axes=axes), axes=axes)
    labels, count = tamis.label(mask, axes=axes)
    return count, tamis.measure(labels, image, properties=("area", "mean"), axes=axes)


@pytest.mark.parametrize(("shape", "window"), [((240, 16), 3), ((240, 8, 2), 1)])
def test_chunks_are_read_again_and_not_kept(noise, shape, window):
    image, alive, most = noise(shape), [], []

    def read(block):
        alive.append(weakref.ref(copy := block.copy()))
        most.append(sum(each() is not None for each in alive))
        return copy

    source = da.from_array(image, 8).map_blocks(read, meta=image)
    with dask.config.set({"tamis.chunks-in-flight": 2}):
        _, table = segmented(source, window)
    assert not alive
    same_tables(table, segmented(image, window)[1])
    assert max(most) <= source.npartitions / 4 and len(alive) == 6 * source.npartitions


def test_on_a_cluster(tmp_path, noise):
    image = noise((40, 50))
    zarr.create_array(tmp_path / "in.zarr", data=image, chunks=(20, 25))
    want_count, want = segmented(image)
    cluster = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with Client(processes=False, protocol="tcp", **cluster) as client, dask.config.set(scheduler=client):
        stored = da.from_zarr(str(tmp_path / "in.zarr"))
        for source in (stored, stored.persist()):
            count, table = segmented(source)
            same_tables(table, want)
            assert count.compute() == want_count


def test_refusals(noise):
    image = da.from_array(noise((8, 8)), 4)
    for function in (tamis.label, tamis.fill_holes, tamis.threshold, tamis.local_maxima):
        with pytest.raises(TypeError, match="takes no out"):
            function(image, out=np.zeros((8, 8)))
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            function(image[image[:, 0] > 9])
    for function in (tamis.label, tamis.fill_holes):
        with pytest.raises(ValueError, match="connectivity is 3"):
            function(image, connectivity=3)
    for function in (tamis.measure, tamis.reconstruct):
        with pytest.raises(ValueError, match=r"has the shape \(7, 8\)"):
            function(image, image[1:])
