"""sparsesr train"""

import argparse
import os

from ..recipes import BUILT_IN
from ..training import train
from .terminal import add_overwrite, add_threads, check_output, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    recipes = ", ".join(list(BUILT_IN)[:-3])
    parser.add_argument(
        "images", nargs="+", metavar="IMAGES", help="sharp, clean images: files, folders or patterns"
    )
    parser.add_argument("-o", "--output", required=True, metavar="MODEL.npz")
    parser.add_argument("--recipe", metavar="NAME|FILE.toml", help=f"{recipes} (default: fast)")
    parser.add_argument(
        "-s",
        "--scale",
        type=int,
        action="append",
        metavar="N",
        help="may be repeated (default: the recipe's)",
    )
    parser.add_argument("--init", metavar="MODEL", help="fine-tune this model, such as fast")
    parser.add_argument("--steps", type=int, metavar="N", help="steps of gradient descent, for fast and best")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--credit", default="", metavar="TEXT", help="where the images are from; kept in the model"
    )
    add_threads(parser)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> int:
    check_output(args.output, args.overwrite)
    checkpoint = f"{args.output}.checkpoint"
    with progress_bar("training", in_logs=True) as progress:
        model = train(
            args.images,
            args.recipe,
            args.scale,
            init=args.init,
            steps=args.steps,
            seed=args.seed,
            credit=args.credit,
            checkpoint=checkpoint,
            threads=args.threads,
            progress=progress,
        )
    model.save(args.output)
    os.remove(checkpoint)
    from .info import validation_lines

    print("\n".join(validation_lines(model)))
    return 0
