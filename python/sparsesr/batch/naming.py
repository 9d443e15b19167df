"""Which output each input gets."""

import os
import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from ..files import Found, PathLike, as_paths, find_images
from ..io import about
from ..io.formats import EXTENSIONS, extension_of, format_named
from ..upscaler import Upscaler
from .stamp import PREFIX, bears

STANDARD_STREAM = "-"


class Task(NamedTuple):
    source: str
    target: str
    #: The source is what another task made in an earlier run, and a pattern has found it again.
    is_earlier_result: bool = False


def _suffix(upscaler: Upscaler) -> str:
    if upscaler.size:
        return f"_{upscaler.size[1]}x{upscaler.size[0]}"
    return "_denoised" if upscaler.scale == 1 else f"_x{upscaler.scale:g}"


def _extension(path: str, format: str | None) -> str:
    if format:
        return "." + format.lower().lstrip(".")
    row = EXTENSIONS.get(extension_of(path))
    return (
        ".pgm" if extension_of(path) == ".pbm" else os.path.splitext(path)[1] if row and row.types else ".png"
    )


def _is_beside(path: str, other: str) -> bool:
    return os.path.realpath(os.path.dirname(path)) == os.path.realpath(os.path.dirname(other))


def _target(item: Found, folder: str | None, suffix: str, format: str | None) -> str:
    path = item.path if folder is None else os.path.join(folder, item.relative)
    stem = os.path.splitext(path)[0] if extension_of(path) in EXTENSIONS else path
    return stem + suffix * _is_beside(path, item.path) + _extension(item.path, format)


def _made_distinct(tasks: list[Task]) -> list[Task]:
    """Of inputs that map to one name, the one with that extension keeps it. Some disks ignore case."""
    owners: dict[str, Task] = {}
    for task in sorted(tasks, key=lambda task: extension_of(task.source) != extension_of(task.target)):
        owners.setdefault(task.target.casefold(), task)
    distinct: list[Task] = []
    numbers: dict[str, count[int]] = {}
    for task in tasks:
        if owners[task.target.casefold()] is not task:
            stem, extension = os.path.splitext(task.target)
            stem += "_" + (extension_of(task.source)[1:] or "file")
            names = (
                f"{stem}{f'_{n}' if n > 1 else ''}{extension}" for n in numbers.setdefault(stem, count(1))
            )
            task = Task(task.source, next(name for name in names if name.casefold() not in owners))
            owners[task.target.casefold()] = task
        distinct.append(task)
    return distinct


def _is_inside(path: str, folder: str) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def _is_old_output(item: Found, target: str, stems: set[str]) -> bool:
    """Where results go beside their inputs, a folder holds those of earlier runs, at any settings."""
    made = re.fullmatch(r"(.*)_(x[\d.]+|\d+x\d+|denoised)(_\w+)?\.\w+", os.path.abspath(item.path), re.DOTALL)
    if item.is_named or made is None or made[1] not in stems:
        return False
    return _is_beside(item.path, target) and bears(item.path, PREFIX)


def _names_a_file(output: str, sources: list[str]) -> bool:
    if output == STANDARD_STREAM:
        return True
    if os.path.isdir(output) or output.endswith(("/", os.sep)):
        return False
    is_one_file = len(sources) == 1 and os.path.isfile(sources[0])
    return (
        extension_of(output) in EXTENSIONS
        or os.path.exists(output)
        or (is_one_file and bool(extension_of(output)))
    )


def _single_task(found: list[Found], output: str, format: str | None) -> Task:
    with about(output):
        if len(found) != 1:
            raise ValueError(f"one output cannot hold {len(found)} images. Name a folder")
        if output != STANDARD_STREAM:
            row = format_named(extension_of(output))
            if format and format_named(format) != row:
                raise ValueError(f"its extension does not agree with the format {format}")
    return Task(found[0].path, output)


def plan_tasks(
    paths: PathLike | Iterable[PathLike],
    output: PathLike | None,
    upscaler: Upscaler,
    format: str | None,
    recursive: bool,
) -> list[Task]:
    sources = as_paths(paths)
    found = find_images(sources, recursive)
    if format:
        format_named(format)
    if not found:
        raise ValueError(
            f"{', '.join(sources)}: no images were found{'' if recursive else '. Add -r for subfolders'}."
        )
    target = (
        os.fspath(output) if output is not None else STANDARD_STREAM if STANDARD_STREAM in sources else None
    )
    if target is not None and _names_a_file(target, sources):
        return [_single_task(found, target, format)]
    if STANDARD_STREAM in sources:
        raise ValueError("standard input has no name, so it needs an output file, not a folder.")
    if target is not None and any(os.path.isdir(source) and _is_inside(target, source) for source in sources):
        # An output folder inside an input folder holds the results of an earlier run.
        found = [item for item in found if item.is_named or not _is_inside(item.path, target)]
    paths_of = {item: _target(item, target, _suffix(upscaler), format) for item in found}
    stems = {os.path.splitext(os.path.abspath(item.path))[0] for item in found} | {
        os.path.abspath(item.path) for item in found
    }
    tasks = _made_distinct(
        [Task(item.path, path) for item, path in paths_of.items() if not _is_old_output(item, path, stems)]
    )
    targets = {os.path.abspath(task.target) for task in tasks}
    return [
        task._replace(
            is_earlier_result=os.path.abspath(task.source) in targets and bears(task.source, PREFIX)
        )
        for task in tasks
    ]
