"""EXIF and XMP: applying the orientation, and keeping the rest true."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from PIL import Image

from ..picture import Picture

#: Values by tag. The camera's and the GPS directory are nested under their own tags.
Tags = dict[int, Any]
ORIENTATION, SOFTWARE, EXIF_IFD, GPS_IFD = 274, 305, 34665, 34853
RESOLUTION_X, _RESOLUTION_Y, _RESOLUTION_UNIT = 282, 283, 296
#: Offsets into the old file: to its interoperability directory, strips, subdirectories and thumbnail.
_POINTERS = {40965, 273, 330, 513}


class _Text(str):
    """Pillow reads any text as Latin-1 but writes it as ASCII. This gives the original bytes back."""

    def encode(self, encoding: str = "", errors: str = "") -> bytes:
        return str.encode(self, "latin-1", "replace")


def text(value: str) -> str:
    return _Text(value.encode().decode("latin-1"))


def serialise(tags: Tags) -> bytes | None:
    exif = Image.Exif()
    exif.update(tags)
    return exif.tobytes() if tags else None


def _sound(directory: Mapping[int, Any], parent: int | None = None) -> Tags:
    """Cameras and editors write many odd tags; one that cannot be written again is left out."""
    tags = {}
    for tag in directory.keys() - _POINTERS - {EXIF_IFD, GPS_IFD}:
        with suppress(Exception):
            value = _Text(directory[tag]) if isinstance(directory[tag], str) else directory[tag]
            serialise({tag: value} if parent is None else {parent: {tag: value}})
            tags[tag] = value
    return tags


def tags_of(exif: Image.Exif) -> Tags:
    tags = _sound(exif)
    for parent in (EXIF_IFD, GPS_IFD):
        with suppress(Exception):
            if nested := _sound(exif.get_ifd(parent), parent):
                tags[parent] = nested
    return tags


def parse(block: bytes | None) -> Tags:
    """A block that is damaged counts as none: the picture itself is still good."""
    with suppress(Exception):
        exif = Image.Exif()
        exif.load(block or b"")
        return tags_of(exif)
    return {}


def resolution_in(tags: Tags) -> dict[str, Any]:
    resolution = [tags.get(tag) for tag in (RESOLUTION_X, _RESOLUTION_Y)]
    values = tuple(float(value) for value in resolution if isinstance(value, Real) and float(value) > 0)
    unit = {2: "inch", 3: "cm"}.get(tags.get(_RESOLUTION_UNIT, 2))
    return {"resolution": values, "unit": unit} if len(values) == 2 and unit else {}


def resolution_tags(dpi: tuple[float, float]) -> Tags:
    return {RESOLUTION_X: dpi[0], _RESOLUTION_Y: dpi[1], _RESOLUTION_UNIT: 2}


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


def for_output(picture: Picture) -> Tags:
    """The picture's EXIF, with its present orientation, size and resolution."""
    tags = parse(picture.exif)
    height, width = picture.size
    current: Tags = {ORIENTATION: 1, 256: width, 257: height, 40962: width, 40963: height}
    if picture.dpi:
        current |= resolution_tags(picture.dpi)
    for directory in (tags, tags.get(EXIF_IFD, {})):
        directory.update({tag: current[tag] for tag in current.keys() & directory.keys()})
    return tags
