"""The scores of an evaluation, as tables."""

import csv
import io
import json
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..messages import printable

MEASURES = {"psnr": 2, "ssim": 4, "fsim": 4, "seconds": 4}


class Score(NamedTuple):
    image: str
    model: str
    stage: str
    psnr: float
    ssim: float
    fsim: float
    #: NaN for the stages before the last.
    seconds: float


class Crops(NamedTuple):
    """The most detailed part of an image, and of each model's result."""

    image: str
    truth: NDArray[np.float32]
    results: dict[str, NDArray[np.float32]]


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    )


def _finite(row: dict[str, Any]) -> dict[str, Any]:
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in row.items()
    }


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n"))
        else cell
    )


@dataclass(frozen=True)
class Evaluation:
    """`scores` has a row for each image, model and stage. Printing it shows the summary."""

    scores: list[Score]
    settings: dict[str, Any]
    crops: list[Crops] = field(repr=False)

    def summary(self) -> list[dict[str, Any]]:
        """For each model and stage, the mean of each measure, and its deviation as "psnr_std" and so on."""
        groups: dict[tuple[str, str], list[Score]] = {}
        for score in self.scores:
            groups.setdefault((score.model, score.stage), []).append(score)
        rows = []
        for (model, stage), scores in groups.items():
            row: dict[str, Any] = {"model": model, "stage": stage}
            for measure in MEASURES:
                values = [getattr(score, measure) for score in scores]
                with np.errstate(invalid="ignore"):
                    row |= {measure: float(np.mean(values)), f"{measure}_std": float(np.std(values))}
            rows.append(row)
        return rows

    def cells(self, each_image: bool = False) -> list[list[str]]:
        """A heading and the rows of the summary, or of each image."""
        rows = [score._asdict() for score in self.scores] if each_image else self.summary()
        names = ["image"] * each_image + ["model"] + ["stage"] * any(row["stage"] != "final" for row in rows)

        def cell(row: dict[str, Any], measure: str) -> str:
            parts = [
                f"{row[key]:.{MEASURES[measure]}f}"
                for key in (measure, f"{measure}_std")
                if key in row and not math.isnan(row[key])
            ]
            return " ± ".join(parts)

        heading = [*names, "PSNR (dB)", "SSIM", "FSIM", "time (s)"]
        return [
            heading,
            *(
                [printable(row[name]) for name in names] + [cell(row, measure) for measure in MEASURES]
                for row in rows
            ),
        ]

    def table(self, each_image: bool = False) -> str:
        return _aligned(self.cells(each_image))

    def __str__(self) -> str:
        return self.table()

    def to_csv(self) -> str:
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(Score._fields)
        writer.writerows(
            [
                _as_text(printable(cell)) if isinstance(cell, str) else "" if math.isnan(cell) else cell
                for cell in score
            ]
            for score in self.scores
        )
        return text.getvalue()

    def to_json(self) -> str:
        scores = [_finite(score._asdict()) for score in self.scores]
        return json.dumps(
            {"settings": self.settings, "summary": list(map(_finite, self.summary())), "scores": scores},
            indent=1,
        )

    def to_html(self) -> str:
        """A page that needs no other file: the tables, a plot of quality against time, and crops."""
        from .report import page

        return page(self)
