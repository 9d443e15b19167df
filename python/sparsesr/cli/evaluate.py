"""sparsesr evaluate"""

import argparse

from ..atomic import atomic_write
from ..evaluation import Evaluation, evaluate
from .terminal import add_overwrite, add_threads, check_output, progress_bar, word_or_number

_WRITERS = {"csv": Evaluation.to_csv, "json": Evaluation.to_json, "html": Evaluation.to_html}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", metavar="IMAGES", help="the true images: files, folders or patterns")
    add("-m", "--model", action="append", help="may be repeated (default: bicubic and fast)")
    add("-s", "--scale", type=int, default=2)
    add("--sigma", type=float, default=0, help="white noise to add, in levels of 255")
    add(
        "--blur",
        type=word_or_number,
        default="bicubic",
        help="bicubic, lanczos, area, gaussian, none or a Gaussian's width",
    )
    add("--jpeg", type=int, metavar="QUALITY", help="compress the degraded images")
    add("--seed", type=int, default=1)
    add("--low", action="append", metavar="IMAGES", help="use these degraded images, matched by name")
    add(
        "--noise",
        type=word_or_number,
        help="what the models are told: auto or a number (default: the sigma added)",
    )
    add("--colour", action="store_true", help="score colour, not luma")
    add("--each", action="store_true", help="print each image's scores too")
    add("--stages", action="store_true", help="score each stage")
    for name in _WRITERS:
        add(
            f"--{name}",
            metavar="FILE",
            nargs="?",
            const="-",
            help=f"write {name.upper()}; without a file, to standard output",
        )
    add_overwrite(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> int:
    outputs = {name: path for name in _WRITERS if (path := getattr(args, name))}
    if len(set(outputs.values())) < len(outputs):
        raise ValueError("give each of --csv, --json and --html a file of its own.")
    for path in outputs.values():
        check_output(None if path == "-" else path, args.overwrite)
    options = {
        name: getattr(args, name)
        for name in ("blur", "jpeg", "seed", "low", "noise", "colour", "stages", "threads")
    }
    with progress_bar("evaluating") as progress:
        evaluation = evaluate(
            args.images,
            args.model or ("bicubic", "fast"),
            args.scale,
            args.sigma,
            **options,
            progress=progress,
        )
    if "-" not in outputs.values():
        print(f"{evaluation.table(each_image=True)}\n\n{evaluation}" if args.each else evaluation)
    for name, path in outputs.items():
        text = _WRITERS[name](evaluation)
        if path == "-":
            print(text.rstrip("\n"))
            continue
        with atomic_write(path) as file:
            file.write(text.encode())
    return 0
