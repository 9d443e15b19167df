"""From a model and a calibration to the chains of stages that the core runs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import Job, core
from .calibration import CLEAN, Bands, Calibration, Noise
from .layout import is_colour
from .model import Model
from .recipe import Recipe
from .sampling import is_masked

Size = tuple[int, int]
#: From here on, the constraint would move a result by under a hundredth of its residual.
_IDLE_WEIGHT = 100
#: A deeper coder can amplify the rounding of 16-bit products past one 8-bit level.
_MOST_COARSE_STEPS = 12
_MOST_PLANS = 16
STAGES = ("noisy", "denoised", "base", "initial", "final")


class Chain(NamedTuple):
    """What happens to one plane. Without passes, it is only interpolated."""

    recipe: Recipe
    noise: Noise = CLEAN
    denoise: str = "none"
    halved: "core.Detail | None" = None
    passes: "tuple[tuple[int, core.Detail | None], ...]" = ()
    constraint: float | None = None


class Plan:
    """The chains of all bands, for one size of input and output."""

    def __init__(
        self, size: Size, new_size: Size, bands: Bands, chains: Sequence[Chain], is_coarse: bool
    ) -> None:
        # The chains own the details that the native plan points to.
        self.size, self.new_size, self._bands, self._chains = size, new_size, bands, chains
        self._native = core.Plan(chains, size, new_size, is_coarse)

    def source_of(self, rows: Size, columns: Size) -> tuple[Size, Size]:
        """The input rows and columns that these of the output depend on."""
        return self._native.source_of(rows, columns)

    def render(
        self, source: Any, out: NDArray[Any], job: Job, origin: Size = (0, 0), out_origin: Size = (0, 0)
    ) -> None:
        """Both arrays are (..., Y, X, bands), and may be parts of the image that start at their origins."""
        mask = np.ma.getmaskarray(source) if is_masked(source) else None
        self._native.render(self._bands, np.asarray(source), mask, origin, np.asarray(out), out_origin, job)
        if mask is not None:
            chains = (Chain(Recipe(base="nearest")),) * len(self._chains)
            copy = Plan(self.size, self.new_size, self._bands._replace(mode="bands"), chains, False)
            copy.render(mask, np.ma.getmaskarray(out), job._replace(progress=None), origin, out_origin)


def pass_scales(model: Model, ratio: float, is_noisy: bool) -> tuple[int, ...]:
    """The fewest passes that reach the ratio, and of those the ones that overshoot it least."""
    if not model.scales:
        return (math.ceil(ratio),) if model.recipe.base == "tv" and ratio > 1 else ()
    enlarging = [scale for scale in reversed(model.scales) if scale > 1]
    if ratio <= 1 or not enlarging:
        return model.scales[:1] if is_noisy and model.recipe.detail == "unrolled" else ()
    count = 1
    while enlarging[0] ** count < ratio:
        count += 1
    choices = combinations_with_replacement(enlarging, count)
    return min((scales for scales in choices if math.prod(scales) >= ratio), key=math.prod)


def _chain(model: Model, recipe: Recipe, ratio: float, noise: Noise, role: str, stage: str) -> Chain:
    if role == "alpha":
        return Chain(recipe)
    reached = STAGES.index(stage)
    noise = noise if recipe.handles_noise and reached > 0 else CLEAN
    weight = recipe.constraint.weight + recipe.constraint.per_variance * noise.sigma**2
    is_constrained = recipe.constrain and weight < _IDLE_WEIGHT
    constraint = weight if is_constrained and stage == "final" else None
    if is_constrained:
        noise = noise._replace(photon=0.0)  # the camera is linear in the samples, not in their roots
    if role == "chroma":
        if not noise.sigma:
            return Chain(recipe, constraint=constraint)
        can_halve = recipe.detail == "unrolled" and 2 in model.scales
        halved = (model if can_halve else Model.load("fast"))._detail(2)
        return Chain(recipe, noise, "halved", halved, (), constraint)
    scales = pass_scales(model, ratio, noise.sigma > 0) if reached > 1 else ()
    passes = tuple((scale, model._detail(scale) if reached > 2 else None) for scale in scales)
    return Chain(recipe, noise, recipe.denoise if noise.sigma else "none", None, passes, constraint)


def make_plan(
    model: Model,
    calibration: Calibration,
    size: Size,
    new_size: Size,
    dtype: "np.dtype[Any]",
    constrain: bool | None = None,
    blur: str | float | None = None,
    stage: str = "final",
) -> Plan:
    # Frames and thumbnails repeat their plans, which cost as much as interpolating a small image.
    key = (calibration, size, new_size, dtype.itemsize, constrain, blur, stage)
    known: Plan | None = model._plans.get(key)
    if known:
        return known
    if len(model._plans) >= _MOST_PLANS:
        model._plans.clear()
    recipe, mode = model.recipe, calibration.bands.mode
    ratios = [new / old for new, old in zip(new_size, size, strict=True)]
    # A smaller image cannot be blurred down to the input.
    constrain = (recipe.constrain if constrain is None else constrain) and min(ratios) >= 1
    if constrain != recipe.constrain or blur is not None:
        recipe = replace(recipe, constrain=constrain, blur=recipe.blur if blur is None else blur)
    roles = ["chroma", "luma", "chroma"] if is_colour(mode) else []
    roles += ["band"] * (len(calibration.noises) - len(roles))
    if mode.endswith("a"):
        roles[-1] = "alpha"
    chains = [
        _chain(model, recipe, max(ratios), noise, role, stage)
        for noise, role in zip(calibration.noises, roles, strict=True)
    ]
    is_coarse = dtype.itemsize == 1 and recipe.unrolled.steps <= _MOST_COARSE_STEPS
    plan = model._plans[key] = Plan(size, new_size, calibration.bands, chains, is_coarse)
    return plan
