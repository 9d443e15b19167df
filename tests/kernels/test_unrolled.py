import math

import numpy as np
import pytest

from pictures import as_bytes, noisy, rms, scene, worst
from reference import detail, restore
from sparsesr import Model, Recipe, upscale
from sparsesr._native import core
from sparsesr.model import array_shapes, split_weights


def random_model(scale, **unrolled):
    recipe = Recipe().changed({"detail": "unrolled", "scales": [scale], "unrolled": unrolled})
    rng = np.random.default_rng(scale)
    arrays = {name: 0.1 * rng.standard_normal(shape) for name, shape in array_shapes(recipe, scale).items()}
    arrays[f"x{scale}.thresholds"] = np.abs(arrays[f"x{scale}.thresholds"]) / 4
    return Model(recipe, arrays)


def expected_detail(model, weights, image, sigma=0):
    scale = model.scales[0]
    arrays = [array[0] for array in split_weights(model.recipe, scale, np.float64(weights)[None]).values()]
    return detail.unrolled_detail(image, scale, 0.08 + 2 * sigma, *arrays)


@pytest.mark.parametrize(
    ("shape", "scale", "features", "codes", "steps"),
    [
        ((21, 37), 2, 8, 16, 3),
        ((1, 1), 3, 4, 4, 1),
        ((5, 130), 4, 4, 12, 2),
        ((43, 3), 3, 8, 8, 5),
        ((200, 530), 2, 4, 8, 3),
    ],
)
def test_forward_pass_follows_its_equation(shape, scale, features, codes, steps):
    model = random_model(scale, features=features, codes=codes, steps=steps)
    image = np.random.default_rng(0).random(shape)
    base = restore.resize(image, shape[0] * scale, shape[1] * scale)
    expected = base + expected_detail(model, model.weights(scale)[0], image)
    assert worst(upscale(image, model=model, noise=0, data_range=1), expected) < 2e-5


@pytest.mark.parametrize(
    ("sigma", "kind", "shares"),
    [
        (2, "white", {0: 0.6, 1: 0.4}),
        (10, "white", {1: 0.5, 2: 0.5}),
        (80, "white", {3: 1}),
        (1, "camera", {0: 0.75, 4: 0.25}),
        (7, "jpeg", {6: 0.5, 7: 0.5}),
    ],
)
def test_weights_are_blended_between_noise_levels(sigma, kind, shares):
    model, image = random_model(1, steps=2), scene(16, 16) / 255
    weights = sum(share * model.weights(1)[level] for level, share in shares.items())
    result = upscale(image, model=model, noise=sigma / 255, noise_kind=kind, data_range=1)
    assert worst(result, image + expected_detail(model, weights, image, sigma / 255)) < 1e-5


@pytest.mark.parametrize(("scale", "caution"), [(1, 0), (2, 0), (3, 4)])
def test_gradient_matches_finite_differences(scale, caution):
    model, rng = random_model(scale, features=4, codes=8, steps=3), np.random.default_rng(0)
    weights, low, wanted = (
        np.float64(model.weights(scale)[0]),
        rng.random((12, 12)),
        0.1 * rng.standard_normal((12 * scale,) * 2),
    )

    def loss(at):
        error = detail.unrolled_loss(expected_detail(model, at, low), wanted, scale)
        plain = detail.unrolled_loss(0 * wanted, wanted, scale)
        assert error > plain
        return error + caution * (error - plain)

    value, gradient = core.coder_gradient(model.recipe.unrolled, scale, weights, low, wanted, caution)
    assert value == pytest.approx(loss(weights), 1e-4)
    first = 0
    for shape in array_shapes(model.recipe, scale).values():
        size = math.prod(shape[1:])
        for index in first + rng.choice(size, 8):
            step = 1e-7 * (np.arange(len(weights)) == index)
            assert gradient[index] == pytest.approx(
                (loss(weights + step) - loss(weights - step)) / 2e-7, rel=2e-3, abs=1e-6
            )
        first += size


@pytest.mark.parametrize("name", ["fast", "best"])
@pytest.mark.parametrize(("side", "square"), [(8, 1), (24, 4), (32, 8)])
def test_small_or_coarse_checkerboards_stay_within_a_level_of_floats(name, side, square):
    image = np.full((48, 96), 128, np.uint8)
    image[12 : 12 + side, 44 : 44 + side] = 255 * ((np.indices((side, side)) // square).sum(axis=0) % 2)
    exact = upscale(np.float32(image), 4, model=name, noise=0, data_range=255)
    assert worst(upscale(image, 4, model=name, noise=0), as_bytes(exact)) <= 1


@pytest.mark.parametrize("name", ["fast", "best"])
@pytest.mark.parametrize("sigma", [0, 20])
@pytest.mark.parametrize("depth", [0, 60, 120, 255])
def test_16_bit_products_stay_within_a_level_of_floats(name, sigma, depth):
    image = as_bytes(noisy(scene(), sigma))
    image[:20, :20] = depth * (np.indices((20, 20)).sum(axis=0) % 2)
    image[-40:, -40:] = depth * np.random.default_rng(0).integers(0, 2, (40, 40))
    exact = upscale(np.float32(image), model=name, noise=sigma, data_range=255).clip(0, 255)
    assert worst(upscale(image, model=name, noise=sigma), as_bytes(exact)) <= 1
    assert rms(upscale(image, model=name, noise=sigma), exact) < 0.31
