"""The built-in recipes, as rows of data, and recipes from TOML files."""

import os
from typing import Any

from .checks import one_of
from .recipe import Recipe

_OMP_PATCHES = {"features": "base", "size": 3, "components": 30, "coder": "omp"}

#: Each row has the form of a TOML file; "from" names the row that it changes.
BUILT_IN: dict[str, dict[str, Any]] = {
    "fast": {
        "scales": [1, 2, 3, 4],
        "detail": "unrolled",
        "descent": {"stripes": 0.02, "soft": 0.03, "caution": 5},
    },
    "best": {"from": "fast", "unrolled": {"codes": 32, "steps": 10}, "descent": {"rate": 0.0025}},
    "nlm-tv": {
        "denoise": "nlm",
        "base": "tv",
        "detail": "patches",
        "constrain": True,
        "patches": {"classifier": "direction", "step": 2, "levels": [0, 4, 10, 25]},
        "dictionaries": {"iterations": 3, "refits": 2},
        "constraint": {"per_variance": 1e5},
    },
    "nlm-tv-paper": {
        "from": "nlm-tv",
        "blur": "none",
        "nlm": {"strength": 4, "power": 1},
        "tv": {"weight": 0.001, "per_sigma": 0, "iterations": 100},
        "patches": {"alpha": 0.075, "step": 1, "flat": 0, "levels": [10]},
        "dictionaries": {"refits": 0},
        "constraint": {"per_variance": 8000},
    },
    "zeyde": {
        "scales": [3],
        "denoise": "nlm",
        "detail": "patches",
        "patches": {**_OMP_PATCHES, "atoms": 1000},
        "dictionaries": {"joint": False, "pairs": 200_000},
    },
    "edge": {"from": "zeyde", "patches": {"classifier": "edge", "atoms": 1024}},
    "edge-paper": {
        "from": "edge",
        "denoise": "none",
        "patches": {"step": 3, "flat": 0},
        "dictionaries": {"classify": "truth", "refits": 1},
    },
    "yang": {
        "scales": [3],
        "denoise": "nlm",
        "base": "means",
        "detail": "patches",
        "constrain": True,
        "patches": {"atoms": 1024},
        "dictionaries": {"pairs": 100_000, "iterations": 4, "refits": 1},
    },
    "bicubic": {},
    "bilinear": {"base": "bilinear"},
    "nearest": {"base": "nearest"},
}


def _from_row(row: dict[str, Any], name: str) -> Recipe:
    settings = {"name": name, **row}
    if "from" not in settings:
        return Recipe().changed(settings)
    return load_recipe(one_of("from", settings.pop("from"), BUILT_IN)).changed(settings)


def load_recipe(source: "str | os.PathLike[str] | Recipe") -> Recipe:
    """A built-in recipe by name, or the recipe of a TOML file."""
    if isinstance(source, Recipe):
        return source.changed({})
    if isinstance(source, str) and source in BUILT_IN:
        return _from_row(BUILT_IN[source], str(source))
    path = os.fspath(source)
    if not os.path.isfile(path):
        raise ValueError(f"{path}: no such recipe. Give a TOML file or one of {', '.join(BUILT_IN)}.")
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            row = tomllib.loads(file.read())
        return _from_row(row, os.path.splitext(os.path.basename(path))[0])
    except UnicodeDecodeError:
        raise ValueError(f"{path}: a TOML file must be saved as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
