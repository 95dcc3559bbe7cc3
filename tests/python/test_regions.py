"""Connected areas, reconstruction, maxima, watershed and thresholds, beside SciPy, scikit-image and NumPy."""

import itertools

import numpy as np
import pytest
import tamis
from region_functions import FUNCTIONS
from scipy import ndimage
from skimage import filters, measure, morphology, segmentation

SHAPES = {2: (47, 70), 3: (9, 14, 37)}
NEIGHBOURHOODS = [(2, 1), (2, 2), (3, 1), (3, 2), (3, 3)]
ENDS = np.uint8([[1, 0, 0, 0, 0, 0, 0, 2]])


def same(got, want):
    np.testing.assert_array_equal(got, want, strict=True)


def neighbours(ndim, connectivity):
    """As Tamis takes them, and as a mask."""
    options = {"axes": tuple(range(ndim)), "connectivity": connectivity}
    return options, ndimage.generate_binary_structure(ndim, connectivity)


def all_different(noise, shape):
    field = ndimage.gaussian_filter(noise(shape, float), 1)
    return field.ravel().argsort().argsort().reshape(shape).astype(np.float32)


@pytest.mark.parametrize(("ndim", "connectivity"), NEIGHBOURHOODS)
@pytest.mark.parametrize("share", [0, 0.15, 0.4, 0.6, 1])
def test_areas(noise, ndim, connectivity, share):
    options, structure = neighbours(ndim, connectivity)
    mask = noise(SHAPES[ndim]) < share * 256
    labels, count = tamis.label(mask, **options)
    want, how_many = ndimage.label(mask, structure)
    same(labels, want)
    same(count, np.int64(how_many))
    same(tamis.fill_holes(mask, **options), ndimage.binary_fill_holes(mask, structure))
    same(tamis.remove_small(mask, 3, **options), mask & (np.bincount(want.ravel()) >= 3)[want])
    same(tamis.clear_border(mask, **options), segmentation.clear_border(want) > 0)


@pytest.mark.parametrize(("ndim", "connectivity"), NEIGHBOURHOODS)
def test_areas_by_value_and_in_a_range(noise, ndim, connectivity):
    options, structure = neighbours(ndim, connectivity)
    image = noise(SHAPES[ndim]) % 5
    want = measure.label(image, connectivity=connectivity)
    same(tamis.label(image, by_value=True, dtype=want.dtype, **options)[0], want)
    same(tamis.label(image, range=(0, 1), **options)[0], ndimage.label(image < 2, structure)[0])
    same(tamis.label(np.float32(image / 10), range=0.1, **options)[0], ndimage.label(image == 1, structure)[0])
    same(tamis.remove_small(image, 4, by_value=True, **options), image * (np.bincount(want.ravel()) >= 4)[want])
    same(tamis.fill_holes(image, range=(1, 4), **options), ndimage.binary_fill_holes(image, structure))


def test_large_holes_stay_open():
    mask = np.ones((3, 6), bool)
    mask[1, [1, 3, 4]] = False
    assert tamis.fill_holes(mask, max_area=1, dtype=np.uint8)[1].tolist() == [1, 1, 1, 0, 0, 1]


def test_relabel(noise):
    labels = (noise((20, 30)) % 40).astype(np.int32) * 1000
    got, count = tamis.relabel(labels)
    same(got, segmentation.relabel_sequential(labels)[0])
    assert count == got.max() == 39


@pytest.mark.parametrize(("ndim", "connectivity"), NEIGHBOURHOODS)
def test_floods(noise, ndim, connectivity):
    options, _ = neighbours(ndim, connectivity)
    image, seed = noise(SHAPES[ndim]), (4, 7, 20)[-ndim:]
    image[seed] = 128
    want = morphology.flood(image, seed, connectivity=connectivity, tolerance=80)
    assert want.sum() > 10
    same(tamis.flood(image, seed, connectivity=connectivity, tolerance=80), want)
    same(tamis.flood(image, seed, range=(48, 208), **options), want)
    same(tamis.flood_fill(image, seed, 7, tolerance=80, **options), np.where(want, np.uint8(7), image))


@pytest.mark.parametrize("channel_axis", [0, 2])
def test_a_flood_looks_at_every_channel(channel_axis):
    photo = np.moveaxis(np.uint8([[[1, 2, 3], [1, 2, 4], [1, 9, 3], [1, 2, 3]]]), 2, channel_axis).copy()
    options = {"tolerance": 1, "channel_axis": channel_axis}
    assert tamis.flood(photo, (0, 0), **options).tolist() == [[True, True, False, False]]
    filled = np.moveaxis(tamis.flood_fill(photo, (0, 0), (7, 8, 9), **options), channel_axis, 2)
    assert filled.tolist() == [[[7, 8, 9], [7, 8, 9], [1, 9, 3], [1, 2, 3]]]


@pytest.mark.parametrize(("ndim", "connectivity"), NEIGHBOURHOODS)
def test_landscapes(noise, ndim, connectivity):
    options, structure = neighbours(ndim, connectivity)
    image, mask = all_different(noise, SHAPES[ndim]), noise(SHAPES[ndim]) > 30
    for method, marker in (("dilation", image - 500), ("erosion", image + 500)):
        got = tamis.reconstruct(marker, image, by_erosion=method == "erosion", **options)
        same(got, morphology.reconstruction(marker, image, method, structure))

    peaks = tamis.local_maxima(image, **options)
    same(peaks, morphology.local_maxima(image, structure))
    same(tamis.local_maxima(image, prominence=300, **options), morphology.h_maxima(image, 300, structure) > 0)

    markers = ndimage.label(peaks & mask, structure)[0]
    want = segmentation.watershed(-image, markers, connectivity, mask=mask)
    same(tamis.watershed(-image, markers, mask=mask, **options), want)
    same(tamis.watershed(image, peaks & mask, mask=mask, invert=True, **options), want)
    same(tamis.watershed(image, peaks & mask, mask=mask, invert=True, dtype="u2", **options), want.astype("u2"))


def test_maxima_keep_their_distance():
    image = np.zeros((5, 1, 5), np.uint8)
    image[0, 0, 0], image[3, 0, 0], image[0, 0, 3] = 9, 8, 7
    peaks = tamis.local_maxima(image, min_distance=4, spacing=(2, 1, 1))
    assert image[peaks].tolist() == [9, 8]
    peaks = tamis.local_maxima(image, min_distance=4, spacing=(2, 1, 1), mask=(image > 0) & (image < 9))
    assert image[peaks].tolist() == [7, 8]


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("ndim", [2, 3])
def test_thresholds(noise, dtype, ndim):
    image, axes = noise(SHAPES[ndim], dtype), tuple(range(ndim))
    for bins, ends in ((256, None), (7, (-1, 100.5))):
        for got, want in zip(
            tamis.histogram(image, bins, ends, axes=axes), np.histogram(image.astype(float), bins, ends), strict=True
        ):
            same(got, want)
    level = tamis.otsu(image, axes=axes)
    assert level == pytest.approx(filters.threshold_otsu(image), abs=1e-5)
    same(tamis.threshold(image, axes=axes), image > level)
    same(tamis.threshold(image, np.asarray(level), axes=axes), image > level)
    same(tamis.threshold(image, 0.5, below=True, axes=axes), image <= 0.5)


def test_thresholds_of_flat_and_missing_samples():
    image = np.float32([[[0.1, 0.1, np.inf]], [[np.nan] * 3]])
    counts, edges = tamis.histogram(image, 3, axes=(1, 2))
    assert counts.tolist() == [[0, 2, 0], [0, 0, 0]] and np.isnan(edges[1]).all()
    same(edges[0], np.histogram_bin_edges(float(image[0, 0, 0]), 3))
    np.testing.assert_array_equal(tamis.otsu(image, axes=(1, 2)), np.float32([0.1, np.nan]))
    assert tamis.threshold(image, 0.1, below=True, axes=(1, 2)).ravel().tolist() == [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_batches_in_any_order_of_axes_and_of_memory(noise, name):
    function, shape = FUNCTIONS[name], (4, 5, 6, 7)
    orders = (0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2)
    for axes, memory_order in itertools.product([(2, 3), (1, 2), (2, 0), (0, 1, 2), (3, 1, 2)], orders):
        image = (noise([shape[axis] for axis in memory_order]) % 5).transpose(np.argsort(memory_order))
        last = range(-len(axes), 0)
        batch = np.moveaxis(image, axes, last)
        results = [
            np.moveaxis(each, axes, last) if each.shape == shape else each for each in function(image, axes=axes)
        ]
        for index in np.ndindex(batch.shape[: -len(axes)]):
            for got, want in zip(results, function(batch[index].copy(), axes=tuple(range(len(axes)))), strict=True):
                same(got[index], want)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if not name.startswith("flood")])
@pytest.mark.parametrize("shape", [(0, 4, 5), (2, 0, 5)])
def test_empty_images_and_batches(name, shape):
    results = FUNCTIONS[name](np.zeros(shape, np.uint8), axes=(1, 2))
    assert all(each.shape == shape or each.shape[0] == shape[0] for each in results)
    if "label" in name or "histogram" in name:
        assert not results[1 if "label" in name else 0].any()


@pytest.mark.parametrize(
    "function",
    [
        lambda a, **o: tamis.label(a, by_value=True, **o)[0],
        lambda a, **o: tamis.relabel(a, **o)[0],
        lambda a, **o: tamis.remove_small(a, 3, by_value=True, **o),
        lambda a, **o: tamis.clear_border(a, by_value=True, **o),
        lambda a, **o: tamis.flood_fill(a, (3, 3), 1, tolerance=14, **o),
        lambda a, **o: tamis.reconstruct(a // 2, a, **o),
        lambda a, **o: tamis.watershed(a % 2, a, **o),
        tamis.fill_holes,
        tamis.local_maxima,
        tamis.threshold,
    ],
)
@pytest.mark.parametrize("order", "CF")
def test_out_may_be_the_image(noise, function, order):
    image = np.array(noise((20, 30)) % 4 * 7, np.int32, order=order)
    want = function(image)
    assert function(image, out=image) is image
    np.testing.assert_array_equal(image, want)


def test_too_many_labels():
    dots = np.zeros((512, 512), bool)
    dots[::2, ::2] = True
    for too_many in (
        lambda: tamis.label(dots, dtype=np.uint16),
        lambda: tamis.relabel(tamis.label(dots)[0], dtype=np.uint16),
        lambda: tamis.watershed(dots, dots, dtype=np.uint16),
    ):
        with pytest.raises(TypeError, match="65536 labels"):
            too_many()
    dots[0, 0] = False
    labels, count = tamis.label(dots, dtype=np.uint16)
    assert labels[510, 510] == count == 65535


def test_a_winding_path_is_one_area():
    path = np.zeros((1025, 1025), bool)
    path[::2] = path[1::4, -1] = path[3::4, 0] = True
    labels, count = tamis.label(path)
    assert count == 1 and labels.sum() == 526_337


def test_hard_reconstructions():
    nan = np.nan
    same(tamis.reconstruct([[5, 0, nan, 0, 2]], [[5, 3, nan, 4, 9]]), [[5, 3, nan, 2, 2]])
    mask = np.uint8([[255] * 5, [200, 10, 255, 0, 90], [255] * 5])
    rim = mask.copy()
    rim[1, 1:-1] = 255
    assert tamis.reconstruct(rim, mask, by_erosion=True)[1].tolist() == [200, 200, 255, 90, 90]


def test_hard_watersheds():
    assert tamis.watershed([[0, 5, 5, 5, 5, 5, 5, 0]], ENDS).tolist() == [[1, 1, 1, 1, 2, 2, 2, 2]]
    assert tamis.watershed([[0, 1, 2, 3, 4, 9]], [[1, 0, 0, 0, 0, 2]]).tolist() == [[1, 1, 1, 1, 1, 2]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tamis.label(np.zeros((4, 4, 4))), ValueError, r"axes=\(0, 1, 2\) for a volume"),
        (lambda: tamis.label(ENDS, connectivity=8), ValueError, "connectivity is 8"),
        (lambda: tamis.label(ENDS, connectivity=1.5), TypeError, "connectivity is 1.5"),
        (lambda: tamis.label(ENDS, structure=ENDS), TypeError, "no option structure; use connectivity"),
        (lambda: tamis.label(ENDS, dtype=float), TypeError, "f64"),
        (lambda: tamis.label(ENDS, range=(1, 2, 3)), TypeError, "range is"),
        (lambda: tamis.label(ENDS, dtype="u1", max_labels=256), TypeError, "max_labels is 256"),
        (lambda: tamis.label(ENDS, max_labels=-1), ValueError, "max_labels is -1"),
        (lambda: tamis.label(ENDS, threads=None), TypeError, "threads is None"),
        (lambda: tamis.relabel(ENDS / 2), TypeError, "f64"),
        (lambda: tamis.remove_small(ENDS, 2.5), TypeError, "min_area is 2.5"),
        (lambda: tamis.flood(ENDS, (1, 0)), ValueError, "seed"),
        (lambda: tamis.flood(ENDS, (0, -1)), ValueError, "seed"),
        (lambda: tamis.flood(ENDS, 0), TypeError, "seed is 0"),
        (lambda: tamis.flood(ENDS, (0, 0, 0)), TypeError, "seed is"),
        (lambda: tamis.flood(np.zeros((2, 2, 0)), (0, 0), channel_axis=2), ValueError, "at least one channel"),
        (lambda: tamis.flood_fill(ENDS, (0, 0), 300), ValueError, "300"),
        (lambda: tamis.flood_fill(np.int64(ENDS), (0, 0), 2**60 + 1), ValueError, "53 significant bits"),
        (lambda: tamis.reconstruct(ENDS, ENDS.T), ValueError, r"mask has the shape \(8, 1\) but marker has"),
        (lambda: tamis.reconstruct(ENDS, ENDS / 2), TypeError, "f64"),
        (lambda: tamis.reconstruct(ENDS, None), TypeError, "mask is None"),
        (lambda: tamis.local_maxima(ENDS, prominence=-1), ValueError, "prominence"),
        (lambda: tamis.watershed(ENDS, None), TypeError, "markers is None"),
        (lambda: tamis.watershed(ENDS, ENDS / 2), TypeError, "markers"),
        (lambda: tamis.histogram(ENDS, 0), ValueError, "bins is 0"),
        (lambda: tamis.histogram(ENDS, 4, (3, 1)), ValueError, "range"),
        (lambda: tamis.threshold(ENDS, [1, 2]), ValueError, r"level has the shape \(2,\)"),
        (lambda: tamis.threshold(ENDS, "otsu"), TypeError, "level is"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
