import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from pictures import photo
from sparsesr import Upscaler, read, upscale, upscale_files, write
from sparsesr.io import png


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.makedirs("in/deep")
    for seed, name in enumerate(["in/a.png", "in/a.jpg", "in/b [1].tif", "in/deep/c.webp"]):
        write(name, photo(16, 20, seed))
    Path("in/notes.txt").write_text("no image")


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def statuses(*arguments, **options):
    return [result.status for result in upscale_files(*arguments, **options)]


def test_a_tree_is_kept_and_clashing_names_both_come_out():
    results = upscale_files("in", "out", format="png", recursive=True)
    assert files("out") == ["a.png", "a_jpg.png", "b [1].png", "deep/c.png"]
    assert all(np.array_equal(read(result.output), upscale(read(result.input))) for result in results)


def test_patterns_and_names_that_look_like_them():
    assert statuses(["in/a.*", "in/b [1].tif", "in/a.png"], "out") == ["done"] * 3


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "avif", "bmp", "ppm"])
def test_a_rerun_skips_only_what_it_would_make_again(extension):
    arguments = "in/a.png", f"out.{extension}"
    assert statuses(*arguments) + statuses(*arguments, Upscaler(threads=1)) == ["done", "skipped"]
    before = Path(arguments[1]).read_bytes()
    assert statuses(*arguments, Upscaler(noise=9)) == ["failed"]
    write("in/a.png", photo(16, 20, 9))
    assert statuses(*arguments) == ["failed"]
    assert Path(arguments[1]).read_bytes() == before
    assert statuses(*arguments, overwrite=True) == ["done"]


@pytest.mark.parametrize("output", [None, "in", "in/out"])
def test_a_rerun_does_not_take_its_outputs_for_inputs(output):
    assert statuses("in", output, recursive=True) == ["done"] * 4
    assert statuses("in", output, recursive=True) == ["skipped"] * 4


def test_an_input_is_never_overwritten():
    write("in/a_x2.png", photo(8, 8))
    os.link("in/a.png", "alias.png")
    before = [Path(name).read_bytes() for name in ("in/a.png", "in/a_x2.png")]
    for paths, output in (
        ("in/a.png", "in/a.png"),
        ("in/a.png", "alias.png"),
        (["in/a.png", "in/a_x2.png"], None),
    ):
        assert "never overwritten" in upscale_files(paths, output, overwrite=True)[0].error
    assert [Path(name).read_bytes() for name in ("in/a.png", "in/a_x2.png")] == before


def test_a_bad_file_is_named_and_the_rest_go_on():
    Path("in/a0.png").write_bytes(b"")
    results = upscale_files(["in", "missing.png"], "out")
    assert [result.status for result in results] == ["done", "done", "failed", "done", "failed"]
    assert results[2].error == f"{Path('in/a0.png')}: the file is empty."
    assert len(files("out")) == 3


def test_a_full_disk_leaves_nothing_and_a_rerun_finishes(monkeypatch):
    def fill(file, *_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(png, "write", fill)
        assert "No space left" in upscale_files("in", "out")[1].error
    assert files("out") == ["a.jpg", "b [1].tif"]
    assert statuses("in", "out") == ["skipped", "done", "skipped"]


def test_after_a_kill_the_same_command_finishes_and_leaves_nothing_stray():
    write("in/a0.png", np.tile(photo(), (12, 12, 1)))
    command = [sys.executable, "-m", "sparsesr", "upscale", "in", "-o", "out", "-m", "best", "-j1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(Path("out").glob(".a0*")):
            time.sleep(0.002)
        process.kill()
    assert any(name.endswith("part") for name in files("out"))
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert files("out") == ["a.jpg", "a.png", "a0.png", "b [1].tif"]


def test_an_exception_from_progress_stops_the_batch_cleanly():
    write("in/0.png", np.tile(photo(), (25, 25, 1)))
    with pytest.raises(ZeroDivisionError):
        upscale_files("in", "out", Upscaler(model="best", threads=1), progress=lambda _: 1 / 0)
    assert files("out") == []


def test_several_images_cannot_share_one_output():
    with pytest.raises(ValueError, match="Name a folder"):
        upscale_files("in", "out.png")


def test_results_at_other_settings_are_not_enlarged_again():
    for scale in (2, 3, 2):
        upscale_files("in/deep", upscaler=Upscaler(scale), format="png" if scale == 3 else None)
    assert files("in/deep") == ["c.webp", "c_x2.webp", "c_x3.png"]


def test_an_earlier_result_that_is_named_is_reported_and_kept():
    upscale_files("in/a.png")
    before = Path("in/a_x2.png").read_bytes()
    assert statuses("in/*.png") == ["skipped", "skipped"]
    assert statuses("in/*.png", None, Upscaler(model="nearest"), overwrite=True) == ["failed", "skipped"]
    assert statuses("in/a_x2.png", "./in/a_x2.png", overwrite=True) == ["failed"]
    assert Path("in/a_x2.png").read_bytes() == before
    assert statuses("in/*.png", "out") == ["done", "done"]
