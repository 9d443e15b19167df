"""TIFF, through tifffile: read and written a band of rows at a time."""

from .reader import read
from .writer import write

__all__ = ["read", "write"]
