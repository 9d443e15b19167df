import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter

from pictures import noisy, scene, worst
from reference import detail, restore
from sparsesr import Model, Recipe, Upscaler, ops, upscale

IMAGE = noisy(scene(20, 27), 3)


def test_gradient_features_follow_their_filters():
    assert worst(ops.gradient_features(IMAGE), detail.gradient_features(IMAGE)) < 1e-3


def test_direction_is_that_of_the_leading_eigenvector():
    patches = sliding_window_view(detail.gradient_features(IMAGE)[..., :2], (5, 5), (0, 1))
    expected = [[detail.sector(patch.reshape(2, -1).T, 12) for patch in row] for row in patches]
    assert np.array_equal(ops.direction_classes(IMAGE), expected)
    assert len(np.unique(expected)) > 6


def test_edge_map_follows_its_equation():
    edges = ops.edge_map(IMAGE, 4)
    assert np.array_equal(edges, detail.edge_map(IMAGE, 4))
    assert 0.05 < edges.mean() < 0.5


def test_edge_classes_are_the_four_directions_and_none():
    line = np.zeros((9, 9))
    line[3] = 1
    shapes = [
        line,
        np.fliplr(np.eye(9)),
        line.T,
        np.eye(9),
        np.eye(9) + np.fliplr(np.eye(9)),
        np.zeros((9, 9)),
    ]
    assert [ops.edge_classes(shape).item() for shape in shapes] == [0, 1, 2, 3, 4, 4]


@pytest.mark.parametrize("step", [1, 2, 3])
def test_averaging_an_images_patches_gives_it_back(step):
    image = IMAGE[:17, :23]
    assert worst(ops.average_patches(sliding_window_view(image, (5, 5))[::step, ::step], step), image) < 1e-3


def test_patch_reconstruction_follows_its_equation():
    rng = np.random.default_rng(0)
    patches = {"features": "base", "size": 3, "components": 12, "coder": "omp", "atoms": 40, "flat": 0}
    low = rng.standard_normal((1, 40, 12))
    arrays = {
        "x2.low": low / np.linalg.norm(low, axis=-1, keepdims=True),
        "x2.high": rng.standard_normal((1, 1, 40, 36)) / 20,
        "x2.projection": rng.standard_normal((12, 144)) / 10,
    }
    model = Model(Recipe().changed({"detail": "patches", "patches": patches}), arrays)
    low, high, projection = (
        np.float64(array).reshape(-1, array.shape[-1]) for array in model.arrays.values()
    )
    base = restore.resize(IMAGE, 40, 54)
    expected = base + detail.patch_detail(base, 3, 2, projection, low, high, 3)
    assert worst(expected, base) > 1
    assert worst(upscale(IMAGE, model=model), expected) < 0.01


def test_yangs_base_is_the_average_of_patch_means():
    base = Upscaler(3, model="yang", noise=0).stages(IMAGE)["base"]
    expected = uniform_filter(uniform_filter(np.pad(IMAGE, 4, "edge"), 5), 5)[4:-4, 4:-4]
    assert worst(base, expected.repeat(3, 0).repeat(3, 1)) < 1e-3
