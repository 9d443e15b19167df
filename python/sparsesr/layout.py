"""What the dimensions and bands of an array mean."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from .checks import one_of

MODES = ("rgb", "bgr", "rgba", "bgra", "grey-alpha", "bands")
MOST_SIDE = 1 << 24


def is_colour(mode: str) -> bool:
    return mode[:3] in ("rgb", "bgr")


def check_axes(axes: object) -> str:
    is_valid = isinstance(axes, str) and axes.isalpha() and len(set(axes.upper())) == len(axes)
    if not is_valid or not {"Y", "X"} <= set(str(axes).upper()):
        raise ValueError(
            f"axes must be distinct letters that include Y and X, such as 'ZYX' or 'CYX'; not {axes!r}."
        )
    return str(axes).upper()


class Layout:
    """The bands are along S if there is such an axis, else along C. All other axes count pages."""

    def __init__(self, shape: tuple[int, ...], axes: str, mode: str) -> None:
        self.shape, self.axes, self.mode = shape, axes, mode
        self.band_axis = next((axes.index(axis) for axis in "SC" if axis in axes), None)
        self.bands = 1 if self.band_axis is None else shape[self.band_axis]
        self.size = shape[axes.index("Y")], shape[axes.index("X")]
        pages = [index for index, axis in enumerate(axes) if axis not in "YX" and index != self.band_axis]
        self.page_count = math.prod(shape[axis] for axis in pages)
        self.is_colour, self.has_alpha = is_colour(mode), mode.endswith("a")
        self._order = [*pages, axes.index("Y"), axes.index("X")]
        self._order += [] if self.band_axis is None else [self.band_axis]

    @classmethod
    @lru_cache(maxsize=64)  # working it out costs as much as interpolating a thumbnail
    def of(
        cls, shape: tuple[int, ...], dtype: "np.dtype[Any]", axes: str | None, mode: str | None
    ) -> "Layout":
        if dtype.kind not in "buif" or dtype.itemsize > 8:
            raise TypeError(f"an image must hold booleans, integers or floats of up to 64 bits, not {dtype}.")
        if axes is None:
            if len(shape) != 2 and not (len(shape) == 3 and shape[2] <= 4):
                raise ValueError(
                    f"the shape {shape} is not plainly an image. Name its axes, as in axes='ZYX' or 'YXC'."
                )
            axes = "YXC"[: len(shape)]
        axes = check_axes(axes)
        if len(axes) != len(shape):
            raise ValueError(f"axes {axes!r} names {len(axes)} dimensions, but the shape is {shape}.")
        layout = cls(tuple(shape), axes, "bands")
        if 0 in shape or max(layout.size) > MOST_SIDE:
            raise ValueError(
                f"an image must have from 1 to {MOST_SIDE:,} pixels a side, but the shape is {shape}."
            )
        if mode is None:
            is_photo = dtype == np.uint8 and layout.band_axis == len(shape) - 1
            mode = {3: "rgb", 4: "rgba"}.get(layout.bands, "bands") if is_photo else "bands"
        one_of("mode", mode, MODES)
        if mode != "bands" and not (layout.bands >= 2 if mode == "grey-alpha" else layout.bands == len(mode)):
            raise ValueError(
                f"mode {mode!r} does not fit an image of {layout.bands} band{'s' * (layout.bands > 1)}."
            )
        return cls(layout.shape, axes, mode)

    def shape_with(self, size: tuple[int, int]) -> tuple[int, ...]:
        shape = list(self.shape)
        shape[self.axes.index("Y")], shape[self.axes.index("X")] = size
        return tuple(shape)

    def ordered(self, array: Any) -> Any:
        """A view of shape (..., Y, X, bands)."""
        view = array.transpose(self._order)
        return view[..., None] if self.band_axis is None else view

    def restored(self, array: Any) -> Any:
        """The inverse of `ordered`."""
        return (array[..., 0] if self.band_axis is None else array).transpose(
            np.argsort(self._order).tolist()
        )
