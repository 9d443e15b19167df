"""Checks of users' arguments, with messages that name the argument."""

import math
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real


def whole_number(name: str, value: object, low: float, high: float) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(value)


def number(name: str, value: object, low: float = 0, high: float = math.inf) -> float:
    with suppress(OverflowError):
        real = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
        if low <= real <= high and math.isfinite(real):
            return real
    limits = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
    raise ValueError(f"{name} must be a number {limits}, not {value!r}.")


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def blur_kernel(name: str, value: object) -> str | float:
    """A camera blur: a kernel's name, or a Gaussian's width in pixels of the larger image."""
    if isinstance(value, str):
        return one_of(f"{name}, if not a Gaussian's width,", value, ("bicubic", "lanczos", "area", "none"))
    return number(name, value, 0.1, 16)
