"""EXIF and XMP: applying the orientation, and keeping the rest true."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ..picture import Picture

ORIENTATION, SOFTWARE, EXIF_IFD, GPS_IFD = 274, 305, 34665, 34853
_RESOLUTION_X, _RESOLUTION_Y, _RESOLUTION_UNIT = 282, 283, 296


def parse(block: bytes | None) -> Image.Exif:
    exif = Image.Exif()
    exif.load(block or b"")
    return exif


def resolution_in(exif: Image.Exif) -> dict[str, Any]:
    x, y = (float(exif.get(tag, 0)) for tag in (_RESOLUTION_X, _RESOLUTION_Y))
    unit = {2: "inch", 3: "cm"}.get(exif.get(_RESOLUTION_UNIT, 2))
    return {"resolution": (x, y), "unit": unit} if x > 0 and y > 0 and unit else {}


def upright(picture: Picture, orientation: object) -> Picture:
    if orientation not in range(2, 9):
        return picture
    pixels, y = np.asarray(picture.pixels), picture.axes.index("Y")
    resolution = picture.resolution
    if orientation in (5, 6, 7, 8):
        pixels, resolution = pixels.swapaxes(y, y + 1), resolution and (resolution[1], resolution[0])
    flips = [y] * (orientation in (3, 4, 7, 8)) + [y + 1] * (orientation in (2, 3, 6, 7))
    xmp = picture.xmp and re.sub(rb'(tiff:Orientation(?:="|>))\d', rb"\g<1>1", picture.xmp)
    return replace(picture, pixels=np.flip(pixels, tuple(flips)).copy(), resolution=resolution, xmp=xmp)


def for_output(picture: Picture) -> Image.Exif:
    """The picture's EXIF, with its present orientation, size and resolution."""
    exif = parse(picture.exif)
    height, width = picture.size
    current: dict[int, object] = {ORIENTATION: 1, 256: width, 257: height}
    if picture.dpi:
        current |= {_RESOLUTION_X: picture.dpi[0], _RESOLUTION_Y: picture.dpi[1], _RESOLUTION_UNIT: 2}
    for tag in current.keys() & exif.keys():
        exif[tag] = current[tag]
    if EXIF_IFD in exif:
        camera = exif.get_ifd(EXIF_IFD)
        camera.update({tag: value for tag, value in ((40962, width), (40963, height)) if tag in camera})
    return exif
