"""Stacks as volumes, checked against SciPy. Flags are x by y by z, and arrays are (z, y, x)."""

import re
import shlex

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

SPACING = (2, 0.5, 0.25)
OME_SPACING = {"PhysicalSizeZ": 2, "PhysicalSizeY": 0.5, "PhysicalSizeX": 0.25}
SMALL = ("--max-bytes", "40K")
NEAREST = {"mode": "nearest"}

WEIGHTS = np.arange(30).reshape(2, 3, 5) % 7 - 2
MASK = np.arange(45).reshape(3, 3, 5) % 4 != 1
CROSS = ndimage.generate_binary_structure(3, 1)


def write_imagej(path, stack, axes="ZYX", **metadata):
    metadata = {"axes": axes, "spacing": 2, "unit": "micron"} | metadata
    tifffile.imwrite(path, stack, imagej=True, resolution=(4, 2), metadata=metadata)


def write_ome(path, stack, axes="ZYX", spacing=OME_SPACING, **options):
    tifffile.imwrite(path, stack, ome=True, photometric="minisblack", metadata={"axes": axes} | spacing, **options)


def filtered(tamis, steps, *flags, path="in.tif"):
    tamis(*shlex.split(steps), *flags, path, "out.tif")
    return tifffile.imread("out.tif")


def each_volume(function, stack, axes):
    places = [axes.index(axis) for axis in "ZYX"]
    volumes = np.moveaxis(stack, places, (-3, -2, -1))
    results = [function(volume) for volume in volumes.reshape(-1, *volumes.shape[-3:])]
    return np.moveaxis(np.reshape(results, volumes.shape), (-3, -2, -1), places)


def ellipsoid(*radii):
    places = np.ogrid[tuple(slice(-int(radius), int(radius) + 1) for radius in radii)]
    return sum((place / radius) ** 2 for place, radius in zip(places, radii, strict=True)) <= 1


def blur(volume, sigma, **options):
    return ndimage.gaussian_filter(volume, sigma, **NEAREST, **options)


def along_each(volume, *factors):
    for axis, weights in enumerate(factors):
        volume = ndimage.correlate1d(volume, weights, axis, **NEAREST)
    return volume


def slopes(volume, spacing=SPACING):
    return np.array([ndimage.sobel(volume, axis, **NEAREST) / 32 / spacing[axis] for axis in range(3)])


def distance(volume, **options):
    return ndimage.distance_transform_edt(volume > 20, **{"sampling": SPACING} | options)


def by_value(labels, sampling):
    return sum(ndimage.distance_transform_edt(labels == label, sampling) for label in np.unique(labels[labels != 0]))


CASES = {
    "correlate --kernel weights.npy --type i16": lambda a: ndimage.correlate(a, WEIGHTS, **NEAREST),
    "convolve --kernel mask.tif --normalize --type f64": lambda a: ndimage.convolve(a, MASK / MASK.sum(), **NEAREST),
    "correlate --kernel-x '1 2 4' --kernel-z '3 0 1' --type i16": lambda a: along_each(a, [3, 0, 1], [1], [1, 2, 4]),
    "convolve --kernel-z '3 0 1' --divisor 8 --type f32": lambda a: along_each(a, [1, 0, 3]) / 8,
    "sobel --axis z --type i16": lambda a: ndimage.sobel(a, 0, **NEAREST),
    "scharr --axis y --volume --type i32": lambda a: along_each(a, [3, 10, 3], [-1, 0, 1], [3, 10, 3]),
    "prewitt --axis x --volume --type i16": lambda a: ndimage.prewitt(a, 2, **NEAREST),
    "laplace --volume --type i16 --border mirror": lambda a: ndimage.laplace(a, mode="mirror"),
    "box --window 5x1x3 --type f64": lambda a: ndimage.uniform_filter(a, (3, 1, 5), **NEAREST),
    "box-sum --anchor 1,1,0": lambda a: 27 * ndimage.uniform_filter(a, 3, origin=(-1, 0, 0), **NEAREST),
    "box-sum --border wrap,mirror,constant --border-value 9": lambda a: (
        27 * ndimage.uniform_filter(a, 3, mode=("constant", "mirror", "wrap"), cval=9)
    ),
    "gaussian --sigma 2x1x0.5 --type f64": lambda a: blur(a, (0.5, 1, 2)),
    "gaussian --sigma 1 --order 0x2x1 --type f64": lambda a: blur(a, 1, order=(1, 2, 0)),
    "gaussian --sigma 1 --window 5x3x7 --type f64": lambda a: blur(a, 1, radius=(3, 1, 2)),
    "gaussian-laplace --sigma 2x1x0.5 --type f64": lambda a: ndimage.gaussian_laplace(a, (0.5, 1, 2), **NEAREST),
    "difference-of-gaussians --low-sigma 1 --high-sigma 3x2x1 --type f64": lambda a: blur(a, 1) - blur(a, (1, 2, 3)),
    "unsharp --sigma 1 --amount 2 --volume --type f64": lambda a: 3 * a - 2 * blur(a, 1),
    "gradient --volume": lambda a: np.linalg.norm(slopes(a), axis=0),
    "gradient --measure z --spacing 1": lambda a: slopes(a, (1, 1, 1))[0],
    "gradient --measure x,z --as x,z then subtract --minus z": lambda a: slopes(a)[2] - slopes(a)[0],
    "minimum --window 5x1x3": lambda a: ndimage.minimum_filter(a, (3, 1, 5)),
    "maximum --mask mask.tif --border wrap": lambda a: ndimage.maximum_filter(a, footprint=MASK, mode="wrap"),
    "erode --window ball:2": lambda a: ndimage.grey_erosion(a, footprint=ellipsoid(2, 2, 2)),
    "erode --heights mask.tif --border reflect": lambda a: ndimage.grey_erosion(a, structure=MASK * 1.0).clip(0),
    "dilate --window ellipsoid:3x2x1.5": lambda a: ndimage.grey_dilation(a, footprint=ellipsoid(1.5, 2, 3)),
    "dilate --mask mask.tif --no-reflect --border reflect": lambda a: ndimage.maximum_filter(a, footprint=MASK),
    "open --window cross:3 --volume": lambda a: ndimage.grey_opening(a, footprint=CROSS),
    "close --window cross:3x3x3": lambda a: ndimage.grey_closing(a, footprint=CROSS),
    "top-hat --volume": lambda a: ndimage.white_tophat(a, 3),
    "black-hat --window 5 --volume": lambda a: ndimage.black_tophat(a, 5),
    "morphological-gradient --volume --type f32": lambda a: ndimage.morphological_gradient(a, 3),
    "median --window 3x3x5 --region 4x3+2+1": lambda a: ndimage.median_filter(a, (5, 3, 3), **NEAREST)[:, 1:4, 2:6],
    "rank --rank 2 --window ball:1": lambda a: ndimage.rank_filter(a, 2, footprint=CROSS, **NEAREST),
    "percentile --percent 30 --volume": lambda a: ndimage.percentile_filter(a, 30, 3, **NEAREST),
    "distance --sites :20 --volume": distance,
    "distance --sites :20 --spacing 3x2x1 --measure squared": lambda a: distance(a, sampling=(1, 2, 3)) ** 2,
    "distance --sites :20 --volume --signed": lambda a: distance(a) - distance(41 - a),
    "distance --sites :20 --volume --max-distance 0.6": lambda a: np.where(distance(a) > 0.6, np.inf, distance(a)),
    # One flag with three sides speaks for every step but those whose own flags have two.
    "median --window 3x3x3 then distance --sites :100": lambda a: distance(ndimage.median_filter(a, 3, **NEAREST) - 80),
    "minimum --window 5x5 then maximum --volume": lambda a: ndimage.maximum_filter(
        ndimage.minimum_filter(a, (1, 5, 5)), 3
    ),
    "distance --sites :20": lambda a: [distance(page, sampling=1) for page in a],
}


@pytest.mark.parametrize("steps", CASES)
def test_against_scipy(tamis, noise, steps):
    stack = noise((2, 6, 3, 9, 11))
    write_imagej("in.tif", stack, "TZCYX")
    np.save("weights.npy", WEIGHTS)
    tifffile.imwrite("mask.tif", MASK.astype("u1"), photometric="minisblack")
    result = filtered(tamis, steps)
    for time, channel in np.ndindex(2, 3):
        assert_allclose(result[time, :, channel], CASES[steps](stack[time, :, channel] * 1.0), 1e-6, 1e-9)


@pytest.mark.parametrize("axes", ["TCZYX", "TZCYX", "CTZYX", "CZTYX", "ZTCYX", "ZCTYX"])
@pytest.mark.parametrize("flags", [(), ("--max-bytes", "4K")])
def test_channels_and_time_points_stay_apart_in_any_order(tamis, noise, axes, flags):
    stack = noise([{"T": 2, "C": 3, "Z": 7, "Y": 20, "X": 21}[axis] for axis in axes])
    write_ome("in.tif", stack, axes)
    result = filtered(tamis, "maximum --window 1x1x3 then distance --sites :20", *flags)
    assert_allclose(result, each_volume(lambda a: distance(ndimage.maximum_filter1d(a, 3, 0)), stack, axes), 1e-6)
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == axes and 'PhysicalSizeZ="2"' in file.ome_metadata


def write_ome_planes(stack, planes):
    """Declares that z runs fastest, and then says which (z, c) is on each page."""
    data = "".join(f'<TiffData IFD="{page}" FirstZ="{z}" FirstC="{c}"/>' for page, (z, c) in enumerate(planes))
    depth, channels, height, width = stack.shape
    sizes = f'SizeX="{width}" SizeY="{height}" SizeZ="{depth}" SizeC="{channels}" SizeT="1"'
    xml = f'<OME><Image><Pixels DimensionOrder="XYZCT" Type="uint8" {sizes}>{data}</Pixels></Image></OME>'
    pages = np.array([stack[plane] for plane in planes])
    tifffile.imwrite("in.tif", pages, photometric="minisblack", description=xml, metadata=None)


def test_the_places_of_ome_planes_outrank_their_declared_order(tamis, noise):
    stack = noise((5, 2, 6, 7))
    planes = list(np.ndindex(5, 2))
    write_ome_planes(stack, planes)
    tamis("maximum", "--volume", "in.tif", "out.npy")
    assert_array_equal(np.load("out.npy").reshape(stack.shape), ndimage.maximum_filter(stack, (3, 1, 3, 3)))
    write_ome_planes(stack, planes[1:] + planes[:1])
    assert "its OME-XML does not describe" in tamis.refuses("maximum", "--volume", "in.tif", "out.npy")


def test_the_series_of_an_ome_file_stay_apart(tamis, noise):
    def write(*volumes):
        with tifffile.TiffWriter("in.tif", ome=True) as file:
            for volume in volumes:
                file.write(volume, photometric="minisblack", metadata={"axes": "ZYX"} | OME_SPACING)

    stack = noise((2, 5, 6, 7))
    write(*stack)
    tamis("distance", "--sites", ":20", "--volume", "in.tif", "out.tif")
    assert_allclose(tifffile.imread("out.tif", series=1), distance(stack[1]), 1e-6)
    write(stack[0], stack[1, :2])
    assert "stacks of one shape" in tamis.refuses("median", "--volume", "in.tif", "out.tif")


def test_imagej_metadata_carries_over(tamis, noise):
    write_imagej("in.tif", noise((2, 5, 3, 6, 7)), "TZCYX", finterval=7, Labels=[str(page) for page in range(30)])
    filtered(tamis, "median --window 3x3x3")
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        assert after.imagej_metadata == before.imagej_metadata and after.pages[0].resolution == (4, 2)


def test_where_the_spacing_comes_from(tamis, noise):
    volume = noise((5, 8, 9))

    def check(sampling, *flags, path="in.tif"):
        result = filtered(tamis, "distance --sites :20 --volume", *flags, path=path)
        assert_allclose(result, distance(volume, sampling=sampling), 1e-6)

    write_ome("in.tif", volume, spacing=OME_SPACING | {"PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"})
    check(SPACING)
    check(1, "--spacing", 1)
    write_imagej("in.tif", volume, spacing=0.002, zunit="mm")
    check(SPACING)
    plain = {"photometric": "minisblack", "metadata": None, "resolution": (4, 2)}
    tifffile.imwrite("in.tif", volume, description="ImageJ=1.54\nimages=5\nunit=um\nspacing=2\n", **plain)
    check(SPACING)
    tifffile.imwrite("in.tif", volume, resolutionunit="inch", **plain)
    check(1)
    write_ome("in.tif", volume, spacing={})
    check(1)
    np.save("in.npy", volume)
    check(1, path="in.npy")


def test_the_nearest_site(tamis):
    volume = np.ones((5, 6, 7), np.uint8)
    volume[3, 1, 2] = 0
    assert (tamis.filter(volume, "distance", "--volume", "--measure", "nearest") == [2, 1, 3]).all()


def test_distance_by_value(tamis, noise):
    labels = np.kron(noise((3, 4, 4)) % 4, np.ones((2, 3, 5), np.uint8))
    write_imagej("in.tif", labels)
    assert_allclose(filtered(tamis, "distance --by-value --volume"), by_value(labels, SPACING), 1e-6)
    assert_allclose(filtered(tamis, "distance --by-value --spacing 1x3"), [by_value(a, (3, 1)) for a in labels], 1e-6)


def test_a_pixels_channels_stay_apart_and_alpha_is_kept(tamis, noise):
    stack = noise((30, 20, 21, 4))
    tifffile.imwrite("in.tif", stack, photometric="rgb", extrasamples=["unassalpha"])
    result = filtered(tamis, "maximum --volume", *SMALL)
    assert_array_equal(result[..., :3], ndimage.maximum_filter(stack[..., :3], (3, 3, 3, 1)))
    assert_array_equal(result[..., 3], stack[..., 3])


def test_steps_that_need_the_whole_image(tamis, noise):
    stack = noise((5, 2, 6, 7)) // 2
    write_imagej("in.tif", stack, "ZCYX")
    want = ndimage.maximum_filter(stack, (3, 1, 3, 3))
    assert_array_equal(filtered(tamis, "maximum --volume --compare"), np.concatenate([stack, want], -1))
    result = filtered(tamis, "maximum --volume then convert --stretch --type f32")
    assert_allclose(result, (want - want.min()) / np.ptp(want), atol=1e-6)


def test_a_bare_stack_takes_the_axes_of_one_that_it_meets(tamis, noise):
    stack = noise((5, 2, 6, 7))
    np.save("bare.npy", stack.reshape(10, 6, 7))
    write_imagej("dark.tif", np.zeros_like(stack), "ZCYX")
    result = filtered(tamis, "subtract --minus dark.tif then maximum --volume", path="bare.npy")
    assert_array_equal(result, ndimage.maximum_filter(stack, (3, 1, 3, 3)))


@pytest.mark.parametrize(
    "chain",
    [
        "median --window 3x3x3 then top-hat --window ellipsoid:2x2x1 then box --window 2x3x4",
        "box-sum --window 1x3x3 --anchor 0,0,4 --border mirror",
        "minimum --window 3x1x5 --border wrap then box --window 5x5 --border wrap then box --border wrap",
        "box --border reflect,mirror,wrap then maximum --window 1x1x3 --border wrap",
        "box --window 3x3x3 --region 30x40+5+9 --border-value 9",
        "median --window 3x3x5 --as sky then subtract --from input --minus sky then subtract --minus dark.tif",
        "box --from dark.tif --as flat then subtract --from input --minus flat then erode --volume",
        "gradient --measure x,z --as x,z then dilate then where --range 9: --if-true z --if-false input",
        "distance --sites :600 --max-distance 2.1 --signed --volume",
        "scale --factor 1e-4 then median then distance --by-value --max-distance 2 --volume",
    ],
)
@pytest.mark.parametrize("layout", [{"tile": (16, 16), "compression": "zlib"}, {"rowsperstrip": 7}])
def test_parts_give_the_whole_volumes_result(tamis, noise, chain, layout):
    write_ome("in.tif", noise((23, 2, 50, 41), "u2"), "ZCYX", **layout)
    tifffile.imwrite("dark.tif", noise((50, 41)))
    whole = filtered(tamis, chain)
    output = "parts.tif" if "tile" in layout else "parts.npy"
    tamis(*chain.split(), *SMALL, "in.tif", output)
    parts = tifffile.imread(output) if "tile" in layout else np.load(output).reshape(whole.shape)
    assert_array_equal(parts, whole, strict=True)


def test_wrapping_beside_another_border_takes_whole_axes(tamis, noise):
    stack = noise((40, 50, 41))
    write_ome("in.tif", stack, tile=(16, 16))
    for borders, modes in [("wrap,mirror,mirror", ("mirror", "mirror", "wrap")), ("wrap", "wrap")]:
        want = ndimage.minimum_filter(ndimage.maximum_filter(stack, 3, mode=modes), (3, 1, 1))
        assert_array_equal(filtered(tamis, f"maximum --border {borders} then minimum --window 1x1x3", *SMALL), want)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("median --volume page.tif", "page.tif: one page is no volume"),
        ("median --volume --page 2 in.tif", "--page takes one slice"),
        ("median --volume movie.tif", "no Z axis; its pages are T: 5, C: 2"),
        ("median --window disk:2 --volume in.tif", "the flags of median have two axes"),
        ("gaussian --sigma 1x1 --window 3x3x3 in.tif", "--window: this is for 3 axes, but another flag .* for 2"),
        ("median --window 3x3x3x3 in.tif", "expected a size"),
        ("median --window ellipsoid:2x2 in.tif", "three radii"),
        ("median --border wrap,wrap in.tif", "one rule, or three"),
        ("erode --border ignore,ignore,constant in.tif", "ignore"),
        ("median --border wrap,wrap,mirror --border-value 1 in.tif", "only --border constant"),
        ("gradient --measure angle --volume in.tif", "no angle in three dimensions"),
        ("gradient --steepest-channel --volume in.tif", "no --steepest-channel"),
        ("distance --volume flat.tif", "spacing along Z is missing; give --spacing"),
        ("distance --volume odd.tif", "spacing along Z is in 'steps' but along X in 'micron'"),
        ("distance --volume --max-bytes 200 in.tif", "distance needs all slices of a volume at once, which take 210"),
    ],
)
def test_refusals(tamis, noise, command, cause):
    volume = noise((5, 6, 7))
    write_imagej("in.tif", volume)
    write_imagej("page.tif", volume[0], "YX")
    write_imagej("movie.tif", noise((5, 2, 6, 7)), "TCYX")
    write_imagej("odd.tif", volume, zunit="steps")
    write_ome("flat.tif", volume, spacing={"PhysicalSizeX": 1, "PhysicalSizeY": 1})
    assert re.search(cause, tamis.refuses(*command.split(), "out.tif"))
