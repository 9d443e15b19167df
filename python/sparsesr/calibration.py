"""What is measured once for an image or a stack: its range and its noise."""

import math
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import Job, core
from .layout import Layout, is_colour
from .model import MODELS_FOLDER

NOISE_KINDS = ("white", "camera", "jpeg")
LUMA = (0.299, 0.587, 0.114)
#: How much of each kind of noise is left when a plane is halved.
_LEFT_BY_HALVING = {"white": 0.5, "camera": 0.88, "jpeg": 0.7}
#: Above a quality of about 67, cleaning the chroma would nearly double the time for 0.03 dB.
_FAINT_JPEG = 6.5 / 255


class Bands(NamedTuple):
    """How samples are read. `levels` holds an (offset, span) for each band, which map it to 0..1."""

    mode: str
    nodata: float | None
    levels: tuple[tuple[float, float], ...]


class Noise(NamedTuple):
    """On the band's 0..1. At a brightness b the variance is σ²(1 − photon + photon · b / mean)."""

    sigma: float = 0.0
    kind: str = "white"
    photon: float = 0.0
    #: The mean brightness, at which the deviation is σ.
    mean: float = 1.0


CLEAN = Noise()


class Calibration(NamedTuple):
    """With colour, green's noise is the luma's, and red's and blue's are the chroma's at half size."""

    bands: Bands
    noises: tuple[Noise, ...]
    #: The σ of each band in the image's own units, as users state it. Alpha has none.
    sigmas: tuple[float, ...]

    def of_band(self, band: int) -> "Calibration":
        part = slice(band, band + 1)
        return Calibration(
            self.bands._replace(levels=self.bands.levels[part]), self.noises[part], self.sigmas[part]
        )

    def reported_noise(self) -> float | tuple[float, ...]:
        """One σ for grey or colour, and one a band for independent bands."""
        if is_colour(self.bands.mode):
            return math.hypot(*self.sigmas) / math.sqrt(3)
        return self.sigmas if len(self.sigmas) > 1 else self.sigmas[0]

    def reported_kind(self) -> str:
        return max(self.noises[1:2] if is_colour(self.bands.mode) else self.noises).kind


def _as_stored(nodata: float | None, dtype: "np.dtype[Any]") -> float | None:
    """A float32 image holds −3.4e38 or 0.1 only as their nearest values."""
    if nodata is None or not math.isfinite(nodata):
        return None
    with np.errstate(over="ignore"):
        return float(dtype.type(nodata)) if dtype.kind == "f" else nodata


def measure_bands(
    layout: Layout,
    dtype: "np.dtype[Any]",
    sample: Callable[[], NDArray[Any]],
    data_range: float | None,
    nodata: float | None,
) -> Bands:
    nodata, count = _as_stored(nodata, dtype), layout.bands - layout.has_alpha
    if dtype.kind in "bu" and dtype.itemsize == 1:
        full = 1.0 if dtype.kind == "b" else 255.0
        levels = [(0.0, data_range or full)] * count
        return Bands(layout.mode, nodata, (*levels, (0.0, full))[: layout.bands])
    pixels, opaque = sample(), 1.0
    if layout.has_alpha:
        alpha = pixels[..., -1:]
        opaque = float(
            np.iinfo(dtype).max if dtype.kind != "f" else np.max(alpha, initial=1, where=np.isfinite(alpha))
        )
        pixels = pixels if (alpha > 0).all() else np.where(alpha > 0, pixels, np.nan)
    levels = [core.measure_levels(pixels, band, nodata) for band in range(count)]
    if layout.is_colour:
        # One span keeps the hues; the offsets cancel in the differences that the stages see.
        lows, highs = zip(*((low, low + span) for low, span in levels), strict=True)
        levels = [(low, max(highs) - min(lows)) for low in lows]
    levels = [(low, max(data_range or span or abs(low) or 1.0, 1e-300)) for low, span in levels]
    return Bands(layout.mode, nodata, (*levels, (0.0, opaque))[: layout.bands])


@cache
def _estimator() -> "core.NoiseEstimator":
    with np.load(os.path.join(MODELS_FOLDER, "noise-estimator.npz")) as layers:
        return core.NoiseEstimator(list(layers.values()))


def _is_grey(sample: NDArray[Any]) -> bool:
    """Grey that is stored as colour has the same noise in all three bands, so luma averages none away."""
    spots = sample[..., ::7, ::7, :3]
    return bool(np.array_equal(spots[..., 1:], spots[..., :-1], equal_nan=True))


def estimated(
    layout: Layout, bands: Bands, sample: NDArray[Any], expects_noise: bool, job: Job
) -> Calibration:
    surveyed = core.survey_noise(_estimator(), bands, sample, expects_noise, job)
    noises = tuple(Noise(sigma, NOISE_KINDS[kind], *rest) for sigma, kind, *rest in surveyed)
    sigmas = tuple(noise.sigma * span for noise, (_, span) in zip(noises, bands.levels, strict=True))
    if not layout.is_colour:
        return Calibration(bands, noises, sigmas[: layout.bands - layout.has_alpha])
    is_grey = sigmas[1] > 0 and _is_grey(sample)
    each_band = sigmas[1] / (1 if is_grey else math.hypot(*LUMA))
    colour = _of_sigmas(layout, bands, (each_band,) * 3, noises[1].kind, is_grey)
    # Chroma's noise is too blotchy to tell from its detail, so it follows from the luma's. But grain in paper
    # or film has little colour, so it is held to what the chroma shows.
    first, last = (
        colour.noises[band]._replace(sigma=min(colour.noises[band].sigma, 1.6 * noises[band].sigma))
        for band in (0, 2)
    )
    return colour._replace(noises=(first, noises[1], last, *colour.noises[3:]))


def given(
    layout: Layout,
    bands: Bands,
    noise: float | Sequence[float],
    kind: str,
    sample: Callable[[], NDArray[Any]],
) -> Calibration:
    count = layout.bands - layout.has_alpha
    sigmas = tuple(noise) if isinstance(noise, Sequence) else (noise,) * count
    if len(sigmas) != count:
        raise ValueError(
            f"noise has {len(sigmas)} values, but the image has {count} band{'s' * (count > 1)}."
        )
    return _of_sigmas(layout, bands, sigmas, kind, layout.is_colour and any(sigmas) and _is_grey(sample()))


def _of_sigmas(
    layout: Layout, bands: Bands, sigmas: tuple[float, ...], kind: str, is_grey: bool
) -> Calibration:
    if not any(sigmas):
        return Calibration(bands, (CLEAN,) * layout.bands, sigmas)
    shares = [sigma / span for sigma, (_, span) in zip(sigmas, bands.levels, strict=False)]
    if layout.is_colour:
        weights = LUMA if layout.mode.startswith("rgb") else LUMA[::-1]

        def through(own_band: int | None) -> float:
            return math.hypot(*((weights[band] - (band == own_band)) * shares[band] for band in range(3)))

        left = 0 if kind == "jpeg" and through(None) < _FAINT_JPEG else _LEFT_BY_HALVING[kind]
        shares = [0, shares[1], 0] if is_grey else [left * through(0), through(None), left * through(2)]
    noises = [Noise(min(share, 1e6), kind) for share in shares]
    return Calibration(bands, (*noises, CLEAN)[: layout.bands], sigmas)
