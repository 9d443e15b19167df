"""Users' images as the planes that training reads: grey, 0..1, without holes, of bounded size."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core
from ..calibration import LUMA
from ..io import about, as_picture, decode
from ..picture import Picture

Plane = NDArray[np.float32]
_LUMA = np.array(LUMA, np.float32)
_LONGEST_SIDE, _SHORTEST_SIDE, _MOST_WINDOWS = 1024, 16, 12


def _without_holes(plane: Plane) -> Iterator[Plane]:
    if min(plane.shape) < _SHORTEST_SIDE:
        return
    if np.isfinite(plane).all():
        yield np.ascontiguousarray(plane)
    elif max(plane.shape) >= 96:
        for half in np.array_split(plane, 2, axis=int(plane.shape[1] > plane.shape[0])):
            yield from _without_holes(half)


def _window_planes(picture: Picture, window: NDArray[Any]) -> Iterator[Plane]:
    values = window[..., : picture.bands - picture.alpha].astype(np.float64)
    values[~np.isfinite(values)] = np.nan
    if picture.nodata is not None:
        values[values == picture.nodata] = np.nan
    if picture.alpha:
        values[window[..., -1] == 0] = np.nan
    for band in [values @ _LUMA] if picture.mode.startswith("rgb") else np.moveaxis(values, -1, 0):
        if np.isfinite(band).any():
            low, span = (
                (0, 255) if window.dtype == np.uint8 else core.measure_levels(band[..., None], 0, None)
            )
            yield from _without_holes(((band - low) / (span or 1)).astype(np.float32))


def _picture_planes(picture: Picture) -> Iterator[Plane]:
    height, width = picture.size
    rows, columns = (math.ceil(side / _LONGEST_SIDE) for side in (height, width))
    grid = (math.prod(picture.pages), rows, columns)
    count = math.prod(grid)
    for index in sorted(np.random.default_rng(0).choice(count, min(count, _MOST_WINDOWS), replace=False)):
        page, row, column = map(int, np.unravel_index(index, grid))
        band = picture.rows(page, height * row // rows, height * (row + 1) // rows)
        yield from _window_planes(
            picture, band[:, width * column // columns : width * (column + 1) // columns]
        )


def planes_of(source: Any) -> Iterator[Plane]:
    """Luma for colour, else each band; of a large image or stack, a fixed choice of windows."""
    if not isinstance(source, str):
        yield from _picture_planes(as_picture(source))
        return
    with open(source, "rb") as file, about(source):
        for picture in decode(file):
            yield from _picture_planes(picture)


def shrunk(plane: Plane, factor: float) -> Plane:
    height, width = (max(round(side * factor), 1) for side in plane.shape)
    return core.resize(plane, height, width, "bicubic")


def fingerprint(sources: Iterable[Any]) -> str:
    """A hash of the images' contents. It reads every one, so a bad file fails before training starts."""
    digest, count = hashlib.sha256(), 0
    for source in sources:
        for plane in planes_of(source):
            digest.update(np.rint(plane * 4096).astype(np.int32).tobytes())
            count += bool(plane.max() > plane.min())
    if not count:
        raise ValueError(
            f"the images hold nothing to learn from: they are flat, or under {_SHORTEST_SIDE} pixels a side."
        )
    return digest.hexdigest()
