"""Scoring models against true images."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import Progress
from ..checks import whole_number
from ..files import gather
from ..metrics import fsim, psnr, ssim
from ..model import Model
from ..upscaler import Upscaler
from .cases import Case, make_cases, match_pairs
from .degrade import Degradation
from .results import Crops, Evaluation, Score

__all__ = ["Evaluation", "Score", "evaluate"]

_CROP, _MOST_CROPS = 64, 16
ModelSource = str | os.PathLike[str] | Model


def _labelled(models: ModelSource | Sequence[ModelSource]) -> dict[str, Model]:
    labelled: dict[str, Model] = {}
    for source in [models] if isinstance(models, str | os.PathLike | Model) else models:
        label = source.name if isinstance(source, Model) else os.fspath(source)
        labelled[label if label not in labelled else f"{label} ({len(labelled) + 1})"] = Model.load(source)
    if not labelled:
        raise ValueError("name at least one model.")
    return labelled


def _busiest_window(truth: NDArray[np.float32]) -> tuple[slice, slice]:
    corners = [
        (y, x)
        for y in range(0, max(len(truth) - _CROP, 0) + 1, _CROP)
        for x in range(0, max(truth.shape[1] - _CROP, 0) + 1, _CROP)
    ]
    windows = [(slice(y, y + _CROP), slice(x, x + _CROP)) for y, x in corners]
    return max(windows, key=lambda window: float(np.square(np.diff(truth[window], axis=1)).sum()))


def _score(
    case: Case, label: str, stage: str, result: NDArray[Any], seconds: float, threads: int | None
) -> Score:
    shared: dict[str, Any] = {"data_range": 255, "border": case.scale}
    measures = (
        psnr(result, case.truth, **shared, threads=threads),
        ssim(result, case.truth, **shared, threads=threads),
        fsim(result, case.truth, **shared),
    )
    return Score(case.name, label, stage, *measures, seconds)


def evaluate(
    images: Any,
    models: ModelSource | Sequence[ModelSource] = ("bicubic", "fast"),
    scale: int = 2,
    sigma: float = 0,
    *,
    blur: str | float = "bicubic",
    jpeg: int | None = None,
    seed: int = 1,
    low: Any = None,
    noise: str | float | None = None,
    colour: bool = False,
    stages: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Degrades true images (paths, folders or arrays), restores them with each model, and scores the results.

    Images are shrunk by `scale` through `blur` (a camera's, or "gaussian"), given white noise of `sigma` in
    levels of 255, and saved at the JPEG quality `jpeg`. `low` gives the degraded images instead. Models are
    told `noise`: by default `sigma`, or "auto" after JPEG and for given images. Colour is scored by its luma
    unless `colour` is set, and a border of `scale` pixels is left out. `stages` scores each stage too.
    """
    labelled, truths, degradation = _labelled(models), gather(images), Degradation(scale, blur, sigma, jpeg)
    if low is not None and (sigma or jpeg or blur != "bicubic"):
        raise ValueError("given low images are not degraded further, so leave out sigma, blur and jpeg.")
    lows = None if low is None else match_pairs(truths, gather(low))
    noise = noise if noise is not None else "auto" if lows or jpeg else sigma
    scores, crops = [], []
    for index, case in enumerate(
        make_cases(truths, lows, degradation, whole_number("seed", seed, 0, 2**63), colour)
    ):
        window, shown = _busiest_window(case.truth), {}
        for label, model in labelled.items():
            upscaler = Upscaler(
                case.scale,
                model=model,
                noise=noise,
                axes="YXC"[: case.low.ndim],
                mode=case.mode,
                data_range=255,
                threads=threads,
            )
            if index == 0:
                upscaler(case.low[:8, :8])  # a model's first call prepares it
            start = time.perf_counter()
            result = upscaler(case.low)
            seconds = time.perf_counter() - start
            for stage, image in (upscaler.stages(case.low) if stages else {"final": result}).items():
                scores.append(
                    _score(case, label, stage, image, seconds if stage == "final" else math.nan, threads)
                )
            shown[label] = result[window].astype(np.float32)
        if index < _MOST_CROPS:
            crops.append(Crops(case.name, case.truth[window].copy(), shown))
        if progress:
            progress((index + 1) / len(truths))
    settings = {
        "images": len(truths),
        **({} if lows else {**asdict(degradation), "seed": seed}),
        "noise": noise,
        "colour": colour,
    }
    return Evaluation(scores, settings, crops)
