"""sparsesr upscale"""

import argparse
import json
import sys
import time

from ..batch import FileResult, upscale_files
from ..calibration import NOISE_KINDS
from ..io import MAX_PIXELS
from ..messages import printable
from ..upscaler import Upscaler
from .terminal import add_overwrite, add_threads, progress_bar, say, word_or_number


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().replace("×", "x").partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise argparse.ArgumentTypeError(f"{text!r} is not WIDTHxHEIGHT, such as 1920x1080")
    return int(height), int(width)


def _noise(text: str) -> object:
    return [word_or_number(part) for part in text.split(",")] if "," in text else word_or_number(text)


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="files, folders or patterns; - is standard input")
    add("-o", "--output", help="a file, a folder, or - for standard output (default: beside each input)")
    add(
        "-m",
        "--model",
        default="fast",
        help="fast (default), best, nlm-tv, edge, zeyde, yang, bicubic, bilinear, nearest or a file",
    )
    add(
        "--noise",
        type=_noise,
        default="auto",
        metavar="SIGMA",
        help="in the image's units, or a list for its bands; 0 keeps all grain (default: auto)",
    )
    add("--noise-kind", choices=NOISE_KINDS, default="white", help="what a given noise is like")
    add("-f", "--format", metavar="EXT", help="png, jpg, tif, webp, avif, bmp or ppm (default: the input's)")
    add("--quality", type=int, metavar="1..100", help="for JPEG (default 95), AVIF (90) and WebP (lossless)")
    add("-r", "--recursive", action="store_true", help="go through subfolders, and keep their tree")
    add_overwrite(parser)
    add_threads(parser)
    add("--json", action="store_true", help="print a line of JSON for each file")
    add("-q", "--quiet", action="store_true", help="print only errors")
    add(
        "--mode",
        choices=("rgb", "rgba", "grey-alpha", "bands"),
        help="bands keeps all channels apart (default: the file's)",
    )
    add("--data-range", type=float, metavar="SPAN", help="from black to white (default: measured)")
    add("--nodata", type=float, metavar="VALUE", help="marks holes (default: the file's)")
    add("--constrain", action=argparse.BooleanOptionalAction, help="make the result shrink back to the input")
    add(
        "--blur", type=word_or_number, help="the camera's: bicubic, lanczos, area, none or a Gaussian's width"
    )
    add(
        "--max-pixels", type=float, default=MAX_PIXELS, metavar="N", help="refuse larger pages (default: 4e9)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "-s", "--scale", type=float, help="from 1 to 16 (default: 2, or the model's only scale)"
    )
    group.add_argument("--size", type=_size, metavar="WxH", help="the exact size of the result")
    add_common_arguments(parser)


def _line(result: FileResult) -> str:
    if result.noise is None:
        return printable(f"{result.input}: skipped, as {result.output} is already made")
    sigmas = result.noise if isinstance(result.noise, tuple) else (result.noise,)
    kind = f" {result.noise_kind}" if any(sigmas) else ""
    return printable(
        f"{result.input} -> {result.output} (noise {','.join(f'{sigma:.3g}' for sigma in sigmas)}{kind})"
    )


def run(args: argparse.Namespace) -> int:
    names = (
        "size",
        "model",
        "noise",
        "noise_kind",
        "mode",
        "data_range",
        "nodata",
        "constrain",
        "blur",
        "threads",
    )
    upscaler = Upscaler(args.scale, **{name: getattr(args, name) for name in names})
    is_piped = args.output == "-" or (args.output is None and "-" in args.inputs)
    if is_piped and sys.stdout.isatty():
        raise ValueError("an image cannot be written to a terminal. Redirect it, or name a file with -o.")

    def report(result: FileResult) -> None:
        if args.json:
            say(json.dumps(result._asdict()), sys.stderr if is_piped else sys.stdout)
        if result.error:
            say(f"sparsesr: {result.error}", sys.stderr)
        elif not (args.quiet or args.json):
            say(_line(result), sys.stderr)

    start = time.perf_counter()
    with progress_bar("denoising" if args.scale == 1 else "enlarging") as progress:
        results = upscale_files(
            args.inputs,
            args.output,
            upscaler,
            format=args.format,
            quality=args.quality,
            recursive=args.recursive,
            overwrite=args.overwrite,
            max_pixels=int(min(1e18, args.max_pixels)),
            progress=None if args.quiet else progress,
            on_result=report,
        )
    done, skipped, failed = (
        sum(result.status == status for result in results) for status in ("done", "skipped", "failed")
    )
    if len(results) > 1 and not args.quiet:
        say(
            f"{done} done, {skipped} up to date, {failed} failed, in {time.perf_counter() - start:.1f} s",
            sys.stderr,
        )
    return 1 if failed else 0
