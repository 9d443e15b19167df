"""GeoTIFF tags, and how they follow a resampling."""

from typing import Any, NamedTuple

import numpy as np

PIXEL_SCALE, TIEPOINTS, TRANSFORM, KEYS, RPC = 33550, 33922, 34264, 34735, 50844
#: Each tag with its type, as the struct module names it.
TAGS = {PIXEL_SCALE: "d", TIEPOINTS: "d", TRANSFORM: "d", KEYS: "H", 34736: "d", 34737: "s", RPC: "d"}
_RASTER_TYPE, _PIXEL_IS_POINT = 1025, 2


class Georeference(NamedTuple):
    tags: dict[int, Any]

    def resampled(self, ratio_x: float, ratio_y: float) -> "Georeference":
        """The picture's outer corners stay where they are on the map."""
        tags, ratio = dict(self.tags), np.array([ratio_x, ratio_y])
        keys = tags.get(KEYS, ())
        is_point = dict(zip(keys[4::4], keys[7::4], strict=False)).get(_RASTER_TYPE) == _PIXEL_IS_POINT
        # New raster coordinates are ratio · old + shift. Points count from the first pixel's centre.
        centre_shift = (ratio - 1) / 2
        shift = centre_shift * is_point
        if PIXEL_SCALE in tags:
            tags[PIXEL_SCALE] = (*(tags[PIXEL_SCALE][:2] / ratio), *tags[PIXEL_SCALE][2:])
        if TIEPOINTS in tags:
            points = np.array(tags[TIEPOINTS], float).reshape(-1, 6)
            points[:, :2] *= ratio
            if PIXEL_SCALE in tags:
                points[:, 3:5] -= shift * tags[PIXEL_SCALE][:2] * (1, -1)
            else:
                points[:, :2] += shift
            tags[TIEPOINTS] = tuple(points.ravel())
        if TRANSFORM in tags:
            matrix = np.array(tags[TRANSFORM], float).reshape(4, 4)
            matrix[:, :2] /= ratio
            matrix[:, 3] -= matrix[:, :2] @ shift
            tags[TRANSFORM] = tuple(matrix.ravel())
        if RPC in tags:
            model = np.array(tags[RPC], float)
            model[[3, 2]] = model[[3, 2]] * ratio + centre_shift  # the offsets of sample and line
            model[[8, 7]] *= ratio  # their scales
            tags[RPC] = tuple(model)
        return Georeference(tags)
