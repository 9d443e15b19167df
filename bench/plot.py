"""Writes the plot of quality against time, and the README's picture, to docs/images."""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import networks
import numpy as np
import skimage.data
from data import as_bytes, cases, mosaic, paths, scores
from PIL import Image
from timing import Row, seconds

from sparsesr import Upscaler
from sparsesr.evaluation.cases import STUDIO_LUMA
from sparsesr.metrics import psnr

PICTURES = Path(__file__).parents[1] / "docs" / "images"


def quality_against_time(args):
    files, image, points = paths(args.data / "set5"), mosaic(args.data, 540, 960), {}
    for model in ("bicubic", "fast", "best", "nlm-tv"):
        points[model] = (
            seconds(partial(Upscaler(model=model), image)),
            scores(Upscaler(model=model, noise=0), files).mean(),
            "C3",
        )
    points["Pillow bicubic"] = (
        seconds(partial(Image.fromarray(image).resize, (1920, 1080), Image.BICUBIC)),
        points["bicubic"][1],
        "C0",
    )
    for label, name in (("FSRCNN", "fsrcnn"), ("IMDN_RTC", "imdn"), ("RLFN", "rlfn")):
        network = networks.any_size(args.peers / networks.FORMS[name][0].format(2))
        quality = scores(network, files).mean() if name == "fsrcnn" else _luma_score(network, files)
        points[label] = networks.fastest(args.peers, name, (540, 960), 2)[0], quality, "C0"
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for label, (time, quality, colour) in points.items():
        axes.scatter(1e3 * time, quality, color=colour)
        axes.annotate(
            label,
            (1e3 * time, quality),
            xytext=(5, -11 if colour == "C0" else 4),
            textcoords="offset points",
            color=colour,
        )
        yield Row(f"{label}, set5 (dB)", quality, None, f"{1e3 * time:.4g} ms")
    axes.set(
        xscale="log",
        xlabel="ms for 960×540, one thread",
        ylabel="PSNR on Set5 at ×2 (dB)",
        title="sparsesr (red) and peers (blue)",
    )
    axes.margins(0.12)
    axes.grid(alpha=0.3)
    figure.savefig(PICTURES / "quality-time.png", dpi=100)


def _luma_score(network, files):
    """Colour networks are given colour, as they were trained, and scored on its luma."""
    return np.mean(
        [
            psnr(
                as_bytes(16 + as_bytes(network(case.low)) @ STUDIO_LUMA),
                16 + case.truth @ STUDIO_LUMA,
                255,
                border=2,
            )
            for case in cases(files, colour=True)
        ]
    )


def before_and_after(args):
    """Of scikit-image's "astronaut", a NASA photograph in the public domain."""
    (case,) = cases([skimage.data.astronaut()], colour=True, sigma=10)
    figure, axes = plt.subplots(1, 2, figsize=(6.6, 3.0), layout="constrained")
    for axis, model, title in zip(
        axes, ("bicubic", "fast"), ("a noisy photo, ×2 by bicubic", "×2 by sparsesr"), strict=True
    ):
        result = Upscaler(model=model)(case.low)
        axis.imshow(result[20:270, 130:440], interpolation="nearest")
        axis.set_title(title, fontsize=10)
        axis.axis("off")
        yield Row(f"the README's picture, {model} (dB)", psnr(result, case.truth, 255))
    figure.savefig(PICTURES / "before-after.png", dpi=100)


PARTS = [quality_against_time, before_and_after]
