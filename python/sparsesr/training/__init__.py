"""From images to a model."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._native import Progress, job
from ..checks import whole_number
from ..files import gather
from ..model import Model
from ..recipe import Recipe
from ..recipes import load_recipe
from .checkpoint import Checkpoint
from .corpus import fingerprint
from .patches import train_patches
from .run import Run
from .unrolled import train_unrolled
from .validation import closing_score

FINE_TUNING = {"steps": 8000, "rate": 0.001, "decay": 0, "drawings": 0, "soft": 0}


def _final_recipe(
    recipe: Any, start: Model | None, scale: int | Sequence[int] | None, steps: int | None
) -> Recipe:
    if start is not None and start.recipe.detail != "unrolled":
        raise ValueError(
            f"only an unrolled model, such as fast or best, can be fine-tuned; {start.name} is not one."
        )
    if start is None or (recipe is not None and recipe != start.name):
        chosen = load_recipe(recipe or "fast")
    else:
        # The same work for a larger coder is fewer steps.
        fewer = max(1, start.weights(start.scales[0]).shape[1] // 12_000)
        chosen = start.recipe.changed({"descent": {**FINE_TUNING, "steps": FINE_TUNING["steps"] // fewer}})
    if scale is not None:
        chosen = chosen.changed({"scales": sorted(scale) if isinstance(scale, Sequence) else [scale]})
    if steps is not None:
        if chosen.detail != "unrolled":
            raise ValueError(
                f"{chosen.name} is not trained in steps. Set dictionaries.iterations in a recipe file."
            )
        chosen = chosen.changed({"descent": {"steps": steps}})
    if chosen.detail == "none":
        raise ValueError(
            f"the recipe {chosen.name} has nothing to train. "
            "In a file, start with a line such as from = 'edge'."
        )
    if start and (chosen.detail, chosen.unrolled) != ("unrolled", start.recipe.unrolled):
        raise ValueError(f"the recipe's unrolled settings must be those of {start.name} to start from it.")
    if start and not set(chosen.scales) <= set(start.scales):
        raise ValueError(
            f"{start.name} holds the scales {list(start.scales)}, so only those can be fine-tuned."
        )
    return chosen


def train(
    images: Any,
    recipe: "str | os.PathLike[str] | Recipe | None" = None,
    scale: int | Sequence[int] | None = None,
    *,
    init: "str | os.PathLike[str] | Model | None" = None,
    steps: int | None = None,
    seed: int = 0,
    credit: str = "",
    checkpoint: "str | os.PathLike[str] | None" = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Trains a model on sharp, clean images: paths, folders or arrays.

    `recipe` is a built-in name, a TOML file or a `Recipe`, and is "fast" if not given. `init` is a model to
    fine-tune. A `checkpoint` file is kept up to date, and resumed if it is there. Of three images or more,
    some are set aside; the model's score on them is in `model.training["validation"]`.
    """
    start = None if init is None else Model.load(init)
    chosen = _final_recipe(recipe, start, scale, steps)
    whole_number("seed", seed, 0, 2**63 - 1)
    sources = gather(images)
    aside = set(np.random.default_rng(seed).permutation(len(sources))[: min(8, (len(sources) + 13) // 16)])
    kept = [source for index, source in enumerate(sources) if index not in aside]
    held_out = [sources[index] for index in sorted(aside)]
    # The count of steps is left out, so that a resumed run may be made longer or shorter.
    identity = (
        replace(chosen, descent=replace(chosen.descent, steps=0)),
        seed,
        start and start.digest(),
        fingerprint(kept),
    )
    key = hashlib.sha256(repr(identity).encode()).hexdigest()
    run = Run(
        chosen, kept, seed, job(threads).threads, Checkpoint(checkpoint, key), progress or (lambda _: None)
    )
    arrays = train_unrolled(run, start) if chosen.detail == "unrolled" else train_patches(run)
    facts: dict[str, Any] = {"seed": seed, "images": len(kept), "set_aside": len(held_out), "credit": credit}
    if start is not None:
        facts["started_from"] = {"name": start.name, **start.training}
    facts["validation"] = closing_score(Model(chosen, arrays), held_out, run.job(1.0))
    return Model(chosen, arrays, facts)
