from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from pictures import as_bytes, photo, rms, scene
from sparsesr import Model, ops, train, upscale
from sparsesr.model import MODELS_FOLDER
from sparsesr.recipes import load_recipe
from sparsesr.training import unrolled
from sparsesr.training.drawings import drawings, page
from sparsesr.training.estimator import train_estimator

IMAGES = [as_bytes(scene(96, 96, seed)) for seed in range(4)]
SMALL = {
    "patches": {"atoms": 24},
    "dictionaries": {"pairs": 600, "iterations": 2},
    "unrolled": {"features": 4, "codes": 8, "steps": 2},
    "descent": {"steps": 400, "side": 16, "drawings": 0},
}


def small(name):
    return load_recipe(name).changed(SMALL)


@pytest.mark.parametrize("name", ["fast", "nlm-tv", "edge", "zeyde", "yang", "edge-paper"])
def test_a_small_model_beats_bicubic_on_images_set_aside(name):
    model = train(IMAGES, small(name), 2)
    clean = model.training["validation"][0]
    assert (model.scales, model.training["images"], model.training["set_aside"]) == ((2,), 3, 1)
    assert clean["psnr"] > clean["bicubic"] + 0.7


def test_the_first_papers_literal_recipe_trains():
    model = train(IMAGES[:1], small("nlm-tv-paper").changed({"tv": {"iterations": 5}}))
    stages = model.recipe.denoise, model.recipe.base, model.recipe.blur
    assert stages == ("nlm", "tv", "none")
    assert rms(upscale(ops.camera(IMAGES[1], 2, "none"), model=model, noise=0), IMAGES[1]) < 12


@pytest.mark.parametrize("name", ["fast", "edge"])
def test_training_depends_on_the_seed_and_not_on_threads(name):
    recipe = small(name).changed({"descent": {"steps": 15, "crops": 32}})
    first, second, third = (
        train(IMAGES[:2], recipe, seed=seed, threads=threads).digest()
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert first == second != third


@pytest.mark.parametrize("name", ["fast", "edge"])
@pytest.mark.parametrize("stop_at", [0.3, 0.7])
def test_a_resumed_run_ends_as_an_unbroken_one(name, stop_at, tmp_path, monkeypatch):
    def stop(share):
        if share > stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(unrolled, "_CHECKPOINT_SECONDS", 0)
    recipe, checkpoint, shares = small(name).changed({"descent": {"steps": 100}}), tmp_path / "checkpoint", []
    with pytest.raises(KeyboardInterrupt):
        train(IMAGES, recipe, checkpoint=checkpoint, progress=stop)
    with pytest.raises(ValueError, match="other images or settings"):
        train(IMAGES[::-1], recipe, checkpoint=checkpoint)
    resumed = train(IMAGES, recipe, checkpoint=checkpoint, progress=shares.append)
    assert not any(0.05 < share < 0.15 for share in shares)
    assert resumed.digest() == train(IMAGES, recipe).digest()


@pytest.mark.parametrize("name", ["edge", "nlm-tv", "yang"])
def test_empty_classes_and_too_few_patches_give_a_sound_model(name):
    stripes = np.tile(IMAGES[0][40:41, :24], (24, 1))
    model = train([stripes], small(name).changed({"patches": {"atoms": 200}}), 2)
    low = ops.camera(IMAGES[1], 2)
    assert rms(upscale(low, model=model, noise=0), IMAGES[1]) < 1.1 * rms(
        upscale(low, model="bicubic"), IMAGES[1]
    )


def test_images_of_any_type_and_with_holes_train():
    holed = np.float32(scene(128, 128)) * 1e-6
    holed[:20, :20] = np.nan
    model = train(
        [photo(64, 64), holed, IMAGES[0] * np.uint16(16), np.zeros((3, 3))], small("zeyde"), 2, seed=1
    )
    low = ops.camera(IMAGES[1], 2)
    assert rms(upscale(low, model=model, noise=0), IMAGES[1]) < rms(upscale(low, model="bicubic"), IMAGES[1])


def test_flat_images_are_refused():
    with pytest.raises(ValueError, match="nothing to learn"):
        train([np.zeros((64, 64))], small("edge"))


def test_fine_tuning_beats_the_shipped_model_on_its_own_kind():
    blocks = [
        np.random.default_rng(seed).choice([40, 200], (24, 24)).repeat(3, 0).repeat(3, 1).astype(np.uint8)
        for seed in range(3)
    ]
    model, low = train(blocks[:2], init="fast", scale=2, steps=150), as_bytes(ops.camera(blocks[2], 2))
    assert model.training["started_from"]["credit"] == Model.load("fast").training["credit"]
    assert rms(upscale(low, model=model, noise=0), blocks[2]) < 0.8 * rms(upscale(low, noise=0), blocks[2])


def test_drawings_are_varied_pictures_in_the_unit_range():
    drawn = np.stack(list(drawings(60, seed=3)))
    assert drawn.dtype == np.float32
    assert 0 <= drawn.min() < drawn.max() <= 1
    assert len(set(drawn.std(axis=(1, 2))) - {0}) == 60


def error_after_training(images, descent, truth, blur):
    model = train(images, small("fast").changed({"descent": descent}), 2)
    return rms(upscale(ops.camera(truth, 2, blur), model=model, noise=0), truth)


def test_drawings_teach_text_to_a_model_that_was_given_only_blur():
    blurred, text = [gaussian_filter(IMAGES[0], 4)], 255 * page(np.random.default_rng(99))
    without, taught = (error_after_training(blurred, {"drawings": share}, text, "area") for share in (0, 0.5))
    assert taught < 0.97 * without


def test_soft_crops_teach_a_model_to_leave_a_blurred_picture_blurred():
    blurred = gaussian_filter(scene(128, 128, seed=9), 2)
    without, taught = (
        error_after_training(IMAGES[:2], {"soft": share}, blurred, "lanczos") for share in (0, 1)
    )
    assert taught < 0.8 * without


def test_the_noise_estimator_trains_repeatably_to_the_shipped_shape():
    first, second = (train_estimator(IMAGES[:1], 100, threads=threads) for threads in (1, 2))
    with np.load(Path(MODELS_FOLDER, "noise-estimator.npz")) as shipped:
        assert [layer.shape for layer in first] == [layer.shape for layer in shipped.values()]
    assert all(map(np.array_equal, first, second))
