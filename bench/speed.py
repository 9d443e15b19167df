"""The array call against small networks and Pillow. Figures are how many times faster we are."""

import os
import subprocess
import sys
import time
from functools import partial

import networks
import numpy as np
from data import mosaic
from PIL import Image
from timing import Row, ratio, seconds

import sparsesr
from sparsesr import Model, Upscaler, _cpu

KINDS = {
    "grey 8-bit": ("L", "u1", 1),
    "RGB 8-bit": ("RGB", "u1", 1),
    "grey 16-bit": ("L", "u2", 257),
    "grey float": ("L", "f4", 1 / 255),
}


def _image(args, size, kind="grey 8-bit"):
    mode, dtype, gain = KINDS[kind]
    return (mosaic(args.data, *size, mode) * np.float32(gain)).astype(dtype)


def _against(args, model, network, size, target, kind="grey 8-bit", scale=2, in_bfloat16=False):
    theirs, engine = networks.fastest(args.peers, network, size, int(np.ceil(scale)), in_bfloat16)
    ours = seconds(partial(Upscaler(scale, model=model), _image(args, size, kind)))
    return ratio(
        f"{model} ×{scale}, {size[1]}×{size[0]} {kind}",
        ours,
        theirs,
        target,
        f"{network.upper()} on {engine}",
    )


def headline(args):
    for size in ((128, 128), (360, 640), (540, 960), (1080, 1920)):
        yield _against(args, "fast", "fsrcnn", size, 4)
    for size in ((128, 128), (540, 960)):
        yield _against(args, "best", "imdn", size, 2)


def other_inputs(args):
    yield _against(args, "fast", "fsrcnn", (64, 64), 2)
    yield _against(args, "best", "imdn", (64, 64), 2)
    yield _against(args, "best", "imdn", (540, 960), 2, "grey float")
    for kind in list(KINDS)[1:]:
        yield _against(args, "fast", "fsrcnn", (540, 960), 2, kind)
    for scale in (1.5, 3, 4):
        yield _against(args, "fast", "fsrcnn", (540, 960), 2, scale=scale)
    # A network needs several gigabytes for 24 megapixels, so its time there is scaled from a smaller image.
    theirs = networks.fastest(args.peers, "fsrcnn", (1080, 1920), 2)[0] * 24e6 / (1080 * 1920)
    yield ratio(
        "fast ×2, 6000×4000 grey 8-bit",
        seconds(partial(Upscaler(), _image(args, (4000, 6000)))),
        theirs,
        2,
        "FSRCNN, scaled by area,",
    )


def bfloat16(args):
    """OpenVINO's default where the CPU has it. It keeps 8 bits of a value, so it suits 8-bit images alone."""
    if not networks.has_bfloat16():
        return
    against = partial(_against, args, target=2, in_bfloat16=True)
    for model, network in (("fast", "fsrcnn"), ("best", "imdn")):
        for size in ((64, 64), (128, 128), (540, 960)):
            yield against(model, network, size)
    for scale in (3, 4):
        yield against("fast", "fsrcnn", (540, 960), scale=scale)


def interpolation(args):
    cases = [("bicubic", kind, (540, 960), 2) for kind in KINDS]
    cases += [
        ("bicubic", "RGB 8-bit", size, scale)
        for size, scale in (((64, 64), 2), ((540, 960), 1.5), ((4000, 6000), 2))
    ]
    cases += [(model, kind, (540, 960), 2) for model in ("bilinear", "nearest") for kind in list(KINDS)[:2]]
    for model, kind, size, scale in cases:
        image = _image(args, size, kind)
        peer = partial(
            Image.fromarray(image).resize,
            (int(size[1] * scale), int(size[0] * scale)),
            getattr(Image, model.upper()),
        )
        yield ratio(
            f"{model} ×{scale}, {size[1]}×{size[0]} {kind}",
            seconds(partial(Upscaler(scale, model=model), image), 0.4),
            seconds(peer, 0.4),
            2,
            "Pillow",
        )


def instruction_sets(args):
    code = (
        "import sys, timeit, numpy, sparsesr\n"
        "image = numpy.frombuffer(sys.stdin.buffer.read(), 'u1').reshape(540, 960)\n"
        "for name in ('fast', 'best'):\n"
        "    print(min(timeit.repeat(lambda: sparsesr.upscale(image, model=name), number=1, repeat=5)))"
    )
    for isa in _cpu.instruction_sets():
        run = subprocess.run(
            [sys.executable, "-c", code],
            input=_image(args, (540, 960)).tobytes(),
            capture_output=True,
            check=True,
            env=os.environ | {"SPARSESR_ISA": isa},
        )
        for model, elapsed in zip(("fast", "best"), map(float, run.stdout.split()), strict=True):
            rate = Model.load(model).weights(2).shape[1] * 540 * 960 / elapsed / 1e9
            yield Row(
                f"{model} ×2, 960×540, {isa} build (ms)",
                1e3 * elapsed,
                None,
                f"{rate:.0f} G direct multiply-adds a second",
            )


def steadiness(args):
    image, out, upscaler = _image(args, (360, 640)), np.empty((720, 1280), np.uint8), Upscaler()
    stamps = [time.perf_counter() for _ in range(301) if upscaler(image, out) is out]
    median, slow = np.percentile(np.diff(stamps), [50, 99])
    yield Row(
        "640×360 with out=: 99th percentile over median",
        slow / median,
        1.5,
        f"median {median * 1e3:.1f} ms",
        is_ceiling=True,
    )


def all_cores(args):
    cores, image = len(os.sched_getaffinity(0)), _image(args, (3000, 4000))
    one, many = (seconds(partial(Upscaler(threads=threads), image)) for threads in (1, cores))
    yield ratio(f"fast on {cores} threads, 4000×3000", many, one, 0.75 * cores, "one thread")


def training(args):
    import pytorch

    images = [_image(args, (640, 640))]
    for name in ("fast", "best"):
        # Crops are rounded up to whole vectors, and 16 fill those of every build.
        recipe = Model.load(name).recipe.changed({"descent": {"crops": 16}})
        short, long = (
            seconds(partial(sparsesr.train, images, recipe, 2, steps=steps), 0) for steps in (20, 120)
        )
        theirs = seconds(pytorch.training_step(recipe, 2))
        yield ratio(f"a step of training {name}", (long - short) / 100, theirs, 2, "PyTorch")


PARTS = [headline, other_inputs, bfloat16, interpolation, instruction_sets, steadiness, all_cores, training]
