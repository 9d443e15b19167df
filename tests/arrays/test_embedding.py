"""Tiles, threads, processes and the interpreter."""

import dataclasses
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pictures import as_bytes, noisy, scene, worst
from sparsesr import Upscaler, _cpu, upscale
from sparsesr._native import usable_cpus

IMAGE = as_bytes(noisy(scene(210, 530), 6))


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_threads_never_change_the_result(model):
    assert np.array_equal(*(upscale(IMAGE, 2, model=model, threads=threads) for threads in (1, 3)))


def test_tiles_leave_no_seam(model):
    # The part lies across the corner of four tiles, and is small enough to be a single one.
    upscaler = Upscaler(model=model, noise=6)
    scale = int(upscaler.scale)
    inner = np.s_[40 * scale : -40 * scale, 40 * scale : -40 * scale]
    whole = upscaler(IMAGE)[30 * scale : 180 * scale, 120 * scale : 360 * scale]
    assert worst(whole[inner], upscaler(IMAGE[30:180, 120:360])[inner]) <= 1


def test_one_upscaler_serves_many_threads_and_cannot_change():
    upscaler = Upscaler(threads=2)
    parts = [IMAGE[:, start:] for start in range(0, 400, 50)]
    with ThreadPoolExecutor(4) as pool:
        assert all(map(np.array_equal, pool.map(upscaler, parts), map(upscaler, parts)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        upscaler.scale = 3


def test_a_calibrated_upscaler_pickles():
    upscaler = Upscaler(3, model="edge").calibrate(IMAGE)
    assert np.array_equal(pickle.loads(pickle.dumps(upscaler))(IMAGE[:30, :30]), upscaler(IMAGE[:30, :30]))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_child_processes_work_after_the_parent_has(method):
    upscaler = Upscaler(threads=2)
    expected = upscaler(IMAGE)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(upscaler, [IMAGE]).get(60), expected)


@pytest.mark.parametrize("name", ["best", "nlm-tv"])
def test_an_exception_from_progress_stops_the_call(name):
    def stop(share):
        raise InterruptedError(share)

    out = np.zeros((3360, 4240), np.uint8)
    with pytest.raises(InterruptedError):
        upscale(np.tile(IMAGE, (8, 4)), model=name, out=out, progress=stop, threads=2)
    assert not out[-1].any()


def test_progress_rises_to_one():
    shares = []
    upscale(np.tile(IMAGE, (2, 2)), model="best", progress=shares.append, threads=1)
    assert len(shares) > 1
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_denormals_are_left_as_they_were():
    upscale(IMAGE, threads=2)
    assert np.float32(1e-38) / np.float32(100) > 0


def test_too_large_a_result_is_a_memory_error():
    with pytest.raises(MemoryError):
        upscale(np.broadcast_to(np.uint8(1), (4_000_000, 4_000_000)), 16)


def test_the_array_path_needs_numpy_alone_and_prints_nothing():
    code = "import sys, numpy, sparsesr; sparsesr.upscale(numpy.eye(40))\n"
    code += "assert not {'PIL', 'tqdm', 'tifffile'} & set(sys.modules)"
    run = python(code)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


@pytest.mark.parametrize("isa", _cpu.instruction_sets())
def test_instruction_sets_agree_to_one_level(isa, tmp_path):
    image, names = IMAGE[:50, :70], ("fast", "best", "nlm-tv", "edge", "yang")
    np.save(source := tmp_path / "in.npy", image)
    code = f"import numpy as np, sparsesr; path = {str(source)!r}\n"
    code += f"np.save(path, [sparsesr.upscale(np.load(path), 2, model=name) for name in {names}])"
    assert python(code, SPARSESR_ISA=isa).stderr == ""
    assert worst(np.load(source), [upscale(image, 2, model=name) for name in names]) <= 1


def test_an_unknown_instruction_set_is_refused():
    assert "this CPU runs only" in python("import sparsesr", SPARSESR_ISA="mmx").stderr


def test_omp_num_threads_limits_the_default(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert usable_cpus() == 1
