"""Both papers' experiments: prints the tables of docs/papers.md, and writes its figures.

    python bench/papers.py DATA MODELS

DATA holds train/, bsd100/, set14/ and sipi/. The literal recipes are trained into the folder MODELS, unless
they are there already. The pictures are of scikit-image's "camera", which is CC0.
"""

import argparse
import time
from pathlib import Path

import assembled
import kernel_ridge
import matplotlib.pyplot as plt
import numpy as np
import skimage.data
from data import as_bytes, cases, paths

import sparsesr
from sparsesr import Model, Upscaler, metrics, ops
from sparsesr.plan import STAGES

PICTURES = Path(__file__).parents[1] / "docs" / "images"
WINDOW = np.s_[90:218, 200:328]


def table(heading, rows):
    print(
        "",
        *(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows)),
        sep="\n",
        flush=True,
    )


def literal_model(name, args):
    path = args.models / f"{name}.npz"
    if not path.exists():
        sparsesr.train(args.data / "train", name).save(path)
    return Model.load(path)


def strip(name, panels, **limits):
    figure, axes = plt.subplots(1, len(panels), figsize=(1.7 * len(panels), 1.95), layout="constrained")
    for axis, (title, image) in zip(axes, panels.items(), strict=True):
        axis.imshow(image, cmap="gray", interpolation="nearest", **limits)
        axis.set_title(title, fontsize=9)
        axis.axis("off")
    figure.savefig(PICTURES / f"{name}.png", dpi=100)


def first_paper(args):
    files, literal = paths(args.data / "bsd100")[::9][:11], literal_model("nlm-tv-paper", args)
    runs = {
        "literal, decimated input": (literal, "none"),
        "literal, bicubic input": (literal, "bicubic"),
        "shipped, bicubic input": ("nlm-tv", "bicubic"),
    }
    rows = []
    for label, (model, blur) in runs.items():
        scores = sparsesr.evaluate(files, [model], 2, 10, blur=blur, stages=True).scores
        each = np.reshape([score.psnr for score in scores], (-1, len(STAGES)))
        gains = [f" ({count})" for count in (np.diff(each) > 0).sum(axis=0)]
        rows.append(
            [
                label,
                *(f"{mean:.2f}{gain}" for mean, gain in zip(each.mean(axis=0), ["", *gains], strict=True)),
            ]
        )
    table(["Settings", *STAGES], rows)
    (case,) = cases([skimage.data.camera()], sigma=10)
    panels = {**Upscaler(model="nlm-tv", noise=10).stages(case.low), "truth": case.truth}
    strip("stages", {name: image[WINDOW] for name, image in panels.items()}, vmin=0, vmax=255)


def second_paper(args):
    planes = [case.truth[:480, :480] for case in cases(paths(args.data / "train"), 3)]
    methods = {
        name: Upscaler(3, model=name, noise=0)
        for name in ("nearest", "bilinear", "bicubic", "yang", "zeyde", "edge")
    }
    methods |= {
        "edge-paper": Upscaler(model=literal_model("edge-paper", args)),
        "Kim and Kwon": kernel_ridge.train(planes),
    }
    for name in ("sipi", "set14"):
        rows = []
        for label, enlarge in methods.items():
            each = []
            for case in cases(paths(args.data / name), 3):
                enlarge(case.low[:9, :9])
                start = time.perf_counter()
                result = as_bytes(enlarge(case.low))
                elapsed = 1e3 * (time.perf_counter() - start)
                each.append(
                    [
                        *(
                            measure(result, case.truth, 255, border=3)
                            for measure in (metrics.psnr, metrics.ssim, metrics.fsim)
                        ),
                        elapsed,
                    ]
                )
            columns = zip(np.mean(each, axis=0), np.std(each, axis=0), (2, 3, 3, 1), strict=True)
            rows.append(
                [
                    label,
                    *(f"{mean:.{digits}f} ± {deviation:.{digits}f}" for mean, deviation, digits in columns),
                ]
            )
        table([name, "PSNR (dB)", "SSIM", "FSIM", "time (ms)"], rows)
    shifted = [
        metrics.psnr(np.roll(methods["bicubic"](case.low), (1, 1), (0, 1)), case.truth, 255, border=3)
        for case in cases(paths(args.data / "sipi"), 3)
    ]
    print(f"\nbicubic on sipi, one pixel off along each axis: {np.mean(shifted):.2f} dB")
    (case,) = cases([skimage.data.camera()], 3)
    shown = ("bicubic", "Kim and Kwon", "yang", "zeyde", "edge-paper", "edge")
    strip(
        "differences",
        {name: np.abs(methods[name](case.low) - case.truth)[WINDOW] for name in shown},
        vmin=0,
        vmax=40,
    )
    ksvd_errors(planes)


def ksvd_errors(planes):
    model, signals, labels = Model.load("edge"), [], []
    for truth in planes:
        base = sparsesr.upscale(ops.camera(truth / 255, 3), 3, model="bicubic")
        signals.append(
            assembled.patch_rows(ops.gradient_features(base), 9, 9)
            @ np.float32(model.arrays["x3.projection"]).T
        )
        labels.append(
            ops.edge_classes(ops.edge_map(truth / 255, model.recipe.patches.edge_threshold))[::9, ::9].ravel()
        )
    signals, labels = np.concatenate(signals), np.concatenate(labels)
    seen = np.arange(len(signals)) % 5 > 0
    groups = {"single": labels >= 0} | {
        name: labels == label for label, name in enumerate(("0°", "45°", "90°", "135°", "no direction"))
    }
    figure, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
    rows, learned = (
        [],
        {name: ops.ksvd(signals[members & seen], 1024, 3, 40) for name, members in groups.items()},
    )
    for name, members in groups.items():
        axes.plot(range(1, 41), learned[name].errors, "k--" if name == "single" else "-", label=name)
        unseen = signals[members & ~seen]
        errors = [
            np.sqrt(np.mean((unseen - ops.omp(unseen, atoms, 3).toarray() @ atoms) ** 2))
            for atoms in (learned[name].dictionary, learned["single"].dictionary)
        ]
        rows.append(
            [
                name,
                f"{(members & seen).sum():,}",
                *(f"{error:.4f}" for error in (learned[name].errors[-1], *errors)),
            ]
        )
    table(["Class", "Patches", "Training error", "Unseen patches", "Unseen, on the single dictionary"], rows)
    axes.set(xlabel="iteration", ylabel="RMS error per element", ylim=0)
    axes.legend(ncols=3, fontsize=8)
    figure.savefig(PICTURES / "ksvd.png", dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    arguments = parser.parse_args()
    first_paper(arguments)
    second_paper(arguments)
