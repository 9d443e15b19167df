"""A model: a recipe, its learned arrays, and the file that holds them."""

import dataclasses
import json
import math
import os
import zipfile
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import core
from .atomic import atomic_write
from .recipe import Recipe
from .recipes import BUILT_IN, load_recipe

FORMAT_VERSION = 1
MODELS_FOLDER = os.path.join(os.path.dirname(__file__), "models")
_MOST_VALUES = 1 << 28
_MOST_HEADER_BYTES = 1 << 22


def array_shapes(recipe: Recipe, scale: int) -> dict[str, tuple[int, ...]]:
    """The arrays of one scale. An unrolled coder's are in the order of its flat row of weights."""
    shapes: dict[str, tuple[int, ...]] = {}
    if recipe.detail == "unrolled":
        coder = recipe.unrolled
        sets, features, codes, steps = coder.sets, coder.features, coder.codes, coder.steps
        shapes["features"] = (sets, features, 8)
        shapes["analysis"] = (sets, steps, codes, features, 3, 3)
        shapes["synthesis"] = (sets, steps - 1, features, codes, 3, 3)
        shapes["thresholds"] = (sets, steps, codes)
        shapes["high"] = (sets, scale * scale, codes, 3, 3)
    elif recipe.detail == "patches":
        patches = recipe.patches
        shapes["low"] = (patches.classes, patches.atoms, patches.atom_length(scale))
        shapes["high"] = (len(patches.levels), patches.classes, patches.atoms, (patches.size * scale) ** 2)
        if patches.components:
            shapes["projection"] = (patches.atom_length(scale), patches.feature_length(scale))
    return {f"x{scale}.{name}": shape for name, shape in shapes.items()}


def split_weights(recipe: Recipe, scale: int, rows: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """An unrolled coder's flat rows of weights as named arrays; `Model.weights` is the inverse."""
    shapes = array_shapes(recipe, scale)
    parts = np.split(rows, np.cumsum([math.prod(shape[1:]) for shape in shapes.values()])[:-1], axis=1)
    return {
        name: part.reshape(len(rows), *shape[1:])
        for (name, shape), part in zip(shapes.items(), parts, strict=True)
    }


def _all_shapes(recipe: Recipe) -> dict[str, tuple[int, ...]]:
    shapes = {name: shape for scale in recipe.scales for name, shape in array_shapes(recipe, scale).items()}
    if sum(map(math.prod, shapes.values())) > _MOST_VALUES:
        raise ValueError(f"its arrays hold more than {_MOST_VALUES:,} values")
    return shapes


class Model:
    """A recipe with its learned arrays, for one or more scales. It is immutable.

    Arrays are held in float16, as in the file, so saving never changes a result.
    """

    def __init__(
        self,
        recipe: Recipe,
        arrays: Mapping[str, ArrayLike] | None = None,
        training: Mapping[str, Any] | None = None,
    ) -> None:
        self._recipe = load_recipe(recipe)
        self._training = json.dumps(dict(training or {}))
        self._arrays: dict[str, NDArray[np.float16]] = {}
        self._handles: dict[int, core.Detail] = {}
        self._plans: dict[object, Any] = {}
        self._digest = ""
        arrays, shapes = arrays or {}, _all_shapes(self._recipe)
        if arrays.keys() != shapes.keys():
            raise ValueError(f"the recipe needs the arrays {sorted(shapes)}, not {sorted(arrays)}")
        for name, shape in shapes.items():
            with np.errstate(over="ignore", invalid="ignore"):
                array = np.array(arrays[name], np.float16, order="C")
            if array.shape != shape:
                raise ValueError(f"{name} has the shape {array.shape}, not {shape}")
            # On the bits, because NumPy compares float16 slowly. 0x5C00 is 256.
            if (array.view(np.uint16) & 0x7FFF).max(initial=0) > 0x5C00:
                raise ValueError(f"{name} holds values that are not finite, or beyond ±256")
            if name.endswith("thresholds") and (array < 0).any():
                raise ValueError(f"{name} holds negative values")
            array.flags.writeable = False
            self._arrays[name] = array

    @property
    def recipe(self) -> Recipe:
        return self._recipe

    @property
    def name(self) -> str:
        return self._recipe.name

    @property
    def scales(self) -> tuple[int, ...]:
        """The scales that it was trained for; a model with nothing learned has none, and serves all."""
        return self._recipe.scales if self._arrays else ()

    @property
    def _default_scale(self) -> int:
        return self.scales[0] if len(self.scales) == 1 else 2

    @property
    def arrays(self) -> Mapping[str, NDArray[np.float16]]:
        return MappingProxyType(self._arrays)

    @property
    def training(self) -> dict[str, Any]:
        """How it was trained: seed, image counts, data credit and the closing score."""
        return dict(json.loads(self._training))

    def weights(self, scale: int) -> NDArray[np.float32]:
        """An unrolled coder's weights, as a flat row for each noise level."""
        parts = [self._arrays[name] for name in array_shapes(self._recipe, scale)]
        return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1, dtype=np.float32)

    def _detail(self, scale: int) -> "core.Detail | None":
        if scale not in self.scales:
            return None
        if scale not in self._handles:
            if self._recipe.detail == "unrolled":
                handle = core.unrolled_detail(self._recipe, scale, self.weights(scale))
            else:
                arrays = [self._arrays[name] for name in array_shapes(self._recipe, scale)]
                handle = core.patch_detail(
                    self._recipe, scale, [np.reshape(a, (-1, a.shape[-1])) for a in arrays]
                )
            self._handles[scale] = handle
        return self._handles[scale]

    def digest(self) -> str:
        """A hash of all that decides its results."""
        if not self._digest:
            import hashlib

            digest = hashlib.sha256(repr(self._recipe).encode())
            for array in self._arrays.values():
                digest.update(array.tobytes())
            self._digest = digest.hexdigest()
        return self._digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.digest() == other.digest()

    def __hash__(self) -> int:
        return hash(self._recipe)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._recipe, self._arrays, self.training)

    def __repr__(self) -> str:
        return f"<sparsesr.Model {self.name!r}, scales {list(self.scales) or 'any'}>"

    def save(self, path: "str | os.PathLike[str]") -> None:
        header = {
            "format": FORMAT_VERSION,
            "recipe": dataclasses.asdict(self._recipe),
            "training": self.training,
        }
        entries: dict[str, Any] = {
            "model": np.frombuffer(json.dumps(header).encode(), np.uint8),
            **self._arrays,
        }
        with atomic_write(path) as file:
            np.savez(file, **entries)

    @classmethod
    def load(cls, source: "str | os.PathLike[str] | Model") -> "Model":
        """A built-in model by name, or the model in a file."""
        if isinstance(source, Model):
            return source
        if isinstance(source, str) and source in BUILT_IN:
            return _built_in(source)
        path = os.fspath(source)
        if not os.path.isfile(path):
            names = ", ".join(name for name in BUILT_IN if not name.endswith("-paper"))
            raise ValueError(f"{path}: no such model. Give a model file or one of {names}.")
        with open(path, "rb") as file:
            try:
                return _read(zipfile.ZipFile(file))
            except Exception as error:  # damage surfaces from zipfile, zlib, json and NumPy, in many types
                raise ValueError(f"{path}: not a usable model file: {str(error).rstrip('.')}.") from None


def _read_array(archive: zipfile.ZipFile, name: str, most_bytes: int) -> NDArray[Any]:
    if f"{name}.npy" not in archive.namelist():
        raise ValueError(f"it has no entry {name!r}")
    with archive.open(f"{name}.npy") as entry:
        np.lib.format.read_magic(entry)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(entry)
        size = math.prod(shape) * dtype.itemsize
        if dtype.kind not in "uf" or not 0 <= size <= most_bytes:
            raise ValueError(f"{name} has the wrong type or size")
        return np.frombuffer(entry.read(size + 1), dtype).reshape(shape, order="F" if is_fortran else "C")


def _checked_training(training: Any) -> dict[str, Any]:
    rows = training.get("validation", []) if isinstance(training, dict) else None
    keys = ("scale", "sigma", "psnr", "bicubic")
    if not isinstance(rows, list) or not all(
        isinstance(row[key], int | float) and abs(row[key]) < 1e3 for row in rows for key in keys
    ):
        raise ValueError("its record of training is malformed")
    return dict(training)


def _read(archive: zipfile.ZipFile) -> Model:
    header = json.loads(_read_array(archive, "model", _MOST_HEADER_BYTES).tobytes())
    if header["format"] != FORMAT_VERSION:
        raise ValueError(
            f"it is in format {header['format']!r}, and this version reads {FORMAT_VERSION}. Upgrade sparsesr"
        )
    recipe = Recipe().changed(header["recipe"])
    arrays = {
        name: _read_array(archive, name, 8 * math.prod(shape)) for name, shape in _all_shapes(recipe).items()
    }
    return Model(recipe, arrays, _checked_training(header["training"]))


@cache
def _built_in(name: str) -> Model:
    path = os.path.join(MODELS_FOLDER, f"{name}.npz")
    if os.path.exists(path):
        return Model.load(path)
    recipe = load_recipe(name)
    if recipe.detail != "none":
        raise ValueError(
            f"{name} ships as a recipe only. Train it: sparsesr train IMAGES --recipe {name} -o mine.npz"
        )
    return Model(recipe)
