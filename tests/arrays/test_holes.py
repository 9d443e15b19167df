import numpy as np
import pytest

from pictures import photo, scene, worst
from sparsesr import upscale

HOLE = np.zeros((40, 50), bool)
HOLE[10:22, 15:40] = HOLE[0, 0] = HOLE[30, 7] = True
LARGE_HOLE = HOLE.repeat(2, 0).repeat(2, 1)
RAMP = 100.0 + np.indices(HOLE.shape)[1]


@pytest.mark.parametrize(
    ("dtype", "mark", "nodata"),
    [("f4", np.nan, None), ("f8", np.inf, None), (">i2", -32768, -32768), ("f4", -3.4e38, -3.4e38)],
)
def test_holes_neither_grow_nor_bleed(model, dtype, mark, nodata):
    result = upscale(np.where(HOLE, mark, RAMP).astype(dtype), 2, model=model, nodata=nodata)
    assert np.array_equal(result[LARGE_HOLE], np.full(LARGE_HOLE.sum(), mark, dtype), equal_nan=True)
    assert worst(result[~LARGE_HOLE], RAMP.repeat(2, 0).repeat(2, 1)[~LARGE_HOLE]) <= 2


def test_masks_come_back():
    result = upscale(np.ma.masked_array(np.where(HOLE, 9999, RAMP).astype(np.uint16), HOLE))
    assert np.array_equal(result.mask, LARGE_HOLE)
    assert result.max() < 152


@pytest.mark.parametrize("nodata", [0, 100, 255])
def test_a_valid_pixel_never_becomes_nodata(nodata):
    image = np.uint8(np.where(scene(40, 50) > 120, 254, 1))
    assert not (upscale(image, 4, nodata=nodata) == nodata).any()


def test_an_image_of_holes_stays_so():
    assert np.isnan(upscale(np.full((20, 20), np.nan))).all()


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_hidden_colour_never_shows(model, dtype):
    full = {"u1": 255, "u2": 65535, "f4": 1}[dtype]
    results = []
    for hidden in (0, 255):
        colour = np.where(HOLE[..., None], hidden, photo(40, 50))
        results.append(
            upscale(
                (np.dstack([colour, 255 * ~HOLE]) * (full / 255)).astype(dtype), 2, model=model, mode="rgba"
            )
        )
    alpha = results[0][..., 3]
    assert np.array_equal(results[0][alpha > 0], results[1][alpha > 0])
    assert (alpha[~LARGE_HOLE] > 0).all()
    assert (alpha[24:40, 34:76] == 0).all()
    assert alpha.max() == full
