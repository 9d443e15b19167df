"""FSIM (Zhang, Zhang, Mou and Zhang, 2011), with Kovesi's phase congruency. Planes span 0..255."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._native import core

Plane = NDArray[np.float32]
_WAVELENGTHS, _ORIENTATIONS = (6, 12, 24, 48), 4


def _frequencies(count: int) -> NDArray[np.floating]:
    """From −½ to ½ for odd counts too, as the measure's authors lay them out."""
    return np.fft.fftfreq(count) * (count / (count - 1) if count % 2 else 1)


@lru_cache(maxsize=2)
def _log_gabor_bank(height: int, width: int) -> tuple[Plane, Plane]:
    """Filters as [orientation, scale, y, x], and what turns a median energy into each noise floor."""
    y, x = np.meshgrid(_frequencies(height), _frequencies(width), indexing="ij")
    radius, angle = np.hypot(x, y), np.arctan2(-y, x)
    radius[0, 0] = 1
    radial = np.stack(
        [np.exp(-(np.log(radius * length) ** 2) / (2 * np.log(0.55) ** 2)) for length in _WAVELENGTHS]
    )
    radial /= 1 + (radius / 0.45) ** 30
    radial[:, 0, 0] = 0
    turns = angle - np.arange(_ORIENTATIONS)[:, None, None] * np.pi / _ORIENTATIONS
    distance = (turns + np.pi) % (2 * np.pi) - np.pi
    bank = np.exp(-(distance**2) / (2 * (np.pi / _ORIENTATIONS / 1.2) ** 2))[:, None] * radial
    summed_energy = (np.fft.ifft2(bank.sum(axis=1)).real ** 2).sum(axis=(1, 2)) * height * width
    rayleigh = np.sqrt(summed_energy / np.log(2) / (bank[:, 0] ** 2).sum(axis=(1, 2)))
    # The mean of a Rayleigh distribution plus two deviations, with Kovesi's allowance of 1.7.
    floors = rayleigh * (np.sqrt(np.pi / 2) + 2 * np.sqrt(2 - np.pi / 2)) / 1.7
    return bank.astype(np.float32), floors.astype(np.float32)


def _phase_congruency(plane: Plane) -> Plane:
    spectrum = np.fft.fft2(plane - plane.mean()).astype(np.complex64)
    energy, amplitude = np.zeros_like(plane), np.zeros_like(plane)
    for filters, floor in zip(*_log_gabor_bank(*plane.shape), strict=True):
        responses = np.fft.ifft2(spectrum * filters)
        sizes, total = np.abs(responses), responses.sum(axis=0)
        aligned = responses * (total.conj() / (np.abs(total) + 1e-4))
        energy += np.maximum(
            (aligned.real - np.abs(aligned.imag)).sum(axis=0) - floor * np.median(sizes[0]), 0
        )
        amplitude += sizes.sum(axis=0)
    return (energy + np.float32(1e-7)) / (amplitude + np.float32(1e-7))


def _scharr(plane: Plane) -> Plane:
    padded = np.pad(plane, 1)
    along, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    x = 3 * (along[:-2] + along[2:]) + 10 * along[1:-1]
    y = 3 * (down[:, :-2] + down[:, 2:]) + 10 * down[:, 1:-1]
    magnitude: Plane = np.sqrt(x * x + y * y) / 16
    return magnitude


def feature_similarity(first: Plane, second: Plane) -> float:
    step = max(1, round(min(first.shape) / 256))
    height, width = (side // step for side in first.shape)
    planes = [core.resize(a[: height * step, : width * step], height, width, "area") for a in (first, second)]
    (p, q), (g, h) = map(_phase_congruency, planes), map(_scharr, planes)
    similarity = (2 * p * q + 0.85) / (p * p + q * q + 0.85) * (2 * g * h + 160) / (g * g + h * h + 160)
    return float(np.average(similarity, weights=np.maximum(p, q)))
