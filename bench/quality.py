"""PSNR on the field's test sets, with the noise level given."""

import numpy as np
from data import cases, paths, scores
from timing import Row

import sparsesr

SETS = ("set5", "set14", "bsd100")
#: (model, scale, σ): the target on each set
TARGETS = {
    ("fast", 2, 0): (37.07, 32.65, 31.49),
    ("fast", 3, 0): (33.16, 29.45),
    ("fast", 4, 0): (30.8, 27.7),
    ("fast", 2, 10): (31.45, 29.1),
    ("fast", 2, 25): (27.85, 26.3),
    ("fast", 1, 25): (None, 29.75),
    ("best", 2, 0): (37.45, 32.95, None),
    ("best", 3, 0): (33.55, None),
    ("best", 4, 0): (31.2, None),
    ("best", 2, 10): (31.75, 29.36),
    ("best", 2, 25): (28.2, 26.6),
    ("best", 1, 25): (None, 30.2),
    ("nlm-tv", 2, 0): (35.8, None),
    ("nlm-tv", 2, 10): (30.7, 28.55),
    ("edge", 3, 0): (32.0, 28.75),
    ("zeyde", 3, 0): (31.8, 28.55),
    ("yang", 3, 0): (31.3, 28.2),
}


def models(args):
    for (model, scale, sigma), targets in TARGETS.items():
        upscaler = sparsesr.Upscaler(scale, model=model, noise=sigma)
        for name, target in zip(SETS, targets, strict=False):
            yield Row(
                f"{model} ×{scale}, σ {sigma}, {name} (dB)",
                scores(upscaler, paths(args.data / name), scale, sigma=sigma).mean(),
                target,
            )


def stages(args):
    upscaler = sparsesr.Upscaler(model="nlm-tv", noise=10)
    for name in SETS[:2]:
        each = [
            [
                sparsesr.metrics.psnr(image, case.truth, 255, border=2)
                for image in upscaler.stages(case.low).values()
            ]
            for case in cases(paths(args.data / name), sigma=10)
        ]
        means = np.mean(each, axis=0)
        yield Row(
            f"nlm-tv's least gain of a stage, {name} (dB)",
            np.diff(means).min(),
            0,
            " → ".join(f"{mean:.3f}" for mean in means),
        )


def short_products(args):
    upscaler, files = sparsesr.Upscaler(noise=0, data_range=255), paths(args.data / "set5")
    cost = scores(lambda low: upscaler(np.float32(low)), files).mean() - scores(upscaler, files).mean()
    yield Row("fast: what 16-bit products cost (dB)", cost, 0.01, f"{cost:.4f}", is_ceiling=True)


def fine_tuning(args):
    for kind, pattern in (("microscope", "confocal_*_clean.png"), ("scans", "scan_*.png")):
        *own, other = paths(args.data / "real", pattern)
        tuned = sparsesr.train(own, init="fast", scale=2, steps=4000)
        before, after = (
            scores(sparsesr.Upscaler(model=model, noise=0), [other])[0] for model in ("fast", tuned)
        )
        yield Row(
            f"fine-tuning on {kind}: gain on another image (dB)",
            after - before,
            0,
            f"{before:.2f} → {after:.2f}",
        )


PARTS = [models, stages, short_products, fine_tuning]
