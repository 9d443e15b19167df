"""A Picture's enlargement that is computed a band of rows at a time, as a writer asks for them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Job
from .calibration import Calibration
from .layout import Layout
from .picture import LazyPixels, Picture
from .sampling import sample_array, sample_rows
from .upscaler import Upscaler

#: Smaller pictures are decoded once, not for the sample and again for the work.
_MOST_HELD_BYTES = 64 << 20


class UpscaledPixels(LazyPixels):
    """Nothing is measured or computed until rows are asked for."""

    def __init__(self, upscaler: Upscaler, picture: Picture, job_for: Callable[[float], Job]) -> None:
        super().__init__(
            picture.pages, *upscaler.output_size(picture.size), picture.bands, picture.pixels.dtype
        )
        self._upscaler, self._stored, self._job_for = upscaler._for_picture(picture), picture, job_for
        self._layout = Layout.of(picture.pixels.shape, self.dtype, picture.axes, self._upscaler.mode)
        # Microscopy files keep each channel on pages of its own.
        axis = self._layout.band_axis
        self._channel_axis = axis if axis is not None and axis < len(self.pages) else None
        if self._channel_axis is not None and self._layout.mode != "bands":
            raise ValueError(
                f"its channels lie on separate pages, so they cannot be taken as {self._layout.mode}"
            )

    @cached_property
    def _picture(self) -> Picture:
        return self._stored.loaded() if self._stored.pixels.nbytes <= _MOST_HELD_BYTES else self._stored

    def _all_bands(self, page: int, rows: slice) -> NDArray[Any]:
        numbers = np.arange(np.prod(self.pages, dtype=int)).reshape(self.pages)
        by_channel = (
            numbers.reshape(-1, 1)
            if self._channel_axis is None
            else np.moveaxis(numbers, self._channel_axis, -1).reshape(-1, self._layout.bands)
        )
        return np.dstack(
            [self._picture.rows(int(number), rows.start, rows.stop) for number in by_channel[page]]
        )

    def _sample(self) -> NDArray[Any]:
        pixels = self._picture.pixels
        return (
            np.asarray(sample_rows(self._layout, self._all_bands))
            if isinstance(pixels, LazyPixels)
            else sample_array(self._layout, pixels)
        )

    @cached_property
    def calibration(self) -> Calibration:
        return self._upscaler._measure(self._layout, self.dtype, self._sample)

    def rows(self, page: int, top: int, bottom: int) -> NDArray[Any]:
        out = np.empty((bottom - top, self.width, self.bands), self.dtype)
        calibration = self.calibration
        if self._channel_axis is not None:
            calibration = calibration.of_band(int(np.unravel_index(page, self.pages)[self._channel_axis]))
        plan = self._upscaler._plan(calibration, self._picture.size, self.dtype)
        (first, last), _ = plan.source_of((top, bottom), (0, self.width))
        plan.render(
            self._picture.rows(page, first, last), out, self._job_for(out.nbytes), (first, 0), (top, 0)
        )
        return out


def upscale_lazily(upscaler: Upscaler, picture: Picture, job_for: Callable[[float], Job]) -> Picture:
    """`job_for` is told the bytes of each band of rows, and says how to run it."""
    result = picture.resampled(UpscaledPixels(upscaler, picture, job_for))
    return result if upscaler.nodata is None else replace(result, nodata=upscaler.nodata)
