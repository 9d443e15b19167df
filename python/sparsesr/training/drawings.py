"""Text, line art and screens, drawn to make up for what photographs lack."""

import string

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_SIDE = 512
_LETTERS = list(
    3 * string.ascii_lowercase + 2 * "etaoinsrl" + string.ascii_uppercase + string.digits + ".,:-/_()="
)


def _text(canvas: Image.Image, ink: int, zoom: int, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(canvas)
    draw.fontmode = "L" if rng.random() < 0.9 else "1"
    y = 0
    while y < canvas.height:
        size = int(zoom * 11 * 4 ** (rng.random() ** 1.5))
        font = ImageFont.load_default(size)
        stroke = int(size / 28 * rng.random() + 0.3)
        words = (
            "".join(rng.choice(_LETTERS, rng.integers(1, 10))) for _ in range(canvas.width // size // 2 + 1)
        )
        draw.text((int(rng.integers(-8, 8)), y), " ".join(words), fill=ink, font=font, stroke_width=stroke)
        y += int(size * rng.uniform(1.05, 1.6))


def _shapes(canvas: Image.Image, zoom: int, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(canvas)
    for _ in range(rng.integers(3, 14)):
        left, top = (int(v) for v in rng.integers(-20, canvas.width, 2))
        box = (left, top, left + zoom * int(rng.integers(8, 200)), top + zoom * int(rng.integers(8, 120)))
        ink, fill, width = int(rng.integers(256)), int(rng.integers(256)), int(rng.integers(1, 3 * zoom + 1))
        kind = rng.integers(4) if zoom > 1 else 0
        if kind == 0:
            draw.rectangle(box, fill if rng.random() < 0.6 else None, ink, width)
        elif kind == 1:
            draw.ellipse(box, fill if rng.random() < 0.5 else None, ink, width)
        else:
            draw.line([int(v) for v in rng.integers(0, canvas.width, 4)], ink, width)


def drawing(rng: np.random.Generator) -> NDArray[np.float32]:
    """A page or a screen, in 0..1: crisp and aligned to the pixels, or as a scanner would see it."""
    zoom = int(rng.choice([1, 3]))
    paper = int(rng.choice([255, int(rng.integers(190, 256)), int(rng.integers(0, 50))]))
    ink = int(np.clip(paper + rng.integers(140, 330) * (1 if paper < 128 else -1), 0, 255))
    canvas = Image.new("L", (_SIDE * zoom, _SIDE * zoom), paper)
    _shapes(canvas, zoom, rng)
    _text(canvas, ink, zoom, rng)
    if zoom > 1 and rng.random() < 0.4:
        canvas = canvas.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=paper)
        canvas = canvas.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 2.5)))
    return np.asarray(canvas.reduce(zoom), np.float32) / np.float32(255)
