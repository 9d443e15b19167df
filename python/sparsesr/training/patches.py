"""Training coupled dictionaries: the projection, each class, then Dₕ for each noise level."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._native import core
from ..model import array_shapes
from .corpus import Plane
from .run import Run, training_planes


def _train_scale(run: Run, scale: int, planes: Iterable[Plane]) -> dict[str, NDArray[np.float32]]:
    recipe, kept, key = run.recipe, run.checkpoint.arrays, f"x{scale}"
    patches = recipe.patches
    trainer = core.CoupledTrainer(recipe, scale, patches.atom_length(scale), run.seed)
    for plane in planes:
        trainer.add_image(plane)

    def share(within_scale: float) -> float:
        return (recipe.scales.index(scale) + within_scale) / len(recipe.scales)

    projection = (
        trainer.learn_projection(run.job(share(0))) if patches.components else np.empty((0, 0), np.float32)
    )
    missing = [label for label in range(patches.classes) if f"{key}.low{label}" not in kept]
    if missing:
        trainer.draw_pairs(projection, run.job(share(0.02)))
    for label in missing:
        low, high = trainer.learn_class(label, run.job(share(0.1 + 0.4 * label / patches.classes)))
        run.checkpoint.save(**{f"{key}.low{label}": low, f"{key}.joint{label}": high})
    # Dₕ is fitted to the codes of the Dₗ that the file will hold.
    low = (
        np.concatenate([kept[f"{key}.low{label}"] for label in range(patches.classes)])
        .astype(np.float16)
        .astype(np.float32)
    )
    highs, refits = [], recipe.dictionaries.refits
    for level in range(len(patches.levels)):
        joint = [kept[f"{key}.joint{label}"] for label in range(patches.classes)]
        high = np.empty((0, 0), np.float32) if refits else np.concatenate(joint)
        for round in range(int(kept.get(f"{key}.rounds{level}", 0)), refits):
            job = run.job(share(0.5 + 0.5 * (level + round / refits) / len(patches.levels)))
            refitted = trainer.refit(projection, low, kept.get(f"{key}.high{level}", high), level, round, job)
            run.checkpoint.save(**{f"{key}.high{level}": refitted, f"{key}.rounds{level}": round + 1})
        highs.append(kept.get(f"{key}.high{level}", high))
    arrays = (low, np.stack(highs).clip(-256, 256), projection)
    return {
        name: array.reshape(shape)
        for (name, shape), array in zip(array_shapes(recipe, scale).items(), arrays, strict=False)
    }


def train_patches(run: Run) -> dict[str, NDArray[np.float32]]:
    arrays = {}
    for scale in run.recipe.scales:
        arrays.update(_train_scale(run, scale, training_planes(run)))
    return arrays
