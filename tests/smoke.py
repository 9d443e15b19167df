"""A quick check of an installed wheel, with no test dependencies."""

import tempfile
from pathlib import Path

import numpy as np

import sparsesr
from sparsesr._native import ISA
from sparsesr.cli import main

truth = np.uint8(60 + 120 * (np.hypot(*np.indices((72, 72))) % 17 < 8))
low = np.uint8(sparsesr.ops.camera(truth, 2).round())
baseline = sparsesr.metrics.psnr(sparsesr.upscale(low, model="bicubic"), truth)
for name in ("fast", "best", "nlm-tv", "edge", "zeyde", "yang"):
    assert (
        sparsesr.metrics.psnr(sparsesr.upscale(low, 2, model=name, noise=0, threads=2), truth) > baseline
    ), name
with tempfile.TemporaryDirectory() as folder:
    sparsesr.write(Path(folder, "in.png"), low)
    assert main(["upscale", "-q", str(Path(folder, "in.png")), "-f", "tif"]) == 0
    assert np.array_equal(sparsesr.read(Path(folder, "in_x2.tif")), sparsesr.upscale(low))
print(f"sparsesr {sparsesr.__version__} works, with the {ISA} build")
