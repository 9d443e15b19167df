"""From Pictures to a TIFF, a band of rows at a time."""

import math
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray

from ...picture import Picture
from .. import Encoding, exif
from . import georeference, ome
from .reader import DESCRIPTION, EXIF_TAGS, GDAL_METADATA, GDAL_NODATA, IPTC, UNITS, XMP

_TILE, _BAND_BYTES, _CLASSIC_BYTES = 256, 48 << 20, 4_000_000_000
#: tifffile writes no EXIF or GPS directory, so each is linked through the unused tag just before its own.
_STAND_INS = {exif.EXIF_IFD: exif.EXIF_IFD - 1, exif.GPS_IFD: exif.GPS_IFD - 2}


def _bands(picture: Picture) -> Iterator[NDArray[Any]]:
    (height, width), dtype = picture.size, picture.pixels.dtype.newbyteorder("<")
    step = _TILE * max(1, _BAND_BYTES // (_TILE * width * picture.bands * dtype.itemsize))
    for page in range(math.prod(picture.pages)):
        for top in range(0, height, step):
            yield np.ascontiguousarray(picture.rows(page, top, min(top + step, height)), dtype)


def _tiles(picture: Picture) -> Iterator[NDArray[Any]]:
    for band in _bands(picture):
        for top in range(0, band.shape[0], _TILE):
            for left in range(0, band.shape[1], _TILE):
                yield band[top : top + _TILE, left : left + _TILE].copy()


def _extra_tags(picture: Picture) -> Iterator[tuple[int, str, int | None, Any]]:
    tags = exif.for_output(picture)
    for code in tags.keys() & set(EXIF_TAGS) - {DESCRIPTION}:
        value = tags[code]
        if isinstance(value, str):
            yield code, "s", None, value.encode()
        elif isinstance(value, bytes | int):
            yield (code, "B", len(value), value) if isinstance(value, bytes) else (code, "H", 1, value)
    for code in tags.keys() & _STAND_INS.keys():
        yield _STAND_INS[code], "I", 1, 0
    if "tiff iptc" in picture.extras:
        yield IPTC, "B", len(picture.extras["tiff iptc"]), picture.extras["tiff iptc"]
    if "geo" in picture.extras:
        for code, value in picture.extras["geo"].tags.items():
            kind = georeference.TAGS[code]
            yield (code, kind, None, value.encode()) if kind == "s" else (code, kind, np.size(value), value)
    if "gdal" in picture.extras:
        yield GDAL_METADATA, "s", None, picture.extras["gdal"].encode()
    if picture.nodata is not None:
        yield GDAL_NODATA, "s", None, f"{picture.nodata:.17g}"
    if picture.xmp:
        yield XMP, "B", len(picture.xmp), picture.xmp


def _write_series(
    writer: Any, picture: Picture, encoding: Encoding, description: bytes | None, is_imagej: bool
) -> None:
    extras, colours = picture.extras, {"grey": 1, "rgb": 3, "cmyk": 4}[picture.colour]
    photometric = {"grey": "minisblack", "rgb": "rgb", "cmyk": "separated"}[picture.colour]
    options: dict[str, Any] = {"photometric": "miniswhite" if extras.get("inverted") else photometric}
    if picture.bands > 1:
        others = ["unspecified"] * (picture.bands - colours - picture.alpha) + ["unassalpha"] * picture.alpha
        options |= {"planarconfig": "contig", "extrasamples": extras.get("extrasamples", others or None)}
    if picture.resolution:
        options |= {
            "resolution": picture.resolution,
            "resolutionunit": {v: k for k, v in UNITS.items()}[picture.unit],
        }
    axes = picture.axes[: picture.axes.index("X") + 1] + "S" * (picture.bands > 1)
    if "colormap" in extras:
        options |= {"colormap": extras["colormap"], "photometric": None if is_imagej else "palette"}
    if is_imagej:
        options["metadata"] = {**extras["imagej"].for_output(), "axes": axes}
    elif "shaped" in extras or not ("ome" in extras or axes.startswith(("Y", "ZY"))):
        kept = {
            key: value for key, value in extras.get("shaped", {}).items() if key not in ("shape", "truncated")
        }
        options |= {"metadata": {**kept, "axes": axes}, "description": description}
    else:
        options |= {"metadata": None, "description": description}

    data: Any = _bands(picture)
    is_large = math.prod(picture.size) * picture.bands * picture.pixels.dtype.itemsize > _BAND_BYTES
    is_compressed = extras.get("compressed", True) and not is_imagej
    if is_compressed:
        options |= {
            "compression": "zlib",
            "compressionargs": {"level": 1},
            "predictor": picture.pixels.dtype.itemsize < 8,
        }
    if not is_imagej and (extras.get("tiled") or (is_large and is_compressed)):
        data, options["tile"] = _tiles(picture), (_TILE, _TILE)
    elif is_compressed:
        data = (picture.rows(page, 0, picture.size[0]) for page in range(math.prod(picture.pages)))
    writer.write(
        data,
        shape=picture.pixels.shape,
        dtype=picture.pixels.dtype.newbyteorder("<"),
        iccprofile=picture.icc,
        software=encoding.stamp,
        extratags=[(*tag, "geo" not in extras) for tag in _extra_tags(picture)],
        maxworkers=encoding.threads,
        buffersize=_BAND_BYTES // 2,
        **options,
    )


def _link_directories(file: BinaryIO, picture: Picture) -> None:
    tags = exif.for_output(picture)
    directories = {code: tags[code] for code in _STAND_INS if code in tags}
    if not directories:
        return
    from PIL import TiffImagePlugin

    file.seek(0)
    header = file.read(16)
    file.seek(0)
    tif = tifffile.TiffFile(file)
    for code, values in directories.items():
        directory = TiffImagePlugin.ImageFileDirectory_v2(
            header if tif.is_bigtiff else header[:8], group=code
        )
        directory.update(values)
        file.write(b"\0" * (file.seek(0, 2) % 2))
        offset = file.tell()
        file.write(directory.tobytes(offset))
        file.seek(tif.pages.first.tags[_STAND_INS[code]].offset)
        file.write(
            struct.pack("<HHQQ", code, 16, 1, offset)
            if tif.is_bigtiff
            else struct.pack("<HHII", code, 4, 1, offset)
        )


def write(file: BinaryIO, pictures: list[Picture], encoding: Encoding) -> None:
    is_imagej = len(pictures) == 1 and "imagej" in pictures[0].extras
    is_big = sum(picture.pixels.nbytes for picture in pictures) > _CLASSIC_BYTES and not is_imagej
    with tifffile.TiffWriter(file, bigtiff=is_big, byteorder="<", imagej=is_imagej, ome=False) as writer:
        for index, picture in enumerate(pictures):
            description = exif.parse(picture.exif).get(DESCRIPTION, "").encode() or None
            if "ome" in picture.extras:
                description = None if index else ome.description(pictures)
            _write_series(writer, picture, encoding, description, is_imagej)
    _link_directories(file, pictures[0])
