"""Test images, and scores by the protocol of `sparsesr evaluate`."""

import numpy as np
from PIL import Image

import sparsesr
from sparsesr.evaluation.cases import make_cases
from sparsesr.evaluation.degrade import Degradation


def paths(folder, pattern="*.png"):
    found = sorted(map(str, folder.glob(pattern)))
    if not found:
        raise SystemExit(f"{folder} holds no {pattern}")
    return found


def cases(sources, scale=2, colour=False, **degradation):
    return make_cases(sources, None, Degradation(scale, **degradation), 1, colour)


def scores(enlarge, sources, scale=2, colour=False, **degradation):
    """The PSNR of `enlarge(low)` for each image."""
    return np.array(
        [
            sparsesr.metrics.psnr(as_bytes(enlarge(case.low)), case.truth, 255, border=scale)
            for case in cases(sources, scale, colour, **degradation)
        ]
    )


def as_bytes(image):
    return np.uint8(np.clip(np.round(np.float32(image)), 0, 255))


def mosaic(data, height, width, mode="L", sigma=0):
    """Berkeley photographs side by side, at their own resolution. No model was trained or tuned on them."""
    canvas, files = Image.new(mode, (width, height)), paths(data / "bsd100")
    for index, (y, x) in enumerate(np.ndindex(-(-height // 320), -(-width // 320))):
        canvas.paste(Image.open(files[index % len(files)]).crop((0, 0, 320, 320)), (320 * x, 320 * y))
    pixels = np.asarray(canvas)
    return (
        as_bytes(pixels + sigma * np.random.default_rng(0).standard_normal(pixels.shape)) if sigma else pixels
    )
