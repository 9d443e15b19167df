"""The installed command's start and end. It lies outside `sparsesr` so that it runs before NumPy loads."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn


def script() -> NoReturn:
    """BLAS's threads, and collecting and tearing down modules, would cost more than a small image."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    from sparsesr.cli import main

    gc.freeze()
    gc.enable()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    status = main()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # main() has reported it
            stream.flush()
    os._exit(status)
