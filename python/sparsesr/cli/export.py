"""sparsesr export"""

import argparse

from ..calibration import NOISE_KINDS
from ..export import export_onnx
from .terminal import add_overwrite, check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="fast, best, or a model trained from their recipes")
    parser.add_argument("-o", "--output", required=True, metavar="FILE.onnx")
    parser.add_argument(
        "-s", "--scale", type=int, help="one that the model holds (default: 2, or its only one)"
    )
    parser.add_argument(
        "--noise", type=float, default=0, metavar="SIGMA", help="in levels of 255 (default: 0)"
    )
    parser.add_argument("--noise-kind", choices=NOISE_KINDS, default="white")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> int:
    check_output(args.output, args.overwrite)
    export_onnx(args.model, args.output, args.scale, args.noise, args.noise_kind)
    return 0
