"""The command on one file and on folders, and the cost of starting up."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from data import mosaic
from PIL import Image
from timing import Row, ratio, seconds

LOOP = """
import sys, pathlib, cv2
cv2.setNumThreads(1)
network = cv2.dnn_superres.DnnSuperResImpl_create()
network.readModel(sys.argv[1]); network.setModel("fsrcnn", 2)
for path in pathlib.Path(sys.argv[2]).iterdir():
    cv2.imwrite(f"{sys.argv[3]}/{path.name}", network.upsample(cv2.imread(str(path))))
"""
FIRST_CALL = """
import time, numpy
clock = time.perf_counter
image = numpy.random.default_rng(0).integers(0, 255, (64, 64), "u1")
a = clock(); import sparsesr
b = clock(); sparsesr.upscale(image)
c = clock(); sparsesr.upscale(image)
print(b - a, (c - b) - (clock() - c))
"""


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def upscale(*arguments):
    return run(shutil.which("sparsesr"), "upscale", "--overwrite", *arguments)


def folders(args):
    pixels = mosaic(args.data, 4 * 480, 4 * 640, "RGB")
    for extension, target in (("jpg", 4), ("png", 3)):
        with tempfile.TemporaryDirectory() as scratch:
            source, ours, theirs = (Path(scratch, name) for name in ("in", "ours", "theirs"))
            source.mkdir(), theirs.mkdir()
            for index in range(16):
                y, x = index // 4 * 480, index % 4 * 640
                Image.fromarray(pixels[y : y + 480, x : x + 640]).save(
                    source / f"{index}.{extension}", quality=90
                )
            own = seconds(partial(upscale, source, "-o", ours))
            peer = seconds(
                partial(run, sys.executable, "-c", LOOP, args.peers / "FSRCNN_x2.pb", source, theirs)
            )
            yield ratio(
                f"a folder of 16 .{extension}, 640×480 RGB", own, peer, target, "a loop over dnn_superres"
            )
            own, peer = (sum(path.stat().st_size for path in folder.iterdir()) for folder in (ours, theirs))
            yield Row(
                f"our .{extension} files' size over the loop's",
                own / peer,
                1 if extension == "png" else None,
                is_ceiling=True,
            )


def starting(args):
    bare = seconds(partial(run, sys.executable, "-c", "import numpy, PIL.Image"), 2)
    with tempfile.TemporaryDirectory() as scratch:
        for extension in ("png", "jpg", "tif"):
            Image.fromarray(mosaic(args.data, 64, 64, "RGB")).save(path := Path(scratch, f"a.{extension}"))
            extra = 1e3 * (seconds(partial(upscale, path), 2) - bare)
            yield Row(
                f"the command on a 64×64 .{extension}, beyond importing NumPy and Pillow (ms)",
                extra,
                60,
                is_ceiling=True,
            )
    importing, first = zip(
        *(map(float, run(sys.executable, "-c", FIRST_CALL).split()) for _ in range(7)), strict=True
    )
    yield Row("import sparsesr, beyond NumPy (ms)", 1e3 * min(importing), 30, is_ceiling=True)
    yield Row("the first call, beyond later ones (ms)", 1e3 * min(first), 20, is_ceiling=True)


PARTS = [folders, starting]
