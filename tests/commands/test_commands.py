import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from pictures import as_bytes, noisy, photo, scene, worst
from sparsesr import Model, denoise, read, upscale, write
from sparsesr.cli.info import recipe_lines
from sparsesr.recipes import load_recipe

IMAGE = as_bytes(noisy(photo(64, 80), 10))


@pytest.fixture(autouse=True)
def image(command):
    write("a.png", IMAGE)


def test_upscale_and_denoise_write_beside_the_input_and_state_the_noise(command):
    status, output, errors = command("upscale", "a.png")
    assert (status, output) == (0, "")
    assert float(errors.split("noise ")[1].split()[0]) == pytest.approx(10, 0.2)
    assert np.array_equal(read("a_x2.png"), upscale(IMAGE))
    command("denoise", "a.png", "--noise", "4,5,6")
    assert np.array_equal(read("a_denoised.png"), denoise(IMAGE, noise=(4, 5, 6)))


def test_size_is_width_by_height_and_json_has_a_line_a_file(command):
    status, output, _ = command(
        "upscale", "a.png", "gone.png", "--size", "200x100", "-o", "out", "--json", "-j1"
    )
    assert (status, [json.loads(line)["status"] for line in output.splitlines()]) == (1, ["done", "failed"])
    assert read("out/a.png").size == (100, 200)


def test_a_name_that_starts_with_a_dash_may_follow_options_and_other_inputs(command):
    write("-b.png", IMAGE)
    assert command("upscale", "a.png", "-q", "--", "-b.png")[0] == 0
    assert read("-b_x2.png").size == read("a_x2.png").size == (128, 160)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_closed_streams_do_not_stop_the_work():
    line = '"$0" -m sparsesr upscale a.png --json >&- 2>&-'
    assert subprocess.run(["sh", "-c", line, sys.executable], check=False).returncode == 0
    assert read("a_x2.png").size == (128, 160)


@pytest.mark.parametrize("format", ["png", "tif"])
def test_pipes(format):
    run = subprocess.run(
        [sys.executable, "-m", "sparsesr", "upscale", "-", "-f", format],
        input=Path("a.png").read_bytes(),
        capture_output=True,
    )
    Path("b").write_bytes(run.stdout)
    assert np.array_equal(read("b"), upscale(IMAGE))


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "enlarge a.png",
        "upscale a.png -s 99",
        "upscale a.png -s two",
        "upscale a.png --size 7",
        "upscale a.png -m a.png",
        "upscale a.png -o b.xyz",
        "upscale a.png -o b.png -f jpg",
        "upscale a.png --noise much",
        "upscale gone\x1b[2J.png",
        "train a.png -o a.png",
        "train a.png -o m.npz --recipe bicubic",
        "train a.png -o m.npz --init edge",
        "evaluate a.png -s 0",
        "export edge -o m.onnx",
        "export fast -s 5 -o m.onnx",
        "info gone.npz",
    ],
)
def test_a_mistake_gives_one_line_and_no_file(command, arguments):
    status, output, errors = command(*arguments.split())
    assert status in (1, 2)
    assert (output, errors.count("\n"), "\x1b" in errors) == ("", 1, False)
    assert [path.name for path in Path().iterdir()] == ["a.png"]


def test_from_a_folder_to_a_model_in_use(command):
    Path("images").mkdir()
    for seed in range(3):
        write(f"images/{seed}.tif", np.uint16(scene(seed=seed) * 16))
    Path("mine.toml").write_text(
        'from = "edge"\npatches.atoms = 16\ndictionaries = {pairs = 500, iterations = 2}'
    )
    status, output, _ = command("train", "images", "-o", "mine.npz", "--recipe", "mine.toml", "-s", 4)
    assert (status, "bicubic" in output, list(Path().glob("*.checkpoint"))) == (0, True, [])
    assert command("upscale", "a.png", "-m", "mine.npz")[0] == 0
    assert read("a_x4.png").size == (256, 320)


def test_info_describes_draws_and_prints_a_recipe_that_loads(command, trained_model):
    assert "Kodak" in command("info", trained_model, "--atoms", "atoms.png")[1]
    assert read("atoms.png").pixels.std() > 20
    Path("copy.toml").write_text(command("info", trained_model, "--recipe")[1])
    assert recipe_lines(load_recipe("copy.toml")) == recipe_lines(Model.load(trained_model).recipe)


@pytest.mark.parametrize(
    ("name", "scale", "noise"), [("fast", 2, 0), ("fast", 1, 12), ("best", 3, 7), ("best", 4, 0)]
)
@pytest.mark.parametrize("shape", [(37, 50), (5, 6)])
def test_the_onnx_graph_gives_our_result_borders_included(command, name, scale, noise, shape):
    assert command("export", name, "-s", scale, "--noise", noise, "-o", "m.onnx")[0] == 0
    image = IMAGE[: shape[0], : shape[1], 0]
    (output,) = onnxruntime.InferenceSession("m.onnx").run(
        None, {"input": np.float32(image / 255)[None, None]}
    )
    assert worst(as_bytes(255 * output[0, 0]), upscale(image, scale, model=name, noise=noise)) <= 1
