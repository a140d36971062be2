#!/usr/bin/env python3
"""Measures accuracy on the real data sets. Standard library only.

    accuracy.py scores|new-courses SET... [--variants NAME...] [--seeds N] [--device D] [--floor X]

scores: NDCG@10 by the shared scorer, by default and with each variant of the task's model.
new-courses: every enrolment of a random tenth of the courses is removed from training, and those
courses are ranked among themselves for the learners whose held-out course is one of them.
"""

import argparse
import csv
import math
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from product import SHARED, all_lists, lmsrec, ndcg

# The model of each task, and the setting of each of its variants.
MODELS = {"course": "hhaocr", "concept": "ttrkrec"}
VARIANTS = {
    "course": {"default": "", "no-graph": "hypergraphs=false", "bpr": "loss=bpr"},
    "concept": {"default": "", "or": "rerank=false", "ot": "order=false", "bce": "loss=bce"},
}


def task_of(name: str) -> str:
    return name.split("s-")[0]


def read(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def with_new_courses(dataset: Path, copy: Path, seed: int) -> Path:
    """Copies a data set so that only the new courses are offered and scored."""
    shutil.copytree(dataset, copy, copy_function=shutil.copyfile)
    courses = [row[0] for row in read(dataset / "train/courses.csv")[1:]]
    new = set(random.Random(seed).sample(courses, len(courses) // 10))
    header, *enrolments = read(dataset / "train/enrolments.csv")
    write(copy / "train/enrolments.csv", [header, *(r for r in enrolments if r[1] not in new)])
    statuses = ([course, "active" if course in new else "retired"] for course in courses)
    write(copy / "train/courses.csv", [["course", "status"], *statuses])
    header, *held_out = read(dataset / "test.csv")
    write(copy / "test.csv", [header, *(row for row in held_out if row[1] in new)])
    chance = sum(1 / math.log2(rank + 2) for rank in range(10)) / len(new)
    print(f"{len(new)} new courses; a random order scores {chance:.4f}")
    return copy


def measure(name: str, variant: str, seed: int, arguments: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scratch, dataset = Path(folder), SHARED / "data" / name
        if arguments.what == "new-courses":
            dataset = with_new_courses(dataset, scratch / "data", seed)
        home, task = scratch / "home", task_of(name)
        work, setting = ["--task", task, "--device", arguments.device], VARIANTS[task][variant]
        lmsrec("import", home, dataset / "train")
        settings = ["--set", setting] if setting else []
        lmsrec("train", home, *work, "--model", MODELS[task], "--seed", seed, *settings)
        return ndcg(dataset, all_lists(home, *work), scratch)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["scores", "new-courses"])
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--variants", nargs="+")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--floor", type=float, default=0, help="fail if a mean is lower")
    arguments = parser.parse_args()
    for name in arguments.sets:
        for variant in arguments.variants or VARIANTS[task_of(name)]:
            scores = [measure(name, variant, seed, arguments) for seed in range(arguments.seeds)]
            print(f"{arguments.what}, {name}, {variant}: {statistics.mean(scores):.4f} {scores}")
            if statistics.mean(scores) < arguments.floor:
                sys.exit(f"that is below the floor of {arguments.floor}")


if __name__ == "__main__":
    main()
