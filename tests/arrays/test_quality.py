"""What must hold of every model's results."""

import numpy as np
import pytest

from pictures import as_bytes, noisy, photo, rms, scene, worst
from sparsesr import Upscaler, denoise, ops, upscale

TRUTH = scene(144, 180)


@pytest.mark.parametrize("scale", [2, 3, 4, 6])
def test_trained_models_beat_bicubic(trained_model, scale):
    low = as_bytes(ops.camera(TRUTH, scale))
    assert rms(upscale(low, scale, model=trained_model, noise=0), TRUTH) < 0.93 * rms(
        upscale(low, scale, model="bicubic"), TRUTH
    )


@pytest.mark.parametrize("frequency", [0.27, 0.3, 0.33])
def test_aliased_stripes_come_out_no_worse_than_by_bicubic(frequency):
    y, x = np.indices(TRUTH.shape)
    truth = 0.6 * TRUTH + 50 + 35 * np.sin(2 * np.pi * frequency * (x + 0.4 * y + y * y / 900))
    low = as_bytes(ops.camera(truth, 2, "area"))
    assert rms(upscale(low), truth) < rms(upscale(low, model="bicubic"), truth)


def test_trained_models_take_noise_out(trained_model):
    assert rms(denoise(as_bytes(noisy(TRUTH, 15)), model=trained_model), TRUTH) < 7


def test_colour_noise_is_taken_out_of_luma_and_chroma(trained_model):
    truth = photo(96, 120)
    assert rms(denoise(as_bytes(noisy(truth, 15)), model=trained_model, noise=15), truth) < 5.5


def test_sharp_colour_edges_survive_denoising():
    truth = np.full((64, 64, 3), (200, 60, 60), np.uint8)
    truth[:, 20:50:3] = 60, 120, 120
    assert rms(denoise(as_bytes(noisy(truth, 4)), noise=4), truth) < 4


def test_grey_stored_as_colour_is_denoised_as_grey():
    grey = as_bytes(noisy(TRUTH, 12))
    assert worst(denoise(np.dstack([grey] * 3), noise=12), denoise(grey, noise=12)[..., None]) <= 1


def test_each_stage_of_the_first_paper_helps():
    upscaler, low = Upscaler(model="nlm-tv", noise=10), as_bytes(noisy(ops.camera(TRUTH, 2), 10))
    stages = upscaler.stages(low)
    errors = [rms(image, TRUTH) for image in stages.values()]
    assert list(stages) == ["noisy", "denoised", "base", "initial", "final"]
    assert errors[0] > errors[1] > errors[2] > errors[3] > 0.99 * errors[4]
    assert np.array_equal(stages["final"], upscaler(low))
    assert np.array_equal(stages["noisy"], upscale(low, model="bicubic"))


@pytest.mark.parametrize("value", [np.uint8(77), np.uint16(51234), np.float32(0.1), np.float64(-4e6 + 0.3)])
@pytest.mark.parametrize("noise", [0, "auto", 20])
def test_flat_stays_exactly_flat(model, value, noise):
    assert (upscale(np.full((19, 26), value), 2.5, model=model, noise=noise) == value).all()


@pytest.mark.parametrize("sigma", [0, 10])
def test_mean_colour_stays(model, sigma):
    image = as_bytes(noisy(photo(72, 90), sigma))
    assert worst(upscale(image, model=model, noise=sigma).mean((0, 1)), image.mean((0, 1))) < 0.25


@pytest.mark.parametrize("scale", [2, 3, 2.5])
def test_a_spot_stays_in_place(model, scale):
    def centre(image):
        return [
            (np.average(axis, weights=image - 40) + 0.5) / len(image) * 32 for axis in np.indices(image.shape)
        ]

    spot = 40 + 150 * np.exp(
        -((np.indices((32, 32)) - np.reshape([15.3, 16.1], (2, 1, 1))) ** 2).sum(axis=0) / 8
    )
    assert worst(centre(upscale(spot, scale, model=model, noise=0)), centre(spot)) < (
        0.2 if model == "nearest" else 0.05 / scale
    )


@pytest.mark.parametrize("scale", [2, 3, 5])
def test_constraint_gives_the_input_back(model, scale):
    image = photo(30, 40) / 255
    high = upscale(image, scale, model=model, mode="rgb", noise=0, constrain=True, blur="area")
    assert worst(high.reshape(30, scale, 40, scale, 3).mean((1, 3)), image) < 5e-4


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [("u2", 16, 0), ("i2", 100, -12000), ("f4", 1e-8, 0), ("f8", 1, 4e6), ("i4", 1000, 10**9)],
)
@pytest.mark.parametrize("sigma", [0, 10])
def test_any_unit_is_as_good_as_8_bits(dtype, gain, offset, sigma):
    low = as_bytes(noisy(ops.camera(TRUTH, 2), sigma))
    result = upscale((np.float64(low) * gain + offset).astype(dtype))
    assert rms((np.float64(result) - offset) / gain, TRUTH) < 1.03 * rms(upscale(low), TRUTH)


def test_a_hot_pixel_does_not_stretch_the_range():
    image = np.uint16(scene() * 4)
    hot = image.copy()
    hot[3, 3] = 65535
    assert worst(upscale(hot, noise=0)[60:], upscale(image, noise=0)[60:]) <= 1


def test_sparse_beads_set_the_range():
    image = np.zeros((300, 300), np.uint16)
    image[50:53, 70:73] = 3000
    assert Upscaler().calibrate(image).data_range == 3000
