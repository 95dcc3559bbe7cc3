"""The steps that end a chain with a table."""

import csv
import os
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

LABELS = np.uint8([[1, 1, 0, 0], [1, 0, 0, 4]])


def columns(text):
    """Each column by its name: a list of texts for the unit, and of numbers for the rest."""
    names, *lines = csv.reader(text.splitlines(), strict=True)
    assert all(len(line) == len(names) for line in lines)
    return {name: [line[i] if name == "unit" else float(line[i]) for line in lines] for i, name in enumerate(names)}


def table(tamis, words):
    return columns(tamis(*words.split(), "-").stdout.decode())


def write_imagej(path, image, axes, unit="micron"):
    tifffile.imwrite(path, image, imagej=True, resolution=(4, 2), metadata={"axes": axes, "spacing": 3, "unit": unit})


@pytest.mark.parametrize(("axes", "flags"), [("yx", ""), ("zyx", "--volume")])
def test_measure_matches_scipy_in_the_files_unit(tamis, noise, axes, flags):
    shape, spacing = (5, 12, 17)[-len(axes) :], np.array([3, 0.5, 0.25][-len(axes) :])
    image, labels = noise(shape, "u2"), ndimage.label(noise(shape) > 170)[0] * 3
    write_imagej("image.tif", image, axes.upper())
    np.save("labels.npy", labels)
    index = np.unique(labels)[1:]
    samples = [image[labels == label].astype(float) for label in index]
    boxes = [box for box in ndimage.find_objects(labels) if box]
    want = {"label": index, "pixels": [len(each) for each in samples]}
    want["area"] = np.multiply(want["pixels"], spacing.prod())
    statistics = {"sum": np.sum, "mean": np.mean, "variance": np.var, "minimum": np.min, "maximum": np.max}
    statistics |= {"percentile_50": np.median, "percentile_2.5": lambda each: np.percentile(each, 2.5)}
    want |= {name: list(map(statistic, samples)) for name, statistic in statistics.items()}
    points = {
        "box": [[side.start for side in box] for box in boxes],
        "centroid": ndimage.center_of_mass(labels > 0, labels, index) * spacing,
        "weighted_centroid": ndimage.center_of_mass(image, labels, index) * spacing,
        "minimum_at": ndimage.minimum_position(image, labels, index),
        "maximum_at": ndimage.maximum_position(image, labels, index),
    }
    for i, axis in enumerate(axes):
        want |= {f"{name}_{axis}": np.array(places)[:, i] for name, places in points.items()}
        side = {"x": "width", "y": "height", "z": "depth"}[axis]
        want[f"box_{side}"] = [box[i].stop - box[i].start for box in boxes]

    got = table(tamis, f"measure --image image.tif --percentiles 50,2.5 {flags} labels.npy")
    assert got.pop("unit") == ["micron"] * len(index)
    assert got.keys() == want.keys()
    for name, values in want.items():
        assert_allclose(got[name], values, 1e-12, err_msg=name)


def test_the_text_of_a_table(tamis):
    np.save("in.npy", np.int64([[-3, 0, 2**62 + 1, 2**62 + 1]]))
    np.save("none.npy", np.zeros((2, 2), np.uint8))
    header = b"label,pixels,area,box_x,box_y,box_width,box_height,centroid_x,centroid_y,unit\n"
    lines = b"-3,1,100000,0,0,1,1,0,0,\n4611686018427387905,2,200000,2,0,2,1,0.625,0,\n"
    assert tamis("measure", "--stored-types", "--spacing", "0.25x4e5", "in.npy", "-").stdout == header + lines
    assert tamis("measure", "none.npy", "-").stdout == header


@pytest.mark.parametrize(
    ("name", "dpi", "area", "unit"),
    [
        ("scan.tif", 600, 3 / 600**2, "inch"),
        ("scan.png", 254, 3 / 254**2, "inch"),
        ("screen.tif", 72, 3, "pixel"),
        ("screen.png", 96, 3, "pixel"),
    ],
)
def test_a_resolution_is_a_pixel_size_unless_it_is_a_screens(tamis, name, dpi, area, unit):
    Image.fromarray(LABELS).save(name, dpi=(dpi, dpi))
    got = table(tamis, f"measure {name}")
    assert (got["area"][0], got["unit"][0]) == (pytest.approx(area), unit)


@pytest.mark.parametrize(
    ("unit", "cell"),
    [
        ("µm", "um"),
        ("=1+1", "'=1+1"),
        ("@A1", "'@A1"),
        ("-2", "'-2"),
        ("＋2", "'＋2"),  # noqa: RUF001
        ('a,"b"', 'a,"b"'),
        ("m;=A1", "m;'=A1"),
    ],
)
def test_a_unit_stays_text(tamis, unit, cell):
    size = {"PhysicalSizeX": 2, "PhysicalSizeY": 2, "PhysicalSizeXUnit": "UNIT", "PhysicalSizeYUnit": "UNIT"}
    tifffile.imwrite("in.tif", LABELS, ome=True, metadata=size)
    tifffile.tiffcomment("in.tif", tifffile.tiffcomment("in.tif").replace('"UNIT"', f"'{unit}'").encode())
    assert table(tamis, "measure in.tif")["unit"] == [cell, cell]


@pytest.mark.parametrize("limit", ["8G", "4K"])
def test_lines_name_their_page_or_volume(tamis, noise, limit):
    stack = noise((2, 3, 2, 30, 40)) // 100
    write_imagej("in.tif", stack, "TZCYX")
    for flags, axes, summed in [("", "tzc", (3, 4)), ("--volume", "tc", (1, 3, 4))]:
        got = table(tamis, f"measure {flags} --max-bytes {limit} in.tif")
        counts = np.stack([(stack == label).sum(summed) for label in (1, 2)], -1)
        assert list(got)[: len(axes) + 1] == [*axes, "label"]
        assert_array_equal([got[axis] for axis in axes], np.indices(counts.shape)[:-1].reshape(len(axes), -1))
        assert_array_equal(got["pixels"], counts.ravel())


def test_one_page_of_labels_measures_every_page_and_channel(tamis, noise):
    stack = noise((3, 2, 4, 2))
    np.save("labels.npy", LABELS)
    np.save("stack.npy", stack)
    got = table(tamis, "measure --image stack.npy labels.npy")
    assert (got["page"], got["label"]) == ([0, 0, 1, 1, 2, 2], [1, 4] * 3)
    assert got["sum_c1"] == [page[label == LABELS, 1].sum() for page in stack for label in (1, 4)]
    got = table(tamis, "measure --image stack.npy --volume labels.npy")
    assert got["sum_c1"] == [stack[:, label == LABELS, 1].sum() for label in (1, 4)]


def test_nodata_is_left_out(tamis):
    np.save("labels.npy", LABELS)
    np.save("in.npy", np.uint8([[[2, 99], [4, 7], [9, 9], [9, 9]], [[99, 8], [9, 9], [9, 9], [99, 5]]]))
    got = table(tamis, "measure --image in.npy --nodata 99 labels.npy")
    assert_array_equal([got["pixels"], got["mean_c0"], got["mean_c1"]], [[3, 1], [3, np.nan], [7.5, 5]])
    assert_array_equal(got["maximum_c0"], [4, np.nan])
    got = table(tamis, "histogram --bins 1 --nodata 99 in.npy")
    assert got == {"channel": [0, 1], "low": [2, 5], "high": [9, 9], "count": [6, 7]}
    assert tamis("otsu", "--nodata", 99, "in.npy", "-").stdout == b"4,7\n"


@pytest.mark.parametrize(
    ("flags", "options"), [("", {"bins": 256}), ("--bins 7 --range -1:2.5", {"bins": 7, "range": (-1, 2.5)})]
)
def test_histogram_matches_numpy(tamis, noise, flags, options):
    stack = noise((3, 20, 30), "f8")
    np.save("in.npy", stack)
    for dimensions, wholes in [("--axes nhw", stack), ("--volume", [stack])]:
        got = table(tamis, f"histogram {flags} {dimensions} in.npy")
        counts, edges = map(np.array, zip(*(np.histogram(whole, **options) for whole in wholes), strict=True))
        assert_array_equal(got["count"], counts.ravel())
        assert_allclose([got["low"], got["high"]], [edges[:, :-1].ravel(), edges[:, 1:].ravel()], atol=1e-14)


def test_otsu_prints_the_level_that_threshold_takes(tamis, noise):
    stack = noise((3, 20, 30), "f4") * np.float32([1, 2, 3])[:, None, None]
    masks = tamis.filter(stack, "threshold", "--axes", "nhw")
    levels = np.float64(tamis("otsu", "--axes", "nhw", "in.npy", "-").stdout.split())
    assert_array_equal(masks.squeeze(), stack > levels[:, None, None])
    level = tamis("otsu", "--volume", "in.npy", "-").stdout.decode().strip()
    assert_array_equal(
        tamis.filter(stack, "threshold", "--volume"), tamis.filter(stack, "threshold", "--level", level, "--volume")
    )


def test_a_folder_gets_a_table_for_each_input_that_succeeds(tamis):
    Path("frames").mkdir()
    np.save("frames/good.npy", LABELS)
    np.save("frames/bad.npy", LABELS / 2)
    assert b"frames/bad.npy: measure takes labels" in tamis.run("measure", "frames", "out/").stderr
    assert os.listdir("out") == ["good.csv"]
    assert columns(Path("out/good.csv").read_text())["pixels"] == [3, 1]


def test_a_late_failure_writes_nothing(tamis):
    stack = np.ones((9, 32, 32, 1), np.float32)
    stack[-1] = 0.5
    np.save("in.npy", stack)
    Path("out.csv").write_text("earlier")
    steps = ("measure", "--max-bytes", "8K", "in.npy")
    assert "whole numbers" in tamis.refuses(*steps, "out.csv")
    assert tamis.run(*steps, "-").stdout == b""


@pytest.mark.parametrize("volume", [False, True])
def test_the_manuals_command_counts_nuclei(tamis, noise, volume):
    centres = np.array([(11, 20, 20), (11, 20, 36), (11, 55, 30), (11, 45, 70)])[:, 1 - volume :]
    places = np.moveaxis(np.indices((23, 80, 100)[1 - volume :]), 0, -1)
    nearest = np.linalg.norm(places[..., None, :] - centres, axis=-1).min(-1)
    background = 5 * places[..., -1] + noise(nearest.shape) // 2
    tifffile.imwrite("nuclei.tif", np.uint16(background + 900 * ((nearest > 3) & (nearest < 10))))

    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    command = re.search(r"tamis (top-hat [^`]* nuclei\.csv)", manual)[1].replace("\\\n", "")
    tamis(*command.replace("--window 151", "--window 31").split(), *["--volume"] * volume)
    got = columns(Path("nuclei.csv").read_text())
    found = np.transpose([got[f"centroid_{axis}"] for axis in "zyx"[1 - volume :]])
    assert_allclose(sorted(found.tolist(), key=sum), sorted(centres.tolist(), key=sum), atol=1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("measure then median IN out.csv", "measure: it makes a table, so it comes last"),
        ("measure IN IN", "write it to a .csv"),
        ("otsu IN out.xlsx", "write it to a .csv"),
        ("histogram --format png IN out/", "write it to a .csv"),
        ("measure --compare IN out.csv", "--compare needs a picture"),
        ("measure IN /dev/full --format csv", "No space left"),
        ("measure --percentiles 50 IN out.csv", "needs --image"),
        ("measure --image input --percentiles 101 IN out.csv", "0 to 100"),
        ("measure --image input --percentiles =A1 IN out.csv", "expected a number"),
        ("measure --spacing 0 IN out.csv", "spacing"),
        ("box --region 3x2+0+0 then measure --image input IN out.csv", "3x2"),
        ("convert --colour rgb then measure IN out.csv", "measure takes one channel"),
        ("histogram --bins 0 IN out.csv", "--bins: expected a whole number"),
        ("histogram --range 5: IN out.csv", "range"),
        ("histogram --range 5:1 IN out.csv", "range"),
    ],
)
def test_refusals(tamis, command, cause):
    np.save("in.npy", LABELS)
    assert cause in tamis.refuses(*command.replace("IN", "in.npy").split())
