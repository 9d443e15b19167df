"""What the commands share: common options, the progress bar and the guard on outputs."""

import argparse
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from .._native import Progress


def word_or_number(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--threads", type=int, metavar="N", help="threads to use (default: all usable CPUs)"
    )


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace outputs that exist")


def check_output(path: str | None, overwrite: bool) -> None:
    """Fails now, not after the work."""
    if path is None:
        return
    if os.path.isdir(path):
        raise ValueError(f"{path}: this is a folder. Name a file.")
    if os.path.lexists(path) and not overwrite:
        raise ValueError(f"{path}: the file exists. Add --overwrite to replace it.")
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)


def say(line: str, stream: TextIO) -> None:
    """Prints a line without tearing a progress bar."""
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(line, stream)
    else:
        print(line, file=stream)
    stream.flush()


@contextmanager
def progress_bar(label: str, in_logs: bool = False) -> Iterator[Progress]:
    """A bar on a terminal, once the work has lasted a moment. `in_logs` prints each tenth elsewhere."""
    start, is_terminal = time.monotonic(), sys.stderr.isatty()
    bar: Any = None
    tenths = 0

    def show(share: float) -> None:
        nonlocal bar, tenths
        if is_terminal and time.monotonic() - start > 0.3:
            if bar is None:
                from tqdm import tqdm

                layout = "{l_bar}{bar}| {elapsed}<{remaining}"
                bar = stack.enter_context(
                    tqdm(total=1, initial=share, desc=label, leave=False, bar_format=layout, miniters=0)
                )
            bar.update(max(share - bar.n, 0))
        elif in_logs and not is_terminal and int(share * 10) > tenths:
            tenths = int(share * 10)
            print(
                f"{label}: {10 * tenths}% after {time.monotonic() - start:.0f} s", file=sys.stderr, flush=True
            )

    with ExitStack() as stack:
        yield show
