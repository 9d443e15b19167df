"""An evaluation as one HTML page."""

import base64
import io
import math
from html import escape

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..messages import printable
from .results import Crops, Evaluation

_STYLE = """
body { font: 15px system-ui, sans-serif; margin: 2em auto; max-width: 1100px; padding: 0 1em; color: #222 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .9em; text-align: left; border-bottom: 1px solid #ddd }
.crops { display: flex; flex-wrap: wrap; gap: 8px }
figure { margin: 0; width: 192px; overflow-wrap: anywhere }
img { width: 192px; display: block; margin-bottom: 2px; image-rendering: pixelated }
svg { max-width: 640px; font-size: 12px } h3 { overflow-wrap: anywhere }
"""
_DIFFERENCE_GAIN = 4


def _text(text: str) -> str:
    return escape(printable(text))


def _table(cells: list[list[str]]) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(cells), cells, strict=False)
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _image(values: NDArray[np.float32], label: str) -> str:
    shown = values if values.ndim == 2 or values.shape[-1] == 3 else values[..., 0]
    Image.fromarray(shown.round().clip(0, 255).astype(np.uint8)).save(data := io.BytesIO(), "PNG")
    return f'<img alt="{label}" src="data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}">'


def _crops(crops: Crops) -> str:
    figures = [f"<figure><figcaption>truth</figcaption>{_image(crops.truth, 'truth')}</figure>"]
    for model, result in crops.results.items():
        difference = _image(128 + _DIFFERENCE_GAIN * (result - crops.truth), "difference")
        figures.append(
            f"<figure><figcaption>{_text(model)}</figcaption>{_image(result, 'result')}{difference}</figure>"
        )
    return f'<h3>{_text(crops.image)}</h3><div class="crops">{"".join(figures)}</div>'


def _plot(evaluation: Evaluation) -> str:
    rows = [row for row in evaluation.summary() if row["stage"] == "final" and math.isfinite(row["psnr"])]
    if not rows:
        return ""
    times, scores = (
        [math.log10(max(row["seconds"], 1e-6) * 1000) for row in rows],
        [row["psnr"] for row in rows],
    )
    first, last, low, high = (
        math.floor(min(times)),
        math.floor(max(times)) + 1,
        math.floor(min(scores)),
        math.floor(max(scores)) + 1,
    )

    def at(time: float, score: float) -> tuple[float, float]:
        return 60 + 480 * (time - first) / (last - first), 280 - 260 * (score - low) / (high - low)

    parts = [
        '<text x="300" y="322" text-anchor="middle">time for an image (ms)</text>'
        '<text transform="translate(16 180) rotate(-90)">PSNR (dB)</text>'
    ]
    for power in range(first, last + 1):
        x = at(power, low)[0]
        parts.append(
            f'<path d="M{x:.0f} 20V280" stroke="#ddd"/>'
            f'<text x="{x:.0f}" y="298" text-anchor="middle">{10**power:g}</text>'
        )
    for level in range(low, high + 1, math.ceil((high - low) / 8)):
        y = at(first, level)[1]
        parts.append(
            f'<path d="M60 {y:.0f}H540" stroke="#ddd"/>'
            f'<text x="52" y="{y + 4:.0f}" text-anchor="end">{level}</text>'
        )
    for row, time, score in zip(rows, times, scores, strict=True):
        x, y = at(time, score)
        parts.append(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="#c33"/>'
            f'<text x="{x + 8:.0f}" y="{y + 4:.0f}">{_text(row["model"])}</text>'
        )
    return f'<svg viewBox="0 0 640 330" role="img" aria-label="quality against time">{"".join(parts)}</svg>'


def page(evaluation: Evaluation) -> str:
    settings = ", ".join(f"{key} {value}" for key, value in evaluation.settings.items() if value is not None)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>sparsesr evaluation</title>'
        f"<style>{_STYLE}</style>"
        f"<h1>sparsesr evaluation</h1><p>{_text(settings)}</p>{_table(evaluation.cells())}"
        f"<h2>Quality against time</h2>{_plot(evaluation)}"
        f"<h2>Crops</h2><p>Under each result is its difference from the truth, "
        f"times {_DIFFERENCE_GAIN}; grey is none.</p>"
        f"{''.join(map(_crops, evaluation.crops))}"
        f"<h2>Each image</h2>{_table(evaluation.cells(each_image=True))}</html>"
    )
