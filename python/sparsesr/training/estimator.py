"""Trains the noise estimator that ships: python -m sparsesr.training.estimator IMAGES -o FILE.npz"""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core, job
from ..atomic import atomic_write
from ..files import gather
from ..recipe import Recipe
from .checkpoint import Checkpoint
from .drawings import drawings, page, scan
from .run import Run, training_planes


def train_estimator(
    images: Any, samples: int, seed: int = 0, threads: int | None = None
) -> list[NDArray[np.float32]]:
    run = Run(Recipe(), gather(images), seed, job(threads).threads, Checkpoint(None, ""), lambda _: None)
    count = min(1 + samples // 1000, 600)
    drawn, pages = drawings(count, seed), drawings(1 + count // 4, seed, (page, page, scan))
    return core.train_estimator(training_planes(run), drawn, pages, samples, seed, run.job(0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+")
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--samples", type=int, default=750_000)
    args = parser.parse_args()
    layers = train_estimator(args.images, args.samples)
    with atomic_write(args.output) as file:
        np.savez(file, *layers)
