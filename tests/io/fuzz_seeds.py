"""Makes a folder of small files for each kind of input that tests/io/fuzz tries."""

from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

XMP = b'<a tiff:Orientation="6" tiff:ImageWidth="3"><xmp:Thumbnails/><tiff:ImageLength>2</tiff:ImageLength></a>'
exif = Image.Exif()
exif.update({274: 6, 282: 72, 283: 72, 700: XMP, 34377: b"8BIM\4\x0c\0\0\0\0\0\1a\0"})
exif.get_ifd(34665).update({37500: b"own notes", 40962: 2})
exif.get_ifd(34853).update({1: "N"})

SEEDS = {
    "npy": [
        b"\x93NUMPY\1\0\x3a\0{'descr': '>i2', 'fortran_order': True, 'shape': (2,1,2)}\nabcdefgh",
        b"\x93NUMPY\2\0\x39\0\0\0{'descr': '<u8', 'fortran_order': False, 'shape': (1,)} \nabcd\0\0\0\0",
    ],
    "pnm": [
        *(b"P1 2 1 01", b"P2 # c\n1 2 300 7 8\n", b"P4 9 1 ab", b"P5\r\n2 1\r\n15\r\n\1\2"),
        *(b"P6 1 1 65535 abcdef", b"Pf 1 1 -1.0 abcd"),
    ],
    "table": [
        *(b"1 2 1; 2 4 2", b"K = [[1/16, -2e3], [.5, 4]] # c", b'Title\r\n0,5;1\r\n"1,000";2;\r\n', b"(1, 2)"),
        *("1\t2".encode("utf-16"), b'"","V1"\n"1",5\n,\n', b"\t1 200\t3\n\t\t"),
    ],
    "exif": [exif.tobytes()],
    "tiff": [],
}
for name, seeds in SEEDS.items():
    Path(name).mkdir()
    for number, seed in enumerate(seeds):
        Path(name, str(number)).write_bytes(seed)

stack = np.arange(48, dtype="u1").reshape(2, 2, 2, 6)
imagej = {"axes": "ZCYX", "unit": "um", "Labels": list("abcd"), "Ranges": (1, 2, 3, 4)}
tifffile.imwrite("tiff/imagej", stack, imagej=True, metadata=imagej, truncate=True, byteorder=">")
ome = {"axes": "ZCYX", "PhysicalSizeX": 2, "Plane": {"PositionX": [1] * 4}, "UUID": "urn:uuid:0", "Creator": ""}
tifffile.imwrite("tiff/ome", stack, ome=True, metadata=ome)
tifffile.imwrite("tiff/shaped", stack, metadata={"axes": "TSYX"}, planarconfig="separate", truncate=True, bigtiff=True)
tifffile.imwrite("tiff/palette", stack[0, 0], colormap=np.ones((3, 256), "u2"), compression="zlib")
geo = [
    (33550, "d", 3, (3, 3, 0)),
    (33922, "d", 6, (0,) * 6),
    (34735, "H", 8, (1, 1, 0, 1, 3076, 0, 1, 9001)),
    (42112, "s", 0, '<GDALMetadata><Item name="a" sample="0" role="scale">2</Item></GDALMetadata>'),
    (42113, "s", 0, "9"),
]
with tifffile.TiffWriter("tiff/geo") as file:
    file.write(stack[0, 0], extratags=geo, tile=(16, 16), metadata=None)
    file.write(stack[0, 0] > 3, photometric="mask", subfiletype=4, metadata=None)
