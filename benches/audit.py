#!/usr/bin/env python3
"""Checks lmsrec's own measurements on a real data set, and fails if they do not hold.

    audit.py SET [metrics] [leakage]

metrics: `lmsrec evaluate` and the independent scorer give the same figures for the same lists.
leakage: with the items shuffled across learners, validation shows no gain over popularity.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from datasets import as_csv, copy_of, header_of, read, task_of, write
from product import SHARED, lmsrec, score


def metrics(name: str, scratch: Path) -> bool:
    lmsrec("import", scratch / "home", SHARED / "data" / name / "train")
    options = ["--task", task_of(name), "--model", "markov", "--last", 3, "--lists"]
    report = json.loads(lmsrec("evaluate", scratch / "home", *options, "--format", "json").output)
    model = report["models"][0]
    held_out = ([own["learner"], item] for own in model["lists"] for item in own["held_out"])
    write(scratch / "test.csv", "learner,item", held_out)
    lists = (
        [own["learner"], *ranked] for own in model["lists"] for ranked in enumerate(own["items"])
    )
    theirs = score(scratch, as_csv("learner,rank,item", lists), scratch)
    ours = {name: round(own["mean"], 4) for name, own in model["metrics"].items() if name in theirs}
    ours["items-shown"] = round(model["coverage"]["10"] * report["items"])
    print(f"lmsrec {ours}\nscorer {theirs}")
    return ours == theirs


def leakage(name: str, scratch: Path) -> bool:
    task, home = task_of(name), scratch / "home"
    train = copy_of(name, scratch) / "train"
    file = train / ("enrolments.csv" if task == "course" else "activity.csv")
    events = read(file)
    items = random.Random(0).sample([event[1] for event in events], len(events))
    write(
        file, header_of(file), ([e[0], item, *e[2:]] for e, item in zip(events, items, strict=True))
    )
    lmsrec("import", home, train)
    lmsrec("train", home, "--task", task)
    status = json.loads(lmsrec("status", home, "--format", "json").output)
    scores = {own["model"]: own for own in status["models"][0]["validation"]["scores"]}
    auto, lead = scores["auto"]["ndcg"]["mean"], scores["popular"]["lead"]
    print(f"auto {auto:.4f}, popular {auto + lead['mean']:.4f}; noise ±{lead['margin']:.4f}")
    return bool(lead["mean"] > -lead["margin"])


def main() -> None:
    checks = {"metrics": metrics, "leakage": leakage}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("set")
    parser.add_argument("checks", nargs="*", default=checks)
    arguments = parser.parse_args()
    for check in arguments.checks:
        with tempfile.TemporaryDirectory() as scratch:
            if not checks[check](arguments.set, Path(scratch)):
                sys.exit(f"the check `{check}` failed")


if __name__ == "__main__":
    main()
