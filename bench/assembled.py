"""The patch methods put together from OpenCV, NumPy, SciPy and SPAMS, with our dictionaries."""

from functools import cache

import cv2
import numpy as np
import scipy.sparse.linalg
import spams
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image


def spams_lasso(signals, atoms, alpha):
    return spams.lasso(signals.T, D=atoms.T, lambda1=alpha, mode=2, numThreads=1).T


def spams_omp(signals, atoms, sparsity):
    return spams.omp(signals.T, atoms.T, L=sparsity, eps=0.0, lambda1=0.0, numThreads=1).T


def gradients(plane):
    filters = [np.float32([taps]) for taps in ([-1, 0, 1], [1, 0, -2, 0, 1])]
    return cv2.merge(
        [
            cv2.filter2D(plane, -1, kernel, borderType=cv2.BORDER_REPLICATE)
            for taps in filters
            for kernel in (taps, taps.T)
        ]
    )


def patch_rows(features, side, step):
    windows = sliding_window_view(features, (side, side), (0, 1))[::step, ::step]
    return windows.transpose(0, 1, 3, 4, 2).reshape(-1, side * side * features.shape[-1])


def _window_sums(plane, side, step):
    sums = cv2.boxFilter(plane, -1, (side, side), anchor=(0, 0), normalize=False)
    return sums[: len(plane) - side + 1 : step, : plane.shape[1] - side + 1 : step]


def _sector(xx, yy, xy, count):
    return np.rint(np.arctan2(2 * xy, xx - yy) / (2 * np.pi) * count).astype(int) % count


def direction_classes(features, side, step, count):
    x, y = features[..., 0], features[..., 1]
    return _sector(*(_window_sums(term, side, step) for term in (x * x, y * y, x * y)), count)


def edge_map(base, threshold):
    x, y = (cv2.Sobel(base, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    size = cv2.magnitude(x, y)
    peaks = [(size >= np.roll(size, 1, axis)) & (size > np.roll(size, -1, axis)) for axis in (0, 1)]
    return (size > threshold) & np.where(abs(x) < abs(y), *peaks)


def edge_classes(edges, side, step):
    edges = np.float64(edges)
    rows, columns = np.indices(edges.shape)
    n, sx, sy, xx, yy, xy = (
        _window_sums(edges * term, side, step)
        for term in (1, columns, rows, columns**2, rows**2, rows * columns)
    )
    xx, yy, xy = n * xx - sx * sx, n * yy - sy * sy, n * xy - sx * sy
    return np.where((n < 3) | (np.hypot(xx - yy, 2 * xy) < 0.3 * (xx + yy)), 4, _sector(xx, yy, -xy, 4))


def average_patches(patches, step):
    rows, columns, side, _ = patches.shape
    total, count = np.zeros((2, (rows - 1) * step + side, (columns - 1) * step + side), np.float32)
    for dy, dx in np.ndindex(side, side):
        place = np.s_[dy : dy + rows * step : step, dx : dx + columns * step : step]
        total[place] += patches[:, :, dy, dx]
        count[place] += 1
    return total / count


def _detail(model, plane, level):
    settings, scale = model.recipe.patches, model.scales[0]
    zoom = scale if settings.features == "base" else 1
    side, step, margin = settings.size * zoom, settings.step * zoom, 4
    padded = np.pad(plane, margin * zoom, "edge")
    features = gradients(padded)
    if settings.classifier == "edge":
        labels = edge_classes(edge_map(padded, settings.edge_threshold), side, step)
    elif settings.classifier == "direction":
        labels = direction_classes(features, side, step, settings.directions)
    else:
        labels = np.zeros([(count - side) // step + 1 for count in padded.shape])
    signals = patch_rows(features, side, step)
    is_textured = np.einsum("ij,ij->i", signals, signals) > settings.flat**2 * signals.shape[1]
    if settings.components:
        signals = signals @ np.float32(model.arrays[f"x{scale}.projection"]).T
    norms = np.linalg.norm(signals, axis=1, keepdims=True)
    side, step = settings.size * scale, settings.step * scale
    patches = np.zeros((len(signals), side * side), np.float32)
    for label, (low, high) in enumerate(
        zip(model.arrays[f"x{scale}.low"], model.arrays[f"x{scale}.high"][level], strict=True)
    ):
        chosen = np.flatnonzero((labels.ravel() == label) & is_textured)
        unit = signals[chosen] / norms[chosen]
        codes = (
            spams_omp(unit, np.float32(low), settings.sparsity)
            if settings.coder == "omp"
            else spams_lasso(unit, np.float32(low), settings.alpha)
        )
        patches[chosen] = (codes @ np.float32(high)) * norms[chosen]
    average = average_patches(patches.reshape(*labels.shape, side, side), step)
    first, (height, width) = margin * scale, np.multiply(plane.shape, scale // zoom)
    return average[first : first + height, first : first + width]


def _bicubic(plane, scale):
    return np.array(
        Image.fromarray(plane).resize((plane.shape[1] * scale, len(plane) * scale), Image.BICUBIC)
    )


def on_bicubic(model, image):
    """`edge` and `zeyde`."""
    base = _bicubic(np.float32(image) / 255, 3)
    return 255 * (base + _detail(model, base, 0))


def yang(model, image):
    low = np.float32(image) / 255
    means = cv2.blur(cv2.blur(np.pad(low, 4, "edge"), (5, 5)), (5, 5))[4:-4, 4:-4]
    initial = cv2.resize(means, None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST) + _detail(model, low, 0)
    return 255 * constrain(initial, low, model.recipe.constraint.weight / 9)


@cache
def _shrinking(count, scale):
    identity = Image.fromarray(np.eye(scale * count, dtype=np.float32))
    return scipy.sparse.csr_array(np.asarray(identity.resize((scale * count, count), Image.BICUBIC)))


class Camera:
    """Bicubic shrinking, as a sparse matrix for each axis."""

    def __init__(self, low_shape, scale=2):
        self.down, self.across = (_shrinking(count, scale) for count in low_shape)

    def __call__(self, high):
        return (self.across @ (self.down @ high).T).T

    def adjoint(self, low):
        return self.down.T @ (self.across.T @ low.T).T


def constrain(initial, observed, weight):
    camera = Camera(observed.shape, len(initial) // len(observed))
    down, across = (axis @ axis.T for axis in (camera.down, camera.across))

    def apply(vector):
        return (across @ (down @ vector.reshape(observed.shape)).T).T.ravel() + weight * vector

    operator = scipy.sparse.linalg.LinearOperator((observed.size,) * 2, apply, dtype=np.float32)
    solution, _ = scipy.sparse.linalg.cg(operator, (observed - camera(initial)).ravel(), rtol=1e-4)
    return initial + camera.adjoint(solution.reshape(observed.shape))


def tv_reconstruct(low, weight, iterations):
    camera = Camera(low.shape)

    def primal(z):
        return (
            z
            + np.diff(field[0], axis=0, prepend=np.float32(0))
            + np.diff(field[1], axis=1, prepend=np.float32(0))
        )

    step = np.float32(
        1 / np.prod([abs(axis @ axis.T).sum(axis=1).max() for axis in (camera.down, camera.across)])
    )
    radius = step * weight / 2
    high = ahead = _bicubic(low, 2)
    field, t = np.zeros((2, *high.shape), np.float32), 1
    for _ in range(iterations):
        z = ahead + camera.adjoint(step * (low - camera(ahead)))
        for _ in range(2):
            x = primal(z)
            field[0, :-1] += np.diff(x, axis=0) / 8
            field[1, :, :-1] += np.diff(x, axis=1) / 8
            field /= np.maximum(cv2.magnitude(*field) / radius, 1)
        before, high, t_before, t = high, primal(z), t, (1 + (1 + 4 * t * t) ** 0.5) / 2
        ahead = high + (t_before - 1) / t * (high - before)
    return high


def nlm_tv(model, image, sigma):
    recipe = model.recipe
    strength = sigma * np.sqrt(2 * recipe.nlm.strength / 9)
    low = np.float32(cv2.fastNlMeansDenoising(image, None, strength, 3, 21)) / 255
    high = tv_reconstruct(low, recipe.tv.per_sigma * sigma / 255, recipe.tv.iterations)
    # At this noise the recipe skips the constraint.
    return 255 * (high + _detail(model, low, recipe.patches.levels.index(sigma)))
