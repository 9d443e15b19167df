"""PNG. Pillow cuts 16-bit colour to 8 bits and encodes slowly, so libpng handles those pixels."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL.PngImagePlugin import PngInfo

from ..picture import Picture
from . import Admit, Encoding, exif, pillow
from .formats import Format

#: Chunks that stay true when the pixels are resampled.
_CARRIED = (b"gAMA", b"cHRM", b"sRGB", b"cICP", b"tEXt", b"zTXt", b"iTXt")
_XMP = b"XML:com.adobe.xmp\0"
_HEADER_END, _BIT_DEPTH = 33, 24


def _carried_chunks(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    file.seek(_HEADER_END)
    while len(head := file.read(8)) == 8 and head[4:] != b"IEND":
        length, kind = struct.unpack(">I4s", head)
        data = file.read(length) if kind in _CARRIED else b""
        if data and not data.startswith((_XMP, b"Software\0", b"Raw profile type exif\0")):
            yield kind, data
        file.seek(length - len(data) + 4, 1)


def read(file: BinaryIO, row: Format, admit: Admit) -> list[Picture]:
    depth = file.read(_HEADER_END)[_BIT_DEPTH]
    file.seek(0)
    image, pixels = pillow.open_image(file, row, admit), None
    if depth in (2, 4) and image.mode == "L" and "transparency" in image.info:
        # Pillow widens the samples to 8 bits by repeating theirs, but not every release widens this one.
        image.info["transparency"] = image.info["transparency"] % 2**depth * (255 // (2**depth - 1))
    if depth == 16:
        import imagecodecs

        file.seek(0)
        pixels = imagecodecs.png_decode(file.read())
    picture = pillow.picture_of(image, pixels)
    return [replace(picture, extras={**picture.extras, "png": list(_carried_chunks(file))})]


def _metadata_chunks(picture: Picture, stamp: str) -> Iterator[tuple[bytes, bytes]]:
    yield b"tEXt", b"Software\0" + stamp.encode()
    if picture.icc:
        yield b"iCCP", b"ICC profile\0\0" + zlib.compress(picture.icc)
    if picture.dpi and max(picture.dpi) < 5e7:
        yield b"pHYs", struct.pack(">IIB", *(round(dpi / 0.0254) for dpi in picture.dpi), 1)
    if block := exif.serialise(exif.for_output(picture)):
        yield b"eXIf", block.removeprefix(b"Exif\0\0")
    if picture.xmp:
        yield b"iTXt", _XMP + b"\0\0\0\0" + picture.xmp
    yield from picture.extras.get("png", ())


def write(file: BinaryIO, pictures: list[Picture], encoding: Encoding) -> None:
    picture = pictures[0]
    if len(picture.extras.get("durations", ())) > 1:
        chunks = PngInfo()
        for kind, body in _metadata_chunks(picture, encoding.stamp):
            if kind in _CARRIED:
                chunks.add(kind, body)
        return pillow.write(file, pictures, encoding, pnginfo=chunks)
    import imagecodecs

    pixels = np.ascontiguousarray(picture.rows(0, 0, picture.size[0]), picture.pixels.dtype.newbyteorder("="))
    # Enlarged pictures are smooth: after filtering, searching for matches gains little.
    options = imagecodecs.PNG
    data = memoryview(
        imagecodecs.png_encode(pixels, level=1, strategy=options.STRATEGY.RLE, filter=options.FILTER.PAETH)
    )
    file.write(data[:_HEADER_END])
    for kind, body in _metadata_chunks(picture, encoding.stamp):
        file.write(struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)))
    file.write(data[_HEADER_END:])
