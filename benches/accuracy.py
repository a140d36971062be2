#!/usr/bin/env python3
"""Scores models on the real data sets with the independent scorer. Standard library only.

    accuracy.py SET... [--variants NAME...] [--seeds N] [--device D] [--floor X]

A variant is a model, such as `auto` or `markov`, and may go on with settings: `hhaocr:loss=bpr`.
`auto:-ease` is `auto` without that source, and `auto:+tensor` is `auto` with every source.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from datasets import task_of, trained_lists
from product import SHARED, score


def options(variant: str, task: str) -> list[str]:
    model, *settings = variant.split(":")
    without = [setting[1:] for setting in settings if setting.startswith("-")]
    if without or "+tensor" in settings:
        without += ["tensor"] if task == "course" and "+tensor" not in settings else []
        settings = [s for s in settings if s[0] not in "+-"] + [f"without={json.dumps(without)}"]
    return ["--model", model, *(part for setting in settings for part in ("--set", setting))]


def measure(name: str, variant: str, seed: int, device: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        scratch, dataset, task = Path(folder), SHARED / "data" / name, task_of(name)
        work = ["--task", task, "--device", device]
        lists = trained_lists(
            dataset, scratch / "home", work, "--seed", seed, *options(variant, task)
        )
        return score(dataset, lists, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--variants", nargs="+", default=["auto"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--floor", type=float, default=0, help="fail if a mean NDCG@10 is lower")
    arguments = parser.parse_args()
    for name in arguments.sets:
        for variant in arguments.variants:
            runs = [
                measure(name, variant, seed, arguments.device) for seed in range(arguments.seeds)
            ]
            each = [run["ndcg@10"] for run in runs]
            mrr = statistics.mean(run["next-mrr@10"] for run in runs)
            print(
                f"{name}, {variant}: NDCG@10 {statistics.mean(each):.4f} {each}, next-mrr@10 {mrr:.4f}",
                flush=True,
            )
            if statistics.mean(each) < arguments.floor:
                sys.exit(f"that is below the floor of {arguments.floor}")


if __name__ == "__main__":
    main()
