"""Enlarge and denoise images by sparse coding, on any CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .model import Model
from .picture import Picture
from .recipe import Recipe
from .upscaler import Upscaler, denoise, estimate_noise, upscale

if TYPE_CHECKING:
    from . import metrics, ops
    from .batch import upscale_files
    from .evaluation import evaluate
    from .export import export_onnx
    from .io import read, write
    from .training import train

__version__ = "0.4.0"
__all__ = [
    "Model",
    "Picture",
    "Recipe",
    "Upscaler",
    "denoise",
    "estimate_noise",
    "evaluate",
    "export_onnx",
    "metrics",
    "ops",
    "read",
    "train",
    "upscale",
    "upscale_files",
    "write",
]

# The array path needs NumPy alone, so the rest loads on first use.
_LATE = {
    "evaluate": "evaluation",
    "export_onnx": "export",
    "metrics": "metrics",
    "ops": "ops",
    "read": "io",
    "train": "training",
    "upscale_files": "batch",
    "write": "io",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(f"module 'sparsesr' has no attribute {name!r}")
        module = import_module(f".{_LATE[name]}", __name__)
        return module if name == _LATE[name] else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*__all__, *globals()})
