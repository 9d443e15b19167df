"""Timing, and the rows that the benchmarks report."""

import time
from typing import NamedTuple


def seconds(work, budget=1.0):
    """The best of repeated runs: at least two, and as many as fit in the budget."""
    times, start = [], time.perf_counter()
    while len(times) < 2 or time.perf_counter() - start < budget:
        before = time.perf_counter()
        work()
        times.append(time.perf_counter() - before)
    return min(times)


class Row(NamedTuple):
    what: str
    figure: float
    #: None where there is no target.
    target: float | None = None
    details: str = ""
    is_ceiling: bool = False

    @property
    def is_met(self):
        return self.target is None or (
            self.figure <= self.target if self.is_ceiling else self.figure >= self.target
        )

    def __str__(self):
        target = "" if self.target is None else f"{'≤' if self.is_ceiling else '≥'} {self.target:g}"
        target += "" if self.is_met else " **missed**"
        return f"| {self.what} | {self.figure:.2f} | {target} | {self.details} |"


def ratio(what, ours, theirs, target, peer, remark=""):
    details = f"{ours * 1e3:.4g} ms; {peer} {theirs * 1e3:.4g} ms"
    return Row(what, theirs / ours, target, f"{details}; {remark}" if remark else details)
