import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pictures import scene
from sparsesr import Model, upscale
from sparsesr.cli.info import recipe_lines
from sparsesr.recipe import Descent
from sparsesr.recipes import load_recipe

DATA = Path(__file__).parent / "format-1"


def entries(model="zeyde"):
    with np.load(DATA / f"{model}.npz") as file:
        arrays = dict(file)
    return json.loads(arrays.pop("model").tobytes()), arrays


def save(path, header, arrays):
    np.savez(path, model=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def test_saving_changes_nothing(trained_model, tmp_path):
    model = Model.load(trained_model)
    model.save(tmp_path / "a.npz")
    again = Model.load(tmp_path / "a.npz")
    assert (again.digest(), again.training) == (model.digest(), model.training)


def test_shipped_models_are_of_todays_recipes_and_name_no_path(trained_model):
    model = Model.load(trained_model)
    shipped, built_in = (
        replace(recipe, descent=Descent()) for recipe in (model.recipe, load_recipe(trained_model))
    )
    assert recipe_lines(shipped) == recipe_lines(built_in)
    assert model.training["credit"]
    assert "/" not in json.dumps(model.training)


@pytest.mark.parametrize("name", ["fast", "zeyde", "nlm-tv"])
def test_files_of_format_1_open_and_give_what_they_gave(name):
    result = upscale(scene(12, 12), model=DATA / f"{name}.npz", noise=3)
    assert np.allclose(result, np.load(DATA / "results.npz")[name], atol=0.1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda header, arrays: header.update(format=2), "Upgrade"),
        (lambda header, arrays: header["recipe"]["patches"].update(atoms=9), "x2.low"),
        (lambda header, arrays: header["recipe"]["patches"].update(size=-1), "patches.size"),
        (lambda header, arrays: header.update(training=[1]), "training"),
        (lambda header, arrays: arrays.pop("x2.high"), "no entry"),
        (lambda header, arrays: arrays["x2.low"].fill(np.nan), "not finite"),
        (lambda header, arrays: arrays.update({"x2.low": np.array([print], object)}), "wrong type"),
    ],
)
def test_damage_is_named(damage, cause, tmp_path):
    header, arrays = entries()
    damage(header, arrays)
    with pytest.raises(ValueError, match=f"a.npz: .*{cause}"):
        Model.load(save(tmp_path / "a.npz", header, arrays))


def test_a_header_that_claims_terabytes_is_refused(tmp_path):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("model.npy", header.getvalue())
    with pytest.raises(ValueError, match="wrong type or size"):
        Model.load(tmp_path / "a.npz")


@pytest.mark.parametrize("kept", [0, 0.3, 0.99])
def test_a_truncated_file_is_refused(kept, tmp_path):
    data = (DATA / "fast.npz").read_bytes()
    (tmp_path / "a.npz").write_bytes(data[: int(kept * len(data))])
    with pytest.raises(ValueError, match="not a usable model"):
        Model.load(tmp_path / "a.npz")
