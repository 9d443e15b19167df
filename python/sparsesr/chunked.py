"""Dask arrays: each chunk of the result is a region of the whole image's plan."""

from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

import dask
import dask.array
import numpy as np
from numpy.typing import NDArray

from ._native import job
from .calibration import Calibration
from .layout import Layout
from .plan import Size
from .upscaler import empty_like

if TYPE_CHECKING:
    from .upscaler import Upscaler


def _render(
    task: tuple["Upscaler", Calibration, Size, str],
    blocks: list[list[NDArray[Any]]],
    origin: Size,
    rows: Size,
    columns: Size,
) -> NDArray[Any]:
    upscaler, calibration, size, stage = task
    dtype = blocks[0][0].dtype
    plan = upscaler._plan(calibration, size, dtype, stage)
    (top, bottom), (left, right) = plan.source_of(rows, columns)
    join = np.ma.concatenate if np.ma.isMaskedArray(blocks[0][0]) else np.concatenate
    # Only the rim of each neighbour is copied.
    strips, y = [], origin[0]
    for row in blocks:
        parts, x = [], origin[1]
        for block in row:
            parts.append(block[..., max(top - y, 0) : bottom - y, max(left - x, 0) : right - x, :])
            x += block.shape[-2]
        strips.append(join(parts, -2))
        y += row[0].shape[-3]
    source = join(strips, -3).astype(dtype, copy=False)
    out = empty_like(
        source, (*source.shape[:-3], rows[1] - rows[0], columns[1] - columns[0], source.shape[-1])
    )
    # Dask's workers already fill the CPUs.
    plan.render(source, out, job(upscaler.threads or 1), (top, left), (rows[0], columns[0]))
    return out


def upscale_chunks(
    upscaler: "Upscaler", calibration: Calibration, layout: Layout, array: Any, stage: str
) -> Any:
    source = layout.ordered(array).rechunk({-1: -1})
    plan = upscaler._plan(calibration, layout.size, array.dtype, stage)
    blocks = source.to_delayed()[..., 0]
    edges = [np.cumsum([0, *chunks]) for chunks in source.chunks[-3:-1]]
    rows, columns = (
        list(pairwise(sorted({int(edge) * new // old for edge in axis})))
        for axis, old, new in zip(edges, plan.size, plan.new_size, strict=True)
    )
    task = dask.delayed((upscaler, calibration, layout.size, stage), traverse=False)
    results = np.empty((*blocks.shape[:-2], len(rows), len(columns)), object)
    for (i, down), (j, across) in product(enumerate(rows), enumerate(columns)):
        y, x = (
            slice(int(np.searchsorted(axis, first, "right")) - 1, int(np.searchsorted(axis, last)))
            for axis, (first, last) in zip(edges, plan.source_of(down, across), strict=True)
        )
        origin = int(edges[0][y.start]), int(edges[1][x.start])
        for page in np.ndindex(blocks.shape[:-2]):
            pages = [chunks[index] for chunks, index in zip(source.chunks, page, strict=False)]
            shape = (*pages, down[1] - down[0], across[1] - across[0], layout.bands)
            value = dask.delayed(_render)(task, blocks[page][y, x].tolist(), origin, down, across)
            # The list is the axis of bands, and keeps NumPy from computing the array.
            results[(*page, i, j)] = [dask.array.from_delayed(value, shape, array.dtype, meta=source._meta)]
    return layout.restored(dask.array.block(results.tolist()))
