"""One file, from its input to its output."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple

from .._native import Job, Progress
from ..atomic import atomic_write, remove_part
from ..io import Encoding, about, decode, encode
from ..io.formats import check_holds, extension_of, format_named, natural_format
from ..messages import describe_error, printable
from ..streaming import UpscaledPixels, upscale_lazily
from ..upscaler import Upscaler
from .budget import Budget
from .naming import STANDARD_STREAM, Task
from .stamp import bears, stamp_of

#: Colour, with the copies that codecs make.
_BYTES_A_PIXEL = 10


class FileResult(NamedTuple):
    input: str
    output: str
    #: "done", "skipped" (this very result was already there) or "failed".
    status: str
    error: str | None = None
    #: The σ that was used, in the image's own units, and its kind.
    noise: float | tuple[float, ...] | None = None
    noise_kind: str | None = None
    seconds: float = 0.0


class Batch(NamedTuple):
    """What all files of a run share."""

    upscaler: Upscaler
    format: str | None
    quality: int | None
    overwrite: bool
    max_pixels: int
    settings: bytes
    #: The (device, inode) of every input.
    inputs: frozenset[tuple[int, int] | None]
    budget: Budget
    #: How many threads a file may take just now.
    threads: Callable[[], int]


def identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


@contextmanager
def _spool(source: BinaryIO | None = None, target: BinaryIO | None = None) -> Iterator[BinaryIO]:
    """Pipes cannot seek, so a temporary file stands in for them."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder, open(os.path.join(folder, "image"), "x+b") as file:
        if source:
            shutil.copyfileobj(source, file)
        yield file
        if target:
            file.seek(0)
            shutil.copyfileobj(file, target)
            target.flush()


def _is_done(task: Task, batch: Batch, stamp: str) -> bool:
    if task.target == STANDARD_STREAM or not os.path.lexists(task.target):
        return False
    is_input = (found := identity(task.target)) and found in batch.inputs
    if batch.overwrite and not is_input:
        return False
    if not bears(task.target, stamp):
        if is_input:
            raise ValueError(
                f"its output {task.target} is an input, and inputs are never overwritten. Name another output"
            )
        raise ValueError(
            f"{task.target} exists, and was not made from this input with these settings. "
            "Add --overwrite to replace it"
        )
    remove_part(task.target)
    return True


def _convert(task: Task, batch: Batch, source: BinaryIO, progress: Progress) -> FileResult:
    stamp = stamp_of(source, batch.settings)
    if _is_done(task, batch, stamp):
        return FileResult(task.source, task.target, "skipped")
    done = total = 0.0

    def job_for(size: float) -> Job:
        nonlocal done
        start, done = done, done + size
        progress(start / total)
        return Job(batch.threads(), lambda share: progress((start + share * size) / total))

    with batch.budget.account() as reserve:

        def admit(height: int, width: int, pages: int) -> None:
            pixels = height * width + math.prod(
                batch.upscaler.size or batch.upscaler.output_size((height, width))
            )
            reserve(_BYTES_A_PIXEL * pages * pixels)

        pictures = [
            upscale_lazily(batch.upscaler, picture, job_for)
            for picture in decode(source, batch.max_pixels, admit)
        ]
        total = sum(picture.pixels.nbytes for picture in pictures)
        is_piped = task.target == STANDARD_STREAM
        name = batch.format if is_piped else extension_of(task.target)
        row = format_named(name) if name else natural_format(pictures)
        check_holds(row, pictures)
        first = pictures[0].pixels
        assert isinstance(first, UpscaledPixels)
        noise, kind = first.calibration.reported_noise(), first.calibration.reported_kind()
        if not is_piped:
            os.makedirs(os.path.dirname(task.target) or ".", exist_ok=True)
        with _spool(target=sys.stdout.buffer) if is_piped else atomic_write(task.target) as file:
            encode(file, pictures, Encoding(row, batch.quality, stamp, batch.threads()))
            _is_done(task, batch, stamp)  # another file may have taken the name meanwhile
    return FileResult(task.source, task.target, "done", None, noise, kind)


def convert(task: Task, batch: Batch, progress: Progress) -> FileResult:
    """A fault of the file becomes a failed result; only a stop comes out as an exception."""
    if task.is_earlier_result:
        return FileResult(task.source, task.source, "skipped")
    start = time.perf_counter()
    try:
        with (
            about(task.source),
            open(
                sys.stdin.fileno() if task.source == STANDARD_STREAM else task.source,
                "rb",
                closefd=task.source != STANDARD_STREAM,
            ) as file,
        ):
            if file.seekable() and task.source != STANDARD_STREAM:
                result = _convert(task, batch, file, progress)
            else:
                with _spool(source=file) as copy:
                    result = _convert(task, batch, copy, progress)
    except Exception as error:  # whatever one file does to a codec, the rest go on
        message, name = describe_error(error), printable(task.source)
        result = FileResult(
            task.source, task.target, "failed", message if message.startswith(name) else f"{name}: {message}"
        )
    return result._replace(seconds=time.perf_counter() - start)
