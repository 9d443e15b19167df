"""The manual's examples run: each Python block, and each shell line that starts with sparsesr."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import sparsesr
from pictures import photo, scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(
        r"^```(python|sh|toml)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if any(kind == "python" or "\nsparsesr " in f"\n{text}" for kind, text in blocks(page))
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, command):
    shutil.copytree(ROOT / "examples", "examples")
    Path("photos").mkdir()
    for seed in range(3):
        sparsesr.write(f"photos/{seed}.png", photo(72, 72, seed))
    sparsesr.write("stack.tif", np.uint16([16 * scene(40, 40)] * 2), axes="ZYX")
    names = {}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
        elif kind == "toml":
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
        for line in re.findall(r"^sparsesr (.*)", text, re.MULTILINE) if kind == "sh" else ():
            # Training is cut short.
            status, _, errors = command(
                *shlex.split(line, comments=True), *["--steps", "5"] * ("train" in line and "fast" in line)
            )
            assert status == 0, errors


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("module", [sparsesr.upscaler, sparsesr.ops, sparsesr.metrics])
def test_docstring_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0
