"""The mark in each output that says what it was made from, so that a rerun knows what is done."""

import hashlib
import mmap
from contextlib import suppress
from typing import BinaryIO

from .. import __version__
from ..upscaler import Upscaler

PREFIX = "sparsesr output "


def settings_digest(upscaler: Upscaler, quality: int | None) -> bytes:
    settings = (
        __version__,
        upscaler._with(threads=None),
        upscaler._calibration,
        upscaler.model.digest(),
        quality,
    )
    return hashlib.sha256(repr(settings).encode()).digest()


def stamp_of(source: BinaryIO, settings: bytes) -> str:
    digest = hashlib.sha256(settings)
    source.seek(0)
    while block := source.read(1 << 20):
        digest.update(block)
    return PREFIX + digest.hexdigest()[:24]


def bears(path: str, stamp: str) -> bool:
    """Each format keeps the stamp as plain text, each in its own place."""
    with (
        suppress(OSError, ValueError),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        return data.find(stamp.encode()) >= 0
    return False
