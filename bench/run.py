"""Every feature beside its peer, as Markdown tables. Exits with 1 if a target is missed.

    python bench/run.py DATA PEERS [SECTION...]

docs/performance.md says what the two folders hold. Everything runs on one thread unless a row says otherwise.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

SECTIONS = ["quality", "real", "kernels", "methods", "speed", "interfaces", "resources", "plot"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("peers", type=Path)
    parser.add_argument("sections", nargs="*", help=f"{', '.join(SECTIONS)}, or one part as kernels.lasso")
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    missed = 0
    for section in args.sections or SECTIONS:
        name, _, only = section.partition(".")
        print(f"\n## {section}\n\n| What | Figure | Target | Details |\n|---|---|---|---|")
        for part in import_module(name).PARTS:
            for row in part(args) if only in ("", part.__name__) else ():
                print(row, flush=True)
                missed += not row.is_met
    raise SystemExit(bool(missed))
