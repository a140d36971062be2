#!/usr/bin/env python3
"""Measures how often an item's score falls without the history item that its reason names.

    reasons.py SET [--home HOME] [--model NAME] [--floor SHARE]

Without a HOME that has been trained on SET, it trains. The item that is taken out is also dismissed,
so that it does not compete. For comparison, another item of the same history is taken out instead.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from datasets import Rows, header_of, read, task_of, write
from product import SHARED, lmsrec

LEARNERS = 300


def histories(name: str) -> tuple[str, dict[str, Rows]]:
    """The header, and some learners' events. One on a resource becomes one on each concept."""
    train, task = SHARED / "data" / name / "train", task_of(name)
    file = train / ("enrolments.csv" if task == "course" else "activity.csv")
    taught, events = defaultdict[str, list[str]](list), defaultdict[str, Rows](list)
    for resource, concept in read(train / "resources.csv"):
        taught[resource].append(concept)
    for learner, item, *rest in read(file):
        events[learner] += ([own, *rest] for own in taught.get(item, [item]))
    chosen = random.Random(0).sample(sorted(events), LEARNERS)
    return header_of(file).replace("resource", "concept"), {own: events[own] for own in chosen}


def measure(name: str, home: Path, scratch: Path) -> float:
    task, (header, events), draw = task_of(name), histories(name), random.Random(0)

    def lists(cases: list[tuple[str, str]], top: int) -> dict[tuple[str, str], dict[str, Any]]:
        """Each case is a learner, and an item that they are without."""
        rows = ([n, *e] for n, (own, out) in enumerate(cases) for e in events[own] if e[0] != out)
        write(scratch / "events.csv", header, rows)
        dismissed = ([n, out or "-", "dismissed"] for n, (_, out) in enumerate(cases))
        write(scratch / "feedback.csv", f"learner,{task},response", dismissed)
        files = ["--history", scratch / "events.csv", "--history", scratch / "feedback.csv"]
        made = lmsrec("recommend", home, "--task", task, *files, "--top", top, "--format", "json")
        found = json.loads(made.output)["lists"]
        return {cases[int(own["learner"])]: {e["item"]: e for e in own["items"]} for own in found}

    codes, claims = Counter[str](), []
    for (learner, _), entries in lists([(own, "") for own in events], 10).items():
        for entry in entries.values():
            codes[entry["reason"]["code"]] += 1
            cause = entry["reason"]["item"]
            others = sorted({event[0] for event in events[learner]} - {cause})
            if cause and others:
                claims.append((learner, entry, cause, draw.choice(others)))
    without = lists(sorted({(claim[0], out) for claim in claims for out in claim[2:]}), 60)

    def falls(learner: str, entry: dict[str, Any], out: str) -> bool:
        after = without[learner, out].get(entry["item"])
        return after is None or bool(after["score"] < entry["score"])

    named = sum(falls(learner, entry, cause) for learner, entry, cause, _ in claims) / len(claims)
    other = sum(falls(learner, entry, other) for learner, entry, _, other in claims) / len(claims)
    print(f"{name}: {len(claims)} reasons name an item. The score falls without it in {named:.1%},")
    print(f"and without another in {other:.1%}. {dict(codes.most_common())}")
    return named


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("set")
    parser.add_argument("--home", type=Path)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--floor", type=float, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = arguments.home or Path(folder) / "home"
        if not arguments.home:
            lmsrec("import", home, SHARED / "data" / arguments.set / "train")
            lmsrec("train", home, "--task", task_of(arguments.set), "--model", arguments.model)
        if measure(arguments.set, home, Path(folder)) < arguments.floor:
            sys.exit(f"that is below the floor of {arguments.floor}")


if __name__ == "__main__":
    main()
