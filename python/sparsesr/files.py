"""From the files, folders and patterns that users name to image files."""

import glob
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .io.formats import EXTENSIONS, extension_of
from .picture import Picture

PathLike = str | os.PathLike[str]


class Found(NamedTuple):
    path: str
    #: Its place below the folder that was named, or its bare name.
    relative: str
    #: Named by the user, and not only met in a folder.
    is_named: bool = False


def _in_folder(folder: str, recursive: bool) -> Iterator[Found]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if recursive and not name.startswith("."))
        for name in sorted(names):
            if extension_of(name) in EXTENSIONS and not name.startswith("."):
                path = os.path.join(parent, name)
                yield Found(path, os.path.relpath(path, folder))


def as_paths(sources: PathLike | Iterable[PathLike]) -> list[str]:
    several = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    return [os.fspath(source) for source in several]


def find_images(sources: PathLike | Iterable[PathLike], recursive: bool = False) -> list[Found]:
    """Each file once, in a fixed order. A name that matches nothing is kept, to fail in its turn."""
    found: dict[str, Found] = {}
    for source in as_paths(sources):
        matches = (
            [source] if os.path.lexists(source) else sorted(glob.glob(source, recursive=True)) or [source]
        )
        for match in matches:
            for item in (
                _in_folder(match, recursive)
                if os.path.isdir(match)
                else [Found(match, os.path.basename(match), True)]
            ):
                first = found.setdefault(os.path.abspath(item.path), item)
                found[os.path.abspath(item.path)] = first._replace(is_named=first.is_named or item.is_named)
    return list(found.values())


def gather(images: Any) -> list[Any]:
    """Paths and arrays, with folders and patterns expanded."""
    is_one = isinstance(images, str | os.PathLike | Picture) or hasattr(images, "getbands")
    if is_one or (
        isinstance(images, np.ndarray) and (images.ndim == 2 or images.shape[-1] <= 4) and images.ndim < 4
    ):
        images = [images]
    sources: list[Any] = []
    for image in images:
        is_path = isinstance(image, str | os.PathLike)
        sources += [found.path for found in find_images(image, recursive=True)] if is_path else [image]
    if not sources:
        raise ValueError("no images were found.")
    return sources
