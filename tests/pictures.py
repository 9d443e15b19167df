"""Made-up images for the tests."""

import numpy as np
from scipy.ndimage import gaussian_filter

from sparsesr import ops


def scene(height=96, width=120, seed=0):
    """Shaded discs and bars with sharp edges, in 20..235."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: 3 * height, : 3 * width] / 3
    image = 110 + 40 * np.sin(x / 31 + seed) * np.cos(y / 23)
    for _ in range(6 + height * width // 900):
        centre_y, centre_x, angle = rng.uniform(0, height), rng.uniform(0, width), rng.uniform(0, np.pi)
        near = np.s_[
            max(3 * int(centre_y) - 75, 0) : 3 * int(centre_y) + 75,
            max(3 * int(centre_x) - 75, 0) : 3 * int(centre_x) + 75,
        ]
        dy, dx = y[near] - centre_y, x[near] - centre_x
        along, across = dx * np.cos(angle) + dy * np.sin(angle), dy * np.cos(angle) - dx * np.sin(angle)
        inside = np.hypot(along / rng.uniform(4, 24), across / rng.uniform(1.5, 14)) < 1
        image[near] = np.where(inside, rng.uniform(45, 210) + along, image[near])
    return ops.camera(gaussian_filter(image, 1), 3, "area")


def photo(height=48, width=60, seed=0):
    """RGB in uint8, with less detail in its colours than in its brightness."""
    tints = [0.25 * (gaussian_filter(scene(height, width, seed + band), 2) - 128) for band in (1, 2, 3)]
    return as_bytes(np.dstack([scene(height, width, seed) + tint for tint in tints]))


def as_bytes(image):
    return np.uint8(np.clip(np.round(image), 0, 255))


def noisy(image, sigma, seed=0):
    return image + sigma * np.random.default_rng(seed).standard_normal(image.shape)


def rms(first, second):
    return float(np.sqrt(np.mean((np.float64(first) - second) ** 2)))


def worst(first, second):
    return float(np.abs(np.float64(first) - second).max())
