"""Training an unrolled coder by gradient descent."""

import math
import time

import numpy as np
from numpy.typing import NDArray

from .._native import core
from ..model import Model, split_weights
from .drawings import drawings
from .run import Run, training_planes

_STEPS_A_CALL, _CHECKPOINT_SECONDS = 20, 15
#: A short run is not kept waiting for drawings that it would hardly use.
_MOST_DRAWINGS, _STEPS_A_DRAWING = 600, 10


def train_unrolled(run: Run, start: Model | None) -> dict[str, NDArray[np.float32]]:
    recipe, steps = run.recipe, run.recipe.descent.steps
    sets = [start.weights(scale) if start else np.empty((0, 0), np.float32) for scale in recipe.scales]
    descent = core.Descent(recipe, sets, run.seed)
    for plane in training_planes(run):
        descent.add_image(plane)
    wanted = math.ceil(steps * recipe.descent.drawings / _STEPS_A_DRAWING)
    for plane in drawings(min(wanted, _MOST_DRAWINGS), run.seed):
        run.progress(0)
        descent.add_drawing(plane)
    step = int(run.checkpoint.arrays.get("step", 0))
    if step:
        descent.state = run.checkpoint.arrays["state"]
    saved = time.monotonic()
    while step < steps:
        last = min(step + _STEPS_A_CALL, steps)
        if not math.isfinite(descent.run(step, last, run.job(step / steps))):
            raise ValueError("training diverged. Lower descent.rate.")
        step = last
        if step == steps or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            run.checkpoint.save(step=step, state=descent.state)
            saved = time.monotonic()
    arrays = {}
    for index, scale in enumerate(recipe.scales):
        arrays.update(split_weights(recipe, scale, descent.sets(index)))
    return arrays
