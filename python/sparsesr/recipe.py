"""Recipes: which stages a model runs, and every setting of them. Noise levels are in steps of 255."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NoReturn, TypeVar, dataclass_transform

from .checks import blur_kernel, number, one_of, whole_number

T = TypeVar("T")
Check = Callable[[str, Any], Any]


def _setting(default: T, check: Check) -> T:
    return dataclasses.field(default=default, metadata={"check": check})


def _whole(default: int, low: int, high: int, multiple: int = 1, odd: bool = False) -> int:
    def check(name: str, value: object) -> int:
        whole = whole_number(name, value, low, high)
        if whole % multiple or (odd and whole % 2 == 0):
            raise ValueError(f"{name} must be {'odd' if odd else f'a multiple of {multiple}'}, not {whole}.")
        return whole

    return _setting(default, check)


def _real(default: float, low: float, high: float) -> float:
    return _setting(default, lambda name, value: number(name, value, low, high))


def _choice(default: str, *others: str) -> str:
    return _setting(default, lambda name, value: one_of(name, value, (default, *others)))


def _of_type(default: T, description: str) -> T:
    def check(name: str, value: object) -> object:
        if type(value) is not type(default):
            raise ValueError(f"{name} must be {description}, not {value!r}.")
        return value

    return _setting(default, check)


def _list(default: tuple[T, ...], each: Check, least: int = 1, rising: bool = False) -> tuple[T, ...]:
    def check(name: str, value: object) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or not least <= len(value) <= 8:
            raise ValueError(f"{name} must be a list of {least} to 8 values, not {value!r}.")
        items = tuple(each(f"each of {name}", item) for item in value)
        if rising and sorted(set(items)) != list(items):
            raise ValueError(f"{name} must be in rising order, not {list(value)}.")
        return items

    return _setting(default, check)


def _sigmas(*default: float, lowest: float = 0.5, least: int = 0) -> tuple[float, ...]:
    return _list(default, lambda name, value: number(name, value, lowest, 128), least, rising=True)


def _shares(*default: float) -> tuple[float, ...]:
    return _list(default, lambda name, value: number(name, value, 0, 1000))


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Table:
    """A frozen dataclass. `dataclass` would compile these methods anew for each table, on every start."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, init=False, eq=False, repr=False)

    def __init__(self, **settings: Any) -> None:
        for field in dataclasses.fields(self):
            vars(self)[field.name] = settings.pop(field.name, field.default)
        if settings:
            raise TypeError(f"{type(self).__name__} has no setting {min(settings)!r}.")

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise dataclasses.FrozenInstanceError(f"{name!r} cannot be set. Use Recipe.changed.")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


class Nlm(_Table):
    """Non-local means, with σr² = strength · σ^power."""

    patch: int = _whole(3, 1, 15, odd=True)
    search: int = _whole(21, 1, 65, odd=True)
    strength: float = _real(3.3, 0.01, 1000)
    power: float = _real(2.0, 1, 2)
    geometric: float = _real(0.0, 0, 100)


class Tv(_Table):
    """Total variation, with λ = max(weight, per_sigma · σ) on a range of 0..1."""

    weight: float = _real(0.0006, 1e-6, 10)
    per_sigma: float = _real(0.2, 0, 100)
    iterations: int = _whole(4, 1, 1000)


class Patches(_Table):
    """Detail from coupled dictionaries. `size` and `step` are in input pixels."""

    features: str = _choice("input", "base")
    size: int = _whole(5, 2, 12)
    step: int = _whole(1, 1, 12)
    components: int = _whole(0, 0, 512)
    classifier: str = _choice("none", "direction", "edge")
    directions: int = _whole(12, 2, 36)
    edge_threshold: float = _real(0.02, 0, 1)
    atoms: int = _whole(512, 2, 4096)
    coder: str = _choice("lasso", "omp")
    alpha: float = _real(0.15, 1e-3, 1)
    sparsity: int = _whole(3, 1, 32)
    flat: float = _real(0.002, 0, 1)
    levels: tuple[float, ...] = _sigmas(0.0, lowest=0, least=1)

    @property
    def classes(self) -> int:
        return {"none": 1, "direction": self.directions, "edge": 5}[self.classifier]

    def feature_length(self, scale: int) -> int:
        return 4 * (self.size * (scale if self.features == "base" else 1)) ** 2

    def atom_length(self, scale: int) -> int:
        return min(self.components or self.feature_length(scale), self.feature_length(scale))


class Dictionaries(_Table):
    """How coupled dictionaries are trained."""

    pairs: int = _whole(50_000, 10, 1_000_000)
    iterations: int = _whole(40, 1, 1000)
    joint: bool = _of_type(True, "true or false")
    refits: int = _whole(3, 0, 20)
    ridge: float = _real(0.3, 1e-6, 1e6)
    classify: str = _choice("base", "truth")


class Unrolled(_Table):
    """Detail from an unrolled convolutional coder, and the noise levels at which it keeps weights."""

    features: int = _whole(8, 4, 64, multiple=4)
    codes: int = _whole(16, 4, 128, multiple=4)
    steps: int = _whole(6, 1, 24)
    white: tuple[float, ...] = _sigmas(5.0, 15.0, 50.0)
    camera: tuple[float, ...] = _sigmas(4.0, 16.0)
    jpeg: tuple[float, ...] = _sigmas(4.0, 10.0)

    @property
    def sets(self) -> int:
        return 1 + len(self.white) + len(self.camera) + len(self.jpeg)


class Descent(_Table):
    """How an unrolled coder is trained."""

    steps: int = _whole(20_000, 1, 10_000_000)
    crops: int = _whole(8, 1, 1024)
    side: int = _whole(32, 8, 128, multiple=4)
    rate: float = _real(0.004, 1e-7, 0.05)
    decay: float = _real(8.0, 0, 100)
    sharing: float = _real(0.75, 0, 1)
    noise_mix: tuple[float, ...] = _shares(0.46, 0.36, 0.11, 0.07)
    blurs: tuple[str | float, ...] = _list(("bicubic", "area", "lanczos"), blur_kernel)
    blur_mix: tuple[float, ...] = _shares(0.8, 0.15, 0.05)
    drawings: float = _real(0.06, 0, 1)
    stripes: float = _real(0.0, 0, 1)
    soft: float = _real(0.0, 0, 1)
    caution: float = _real(0.0, 0, 100)


class Constraint(_Table):
    """The global constraint, with c = weight + per_variance · σ² on a range of 0..1."""

    weight: float = _real(1e-4, 1e-6, 1e6)
    per_variance: float = _real(8000.0, 0, 1e6)


class Recipe(_Table):
    """The stages denoise → base → detail → constraint. A stage that is not run ignores its table."""

    name: str = _of_type("custom", "text")
    scales: tuple[int, ...] = _list((2,), lambda name, value: whole_number(name, value, 1, 8), rising=True)
    denoise: str = _choice("none", "nlm")
    base: str = _choice("bicubic", "bilinear", "nearest", "tv", "means")
    detail: str = _choice("none", "patches", "unrolled")
    constrain: bool = _of_type(False, "true or false")
    blur: str | float = _setting("bicubic", blur_kernel)
    nlm: Nlm = Nlm()
    tv: Tv = Tv()
    patches: Patches = Patches()
    dictionaries: Dictionaries = Dictionaries()
    unrolled: Unrolled = Unrolled()
    descent: Descent = Descent()
    constraint: Constraint = Constraint()

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        """A copy with some settings replaced, as a TOML file nests them, and all of them checked."""
        recipe: Recipe = _changed(self, settings, "")
        patches, descent = recipe.patches, recipe.descent
        rules = {
            "patches.step must not exceed patches.size": patches.step <= patches.size,
            "the dictionaries are too large: lower patches.atoms": patches.classes * patches.atoms**2
            <= 1 << 27,
            "the patches are too large: lower patches.size": patches.feature_length(recipe.scales[-1])
            <= 4096,
            "patches need scales of 2 or more": recipe.detail != "patches" or recipe.scales[0] > 1,
            "base 'means' needs detail 'patches'": recipe.base != "means" or recipe.detail == "patches",
            "detail 'unrolled' needs base 'bicubic' and denoise 'none'": recipe.detail != "unrolled"
            or (recipe.base, recipe.denoise) == ("bicubic", "none"),
            "dictionaries.joint = false needs dictionaries.refits above 0": recipe.dictionaries.joint
            or recipe.dictionaries.refits > 0,
            "descent.noise_mix needs 4 shares (clean, white, camera, jpeg), not all 0": len(descent.noise_mix)
            == 4
            and any(descent.noise_mix),
            "descent.blur_mix needs a share for each of descent.blurs, not all 0": len(descent.blur_mix)
            == len(descent.blurs)
            and any(descent.blur_mix),
        }
        for message, holds in rules.items():
            if not holds:
                raise ValueError(f"{message}.")
        return recipe

    @property
    def handles_noise(self) -> bool:
        return self.denoise != "none" or self.detail == "unrolled"


def _changed(table: Any, settings: object, prefix: str) -> Any:
    if not isinstance(settings, Mapping):
        raise ValueError(f"{prefix[:-1] or 'the recipe'} must be a table of settings, not {settings!r}.")
    fields = {field.name: field for field in dataclasses.fields(table)}
    for key in sorted(settings.keys() - fields.keys(), key=str):
        from difflib import get_close_matches

        close = get_close_matches(str(key), fields, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The settings there are: {', '.join(fields)}."
        raise ValueError(f"{prefix + str(key)!r} is not a setting. {hint}")
    values = {}
    for key, field in fields.items():
        old = getattr(table, key)
        if "check" in field.metadata:
            values[key] = field.metadata["check"](prefix + key, settings.get(key, old))
        else:
            values[key] = _changed(old, settings.get(key, {}), f"{prefix}{key}.")
    return type(table)(**values)
