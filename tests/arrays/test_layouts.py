"""Types, shapes, strides and options."""

import numpy as np
import pytest
from PIL import Image

from pictures import as_bytes, noisy, photo, scene, worst
from sparsesr import Upscaler, upscale

TYPES = ["u1", "i1", "u2", ">u2", "i2", "i4", ">i4", "u4", "i8", "u8", "f2", "f4", ">f4", "f8", ">f8"]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_comes_back_with_the_same_values(model, dtype):
    image = np.round(scene(14, 17) / 2)
    result = upscale(image.astype(dtype), 2, model=model, noise=0, data_range=255)
    assert result.dtype == np.dtype(dtype)
    assert worst(result, upscale(image, 2, model=model, noise=0, data_range=255).clip(0, 127)) < 0.8


@pytest.mark.parametrize("seed", range(40))
def test_strides_and_axes_never_change_the_result(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, [3, 4, 40, 40])
    image = (rng.random(shape) * 100).astype(rng.choice(TYPES))
    scale = rng.choice([1, 1.3, 2, 3.7, 4, 9, 16])
    options = {
        "model": rng.choice(["fast", "bicubic", "nearest", "edge"] if scale < 9 else ["fast"]),
        "noise": rng.choice([0, 5]),
    }
    expected = upscale(image, scale, axes="ZCYX", **options)
    assert expected.shape == (*shape[:2], *np.floor(shape[2:] * scale + 0.5))
    order = rng.permutation(4)
    unaligned = (
        np.zeros(2 * image.nbytes + 1, "u1")[1:].view(image.dtype).reshape(*shape[order], 2)[::-1, ..., 1]
    )
    unaligned[:] = image.transpose(order)
    unaligned.flags.writeable = False
    result = upscale(unaligned, scale, axes="".join("ZCYX"[axis] for axis in order), **options)
    assert np.array_equal(result, expected.transpose(order))


def test_memory_maps_and_fortran_order(tmp_path):
    image = as_bytes(scene(30, 40))
    np.save(tmp_path / "a.npy", image)
    out = np.lib.format.open_memmap(tmp_path / "b.npy", "w+", image.dtype, (60, 80))
    assert upscale(np.load(tmp_path / "a.npy", mmap_mode="r"), out=out) is out
    result = upscale(np.asfortranarray(image))
    assert result.flags.f_contiguous
    assert np.array_equal(result, out)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (2, 2, 3), (1, 1, 4)])
def test_tiny_images(model, shape):
    image = np.full(shape, 200, np.uint8)
    assert np.array_equal(upscale(image, 3, model=model, noise=5), image.repeat(3, 0).repeat(3, 1))


@pytest.mark.parametrize("size", [(61, 47), (20, 300), (11, 13)])
def test_any_exact_size(model, size):
    image = as_bytes(scene(20, 24))
    result = upscale(image, size=size, model=model, noise=0)
    assert np.abs(np.float32(result) - upscale(image, size=size, model="bicubic")).mean() < 9


def test_a_model_of_one_scale_makes_it_the_default():
    assert [Upscaler(model=name).scale for name in ("edge", "nlm-tv", "fast", "bicubic")] == [3, 2, 2, 2]


def test_booleans_stay_booleans():
    image = scene(30, 30) > 128
    result = upscale(image)
    assert result.dtype == bool
    assert set(np.unique(result.view(np.uint8))) == {0, 1}
    assert np.mean(result == image.repeat(2, 0).repeat(2, 1)) > 0.95


@pytest.mark.parametrize("scale", [1, 2, 3])
@pytest.mark.parametrize(("dtype", "bands"), [("u1", 1), ("u1", 3), ("u1", 4), ("u2", 3), ("f4", 3)])
def test_nearest_repeats_pixels_of_any_size(scale, dtype, bands):
    image = np.random.default_rng(0).integers(1, 255, (3, 2101, bands)).astype(dtype)
    result = upscale(image, scale, model="nearest", mode="rgb" if bands == 3 else "bands")
    assert np.array_equal(result, image.repeat(scale, 0).repeat(scale, 1))


def test_nearest_is_exact_for_labels():
    labels = np.random.default_rng(0).integers(0, 2**63, (9, 11))
    assert np.array_equal(upscale(labels, 3, model="nearest"), labels.repeat(3, 0).repeat(3, 1))


def test_integers_saturate_and_floats_overshoot():
    step = np.repeat([[0, 1]] * 8, 8, axis=1)
    assert upscale(np.float32(step), model="bicubic").max() > 1.02
    for dtype in ("u1", "u2", "i4", "u8", "f2"):
        top = (np.iinfo if dtype[0] != "f" else np.finfo)(dtype).max
        result = upscale(step.astype(dtype) * np.dtype(dtype).type(top), model="bicubic")
        assert np.isfinite(result).all()
        assert (result[:, 17:] > 0.99 * top).all()


def test_bgr_is_rgb_reversed():
    image = as_bytes(noisy(photo(), 8))
    for noise in ("auto", (4, 8, 12)):
        backwards = noise if noise == "auto" else noise[::-1]
        assert np.array_equal(
            upscale(image[..., ::-1], mode="bgr", noise=backwards), upscale(image, noise=noise)[..., ::-1]
        )


def test_nothing_leaks_between_bands(model):
    bands = np.dstack([noisy(scene(40, 40), 9) * 200, scene(40, 40, 1), np.full((40, 40), 7)]).astype(
        np.uint16
    )
    result = upscale(bands, 2, model=model)
    assert all(
        np.array_equal(result[..., band], upscale(bands[..., band], 2, model=model)) for band in range(3)
    )


@pytest.mark.parametrize(
    ("mode", "result_mode"),
    [
        ("RGB",) * 2,
        ("L",) * 2,
        ("RGBA",) * 2,
        ("LA",) * 2,
        ("CMYK",) * 2,
        ("F",) * 2,
        ("I",) * 2,
        ("P", "RGB"),
    ],
)
def test_pillow_images_come_back_as_pillow_images(mode, result_mode):
    image = Image.fromarray(photo()).convert(mode)
    image.info["dpi"] = 100, 50
    result = upscale(image, noise=0)
    assert (result.mode, result.size, result.info["dpi"]) == (result_mode, (120, 96), (200, 100))
    assert abs(np.mean(result) - np.mean(image.convert(result_mode))) < 0.5


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"scale": 0.5}, "scale"),
        ({"scale": float("nan")}, "scale"),
        ({"scale": 17}, "scale"),
        ({"scale": 2, "size": (4, 4)}, "either"),
        ({"size": (0, 4)}, "size"),
        ({"size": (10**6, 4)}, "16 times"),
        ({"noise": -1}, "noise"),
        ({"noise": "loud"}, "noise"),
        ({"noise": [1, 2]}, "2 values"),
        ({"model": "fsat"}, "no such model"),
        ({"model": "edge-paper"}, "Train it"),
        ({"axes": "YXX"}, "axes"),
        ({"axes": "ZYX"}, "dimensions"),
        ({"mode": "rgb"}, "does not fit"),
        ({"data_range": 0}, "data_range"),
        ({"blur": "fog"}, "blur"),
        ({"threads": 0}, "threads"),
        ({"out": np.zeros((8, 8), "f4")}, "out must be"),
        ({"out": np.broadcast_to(0.0, (8, 8))}, "writeable"),
    ],
)
def test_a_wrong_option_is_named(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        upscale(np.zeros((4, 4)), **options)


def test_unclear_images_are_refused():
    with pytest.raises(ValueError, match="axes"):
        upscale(np.zeros((5, 6, 7)))
    with pytest.raises(ValueError, match="pixels a side"):
        upscale(np.zeros((0, 6)))
    with pytest.raises(TypeError, match="complex"):
        upscale(np.zeros((5, 6), complex))
    with pytest.raises(ValueError, match="overlap"):
        upscale(image := np.zeros((5, 6)), 1, out=image)
