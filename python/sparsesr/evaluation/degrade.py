"""From a true image to the small, noisy one that a model is given."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core
from ..checks import blur_kernel, number, whole_number


@dataclass(frozen=True)
class Degradation:
    """Blur and decimate, add white noise, round, and perhaps compress. Values span 0..255."""

    scale: int
    blur: str | float = "bicubic"
    sigma: float = 0
    jpeg: int | None = None

    def __post_init__(self) -> None:
        whole_number("scale", self.scale, 1, 16)
        number("sigma", self.sigma, 0, 255)
        if self.blur != "gaussian":
            blur_kernel("blur", self.blur)
        if self.jpeg is not None:
            whole_number("jpeg", self.jpeg, 1, 100)

    def crop(self, truth: NDArray[np.float32]) -> NDArray[np.float32]:
        return truth[: truth.shape[0] // self.scale * self.scale, : truth.shape[1] // self.scale * self.scale]

    def _shrink(self, plane: NDArray[np.float32]) -> NDArray[np.float32]:
        blur, (height, width) = self.blur, plane.shape
        if blur == "gaussian":  # a lens, and then square pixels
            plane, blur = core.resize(plane, height, width, 0.45 * self.scale), "area"
        return core.resize(plane, height // self.scale, width // self.scale, blur)

    def apply(self, truth: NDArray[np.float32], rng: np.random.Generator, is_8_bit: bool) -> NDArray[Any]:
        """Deeper images are neither rounded nor clipped, unless they go through JPEG."""
        low = (
            self._shrink(truth)
            if truth.ndim == 2
            else np.dstack([self._shrink(band) for band in np.moveaxis(truth, -1, 0)])
        )
        noisy = low + self.sigma * rng.standard_normal(low.shape)
        if not is_8_bit and self.jpeg is None:
            return noisy.astype(np.float32)
        rounded: NDArray[np.uint8] = noisy.round().clip(0, 255).astype(np.uint8)
        if self.jpeg is None:
            return rounded
        from PIL import Image

        Image.fromarray(rounded).save(buffer := io.BytesIO(), "JPEG", quality=self.jpeg)
        return np.asarray(Image.open(buffer))
