"""Each format against an independent reader or writer."""

import io
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms, ImageOps

REFUSED = {
    "32x32x8_dnl.jpg": "DNL",
    "shapes_multi_color.tif": "--page chooses one",
    "shapes_multi_size.tif": "--page chooses one",
}


def read_tiff_page(page):
    samples = page.asarray()
    if page.photometric.name == "PALETTE":
        return np.moveaxis(page.colormap[:, samples], 0, -1)
    if page.planarconfig == 2:
        return np.moveaxis(samples, 0, -1)
    spread = page.samplesperpixel == 1 and page.bitspersample in (1, 2, 4)
    return samples * (255 // (2**page.bitspersample - 1)) if spread else samples


def read_elsewhere(path):
    if path.suffix == ".png":
        return imagecodecs.png_decode(path.read_bytes())
    if path.suffix == ".jpg":
        return np.asarray(ImageOps.exif_transpose(Image.open(path)))
    with tifffile.TiffFile(path) as file:
        pages = [read_tiff_page(page) for page in file.pages]
    return pages[0] if len(pages) == 1 else np.stack(pages)


@pytest.mark.parametrize("folder", ["png", "jpeg", "tiff"])
def test_public_test_files_decode_as_elsewhere_and_survive_a_tiff(tamis, test_data, folder):
    files = test_data / "files" / folder
    complaints = tamis.run("convert", "--format", "npy", files, "npy/").stderr.decode()
    tamis.run("convert", "--format", "tif", files, "tif/")
    tamis("convert", "--format", "npy", "tif", "again/")
    for path in sorted(files.iterdir()):
        if path.name in REFUSED:
            assert any(path.name in line and REFUSED[path.name] in line for line in complaints.splitlines())
            continue
        for output in ("npy", "again"):
            assert_array_equal(np.load(f"{output}/{path.stem}.npy"), read_elsewhere(path), err_msg=path.name)


def test_one_page_of_a_mixed_tiff(tamis, test_data):
    path = test_data / "files/tiff/shapes_multi_color.tif"
    with tifffile.TiffFile(path) as file:
        for number, page in enumerate(file.pages):
            assert_array_equal(tamis.decode(path, "--page", number), read_tiff_page(page))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "layout",
    [{}, {"bigtiff": True, "byteorder": ">", "compression": "zlib"}, {"tile": (16, 32), "planarconfig": "separate"}],
)
def test_tiff_stacks(tamis, noise, dtype, layout):
    stack = noise((2, 21, 37, 3), dtype)
    tifffile.imwrite("in.tif", np.moveaxis(stack, 3, 1) if "tile" in layout else stack, photometric="rgb", **layout)
    tamis("convert", "in.tif", "out.tif")
    result = tifffile.imread("out.tif")
    assert result.dtype == stack.dtype
    assert_array_equal(result, stack)


@pytest.mark.parametrize("options", [{"compression": "group4"}, {"tiffinfo": {262: 0}}, {}])
def test_bilevel_scans_stay_bilevel(tamis, noise, options):
    scan = noise((20, 35)) > 127
    Image.fromarray(scan).save("in.tif", **options)
    assert_array_equal(tamis.decode("in.tif"), np.asarray(Image.open("in.tif")) * 255)
    for output in ("out.tif", "out.png"):
        tamis("median", "in.tif", output)
        assert Image.open(output).mode == "1"
    tamis("box", "in.tif", "out.png")
    assert Image.open("out.png").mode == "L"


def jpeg_with(change):
    file = io.BytesIO()
    Image.fromarray(np.arange(768, dtype=np.uint8).reshape(16, 16, 3)).save(file, "JPEG", icc_profile=bytes(200))
    Path("in.jpg").write_bytes(change(file.getvalue()))
    return np.asarray(Image.open(file))


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\x11\0\x3f\0", b"\x11\0\0\0"),
        lambda data: data.replace(b"ICC_PROFILE\0\1\1", b"ICC_PROFILE\0\0\1"),
        lambda data: data.replace(b"\xff\xda", b"stray\xff\xda"),
        lambda data: data[:-2] + bytes(40) + data[-2:],
    ],
)
def test_a_jpegs_harmless_flaws(tamis, change):
    want = jpeg_with(change)
    assert_array_equal(tamis.decode("in.jpg"), want)


def test_bytes_left_over_in_a_jpegs_scan_are_damage(tamis):
    jpeg_with(lambda data: data[:-2] + b"left over" * 4 + data[-2:])
    assert "extraneous" in tamis.refuses("convert", "in.jpg", "out.npy")


def test_a_wrong_checksum_on_a_pngs_comment(tamis, noise):
    image = noise((4, 5))
    data = imagecodecs.png_encode(image)
    Path("in.png").write_bytes(data[:33] + b"\0\0\0\3tEXta\0b\0\0\0\0" + data[33:])
    assert_array_equal(tamis.decode("in.png"), image)


def test_a_padded_last_strip(tamis, noise):
    image = np.tile(noise((1, 50)), (8, 1))
    tifffile.imwrite("in.tif", image, rowsperstrip=4, compression="zlib", metadata=None)
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        file.pages[0].tags["ImageLength"].overwrite(7)
    assert_array_equal(tamis.decode("in.tif"), image[:7])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["in.png", "in.jpg", "in.tif"])
def test_orientation(tamis, noise, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(noise((5, 8, 3))).save(name, exif=exif)
    assert_array_equal(tamis.decode(name), ImageOps.exif_transpose(Image.open(name)))


@pytest.mark.parametrize("source", ["in.png", "in.jpg", "in.tif"])
@pytest.mark.parametrize("target", ["out.png", "out.jpg", "out.tif"])
def test_resolution_and_profile_survive(tamis, noise, source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(noise((5, 8, 3))).save(source, dpi=(300, 150), icc_profile=profile)
    tamis("median", source, target)
    info = Image.open(target).info
    assert info["icc_profile"] == profile
    assert [float(value) for value in info["dpi"]] == pytest.approx([300, 150], abs=0.02)


def test_png_gamma_survives(tamis, test_data):
    tamis("median", test_data / "files/png/g03n2c08.png", "out.png")
    assert Image.open("out.png").info["gamma"] == pytest.approx(0.35)


@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_and_16_bits_survive(tamis, noise, channels):
    image = noise((6, 7, channels), "u2")
    Path("in.png").write_bytes(imagecodecs.png_encode(image))
    tamis("convert", "in.png", "between.tif")
    assert tifffile.TiffFile("between.tif").pages[0].extrasamples == (2,)
    tamis("convert", "between.tif", "out.png")
    assert_array_equal(read_elsewhere(Path("out.png")), image)


def test_cmyk(tamis):
    Image.new("CMYK", (16, 16), (0, 255, 0, 51)).save("in.tif")
    tamis("convert", "in.tif", "out.jpg")
    assert Image.open("out.jpg").getpixel((3, 3)) == (0, 255, 0, 51)
    assert "--colour rgb" in tamis.refuses("convert", "in.tif", "out.png")
    assert tamis.decode("in.tif", "--colour", "rgb")[0, 0].tolist() == [204, 0, 204]


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">u2", "<i2", ">i4", "u4", "i8", ">u8", "f2", ">f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_npy(tamis, noise, dtype, order):
    array = noise((2, 5, 7, 3)) > 127 if dtype == "?" else noise((2, 5, 7, 3), dtype)
    np.save("in.npy", np.asarray(array, order=order))
    assert_array_equal(tamis.decode("in.npy"), array)


def test_npy_with_three_long_axes_is_not_guessed(tamis, noise):
    np.save("in.npy", noise((6, 7, 8)))
    assert "--axes" in tamis.refuses("convert", "in.npy", "out.tif")
    for axes, pages in (("nhw", 6), ("hwc", 1)):
        tamis("convert", "--axes", axes, "in.npy", "out.tif")
        assert len(tifffile.TiffFile("out.tif").pages) == pages


@pytest.mark.parametrize(
    ("data", "samples"),
    [
        (b"P1 3 1 01 0", [[255, 0, 255]]),
        (b"P4\n3 2\n\x40\xa0", [[255, 0, 255], [0, 255, 0]]),
        (b"P2 # note\r\n2 1\r\n1000\r\n7 1000\r\n", [[7, 1000]]),
        (b"P3\n1 1\n255\n1 2 3", [[[1, 2, 3]]]),
        (b"P5\n2 1\n255\n\n ", [[10, 32]]),
        (b"P5\r\n2 1\r\n255\r\nAB", [[65, 66]]),
        (b"P5 1 1 4095 \x0f\x01", [[3841]]),
        (b"Pf\n1 2\n1.0\n\x3f\x80\0\0\x40\0\0\0", [[2], [1]]),
    ],
)
def test_pnm_forms(tamis, data, samples):
    Path("in.pnm").write_bytes(data)
    assert tamis.decode("in.pnm").tolist() == samples


@pytest.mark.parametrize(("shape", "dtype"), [((4, 5), "u1"), ((4, 5, 3), "u1"), ((4, 5), "u2"), ((4, 5), "f4")])
def test_pnm_is_read_by_pillow(tamis, noise, shape, dtype):
    image = noise(shape, dtype)
    np.save("in.npy", image)
    tamis("convert", "in.npy", "out.pnm")
    assert_array_equal(Image.open("out.pnm"), image)
    assert_array_equal(tamis.decode("out.pnm"), image)


def test_pgm_keeps_its_maximum(tamis):
    assert tamis("convert", "-", "-", input=b"P5 1 1 100 A").stdout == b"P5\n1 1\n100\nA"


def test_raw(tamis, noise):
    image = noise((4, 5, 3), "i2")
    image.tofile("in.raw")
    assert_array_equal(tamis.decode("in.raw", "--raw", "5x4x3:i16"), image)
    assert tamis("convert", "--raw", "5x4x3:i16", "in.raw", "-").stdout == image.tobytes()
    assert "120 bytes" in tamis.refuses("convert", "--raw", "5x4:i16", "in.raw", "out.npy")
    assert "--raw" in tamis.refuses("convert", "in.raw", "out.npy")


@pytest.mark.parametrize("dtype", ["u4", "i8", "u8"])
@pytest.mark.parametrize("byteorder", "<>")
def test_wide_integers_as_stored(tamis, dtype, byteorder):
    limits = np.iinfo(dtype)
    image = np.random.default_rng(1).integers(limits.min, limits.max, (2, 5, 7, 3), dtype)
    np.save("in.npy", np.asfortranarray(image, byteorder + dtype))
    tifffile.imwrite("in.tif", np.moveaxis(image, 3, 1), byteorder=byteorder, photometric="rgb", planarconfig=2)
    for name in ("in.npy", "in.tif"):
        assert_array_equal(tamis.decode(name, "--stored-types"), image, strict=True)
        tamis("convert", "--stored-types", name, "out.tif")
        assert_array_equal(tifffile.imread("out.tif"), image, strict=True)
    assert "PNG cannot hold" in tamis.refuses("convert", "--stored-types", "in.tif", "out.png")


@pytest.mark.parametrize("name", ["bits.png", "bits.tif", "bits.pbm"])
@pytest.mark.parametrize("width", [1, 8, 19])
def test_bits_as_stored(tamis, noise, name, width):
    mask = noise((6, width)) > 127
    Image.fromarray(mask).save(name)
    assert_array_equal(tamis.decode(name), mask * np.uint8(255), strict=True)
    assert tamis.decode(name, "--stored-types").tobytes() == mask.tobytes()
    tamis("convert", "--stored-types", "decoded.npy", "out" + name)
    assert_array_equal(np.asarray(Image.open("out" + name)), mask, strict=True)


def test_a_pbm_is_padded_with_zeros(tamis):
    assert tamis("convert", "--stored-types", "-", "-", input=b"P1 3 2 010 101").stdout == b"P4\n3 2\n\x40\xa0"


def test_bools_in_channels(tamis, noise):
    masks = noise((2, 5, 7, 3)) > 127
    np.save("in.npy", masks)
    tamis("convert", "--stored-types", "in.npy", "out.tif")
    assert_array_equal(tamis.decode("out.tif", "--stored-types"), masks, strict=True)
    for name in ("out.png", "out.pbm", "out.jpg"):
        assert "cannot hold bool" in tamis.refuses("convert", "--stored-types", "--page", 0, "in.npy", name)


def test_any_byte_but_zero_is_true(tamis):
    samples = np.uint8([[0, 1, 2, 255]])
    samples.tofile("in.raw")
    np.save("in.npy", samples.view(bool))
    for got in (tamis.decode("in.raw", "--raw", "4x1:bool"), tamis.decode("in.npy", "--stored-types")):
        assert got.dtype == bool and got.view(np.uint8).tolist() == [[0, 1, 1, 1]]


@pytest.mark.parametrize("name", ["in.png", "in.tif"])
@pytest.mark.parametrize("colours", [2, 4, 200])
def test_a_palettes_indices_as_stored(tamis, noise, name, colours):
    labels, palette = noise((6, 11)) % colours, noise((colours, 3))
    picture = Image.fromarray(labels)
    picture.putpalette(palette.tobytes())
    picture.save(name)
    assert_array_equal(tamis.decode(name), palette[labels])
    assert_array_equal(tamis.decode(name, "--stored-types"), labels, strict=True)
