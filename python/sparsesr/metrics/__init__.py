"""Measures of how close an image is to its reference: PSNR, SSIM and FSIM.

Images are 2-D, or 3-D with bands last. `data_range` is the span from black to white. Without it, an integer
reference spans its type and a float one 0..1. `border` pixels are left out on each side.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._native import core, job
from ..calibration import LUMA
from ..checks import number, whole_number
from ..layout import Layout
from .feature_similarity import feature_similarity

__all__ = ["fsim", "psnr", "ssim"]


def _prepare(
    image: ArrayLike, reference: ArrayLike, data_range: float | None, border: int, least_side: int
) -> tuple[NDArray[Any], NDArray[Any], float]:
    pair = [np.asarray(image), np.asarray(reference)]
    if pair[0].shape != pair[1].shape or pair[0].ndim not in (2, 3):
        raise ValueError(
            f"the images must be 2-D or 3-D and of one shape, not {pair[0].shape} and {pair[1].shape}."
        )
    height, width = pair[0].shape[:2]
    if min(height, width) - 2 * whole_number("border", border, 0, 1 << 30) < least_side:
        raise ValueError(
            f"this measure needs {least_side} pixels a side inside the border, "
            f"but the images are {width} x {height}."
        )
    first, second = (
        Layout.of(a.shape, a.dtype, "YXC"[: a.ndim], "bands").ordered(a)[
            border : height - border, border : width - border
        ]
        for a in pair
    )
    if data_range is not None:
        return first, second, number("data_range", data_range, 1e-30)
    if integers := [np.iinfo(a.dtype) for a in (second, first) if a.dtype.kind in "iu"]:
        return first, second, float(integers[0].max - integers[0].min)
    if second.min() < -1 or second.max() > 2:
        raise ValueError("these float images do not span 0..1. Give their data_range.")
    return first, second, 1.0


def _offset(reference: NDArray[Any]) -> float:
    """Taken off before single precision, so that a large one costs no digits."""
    return float(np.nan_to_num(reference[::16, ::16].mean(dtype=np.float64)).round())


def psnr(
    image: ArrayLike,
    reference: ArrayLike,
    data_range: float | None = None,
    *,
    border: int = 0,
    threads: int | None = None,
) -> float:
    """The peak signal-to-noise ratio in dB; infinite for equal images.

    >>> round(psnr(np.full((4, 4), 10, np.uint8), np.zeros((4, 4), np.uint8)), 2)
    28.13
    """
    first, second, span = _prepare(image, reference, data_range, border, 1)
    offset = _offset(second) if second.dtype.itemsize > 2 else 0
    # A power of two scales without rounding.
    unit = 2.0 ** math.ceil(math.log2(span))
    error = (
        core.sum_squared_error(first, second, offset, unit, job(threads)) / first.size * (unit / span) ** 2
    )
    return -10 * math.log10(error) if error else math.inf


def ssim(
    image: ArrayLike,
    reference: ArrayLike,
    data_range: float | None = None,
    *,
    border: int = 0,
    threads: int | None = None,
) -> float:
    """The structural similarity of Wang et al. (2004), in its 11 × 11 Gaussian window, over all bands."""
    first, second, span = _prepare(image, reference, data_range, border, 11)
    height, width, bands = map(int, first.shape)
    return core.sum_ssim(first, second, _offset(second), span, job(threads)) / (
        (height - 10) * (width - 10) * bands
    )


def fsim(
    image: ArrayLike, reference: ArrayLike, data_range: float | None = None, *, border: int = 0
) -> float:
    """The feature similarity of Zhang et al. (2011). Three bands are taken as RGB, and compared by luma."""
    first, second, span = _prepare(image, reference, data_range, border, 4)
    planes = [a.astype(np.float32) * np.float32(255 / span) for a in (first, second)]
    if first.shape[-1] == 3:
        planes = [a @ np.array(LUMA, np.float32)[:, None] for a in planes]
    return float(
        np.mean(
            [
                feature_similarity(planes[0][..., band], planes[1][..., band])
                for band in range(planes[0].shape[-1])
            ]
        )
    )
