"""Default settings on images as users have them."""

from functools import partial
from itertools import product

import cv2
import networks
import numpy as np
from data import cases, mosaic, paths, scores
from timing import Row, seconds

import sparsesr
from sparsesr import Upscaler
from sparsesr.metrics import psnr


def automatic_noise(args):
    files = paths(args.data / "set5") + paths(args.data / "set14") + paths(args.data / "bsd100")[::5]
    for sigma in (0, 3, 7, 15, 30):
        told, automatic = (scores(Upscaler(noise=noise), files, sigma=sigma) for noise in (sigma, "auto"))
        loss = told - automatic
        yield Row(
            f"auto against the true σ {sigma}: loss (dB)",
            loss.mean(),
            0.1,
            f"worst image {loss.max():.2f}",
            is_ceiling=True,
        )


def hidden_by_jpeg(args):
    files = paths(args.data / "set14")
    for sigma, quality in ((8, 90), (16, 75)):
        told, automatic = (
            scores(Upscaler(noise=noise), files, sigma=sigma, jpeg=quality) for noise in (sigma, "auto")
        )
        yield Row(
            f"auto against the true σ {sigma} under JPEG {quality}: loss (dB)",
            np.mean(told - automatic),
        )
    for quality in (90, 75, 50):
        ours, plain = (
            np.array(
                [
                    psnr(upscaler(case.low[3:, 5:]), case.truth[6:, 10:], 255, border=2)
                    for case in cases(files, jpeg=quality)
                ]
            )
            for upscaler in (Upscaler(), Upscaler(model="bicubic"))
        )
        gains = ours - plain
        yield Row(
            f"JPEG {quality}, cropped off its grid: least gain over bicubic (dB)",
            gains.min(),
            0,
            f"mean {gains.mean():.2f}",
        )


def real_noise(args):
    for kind, target in (("camera_cc", 3.0), ("camera_polyu", 1.0), ("confocal", 5.2)):
        gains = []
        for path in paths(args.data / "real", f"{kind}*_noisy.png"):
            noisy, clean = (sparsesr.read(name).pixels for name in (path, path.replace("_noisy", "_clean")))
            gains.append(psnr(sparsesr.denoise(noisy), clean) - psnr(noisy, clean))
        yield Row(
            f"denoise, {kind}: gain (dB)", np.mean(gains), target, " ".join(f"{gain:.1f}" for gain in gains)
        )


def other_cameras(args):
    kinds = {
        "photos": paths(args.data / "set14"),
        "BSD100": paths(args.data / "bsd100"),
        "scans": paths(args.data / "real", "scan_*"),
        "screenshots": paths(args.data / "real", "screen_*"),
    }
    inputs = [{"blur": blur} for blur in ("bicubic", "area", "lanczos", "gaussian")] + [
        {"jpeg": quality} for quality in (90, 75, 50)
    ]
    for kind, files in kinds.items():
        gains = [
            scores(Upscaler(), files, **each) - scores(Upscaler(model="bicubic"), files, **each)
            for each in inputs
        ]
        listed = ", ".join(
            f"{next(iter(each.values()))} {gain.mean():.2f}" for each, gain in zip(inputs, gains, strict=True)
        )
        yield Row(f"{kind}: least mean gain over bicubic (dB)", min(map(np.mean, gains)), 0.5, listed)
        yield Row(f"{kind}: least gain of an image (dB)", min(map(np.min, gains)), 0)
    yield Row("screenshots ×2 (dB)", scores(Upscaler(), kinds["screenshots"]).mean(), 29.5)


def colour(args):
    def peer(low, strength):
        clean = cv2.cvtColor(
            cv2.fastNlMeansDenoisingColored(low[..., ::-1], None, strength, 1.5 * strength, 3, 21),
            cv2.COLOR_BGR2YCrCb,
        )
        high = cv2.resize(np.float32(clean), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        high[..., 0] = networks.any_size(args.peers / "fsrcnn_x2.onnx")(clean[..., 0])
        return cv2.cvtColor(np.uint8(high.round().clip(0, 255)), cv2.COLOR_YCrCb2RGB)

    files = paths(args.data / "set5")
    for sigma in (10, 25):
        ours = scores(Upscaler(), files, colour=True, sigma=sigma).mean()
        theirs = max(
            scores(partial(peer, strength=share * sigma), files, colour=True, sigma=sigma).mean()
            for share in (0.4, 0.55, 0.7, 0.85)
        )
        yield Row(
            f"colour ×2, σ {sigma}: over NLM and FSRCNN at their best (dB)",
            ours - theirs,
            1,
            f"{ours:.2f} against {theirs:.2f}",
        )


def other_units(args):
    def through(low, dtype, gain, offset):
        return (np.float64(sparsesr.upscale((np.float64(low) * gain + offset).astype(dtype))) - offset) / gain

    files = paths(args.data / "set14")
    for sigma in (0, 10):
        usual = scores(Upscaler(), files, sigma=sigma)
        units = [("u2", 16, 0), ("i2", 100, -12000), ("f4", 1e-8, 0), ("f8", 1, 4e6)]
        losses = [
            usual - scores(partial(through, dtype=dtype, gain=gain, offset=offset), files, sigma=sigma)
            for dtype, gain, offset in units
        ]
        yield Row(
            f"other types and units, σ {sigma}: worst loss of an image (dB)",
            np.max(losses),
            0.15,
            is_ceiling=True,
        )


def costs(args):
    for size, sigma in product(((128, 128), (540, 960)), (0, 10)):
        plane, upscaler = mosaic(args.data, *size, sigma=sigma), Upscaler()
        share = seconds(partial(upscaler.calibrate, plane)) / seconds(partial(upscaler, plane))
        yield Row(
            f"the noise estimate's share of the time, {size[1]}×{size[0]}, σ {sigma}",
            share,
            0.1,
            is_ceiling=True,
        )
    for sigma, target in ((0, 1.3), (10, 2)):
        grey, rgb = (
            seconds(
                partial(Upscaler(noise="auto" if sigma else 0), mosaic(args.data, 540, 960, mode, sigma)), 2
            )
            for mode in ("L", "RGB")
        )
        yield Row(f"RGB against one plane, σ {sigma}: time", rgb / grey, target, is_ceiling=True)


PARTS = [automatic_noise, hidden_by_jpeg, real_noise, other_cameras, colour, other_units, costs]
