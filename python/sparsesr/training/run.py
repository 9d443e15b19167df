"""What every trainer is given."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._native import Job
from ..recipe import Recipe
from .checkpoint import Checkpoint
from .corpus import Plane, planes_of, shrunk

_MOST_PIXELS, _MOST_SOURCES = 96_000_000, 1500


class Run(NamedTuple):
    recipe: Recipe
    sources: list[Any]
    seed: int
    threads: int
    checkpoint: Checkpoint
    progress: Callable[[float], object]

    def job(self, share: float) -> Job:
        """For native work that starts with this share of the run done."""
        self.progress(share)
        return Job(self.threads, lambda _: self.progress(share))


def training_planes(run: Run) -> Iterator[Plane]:
    """Each image, or as much as its share of the memory allows, at two sizes."""
    rng = np.random.default_rng(run.seed)
    chosen = sorted(rng.permutation(len(run.sources))[:_MOST_SOURCES])
    for index in chosen:
        run.progress(0)
        planes = list(planes_of(run.sources[index]))
        keep = min(1.0, math.sqrt(_MOST_PIXELS / len(chosen) / max(sum(plane.size for plane in planes), 1)))
        for plane in planes:
            height, width = (max(round(side * keep), 16) for side in plane.shape)
            top, left = rng.integers(plane.shape[0] - height + 1), rng.integers(plane.shape[1] - width + 1)
            part = plane[top : top + height, left : left + width]
            yield from (part, shrunk(part, 0.6))
