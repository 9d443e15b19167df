"""Memory, growth and stopping, each in a process of its own. Linux only."""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from data import mosaic
from interfaces import run
from timing import Row

PRELUDE = """
import re, sys, time, numpy as np, sparsesr
def megabytes(name): return int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
"""
ARRAY = """
side, model = int(sys.argv[1]), sys.argv[2]
image = np.resize(np.random.default_rng(0).integers(100, 130, 1_000_003, "u1"), (side, side))
out = np.ones((2 * side, 2 * side), "u1")
before, start = megabytes("VmRSS"), time.perf_counter()
sparsesr.upscale(image, 2, model=model, out=out, threads=2)
print(megabytes("VmHWM") - before, time.perf_counter() - start)
"""
FILE = """
assert sparsesr.upscale_files(sys.argv[1], sys.argv[2], sparsesr.Upscaler(threads=2))[0].status == "done"
print(megabytes("VmHWM"))
"""
CALLS = """
image = np.random.default_rng(0).random((24, 24))
for count in (1000, 10_000):
    for index in range(count): sparsesr.upscale(image[index % 7 :], threads=2)
    print(megabytes("VmRSS"))
"""
INTERRUPTED = """
image = np.random.default_rng(0).random((3000, 3000), "f4")
print(flush=True)
try:
    while True: {}
except KeyboardInterrupt: print(time.time())
"""
LONG_CALLS = {
    "best": "sparsesr.upscale(image, model='best')",
    "nlm-tv": "sparsesr.upscale(image, model='nlm-tv', noise=10)",
    "ksvd": "sparsesr.ops.ksvd(image.reshape(-1, 30), 1024)",
    "training best": "sparsesr.train([image[:500, :500]], 'best')",
    "training nlm-tv": "sparsesr.train([image[:1000, :1000]], 'nlm-tv')",
}


def _python(code, *arguments):
    return list(map(float, run(sys.executable, "-c", PRELUDE + code, *arguments).split()))


def arrays(args):
    (_, short), (memory, long) = (_python(ARRAY, side, "fast") for side in (2500, 10_000))
    yield Row(
        "fast, 100 megapixels, two threads: working memory (MB)",
        memory,
        100,
        f"{long:.1f} s",
        is_ceiling=True,
    )
    yield Row("its time a pixel over that of 6 megapixels", long / short / 16, 1.2, is_ceiling=True)
    for model in ("best", "nlm-tv", "edge"):
        yield Row(
            f"{model}, 2.6 megapixels: working memory (MB)",
            _python(ARRAY, 1600, model)[0],
            100,
            is_ceiling=True,
        )
    first, last = _python(CALLS)
    yield Row("growth over 10,000 calls (MB)", last - first, 1, is_ceiling=True)


def streaming(args):
    tile = mosaic(args.data, 512, 512)
    files = {
        "20,000 × 20,000 tiled TIFF": (
            (tile for _ in range(40 * 40)),
            {"shape": (20_000, 20_000), "dtype": "u1", "tile": (512, 512)},
        ),
        "2,000 pages of 256×256, 16-bit": (
            (tile[:256, :256] * np.uint16(16) for _ in range(2000)),
            {"shape": (2000, 256, 256), "dtype": "u2"},
        ),
    }
    for name, (parts, options) in files.items():
        with tempfile.TemporaryDirectory() as scratch:
            tifffile.imwrite(Path(scratch, "a.tif"), parts, **options)
            start = time.perf_counter()
            (memory,) = _python(FILE, Path(scratch, "a.tif"), Path(scratch, "b.tif"))
            yield Row(
                f"{name}, two threads: peak memory (MB)",
                memory,
                1000,
                f"{time.perf_counter() - start:.0f} s",
                is_ceiling=True,
            )


def stopping(args):
    for name, call in LONG_CALLS.items():
        code = PRELUDE + INTERRUPTED.format(call)
        delays = []
        for wait in (0.5, 1.3, 2.4):
            with subprocess.Popen(
                [sys.executable, "-c", code],
                stdout=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                process.stdout.readline()
                time.sleep(wait)
                sent = time.time()
                process.send_signal(signal.SIGINT)
                delays.append(float(process.stdout.readline()) - sent)
        yield Row(f"Ctrl-C stops {name} within (s)", max(delays), 0.2, is_ceiling=True)


PARTS = [arrays, streaming, stopping]
