"""Draws a picture, and a sheet that shows what each function of Tamis makes of it. It needs Tamis and Pillow.

python scripts/filter_sheet.py docs/filters.png
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import tamis
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, CAPTION, GAP, COLUMNS = 160, 120, 16, 4, 8


def draw_picture() -> Any:
    """Large and small shapes in uneven light, with grain and specks."""
    canvas = Image.new("L", (WIDTH, HEIGHT))
    draw = ImageDraw.Draw(canvas)
    for x, y, radius in ((30, 32, 18), (60, 38, 16), (140, 112, 17), (100, 14, 2), (92, 62, 2)):
        draw.circle((x, y), radius, 130)
    draw.rectangle((108, 22, 148, 62), 130)
    draw.circle((128, 42), 8, 0)
    draw.text((10, 70), "Tamis", 110, ImageFont.load_default(38))
    draw.line((116, 72, 152, 84), 100)
    random = np.random.default_rng(1)
    picture = np.asarray(canvas) + np.linspace(25, 95, WIDTH) + random.normal(0, 7, (HEIGHT, WIDTH))
    picture[random.random(picture.shape) < 0.002] = 255
    return tamis.scale(picture, dtype=np.uint8)


def results(picture: Any) -> Iterator[tuple[str, Any]]:
    """Each function's name and its result. Those on regions start from the threshold's mask."""
    disk, diagonal, bell = tamis.disk(3), np.eye(9, dtype=int), [1, 4, 6, 4, 1]
    yield "the picture", picture
    yield "convolve", tamis.convolve(picture, diagonal, divisor=9)
    yield "correlate", tamis.correlate(picture, [[-1, -1, 0], [-1, 0, 1], [0, 1, 1]], dtype=np.int16)
    yield "convolve_separable", tamis.convolve_separable(picture, [1.0], np.full(13, 1 / 13))
    yield "correlate_separable", tamis.correlate_separable(picture, bell, bell, dtype=np.int32)
    for name in ("box", "box_sum", "median"):
        yield name, getattr(tamis, name)(picture, 5)
    for name in ("gaussian", "unsharp", "gaussian_laplace", "difference_of_gaussians"):
        yield name, getattr(tamis, name)(picture, 2)
    for name in ("sobel", "scharr", "prewitt", "laplace", "gradient", "pyramid_down"):
        yield name, getattr(tamis, name)(picture)
    yield "pyramid_up", tamis.pyramid_up(picture[: HEIGHT // 2, : WIDTH // 2])
    yield "bilateral", tamis.bilateral(picture, 9, 3, 25)
    yield "guided", tamis.guided(picture, 9, 300)
    yield "wiener", tamis.wiener(picture, 5, 100)
    yield "canny", tamis.canny(picture, 60, 180, sigma=1)
    yield "harris", np.cbrt(tamis.harris(picture, 5))
    for name in ("minimum", "maximum", "erode", "dilate", "open", "close", "top_hat", "black_hat"):
        yield name, getattr(tamis, name)(picture, 5 if name.endswith("mum") else disk)
    yield "morphological_gradient", tamis.morphological_gradient(picture)
    yield "rank", tamis.rank(picture, 4, disk)
    yield "percentile", tamis.percentile(picture, 80, disk)
    yield "scale", tamis.scale(picture, -1, 255)
    yield "subtract", tamis.subtract(picture, tamis.gaussian(picture, 12), dtype=np.int16)
    yield "local_threshold", tamis.local_threshold(picture, 51, offset=-25)

    mask = tamis.threshold(picture)
    depth = tamis.distance_transform(mask)
    labels, _ = tamis.label(mask)
    peaks = tamis.local_maxima(depth, prominence=3)
    yield "threshold", mask
    yield "where", tamis.where(mask, picture, 0)
    yield "remove_small", tamis.remove_small(mask, 60)
    yield "clear_border", tamis.clear_border(mask)
    yield "fill_holes", tamis.fill_holes(mask)
    yield "flood", tamis.flood(picture, (32, 30), tolerance=40)
    yield "flood_fill", tamis.flood_fill(picture, (32, 30), 0, tolerance=40)
    yield "reconstruct", tamis.reconstruct(tamis.erode(picture, 11), picture)
    yield "distance_transform", depth
    yield "local_maxima", tamis.dilate(peaks, 3)
    yield "label", coloured(labels)
    yield "relabel", coloured(tamis.relabel(tamis.remove_small(labels, 60))[0])
    yield "watershed", coloured(tamis.watershed(-depth, tamis.label(peaks)[0], mask=mask))


def coloured(labels: Any) -> Any:
    colours = np.random.default_rng(2).integers(60, 256, (labels.max() + 1, 3), np.uint8)
    return colours[labels] * (labels > 0)[..., None]


def viewable(result: Any) -> Any:
    """Bytes as they are. Other results span the greys, with 0 in the middle if they have both signs."""
    if result.dtype == np.uint8:
        return result
    high = float(np.abs(result).max())
    if result.min() < 0:
        return tamis.scale(result, 127.5 / high, 127.5, dtype=np.uint8)
    return tamis.scale(result, 255 / high, dtype=np.uint8)


def draw_sheet() -> Image.Image:
    tiles = list(results(draw_picture()))
    across, down = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGB", (COLUMNS * across + GAP, -(-len(tiles) // COLUMNS) * down + GAP), "white")
    for index, (name, result) in enumerate(tiles):
        x, y = GAP + index % COLUMNS * across, GAP + index // COLUMNS * down
        ImageDraw.Draw(sheet).text((x, y), name, "black", ImageFont.load_default(13))
        sheet.paste(Image.fromarray(viewable(result)), (x, y + CAPTION))
    return sheet


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python scripts/filter_sheet.py SHEET.png")
    draw_sheet().quantize(96, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(sys.argv[1], optimize=True)
