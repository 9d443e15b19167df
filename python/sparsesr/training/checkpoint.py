"""Training's progress on disk, so that the same command can go on where it stopped."""

import os
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..atomic import atomic_write


class Checkpoint:
    """`key` stands for the images and settings. Without a path, nothing is kept."""

    def __init__(self, path: "str | os.PathLike[str] | None", key: str) -> None:
        self._path, self._key = path, key
        self.arrays: dict[str, NDArray[Any]] = {}
        if path is None or not os.path.exists(path):
            return
        try:
            with open(path, "rb") as file:
                self.arrays = dict(np.load(file))
            is_ours = str(self.arrays.pop("key")) == key
        except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
            is_ours = False
        if not is_ours:
            raise ValueError(
                f"{os.fspath(path)}: this checkpoint is damaged, or from other images or settings. "
                "Delete it to start afresh."
            )

    def save(self, **arrays: Any) -> None:
        self.arrays.update(arrays)
        if self._path is not None:
            entries: dict[str, Any] = {"key": self._key, **self.arrays}
            with atomic_write(self._path) as file:
                np.savez(file, **entries)
