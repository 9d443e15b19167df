"""The `sparsesr` command. Each subcommand's module is loaded only when it runs."""

import argparse
import logging
import os
import re
import sys
import warnings
from importlib import import_module
from typing import NoReturn

from .. import __version__
from ..messages import describe_error, printable

COMMANDS = {
    "upscale": "Enlarge images.",
    "denoise": "Take the noise out of images.",
    "train": "Train or fine-tune a model on your images.",
    "evaluate": "Score models on your images.",
    "export": "Write a model as ONNX.",
    "info": "Describe a model, or this installation.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}. See {self.prog} --help.\n")


def _parse_intermixed(parser: _Parser, arguments: list[str]) -> argparse.Namespace:
    """For inputs between options. This parser is slower, and drops "--", so names after it get a folder."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    names = [os.path.join(os.curdir, name) if re.match("-.", name) else name for name in arguments[end + 1 :]]
    return parser.parse_intermixed_args(arguments[:end] + names)


def _run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        parser = _Parser(prog="sparsesr", description="Enlarge and denoise images by sparse coding.")
        parser.add_argument("--version", action="version", version=f"sparsesr {__version__}")
        commands = parser.add_subparsers(required=True, metavar="COMMAND")
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        parser.parse_args(arguments)
    command = import_module(f".{arguments[0]}", __package__)
    parser = _Parser(prog=f"sparsesr {arguments[0]}", description=COMMANDS[arguments[0]])
    command.add_arguments(parser)
    options, left_over = parser.parse_known_args(arguments[1:])
    if left_over:
        options = _parse_intermixed(parser, arguments[1:])
    return int(command.run(options))


def main(arguments: list[str] | None = None) -> int:
    # Decoders log what they then raise, and one line about it is enough.
    logging.lastResort = logging.NullHandler()
    warnings.filterwarnings("ignore", module="PIL|tifffile")
    try:
        status = _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        print(f"sparsesr: {describe_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sparsesr: stopped.", file=sys.stderr)
        return 130
