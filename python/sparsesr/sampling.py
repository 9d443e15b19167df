"""The part of an image that its range and noise are measured on.

It depends on the sizes alone, so an array, a streamed file and a Dask array are calibrated alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .layout import Layout

_SIDE, _MOST_PIXELS, _MOST_SAMPLES = 192, 2_400_000, 10_000_000


class Strip(NamedTuple):
    """Some rows of a page, and the windows taken from them."""

    page: int
    rows: slice
    windows: list[slice]


def _spread(places: int, count: int) -> list[int]:
    """One from each of `count` equal runs; the golden ratio keeps them from lining up."""
    edges = [places * index // count for index in range(count + 1)]
    return [edges[i] + int((edges[i + 1] - edges[i]) * ((i + 1) * 0.618034 % 1)) for i in range(count)]


def strips(layout: Layout) -> list[Strip] | None:
    """None means the whole image."""
    (height, width), budget = layout.size, min(_MOST_PIXELS, _MOST_SAMPLES // layout.bands)
    if layout.page_count * height * width <= budget:
        return None
    tall, wide = min(height, _SIDE), min(width, _SIDE)
    down, across, count = height // tall, width // wide, max(budget // (tall * wide), 1)
    places = layout.page_count * down
    columns = min(across, count, max(8, count // places))
    windows = [slice(column * wide, (column + 1) * wide) for column in _spread(across, columns)]
    chosen = _spread(places, min(places, count // columns))
    return [
        Strip(place // down, slice(place % down * tall, (place % down + 1) * tall), windows)
        for place in chosen
    ]


def sample_rows(
    layout: Layout, rows_of: Callable[[int, slice], Any], stack: Callable[..., Any] = np.stack
) -> Any:
    """(windows, Y, X, bands), given a function from a page and some rows to (Y, X, bands)."""
    whole = [Strip(page, slice(0, layout.size[0]), [slice(None)]) for page in range(layout.page_count)]
    windows = []
    for strip in strips(layout) or whole:
        rows = rows_of(strip.page, strip.rows)
        windows += [rows[:, columns].copy() for columns in strip.windows]
    return stack(windows)


def sample_array(layout: Layout, array: Any) -> NDArray[Any]:
    """(..., Y, X, bands) of a NumPy or Dask array. What is masked becomes NaN."""
    ordered = layout.ordered(array)
    if strips(layout) is not None:
        stack = np.ma.stack if is_masked(array) else np.stack
        ordered = sample_rows(
            layout, lambda page, rows: ordered[np.unravel_index(page, ordered.shape[:-3])][rows], stack
        )
    ordered = ordered if isinstance(ordered, np.ndarray) else ordered.compute()
    return np.asarray(np.ma.filled(ordered.astype(np.float64), np.nan) if is_masked(ordered) else ordered)


def is_masked(array: Any) -> bool:
    """Without importing numpy.ma, which is slow to load."""
    return isinstance(array, np.ndarray) and hasattr(array, "filled")
