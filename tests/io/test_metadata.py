"""What is around the pixels, as tifffile, rasterio and Pillow read it back."""

import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin
from rasterio.control import GroundControlPoint
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

NORTH_UP = Affine(30, 0, 4e5, 0, -20, 5e6)
REGION = ("--region", "9x7+5+3")
# Each chain, and the input's pixel at which its result starts.
CHAINS = {
    "median": (0, 0),
    "gaussian --sigma 1 then open then convert --type f32": (0, 0),
    "box --region 9x7+5+3": (5, 3),
    "box --region 14x12+2+1 then median --region 9x7+3+2": (5, 3),
    "convert --channel 0 then distance --region 9x7+5+3": (5, 3),
}


def write_geotiff(bands, **options):
    count, height, width = bands.shape
    options = {"crs": "EPSG:32631", "transform": NORTH_UP} | options
    with rasterio.open("in.tif", "w", "GTiff", width, height, count, dtype=bands.dtype, **options) as file:
        file.write(bands)
    return rasterio.open("in.tif", "r+")


def warning(result):
    (line,) = result.stderr.decode().splitlines()
    return line


def ome_of(path):
    return ElementTree.fromstring(tifffile.tiffcomment(path))


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("transform", [NORTH_UP, Affine(26, 15, 4e5, 10, -17, 5e6)])
def test_georeferencing(tamis, noise, chain, transform):
    write_geotiff(noise((2, 16, 20), "i2"), transform=transform, endianness="big").close()
    assert tamis(*chain.split(), "in.tif", "in.tif").stderr == b""
    with rasterio.open("in.tif") as file:
        assert file.crs == "EPSG:32631"
        a, b, _, d, e, _ = transform[:6]
        x, y = rasterio.transform.xy(transform, *CHAINS[chain][::-1], offset="ul")
        assert file.transform == Affine(a, b, x, d, e, y)


def test_control_points_follow_a_region(tamis, noise):
    points = [GroundControlPoint(row, column, row + 50, column - 7) for row, column in [(0, 0), (9, 1), (4, 15)]]
    write_geotiff(noise((1, 16, 20)), transform=None, gcps=points).close()
    tamis("box", *REGION, "in.tif", "out.tif")
    with rasterio.open("out.tif") as file:
        assert [(p.row + 3, p.col + 5, p.x, p.y) for p in file.gcps[0]] == [(p.row, p.col, p.x, p.y) for p in points]


@pytest.mark.parametrize("interleave", ["band", "pixel"])
def test_bands_keep_their_meaning(tamis, noise, interleave):
    bands = noise((4, 16, 20), "u2")
    with write_geotiff(bands, interleave=interleave) as file:
        file.descriptions, file.scales = ("<blue> & co", "green", "red", "infrared"), (1, 2, 3, 4)
        file.update_tags(3, STATISTICS_MEAN=5, wavelength=665)
    tamis("median", "--window", 1, "in.tif", "out.tif")
    with rasterio.open("in.tif") as old, rasterio.open("out.tif") as new:
        for name in ("descriptions", "scales", "colorinterp", "interleaving"):
            assert getattr(new, name) == getattr(old, name)
        assert new.colorinterp[0] == ColorInterp.gray and new.tags(3) == {"wavelength": "665"}
        assert_array_equal(new.read(), bands)
    for step, scale in [("median", 3), ("laplace", 1)]:
        tamis("convert", "--channel", 2, "then", step, "in.tif", "out.tif")
        with rasterio.open("out.tif") as new:
            assert (new.descriptions, new.scales) == (("red",), (scale,))


def test_overviews_go_and_a_validity_mask_stays(tamis, noise):
    valid = noise((40, 50)) > 99
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), write_geotiff(noise((1, 40, 50))) as file:
        file.write_mask(valid)
        file.build_overviews([2])
    assert warning(tamis("median", *REGION, "in.tif", "out.tif")) == "tamis: warning: out.tif: left out: overviews"
    with rasterio.open("out.tif") as file:
        assert file.overviews(1) == []
        assert_array_equal(file.read_masks(1) > 0, valid[3:10, 5:14])
    Path("out.tif.ovr").touch()
    assert "not updated for the new pixels: out.tif.ovr" in warning(tamis("median", "out.tif", "out.tif"))


@pytest.mark.parametrize("sidecar", ["in.tfw", "in.tifw", "in.wld", "in.tif.aux.xml", "in.tif.msk"])
def test_a_file_beside_the_input_gets_a_warning(tamis, noise, sidecar):
    tifffile.imwrite("in.tif", noise((16, 20)))
    Path(sidecar).touch()
    assert warning(tamis("median", "in.tif", "out.tif")).endswith(f"not read: {sidecar}")
    assert warning(tamis("median", *REGION, "in.tif", "in.tif")).endswith(f"new pixels: {sidecar}")


@pytest.mark.parametrize("compress", ["none", "deflate"])
def test_sparse_tiles_are_nodata(tamis, compress):
    bands = np.full((2, 32, 48), -9, "f4")
    bands[:, 16:, :16] = 5
    options = {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True, "compress": compress}
    write_geotiff(bands, nodata=-9, **options).close()
    assert 0 in tifffile.TiffFile("in.tif").pages[0].databytecounts
    assert_array_equal(tamis.decode("in.tif"), np.moveaxis(bands, 0, -1))


def test_what_a_format_cannot_hold_gets_one_line(tamis, noise):
    write_geotiff(noise((1, 8, 8)), nodata=0).close()
    Path("again.tif").write_bytes(Path("in.tif").read_bytes())
    line = warning(tamis("convert", "--format", "png", "in.tif", "again.tif", "out/"))
    assert line == "tamis: warning: out/again.png and 1 more: left out: georeferencing, nodata"


def test_unknown_tags_pass_through(tamis, noise):
    tags = [(65000, "d", 2, (0.1, -3)), (65001, "2i", 1, (-1, 3)), (65002, "s", 0, "text")]
    with tifffile.TiffWriter("in.tif", byteorder=">", bigtiff=True) as file:
        for name in ("first", "second"):
            file.write(noise((8, 9)), extratags=[*tags, (285, "s", 0, name)], metadata=None)
    for flags, names in [((), ["first", "second"]), (("--page", 1), ["second"])]:
        tamis("median", *flags, "in.tif", "out.tif")
        with tifffile.TiffFile("out.tif") as file:
            assert file.is_bigtiff and [page.tags.valueof(285) for page in file.pages] == names
            assert [file.pages[-1].tags.valueof(code) for code, *_ in tags] == [value for *_, value in tags]


def write_ome(stack):
    planes = {"PositionX": [100.0] * 6, "DeltaT": list(range(6))}
    channels = {"Name": ["DAPI <&>", "GFP"]}
    metadata = {"axes": "ZCYX", "PhysicalSizeX": 0.25, "PhysicalSizeZ": 2.0, "Channel": channels, "Plane": planes}
    tifffile.imwrite("in.ome.tif", stack, metadata=metadata)


@pytest.mark.parametrize("chain", CHAINS)
def test_ome(tamis, noise, chain):
    write_ome(noise((3, 2, 16, 20), "u2"))
    tamis(*chain.split(), "in.ome.tif", "out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        series, page = file.series[0], file.pages[0]
        assert (series.kind, series.axes, series.shape) == ("ome", "ZCYX", (3, 2, *page.shape))
    pixels = ome_of("out.ome.tif").find(".//{*}Pixels")
    assert (pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeZ")) == ("0.25", "2.0")
    assert pixels.get("Type") == {"uint16": "uint16", "float32": "float"}[page.dtype.name]
    assert [channel.get("Name") for channel in pixels.findall("{*}Channel")] == ["DAPI <&>", "GFP"]
    assert float(pixels.find("{*}Plane").get("PositionX")) == 100 + 0.25 * CHAINS[chain][0]


def test_one_page_of_an_ome_stack(tamis, noise):
    stack = noise((3, 2, 16, 20), "u2")
    write_ome(stack)
    tamis("convert", "--page", 3, "in.ome.tif", "out.ome.tif")
    assert_array_equal(tifffile.imread("out.ome.tif"), stack[1, 1])
    pixels = ome_of("out.ome.tif").find(".//{*}Pixels")
    assert [pixels.get(name) for name in ("SizeZ", "SizeC", "PhysicalSizeX")] == ["1", "1", "0.25"]
    assert [channel.get("Name") for channel in pixels.findall("{*}Channel")] == ["GFP"]
    assert [(plane.get("DeltaT"), plane.get("TheZ")) for plane in pixels.findall("{*}Plane")] == [("3", "0")]
    assert "OME-XML" in warning(tamis("convert", "--type", "f16", "in.ome.tif", "out.tif"))


def test_a_set_of_ome_files_never_points_at_unfiltered_planes(tamis, noise):
    stack = noise((2, 3, 8, 9))
    Path("set").mkdir()
    data = "".join(
        f'<TiffData FirstC="{c}" PlaneCount="3"><UUID FileName="{c}.ome.tif">urn:uuid:{c}</UUID></TiffData>'
        for c in range(2)
    )
    for c in range(2):
        xml = (
            f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{c}"><Image ID="Image:0">'
            '<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" SizeX="9" SizeY="8" SizeZ="3" SizeC="2" '
            f'SizeT="1">{data}</Pixels></Image></OME>'
        )
        tifffile.imwrite(f"set/{c}.ome.tif", stack[c], description=xml, photometric="minisblack", metadata=None)
    invert = ("scale", "--factor", -1, "--offset", 255)
    tamis(*invert, "set", "out/")
    assert_array_equal(tifffile.imread("out/0.ome.tif"), ~stack)
    tamis(*invert, "set/1.ome.tif", "set/alone.ome.tif")
    assert_array_equal(tifffile.imread("set/alone.ome.tif"), ~stack[1])


LUTS = [np.outer(on, np.arange(256)).astype(np.uint8) for on in ((0, 1, 1), (1, 0, 1))]
LABELS = [f"µ{number}" for number in range(6)]


def write_imagej(stack, **options):
    metadata = {"axes": "ZCYX", "unit": "cm", "spacing": 2, "LUTs": LUTS, "Labels": LABELS, "Ranges": (1, 2, 3, 4)}
    resolution = {"resolution": ((10, 3), (10, 1)), "resolutionunit": "centimeter"}
    tifffile.imwrite("in.tif", stack, imagej=True, metadata=metadata, **resolution, **options)


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("byteorder", "<>")
def test_imagej(tamis, noise, chain, byteorder):
    write_imagej(noise((3, 2, 16, 20), "u2"), byteorder=byteorder)
    tamis(*chain.split(), "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        said, tags = file.imagej_metadata, file.pages[0].tags
        assert (file.series[0].axes, said["unit"], said["spacing"], said["Labels"]) == ("ZCYX", "cm", 2, LABELS)
        assert (tags.valueof("XResolution"), tags.valueof("ResolutionUnit")) == ((10, 3), 3)
        assert (-said.get("xorigin", 0), -said.get("yorigin", 0)) == CHAINS[chain]
        assert said.get("Ranges") == (None if "distance" in chain else (1, 2, 3, 4))
        assert_array_equal(said["LUTs"], LUTS)
        assert file.pages[0].predictor == 1


@pytest.mark.parametrize("truncate", [False, True])
def test_one_page_of_an_imagej_stack(tamis, noise, truncate):
    stack = noise((3, 2, 16, 20), "u2")
    write_imagej(stack, truncate=truncate)
    tamis("convert", "--page", 3, "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        said = file.imagej_metadata
        # Only some versions of tifffile give a lone label or table in a list.
        assert (said["unit"], np.squeeze(said["Labels"]).item(), said["min"], said["max"]) == ("cm", "µ3", 3, 4)
        assert file.pages[0].tags.valueof("XResolution") == (10, 3)
        assert_array_equal(np.squeeze(said["LUTs"]), LUTS[1])
        assert_array_equal(file.asarray(), stack[1, 1])


def test_an_uncompressed_imagej_stack_adjoins(tamis, noise):
    stack = noise((3, 2, 300, 301), "u2")
    write_imagej(stack)
    tamis("convert", "--compression", 0, "--max-bytes", "1M", "in.tif", "out.tif")
    assert_array_equal(tifffile.memmap("out.tif"), stack)


@pytest.mark.parametrize("planar", [False, True])
def test_tifffiles_shape(tamis, noise, planar):
    axes, shape = ("TZSYX", (2, 2, 3, 16, 20)) if planar else ("TZYXS", (2, 2, 16, 20, 3))
    layout = {"photometric": "rgb", "planarconfig": "separate" if planar else "contig"}
    tifffile.imwrite("in.tif", noise(shape), metadata={"axes": axes, "note": {"shape": 'a "b" µ'}}, **layout)
    sizes = {"T": 2, "Z": 2, "Y": 7, "X": 9, "S": 3}
    for flags, want in [((), axes), (("--page", 1), axes[2:]), (("then", "convert", "--colour", "grey"), "TZYX")]:
        tamis("box", *REGION, *flags, "in.tif", "out.tif")
        with tifffile.TiffFile("out.tif") as file:
            assert (file.series[0].axes, file.series[0].shape) == (want, tuple(sizes[axis] for axis in want))
            assert file.shaped_metadata[0]["note"] == {"shape": 'a "b" µ'}


@pytest.mark.parametrize("writer", ["tifffile", "ImageJ", "MetaMorph"])
def test_a_stack_behind_one_directory(tamis, noise, writer):
    stack = noise((5, 6, 8), "u2")
    if writer == "MetaMorph":
        tifffile.imwrite("in.tif", stack[0], metadata=None, extratags=[(33629, "2I", 5, (1,) * 10)])
        with open("in.tif", "ab") as file:
            file.write(stack[1:].tobytes())
    else:
        tifffile.imwrite("in.tif", stack, imagej=writer == "ImageJ", truncate=True, byteorder=">")
    tamis("convert", "in.tif", "out.tif")
    assert len(tifffile.TiffFile("out.tif").pages) == 5
    assert_array_equal(tifffile.imread("out.tif"), stack)
    assert_array_equal(tamis.decode("in.tif", "--page", 3), stack[3])
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-1])
    assert "stands for 5 images, but the file is truncated" in tamis.refuses("convert", "in.tif", "out.tif")


@pytest.mark.parametrize("table", [{"colormap": LUTS[0].astype("u2") * 257}, {"photometric": "miniswhite"}])
def test_imagejs_tables_only_show_the_data(tamis, table):
    tifffile.imwrite("in.tif", np.uint8([[0, 0, 255, 0, 2]]), description="ImageJ=1.54f\n", metadata=None, **table)
    tamis("dilate", "--window", "3x1", "in.tif", "out.tif")
    old, new = (tifffile.TiffFile(name).pages[0] for name in ("in.tif", "out.tif"))
    assert new.asarray().tolist() == [[0, 255, 255, 255, 2]] and new.photometric == old.photometric
    assert_array_equal(new.colormap, old.colormap)
    assert tamis.decode("in.tif", "--palette", "expand")[0, 4].tolist() in ([0, 2, 2], 253)


@pytest.mark.parametrize("source", ["in.png", "in.tif"])
@pytest.mark.parametrize("target", ["out.png", "out.tif"])
def test_a_class_mask_keeps_its_palette(tamis, source, target):
    colours = [0, 0, 0, 128, 0, 0, 0, 128, 0, 0, 0, 128]
    mask = Image.frombytes("P", (3, 1), bytes([1, 2, 3]))
    mask.putpalette(colours)
    mask.save(source)
    assert tamis("maximum", "--palette", "keep", source, target).stderr == b""
    result = Image.open(target)
    assert (np.asarray(result).tolist(), result.getpalette()[:12]) == ([[2, 3, 3]], colours)
    assert "--palette keep" in warning(tamis("median", source, target))


def test_a_palette_keeps_its_transparency(tamis):
    mask = Image.frombytes("P", (2, 1), bytes([0, 1]))
    mask.putpalette([1, 2, 3, 4, 5, 6])
    mask.save("in.png", transparency=b"\xff\x80")
    tamis("scale", "--factor", 9, "--palette", "keep", "in.png", "out.png")
    assert np.asarray(Image.open("out.png")).tolist() == [[0, 9]]
    entries = Image.open("out.png").resize((10, 1))
    entries.putdata(range(10))
    colours = np.asarray(entries.convert("RGBA"))[0].tolist()
    assert colours == [[1, 2, 3, 255], [4, 5, 6, 128]] + [[0, 0, 0, 255]] * 8
    assert "transparency" in warning(tamis("convert", "--palette", "keep", "in.png", "out.tif"))


def test_a_palette_on_a_smaller_scale(tamis):
    tifffile.imwrite("in.tif", np.uint8([[0, 200]]), colormap=LUTS[0].astype("u2"))
    assert tamis.decode("in.tif").tolist() == [[[0, 0, 0], [0, 200, 200]]]


XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><a tiff:Orientation="6" b="&lt;"/></x:xmpmeta>'


@pytest.mark.parametrize("source", ["in.jpg", "in.png"])
@pytest.mark.parametrize("target", ["out.jpg", "out.png", "out.tif"])
def test_exif_and_xmp(tamis, noise, source, target):
    exif = Image.Exif()
    exif.update({274: 6, 306: "2020:01:02 03:04:05", 33432: "A notice"})
    exif.get_ifd(34665).update({33434: 0.004, 40962: 20, 40963: 16})
    exif.get_ifd(34853).update({1: "N", 2: (48.0, 51.0, 30.5)})
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    Image.fromarray(noise((16, 20, 3))).save(source, exif=exif, xmp=XMP, pnginfo=text)
    assert tamis("median", *REGION, source, target).stderr == b""
    tamis("convert", target, "back.jpg")
    for name in (target, "back.jpg"):
        image = Image.open(name)
        kept = image.getexif()
        assert (kept[274], kept[306], kept[33432]) == (1, exif[306], "A notice")
        assert kept.get_ifd(34665) == {33434: 0.004, 40962: 9, 40963: 7}
        assert kept.get_ifd(34853) == {1: "N", 2: (48.0, 51.0, 30.5)}
        assert image.info["xmp"] == XMP.replace(b'"6"', b'"1"')


def test_a_cameras_notes_keep_their_place_and_its_thumbnail_goes(tamis, noise):
    def directory(*entries, link=0):
        return struct.pack(">H", len(entries)) + b"".join(struct.pack(">HHII", *e) for e in entries) + link.to_bytes(4)

    block = b"MM\0*\0\0\0\x08" + directory((34665, 4, 1, 26), link=44) + directory((37500, 7, 10, 100))
    block = (block + directory((513, 4, 1, 110), (514, 4, 1, 9))).ljust(100, b"\0") + b"own notes.thumbnail"
    Image.fromarray(noise((8, 8))).save("in.jpg", exif=b"Exif\0\0" + block)
    tamis("median", "in.jpg", "out.jpg")
    kept = Image.open("out.jpg").info["exif"][6:]
    assert kept.startswith(b"MM") and kept.index(b"own notes.") == 100 and b"thumbnail" not in kept
    assert Image.open("out.jpg").getexif().get_ifd(34665) == {37500: b"own notes."}
    assert "the camera's own notes" in warning(tamis("median", "in.jpg", "out.tif"))
    Image.fromarray(noise((8, 8))).save("in.jpg", exif=b"Exif\0\0" + block.replace(b"own notes.", b"FUJIFILM.."))
    assert tamis("median", "in.jpg", "out.tif").stderr == b"" and b"FUJIFILM.." in Path("out.tif").read_bytes()


@pytest.mark.parametrize("compressed", [False, True])
def test_xmp_loses_its_thumbnail_and_follows_the_size(tamis, noise, compressed):
    packet = '<x tiff:ImageWidth="20">{}<exif:PixelYDimension>16</exif:PixelYDimension></x>'
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.format("<xmp:Thumbnails>old</xmp:Thumbnails>"), zip=compressed)
    Image.fromarray(noise((16, 20))).save("in.png", pnginfo=text)
    tamis("median", *REGION, "in.png", "out.png")
    assert Image.open("out.png").info["xmp"].decode() == packet.format("").replace("20", "9").replace("16", "7")


def test_data_after_a_jpeg_is_named(tamis, noise):
    Image.fromarray(noise((8, 8))).save("in.jpg")
    picture = Path("in.jpg").read_bytes()
    Path("in.jpg").write_bytes(picture + bytes(99))
    assert tamis("median", "in.jpg", "out.jpg").stderr == b""
    Path("in.jpg").write_bytes(picture + b"\0\0\0\x18ftypmp42")
    assert "data after the picture" in warning(tamis("median", "in.jpg", "out.jpg"))


def test_png_chunks_stay_while_they_hold(tamis, noise):
    chunks = {
        b"sCAL": b"\x012\x003",
        b"pCAL": b"t" + bytes(8) + b"\xff\0\2K\x000\x001",
        b"oFFs": bytes(9),
        b"prVT": b"?",
    }
    Image.fromarray(noise((16, 20))).save("in.png")
    plain = Path("in.png").read_bytes()
    added = b"".join(len(b).to_bytes(4) + n + b + zlib.crc32(n + b).to_bytes(4) for n, b in chunks.items())
    Path("in.png").write_bytes(plain[:33] + added + plain[33:])
    for words, gone in [(["median"], "prVT"), (["median", *REGION], "oFFs prVT"), (["laplace"], "pCAL prVT")]:
        said = warning(tamis(*words, "in.png", "out.png"))
        for name, data in chunks.items():
            assert (name.decode() in said) == (name.decode() in gone) != (name + data in Path("out.png").read_bytes())


def test_a_page_takes_the_keys_of_its_own_series(tamis, noise):
    with tifffile.TiffWriter("in.btf") as file:
        for name in "ab":
            file.write(noise((2, 16, 20)), metadata={"stain": name})
    tamis("median", "--page", 3, "in.btf", "out.btf")
    assert tifffile.TiffFile("out.btf").shaped_metadata[0]["stain"] == "b"


def test_an_old_shape_goes_when_it_is_wrong(tamis, noise):
    tifffile.imwrite("in.tif", noise((2, 16, 20)), description="shape=(2,16,20)", metadata=None)
    tamis("median", *REGION, "in.tif", "out.tif")
    assert tifffile.imread("out.tif").shape == (2, 7, 9)


def test_bits_are_compressed_only_on_request(tamis, noise):
    tifffile.imwrite("in.tif", noise((16, 20)) > 99)
    for flags, compression in [((), 1), (("--compression", 3), 8)]:
        tamis("dilate", *flags, "in.tif", "out.tif")
        page = tifffile.TiffFile("out.tif").pages[0]
        assert (page.bitspersample, page.compression) == (1, compression)


def test_comments_stay_in_their_own_format(tamis, noise):
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "A <title>", zip=True)
    Image.fromarray(noise((8, 8))).save("in.png", pnginfo=text)
    Image.fromarray(noise((8, 8))).save("in.jpg", comment="A comment")
    tamis("median", "in.png", "in.jpg", "out/")
    assert Image.open("out/in.png").text == {"Title": "A <title>"}
    assert Image.open("out/in.jpg").info["comment"] == b"A comment"
    assert "comments" in warning(tamis("median", "in.png", "out.jpg"))


def test_info(tamis, noise):
    def axes(*arguments):
        return [line.strip() for line in tamis("info", *arguments).stdout.decode().splitlines()[1:]]

    write_ome(noise((3, 2, 16, 20), "u2"))
    assert axes("in.ome.tif") == ["Z: 3, every 2 µm", "C: 2", "Y: 16", "X: 20, every 0.25 µm", "metadata: OME-XML"]
    assert axes("--page", 1, "in.ome.tif")[:2] == ["Y: 16", "X: 20, every 0.25 µm"]
    write_imagej(noise((3, 2, 16, 20), "u2"))
    assert axes("in.tif")[:4] == ["Z: 3, every 2 cm", "C: 2", "Y: 16, every 0.1 cm", "X: 20, every 0.3 cm"]
    write_geotiff(noise((2, 16, 20), "i2"), nodata=-5).close()
    assert axes("in.tif")[:4] == ["Y: 16, every 20 m", "X: 20, every 30 m", "S: 2", "nodata: -5"]
    assert tamis("info", "in.tif").stdout.startswith(b"in.tif: TIFF, i16\n")
    assert "missing.tif: cannot read" in tamis.refuses("info", "missing.tif")


def test_public_scientific_files(tamis, test_data):
    tamis("median", "--window", 1, test_data / "science", "out/")
    for path in (test_data / "science").iterdir():
        with tifffile.TiffFile(path) as old, tifffile.TiffFile(f"out/{path.name}") as new:
            assert new.series[0].axes == old.series[0].axes
            assert_array_equal(new.asarray(), old.asarray())
            np.testing.assert_equal(new.imagej_metadata, old.imagej_metadata)
            assert new.pages[0].tags.valueof("XResolution") == old.pages[0].tags.valueof("XResolution")
        with rasterio.open(path) as old, rasterio.open(f"out/{path.name}") as new:
            for name in ("crs", "transform", "nodata", "colorinterp"):
                assert getattr(new, name) == getattr(old, name), path.name
            assert_array_equal(new.dataset_mask(), old.dataset_mask())
