"""Errors and users' text as one harmless line."""

import os


def printable(text: str) -> str:
    """Control characters in a file's name must not reach a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe_error(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return printable(f"{os.fsdecode(error.filename)}: {error.strerror}.")
    if isinstance(error, MemoryError):
        return "there is not enough memory. TIFF to TIFF needs the least."
    return printable(str(error))
