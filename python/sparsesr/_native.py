"""Loads the build of the C++ core that suits this CPU, and says how its calls are to run."""

import math
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from . import _cpu
from .checks import whole_number

__all__ = ["ISA", "Job", "Progress", "core", "job", "usable_cpus"]

Progress = Callable[[float], object]


def _instruction_set() -> str:
    supported = _cpu.instruction_sets()
    chosen = os.environ.get("SPARSESR_ISA") or supported[-1]
    if chosen not in supported:
        raise ImportError(f"SPARSESR_ISA is {chosen!r}, but this CPU runs only: {', '.join(supported)}.")
    return chosen


ISA = _instruction_set()
if TYPE_CHECKING:
    from . import _core as core
else:
    core = import_module(f"._core_{ISA}", __package__)


class Job(NamedTuple):
    threads: int
    progress: Progress | None = None


def _words(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().split()
    except OSError:
        return []


@cache
def _cgroup_quota() -> float:
    root = "/sys/fs/cgroup"
    own = next((line[3:] for line in _words("/proc/self/cgroup") if line.startswith("0::")), "").split("/")
    limits = [_words(f"{root}{'/'.join(own[: depth + 1])}/cpu.max") for depth in range(len(own))]
    limits.append(_words(f"{root}/cpu/cpu.cfs_quota_us") + _words(f"{root}/cpu/cpu.cfs_period_us"))
    quotas = [int(words[0]) / int(words[1]) for words in limits if len(words) == 2 and words[0].isdigit()]
    return min(quotas, default=math.inf)


def usable_cpus() -> int:
    """The CPUs that affinity, the cgroup's quota and OMP_NUM_THREADS leave to this process."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return math.ceil(min(count, _cgroup_quota(), (asked.isdecimal() and int(asked)) or count))


def job(threads: int | None = None, progress: Progress | None = None) -> Job:
    return Job(usable_cpus() if threads is None else whole_number("threads", threads, 1, 1024), progress)
