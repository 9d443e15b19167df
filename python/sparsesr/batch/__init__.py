"""Many files, side by side."""

import threading
from collections.abc import Callable, Iterable

from .._native import Progress, job
from ..checks import whole_number
from ..files import PathLike
from ..io import MAX_PIXELS
from ..upscaler import Upscaler
from .budget import Budget
from .convert import Batch, FileResult, convert, identity
from .naming import plan_tasks
from .stamp import settings_digest

__all__ = ["FileResult", "upscale_files"]

_MEMORY_BUDGET = 2 << 30


class _Stop(BaseException):
    """Unwinds a file's work without counting as its failure."""


def _run_side_by_side(
    work: Callable[[int, Progress], FileResult],
    count: int,
    workers: int,
    progress: Progress,
    on_result: Callable[[FileResult], object],
) -> list[FileResult]:
    """The callbacks run on the caller's thread, so that Ctrl-C and their exceptions stop the workers."""
    import queue

    pending, finished = iter(range(count)), queue.SimpleQueue[tuple[int, FileResult]]()
    shares, stop = [0.0] * workers, threading.Event()

    def serve(worker: int) -> None:
        def note(share: float) -> None:
            if stop.is_set():
                raise _Stop
            shares[worker] = share

        try:
            for index in pending:
                note(0)
                result = work(index, note)
                shares[worker] = 0
                finished.put((index, result))
        except _Stop:
            pass

    threads = [threading.Thread(target=serve, args=(worker,)) for worker in range(workers)]
    results: dict[int, FileResult] = {}
    try:
        for thread in threads:
            thread.start()
        while len(results) < count:
            try:
                index, results[index] = finished.get(timeout=0.05)
                on_result(results[index])
            except queue.Empty:
                pass
            progress(min((len(results) + sum(shares)) / count, 1))
    finally:
        stop.set()
        for thread in threads:
            if thread.ident:
                thread.join()
    return [results[index] for index in range(count)]


def upscale_files(
    paths: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    upscaler: Upscaler | None = None,
    *,
    format: str | None = None,
    quality: int | None = None,
    recursive: bool = False,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
    progress: Progress | None = None,
    on_result: Callable[[FileResult], object] | None = None,
) -> list[FileResult]:
    """Runs an `Upscaler` on files, folders and patterns, and returns a `FileResult` for each image.

    `output` is a folder, or a file for one image; without it, results go beside their inputs. A bad file
    is reported in its result, and the rest go on. Calling again finishes an interrupted run.
    """
    upscaler = upscaler or Upscaler()
    if quality is not None:
        whole_number("quality", quality, 1, 100)
    whole_number("max_pixels", max_pixels, 1, 1 << 62)
    tasks = plan_tasks(paths, output, upscaler, format, recursive)
    threads = job(upscaler.threads).threads
    inputs = frozenset(identity(task.source) for task in tasks)
    budget = Budget(_MEMORY_BUDGET)
    batch = Batch(
        upscaler,
        format,
        quality,
        overwrite,
        max_pixels,
        settings_digest(upscaler, quality),
        inputs,
        budget,
        lambda: max(1, threads // max(budget.holders, 1)),
    )
    return _run_side_by_side(
        lambda index, note: convert(tasks[index], batch, note),
        len(tasks),
        min(threads, len(tasks)),
        progress or (lambda _: None),
        on_result or (lambda _: None),
    )
