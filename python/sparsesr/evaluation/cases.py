"""The pairs of true and degraded images that models are scored on."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._native import core
from ..io import about, as_picture, read
from ..picture import Picture
from .degrade import Degradation

#: BT.601 luma in 16..235, as the literature scores it.
STUDIO_LUMA = np.array([65.481, 128.553, 24.966], np.float32) / 255


class Case(NamedTuple):
    """Values span 0..255."""

    name: str
    truth: NDArray[np.float32]
    low: NDArray[Any]
    scale: int
    mode: str


def _picture(source: Any) -> Picture:
    return read(source) if isinstance(source, str) else as_picture(source)


def _first_page(picture: Picture) -> NDArray[Any]:
    pixels = picture.rows(0, 0, picture.size[0])[..., : picture.bands - picture.alpha]
    if not np.isfinite(pixels).all() or (picture.nodata is not None and (pixels == picture.nodata).any()):
        raise ValueError("it has holes, which cannot be scored")
    return pixels


def _levels(pixels: NDArray[Any]) -> tuple[float, float]:
    """Floats that lie in 0..1 or 0..255 are taken to span that; for other deep images it is measured."""
    if pixels.dtype == np.uint8:
        return 0, 255
    levels = [core.measure_levels(pixels, band, None) for band in range(pixels.shape[-1])]
    low, high = min(low for low, _ in levels), max(low + span for low, span in levels)
    for full in (1, 255):
        if pixels.dtype.kind == "f" and low >= 0 and full / 8 < high <= full:
            return 0, full
    return low, (high - low) or 1


def _values(pixels: NDArray[Any], levels: tuple[float, float], as_luma: bool) -> NDArray[np.float32]:
    values: NDArray[np.float32] = ((pixels - np.float64(levels[0])) * (255 / levels[1])).astype(np.float32)
    if as_luma:
        return np.asarray(16 + values @ STUDIO_LUMA, np.float32)
    return values[..., 0] if values.shape[-1] == 1 else values


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def match_pairs(truths: list[Any], lows: list[Any]) -> list[Any]:
    """The low image of each true one: files by name, which may go on as in "0801x2", and arrays in order."""
    if len(truths) == 1 == len(lows) or not all(isinstance(source, str) for source in truths + lows):
        if len(truths) != len(lows):
            raise ValueError(f"there are {len(truths)} true images but {len(lows)} low ones.")
        return lows
    stems = {_stem(truth) for truth in truths}
    owned: dict[str, list[str]] = {}
    for low in lows:
        stem = _stem(low)
        ends = (end for end in range(len(stem), 0, -1) if end == len(stem) or stem[end] in "x_-. ")
        owned.setdefault(next((stem[:end] for end in ends if stem[:end] in stems), ""), []).append(low)
    for truth in truths:
        if len(found := owned.get(_stem(truth), [])) != 1:
            raise ValueError(f"{truth}: {len(found)} low images have its name, and one is needed.")
    return [owned[_stem(truth)][0] for truth in truths]


def make_cases(
    truths: list[Any], lows: list[Any] | None, degradation: Degradation, seed: int, colour: bool
) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for index, source in enumerate(truths):
        name = source if isinstance(source, str) else f"image {index}"
        with about(name):
            picture = _picture(source)
            pixels, is_rgb = _first_page(picture), picture.mode.startswith("rgb")
            levels = _levels(pixels)
            truth, scale = _values(pixels, levels, is_rgb and not colour), degradation.scale
            if min(truth.shape[:2]) < 11 + 3 * scale:
                raise ValueError(f"it is too small to score at scale {scale}")
            if lows is None:
                truth = degradation.crop(truth)
                low = degradation.apply(truth, rng, is_8_bit=levels == (0, 255))
            else:
                given = _first_page(_picture(lows[index]))
                scale = pixels.shape[0] // given.shape[0]
                if not scale or (pixels.shape[1] // scale, pixels.shape[2], pixels.dtype) != (
                    *given.shape[1:],
                    given.dtype,
                ):
                    raise ValueError(
                        f"its low image, {given.dtype} {given.shape}, is not it, "
                        f"{pixels.dtype} {pixels.shape}, shrunk by a whole factor"
                    )
                truth, low = (
                    truth[: given.shape[0] * scale, : given.shape[1] * scale],
                    _values(given, levels, is_rgb and not colour),
                )
                low = low.round().astype(np.uint8) if pixels.dtype == np.uint8 else low
        yield Case(name, truth, low, scale, "rgb" if is_rgb and colour else "bands")
