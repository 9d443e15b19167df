"""Files that appear whole or not at all."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


def part_of(path: "str | os.PathLike[str]") -> str:
    """Where `path` is written first. The name is fixed, so a rerun clears what a killed run left."""
    folder, name = os.path.split(os.fspath(path))
    return os.path.join(folder, f".{name[:40]}.{zlib.crc32(os.fsencode(name)):08x}.sparsesr-part")


def remove_part(path: "str | os.PathLike[str]") -> None:
    with suppress(FileNotFoundError):
        os.unlink(part_of(path))


@contextmanager
def atomic_write(path: "str | os.PathLike[str]") -> Iterator[BinaryIO]:
    part = part_of(path)
    try:
        remove_part(path)
        with open(part, "x+b") as file:
            own = os.fstat(file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not os.path.samestat(own, os.stat(part)):
            part = ""
            raise ValueError(f"{os.fspath(path)}: another process is writing this file.")
        os.replace(part, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(part)
        if isinstance(error, OSError) and error.errno and error.filename in (None, part):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
