"""Feeds damaged model files and recipes to their readers, under a memory cap: python tests/fuzz.py SECONDS

Each must give a ValueError, or a model that runs. An input that does neither stays in the named folder.
"""

import io
import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from sparsesr import Model, upscale
from sparsesr.cli.info import atom_sheet, describe, recipe_lines
from sparsesr.recipes import BUILT_IN, load_recipe

ODD_VALUES = [
    0,
    -1,
    1,
    2,
    3,
    4,
    12,
    65,
    128,
    1e-30,
    0.5,
    10**30,
    10**400,
    1e308,
    float("nan"),
    True,
    None,
    "",
    "tv",
    "means",
    "nlm",
    "edge",
    "none",
    "\ud800",
    [],
    [0],
    [[1]],
    {},
]
SEEDS = [
    path.read_bytes()
    for path in sorted((Path(__file__).parent / "files" / "format-1").glob("*.npz"))
    if path.stem != "results"
]
IMAGE = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8)


def mangled(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.choice(
            [rng.randbytes(1), b"9", b"-", b"[", b"e999", b"."]
        )
    return bytes(data)


def change_a_value(tree, rng):
    key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if isinstance(tree[key], dict | list) and tree[key] and rng.random() < 0.9:
        change_a_value(tree[key], rng)
    else:
        tree[key] = json.loads(json.dumps(rng.choice(ODD_VALUES)))


def damaged_model(rng):
    data = rng.choice(SEEDS)
    if rng.random() < 0.3:
        return mangled(data, rng)
    entries = dict(np.load(io.BytesIO(data)))
    header = json.loads(entries.pop("model").tobytes())
    for _ in range(rng.randrange(3)):
        change_a_value(header, rng)
    if rng.random() < 0.3:
        entries[rng.choice(list(entries))].ravel()[:: rng.choice([1, 2, 7])] = rng.choice(
            [0, 256, -256, 6e-8, np.inf]
        )
    np.savez(file := io.BytesIO(), model=np.frombuffer(json.dumps(header).encode(), np.uint8), **entries)
    return file.getvalue()


def try_once(folder, rng):
    (folder / "a.npz").write_bytes(damaged_model(rng))
    (folder / "a.toml").write_bytes(
        mangled("\n".join(recipe_lines(load_recipe(rng.choice(list(BUILT_IN))))).encode(), rng)
    )
    for read, name in ((load_recipe, "a.toml"), (Model.load, "a.npz")):
        try:
            loaded = read(folder / name)
        except ValueError:
            continue
        if isinstance(loaded, Model):
            describe(loaded), loaded.scales and atom_sheet(loaded)
            assert upscale(IMAGE, 2, model=loaded, noise=rng.choice([0, 9])).shape == (18, 22, 3)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    scratch, end, count = Path(tempfile.mkdtemp()), time.monotonic() + float(sys.argv[1]), 0
    print(f"inputs go to {scratch}", flush=True)
    while time.monotonic() < end:
        try_once(scratch, random.Random(count := count + 1))
    print(f"{count} models and as many recipes: no fault")
