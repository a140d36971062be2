#!/usr/bin/env python3
"""Times single course lists through the C interface, on one core. It needs a C compiler.

    latency.py SET HOME

HOME has been trained on SET. A copy of it gets a learner with 5,000 events.
"""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from datasets import read, write
from product import COMMAND, ROOT, SHARED, lmsrec, run

MANY = 5000


def compiled(scratch: Path) -> list[object]:
    """The command that runs latency.c on one core."""
    library, program = scratch / "liblmsrec.so.1", scratch / "latency"
    shutil.copyfile(COMMAND.with_name("liblmsrec.so"), library)
    source = ["-I", ROOT / "include", ROOT / "benches/latency.c"]
    run("cc", "-O2", "-Wall", "-Werror", *source, library, f"-Wl,-rpath,{scratch}", "-o", program)
    return ["taskset", "-c", 0, program]


def latency(name: str, trained: Path, scratch: Path) -> str:
    home, draw = shutil.copytree(trained, scratch / "copy"), random.Random(0)
    events = read(SHARED / "data" / name / "train/enrolments.csv")
    learners, courses = (sorted({event[column] for event in events}) for column in (0, 1))
    taken = draw.sample(courses, MANY // 2)
    heavy = [
        ["heavy", c, 2 * n + k, a]
        for n, c in enumerate(taken)
        for k, a in enumerate(["enrol", "end"])
    ]
    write(scratch / "heavy.csv", "learner,course,time,action", heavy)
    lmsrec("import", home, scratch / "heavy.csv")
    allowed = draw.sample(courses, min(MANY, len(courses) * 9 // 10))
    allowed += [f"other-{n}" for n in range(MANY - len(allowed))]
    (scratch / "learners").write_text("\n".join(draw.sample(learners, MANY)))
    (scratch / "allow").write_text("\n".join(draw.sample(allowed, MANY)))

    options = json.dumps({"home": str(home), "device": "cpu"})
    files = [scratch / "learners", "heavy", scratch / "allow"]
    return run(*compiled(scratch), options, "course", *files).output


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(latency(sys.argv[1], Path(sys.argv[2]), Path(folder)), end="")
