#!/usr/bin/env python3
"""Times `lmsrec import` beside the sqlite3 shell, and at ten times the rows.

Like the cache's, the shell's table is clustered by learner, and has two partial indexes that these
rows stay out of. It holds the ids as text, so it needs no tables of ids.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from product import SHARED, Run, lmsrec, run
from sites import generate

TABLE = """
CREATE TABLE enrolments (learner TEXT, course TEXT, PRIMARY KEY (learner, course)) WITHOUT ROWID;
CREATE INDEX by_id ON enrolments (learner) WHERE learner = '';
CREATE INDEX dying ON enrolments (course) WHERE course = '';
"""


def show(label: str, runs: list[Run]) -> Run:
    own = sorted(runs, key=lambda own: own.seconds)[len(runs) // 2]
    print(
        f"{label}: {own.seconds:.2f} s, {own.cpu_seconds:.2f} s of CPU, {own.peak_gb * 1e3:.0f} MB"
    )
    return own


def ours(file: Path, scratch: Path) -> Run:
    shutil.rmtree(scratch / "home", ignore_errors=True)
    return lmsrec("import", scratch / "home", file)


def beside_the_shell(scratch: Path) -> None:
    file = SHARED / "data/courses-mooccubex/train/enrolments.csv"
    load = f".import --csv --skip 1 {file} enrolments"
    pairs = [
        (ours(file, scratch), run("sqlite3", scratch / f"{n}.db", TABLE, load)) for n in range(5)
    ]
    own, shell = (
        show("lmsrec", [pair[0] for pair in pairs]),
        show("sqlite3", [pair[1] for pair in pairs]),
    )
    print(f"{shell.seconds / own.seconds:.2f} times as fast")

    rows = file.read_text().splitlines(keepends=True)
    with (scratch / "ten.csv").open("w") as ten:
        ten.write(rows[0])
        ten.writelines(f"{copy}-{row}" for copy in range(10) for row in rows[1:])
    larger = show("Ten times the learners", [ours(scratch / "ten.csv", scratch)])
    print(f"{larger.seconds / own.seconds:.1f} times as long")


def generated(scratch: Path) -> None:
    for kind in ("courses", "concepts"):
        runs = []
        for scale in (0.1, 1):
            generate(kind, scratch / kind, scale)
            runs.append(show(f"{kind} at scale {scale}", [ours(scratch / kind, scratch)]))
        print(f"{runs[1].seconds / runs[0].seconds:.1f} times as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (generated if "generated" in sys.argv else beside_the_shell)(Path(folder))
