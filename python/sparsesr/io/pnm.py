"""PGM and PPM. Pillow rescales or cuts samples of more than 8 bits, so those are read here."""

import re
from typing import BinaryIO

import numpy as np

from ..picture import Picture
from . import Admit, Encoding, pillow
from .formats import Format

_FIELD = rb"(?:\s|#[^\r\n]*+)++(\d+)"


def read(file: BinaryIO, row: Format, admit: Admit) -> list[Picture]:
    header = re.match(rb"P([2356])" + 3 * _FIELD + rb"\s", file.read(65536))
    if header is None or int(header[4]) < 256:
        file.seek(0)
        return pillow.read(file, row, admit)
    kind, width, height, peak = map(int, header.groups())
    admit(height, width, 1)
    file.seek(header.end())
    shape = (height, width, 3) if kind in (3, 6) else (height, width)
    samples = (
        np.frombuffer(file.read(), ">u2", int(np.prod(shape)))
        if kind > 4
        else np.array(file.read().split(), np.uint16)
    )
    pixels = samples.astype(np.uint16).reshape(shape)
    return [Picture(pixels, "YXC"[: len(shape)], "rgb" if len(shape) == 3 else "grey", extras={"peak": peak})]


def write(file: BinaryIO, pictures: list[Picture], encoding: Encoding) -> None:
    picture = pictures[0]
    (height, width), dtype = picture.size, picture.pixels.dtype
    peak = picture.extras.get("peak", np.iinfo(dtype).max)
    file.write(f"P{6 if picture.bands == 3 else 5}\n# {encoding.stamp}\n{width} {height}\n{peak}\n".encode())
    file.write(np.minimum(picture.rows(0, 0, height), peak).astype(dtype.newbyteorder(">")).tobytes())
