import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from pictures import noisy, rms, scene, worst
from reference import restore
from sparsesr import ops, upscale


@pytest.mark.parametrize(
    ("shape", "patch", "search", "geometric"),
    [
        ((31, 45), 3, 21, 0),
        ((20, 33), 5, 11, 3),
        ((200, 530), 3, 5, 0),
        ((3, 2), 3, 21, 0),
        ((17, 9), 1, 3, 0),
        ((20, 40), 15, 7, 0),
    ],
)
def test_nl_means_follows_its_equation(shape, patch, search, geometric):
    image = noisy(scene(*shape), 10)
    expected = restore.nl_means(image, 400 * patch**2 / 9, patch, search, geometric)
    assert worst(ops.nl_means(image, 10, patch, search, geometric=geometric), expected) < 2e-3


@pytest.mark.parametrize("unit", [1e-8, 1e6])
def test_nl_means_works_in_any_unit(unit):
    image = noisy(scene(24, 24), 10)
    assert worst(ops.nl_means(image * unit, 10 * unit) / unit, ops.nl_means(image, 10)) < 1e-2


@pytest.mark.parametrize("blur", ["bicubic", "lanczos", "area", "none"])
@pytest.mark.parametrize("scale", [2, 3, 4])
def test_camera_shrinks_as_pillow_does(blur, scale):
    image = scene(36, 60)
    assert worst(ops.camera(image, scale, blur), restore.resize(image, 36 // scale, 60 // scale, blur)) < 1e-3


def test_gaussian_camera_is_centred_on_each_block():
    image = scene(45, 45)
    assert worst(ops.camera(image, 3, 1.2)[2:-2, 2:-2], gaussian_filter(image, 1.2)[7:-7:3, 7:-7:3]) < 3e-2


@pytest.mark.parametrize("blur", ["bicubic", "lanczos", "area", "none", 1.3])
@pytest.mark.parametrize("scale", [1, 2, 3, 5])
def test_camera_and_its_adjoint_agree(blur, scale):
    rng = np.random.default_rng(scale)
    high, low = rng.random((7 * scale, 19 * scale)), rng.random((7, 19))
    assert np.vdot(ops.camera(high, scale, blur), low) == pytest.approx(
        np.vdot(high, ops.camera_adjoint(low, scale, blur)), 1e-5
    )


@pytest.mark.parametrize("kernel", ["bicubic", "bilinear"])
@pytest.mark.parametrize("size", [(400, 1400), (301, 777), (150, 1111), (200, 700)])
def test_interpolation_is_pillows_at_any_size(kernel, size):
    image = np.random.default_rng(0).random((200, 700), np.float32)
    assert worst(upscale(image, size=size, model=kernel), restore.resize(image, *size, kernel)) < 1e-5


@pytest.mark.parametrize(("scale", "blur"), [(1, "bicubic"), (2, "bicubic"), (2, "area")])
def test_tv_reaches_the_minimum(scale, blur):
    low, shape, weight = noisy(scene(8, 11), 8) / 255, (8 * scale, 11 * scale), 0.02
    camera = restore.camera_matrix(shape, scale, blur)
    best = restore.tv_objective(restore.tv_minimiser(low, camera, shape, weight), low, camera, weight)
    ours = ops.tv_reconstruct(low, scale, weight, blur=blur, iterations=400)
    assert restore.tv_objective(ours, low, camera, weight) == pytest.approx(best, 2e-3)


@pytest.mark.parametrize("weight", [1e-3, 0.1, 5])
def test_constraint_solves_its_equation(weight):
    initial, low = scene(18, 24), scene(6, 8, seed=1)
    expected = restore.constrain(initial, low, restore.camera_matrix(initial.shape, 3), weight)
    assert rms(ops.constrain(initial, low, weight), expected) < 0.02


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: ops.nl_means(np.ones((4, 4)), 1, patch=4), "odd"),
        (lambda: ops.nl_means(np.full((4, 4), np.nan), 1), "finite"),
        (lambda: ops.nl_means(np.ones(4), 1), "2-D"),
        (lambda: ops.camera(np.ones((5, 4)), 2), "multiples"),
        (lambda: ops.constrain(np.ones((2, 2)), np.ones((4, 4))), "at least as large"),
        (lambda: ops.omp(np.ones((2, 3)), np.ones((4, 5)), 1), "one length"),
        (lambda: ops.lasso(np.ones((2, 3)), np.ones((4, 3)), -1), "alpha"),
    ],
)
def test_bad_arguments_are_named(call, complaint):
    with pytest.raises(ValueError, match=complaint):
        call()
