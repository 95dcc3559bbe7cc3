"""Files that are filtered in parts give the whole image's result, in memory that does not grow with them."""

import itertools
import os
import resource
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

SMALL = ("--max-bytes", "48K")
CHAINS = [
    "median --window 5 then top-hat --window disk:3 then box --window 4x7",
    "box-sum --window 3x9 --anchor 0,11 --border mirror",
    "minimum --window 9x1 --anchor -2,3 --border reflect then box --border-value 9",
    "median --border wrap then box --window 7 --border wrap",
    "box --region 170x150+20+9 --border mirror then maximum --window 5 --region 160x140+10+1",
    "median --window 7 --as sky then subtract --from input --minus sky --type i16 then subtract --minus dark.tif",
    "gradient --measure x,y --as dx,dy then dilate then where --range 9: --if-true dy --if-false input",
    "guided --window 4 --epsilon 1e8 --guide dark.tif --type f32 then local-threshold --window 9 --offset 99.5",
    "bilateral --sigma-space 2 --sigma-range 9000 then harris --type f64",
    "distance --sites :600 --max-distance 4.5 --signed",
    "median --nodata 7 then box then convert --offset 3",
]


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("layout", [{"tile": (16, 32), "compression": "zlib"}, {"rowsperstrip": 7}])
def test_parts_give_the_whole_images_result(tamis, noise, chain, layout):
    stack = noise((2, 181, 301), "u2")
    stack[:, 60:90, 100:140] = 7
    tifffile.imwrite("in.tif", stack, **layout)
    tifffile.imwrite("dark.tif", noise((181, 301)), tile=(32, 16))
    tamis(*chain.split(), "in.tif", "whole.npy")
    output = "parts.tif" if "tile" in layout else "parts.npy"
    tamis(*chain.split(), *SMALL, "in.tif", output)
    parts = tifffile.imread(output) if "tile" in layout else np.load(output)
    assert_array_equal(parts, np.load("whole.npy"), strict=True)


@pytest.mark.parametrize("compression", [0, 1])
@pytest.mark.parametrize(
    "layout", [{"planarconfig": "separate", "tile": (32, 16)}, {"compression": "lzw", "rowsperstrip": 11}, {}]
)
def test_layouts(tamis, noise, layout, compression):
    image = noise((150, 211, 3), "f4")
    stored = np.moveaxis(image, 2, 0) if "tile" in layout else image
    tifffile.imwrite("in.tif", stored, photometric="minisblack", byteorder=">", **{"planarconfig": "contig"} | layout)
    tamis("gaussian", "--sigma", 1, "--compression", compression, "--max-bytes", "100K", "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].is_tiled == ("tile" in layout)
        result = np.moveaxis(file.asarray(), 0, 2) if "tile" in layout else file.asarray()
    assert_allclose(result, tamis.filter(image, "gaussian", "--sigma", 1), atol=1e-6)


def test_npy_and_raw(tamis, noise):
    image = noise((300, 200, 2), "i2")
    want = tamis.filter(image, "median")
    assert_array_equal(tamis.filter(image.astype(">i2"), "median", *SMALL), want)
    assert tamis("median", *SMALL, "--raw", "200x300x2:i16", "-", "-", input=image.tobytes()).stdout == want.tobytes()


def test_an_odd_depth_is_kept_if_every_part_fits_it(tamis, noise):
    image = noise((400, 300), "u2") >> 5
    image[-1, -1] = 4095
    tamis("convert", "-", "in.tif", input=b"P5 300 400 4095 " + image.astype(">u2").tobytes())
    for offset, bits in [(0, 12), (1, 16)]:
        tamis("scale", "--offset", offset, "--max-bytes", "100K", "in.tif", "out.tif")
        assert tifffile.TiffFile("out.tif").pages[0].bitspersample == bits
        assert_array_equal(tifffile.imread("out.tif"), image + offset)


def test_the_file_does_not_depend_on_the_threads(tamis, noise):
    tifffile.imwrite("in.tif", noise((300, 500)) // 16, tile=(32, 32))
    one, many = (tamis("box", *SMALL, "--threads", threads, "in.tif", "-").stdout for threads in (1, 8))
    assert one == many


def test_what_needs_more_says_so(tamis, noise):
    stack = noise((3, 200, 200))
    want = tamis.filter(stack, "distance", "--axes", "nhw")
    assert_array_equal(tamis.filter(stack, "distance", "--axes", "nhw", *SMALL), want)
    np.save("page.npy", noise((300, 200)))
    for command, cause in [
        ("convert --stretch --axes nhw in.npy out.npy", "convert needs the whole image at once, which takes 120000"),
        ("median then distance page.npy out.npy", "distance needs a whole page at once, which takes 60000"),
        ("median then box --border wrap page.npy out.npy", "--border wrap"),
        ("box --window 299 page.npy out.npy", "the least part"),
        ("box page.npy out.png", "only TIFF, NPY and raw are written in parts"),
    ]:
        message = tamis.refuses(*command.split(), *SMALL)
        assert cause in message and "--max-bytes raises it" in message
    tamis("box", "--region", "99x99+9+9", "then", "distance", *SMALL, "page.npy", "out.npy")


def test_progress_through_one_file(tamis, noise):
    np.save("in.npy", noise((100, 200)))
    assert b" ] 50%" in tamis.on_a_terminal("box", *SMALL, "in.npy", "out.npy", until=b"100%")


@pytest.mark.parametrize("name", ["out.tif", "out.npy"])
def test_a_failure_in_the_middle_leaves_the_old_output(tamis, noise, name):
    tifffile.imwrite("in.tif", noise((400, 400)), tile=(32, 32), compression="zlib")
    Path(name).write_bytes(b"precious")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))}
    assert "File too large" in tamis.refuses("median", *SMALL, "in.tif", name, **full)
    os.truncate("in.tif", 100_000)
    assert "in.tif: the TIFF is truncated" in tamis.refuses("median", *SMALL, "in.tif", name)
    assert Path(name).read_bytes() == b"precious"


def test_a_kill_in_the_middle_leaves_the_old_output(tamis):
    Path("in.raw").touch()
    os.truncate("in.raw", 2**32)
    Path("folder").mkdir()
    Path("folder/out.tif").write_bytes(b"precious")
    tamis.kill_while_writing("box", "--raw", "65536x65536:u8", "in.raw", "folder/out.tif")
    assert os.listdir("folder") == ["out.tif"] and Path("folder/out.tif").read_bytes() == b"precious"


@pytest.mark.usefixtures("unsanitized")
def test_a_file_whose_every_row_of_tiles_takes_134_mb_is_filtered_in_less(tamis):
    tiles = itertools.repeat(zlib.compress(bytes(512 * 512)))
    tifffile.imwrite("in.tif", tiles, shape=(1536, 512 * 512), dtype="u1", tile=(512, 512), compression="zlib")
    # A child's peak starts at its parent's, so measure from a small parent.
    measure = "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [tamis.program, "minimum", "--device", "cpu", "--threads", "2", "in.tif", "out.tif"]
    assert 1024 * int(subprocess.check_output([sys.executable, "-c", measure, *command])) < 512**3
