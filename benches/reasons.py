#!/usr/bin/env python3
"""Measures how often an item's score falls without the history item that its reason names.

    reasons.py SET [--home HOME] [--model NAME] [--floor SHARE]

Without a HOME that has been trained on SET, it trains. For comparison, another item of the same
history is taken out instead. Both are repeated with that item also dismissed, so that it does not
compete for a place.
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

    def lists(
        cases: list[tuple[str, str]], top: int, dismiss: bool
    ) -> dict[tuple[str, str], dict[str, Any]]:
        """Each case is a learner, and an item that they are without."""
        rows = ([n, *e] for n, (own, out) in enumerate(cases) for e in events[own] if e[0] != out)
        write(scratch / "events.csv", header, rows)
        dismissed = ([n, out if dismiss else "-", "dismissed"] for n, (_, out) in enumerate(cases))
        write(scratch / "feedback.csv", f"learner,{task},response", dismissed)
        files = ["--history", scratch / "events.csv", "--history", scratch / "feedback.csv"]
        made = lmsrec("recommend", home, "--task", task, *files, "--top", top, "--format", "json")
        found = json.loads(made.output)["lists"]
        return {cases[int(own["learner"])]: {e["item"]: e for e in own["items"]} for own in found}

    codes, claims = Counter[str](), list[Any]()
    for (learner, _), entries in lists([(own, "") for own in events], 10, False).items():
        for entry in entries.values():
            codes[entry["reason"]["code"]] += 1
            cause = entry["reason"]["item"]
            others = sorted({event[0] for event in events[learner]} - {cause})
            if cause and others:
                claims.append((learner, entry, cause, draw.choice(others)))
    cases = sorted({(claim[0], out) for claim in claims for out in claim[2:]})

    def share(without: dict[tuple[str, str], dict[str, Any]], taken: int) -> float:
        after = (without[claim[0], claim[taken]].get(claim[1]["item"]) for claim in claims)
        pairs = zip(claims, after, strict=True)
        return sum(not own or own["score"] < c[1]["score"] for c, own in pairs) / len(claims)

    print(f"{name}: {len(claims)} reasons name an item. {dict(codes.most_common())}")
    for dismiss in (True, False):
        without = lists(cases, 60, dismiss)
        named, other = share(without, 2), share(without, 3)
        print(f"Dismissed: {dismiss}. Falls without it: {named:.1%}; without another: {other:.1%}")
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
