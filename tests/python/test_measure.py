"""The table of measurements, beside SciPy and scikit-image."""

import numpy as np
import pandas
import pytest
import tamis
from scipy import ndimage
from skimage import measure

SKIMAGE_NAMES = {
    "label": "label",
    "area": "area",
    "box": "bbox",
    "centroid": "centroid",
    "mean": "intensity_mean",
    "minimum": "intensity_min",
    "maximum": "intensity_max",
    "weighted_centroid": "centroid_weighted",
}
LABELS = np.uint8([[1, 1, 3]])


@pytest.mark.parametrize("spacing", [(2, 0.5), (3, 0.5, 0.25)])
@pytest.mark.parametrize("channel_axis", [None, 0, -1])
@pytest.mark.parametrize("order", "CF")
def test_beside_scikit_image(noise, spacing, channel_axis, order):
    shape = (6, 15, 21)[-len(spacing) :]
    labels = np.array(ndimage.label(noise(shape) < 60)[0], order=order)
    image = noise(shape if channel_axis is None else (*shape, 2)) | 1
    want = measure.regionprops_table(labels, image, SKIMAGE_NAMES.values(), spacing=spacing)
    given = image if channel_axis is None else np.moveaxis(image, -1, channel_axis).copy()
    table = tamis.measure(labels, given, properties=list(SKIMAGE_NAMES)[1:], spacing=spacing, channel_axis=channel_axis)
    assert len(table) == len(want)
    for column, values in table.items():
        name, dash, suffix = column.partition("-")
        np.testing.assert_allclose(values, want[SKIMAGE_NAMES[name] + dash + suffix], rtol=1e-12, err_msg=column)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
@pytest.mark.parametrize("shape", [(30, 40), (5, 12, 20)])
def test_beside_scipy(noise, dtype, shape):
    labels, image, index = noise(shape) % 7, noise(shape, dtype), np.arange(1, 7)
    axes = tuple(range(len(shape)))
    table = pandas.DataFrame(tamis.measure(labels, image, percentiles=(50, 2.5), axes=axes))
    exact = image.astype(float)
    np.testing.assert_allclose(table["sum"], ndimage.sum_labels(exact, labels, index), rtol=1e-12)
    np.testing.assert_allclose(table["variance"], ndimage.variance(exact, labels, index), rtol=1e-9)
    for _, line in table.iterrows():
        inside = labels == line["label"]
        np.testing.assert_allclose(line[["percentile_50", "percentile_2.5"]], np.percentile(exact[inside], (50, 2.5)))
        for name, first in (("minimum_at", np.argmin), ("maximum_at", np.argmax)):
            assert [line[f"{name}-{axis}"] for axis in axes] == np.argwhere(inside)[first(image[inside])].tolist()


def test_a_batch_is_one_table(noise):
    labels, image = noise((2, 9, 3, 11)) % 4, noise((2, 9, 3, 11))
    labels[1, 0, 2, 0] = 5
    table = pandas.DataFrame(tamis.measure(labels, image, axes=(1, 3)))
    assert len(table) == 2 * 3 * 5
    for (first, second), lines in table.groupby(["batch-0", "batch-2"]):
        want = pandas.DataFrame(tamis.measure(labels[first, :, second], image[first, :, second], max_labels=5))
        pandas.testing.assert_frame_equal(lines[want.columns].reset_index(drop=True), want)


def test_an_absent_label():
    table = tamis.measure(LABELS, np.uint8([[4, 8, 6]]))
    assert table["area"].tolist() == [2, 0, 1] and table["maximum_at-1"].tolist() == [1, -1, 2]
    np.testing.assert_array_equal(table["mean"], [6, np.nan, 6])


def test_the_number_of_lines():
    for labels, max_labels, areas in [
        (LABELS, 1, [2]),
        (LABELS, 4, [2, 0, 1, 0]),
        (LABELS * 0, None, []),
        (LABELS[:0], None, []),
        (-LABELS.astype(int), None, []),
    ]:
        table = pandas.DataFrame(tamis.measure(labels, max_labels=max_labels))
        assert table["area"].tolist() == areas and table.shape[1] == 8


def test_sums_outgrow_float32():
    table = tamis.measure(np.ones((4099, 4099), np.uint8), properties=("area", "centroid"))
    assert [column.item() for column in table.values()] == [1, 16_801_801, 2049, 2049]


def test_a_weighted_centroid_with_a_spacing():
    weights = np.zeros((6, 4))
    weights[3:5, 2] = 0.5, 1.5
    table = tamis.measure(np.uint8(weights > 0), weights, spacing=(2, 0.5))
    assert [table[f"{kind}centroid-{axis}"].item() for kind in ("weighted_", "") for axis in (0, 1)] == [7.5, 1, 7, 1]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "words"),
    [
        ([LABELS / 2], {}, TypeError, "labels is float64"),
        ([np.int64([[2**40]])], {}, ValueError, "relabel first"),
        ([LABELS, LABELS.T], {}, ValueError, r"image has the shape \(3, 1\)"),
        ([LABELS, np.ones((1, 2, 3))], {"channel_axis": 2}, ValueError, "without its channels"),
        ([LABELS, np.ones((1, 3, 3))], {"channel_axis": 3}, ValueError, "channel_axis is 3"),
        ([LABELS, np.ones((1, 3, 0))], {"channel_axis": 2}, ValueError, "at least one channel"),
        ([LABELS], {"channel_axis": 0}, ValueError, "axis of the image"),
        ([LABELS], {"properties": "bbox"}, ValueError, "one or more of area, box"),
        ([LABELS], {"properties": ()}, ValueError, "one or more of"),
        ([LABELS], {"properties": "mean", "percentiles": 50}, ValueError, "needs an image for mean, percentiles"),
        ([LABELS, LABELS], {"percentiles": 101}, ValueError, "101"),
        ([LABELS], {"spacing": 0}, ValueError, "spacing"),
        ([LABELS], {"max_labels": -1}, ValueError, "max_labels is -1"),
    ],
)
def test_refusals(arguments, options, error, words):
    with pytest.raises(error, match=words):
        tamis.measure(*arguments, **options)


def test_an_index_past_31_bits():
    volume = np.zeros((2049, 1024, 1024), np.uint8)
    volume[0, 0, 0] = volume[-1, -1, -2:] = 1
    labels, count = tamis.label(volume, axes=(0, 1, 2), dtype=np.uint8)
    table = tamis.measure(labels, properties=("area", "box"), max_labels=int(count), axes=(0, 1, 2))
    assert (table["area"].tolist(), table["box-0"].tolist()) == ([1, 2], [0, 2048])
