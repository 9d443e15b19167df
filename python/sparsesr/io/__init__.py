"""Reading and writing image files, with their metadata."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..atomic import atomic_write
from ..checks import whole_number
from ..layout import Layout
from ..picture import Picture
from ..sampling import is_masked
from .formats import Format, check_holds, extension_of, format_named, recognise

MAX_PIXELS = 4_000_000_000
#: Told (height, width, pages) before anything is decoded; it may wait or raise.
Admit = Callable[[int, int, int], None]


class Encoding(NamedTuple):
    format: Format
    #: For JPEG, AVIF and WebP. Without it they get 95, 90 and lossless.
    quality: int | None = None
    #: ASCII text to keep in the file as the name of the software.
    stamp: str = "sparsesr"
    threads: int = 1


@contextmanager
def about(name: "str | os.PathLike[str]") -> Iterator[None]:
    """Puts a file's name before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        message, prefix = str(error).rstrip("."), f"{os.fspath(name)}: "
        raise ValueError(f"{'' if message.startswith(prefix) else prefix}{message}.") from None


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders report damage in many exception types; this makes them all a ValueError."""
    try:
        yield
    except (MemoryError, Refusal):
        raise
    except Exception as error:
        raise Refusal(f"the file is truncated or damaged ({error or type(error).__name__})") from None


class Refusal(ValueError):
    """A file that we understand and will not take."""


def decode(file: BinaryIO, max_pixels: int = MAX_PIXELS, admit: Admit | None = None) -> list[Picture]:
    """The pictures of an open file. A TIFF's pixels are lazy, and need the file to stay open."""

    def check_size(height: int, width: int, pages: int) -> None:
        if height * width > max_pixels:
            raise Refusal(
                f"the image is too large ({width} x {height}); the limit is {max_pixels:,} pixels a page. "
                "Raise it with --max-pixels, or max_pixels in Python"
            )
        if admit:
            admit(height, width, pages)

    file.seek(0)
    row = recognise(file.read(64))
    file.seek(0)
    reader = import_module(f".{row.module}", __package__)
    with decoding():
        return [replace(picture, format=row.name) for picture in reader.read(file, row, check_size)]


def encode(file: BinaryIO, pictures: list[Picture], encoding: Encoding) -> None:
    check_holds(encoding.format, pictures)
    import_module(f".{encoding.format.module}", __package__).write(file, pictures, encoding)


def read(
    path: "str | os.PathLike[str]", *, series: int | None = None, max_pixels: int = MAX_PIXELS
) -> Picture:
    """An image file as a `Picture`. `series` picks one from a TIFF that holds several unlike images."""
    with open(path, "rb") as file, about(path):
        pictures = decode(file, max_pixels)
        if series is None and len(pictures) > 1:
            raise ValueError(
                f"it holds {len(pictures)} images of different kinds or sizes. Pick one with series="
            )
        return pictures[whole_number("series", series or 0, 0, len(pictures) - 1)].loaded()


def as_picture(image: Any, axes: str | None = None, mode: str | None = None) -> Picture:
    """A Picture from an array, with `axes` and `mode` as `upscale` takes them."""
    if isinstance(image, Picture):
        return image
    if hasattr(image, "getbands"):
        from .pillow import upright_picture

        return upright_picture(image)
    if is_masked(image) and np.ma.is_masked(image):
        if image.dtype.kind != "f":
            raise ValueError(
                "a file cannot hold a mask. Fill the array, and write it as a Picture with that nodata"
            )
        image = image.filled(np.nan)
    array: NDArray[Any] = np.asarray(image)
    layout = Layout.of(array.shape, array.dtype, axes, mode)
    if mode is None and array.dtype.name == "uint16" and layout.axes == "YXC" and layout.bands in (3, 4):
        layout = Layout.of(array.shape, array.dtype, axes, "rgb" if layout.bands == 3 else "rgba")
    if layout.mode.startswith("bgr"):
        array = array.take([2, 1, 0, 3][: layout.bands], layout.band_axis)
    if array.dtype == bool:
        array = array * np.uint8(255)
    # Channels that come before Y stay pages, as microscopy files keep them.
    is_paged = (
        layout.band_axis is not None and layout.band_axis < layout.axes.index("Y") and layout.mode == "bands"
    )
    band = "" if layout.band_axis is None or is_paged else layout.axes[layout.band_axis]
    order = "".join(axis for axis in layout.axes if axis not in "YX" + band) + "YX" + band
    array = array.transpose([layout.axes.index(axis) for axis in order])
    if band and layout.bands == 1:
        array, order = array[..., 0], order[:-1]
    return Picture(array, order, "rgb" if layout.is_colour else "grey", layout.has_alpha)


def write(
    path: "str | os.PathLike[str]",
    image: Any,
    *,
    axes: str | None = None,
    mode: str | None = None,
    quality: int | None = None,
) -> None:
    """Writes a `Picture` or an array, atomically, in the format of the path's extension."""
    with about(path):
        if quality is not None:
            whole_number("quality", quality, 1, 100)
        pictures, encoding = (
            [as_picture(image, axes, mode)],
            Encoding(format_named(extension_of(path)), quality),
        )
        with atomic_write(path) as file:
            encode(file, pictures, encoding)
