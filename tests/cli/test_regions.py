"""The steps that make masks and labels, on images and on volumes, against SciPy or a plain definition."""

import heapq

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

IMAGE, VOLUME = (23, 31), (7, 11, 13)
GDAL_NODATA = 42113


def neighbours(image, connectivity=1):
    return ndimage.generate_binary_structure(image.ndim, connectivity)


def label(mask, connectivity=1):
    return ndimage.label(mask, neighbours(mask, connectivity))[0]


def areas(mask):
    labels = label(mask)
    return np.bincount(labels.ravel())[labels] * mask


def on_the_edge(mask):
    edge = np.pad(np.zeros(np.subtract(mask.shape, 2), bool), 1, constant_values=True)
    return ndimage.binary_propagation(edge & mask, mask=mask)


def round_the_seed(mask):
    labels = label(mask)
    return mask & (labels == labels[(1, 2, 3)[-mask.ndim :]])


def near_the_seed(image, tolerance):
    return round_the_seed(abs(image.astype(int) - image[(1, 2, 3)[-image.ndim :]]) <= tolerance)


def otsu(samples):
    def between(level):
        low, high = samples[samples <= level], samples[samples > level]
        return len(low) * len(high) * (low.mean() - high.mean()) ** 2

    return max(np.unique(samples)[:-1], key=between)


def reconstruct(marker, mask, connectivity=1):
    grown = np.minimum(ndimage.grey_dilation(marker, footprint=neighbours(mask, connectivity)), mask)
    return marker if (grown == marker).all() else reconstruct(grown, mask, connectivity)


def watershed(heights, markers, mask):
    """Floods from the lowest pixel first, which is the definition if no two heights are equal."""
    labels, is_open = np.pad(markers * mask, 1), np.pad(mask, 1)
    heights = np.pad(heights, 1)
    steps = np.vstack([np.eye(mask.ndim, dtype=int), -np.eye(mask.ndim, dtype=int)])
    shore = sorted((heights[place], place) for place in zip(*np.nonzero(labels), strict=True))
    while shore:
        _, place = heapq.heappop(shore)
        for near in map(tuple, place + steps):
            if is_open[near] and not labels[near]:
                labels[near] = labels[place]
                heapq.heappush(shore, (heights[near], near))
    return labels[(slice(1, -1),) * mask.ndim]


def run(tamis, image, steps):
    seed = "3,2,1" if image.ndim == 3 else "3,2"
    return tamis.filter(image, *steps.replace("SEED", seed).split(), *["--volume"] * (image.ndim == 3))


CASES = {
    "threshold": lambda a: a > otsu(a),
    "threshold --level 99 --below --type u8": lambda a: np.uint8(a <= 99),
    "label --range 180:": lambda a: label(a >= 180),
    "threshold --level 220 then label --connectivity 2 --type u16": lambda a: np.uint16(label(a > 220, 2)),
    "where --range 200: --if-true input --if-false 0 then relabel": lambda a: np.int32(
        np.searchsorted(np.unique(a * (a >= 200)), a * (a >= 200))
    ),
    "fill-holes --range 70:": lambda a: ndimage.binary_fill_holes(a >= 70),
    "fill-holes --range 70: --max-area 1": lambda a: (a >= 70) | (areas(a < 70) == 1) & ~on_the_edge(a < 70),
    "remove-small --range 180: --min-area 3": lambda a: a * ~np.isin(areas(a >= 180), (1, 2)),
    "clear-border --range 180:": lambda a: a * ~on_the_edge(a >= 180),
    "flood --seed SEED --tolerance 110": lambda a: near_the_seed(a, 110),
    "flood --seed SEED --range 30:": lambda a: round_the_seed(a >= 30),
    "flood-fill --seed SEED --tolerance 110 --colour 7": lambda a: np.where(near_the_seed(a, 110), 7, a),
    "scale --offset -60 then reconstruct --mask input --connectivity 2": lambda a: reconstruct(a.clip(60) - 60, a, 2),
    "scale --offset 60 then reconstruct --mask input --by-erosion": lambda a: ~reconstruct((~a).clip(60) - 60, ~a),
}


@pytest.mark.parametrize("shape", [IMAGE, VOLUME])
@pytest.mark.parametrize("steps", CASES)
def test_steps(tamis, noise, steps, shape):
    image = noise(shape)
    want = CASES[steps](image)
    assert len(np.unique(want)) > 1
    assert_array_equal(run(tamis, image, steps), want, strict=True)


@pytest.mark.parametrize("shape", [IMAGE, VOLUME])
def test_peaks_and_basins(tamis, noise, shape):
    heights, mask = noise(shape, "f8"), noise(shape) > 30
    np.save("mask.npy", mask)
    peaks = heights == ndimage.maximum_filter(heights, 3)
    assert_array_equal(run(tamis, heights, "local-maxima"), peaks, strict=True)
    prominent = heights - 1 == reconstruct(heights - 1, heights, heights.ndim)
    assert_array_equal(run(tamis, heights, "local-maxima --prominence 1"), prominent & peaks)

    steps = "local-maxima --as peaks then watershed --from input --markers peaks --invert"
    assert_array_equal(run(tamis, heights, steps), watershed(-heights, label(peaks), mask | True), strict=True)
    markers = np.uint16(label(peaks) * 100)
    np.save("markers.npy", markers)
    basins = run(tamis, heights, "watershed --markers markers.npy --mask mask.npy")
    assert_array_equal(basins, watershed(heights, markers, mask), strict=True)


def test_the_least_distance_of_peaks_in_a_volume_is_in_the_files_unit(tamis):
    stack = np.zeros((5, 4, 4), np.uint8)
    stack[1, 1, 1], stack[3, 1, 1] = 9, 8
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "ZYX", "spacing": 3, "unit": "um"})
    for flags, peaks in [("--volume", 2), ("--spacing 1x1x1", 1)]:
        tamis("local-maxima", "--min-distance", 5, *flags.split(), "in.tif", "out.npy")
        assert np.load("out.npy").sum() == peaks


def test_pages_and_volumes_are_labelled_apart_and_keep_their_axes(tamis, noise):
    stack = noise((3, 4, 2, 40, 50))
    metadata = {"axes": "TZCYX", "spacing": 2, "unit": "um"}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(4, 4), metadata=metadata)
    by_page, by_volume = np.zeros((2, *stack.shape), int)
    for t, z, c in np.ndindex(3, 4, 2):
        by_page[t, z, c] = label(stack[t, z, c] > 220, 2)
        by_volume[t, :, c] = label(stack[t, :, c] > 220, 3)
    for connectivity, want in [(2, by_page), (3, by_volume)]:
        steps = f"threshold --level 220 then label --connectivity {connectivity} --type u16 --max-bytes 16K"
        tamis(*steps.split(), "in.tif", "out.tif")
        assert_array_equal(tifffile.imread("out.tif"), want)
        assert b"Z: 4, every 2 um" in tamis("info", "out.tif").stdout


def test_labels_that_touch_stay_apart_by_value(tamis):
    labels = np.uint8([[5, 5, 9, 0, 5]])
    assert tamis.filter(labels, "label", "--by-value").tolist() == [[1, 1, 2, 0, 3]]
    assert tamis.filter(labels, "remove-small", "--by-value", "--min-area", 2).tolist() == [[5, 5, 0, 0, 0]]


def test_markers_from_files(tamis):
    ridge = np.uint8([[0, 1, 9, 2, 0]])
    Image.fromarray(ridge == 0).save("bits.png")
    np.save("floats.npy", np.float32([[70000, 0, 0, 0, 3]]))
    np.save("stack.npy", np.uint8([[1, 0, 0, 0, 2], [0, 0, 0, 0, 7]]).reshape(2, 1, 5, 1))
    assert tamis.filter(ridge, "watershed", "--markers", "bits.png").tolist() == [[1, 1, 1, 2, 2]]
    assert tamis.filter(ridge, "watershed", "--markers", "floats.npy").tolist() == [[70000] * 3 + [3] * 2]
    assert tamis.filter(ridge, "watershed", "--markers", "stack.npy").ravel().tolist() == [1, 1, 1, 2, 2] + [7] * 5
    basins = tamis.filter(ridge, "watershed", "--markers", "stack.npy", "--volume").squeeze()
    assert basins[:, [0, 1, 3, 4]].tolist() == [[1, 1, 2, 2], [1, 1, 7, 7]]


def test_a_colour_is_flooded(tamis):
    image = np.uint8([[[9, 9, 9], [9, 9, 11], [9, 20, 9], [9, 9, 9]]])
    assert tamis.filter(image, "flood", "--seed", "0,0", "--tolerance", 2).tolist() == [[1, 1, 0, 0]]
    painted = tamis.filter(image, "flood-fill", "--seed", "0,0", "--tolerance", 2, "--colour", "255,0,1")
    assert painted.tolist() == [[[255, 0, 1], [255, 0, 1], [9, 20, 9], [9, 9, 9]]]


@pytest.mark.parametrize(
    ("steps", "want"),
    [
        ("threshold", [0, 1, 0, 1, 0, 0]),
        ("threshold --level 7", [0, 1, 0, 1, 0, 0]),
        ("label", [1, 1, 0, 2, 2, 2]),
        ("label --range 5:", [0, 1, 0, 2, 0, 0]),
        ("relabel", [1, 3, 0, 4, 2, 1]),
        ("remove-small --min-area 3", [0, 0, 200, 9, 2, 1]),
        ("flood --seed 0,0 --tolerance 255", [1, 1, 0, 0, 0, 0]),
        ("local-maxima", [0, 1, 0, 1, 0, 0]),
        ("watershed --markers seed.npy", [5, 5, 0, 0, 0, 0]),
        ("reconstruct --from seed.npy --mask input", [1, 1, 200, 0, 0, 0]),
    ],
)
def test_nodata_is_background_and_a_wall(tamis, steps, want):
    tifffile.imwrite("in.tif", np.uint8([[1, 8, 200, 9, 2, 1]]), extratags=[(GDAL_NODATA, "s", 0, "200")])
    np.save("seed.npy", np.uint8([[5, 0, 0, 0, 0, 0]]))
    tamis(*steps.split(), "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.asarray().tolist() == [want]
        assert (GDAL_NODATA in file.pages[0].tags) == (200 in want)


def test_each_label_has_a_colour_of_its_own(tamis):
    labels = np.arange(200, dtype=np.int32).reshape(10, 20)
    colours = tamis.filter(np.vstack([labels, labels]), "show-labels").reshape(2, 200, 3).astype(int)
    assert_array_equal(colours[0], colours[1])
    assert len(np.unique(colours[0], axis=0)) == 200
    assert colours[0, 0].max() == 0 and colours[0, 1:].max(axis=1).min() >= 200
    assert abs(np.diff(colours[0], axis=0)).max(axis=1).min() > 100


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_labels_over_a_stack(tamis, noise, dtype):
    labels = np.zeros((9, 12), np.uint16)
    labels[:6, 1:5], labels[2:8, 5:10] = 1, 700
    stack = noise((2, 9, 12, 1))
    stack[0, 0, :2, 0] = 0, 255
    np.save("under.npy", stack if dtype == np.uint8 else dtype(stack) / 8 - 3)
    colours, inside = tamis.filter(labels, "show-labels"), labels[..., None] != 0
    outlines = ndimage.morphological_gradient(labels, footprint=neighbours(labels))[..., None] != 0
    for flags, want in [
        (["--outlines"], np.where(inside & outlines, colours, stack)),
        ([], np.where(inside, np.rint(0.4 * colours + 0.6 * stack), stack)),
        (["--opacity", 1], np.where(inside, colours, stack)),
    ]:
        assert_array_equal(tamis.filter(labels, "show-labels", "--over", "under.npy", *flags), want)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("label --type u8", "the labels reach 400, which u8 cannot hold"),
        ("label --type f32", "--type: expected an integer type"),
        ("label --connectivity 8", "2 for 8"),
        ("label --connectivity 3", "one page is no volume"),
        ("label --range 1: --region 3x3+0+0", "no flag --region"),
        ("label --range : --nodata 0", "--range must leave out some value"),
        ("convert --colour rgb then label", "label takes one channel, not 3"),
        ("threshold --from alpha.png", "--drop-alpha"),
        ("scale --factor 0.5 --type f32 then relabel", "not all whole numbers"),
        ("remove-small", "--min-area is required"),
        ("remove-small --min-area -1", "--min-area: expected a whole number"),
        ("flood --seed 40,0", "seed"),
        ("flood --seed 0,0 --tolerance -1", "tolerance"),
        ("flood --seed 0,0 --connectivity 3", "another flag of flood"),
        ("flood-fill --seed 0,0 --colour 256", "colour"),
        ("flood-fill --seed 0,0 --colour 1,2", "colour"),
        ("flood-fill --seed 0,0 --colour 1 --nodata 0", "cannot leave out nodata"),
        ("convert --type u16 then reconstruct --mask input", "put 'convert --type u8 then'"),
        ("local-maxima --prominence -1", "prominence"),
        ("local-maxima --mask alpha.png", "--mask takes one channel"),
        ("watershed --markers small.npy", "3x2"),
        ("watershed --markers peaks", "nothing is named 'peaks'"),
        ("show-labels --over small.npy", "3x2"),
        ("show-labels --opacity 2", "from 0 to 1"),
    ],
)
def test_refusals(tamis, steps, cause):
    np.save("dots.npy", np.tile(np.uint8([[1, 0], [0, 0]]), (20, 20)))
    np.save("small.npy", np.zeros((2, 3), np.uint8))
    Image.new("LA", (40, 40)).save("alpha.png")
    assert cause in tamis.refuses(*steps.split(), "dots.npy", "out.tif")


def test_labels_that_a_format_cannot_hold_are_not_to_be_stretched(tamis):
    np.save("dots.npy", np.tile(np.uint8([[1, 0], [0, 0]]), (20, 20)))
    advice = tamis.refuses("label", "dots.npy", "labels.png")
    assert "--type u16" in advice and "stretch" not in advice
