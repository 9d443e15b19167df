"""The file formats: how each is recognised, and what it can hold."""

import math
import os
import re
from typing import NamedTuple

from ..picture import Picture


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    signature: bytes
    #: The module of this package that reads and writes it.
    module: str
    types: tuple[str, ...] = ("uint8",)
    layouts: tuple[str, ...] = ("grey", "rgb")
    animates: bool = False
    longest_side: int = 2**31 - 1


_WITH_ALPHA = ("grey", "grey+alpha", "rgb", "rgb+alpha")
FORMATS = {
    row.name: row
    for row in (
        Format("PNG", (".png", ".apng"), rb"\x89PNG", "png", ("uint8", "uint16"), _WITH_ALPHA, True),
        Format(
            "JPEG",
            (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
            rb"\xff\xd8\xff",
            "pillow",
            ("uint8",),
            ("grey", "rgb", "cmyk"),
            False,
            65_500,
        ),
        Format("TIFF", (".tif", ".tiff", ".btf", ".tf8"), rb"II[*+]\0|MM\0[*+]", "tiff"),
        Format("WEBP", (".webp",), rb"RIFF....WEBP", "pillow", ("uint8",), _WITH_ALPHA, True, 16_383),
        Format(
            "AVIF", (".avif",), rb"....ftyp.{0,40}avi[fs]", "pillow", ("uint8",), _WITH_ALPHA, True, 16_384
        ),
        Format(
            "BMP", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "pillow", longest_side=37_000
        ),
        Format("GIF", (".gif",), rb"GIF8[79]a", "pillow", types=()),
        Format("PPM", (".pgm", ".ppm", ".pnm", ".pbm"), rb"P[1-6]\s", "pnm", ("uint8", "uint16")),
    )
}
EXTENSIONS = {extension: row for row in FORMATS.values() for extension in row.extensions}


def recognise(head: bytes) -> Format:
    if not head:
        raise ValueError("the file is empty")
    for row in FORMATS.values():
        if re.match(row.signature, head, re.DOTALL):
            return row
    raise ValueError(f"not an image in a format that sparsesr reads ({', '.join(FORMATS)})")


def extension_of(path: "str | os.PathLike[str]") -> str:
    return os.path.splitext(path)[1].lower()


def format_named(name: str) -> Format:
    """The format of an extension, with or without its dot."""
    row = EXTENSIONS.get(f".{name.lower().lstrip('.')}")
    if row is None:
        known = ", ".join(row.extensions[0] for row in FORMATS.values() if row.types)
        raise ValueError(
            f"{name!r} is not the extension of a format that sparsesr writes. Use one of {known}."
        )
    return row


def _obstacle(row: Format, pictures: list[Picture]) -> str | None:
    if row.name == "TIFF":
        return None
    picture = pictures[0]
    dtype, count = picture.pixels.dtype, len(pictures) * math.prod(picture.pages)
    layout = picture.colour + "+alpha" * picture.alpha
    if not row.types:
        return "the result has more than 256 colours"
    if dtype.name not in row.types:
        return f"the samples are {f'{8 * dtype.itemsize}-bit' if dtype.kind == 'u' else dtype.name}"
    if picture.bands != {"grey": 1, "rgb": 3, "cmyk": 4}[picture.colour] + picture.alpha:
        return f"there are {picture.bands} bands"
    if layout not in row.layouts:
        return "there is transparency" if picture.alpha else "the colours are CMYK"
    if count > 1 and not (row.animates and "durations" in picture.extras and dtype.name == "uint8"):
        return f"there are {count} pages"
    if row.name == "JPEG" and max(len(picture.xmp or b""), len(picture.exif or b"")) > 65_500:
        return "the metadata is over 64 kB"
    if max(picture.size) > row.longest_side:
        return f"the result is {picture.size[1]} x {picture.size[0]} pixels"
    return None


def check_holds(row: Format, pictures: list[Picture]) -> None:
    if obstacle := _obstacle(row, pictures):
        ways = ".tif" if _obstacle(FORMATS["PNG"], pictures) else ".tif or .png"
        raise ValueError(f"{obstacle}, which {row.name} cannot hold. Write {ways} instead.")


def natural_format(pictures: list[Picture]) -> Format:
    """The format that they came in, or else the first lossless one that holds them."""
    names = (pictures[0].format or "PNG", "PNG", "TIFF")
    return next(FORMATS[name] for name in names if not _obstacle(FORMATS[name], pictures))
