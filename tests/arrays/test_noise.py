import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from pictures import as_bytes, noisy, photo, rms, scene
from sparsesr import Upscaler, denoise, estimate_noise, ops, upscale
from sparsesr.training.drawings import page

TRUTH = scene(192, 240)


def compressed(image, quality):
    Image.fromarray(as_bytes(image)).save(data := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(data))


@pytest.mark.parametrize("sigma", [3, 7, 15, 30])
def test_white_noise_is_measured_in_the_images_units(sigma):
    image = as_bytes(noisy(TRUTH, sigma))
    assert estimate_noise(image) == pytest.approx(sigma, 0.15)
    assert estimate_noise(image * 1e-6) == pytest.approx(sigma * 1e-6, 0.15)
    assert estimate_noise(as_bytes(noisy(photo(160, 160), sigma))) == pytest.approx(sigma, 0.15)


def test_clean_scenes_text_and_terrain_are_left_alone():
    rng = np.random.default_rng(12345)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(256), np.fft.fftfreq(256))) + 1e-3
    terrain = np.fft.ifft2(np.fft.fft2(rng.standard_normal((256, 256))) / frequency**2).real
    for image in (as_bytes(TRUTH), as_bytes(255 * page(rng)), terrain, np.zeros((5, 5))):
        assert np.array_equal(denoise(image), image)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_grain_of_a_scanned_page_is_kept(seed):
    text = gaussian_filter(page(np.random.default_rng(seed)), 0.7)
    grain = gaussian_filter(noisy(0 * text, 1, seed), 0.8)
    assert estimate_noise(as_bytes(40 + 170 * text + 6 * grain / grain.std())) == 0


def test_correlated_grain_is_found_and_removed():
    grain = gaussian_filter(noisy(0 * TRUTH, 1), 0.7)
    image = as_bytes(TRUTH + 6 * grain / grain.std())
    assert Upscaler().calibrate(image).noise_kind == "camera"
    assert rms(denoise(image), TRUTH) < 3.6


def test_photon_noise_is_removed():
    image = np.random.default_rng(0).poisson(TRUTH / 2).astype(np.uint16)
    assert rms(denoise(image), TRUTH / 2) < 0.45 * rms(image, TRUTH / 2)


@pytest.mark.parametrize("model", ["fast", "nlm-tv"])
def test_photon_noise_over_a_black_level_is_evened_out(model):
    light = 150 * ((TRUTH - 20) / 215) ** 4 + 0.5
    image = as_bytes(8 * np.random.default_rng(0).poisson(light / 8) + 5)
    even = denoise(image, model=model, noise=estimate_noise(image))
    assert rms(denoise(image, model=model), light + 5) < 0.93 * rms(even, light + 5)


@pytest.mark.parametrize("seed", range(4))
def test_grain_that_peaks_in_the_middle_tones_is_not_underestimated(seed):
    grain = gaussian_filter(noisy(0 * TRUTH, 1, seed), 0.7) / (1 + ((TRUTH - 90) / 90) ** 2)
    assert 5 < estimate_noise(as_bytes(TRUTH + 5 * grain / grain.std())) < 9


def test_jpeg_artefacts_are_found_and_removed():
    image = compressed(ops.camera(TRUTH, 2), 50)
    assert Upscaler().calibrate(image).noise_kind == "jpeg"
    assert rms(upscale(image), TRUTH) < 0.9 * rms(upscale(image, noise=0), TRUTH)


@pytest.mark.parametrize("part", [np.s_[3:, 5:], np.s_[:, 1:], np.s_[14:-3, :], np.s_[::-1, ::-1]])
@pytest.mark.parametrize("truth", [TRUTH[:189, :235], photo(189, 235)])
def test_a_jpeg_that_was_cropped_or_turned_reads_as_it_did(truth, part):
    image = compressed(truth, 60)
    whole, moved = Upscaler().calibrate(image), Upscaler().calibrate(image[part])
    assert (moved.noise_kind, moved.noise) == ("jpeg", pytest.approx(whole.noise, 0.15))


@pytest.mark.parametrize("rows", [16, 17, 18, 19, 23])
def test_a_strip_off_jpegs_grid_keeps_its_noise(rows):
    strip = compressed(noisy(np.tile(TRUTH[:32], 16), 15), 80)[1 : 1 + rows]
    assert estimate_noise(strip) == pytest.approx(15, 0.3)


def test_scattered_holes_do_not_hide_jpegs_grid():
    image = np.float32(compressed(scene(300, 400), 50))
    image[np.random.default_rng(0).random(image.shape) < 0.025] = np.nan
    assert estimate_noise(image[3:, 5:]) == pytest.approx(estimate_noise(image), 0.25) != 0


@pytest.mark.parametrize("sigma", np.arange(5, 10, 0.25))
def test_doubtful_noise_does_not_displace_the_repair_of_jpeg(sigma):
    truth = scene(320, 400)
    image = compressed(noisy(ops.camera(truth, 2), sigma), 50)
    assert rms(upscale(image), truth) < 1.05 * rms(upscale(image, noise=8, noise_kind="jpeg"), truth)


@pytest.mark.parametrize(("sigma", "quality"), [(8, 88), (8, 75), (16, 75), (16, 55)])
def test_white_noise_that_was_then_compressed_is_removed(sigma, quality):
    image = compressed(noisy(TRUTH, sigma), quality)
    assert Upscaler().calibrate(image).noise == pytest.approx(sigma, 0.25)
    assert rms(denoise(image), TRUTH) < 0.6 * rms(image, TRUTH)


@pytest.mark.parametrize("quality", [90, 75])
@pytest.mark.parametrize("seed", [1, 2])
def test_compression_does_not_turn_a_texture_into_grain(quality, seed):
    white = noisy(np.zeros((160, 240)), 1, seed)
    stone = 128 + sum(4 * width * gaussian_filter(white, width) for width in (0.7, 1.5, 3, 6))
    assert Upscaler().calibrate(compressed(stone, quality)).noise_kind == "jpeg"


@pytest.mark.parametrize("period", [6, 7.5, 11])
@pytest.mark.parametrize(("paper", "ink"), [(255, 120), (0, 132), (245, 190)])
def test_dotted_paper_is_not_noise(paper, ink, period):
    image, dots = np.full((300, 300), paper, np.uint8), np.arange(2, 300, period).astype(int)
    image[np.ix_(dots, dots)] = image[100:102, 40:260] = image[60:200, 170] = ink
    assert estimate_noise(image) == estimate_noise(as_bytes(ops.camera(image, 2, "area"))) == 0


def test_a_stack_gets_one_estimate_for_each_channel():
    stack = np.float32([[noisy(TRUTH[:96, :96], sigma, page) for sigma in (4, 16)] for page in range(3)])
    assert estimate_noise(stack, axes="TCYX", per_band=True) == pytest.approx([4, 16], 0.15)
    fixed = Upscaler(axes="TCYX").calibrate(stack)
    assert np.array_equal(fixed(stack[1:2]), upscale(stack, axes="TCYX")[1:2])
    with pytest.raises(ValueError, match="calibrated"):
        fixed(stack[:, :1])


def test_holes_are_left_out_of_the_estimate():
    image = noisy(TRUTH, 8).astype(np.int16)
    image[:, :130] = -9999
    assert estimate_noise(image, nodata=-9999) == pytest.approx(8, 0.15)
    assert estimate_noise(np.ma.masked_equal(image, -9999)) == pytest.approx(8, 0.15)


def test_grey_grain_does_not_wash_out_thin_coloured_lines():
    page = np.full((128, 128, 3), (220, 200, 170))
    page[:, 20:110:30] = page[:, 21:110:30] = 200, 150, 110
    image = as_bytes(page + noisy(np.zeros((128, 128, 1)), 10) + noisy(0 * page, 0.5, seed=1))
    assert estimate_noise(image) > 5
    redness = np.diff(np.float32(denoise(image))[..., [2, 0]])[..., 0]
    assert redness[:, 20:110:30].mean() > 85


def rough_ground(kind, seed):
    white = np.random.default_rng(seed).standard_normal((200, 200))
    if kind == "grass":
        texture = gaussian_filter(white, (1.2, 0.4))
    else:
        texture = -(np.maximum(gaussian_filter(white, 0.7), 0) ** 1.5)
    return as_bytes(130 + 10 * (texture - texture.mean()) / texture.std())


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", ["grass", "sand"])
def test_a_texture_with_a_direction_or_dark_specks_is_not_noise(kind, seed):
    assert estimate_noise(rough_ground(kind, seed)) == 0


def test_grain_in_a_jpeg_is_removed_by_denoise():
    grain = gaussian_filter(noisy(0 * TRUTH, 1), 0.7)
    image = compressed(TRUTH + 4 * grain / grain.std(), 75)
    assert Upscaler(1).calibrate(image).noise_kind == "camera"
    assert rms(denoise(image), TRUTH) < 0.7 * rms(image, TRUTH)
