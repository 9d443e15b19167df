import dask.array
import numpy as np
import pytest
from distributed import Client

from pictures import as_bytes, noisy, photo, scene, worst
from sparsesr import Upscaler

IMAGE = as_bytes(noisy(scene(), 7))


@pytest.mark.parametrize(("scale", "chunks"), [(2, (50, 37)), (2.7, ((3, 90, 1, 2), 70)), (5, (60, 120))])
@pytest.mark.parametrize("name", ["fast", "bicubic", "nearest"])
def test_any_chunking_gives_the_whole_result(name, scale, chunks):
    upscaler = Upscaler(scale, model=name)
    lazy = upscaler(dask.array.from_array(IMAGE, chunks))
    assert isinstance(lazy, dask.array.Array)
    assert worst(lazy.compute(), upscaler(IMAGE)) <= 1


def test_every_model_has_the_right_overlap(trained_model):
    upscaler = Upscaler(model=trained_model)
    assert worst(upscaler(dask.array.from_array(IMAGE, 49)).compute(), upscaler(IMAGE)) <= 1


def test_stacks_with_holes():
    stack = np.float32([[noisy(scene(50, 60, page), 5)] * 2 for page in range(3)])
    stack[..., 20:30, 25:35] = np.nan
    upscaler = Upscaler(axes="ZCYX")
    assert np.allclose(
        upscaler(dask.array.from_array(stack, (2, 1, 24, 31))).compute(),
        upscaler(stack),
        atol=0.05,
        equal_nan=True,
    )


def test_a_large_image_is_calibrated_on_the_same_sample():
    image = np.tile(IMAGE, (17, 14))
    assert (
        Upscaler().calibrate(dask.array.from_array(image, 700)).noise == Upscaler().calibrate(image).noise > 5
    )


def test_a_cluster_of_processes():
    image = as_bytes(noisy(photo(90, 90), 8))
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
        assert worst(Upscaler()(dask.array.from_array(image, (41, 33, 1))).compute(), Upscaler()(image)) <= 1
