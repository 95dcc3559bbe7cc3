"""The programs in examples/."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from test_gpu import needs

SURFACE = runpy.run_path(str(Path(__file__).parents[2] / "examples/surface_distance.py"))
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
