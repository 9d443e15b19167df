import dataclasses
import pickle

import pytest

from sparsesr.recipes import load_recipe


@pytest.fixture
def load(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return load_recipe(tmp_path / "mine.toml")

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_changes_the_recipe_that_it_starts_from(load, encoding):
    recipe = load('from = "edge"\r\n[patches]\r\natoms = 64\r\n', encoding)
    assert recipe == load_recipe("edge").changed({"name": "mine", "patches": {"atoms": 64}})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[patches]\natom = 3", "'patches.atom' is not a setting. Did you mean 'atoms'"),
        ("[patches]\natoms = 'many'", "patches.atoms must be a whole number"),
        ("[patches]\natoms = true", "patches.atoms must be a whole number"),
        ("[patches]\nalpha = nan", "patches.alpha must be a number"),
        ("[patches]\nstep = 7", "must not exceed"),
        ("[nlm]\npatch = 4", "nlm.patch must be odd"),
        ("[unrolled]\ncodes = 10", "multiple of 4"),
        ("[unrolled]\nwhite = [5, 5]", "rising"),
        ("patches = 3", "patches must be a table"),
        ("from = 'egde'", "from must be one of"),
        ("scales = [", "mine.toml"),
        ("a = " + "[" * 5000, "mine.toml"),
    ],
)
def test_a_mistake_is_named(load, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(ValueError, match="UTF-8"):
        load('from = "edge"', "utf-16")


def test_a_recipe_behaves_as_a_frozen_dataclass():
    recipe = load_recipe("edge")
    assert pickle.loads(pickle.dumps(recipe)) == recipe
    assert dataclasses.replace(recipe, name="mine") == recipe.changed({"name": "mine"}) != recipe
    with pytest.raises(dataclasses.FrozenInstanceError):
        recipe.patches.atoms = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del recipe.name
    with pytest.raises(TypeError, match="atom"):
        dataclasses.replace(recipe.patches, atom=2)
