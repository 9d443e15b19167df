"""The papers' methods, whole, against the same methods assembled from libraries."""

from functools import partial

import assembled
import numpy as np
from data import mosaic, paths, scores
from timing import Row, ratio, seconds

from sparsesr import Model, Upscaler


def whole(args):
    cases = [
        ("nlm-tv", partial(assembled.nlm_tv, sigma=10), (540, 960), 10, 8),
        ("edge", assembled.on_bicubic, (86, 86), 0, 8),
        ("zeyde", assembled.on_bicubic, (360, 640), 0, 2),
        ("yang", assembled.yang, (180, 320), 0, 2),
    ]
    for name, peer, size, sigma, target in cases:
        model, image = Model.load(name), mosaic(args.data, *size, sigma=sigma)
        ours, theirs = Upscaler(model=model, noise=sigma), partial(peer, model)
        yield ratio(
            f"{name}, {size[1]}×{size[0]} in",
            seconds(partial(ours, image)),
            seconds(partial(theirs, image)),
            target,
            "assembled",
        )
        own, other = (
            scores(each, paths(args.data / "set5"), model.scales[0], sigma=sigma).mean()
            for each in (ours, theirs)
        )
        yield Row(
            f"{name}: difference from the assembled one, set5 (dB)", abs(own - other), 0.05, is_ceiling=True
        )


def two_threads(args):
    image = mosaic(args.data, 540, 960, sigma=10)
    for name in ("nlm-tv", "edge", "fast", "best"):
        one, two = (partial(Upscaler(model=name, noise=10, threads=threads), image) for threads in (1, 2))
        assert np.array_equal(one(), two())
        yield ratio(
            f"{name}, two threads, identical output", seconds(two, 2), seconds(one, 2), 1.8, "one thread"
        )


PARTS = [whole, two_threads]
