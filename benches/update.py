#!/usr/bin/env python3
"""Times retraining after a day's new events beside a full run, and scores both.

    update.py DATASET [--device cpu|cuda] [--home DIR]

A day's events are the latest 1% of the rows or, without times, the last rows of as many learners.
"""

import argparse
import random
import tempfile
from pathlib import Path

from datasets import Rows, copy_of, header_of, read, task_of, write
from product import all_lists, lmsrec, score


def without_a_day(rows: Rows, header: str) -> Rows:
    columns, count = header.split(","), len(rows) // 100
    if "time" in columns:
        order = sorted(range(len(rows)), key=lambda n: float(rows[n][columns.index("time")]))
        new = set(order[-count:])
    else:
        last = list({row[columns.index("learner")]: n for n, row in enumerate(rows)}.values())
        new = set(random.Random(0).sample(last, min(count, len(last))))
    return [row for n, row in enumerate(rows) if n not in new]


def compare(name: str, device: str, home: Path, scratch: Path) -> None:
    dataset, work = copy_of(name, scratch), ["--task", task_of(name), "--device", device]
    events = dataset / "train" / ("enrolments.csv" if "course" in work else "activity.csv")
    header, rows = header_of(events), read(events)
    for label, part, options in [
        ("A full run, a day earlier", without_a_day(rows, header), []),
        ("Its update", rows, []),
        ("A full run", rows, ["--fresh"]),
    ]:
        write(events, header, part)
        lmsrec("import", home, dataset / "train")
        run = lmsrec("train", home, *work, *options)
        lists = all_lists(home, *work)
        print(
            f"{label}: {run.seconds:.1f} s ({run.cpu_seconds:.1f} s of CPU), {run.peak_gb:.2f} GB; "
            f"all lists {lists.seconds:.1f} s ({lists.cpu_seconds:.1f} s of CPU); "
            f"{score(dataset, lists.output, scratch)}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--home", type=Path, help="a new folder, which is kept")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(given.dataset, given.device, given.home or Path(folder, "home"), Path(folder))
