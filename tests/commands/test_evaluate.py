import csv
import json
from pathlib import Path

import numpy as np
import pytest

from pictures import as_bytes, photo, scene
from reference import restore
from sparsesr import evaluate, upscale, write


def test_scores_follow_the_usual_protocol():
    images, rng, expected = [photo(61, 80), as_bytes(scene(50, 50))], np.random.default_rng(1), []
    for image in images:
        luma = image if image.ndim == 2 else 16 + image @ [65.481, 128.553, 24.966] / 255
        height, width = (side // 3 for side in luma.shape)
        truth = luma[: 3 * height, : 3 * width]
        low = as_bytes(restore.resize(truth, height, width) + 10 * rng.standard_normal((height, width)))
        expected.append(
            10 * np.log10(255**2 / np.mean((upscale(low, 3, noise=10) - np.float64(truth))[3:-3, 3:-3] ** 2))
        )
    (row,) = evaluate(images, "fast", 3, 10).summary()
    assert (row["psnr"], row["psnr_std"]) == pytest.approx((np.mean(expected), np.std(expected)), abs=0.01)


def test_each_degradation_costs_something():
    def score(**options):
        return evaluate([photo()], "bicubic", **options).scores[0].psnr

    assert max(score(blur="gaussian"), score(blur=2), score(jpeg=50), score(sigma=5)) < score() - 0.3


def test_deep_images_score_as_8_bit_ones():
    image = as_bytes((scene() - scene().min()) * 255 / np.ptp(scene()))
    scores = [
        evaluate([each], "bicubic").scores[0].psnr for each in (image, image * np.uint16(16), image / 255)
    ]
    assert np.ptp(scores) < 0.3


def test_given_pairs_are_matched_by_name(command):
    for folder in ("high", "low"):
        Path(folder).mkdir()
    for seed, name in enumerate(["1", "10"]):
        write(f"high/{name}.png", truth := as_bytes(scene(48, 48, seed)))
        write(f"low/{name}x3.png", as_bytes(restore.resize(truth, 16, 16)))
    given, made = (
        json.loads(command("evaluate", "high", "-m", "bicubic", "--json", *more)[1])
        for more in (["--low", "low"], ["-s", 3])
    )
    assert given["summary"][0]["psnr"] == pytest.approx(made["summary"][0]["psnr"], abs=0.01)


def test_tables_and_report_keep_names_as_text(command):
    name = "=1+<b>&.png"
    write(name, photo())
    status, output, _ = command(
        "evaluate", name, "--sigma", 10, "--stages", "--each", "--csv", "a.csv", "--html", "a.html"
    )
    assert (status, "±" in output) == (0, True)
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["image"]) == (10, f"'{name}")
    page = Path("a.html").read_text(encoding="utf-8")
    assert "=1+&lt;b&gt;&amp;.png" in page
    assert (page.count("<b>"), page.count('src="data:'), page.count("src="), page.count("<circle")) == (
        0,
        5,
        5,
        2,
    )
