"""The closing score of a training run, on the images that it set aside."""

from itertools import islice
from typing import Any

import numpy as np

from .._native import Job
from ..evaluation.degrade import Degradation
from ..metrics import psnr
from ..model import Model
from ..upscaler import upscale
from .corpus import planes_of


def closing_score(model: Model, sources: list[Any], job: Job) -> list[dict[str, float]]:
    """PSNR beside bicubic's, for each scale: on clean input, and at σ = 10 if the model handles noise."""
    truths = [255 * plane[:512, :512] for source in sources for plane in islice(planes_of(source), 3)]
    sigmas = (0, 10) if model.recipe.handles_noise else (0,)
    rows = []
    for scale, sigma in (
        (scale, sigma) for scale in model.scales for sigma in sigmas if truths and (scale > 1 or sigma)
    ):
        degradation, rng = Degradation(scale, model.recipe.blur, sigma), np.random.default_rng(1)
        scores = []
        for truth in map(degradation.crop, truths):
            low = degradation.apply(truth, rng, is_8_bit=True)
            results = (
                upscale(low, scale, model=each, noise=sigma, threads=job.threads, progress=job.progress)
                for each in (model, "bicubic")
            )
            scores.append(
                [min(psnr(result, truth, data_range=255, border=min(scale, 4)), 99) for result in results]
            )
        ours, bicubic = np.mean(scores, axis=0).round(2).tolist()
        rows.append({"scale": scale, "sigma": sigma, "psnr": ours, "bicubic": bicubic})
    return rows
