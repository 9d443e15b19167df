import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from pictures import as_bytes, noisy, photo, scene
from sparsesr import metrics

TRUTH = as_bytes(scene(130, 300))
NOISY = as_bytes(noisy(TRUTH, 12))


def reference_ssim(a, b):
    def mean(values):
        return gaussian_filter(values, 1.5, truncate=3.5)[5:-5, 5:-5]

    a, b = a / 255, b / 255
    brightness = (2 * mean(a) * mean(b) + 1e-4) / (mean(a) ** 2 + mean(b) ** 2 + 1e-4)
    variances = mean(a * a) - mean(a) ** 2 + mean(b * b) - mean(b) ** 2
    return np.mean(brightness * (2 * (mean(a * b) - mean(a) * mean(b)) + 9e-4) / (variances + 9e-4))


def test_psnr_follows_its_equation():
    expected = 10 * np.log10(255**2 / np.mean((np.float64(NOISY) - TRUTH)[3:-3, 3:-3] ** 2))
    assert metrics.psnr(NOISY, TRUTH, border=3) == pytest.approx(expected, abs=1e-4)
    assert metrics.psnr(NOISY + 4e9, TRUTH + 4e9, 255, border=3) == pytest.approx(expected, abs=1e-4)
    assert metrics.psnr(TRUTH, TRUTH) == np.inf


def test_ssim_follows_its_equation_for_grey_and_bands():
    assert metrics.ssim(NOISY, TRUTH) == pytest.approx(reference_ssim(NOISY, TRUTH), abs=2e-5)
    first, second = photo(), photo(seed=1)
    expected = np.mean([reference_ssim(first[..., band], second[..., band]) for band in range(3)])
    assert metrics.ssim(first, second) == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize(
    ("shape", "sigma", "blur", "expected"),
    [((96, 120), 10, 0, 0.78155), ((131, 97), 0, 1.5, 0.90058), ((400, 450), 20, 1, 0.81196)],
)
def test_fsim_agrees_with_values_from_piq(shape, sigma, blur, expected):
    truth = scene(*shape)
    assert metrics.fsim(
        as_bytes(noisy(gaussian_filter(truth, blur), sigma)), as_bytes(truth)
    ) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("measure", [metrics.psnr, metrics.ssim, metrics.fsim])
def test_measures_do_not_depend_on_the_type(measure):
    expected = pytest.approx(measure(NOISY, TRUTH), abs=1e-4)
    assert measure(NOISY / 255, TRUTH / 255) == expected
    assert measure(NOISY * np.uint16(257), TRUTH * np.uint16(257)) == expected
    with pytest.raises(ValueError, match="data_range"):
        measure(np.float32(NOISY), np.float32(TRUTH))
    with pytest.raises(ValueError, match="one shape"):
        measure(NOISY[1:], TRUTH)
