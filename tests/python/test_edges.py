"""Edges, adaptive filters and pyramids: against their peers, and across Dask's chunks."""

import cv2
import dask.array as da
import numpy as np
import pytest
import tamis
import tamis.xarray
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal
from skimage import filters

BORDERS = {"replicate": cv2.BORDER_REPLICATE, "reflect": cv2.BORDER_REFLECT, "mirror": cv2.BORDER_REFLECT_101}


def channels_of(image):
    return {"channel_axis": -1} if image.ndim == 3 else {}


def assert_within_a_step(got, want):
    assert got.dtype == want.dtype
    assert_allclose(got.astype(float), want, rtol=0, atol=1 if got.dtype.kind in "iu" else 1e-3)


@pytest.fixture(params=["grey", "colour"])
def scene(request, noise):
    """Blobs and grain, with odd sides."""
    blobs = cv2.GaussianBlur(noise((151, 203, 3), np.float32), (0, 0), 4)
    image = (np.clip(120 + 2000 * blobs, 0, 230) + noise((151, 203, 3)) % 20).astype(np.uint8)
    return image if request.param == "colour" else image[..., 0].copy()


def assert_canny_is_opencvs(image):
    for norm in ("l1", "l2"):
        for kernel, aperture, low, high in (("sobel", 3, 50, 150), ("sobel", 3, 9.5, 300), ("sobel5", 5, 400, 1500)):
            edges = tamis.canny(image, low, high, norm=norm, kernel=kernel, **channels_of(image))
            want = cv2.Canny(image, low, high, apertureSize=aperture, L2gradient=norm == "l2")
            assert_array_equal(edges, want > 0, strict=True)
    assert edges.any()


def test_canny_equals_opencvs(scene):
    assert_canny_is_opencvs(scene)


@pytest.mark.parametrize("name", ["camera.png", "gravel.png", "hubble_deep_field.jpg", "retina.jpg"])
def test_canny_equals_opencvs_on_photographs(test_data, name):
    assert_canny_is_opencvs(cv2.imread(str(test_data / "images" / name), cv2.IMREAD_UNCHANGED))


@pytest.mark.parametrize("radius", [1, 2, 5])
def test_bilateral_is_within_a_step_of_opencvs(scene, radius):
    got = tamis.bilateral(scene, tamis.disk(radius), 3, 40, norm="l1", border="mirror", **channels_of(scene))
    assert_within_a_step(got, cv2.bilateralFilter(scene, 2 * radius + 1, 40, 3))


def test_bilateral_of_a_volume_in_any_order_of_axes(noise):
    volume = noise((9, 10, 11), np.float32)
    wide = tamis.bilateral(volume, (3, 5, 7), (1, 2, 3), 1e9)
    assert_allclose(wide, tamis.gaussian(volume, (1, 2, 3), window=(3, 5, 7)), atol=1e-5)
    want = tamis.bilateral(volume, (3, 5, 7), (1, 2, 3), 0.5)
    assert_allclose(tamis.bilateral(volume.T, (7, 5, 3), (3, 2, 1), 0.5).T, want, atol=1e-5)


def test_bilateral_joins_channels_wherever_they_lie(noise):
    image = noise((20, 30, 3))
    want = tamis.bilateral(image, 5, 2, 60, channel_axis=-1)
    planar = np.moveaxis(image, -1, 0).copy()
    assert_array_equal(np.moveaxis(tamis.bilateral(planar, 5, 2, 60, channel_axis=0), 0, -1), want)
    alone = tamis.bilateral(image, 5, 2, 60, per_channel=True, channel_axis=-1)
    assert_array_equal(alone[..., 1], tamis.bilateral(image[..., 1], 5, 2, 60))
    assert (alone != want).any()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32, np.float64])
def test_pyramids_are_within_a_step_of_opencvs(scene, dtype):
    image, options = scene.astype(dtype), channels_of(scene)
    for border, theirs in BORDERS.items():
        assert_within_a_step(tamis.pyramid_down(image, border=border, **options), cv2.pyrDown(image, borderType=theirs))
    assert_within_a_step(tamis.pyramid_down(image[1:, 1:], **options), cv2.pyrDown(image[1:, 1:]))
    assert_within_a_step(tamis.pyramid_up(image, **options), cv2.pyrUp(image))
    for rows, columns in ((301, 405), (303, 407)):
        want = cv2.pyrUp(image, dstsize=(columns, rows))
        assert_within_a_step(tamis.pyramid_up(image, (rows, columns), **options), want)


# With an even window and a replicated border, OpenCV's own result moves by a pixel if it has IPP.
@pytest.mark.parametrize(("border", "window"), [("mirror", 2), ("reflect", 4), *((border, 5) for border in BORDERS)])
def test_harris_is_opencvs_at_its_scale(noise, border, window):
    image = noise((40, 50))
    got = tamis.harris(image, window, scale=(4 * window * 255) ** -4.0, border=border)
    assert_allclose(got, cv2.cornerHarris(image, window, 3, 0.04, borderType=BORDERS[border]), atol=1e-6, strict=True)


def test_wiener_is_scipys(noise):
    image = noise((40, 50), np.float64)
    assert_allclose(tamis.wiener(image, (3, 7), 0.6, border="constant"), signal.wiener(image, (3, 7), 0.6), atol=1e-12)


def test_local_thresholds_are_scikit_images(noise):
    image = noise((60, 70))
    mean = filters.threshold_local(image.astype(float), 11, "mean", offset=2.5)
    assert_array_equal(tamis.local_threshold(image, 11, offset=2.5, border="reflect"), image > mean, strict=True)
    bell = filters.threshold_local(image.astype(float), 17, "gaussian", param=2)
    assert_array_equal(tamis.local_threshold(image, 17, "gaussian", sigma=2, border="reflect"), image > bell)
    sauvola = filters.threshold_sauvola(image, 25)
    assert_array_equal(tamis.local_threshold(image, 25, "sauvola", border="mirror"), image > sauvola)


@pytest.mark.parametrize("window", [5, 41])
@pytest.mark.parametrize("channel_axis", [0, -1])
def test_guided_is_its_papers_formula(noise, window, channel_axis):
    image, guide = noise((3, 50, 60), np.float64), noise((50, 60))

    def mean(samples):
        return ndimage.uniform_filter(samples * 1.0, window, mode="nearest", axes=(-2, -1))

    slope = (mean(guide * image) - mean(guide) * mean(image)) / (mean(guide**2.0) - mean(guide) ** 2 + 50)
    want = mean(slope) * guide + mean(mean(image) - slope * mean(guide))
    got = tamis.guided(np.moveaxis(image, 0, channel_axis).copy(), window, 50, guide=guide, channel_axis=channel_axis)
    assert_allclose(np.moveaxis(got, channel_axis, 0), want, atol=1e-10)


IN_CHUNKS = {
    "canny": lambda a, **o: tamis.canny(a, 300, 600, **o),
    "bilateral": lambda a, **o: tamis.bilateral(a, tamis.disk(3), 2, 90, **o),
    "guided": lambda a, **o: tamis.guided(a, (4, 5), 900, **o),
    "guided by one channel": lambda a, **o: tamis.guided(a, 3, 900, guide=a[::-1, :, 0], **o),
    "wiener": lambda a, **o: tamis.wiener(a, 5, 900, anchor=0, **o),
    "local_threshold": lambda a, **o: tamis.local_threshold(a, 9, "sauvola", **o),
    "harris": lambda a, **o: tamis.harris(a, 4, dtype=np.float64, **o),
    "pyramid_down": tamis.pyramid_down,
}
CHUNKS = [(15, 17, 2), (-1, 8, -1), ((1, 42, 2), (3, 1, 46), 3)]


@pytest.mark.parametrize("border", ["replicate", "mirror", "wrap", "constant"])
@pytest.mark.parametrize("name", IN_CHUNKS)
def test_chunks_give_the_whole_images_result(noise, name, border):
    image, options = noise((45, 50, 3)), {"border": border, "channel_axis": -1}
    want = IN_CHUNKS[name](image, **options)
    for chunks in CHUNKS:
        lazy = IN_CHUNKS[name](da.from_array(image, chunks), **options)
        assert (lazy.shape, lazy.dtype) == (want.shape, want.dtype)
        assert_array_equal(lazy.compute(scheduler="synchronous"), want, strict=True)


@pytest.mark.parametrize("shape", [None, (89, 101), (91, 99)])
@pytest.mark.parametrize("chunks", CHUNKS)
def test_a_pyramid_goes_up_in_chunks(noise, shape, chunks):
    image = noise((45, 50, 3))
    lazy = tamis.pyramid_up(da.from_array(image, chunks), shape, channel_axis=-1)
    want = tamis.pyramid_up(image, shape, channel_axis=-1)
    assert lazy.shape == want.shape and lazy.npartitions > 1
    assert_array_equal(lazy.compute(scheduler="synchronous"), want, strict=True)


def test_the_accessor_keeps_the_coordinates_that_still_apply(noise):
    array = xr.DataArray(noise((5, 6, 3)), {"y": range(5), "x": range(6), "band": list("rgb")})
    down, up = (getattr(array.tamis, name)(channel_dim="band") for name in ("pyramid_down", "pyramid_up"))
    assert (down.y.values.tolist(), down.x.values.tolist()) == ([0, 2, 4], [0, 2, 4])
    assert (up.shape, list(up.coords)) == ((10, 12, 3), ["band"])
    assert array.tamis.canny(9, 99, channel_dim="band").dims == ("y", "x")
    guided = array.tamis.guided(3, 9, guide=array.isel(band=0, drop=True).T, channel_dim="band")
    assert_array_equal(guided, tamis.guided(array.data, 3, 9, guide=array.data[..., 0], channel_axis=-1))


IMAGE = np.zeros((6, 7), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tamis.canny(IMAGE, 9, 1), ValueError, "high is 1; it must be at least low"),
        (lambda: tamis.canny(IMAGE, 1, 9, norm=2), TypeError, "norm is 2"),
        (lambda: tamis.canny(IMAGE[None], 1, 9, axes=(0, 1, 2)), ValueError, "canny is for images"),
        (lambda: tamis.bilateral(IMAGE, 3, 1, 1, anchor=0), TypeError, "bilateral takes no anchor"),
        (lambda: tamis.guided(IMAGE, 3, 1, guide=IMAGE.T), ValueError, r"guide has the shape \(7, 6\)"),
        (lambda: tamis.local_threshold(IMAGE, 3, "otsu"), ValueError, "one of mean, gaussian, sauvola"),
        (lambda: tamis.pyramid_up(IMAGE, (12, 16)), ValueError, "within 1 of twice"),
        (lambda: tamis.pyramid_up(IMAGE, border="wrap"), TypeError, "pyramid_up has no option border"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
