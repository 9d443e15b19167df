"""A short version of Kim and Kwon's kernel ridge regression, as a baseline for the second paper's table.

It regresses a patch's detail on the band-passed bicubic patch, with a Gaussian kernel on a sparse basis, and
averages the overlaps. Left out: their choice of the basis by kernel matching pursuit and gradient descent
(ours is a random sample), the learned combination of overlapping candidates, and the edge prior.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import laplace

from sparsesr import ops, upscale

SIDE, BASIS = 9, 600


def _features(low):
    base = upscale(np.float32(low), 3, model="bicubic")
    patches = sliding_window_view(np.pad(laplace(base), 6, "edge"), (SIDE, SIDE))[::3, ::3]
    rows = patches.reshape(-1, SIDE * SIDE)
    norms = np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3
    return base, rows / norms, norms, patches.shape


def train(planes, seed=0):
    """A function from a small 0..255 plane to one three times its size."""
    rng, inputs, targets = np.random.default_rng(seed), [], []
    for truth in planes:
        base, rows, norms, _ = _features(ops.camera(truth, 3).round())
        details = (
            sliding_window_view(np.pad(truth - base, 6), (SIDE, SIDE))[::3, ::3].reshape(len(rows), -1)
            / norms
        )
        chosen = rng.permutation(np.flatnonzero(norms > 10))[:3000]
        inputs.append(rows[chosen]), targets.append(details[chosen])
    inputs, targets = np.concatenate(inputs), np.concatenate(targets)
    basis = inputs[rng.choice(len(inputs), BASIS, replace=False)]

    def kernel(rows):
        return np.exp(rows @ basis.T - 1)

    responses = np.float64(kernel(inputs))
    weights = np.float32(
        np.linalg.solve(responses.T @ responses + 0.05 * kernel(basis), responses.T @ targets)
    )

    def enlarge(low):
        base, rows, norms, shape = _features(low)
        return base + ops.average_patches((kernel(rows) @ weights * norms).reshape(shape), 3)[6:-6, 6:-6]

    return enlarge
