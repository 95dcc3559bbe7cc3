"""Damaged and hostile files are refused, and no failure harms a file."""

import io
import os
import resource
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image


def limited(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


@pytest.mark.parametrize("name", ["in.png", "in.jpg", "in.tif", "in.ppm", "in.npy"])
def test_truncated_files(tamis, noise, name):
    np.save("whole.npy", noise((64, 64, 3)))
    tamis("convert", "whole.npy", name)
    whole = Path(name).read_bytes()
    for length in (0, 9, len(whole) // 2, len(whole) - 9):
        Path(name).write_bytes(whole[:length])
        assert name in tamis.refuses("convert", name, "out.npy")


def test_a_stack_cut_between_pages(tamis, noise):
    with tifffile.TiffWriter("in.tif") as file:
        for _ in range(3):
            file.write(noise((16, 16)), contiguous=False, metadata=None)
    os.truncate("in.tif", tifffile.TiffFile("in.tif").pages[2].offset)
    assert "truncated" in tamis.refuses("convert", "in.tif", "out.npy")


@pytest.mark.parametrize(
    ("name", "options"),
    [("in.png", {}), ("in.jpg", {}), ("in.tif", {"compression": "jpeg"}), ("in.tif", {"compression": "tiff_deflate"})],
)
def test_damaged_files(tamis, noise, name, options):
    Image.fromarray(noise((64, 64, 3)) // 16).save(name, **options)
    data = bytearray(Path(name).read_bytes())
    middle = len(data) * 3 // 4 if name == "in.jpg" else len(data) // 4
    data[middle : middle + 16] = b"\xff\xd9" * 8
    Path(name).write_bytes(data)
    assert name in tamis.refuses("convert", name, "out.npy")


def huge_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 2**31 - 1, 9, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(b"\0")) + chunk(b"IEND")


def huge_tiff():
    tags = {256: 200_000, 257: 200_000, 258: 8, 259: 8, 262: 1, 273: 8, 279: 4}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def huge_jpeg():
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    return file.getvalue().replace(b"\x08\x00\x08\x00\x08\x03", b"\x08\xff\x00\xff\x00\x03")


def huge_npy():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (2**40, 2**40)})
    return file.getvalue()


@pytest.mark.usefixtures("unsanitized")
@pytest.mark.parametrize("make", [huge_png, huge_tiff, huge_jpeg, huge_npy, lambda: b"P5 99999 99999 255 "])
def test_huge_headers_are_refused_within_1_gb(tamis, make):
    Path("in").write_bytes(make())
    assert "--max-bytes" in tamis.refuses("median", "in", "out.tif", **limited(resource.RLIMIT_AS, 10**9))


def test_the_limit_is_adjustable(tamis, noise):
    np.save("in.npy", noise((32, 32)))
    tamis("convert", "--stretch", "--max-bytes", "1K", "in.npy", "out.npy")
    assert "1023 bytes" in tamis.refuses("convert", "--stretch", "--max-bytes", "1023", "in.npy", "out.npy")


@pytest.mark.parametrize("name", ["in.png", "in.jpg", "in.tif", "in.ppm", "in.npy"])
def test_running_out_of_room_leaves_the_file_as_it_was(tamis, noise, name):
    np.save("whole.npy", noise((200, 200, 3)))
    tamis("convert", "whole.npy", name)
    before = Path(name).read_bytes()
    assert "File too large" in tamis.refuses("median", name, name, **limited(resource.RLIMIT_FSIZE, 5000))
    assert Path(name).read_bytes() == before


def test_a_kill_while_writing_leaves_the_file_as_it_was(tamis, noise):
    np.save("in.npy", noise((3000, 3000)))
    Path("folder").mkdir()
    Path("folder/out.png").write_bytes(b"precious")
    tamis.kill_while_writing("convert", "--compression", "9", "in.npy", "folder/out.png")
    assert Path("folder/out.png").read_bytes() == b"precious"


def test_replacing_keeps_links_and_permissions(tamis, noise):
    Image.fromarray(noise((8, 8))).save("real.png")
    Path("real.png").chmod(0o640)
    Path("link.png").symlink_to("real.png")
    tamis("maximum", "--window", 15, "link.png", "link.png")
    assert Path("link.png").is_symlink() and Path("real.png").stat().st_mode & 0o777 == 0o640
    assert len(np.unique(Image.open("real.png"))) == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_replacing_keeps_the_owner(tamis, noise):
    np.save("in.npy", noise((8, 8)))
    os.chown("in.npy", 123, 456)
    tamis("median", "in.npy", "in.npy")
    assert (os.stat("in.npy").st_uid, os.stat("in.npy").st_gid) == (123, 456)


def test_a_dangling_link_is_left_alone(tamis, noise):
    np.save("in.npy", noise((8, 8)))
    Path("link.npy").symlink_to("nowhere.npy")
    assert b"link that leads to no file" in tamis.run("median", "in.npy", "link.npy").stderr
    assert Path("link.npy").is_symlink() and not Path("nowhere.npy").exists()


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_is_appended_to_and_may_be_closed(tamis, name):
    command = [tamis.program, "convert", "--raw", "2x1:u8", "--format", "raw", "-", name]
    Path("log").write_bytes(b"kept ")
    with open("log", "ab") as log:
        subprocess.run(command, input=b"ab", stdout=log, check=True)
    assert Path("log").read_bytes() == b"kept ab"
    assert "cannot write" in tamis.refuses(*command[1:], input=b"ab", preexec_fn=lambda: os.close(1))
    assert "cannot write" in tamis.refuses("info", preexec_fn=lambda: os.close(1))


def test_a_tiff_that_lists_too_few_strips(tamis, noise):
    tifffile.imwrite("in.tif", noise((8, 8)), rowsperstrip=2, compression="zlib", metadata=None)
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        file.pages[0].tags["ImageLength"].overwrite(12)
    assert "does not list all of its strips" in tamis.refuses("convert", "in.tif", "out.npy")
