"""The numerical building blocks, on float arrays in the caller's units.

Images are 2-D. Signals and atoms are rows, as in scikit-learn. Values come back as float32. A `blur` is
"bicubic", "lanczos", "area", "none", or a Gaussian's width in pixels of the larger image.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import core, job
from .checks import blur_kernel, number, whole_number

__all__ = [
    "Codes",
    "Learned",
    "average_patches",
    "camera",
    "camera_adjoint",
    "constrain",
    "direction_classes",
    "edge_classes",
    "edge_map",
    "gradient_features",
    "ksvd",
    "lasso",
    "learn_coupled_dictionaries",
    "learn_dictionary",
    "nl_means",
    "omp",
    "tv_reconstruct",
]

Floats = NDArray[np.float32]
_MOST_ATOMS = 16_384


@dataclass(frozen=True, eq=False)
class Codes:
    """Sparse codes, laid out for `scipy.sparse.csr_array((data, indices, indptr), shape)`."""

    data: Floats
    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]

    def toarray(self) -> Floats:
        dense = np.zeros(self.shape, np.float32)
        dense[np.repeat(np.arange(self.shape[0]), np.diff(self.indptr)), self.indices] = self.data
        return dense


class Learned(NamedTuple):
    #: Atoms of unit length, in rows.
    dictionary: Floats
    #: One for each iteration.
    errors: NDArray[np.float64]


def _matrix(name: str, values: ArrayLike, may_be_empty: bool = False) -> Floats:
    array = np.asarray(values)
    if (
        array.ndim != 2
        or array.dtype.kind not in "buif"
        or not (array.size or (may_be_empty and array.shape[1]))
    ):
        raise ValueError(
            f"{name} must be a 2-D array of real numbers, "
            f"not one of shape {array.shape} and type {array.dtype}."
        )
    if not max(-float(array.min(initial=0)), float(array.max(initial=0))) < 1e15:
        raise ValueError(f"{name} must be finite, and below 1e15.")
    return np.ascontiguousarray(array, np.float32)


def _side(name: str, value: int, image: Floats) -> int:
    return whole_number(name, value, 1, min(image.shape))


def nl_means(
    image: ArrayLike,
    sigma: float,
    patch: int = 3,
    search: int = 21,
    *,
    strength: float = 4,
    geometric: float = 0,
    threads: int | None = None,
) -> Floats:
    """Non-local means, with weights f·exp(−‖patch difference‖² / 2σr²).

    σr² is strength·σ² for 3 × 3 patches, and grows with a patch's area. f is a Gaussian of width `geometric`
    in the distance between the pixels, or constant for 0.

    >>> float(nl_means(np.full((8, 8), 5.0), sigma=1).max())
    5.0
    """
    if whole_number("patch", patch, 1, 15) % 2 == 0 or whole_number("search", search, 1, 65) % 2 == 0:
        raise ValueError(f"patch and search must be odd, not {patch} and {search}.")
    variance = number("strength", strength) * (number("sigma", sigma, 0, 1e15) * patch / 3) ** 2
    return core.nl_means(
        _matrix("image", image), patch, search, variance, number("geometric", geometric), job(threads)
    )


def camera(image: ArrayLike, scale: int = 2, blur: str | float = "bicubic") -> Floats:
    """D·H: blur, and keep one pixel in `scale`. Pixel centres line up as in Pillow's `resize`."""
    high = _matrix("image", image)
    if any(side % whole_number("scale", scale, 1, 16) for side in high.shape):
        raise ValueError(f"the image's sides {high.shape} must be multiples of the scale {scale}.")
    return core.resize(high, high.shape[0] // scale, high.shape[1] // scale, blur_kernel("blur", blur))


def camera_adjoint(image: ArrayLike, scale: int = 2, blur: str | float = "bicubic") -> Floats:
    """(D·H)ᵀ, so that ⟨camera(x), y⟩ = ⟨x, camera_adjoint(y)⟩."""
    low, scale = _matrix("image", image), whole_number("scale", scale, 1, 16)
    return core.resize_adjoint(low, low.shape[0] * scale, low.shape[1] * scale, blur_kernel("blur", blur))


def tv_reconstruct(
    image: ArrayLike,
    scale: int = 2,
    weight: float = 0.001,
    *,
    blur: str | float = "bicubic",
    iterations: int = 40,
) -> Floats:
    """The X that minimises ‖D·H·X − image‖² + weight·Σ‖∇X‖, by FISTA. At scale 1 it denoises."""
    settings = (
        whole_number("scale", scale, 1, 16),
        blur_kernel("blur", blur),
        number("weight", weight, 0, 1e15),
    )
    return core.tv_reconstruct(
        _matrix("image", image), *settings, whole_number("iterations", iterations, 1, 1_000_000), job(1)
    )


def constrain(
    initial: ArrayLike, observed: ArrayLike, weight: float = 0.1, *, blur: str | float = "bicubic"
) -> Floats:
    """The X that minimises ‖D·H·X − observed‖² + weight·‖X − initial‖². The shapes give the scale."""
    high, low = _matrix("initial", initial), _matrix("observed", observed)
    if high.shape[0] < low.shape[0] or high.shape[1] < low.shape[1]:
        raise ValueError(f"initial {high.shape} must be at least as large as observed {low.shape}.")
    return core.constrain(high, low, blur_kernel("blur", blur), number("weight", weight, 0, 1e15), job(1))


def gradient_features(image: ArrayLike) -> Floats:
    """(Y, X, 4): the filters [−1, 0, 1] along x and along y, then [1, 0, −2, 0, 1] along each."""
    return core.gradient_features(_matrix("image", image))


def direction_classes(image: ArrayLike, size: int = 5, count: int = 12) -> NDArray[np.int32]:
    """For each size × size patch, the sector of a half turn with its dominant gradient; 0 is along x."""
    pixels = _matrix("image", image)
    return core.direction_classes(pixels, _side("size", size, pixels), whole_number("count", count, 1, 360))


def edge_map(image: ArrayLike, threshold: float) -> NDArray[np.bool_]:
    """Thin edges: where Sobel's gradient, per pixel, is above `threshold` and at its peak."""
    return core.edge_map(_matrix("image", image), number("threshold", threshold, 0, 1e15))


def edge_classes(edges: ArrayLike, size: int = 9) -> NDArray[np.int32]:
    """For each size × size patch of an edge map: 0 to 3 for 0°, 45°, 90° and 135°, or 4 for no direction."""
    pixels = _matrix("edges", np.asarray(edges) != 0)
    return core.edge_classes(pixels, _side("size", size, pixels))


def average_patches(patches: ArrayLike, step: int = 1) -> Floats:
    """The image of (rows, columns, side, side) patches that lie `step` apart, averaged where they overlap."""
    array = np.asarray(patches)
    if array.ndim != 4 or array.shape[2] != array.shape[3]:
        raise ValueError(f"patches must have the shape (rows, columns, side, side), not {array.shape}.")
    rows, columns, side, _ = array.shape
    return core.average_patches(
        _matrix("patches", array.reshape(rows * columns, side * side)),
        rows,
        columns,
        side,
        whole_number("step", step, 1, side),
    )


def _signals_and_atoms(signals: ArrayLike, dictionary: ArrayLike) -> tuple[Floats, Floats]:
    rows, atoms = _matrix("signals", signals, may_be_empty=True), _matrix("dictionary", dictionary)
    if rows.shape[1] != atoms.shape[1] or len(atoms) > _MOST_ATOMS:
        raise ValueError(
            f"signals {rows.shape} and dictionary {atoms.shape} must have rows of one length, "
            f"and at most {_MOST_ATOMS} atoms."
        )
    return rows, atoms


def omp(
    signals: ArrayLike,
    dictionary: ArrayLike,
    sparsity: int | None = None,
    *,
    error: float | None = None,
    threads: int | None = None,
) -> Codes:
    """Orthogonal matching pursuit, until a signal uses `sparsity` atoms or ‖x − sD‖² ≤ `error`.

    >>> omp([[0, 3, 1]], np.eye(3), sparsity=1).toarray().tolist()
    [[0.0, 3.0, 0.0]]
    """
    rows, atoms = _signals_and_atoms(signals, dictionary)
    if sparsity is None and error is None:
        raise ValueError("omp needs a sparsity, an error or both.")
    most = len(atoms) if sparsity is None else whole_number("sparsity", sparsity, 1, _MOST_ATOMS)
    lengths = np.maximum(np.linalg.norm(atoms, axis=1), np.float32(1e-30))
    data, indices, starts = core.omp(
        rows, atoms / lengths[:, None], most, number("error", error or 0), job(threads)
    )
    return Codes(data / lengths[indices], indices, starts.astype(np.int64), (len(rows), len(atoms)))


def lasso(
    signals: ArrayLike,
    dictionary: ArrayLike,
    alpha: float,
    *,
    tolerance: float = 1e-3,
    threads: int | None = None,
) -> Codes:
    """The codes s that minimise ½‖x − sD‖² + α‖s‖₁.

    No atom correlates with a residual by over α(1 + tolerance).

    >>> lasso([[0, 3, 1]], np.eye(3), alpha=0.5).toarray().tolist()
    [[0.0, 2.5, 0.5]]
    """
    rows, atoms = _signals_and_atoms(signals, dictionary)
    data, indices, starts = core.lasso(
        rows, atoms, number("alpha", alpha), number("tolerance", tolerance), job(threads)
    )
    return Codes(data, indices, starts.astype(np.int64), (len(rows), len(atoms)))


def _schedule(iterations: int, seed: int) -> tuple[int, int]:
    return whole_number("iterations", iterations, 1, 100_000), whole_number("seed", seed, 0, 2**63 - 1)


def ksvd(
    signals: ArrayLike,
    atoms: int,
    sparsity: int = 3,
    iterations: int = 40,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> Learned:
    """K-SVD. The errors are the root mean square of X − SD after each iteration."""
    sizes = whole_number("atoms", atoms, 1, _MOST_ATOMS), whole_number("sparsity", sparsity, 1, _MOST_ATOMS)
    dictionary, errors = core.ksvd(
        _matrix("signals", signals), *sizes, *_schedule(iterations, seed), job(threads)
    )
    return Learned(dictionary, np.array(errors))


def learn_dictionary(
    signals: ArrayLike,
    atoms: int,
    alpha: float = 0.15,
    iterations: int = 5,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> Learned:
    """Online L1 dictionary learning. An iteration is one pass; its error is the mean objective."""
    settings = whole_number("atoms", atoms, 1, _MOST_ATOMS), number("alpha", alpha)
    dictionary, errors = core.learn_dictionary(
        _matrix("signals", signals), *settings, *_schedule(iterations, seed), job(threads)
    )
    return Learned(dictionary, np.array(errors))


def learn_coupled_dictionaries(
    low: ArrayLike,
    high: ArrayLike,
    atoms: int,
    alpha: float = 0.15,
    iterations: int = 5,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Dₗ and Dₕ on which each pair of rows shares one code. Each half counts by its mean square."""
    features, details = _matrix("low", low), _matrix("high", high)
    if len(features) != len(details):
        raise ValueError(f"low and high must have as many rows, not {len(features)} and {len(details)}.")
    length, weight = features.shape[1], np.float32(math.sqrt(features.shape[1] / details.shape[1]))
    joint = learn_dictionary(
        np.hstack([features, weight * details]), atoms, alpha, iterations, seed=seed, threads=threads
    ).dictionary
    return joint[:, :length], joint[:, length:] / weight
