"""The programs in examples/."""

import importlib
import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from conftest import needs
from scipy import ndimage

SURFACE, NUCLEI, BENCH = (
    runpy.run_path(str(Path(__file__).parents[2] / path))
    for path in ("examples/surface_distance.py", "examples/count_nuclei.py", "bench/regions.py")
)
SPACING = (2.5, 0.7, 0.9)


@pytest.fixture
def masks(noise):
    """Two lumpy shapes that touch the volume's edges."""
    field = ndimage.gaussian_filter(noise((14, 40, 33), float), (1.5, 4, 4))
    return field > 0.01, np.roll(field, 2, axis=0) > 0.02


def scipys_distances(first, second):
    a, b = (mask & ~ndimage.binary_erosion(mask) for mask in (first, second))
    both = np.concatenate([ndimage.distance_transform_edt(~to, SPACING)[start] for start, to in ((a, b), (b, a))])
    return both.max(), np.percentile(both, 95), both.mean()


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, lambda mask: mask * np.uint8(255)])
def test_surface_distances(masks, convert):
    got = SURFACE["surface_distances"](*map(convert, masks), SPACING)
    np.testing.assert_allclose(got, scipys_distances(*masks), rtol=1e-6)
    assert got.hausdorff > got.percentile_95 > got.mean > 0


def test_surface_distances_stay_on_the_gpu(masks):
    cupy, torch = needs("cupy"), needs("torch")
    arrays = SURFACE["surface_distances"](*map(cupy.asarray, masks), SPACING)
    tensors = SURFACE["surface_distances"](*(torch.from_numpy(mask).cuda() for mask in masks), SPACING)
    assert all(isinstance(each, cupy.ndarray) for each in arrays) and all(each.is_cuda for each in tensors)
    for got in (arrays, tensors):
        np.testing.assert_allclose(list(map(float, got)), scipys_distances(*masks), rtol=1e-5)


def test_masks_without_a_surface_distance(masks):
    with pytest.raises(ValueError, match="empty mask"):
        SURFACE["surface_distances"](masks[0], np.zeros_like(masks[0]), SPACING)
    with pytest.raises(ValueError, match="shapes"):
        SURFACE["surface_distances"](masks[0], masks[1][1:], SPACING)


def test_surface_distances_of_files(masks, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("first.npy", "second.npy")]
    for path, mask in zip(paths, masks, strict=True):
        np.save(path, mask)
    SURFACE["main"]([*paths, *map(str, SPACING)])
    printed = [float(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    np.testing.assert_allclose(printed, scipys_distances(*masks), atol=1e-4)
    SURFACE["main"]([])
    assert capsys.readouterr().out.startswith("hausdorff: ")


@pytest.mark.parametrize(
    ("file", "diameter", "spacing"),
    [
        ("xy_8bit__nuclei_PLK1_control.tif", 14, (0.166, 0.166)),
        ("xyc_16bit__nuclei_tubulin_crop.tif", 24, (1, 1)),
        ("xyz_8bit__nuclei_autothresh.tif", 14, (4, 0.829, 0.829)),
    ],
)
def test_real_nuclei_beside_scikit_image(test_data, file, diameter, spacing):
    image = importlib.import_module("tifffile").imread(test_data / "science" / file)
    image = image[1] if image.ndim > len(spacing) else image
    labels, how_many, table = NUCLEI["count_nuclei"](image, diameter, spacing)
    want, theirs = BENCH["nuclei_by_scikit_image"](image, diameter, spacing)
    assert how_many == want.max() > 3
    np.testing.assert_array_equal(labels > 0, want > 0)

    # A marker is a peak's first pixel here and its whole top there, so the numbers and a few ties differ.
    matches = np.array([np.bincount(want[labels == label]).argmax() for label in range(how_many + 1)])
    assert np.mean(matches[labels] != want, where=want > 0) < 0.01
    for name, column in theirs.items():
        np.testing.assert_allclose(
            table[name.removeprefix("intensity_")][:how_many], column[matches[1:] - 1], rtol=0.06
        )


@pytest.mark.parametrize(("shape", "pairs"), [((120, 180), 6), ((60, 60, 120), 2)])
def test_drawn_nuclei_that_touch_are_split(shape, pairs):
    nuclei = NUCLEI["count_nuclei"](NUCLEI["draw_nuclei"](shape), 24, (1,) * len(shape))
    assert nuclei.how_many == 2 * pairs and ndimage.label(nuclei.labels)[1] == pairs


def test_nuclei_of_files(tmp_path, capsys):
    np.save(path := str(tmp_path / "nuclei.npy"), NUCLEI["draw_nuclei"]((60, 300)))
    NUCLEI["main"]([path, "--diameter", "12", "--spacing", "0.5", "0.5"])
    header, *lines = capsys.readouterr().out.splitlines()
    assert header == "label,area,centroid-0,centroid-1,mean"
    np.testing.assert_allclose([float(line.split(",")[1]) for line in lines], [np.pi * 6**2] * 10, rtol=0.2)
    with pytest.raises(SystemExit, match="there are 48 nuclei"):
        NUCLEI["main"](["--max-nuclei", "5"])


@pytest.mark.parametrize("shape", [(120, 180), (60, 60, 120)])
def test_nuclei_as_one_graph(shape):
    needs("cupy")
    image, work = NUCLEI["draw_nuclei"](shape), partial(NUCLEI["count_nuclei"], diameter=24, spacing=(1,) * len(shape))
    got, want = NUCLEI["replayer"](work, np.zeros_like(image))(image), work(image)
    assert got.how_many.get() == want.how_many
    for name, column in want.table.items():  # A float Gaussian's last bits may move a pixel across the threshold.
        np.testing.assert_allclose(got.table[name].get(), column, rtol=0.01)
