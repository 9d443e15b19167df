"""sparsesr denoise"""

import argparse

from .upscale import add_common_arguments, run

__all__ = ["add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    parser.set_defaults(scale=1, size=None)
