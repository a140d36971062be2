#!/usr/bin/env python3
"""Trains for one epoch on a generated site, and times its lists.

    scale.py courses|concepts SCALE [FOLDER]

FOLDER keeps the site's files and its home. Compare the scales 0.1 and 1; sites.py has their sizes.
"""

import json
import sys
import tempfile
from pathlib import Path

from latency import compiled
from product import Run, all_lists, lmsrec, run
from sites import generate


def show(label: str, own: Run) -> None:
    print(
        f"{label}: {own.seconds:.1f} s, {own.cpu_seconds:.1f} s of CPU, {own.peak_gb:.2f} GB",
        flush=True,
    )


def measure(kind: str, scale: float, folder: Path) -> None:
    home, task = folder / "home", kind[:-1]
    if not (folder / "site").exists():
        generate(kind, folder / "site", scale)
    show("Import", lmsrec("import", home, folder / "site"))
    show("Training", lmsrec("train", home, "--task", task, "--fresh", "--set", "max_epochs=1"))
    status = json.loads(lmsrec("status", home, "--format", "json").output)
    model = status["models"][0]
    scores = {own["model"]: round(own["ndcg"]["mean"], 4) for own in model["validation"]["scores"]}
    print(f"Its epoch: {model['sequence']['seconds']:.1f} s; {scores}; {model['notes']}")
    show("All lists", all_lists(home, "--task", task))
    count = status["counts"]["learners"]
    (folder / "learners").write_text("\n".join(f"u{n * 7919 % count}" for n in range(3000)))
    options = json.dumps({"home": str(home)})
    print(run(*compiled(folder), options, task, folder / "learners").output, end="")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        measure(sys.argv[1], float(sys.argv[2]), Path([*sys.argv, scratch][3]))
