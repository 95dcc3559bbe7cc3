"""The filters of volumes against SciPy, with a different length, window and spacing along each axis."""

import itertools

import numpy as np
import pytest
import tamis
from scipy import ndimage
from test_peers import BORDERS

SHAPE = (9, 12, 17)
VOLUME = {"axes": (0, 1, 2)}
MASK = np.random.default_rng(5).random((3, 5, 7)) < 0.32
MASK[1, 2, 3] = True
SPACING = (2.5, 0.7, 1.1)


@pytest.fixture(params=list(itertools.permutations(range(3))), ids=lambda order: "".join(map(str, order)))
def stored(request):
    """Gives a volume each of the six orders in memory."""
    return lambda volume: np.ascontiguousarray(volume.transpose(request.param)).transpose(np.argsort(request.param))


def check(pairs, tolerance=0):
    for index, (got, want) in enumerate(pairs):
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, strict=True, err_msg=f"pair {index}")


@pytest.mark.parametrize(
    ("border", "dtype"), list(zip(BORDERS, ["uint8", "int16", "float32", "float64", "uint16"], strict=True))
)
def test_order_statistics(noise, stored, border, dtype):
    volume = stored(noise(SHAPE, dtype))
    ours, theirs = {"border": border, "border_value": 7}, {"mode": BORDERS[border], "cval": 7}
    masked = {"footprint": MASK, **theirs}
    check(
        [
            (tamis.median(volume, **VOLUME, **ours), ndimage.median_filter(volume, 3, **theirs)),
            (tamis.median(volume, (1, 5, 3), **ours), ndimage.median_filter(volume, (1, 5, 3), **theirs)),
            (tamis.rank(volume, 5, MASK, **ours), ndimage.rank_filter(volume, 5, **masked)),
            (
                tamis.percentile(volume, 30, (2, 3, 4), **ours),
                ndimage.percentile_filter(volume, 30, (2, 3, 4), **theirs),
            ),
            (tamis.minimum(volume, (4, 2, 9), **ours), ndimage.minimum_filter(volume, (4, 2, 9), **theirs)),
            (
                tamis.maximum(volume, MASK, anchor=(2, 1, 6), **ours),
                ndimage.maximum_filter(volume, origin=(1, -1, 3), **masked),
            ),
            (tamis.erode(volume, MASK, **ours), ndimage.grey_erosion(volume, **masked)),
            (tamis.dilate(volume, MASK, **ours), ndimage.grey_dilation(volume, **masked)),
            (tamis.open(volume, MASK, **ours), ndimage.grey_opening(volume, **masked)),
            (tamis.close(volume, (5, 3, 1), **ours), ndimage.grey_closing(volume, (5, 3, 1), **theirs)),
        ]
    )


@pytest.mark.parametrize("border", BORDERS)
def test_float_filters(noise, stored, border):
    volume, weights = stored(noise(SHAPE, float)), noise((2, 5, 3), float)
    factors, heights = ([1, 2, 5], [3, -1], weights[0, :, 0]), noise((3, 1, 5), float)
    product, window = np.einsum("i,j,k", *factors), (3, 5, 1)
    ours, theirs = {"border": border}, {"mode": BORDERS[border]}
    check(
        [
            (tamis.convolve(volume, weights, **ours), ndimage.convolve(volume, weights, **theirs)),
            (tamis.correlate(volume, weights, divisor=4, **ours), ndimage.correlate(volume, weights / 4, **theirs)),
            (tamis.convolve_separable(volume, *factors, **ours), ndimage.convolve(volume, product, **theirs)),
            (tamis.correlate_separable(volume, *factors, **ours), ndimage.correlate(volume, product, **theirs)),
            (tamis.box(volume, (3, 6, 2), **ours), ndimage.uniform_filter(volume, (3, 6, 2), **theirs)),
            (tamis.box_sum(volume, window, **ours), ndimage.uniform_filter(volume, window, **theirs) * 15),
            *((tamis.sobel(volume, i, **VOLUME, **ours), ndimage.sobel(volume, i, **theirs)) for i in (0, 1, -1)),
            (tamis.prewitt(volume, **VOLUME, **ours), ndimage.prewitt(volume, **theirs)),
            (
                tamis.scharr(volume, 0, **VOLUME, **ours),
                ndimage.correlate(volume, np.einsum("i,j,k", [-1, 0, 1], [3, 10, 3], [3, 10, 3]), **theirs),
            ),
            (tamis.laplace(volume, **VOLUME, **ours), ndimage.laplace(volume, **theirs)),
            (tamis.erode(volume, heights=heights, **ours), ndimage.grey_erosion(volume, structure=heights, **theirs)),
            (tamis.top_hat(volume, window, **ours), ndimage.white_tophat(volume, window, **theirs)),
            (tamis.black_hat(volume, window, **ours), ndimage.black_tophat(volume, window, **theirs)),
            (
                tamis.morphological_gradient(volume, window, **ours),
                ndimage.morphological_gradient(volume, window, **theirs),
            ),
        ],
        1e-11,
    )


@pytest.mark.parametrize("border", BORDERS)
def test_filters_made_from_the_gaussian(noise, stored, border):
    volume, sigma = stored(noise(SHAPE, float)), (0.6, 1.5, 1)
    ours, theirs = {"border": border}, {"mode": BORDERS[border]}

    def blur(sigma, order=0, **options):
        return ndimage.gaussian_filter(volume, sigma, order, **theirs, **options)

    check(
        [
            (tamis.gaussian(volume, 1.2, **VOLUME, **ours), blur(1.2)),
            (tamis.gaussian(volume, (0, 2, 1), **ours), blur((0, 2, 1))),
            (tamis.gaussian(volume, 2, window=(3, 7, 5), **ours), blur(2, radius=(1, 3, 2))),
            (tamis.gaussian(volume, 1, order=(1, 0, 0), **ours), blur(1, (1, 0, 0))),
            (tamis.gaussian(volume, sigma, order=(0, 3, 2), **ours), blur(sigma, (0, 3, 2))),
            (tamis.gaussian_laplace(volume, sigma, **ours), ndimage.gaussian_laplace(volume, sigma, **theirs)),
            (tamis.difference_of_gaussians(volume, sigma, **ours), blur(sigma) - blur(np.multiply(sigma, 1.6))),
            (tamis.difference_of_gaussians(volume, 0.5, sigma, **ours), blur(0.5) - blur(sigma)),
            (tamis.unsharp(volume, sigma, amount=1.5, **ours), volume + 1.5 * (volume - blur(sigma))),
        ],
        1e-12,
    )


@pytest.mark.parametrize("borders", [("wrap", "mirror", "constant"), ["reflect", "constant", "replicate"]])
def test_a_border_for_each_axis(noise, stored, borders):
    volume, window = stored(noise(SHAPE, float)), (3, 5, 4)
    ours, theirs = {"border": borders}, {"mode": [BORDERS[border] for border in borders]}
    check(
        [
            (tamis.gaussian(volume, (1, 2, 0.5), **ours), ndimage.gaussian_filter(volume, (1, 2, 0.5), **theirs)),
            (tamis.box(volume, window, **ours), ndimage.uniform_filter(volume, window, **theirs)),
            (tamis.maximum(volume, window, **ours), ndimage.maximum_filter(volume, window, **theirs)),
            (tamis.sobel(volume, 1, **VOLUME, **ours), ndimage.sobel(volume, 1, **theirs)),
        ],
        1e-12,
    )


def test_integer_sums_are_exact(noise, stored):
    volume, weights = stored(noise(SHAPE, np.uint16)), noise((3, 2, 4), np.int8)
    sums = ndimage.correlate(volume.astype(np.int64), weights, mode="nearest")
    cubes = ndimage.correlate(volume.astype(np.int64), np.ones((3, 3, 3)), mode="nearest")
    check(
        [
            (tamis.correlate(volume, weights, dtype=np.int64), sums),
            (tamis.box_sum(volume, **VOLUME), cubes),
            (tamis.box(volume, **VOLUME, rounding="toward_zero"), (cubes // 27).astype(np.uint16)),
            (tamis.laplace(volume, **VOLUME), ndimage.laplace(volume.astype(np.int32), mode="nearest")),
        ]
    )


def test_gradient(noise, stored):
    volume = stored(noise(SHAPE, np.uint8))
    z, y, x = (ndimage.sobel(volume.astype(np.int16), axis, mode="mirror") for axis in range(3))
    check(zip(tamis.gradient(volume, ("y", "z", "x"), **VOLUME, border="mirror"), (y, z, x), strict=True))
    check([(tamis.gradient(volume, "z", **VOLUME, border="mirror"), z)])
    slopes = np.divide([z, y, x], 32 * np.reshape(SPACING, (3, 1, 1, 1)))
    length, along_x = tamis.gradient(volume, ("magnitude", "x"), spacing=SPACING, border="mirror")
    np.testing.assert_allclose(length, np.linalg.norm(slopes, axis=0), rtol=1e-6)
    np.testing.assert_allclose(along_x, slopes[2], rtol=1e-6)


def test_masks(noise):
    z, y, x = np.ogrid[-3:4, -3:4, -3:4]
    check(
        [
            (tamis.ball(3), z * z + y * y + x * x <= 9),
            (tamis.ellipsoid(3), tamis.ball(3)),
            (tamis.ellipsoid((1.5, 3, 2.2)), ((z / 1.5) ** 2 + (y / 3) ** 2 + (x / 2.2) ** 2 <= 1)[2:-2, :, 1:-1]),
            (tamis.cross((3, 3, 3)), ndimage.generate_binary_structure(3, 1)),
        ]
    )
    mask, ball = noise(SHAPE) > 10, tamis.ellipsoid((1, 2, 2))
    check([(tamis.erode(mask, ball), ndimage.binary_erosion(mask, ball, border_value=1))])


def lengths_to(nearest, spacing):
    offsets = nearest - np.stack(np.indices(nearest.shape[:-1]), -1)
    return np.linalg.norm(offsets * spacing, axis=-1)


def test_distance(noise, stored):
    mask = stored(noise(SHAPE) > 2)
    want = ndimage.distance_transform_edt(mask, SPACING)
    got, nearest = tamis.distance_transform(mask, spacing=SPACING, return_nearest=True)
    assert (got.dtype, nearest.dtype) == (np.float32, np.int32) and not mask[*np.moveaxis(nearest, -1, 0)].any()
    np.testing.assert_allclose(got, want, rtol=1e-7)
    np.testing.assert_allclose(lengths_to(nearest, SPACING), want)

    region = np.s_[2:5, 1:, :-3]
    part, sites = tamis.distance_transform(mask, spacing=SPACING, region=region, return_nearest=True)
    check([(part, got[region]), (sites, nearest[region])])
    signed = want - ndimage.distance_transform_edt(~mask, SPACING)
    np.testing.assert_allclose(tamis.distance_transform(mask, spacing=SPACING, signed=True), signed, rtol=1e-7)
    limited, sites = tamis.distance_transform(mask, spacing=SPACING, max_distance=2, return_nearest=True)
    check([(limited, np.where(got <= 2, got, np.inf))])
    assert (sites[got > 2] == -1).all()
    squares = tamis.distance_transform(mask, squared=True, dtype=np.int64, **VOLUME)
    check([(squares, np.rint(ndimage.distance_transform_edt(mask) ** 2).astype(np.int64))])


def test_a_site_in_the_next_slice_is_far_away():
    volume = np.ones((2, 1, 4), bool)
    volume[0, 0, 0] = volume[1, 0, 3] = False
    assert tamis.distance_transform(volume, spacing=(5, 1, 1)).tolist() == [[[0, 1, 2, 3]], [[3, 2, 1, 0]]]


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize("order", "CF")
def test_distance_by_value(noise, ndim, order):
    labels = np.asarray(np.kron(noise((3, 4, 3)[-ndim:]) % 4, np.ones((3, 4, 6)[-ndim:], np.uint8)), order=order)
    spacing = SPACING[-ndim:]
    want = sum(ndimage.distance_transform_edt(labels == label, spacing) for label in (1, 2, 3))
    got, nearest = tamis.distance_transform(labels, spacing=spacing, by_value=True, return_nearest=True)
    np.testing.assert_allclose(got, want, rtol=1e-7)
    np.testing.assert_allclose(lengths_to(nearest, spacing), want)
    assert (labels[*np.moveaxis(nearest, -1, 0)] != labels)[labels != 0].all()
