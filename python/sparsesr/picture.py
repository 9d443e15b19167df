"""An image together with what its file says about it."""

import dataclasses
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class LazyPixels(ABC):
    """Pages that are read or computed a band of rows at a time, shaped (..., Y, X) or (..., Y, X, bands)."""

    def __init__(self, pages: tuple[int, ...], height: int, width: int, bands: int, dtype: DTypeLike) -> None:
        self.pages, self.height, self.width, self.bands = pages, height, width, bands
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.shape = (*pages, height, width) + ((bands,) if bands > 1 else ())
        self.nbytes = math.prod(self.shape) * self.dtype.itemsize

    @abstractmethod
    def rows(self, page: int, top: int, bottom: int) -> NDArray[Any]:
        """(bottom − top, width, bands) samples of a page, counted in C order."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        count = math.prod(self.pages)
        if count == 1:
            return np.asarray(self.rows(0, 0, self.height).reshape(self.shape), dtype)
        pixels = np.empty((count, self.height, self.width, self.bands), dtype or self.dtype)
        for page in range(count):
            pixels[page] = self.rows(page, 0, self.height)
        return pixels.reshape(self.shape)


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels as a person sees them (upright, palette expanded, alpha straight), with their metadata.

    `axes` names each dimension: pages first, then Y and X, then the bands if there are several.
    `colour` is "grey" (which includes plain measurements), "rgb" or "cmyk". With `alpha`, the last band
    is opacity. `resolution` is pixels per `unit` along x and y. `format` is that of the file it came from,
    and `extras` holds what only some formats know, such as georeferencing.
    """

    pixels: "NDArray[Any] | LazyPixels"
    axes: str
    colour: str = "grey"
    alpha: bool = False
    nodata: float | None = None
    icc: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    resolution: tuple[float, float] | None = None
    unit: str = "inch"
    format: str | None = None
    extras: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def pages(self) -> tuple[int, ...]:
        return tuple(self.pixels.shape[: self.axes.index("Y")])

    @property
    def size(self) -> tuple[int, int]:
        """(height, width)"""
        return self.pixels.shape[self.axes.index("Y")], self.pixels.shape[self.axes.index("X")]

    @property
    def bands(self) -> int:
        return 1 if self.axes.endswith("X") else self.pixels.shape[-1]

    @property
    def mode(self) -> str:
        if self.colour == "rgb" and self.bands == 3 + self.alpha:
            return "rgba" if self.alpha else "rgb"
        return "grey-alpha" if self.alpha else "bands"

    @property
    def dpi(self) -> tuple[float, float] | None:
        per_inch = {"inch": 1, "cm": 2.54, "mm": 25.4, "um": 25_400}.get(self.unit)
        if self.resolution is None or per_inch is None:
            return None
        return self.resolution[0] * per_inch, self.resolution[1] * per_inch

    def rows(self, page: int, top: int, bottom: int) -> NDArray[Any]:
        """(bottom − top, width, bands) samples of a page, whether the pixels are lazy or not."""
        if isinstance(self.pixels, LazyPixels):
            return self.pixels.rows(page, top, bottom)
        rows: NDArray[Any] = self.pixels[np.unravel_index(page, self.pages)][top:bottom]
        return rows.reshape(bottom - top, self.size[1], self.bands)

    def loaded(self) -> "Picture":
        return dataclasses.replace(self, pixels=np.asarray(self.pixels))

    def resampled(self, pixels: "NDArray[Any] | LazyPixels") -> "Picture":
        """The same scene in other pixels: resolution and georeferencing follow the ratio of each axis."""
        picture = dataclasses.replace(self, pixels=pixels)
        ratio_y, ratio_x = (new / old for new, old in zip(picture.size, self.size, strict=True))
        resolution = self.resolution and (self.resolution[0] * ratio_x, self.resolution[1] * ratio_y)
        extras = {
            name: value.resampled(ratio_x, ratio_y) if hasattr(value, "resampled") else value
            for name, value in self.extras.items()
        }
        return dataclasses.replace(picture, resolution=resolution, extras=extras)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)
