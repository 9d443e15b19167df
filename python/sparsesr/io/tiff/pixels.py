"""The samples of a TIFF series, decoded a band of rows at a time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from ...picture import LazyPixels
from .. import decoding


class StoredPages:
    """Strips or tiles as (rows, width, samples). The last row of them is kept for the next band."""

    def __init__(self, series: Any) -> None:
        self.series, self.key = series, series.keyframe
        self._kept: tuple[int, int, NDArray[Any]] | None = None

    def rows(self, page: int, top: int, bottom: int) -> NDArray[Any]:
        planes, depth, height, width, samples = self.key.shaped
        out = np.empty((planes, bottom - top, width, samples), self.key.dtype)
        frame, layer = divmod(page, depth)
        if self.key.is_final:
            # ImageJ's large stacks list only their first page.
            start = self.series.dataoffset
            start = self.series[frame].dataoffsets[0] if start is None else start + frame * self.key.nbytes
            file = self.key.parent.filehandle
            for plane in range(planes):
                file.seek(start + ((plane * depth + layer) * height + top) * out[0, 0].nbytes)
                file.read_array(self.key.parent.byteorder + out.dtype.char, out=out[plane].reshape(-1))
        elif depth > 1:
            out[:] = self.series[frame].asarray(squeeze=False)[:, layer, top:bottom]
        else:
            step = self.key.tilelength or self.key.rowsperstrip or height
            for index in range(top // step, -(-bottom // step)):
                if self._kept is None or self._kept[:2] != (frame, index):
                    self._kept = frame, index, self._segments(frame, index, step)
                first, last = max(top, index * step), min(bottom, (index + 1) * step)
                out[:, first - top : last - top] = self._kept[2][
                    :, first - index * step : last - index * step
                ]
        return np.moveaxis(out, 0, -1).reshape(bottom - top, width, -1)

    def _segments(self, frame: int, index: int, step: int) -> NDArray[Any]:
        planes, _, height, width, samples = self.key.shaped
        across, down = -(-width // (self.key.tilewidth or width)), -(-height // step)
        out = np.full(
            (planes, min(step, height - index * step), width, samples), self.key.nodata, self.key.dtype
        )
        page, file = self.series[frame], self.key.parent.filehandle
        for plane, column in np.ndindex(planes, across):
            number = (plane * down + index) * across + column
            if page is None or not page.databytecounts[number]:
                continue  # a sparse file leaves out what is empty
            file.seek(page.dataoffsets[number])
            data = file.read(page.databytecounts[number])
            if len(data) < page.databytecounts[number]:
                raise EOFError("a strip or tile ends early")
            segment, position, _ = self.key.decode(
                data, number, jpegtables=page.jpegtables, jpegheader=self.key.jpegheader
            )
            target = out[plane, :, position[3] : position[3] + segment.shape[2]]
            target[:] = segment[0, : target.shape[0], : target.shape[1]]
        return out


class SeenPixels(LazyPixels):
    """Stored samples as a person sees them. A transparency mask, or a palette's nodata, becomes alpha."""

    def __init__(
        self, series: Any, pages: tuple[int, ...], expands_palette: bool, nodata: float | None, mask: Any
    ) -> None:
        self._stored, self._key = StoredPages(series), series.keyframe
        self._mask = None if mask is None else StoredPages(mask)
        self._palette = None
        key = self._key
        dtype, bands = (
            np.dtype(np.uint8 if key.bitspersample in (1, 2, 4) else key.dtype),
            key.samplesperpixel,
        )
        if expands_palette:
            # Some writers fill the 16-bit table with 8-bit values.
            self._palette = (key.colormap.T >> (8 if key.colormap.max() > 255 else 0)).astype(np.uint8)
            if nodata is not None and bands == 1 and mask is None:
                opacity = np.where(np.arange(len(self._palette)) == nodata, 0, 255)
                self._palette = np.column_stack([self._palette, opacity]).astype(np.uint8)
            dtype, bands = self._palette.dtype, bands + self._palette.shape[1] - 1
        self.adds_alpha = mask is not None or (self._palette is not None and self._palette.shape[1] == 4)
        super().__init__(pages, key.imagelength, key.imagewidth, bands + (mask is not None), dtype)
        if math.prod(self.shape) == 0:
            raise ValueError("it has no pixels")

    def rows(self, page: int, top: int, bottom: int) -> NDArray[Any]:
        with decoding():
            pixels = self._as_seen(self._stored.rows(page, top, bottom))
            if self._mask is None:
                return pixels
            return np.dstack(
                [pixels, (self._mask.rows(page, top, bottom) > 0) * self.dtype.type(self._full())]
            )

    def _full(self) -> float:
        return 1 if self.dtype.kind == "f" else np.iinfo(self.dtype).max

    def _as_seen(self, pixels: NDArray[Any]) -> NDArray[Any]:
        key = self._key
        if self._palette is not None:
            return np.dstack(
                [self._palette[pixels[..., 0].astype(np.intp)], pixels[..., 1:].astype(np.uint8)]
            )
        if key.bitspersample in (1, 2, 4):
            pixels = pixels * np.uint8(255 // (2**key.bitspersample - 1))
        if key.photometric == PHOTOMETRIC.MINISWHITE and self.dtype.kind == "u":
            pixels[..., 0] = (255 if key.bitspersample < 8 else 2**key.bitspersample - 1) - pixels[..., 0]
        if key.extrasamples[-1:] == (EXTRASAMPLE.ASSOCALPHA,):
            alpha = pixels[..., -1:]
            straight = pixels[..., :-1] * (self._full() / np.where(alpha > 0, alpha, 1))
            pixels[..., :-1] = (
                straight if self.dtype.kind == "f" else np.minimum(straight, self._full()).round()
            )
        return pixels
