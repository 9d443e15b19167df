"""The formats that Pillow holds in full, and Pillow images in memory."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..picture import Picture
from . import Admit, Encoding, Refusal, exif
from .formats import Format

_PLUGINS = {"WEBP": "WebP"}


def _load_plugin(row: Format) -> None:
    import_module(f"PIL.{_PLUGINS.get(row.name, row.name.capitalize())}ImagePlugin")


def open_image(file: BinaryIO, row: Format, admit: Admit) -> Image.Image:
    # Not Image.open: its limit on size is global, and below what scanners and phones make.
    _load_plugin(row)
    image: Image.Image = Image.OPEN[row.name][0](file, "")
    admit(image.height, image.width, frame_count(image))
    return image


def frame_count(image: Image.Image) -> int:
    """A phone's MPO has a second picture, which is no frame."""
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def _mode_as_seen(image: Image.Image) -> str:
    if image.mode in ("CMYK", "I", "F") or image.mode.startswith("I;16"):
        return image.mode
    return ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data


def _pixels(image: Image.Image, mode: str) -> NDArray[Any]:
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _tags(image: Image.Image) -> exif.Tags:
    with suppress(Exception):  # damaged EXIF does not spoil the picture
        return exif.tags_of(image.getexif())
    return {}


def describe(image: Image.Image, pixels: NDArray[Any], is_animated: bool = False) -> Picture:
    """A Picture of these pixels, with the image's metadata, as stored."""
    bands = 1 if pixels.ndim == 2 + is_animated else pixels.shape[-1]
    colour = "cmyk" if image.mode == "CMYK" else "rgb" if bands > 2 else "grey"
    info, tags = image.info, _tags(image)
    # Pillow reports 72 dpi for a JPEG whose EXIF states none.
    has_dpi = (image.format not in ("JPEG", "MPO") or info.get("jfif_unit")) and min(info.get("dpi", [0])) > 0
    resolution: dict[str, Any] = (
        {"resolution": tuple(map(float, info["dpi"]))} if has_dpi else exif.resolution_in(tags)
    )
    xmp = info.get("xmp")
    extras = {"comment": info["comment"]} if isinstance(info.get("comment"), bytes) else {}
    if captions := [data for marker, data in getattr(image, "applist", ()) if marker == "APP13"]:
        extras["iptc"] = b"".join(b"\xff\xed" + (len(data) + 2).to_bytes(2) + data for data in captions)
    return Picture(
        pixels,
        "T" * is_animated + "YX" + "C" * (bands > 1),
        colour,
        alpha=colour != "cmyk" and bands in (2, 4),
        icc=info.get("icc_profile") or None,
        exif=exif.serialise(tags),
        xmp=xmp.encode() if isinstance(xmp, str) else xmp,
        extras=extras,
        **resolution,
    )


def from_pillow(image: Image.Image) -> Picture:
    return describe(image, _pixels(image, _mode_as_seen(image)))


def to_pillow(picture: Picture, page: int = 0) -> Image.Image:
    pixels = np.ascontiguousarray(picture.rows(page, 0, picture.size[0]))
    if picture.colour == "cmyk":
        return Image.frombytes("CMYK", picture.size[::-1], pixels.data)
    return Image.fromarray(pixels[..., 0] if picture.bands == 1 else pixels)


def like(picture: Picture, original: Image.Image) -> Image.Image:
    """A result as a Pillow image with the original's information. Pillow leaves orientation to the caller."""
    image = to_pillow(picture)
    image.info = {key: value for key, value in original.info.items() if key in ("icc_profile", "exif", "xmp")}
    if picture.dpi:
        image.info["dpi"] = picture.dpi
    return image


def _read_frames(image: Image.Image) -> Picture:
    frames, durations, loop = [], [], image.info.get("loop", 1)
    mode = "LA" if image.format == "PNG" and image.mode in ("1", "L", "LA") else "RGBA"
    for index in range(bool(image.info.get("default_image")), frame_count(image)):
        image.seek(index)
        frames.append(_pixels(image, mode))
        durations.append(round(image.info.get("duration", 100)))
    pixels = np.stack(frames)
    if pixels[..., -1].min() == 255:
        pixels = pixels[..., 0] if mode == "LA" else pixels[..., :3]
    return replace(describe(image, pixels, is_animated=True), extras={"durations": durations, "loop": loop})


def _deep_avif(file: BinaryIO) -> NDArray[np.uint16] | None:
    """Pillow cuts 10 and 12 bits to 8. They come out here on the full 16-bit range."""
    file.seek(0)
    data = file.read()
    depth = re.search(rb"pixi\0\0\0\0[\x01-\x04]([\x0a\x0c])", data[: data.find(b"mdat")])
    if depth is None:
        return None
    import imagecodecs

    gain = np.float32(65535 / ((1 << depth[1][0]) - 1))
    return np.asarray(np.rint(imagecodecs.avif_decode(data) * gain), np.uint16)


def upright_picture(image: Image.Image) -> Picture:
    return exif.upright(from_pillow(image), _tags(image).get(exif.ORIENTATION))


def picture_of(image: Image.Image, pixels: NDArray[Any] | None = None) -> Picture:
    """The upright picture in an opened file; `pixels` stands in for what Pillow would decode."""
    if frame_count(image) > 1:
        if pixels is not None:
            raise Refusal("an animation of more than 8 bits cannot be read. Save its frames as a TIFF")
        picture = _read_frames(image)
    else:
        picture = from_pillow(image) if pixels is None else describe(image, pixels)
    return exif.upright(picture, _tags(image).get(exif.ORIENTATION))


def read(file: BinaryIO, row: Format, admit: Admit) -> list[Picture]:
    image = open_image(file, row, admit)
    return [picture_of(image, _deep_avif(file) if row.name == "AVIF" else None)]


def write(file: BinaryIO, pictures: list[Picture], encoding: Encoding, **options: Any) -> None:
    picture, name, stamp = pictures[0], encoding.format.name, encoding.stamp.encode()
    frames = [to_pillow(picture, page) for page in range(math.prod(picture.pages))]
    tags = exif.for_output(picture)
    # WebP widens grey to RGB, which a grey profile no longer describes.
    options |= {
        "icc_profile": None if (name, picture.colour) == ("WEBP", "grey") else picture.icc,
        "xmp": picture.xmp,
    }
    if picture.dpi and max(picture.dpi) < 65535:
        options["dpi"] = picture.dpi
    if name == "JPEG":
        comment = re.sub(rb" ?sparsesr( output \w+)?$", b"", picture.extras.get("comment", b""))
        options |= {
            "quality": encoding.quality or 95,
            "subsampling": 0,
            "extra": picture.extras.get("iptc"),
            "comment": (comment + b" " + stamp).lstrip(),
        }
    else:
        tags[exif.SOFTWARE] = encoding.stamp
    if name in ("WEBP", "AVIF") and picture.dpi:
        tags |= exif.resolution_tags(picture.dpi)
    if name == "WEBP":
        options |= (
            {"quality": encoding.quality}
            if encoding.quality
            else {"lossless": True, "exact": True, "quality": 20, "method": 1}
        )
    if name == "AVIF":
        tags.pop(exif.ORIENTATION, None)  # or Pillow writes the block anew, and garbles its text
        options |= {
            "quality": encoding.quality or 90,
            "subsampling": "4:4:4",
            "speed": 8,
            "max_threads": encoding.threads,
        }
    if len(frames) > 1:
        options |= {
            "save_all": True,
            "append_images": frames[1:],
            "duration": picture.extras["durations"],
            "loop": picture.extras["loop"],
        }
    options["exif"] = exif.serialise(tags)
    _load_plugin(encoding.format)
    frames[0].save(file, name, **{key: value for key, value in options.items() if value is not None})
    if name == "BMP":
        file.write(stamp)  # the format has no place for text, and readers stop at the last row
