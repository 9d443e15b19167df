import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import correlate1d, sobel

from . import sparse


def gradient_features(image):
    filters = [([-1, 0, 1], 1), ([-1, 0, 1], 0), ([1, 0, -2, 0, 1], 1), ([1, 0, -2, 0, 1], 0)]
    return np.dstack([correlate1d(np.float64(image), taps, axis, mode="nearest") for taps, axis in filters])


def sector(vectors, count):
    x, y = np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
    return round(np.arctan2(y, x) / np.pi * count) % count


def edge_map(image, threshold):
    padded = np.pad(np.float64(image), 2, "edge")
    x, y = sobel(padded, 1) / 8, sobel(padded, 0) / 8
    size = np.hypot(x, y)
    peaks = [(size >= np.roll(size, 1, axis)) & (size > np.roll(size, -1, axis)) for axis in (0, 1)]
    return ((size > threshold) & np.where(np.abs(x) < np.abs(y), *peaks))[2:-2, 2:-2]


def patch_detail(base, size, scale, projection, low, high, sparsity):
    """One class of overlapping patches on the base's features, coded by OMP."""
    side, margin = size * scale, (size + 1) * scale
    features = gradient_features(np.pad(base, margin, "edge"))
    total = np.zeros(features.shape[:2])
    for y in range(2 * scale, base.shape[0] + margin, scale):
        for x in range(2 * scale, base.shape[1] + margin, scale):
            code = sparse.omp(projection @ features[y : y + side, x : x + side].ravel(), low, sparsity)
            total[y : y + side, x : x + side] += (code @ high).reshape(side, side)
    return total[margin:-margin, margin:-margin] / size**2


def _convolve(maps, filters):
    windows = sliding_window_view(np.pad(maps, ((0, 0), (1, 1), (1, 1))), (3, 3), (1, 2))
    return np.einsum("cyxij,kcij->kyx", windows, filters, optimize=True)


def unrolled_detail(image, scale, unit, features, analysis, synthesis, thresholds, high):
    around = sliding_window_view(np.pad(np.asarray(image, np.float64), 1, "edge"), (3, 3)).reshape(
        *image.shape, 9
    )
    f = np.einsum("yxn,cn->cyx", np.delete(around, 4, -1) - image[..., None], features) / unit
    codes = np.maximum(_convolve(f, analysis[0]) - thresholds[0, :, None, None], 0)
    for step in range(1, len(analysis)):
        residual = f - _convolve(codes, synthesis[step - 1])
        codes = np.maximum(codes + _convolve(residual, analysis[step]) - thresholds[step, :, None, None], 0)
    maps = _convolve(codes, high).reshape(scale, scale, *image.shape)
    return unit * maps.transpose(2, 0, 3, 1).reshape(image.shape[0] * scale, -1)


def unrolled_loss(detail, wanted, scale):
    weights = np.pad(np.ones(np.subtract(detail.shape, 2 * scale)), scale, constant_values=0.1)
    return np.sqrt(np.average((detail - wanted) ** 2, weights=weights) + 1e-5)
