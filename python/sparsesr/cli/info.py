"""sparsesr info"""

import argparse
import dataclasses
import json
import math
import os

import numpy as np
from numpy.typing import NDArray

from .. import __version__
from .._native import ISA, usable_cpus
from ..messages import printable
from ..model import MODELS_FOLDER, Model
from ..recipe import Recipe
from ..recipes import BUILT_IN, load_recipe
from .terminal import add_overwrite, check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a built-in name or a file")
    parser.add_argument(
        "--atoms", metavar="FILE.png", help="draw the atoms of its high-resolution dictionary"
    )
    parser.add_argument(
        "--recipe", action="store_true", help="print its recipe as TOML, to edit and train from"
    )
    add_overwrite(parser)


def validation_lines(model: Model) -> list[str]:
    rows = model.training.get("validation")
    if not rows:
        return ["No closing score: with fewer than three images, none is set aside."]
    lines = ["PSNR on the images set aside:"]
    for row in rows:
        lines.append(
            f"  x{row['scale']}, noise {row['sigma']:<3}{row['psnr']:6.2f} dB, "
            f"bicubic {row['bicubic']:.2f} ({row['psnr'] - row['bicubic']:+.2f})"
        )
    return lines


def _tables_in_use(recipe: Recipe) -> list[str]:
    detail = {"patches": ["patches", "dictionaries"], "unrolled": ["unrolled", "descent"], "none": []}[
        recipe.detail
    ]
    return (
        ["nlm"] * (recipe.denoise == "nlm")
        + ["tv"] * (recipe.base == "tv")
        + detail
        + ["constraint"] * recipe.constrain
    )


def recipe_lines(recipe: Recipe) -> list[str]:
    settings = dataclasses.asdict(recipe)
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items() if not isinstance(value, dict)]
    for table in _tables_in_use(recipe):
        lines += [
            "",
            f"[{table}]",
            *(f"{key} = {json.dumps(value)}" for key, value in settings[table].items()),
        ]
    return lines


def describe(model: Model) -> list[str]:
    recipe, training = model.recipe, model.training
    lines = [
        f"{model.name}: scales {', '.join(map(str, model.scales)) or 'any'}",
        f"stages: denoise {recipe.denoise}, base {recipe.base}, detail {recipe.detail}, "
        f"constraint {'yes' if recipe.constrain else 'no'}",
        *(f"  {name}: {' x '.join(map(str, array.shape))}" for name, array in model.arrays.items()),
    ]
    if "images" in training:
        lines.append(f"trained on {training['images']} images, with seed {training.get('seed')}")
        lines += [f"credit: {training['credit']}"] if training.get("credit") else []
        lines += validation_lines(model)
    return lines


def atom_sheet(model: Model) -> NDArray[np.uint8]:
    """The clean set's atoms at the largest scale, each stretched to its own contrast, class after class."""
    if not model.scales:
        raise ValueError(f"{model.name} has no atoms to draw.")
    scale = model.scales[-1]
    high = model.arrays[f"x{scale}.high"][0].astype(np.float32)
    if model.recipe.detail == "unrolled":
        # A code reaches 3 × 3 input pixels, mirrored, and scale × scale output pixels of each.
        high = (
            high[..., ::-1, ::-1]
            .reshape(scale, scale, -1, 3, 3)
            .transpose(2, 3, 0, 4, 1)
            .reshape(-1, 9 * scale**2)
        )
    side = math.isqrt(high.shape[-1])
    atoms = high.reshape(-1, side, side)
    atoms = 127.5 + 127 * atoms / np.maximum(np.abs(atoms).max(axis=(1, 2), keepdims=True), 1e-9)
    columns = 2 ** math.ceil(math.log2(len(atoms)) / 2)
    tiles = np.pad(atoms, ((0, -len(atoms) % columns), (0, 1), (0, 1)), constant_values=255)
    sheet = tiles.reshape(-1, columns, side + 1, side + 1).swapaxes(1, 2).reshape(-1, columns * (side + 1))
    zoom = max(1, 800 // sheet.shape[1])
    return sheet.repeat(zoom, 0).repeat(zoom, 1).astype(np.uint8)


def run(args: argparse.Namespace) -> int:
    is_recipe_only = str(args.model).endswith("-paper") and args.model in BUILT_IN
    if args.model is None:
        if args.atoms or args.recipe:
            raise ValueError("--atoms and --recipe need a MODEL.")
        shipped = [name for name in BUILT_IN if os.path.exists(os.path.join(MODELS_FOLDER, f"{name}.npz"))]
        lines = [
            f"sparsesr {__version__}, {ISA} build, {usable_cpus()} threads",
            f"trained models: {', '.join(shipped)}",
        ]
    elif is_recipe_only and not args.atoms:
        lines = recipe_lines(load_recipe(args.model))
    else:
        model = Model.load(args.model)
        lines = recipe_lines(model.recipe) if args.recipe else describe(model)
        if args.atoms:
            from ..io import write

            check_output(args.atoms, args.overwrite)
            write(args.atoms, atom_sheet(model))
    print("\n".join(map(printable, lines)))
    return 0
