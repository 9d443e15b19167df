"""`ops` and `metrics` against the usual libraries. Figures are how many times faster we are."""

import time
from functools import partial

import assembled
import cv2
import numpy as np
import spams
from data import mosaic
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from skimage.restoration import denoise_tv_chambolle
from timing import Row, ratio, seconds

from sparsesr import Model, metrics, ops


def _patches(args, count, kind):
    """Unit-length features of real patches: 100 values for L1, or 30 principal components for L0."""
    plane = np.float32(mosaic(args.data, 1280, 1280)) / 255
    if kind == "l1":
        rows = assembled.patch_rows(assembled.gradients(plane), 5, 3)
    else:
        base = cv2.resize(ops.camera(plane[:1278, :1278], 3), None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
        rows = (
            assembled.patch_rows(assembled.gradients(base), 9, 3)
            @ np.float32(Model.load("zeyde").arrays["x3.projection"]).T
        )
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.random.default_rng(0).permutation((rows / np.maximum(norms, 1e-9))[norms[:, 0] > 0.05])[:count]


def _objective(signals, atoms, codes, alpha=0):
    dense = codes.toarray()
    return float((np.sum((signals - dense @ atoms) ** 2) / 2 + alpha * np.abs(dense).sum()) / len(signals))


def _first_to_reach(goal, attempts):
    """The time of the first of ever longer attempts whose objective is at or below the goal."""
    for run, objective in attempts:
        start = time.perf_counter()
        result = run()
        elapsed = time.perf_counter() - start
        if objective(result) <= goal:
            return seconds(run) if elapsed < 0.5 else elapsed
    return np.inf


def nl_means(args):
    image = mosaic(args.data, 540, 960, sigma=10)
    ours, theirs = (
        seconds(partial(ops.nl_means, np.float32(image), 10)),
        seconds(partial(cv2.fastNlMeansDenoising, image, None, 9.4, 3, 21)),
    )
    yield ratio("nl_means 3×3 in 21×21, 960×540", ours, theirs, 4, "OpenCV")


def tv(args):
    image, weight = np.float32(mosaic(args.data, 540, 960, sigma=20)) / 255, 0.08

    def objective(x):
        slopes = np.hypot(np.diff(x, axis=0, append=x[-1:]), np.diff(x, axis=1, append=x[:, -1:]))
        return np.sum((np.float64(x) - image) ** 2) / 2 + weight * slopes.sum(dtype=np.float64)

    peer = partial(denoise_tv_chambolle, image, weight)
    attempts = (
        (partial(ops.tv_reconstruct, image, 1, 2 * weight, iterations=count), objective)
        for count in range(1, 200)
    )
    yield ratio(
        "tv_reconstruct at scale 1, to the same objective",
        _first_to_reach(objective(peer()), attempts),
        seconds(peer),
        8,
        "scikit-image",
    )


def lasso(args):
    signals = _patches(args, 70_000, "l1")
    atoms, signals = ops.learn_dictionary(signals[:50_000], 512, 0.15, 1).dictionary, signals[50_000:]
    ours, theirs = (
        partial(ops.lasso, signals, atoms, 0.15),
        partial(assembled.spams_lasso, signals, atoms, 0.15),
    )
    excess = _objective(signals, atoms, ours(), 0.15) / _objective(signals, atoms, theirs(), 0.15) - 1
    yield ratio("lasso, 20,000 × 100 on 512 atoms", seconds(ours), seconds(theirs), 3, "SPAMS")
    yield Row("lasso: objective above SPAMS's (%)", 100 * excess, 0.1, is_ceiling=True)


def omp(args):
    signals = _patches(args, 70_000, "l0")
    atoms, signals = ops.ksvd(signals[:50_000], 1024, 3, 10).dictionary, signals[50_000:]
    ours, theirs = partial(ops.omp, signals, atoms, 3), partial(assembled.spams_omp, signals, atoms, 3)
    yield ratio("omp, 20,000 × 30 on 1024 atoms", seconds(ours), seconds(theirs), 3, "SPAMS")
    yield Row(
        "omp: squared residual above SPAMS's (%)",
        100 * (_objective(signals, atoms, ours()) / _objective(signals, atoms, theirs()) - 1),
        5,
        is_ceiling=True,
    )


def learning(args):
    setups = {
        "learn_dictionary": (
            "l1",
            {"K": 512, "mode": 2, "lambda1": 0.15},
            0.15,
            lambda x, d: ops.lasso(x, d, 0.15),
            lambda x, n: ops.learn_dictionary(x, 512, 0.15, n),
        ),
        "ksvd": (
            "l0",
            {"K": 1024, "mode": 3, "lambda1": 3},
            0,
            lambda x, d: ops.omp(x, d, 3),
            lambda x, n: ops.ksvd(x, 1024, 3, n),
        ),
    }
    for name, (kind, settings, alpha, code, learn) in setups.items():
        seen, unseen = np.split(_patches(args, 60_000, kind), [50_000])

        def objective(atoms, unseen=unseen, code=code, alpha=alpha):
            return _objective(unseen, atoms, code(unseen, atoms), alpha)

        for batches in (100, 400):
            start = time.perf_counter()
            atoms = spams.trainDL(
                seen.T, **settings, batchsize=512, iter=batches, numThreads=1, verbose=False
            ).T
            theirs = time.perf_counter() - start
            attempts = (
                (partial(learn, seen, count), lambda learned, f=objective: f(learned.dictionary))
                for count in (1, 2, 3, 4, 6, 8, 12, 16, 24, 40)
            )
            yield ratio(
                f"{name}, to the objective of {batches} batches on unseen patches",
                _first_to_reach(objective(atoms), attempts),
                theirs,
                2,
                "SPAMS",
            )


def measures(args):
    import pytorch

    truth, noisy = (mosaic(args.data, 1080, 1920, sigma=sigma) for sigma in (0, 10))
    peer = partial(
        structural_similarity,
        noisy,
        truth,
        gaussian_weights=True,
        use_sample_covariance=False,
        data_range=255,
    )
    ours = partial(metrics.ssim, noisy, truth)
    yield ratio(
        "ssim, 1920×1080",
        seconds(ours),
        seconds(peer),
        5,
        "scikit-image",
        f"they differ by {abs(ours() - peer()):.0e}",
    )
    yield ratio(
        "psnr, 1920×1080",
        seconds(partial(metrics.psnr, noisy, truth)),
        seconds(partial(peak_signal_noise_ratio, truth, noisy)),
        2,
        "scikit-image",
    )
    ours, peer = (partial(fsim, noisy, truth) for fsim in (metrics.fsim, pytorch.fsim))
    yield ratio(
        "fsim, 1920×1080",
        seconds(ours),
        seconds(peer),
        2,
        "piq",
        f"they differ by {abs(ours() - peer()):.0e}",
    )


def small_parts(args):
    high = np.float32(mosaic(args.data, 1080, 1920))
    low, initial = ops.camera(high, 2), cv2.blur(high, (3, 3))
    edges, camera = ops.edge_map(low, 5), assembled.Camera(low.shape)
    patches = np.lib.stride_tricks.sliding_window_view(low, (10, 10))[::4, ::4].copy()
    cases = [
        (ops.camera, (high, 2), "Pillow", partial(Image.fromarray(high).resize, (960, 540), Image.BICUBIC)),
        (ops.camera_adjoint, (low,), "SciPy", partial(camera.adjoint, low)),
        (ops.constrain, (initial, low), "SciPy", partial(assembled.constrain, initial, low, 0.1)),
        (
            partial(ops.tv_reconstruct, iterations=10),
            (low, 2, 0.2),
            "SciPy and NumPy",
            partial(assembled.tv_reconstruct, low, 0.2, 10),
        ),
        (ops.gradient_features, (low,), "OpenCV", partial(assembled.gradients, low)),
        (
            ops.direction_classes,
            (low,),
            "OpenCV and NumPy",
            lambda: assembled.direction_classes(assembled.gradients(low), 5, 1, 12),
        ),
        (ops.edge_map, (low, 5), "OpenCV and NumPy", partial(assembled.edge_map, low, 5)),
        (ops.edge_classes, (edges,), "OpenCV and NumPy", partial(assembled.edge_classes, edges, 9, 1)),
        (ops.average_patches, (patches, 4), "NumPy", partial(assembled.average_patches, patches, 4)),
    ]
    for function, arguments, peer, theirs in cases:
        name = getattr(function, "func", function).__name__
        yield ratio(
            f"{name}, 960×540 at the small size",
            seconds(partial(function, *arguments), 0.5),
            seconds(theirs, 0.5),
            2,
            peer,
        )


PARTS = [nl_means, tv, lasso, omp, learning, measures, small_parts]
