"""Text, line art, screens, patterns and specks, drawn to make up for what photographs lack."""

import string
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from .._native import core
from .corpus import Plane

_SIDE = 320
_LETTERS = np.array(
    list(3 * string.ascii_lowercase + 2 * "etaoinsrl" + string.ascii_uppercase + string.digits + ".,:-/_()=")
)
_font = cache(ImageFont.load_default)


def _words(length: int, rng: np.random.Generator) -> str:
    return "".join(np.where(rng.random(length) < 0.16, " ", rng.choice(_LETTERS, length)))


def _paper(rng: np.random.Generator) -> int:
    return int(rng.choice([255, *rng.integers((190, 120, 0), (256, 256, 50))]))


def _ink(paper: int, rng: np.random.Generator) -> int:
    return int(np.clip(paper + rng.integers(110, 330) * (1 if paper < 120 else -1), 0, 255))


def _plane(canvas: Image.Image) -> Plane:
    return np.asarray(canvas, np.float32) / np.float32(255)


def _blurred(plane: NDArray[np.floating], width: float) -> Plane:
    return core.resize(plane.astype(np.float32), plane.shape[0], plane.shape[1], width)


def _text(canvas: Image.Image, ink: int, smallest: int, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(canvas)
    draw.fontmode = "L" if rng.random() < 0.9 else "1"
    y = 0
    while y < canvas.height:
        size = int(smallest * 4 ** (rng.random() ** 1.5))
        stroke = int(size / 28 * rng.random() + 0.3)
        words = _words(2 * canvas.width // size + 4, rng)
        draw.text((int(rng.integers(-8, 8)), y), words, fill=ink, font=_font(size), stroke_width=stroke)
        y += int(size * rng.uniform(1.05, 1.6))


def _shapes(canvas: Image.Image, zoom: int, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(canvas)
    for _ in range(rng.integers(3, 14)):
        left, top = (int(v) for v in rng.integers(-20, canvas.width, 2))
        box = (left, top, left + zoom * int(rng.integers(8, 200)), top + zoom * int(rng.integers(8, 120)))
        ink, fill, width = int(rng.integers(256)), int(rng.integers(256)), int(rng.integers(1, 3 * zoom + 1))
        kind = rng.integers(4)
        if kind == 0:
            draw.rectangle(box, fill if rng.random() < 0.6 else None, ink, width)
        elif kind == 1:
            draw.ellipse(box, fill if rng.random() < 0.5 else None, ink, width)
        else:
            draw.line([int(v) for v in rng.integers(0, canvas.width, 4)], ink, width)


def page(rng: np.random.Generator) -> Plane:
    """Text over shapes, crisp and aligned to the pixels, or smoothed."""
    zoom, paper = int(rng.choice([1, 3])), _paper(rng)
    canvas = Image.new("L", (_SIDE * zoom, _SIDE * zoom), paper)
    _shapes(canvas, zoom, rng)
    _text(canvas, _ink(paper, rng), 11 * zoom, rng)
    return _plane(canvas.reduce(zoom))


def _widget(width: int, height: int, rng: np.random.Generator) -> Image.Image:
    paper = _paper(rng)
    ink, (y, x) = _ink(paper, rng), np.mgrid[:height, :width]
    pixels = paper + rng.choice([0, 0, rng.uniform(-30, 30)]) * y / height
    period = rng.integers(2, 9)
    if rng.random() < 0.12:
        marks = [(x + y) % 2 == 0, (x % period == 0) & (y % period == 0), x % period == 0, y % period == 0]
        pixels[marks[rng.integers(4)]] += rng.uniform(0.2, 1) * (ink - paper)
    is_drawn = (x + y) % period < period / 2 if rng.random() < 0.2 else True
    depth = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    for ring in range(rng.integers(4)):
        pixels[(depth == ring) & is_drawn] = rng.choice([ink, 255, int(rng.integers(256)), 0.75 * paper])
    widget = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    draw, size = ImageDraw.Draw(widget), int(rng.integers(9, 19))
    draw.fontmode = "L" if rng.random() < 0.7 else "1"
    font = _font(size) if rng.random() < 0.88 else ImageFont.load_default_imagefont()
    for top in range(rng.integers(1, 8), height - size // 2, size + rng.integers(1, 14)):
        words, left = _words(int(rng.integers(1, 2 * width // size + 2)), rng), int(rng.integers(3, 12))
        for shift in range(1 + (rng.random() < 0.15)):
            draw.text((left + shift, top), words, fill=ink, font=font)
    return widget


def screen(rng: np.random.Generator) -> Plane:
    """Panels and buttons with hairline frames, dashes, stipple and small text."""
    canvas = _widget(_SIDE, _SIDE, rng)
    for largest in np.geomspace(_SIDE, 30, rng.integers(8, 40)):
        width, height = (int(rng.uniform(8, largest * share)) for share in (1, 0.6))
        left, top = (int(v) for v in rng.integers(-20, _SIDE, 2))
        canvas.paste(_widget(width, height, rng), (left, top))
    return _plane(canvas)


def pattern(rng: np.random.Generator) -> Plane:
    """A sparse drawing on dotted or squared paper, a halftone, or a code of black and white cells."""
    paper, period = _paper(rng), rng.uniform(3, 20)
    y, x = np.mgrid[:_SIDE, :_SIDE] % (period if rng.random() < 0.6 else round(period))
    kind = rng.random()
    if kind < 0.7:
        marks = (np.maximum if kind < 0.55 else np.minimum)(x, y) < rng.choice([1, 1, 1, 2])
    elif kind < 0.85:
        tones = core.resize(rng.random((12, 12), np.float32), _SIDE, _SIDE, "bicubic")
        marks = np.hypot(x - period / 2, y - period / 2) < 0.6 * period * tones
    else:
        cells = np.arange(_SIDE) // rng.integers(2, 6)
        marks = (rng.random((_SIDE, _SIDE)) < 0.5)[np.ix_(cells, cells)]
    ink = _ink(paper, rng)
    canvas = Image.fromarray((paper + rng.uniform(0.15, 1) * (ink - paper) * marks).astype(np.uint8))
    _shapes(canvas, 1, rng)
    for place in rng.integers(0, _SIDE, (rng.integers(12), 2)):
        ImageDraw.Draw(canvas).text(
            tuple(place), _words(10, rng), fill=ink, font=_font(int(rng.integers(9, 30)))
        )
    return _plane(canvas)


def scan(rng: np.random.Generator) -> Plane:
    """Ragged print with thick and thin strokes, behind a lens or cut to black and white."""
    canvas = Image.new("L", (2 * _SIDE, 2 * _SIDE))
    _text(canvas, 255, int(rng.integers(11, 24)), rng)
    canvas = canvas.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC)
    ink = _plane(canvas.filter(ImageFilter.GaussianBlur((rng.uniform(0.5, 2), rng.uniform(0.3, 1)))))
    fibres = _blurred(rng.standard_normal(ink.shape), rng.uniform(0.8, 2))
    ink = (0.5 + 5 * (ink + rng.uniform(0, 0.08) * fibres / fibres.std() - rng.uniform(0.3, 0.5))).clip(0, 1)
    if rng.random() < 0.2:
        return np.asarray(ink[::2, ::2] < 0.5, np.float32)
    seen = core.resize(_blurred(ink, rng.uniform(0.3, 2.5)), _SIDE, _SIDE, "lanczos")
    return np.asarray(np.clip(rng.uniform(0.5, 1) * (1 - rng.uniform(0.6, 1) * seen), 0, 1), np.float32)


def specks(rng: np.random.Generator) -> Plane:
    """Stars or beads: many faint points and a few bright ones, gathered in clouds."""
    clouds = core.resize(rng.random((6, 6), np.float32), _SIDE, _SIDE, "bicubic").clip(0, 1)
    is_lit = rng.random(clouds.shape) < 10 ** rng.uniform(-2.5, 0) * clouds
    light = _blurred(is_lit * rng.pareto(rng.uniform(1.2, 3), clouds.shape), rng.uniform(0.4, 1.8))
    sky = rng.uniform(0, 0.2) * clouds + rng.uniform(0.02, 0.2) * light / np.quantile(light[light > 0], 0.8)
    return np.asarray(np.tanh(sky), np.float32)


_MIX = (screen, page, scan, pattern, specks, screen, scan, pattern, screen, page)


def drawings(
    count: int, seed: int, kinds: Sequence[Callable[[np.random.Generator], Plane]] = _MIX
) -> Iterator[Plane]:
    """Pictures in 0..1, of each kind in turn."""
    rng = np.random.default_rng(seed)
    return (kinds[index % len(kinds)](rng) for index in range(count))
