"""`missing`, the border "ignore" and masked arrays, against NumPy's functions that skip NaN."""

import cv2
import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import tamis.xarray
import xarray as xr
from conftest import needs
from numpy import nan
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore:(All-NaN|Mean of empty).*:RuntimeWarning")

STATISTICS = {tamis.box: np.nanmean, tamis.median: np.nanmedian, tamis.minimum: np.nanmin, tamis.maximum: np.nanmax}
PADS = {"replicate": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}

FILTERS = {
    "box": lambda a, **o: tamis.box(a, (3, 4), **o),
    "box_sum": lambda a, **o: tamis.box_sum(a, 3, **o),
    "gaussian": lambda a, **o: tamis.gaussian(a, 0.6, **o),
    "correlate": lambda a, **o: tamis.correlate(a, [[1, 2, 3]], divisor=5, **o),
    "separable": lambda a, **o: tamis.convolve_separable(a, [1, 2, 1], [1, 0, -1], **o),
    "sobel": lambda a, **o: tamis.sobel(a, **o),
    "gradient": lambda a, **o: tamis.gradient(a, ("x", "magnitude"), **o)[1],
    "unsharp": lambda a, **o: tamis.unsharp(a, 0.5, window=3, **o),
    "erode": lambda a, **o: tamis.erode(a, heights=[[0, 9, 3]], **o),
    "open": lambda a, **o: tamis.open(a, tamis.disk(1), **o),
    "top_hat": lambda a, **o: tamis.top_hat(a, 3, **o),
    "median": lambda a, **o: tamis.median(a, 3, **o),
    "percentile": lambda a, **o: tamis.percentile(a, 30, 5, **o),
    "bilateral": lambda a, **o: tamis.bilateral(a, 5, 2, 50, **o),
    "guided": lambda a, **o: tamis.guided(a, 3, 900, **o),
}


@pytest.fixture(params=["cpu", "gpu"])
def on(request):
    """Calls a function with its first argument on one back end."""
    if request.param == "cpu":
        return lambda function, *arguments, **options: function(*arguments, **options)
    cupy = needs("cupy")
    return lambda function, image, *arguments, **options: function(cupy.asarray(image), *arguments, **options).get()


def holed(shape, share=0.3):
    """Whole numbers from 1 to 250 and NaN, of which one corner is full."""
    random = np.random.default_rng(2)
    image = np.where(random.random(shape) < share, nan, random.integers(1, 251, shape))
    image[(slice(6),) * len(shape)] = nan
    return image


def over_windows(statistic, image, window, border):
    pads = [(side // 2, (side - 1) // 2) for side in window]
    padded = np.pad(image, pads, PADS[border]) if border in PADS else np.pad(image, pads, constant_values=nan)
    return statistic(sliding_window_view(padded, window), axis=tuple(range(-len(window), 0)))


@pytest.mark.parametrize("function", STATISTICS)
@pytest.mark.parametrize("border", [*PADS, "ignore"])
@pytest.mark.parametrize("window", [(3, 3), (5, 5), (2, 7), (3, 3, 3), (2, 5, 1)])
def test_as_numpy_over_the_windows(on, function, border, window):
    image = holed((9, 23, 41)[-len(window) :])
    want = over_windows(STATISTICS[function], image, window, border)
    for dtype, missing in [("f4", nan), ("f8", -9999), ("u2", 0), ("i2", -9999), ("u1", 255)]:
        samples, exact = np.nan_to_num(image, nan=missing).astype(dtype), want if "f" in dtype else np.rint(want)
        for keep in (False, True):
            got = on(function, samples, window, border=border, missing=missing, keep_missing=keep)
            assert got.dtype == dtype
            assert_allclose(got, np.nan_to_num(exact + 0 * image if keep else exact, nan=missing), 2e-6)


@pytest.mark.parametrize("function", STATISTICS)
def test_ignore_needs_no_missing(on, function, noise):
    image = noise((19, 31), np.float64)
    want = over_windows(STATISTICS[function], image, (5, 4), "ignore")
    assert_allclose(on(function, image, (5, 4), border="ignore"), want, 0, 1e-14)


def test_nan_times_zero(on):
    image = np.float32([[nan, 2, 4, nan, nan, nan, 8]])
    assert_array_equal(on(tamis.box, image, (1, 3), missing=nan), [[2, 3, 3, 4, nan, 8, 8]])


def test_the_data_chooses_no_path(on):
    for last, want in [(15, [4.5, 6, 9, 12, 13.5]), (nan, [4.5, 6, 9, 10.5, 12])]:
        image = np.float32([[3, 6, 9, 12, last]])
        assert on(tamis.box, image, (1, 3), missing=nan, border="ignore").tolist() == [want]


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_64_bit_values_are_exact(on, dtype):
    top = int(np.iinfo(dtype).max)
    image = np.array([[top - 2, top - 1, top - 1, top - 1, top]], dtype)
    options = {"missing": dtype(top - 1), "missing_out": top - 3}
    assert on(tamis.minimum, image, **options).tolist() == [[top - 2, top - 2, top - 3, top, top]]
    for function, arguments in [(tamis.bilateral, (3, 1, 1)), (tamis.guided, (3, 1))]:
        assert (on(function, image, *arguments, **options) == top - 3).tolist() == [[False, True, True, True, False]]


def test_a_float_result_of_integers_has_nan(on):
    assert_array_equal(
        on(tamis.box, np.uint16([[0, 0, 0, 3, 4]]), missing=0, dtype="f4"), [[nan, nan, 3, 3.5, 11 / np.float32(3)]]
    )


def test_bilateral_and_guided_with_flat_weights_are_means(on):
    image = holed((23, 41))
    mean = over_windows(np.nanmean, image, (3, 3), "ignore")
    options = {"missing": nan, "border": "ignore"}
    assert_allclose(on(tamis.bilateral, image.astype("f4"), 3, 1e9, 1e9, **options), mean + 0 * image, 1e-5)
    twice = over_windows(np.nanmean, mean, (3, 3), "ignore")
    assert_allclose(on(tamis.guided, image, 3, 1e20, **options), twice + 0 * image, 1e-9)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: tamis.median(a, missing=-1), ValueError, "missing is -1; for u8"),
        (lambda a: tamis.median(a, missing="none"), TypeError, "missing is 'none'"),
        (lambda a: tamis.median(a, missing=0, missing_out=nan), ValueError, "missing_out is nan"),
        (lambda a: tamis.median(a, keep_missing=True), ValueError, "keep_missing needs missing"),
        (lambda a: tamis.box(a.astype("f4"), missing=nan, dtype="u1"), ValueError, "give missing_out"),
        (lambda a: tamis.sobel(a, border="ignore"), ValueError, "ignore"),
        (lambda a: tamis.wiener(a, 3, 1, missing=0), TypeError, "wiener takes neither missing nor"),
        (lambda a: tamis.canny(np.ma.array(a), 1, 2), TypeError, "canny takes neither missing nor a masked array"),
        (lambda a: tamis.pyramid_down(a, missing=0), TypeError, "missing"),
        (lambda a: tamis.histogram(a, missing=0.5), ValueError, "missing is 0.5"),
        (lambda a: tamis.box(np.ma.array(a), missing=0), TypeError, "a masked array takes no missing"),
        (lambda a: tamis.box(np.ma.array(a), out=a), TypeError, "a masked array takes no out"),
        (lambda a: tamis.open(np.ma.array(a), heights=[[1, 2]]), ValueError, "masked array only of floats"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call(np.arange(256, dtype=np.uint8).reshape(16, 16))


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("border", ["ignore", "wrap"])
def test_dask_gives_the_whole_images_result(name, border):
    image = holed((37, 45), 0.05)
    for keep in (False, True):
        options = {"missing": nan, "border": border, "keep_missing": keep}
        lazy = FILTERS[name](da.from_array(image, (11, 16)), **options)
        assert_allclose(lazy.compute(), FILTERS[name](image, **options), 1e-11, 1e-11)


def test_xarray_passes_the_options_on():
    image = holed((12, 15))
    got = xr.DataArray(image, dims=("y", "x")).chunk(5).tamis.median(3, missing=nan, border="ignore")
    assert_array_equal(got, over_windows(np.nanmedian, image, (3, 3), "ignore"))


def every_value(dtype):
    """An image whose unmasked samples take all values of their dtype."""
    values = np.arange(2) if dtype == "bool" else np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)
    mask = np.isnan(holed((280, 280) if len(values) > 256 else (24, 24), 0.1))
    image = np.ma.array(np.ones(mask.shape, dtype), mask=mask)
    image[~mask] = np.random.default_rng(3).permutation(np.resize(values, (~mask).sum()))
    return image


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16"])
def test_a_masked_image_may_have_every_value(name, dtype):
    image = every_value(dtype)
    got, want = FILTERS[name](image), FILTERS[name](image.astype(float).filled(nan), missing=nan)
    assert got.dtype == FILTERS[name](image.data).dtype
    assert_array_equal(got.mask, np.isnan(want))
    if got.dtype.kind != "f":
        want = want.clip(np.iinfo(got.dtype).min, np.iinfo(got.dtype).max)
    assert_allclose(got.astype(float).filled(nan), want, 1e-6, 0.54)


def test_masked_bools():
    image = every_value("bool")
    samples = image.astype(float).filled(nan)
    assert (tamis.dilate(image).dtype, tamis.box(image).dtype) == (bool, np.float32)
    for function, statistic in [(tamis.dilate, np.nanmax), (tamis.box, np.nanmean)]:
        got = function(image, border="replicate").astype(float).filled(nan)
        assert_allclose(got, over_windows(statistic, samples, (3, 3), "replicate"), 1e-6)


def test_only_the_mask_says_what_is_missing():
    image = np.ma.array([[nan, 0, 5, 5, 5, 2, 4]], mask=[[0, 0, 1, 1, 1, 0, 0]])
    got = tamis.box(image, (1, 3), border="constant")
    assert got.mask.tolist() == [[False, False, False, True, False, False, False]]
    assert_array_equal(got.compressed(), [nan, nan, 0, 2, 3, 2])
    assert_array_equal(tamis.box(image, keep_missing=True).mask, image.mask)
    assert tamis.maximum(np.ma.array(np.uint8([[1, 2]])), border="constant", border_value=255).tolist() == [[255, 255]]


def test_masks_of_alpha_regions_guides_volumes_and_chunks():
    photo = np.ma.masked_equal(np.uint8([[[9, 255], [0, 0], [7, 3], [0, 4], [0, 0], [0, 9]]]), 0)
    got = tamis.box(photo, channel_axis=-1, skip_alpha=True, region=np.s_[:, 1:5])
    assert got.tolist() == [[[8, None], [7, 3], [7, 4], [None, None]]]
    guide = np.ma.masked_equal(np.uint8([[1, 2, 0, 4]]), 0)
    assert tamis.guided(np.uint8([[6, 6, 200, 6]]), 3, 1, guide=guide).tolist() == [[6, 6, None, 6]]

    samples = holed((9, 12, 15))
    want, volume = over_windows(np.nanmedian, samples, (3, 3, 3), "replicate"), np.ma.masked_invalid(samples)
    for got in (tamis.median(volume, (3, 3, 3)), tamis.median(da.from_array(volume, 5), (3, 3, 3)).compute()):
        assert_array_equal(got.mask, np.isnan(want))
        assert_array_equal(got.filled(nan), want)


@pytest.mark.parametrize(("dtype", "missing"), [("u1", 100), ("i8", -(2**62) - 1), ("f4", -9999), ("f8", nan)])
@pytest.mark.parametrize("kind", ["cpu", "gpu", "dask", "masked"])
def test_statistics_leave_it_out(dtype, missing, kind):
    samples = holed((24, 30))
    samples[samples == missing] = nan
    absent, image = np.isnan(samples), np.nan_to_num(samples).astype(dtype)
    image[absent], present = missing, samples[~absent]
    labels = np.add.outer(np.arange(24) // 6 * 5, np.arange(30) // 6) + 1

    def given(array):
        return needs("cupy").asarray(array) if kind == "gpu" else da.from_array(array, 4) if kind == "dask" else array

    def taken(array):
        return array.get() if kind == "gpu" else dask.compute(array)[0]

    source, options = (
        (np.ma.array(image, mask=absent), {}) if kind == "masked" else (given(image), {"missing": missing})
    )
    for ours, theirs in zip(tamis.histogram(source, 7, **options), np.histogram(present, 7), strict=True):
        assert_allclose(taken(ours), theirs)
    level = tamis.otsu(present[None].astype(dtype))
    assert taken(tamis.otsu(source, **options)) == level
    assert_array_equal(np.ma.filled(taken(tamis.threshold(source, below=True, **options)), False), samples <= level)

    table = tamis.measure(given(labels), source, **options)
    table = dask.compute(table)[0] if kind == "dask" else {name: taken(column) for name, column in table.items()}
    want = tamis.measure(np.where(absent, 0, labels), image, max_labels=20)
    assert_array_equal(table.pop("count"), want["area"])
    want |= tamis.measure(labels)
    assert list(table) == list(want) and table["sum"][0] == 0
    for name, column in table.items():
        assert_allclose(column, want[name], 1e-12, err_msg=name)


def test_the_differences_from_opencv_that_the_docs_list():
    depth = np.uint16([[0, 0, 900, 0, 0]] * 5)
    assert cv2.medianBlur(depth, 3)[2, 2] == 0 and cv2.blur(depth, (3, 3))[2, 2] == 300
    assert tamis.median(depth, 3, missing=0)[2, 2] == tamis.box(depth, 3, missing=0)[2, 2] == 900
    for refused in (lambda: cv2.medianBlur(depth, 7), lambda: cv2.bilateralFilter(depth, 7, 30, 2)):
        with pytest.raises(cv2.error):
            refused()
    with pytest.raises(cv2.error):
        cv2.medianBlur(depth, 4)

    photo = np.random.default_rng(4).integers(0, 60, (20, 30, 3), np.uint8)
    ours = tamis.bilateral(photo, tamis.disk(3), 2, 30, norm="l1", border="mirror", channel_axis=-1)
    assert_allclose(ours, cv2.bilateralFilter(photo, 7, 30, 2), 0, 1)
    assert_array_equal(tamis.median(photo, 5, channel_axis=-1), cv2.medianBlur(photo, 5))
    assert_allclose(tamis.box(photo, 5, border="mirror", channel_axis=-1), cv2.blur(photo, (5, 5)), 0, 1)
