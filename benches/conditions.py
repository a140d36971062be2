#!/usr/bin/env python3
"""Scores a model on real data sets that have been changed to look like a university's.

    conditions.py SET CONDITION... [--model NAME] [--seeds N] [--device D]

plain: the set as it is.
terms: every item gets a new id each half year, linked by its series.
timetable: as many enrolments again, marked as assigned. For courses.
crawlers: ten accounts meet every item, at the latest time.
2099: one row has that date.
one-course, five-courses: each learner keeps their last course, and lists are asked per course. In
    the second, five such learners become one, who alternates. For concepts with a syllabus.
new-courses: a random tenth of the courses lose all enrolments, and are ranked among themselves.
"""

import argparse
import random
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from datasets import Rows, as_csv, copy_of, header_of, parse, read, task_of, trained_lists, write
from product import all_lists, score

TERM = 182 * 86_400
LISTS = "learner,rank,item"


@dataclass
class Copy:
    """A data set that may be changed. An event is a learner, an item and, if timed, a time."""

    folder: Path
    task: str
    random: random.Random

    def __post_init__(self) -> None:
        self.train = self.folder / "train"
        self.file = self.train / ("enrolments.csv" if self.task == "course" else "activity.csv")
        self.header, self.events = header_of(self.file), read(self.file)
        self.items = sorted({event[1] for event in self.events})

    def by_learner(self) -> dict[str, Rows]:
        events = defaultdict(list)
        for event in self.events:
            events[event[0]].append(event)
        return events

    def add(self, events: Rows) -> None:
        width = len(self.events[0])
        write(self.file, self.header, self.events + [(e + [""] * width)[:width] for e in events])


def terms(data: Copy) -> None:
    now = max(int(event[2]) for event in data.events) // TERM
    events = [[e[0], f"{e[1]}@{int(e[2]) // TERM}", *e[2:]] for e in data.events]
    write(data.file, data.header, events)
    past = sorted({int(event[2]) // TERM for event in data.events})
    used = {event[1] for event in events}

    def runs(item: str) -> list[int]:
        return [term for term in past if term == now or f"{item}@{term}" in used]

    if data.task == "concept":
        rows = read(data.train / "concepts.csv")
        courses = [(course, term) for course in sorted({row[2] for row in rows}) for term in past]
        concepts = ([f"{k}@{t}", f"{c}@{t}", place, k] for k, _, c, place in rows for t in past)
        write(data.train / "concepts.csv", "concept,course,position,series", concepts)
    else:
        courses = [
            (row[0], term) for row in read(data.train / "courses.csv") for term in runs(row[0])
        ]
        topics = [
            [f"{c}@{t}", topic] for c, topic in read(data.train / "topics.csv") for t in runs(c)
        ]
        write(data.train / "topics.csv", "course,topic", topics)
    series = ([f"{c}@{t}", c, "" if t == now else (t + 1) * TERM] for c, t in courses)
    write(data.train / "courses.csv", "course,series,closes", series)


def timetable(data: Copy) -> None:
    """Each of 20 programmes has its own order of courses. Assigned and chosen ones alternate."""
    programmes = [data.random.sample(data.items, 1000) for _ in range(20)]
    rows: Rows = []
    for learner, events in data.by_learner().items():
        own = {event[1] for event in events}
        assigned = (course for course in data.random.choice(programmes) if course not in own)
        for event, course in zip(events, assigned, strict=False):
            later = [str(int(time) + 1) for time in event[2:]]
            rows += [[*event, "chosen"], [learner, course, *later, "assigned"]]
    write(data.file, data.header + ",origin", rows)


def crawlers(data: Copy) -> None:
    end = max(int(event[2]) for event in data.events) if "time" in data.header else 0
    visits = list(enumerate(data.items))
    data.add([[f"crawler{n}", item, str(end - i)] for n in range(10) for i, item in visits])


def wrong_date(data: Copy) -> None:
    data.add([[data.events[0][0], data.random.choice(data.items), "4070908800"]])


def side_by_side(data: Copy, together: int) -> dict[tuple[str, str], str]:
    """Gives the original learner behind each learner and course."""
    concepts: dict[str, set[str]] = defaultdict(set)
    for concept, _, course, _ in read(data.train / "concepts.csv"):
        concepts[course].add(concept)
    studies, merged, rows = {}, list[dict[str, str]](), list[list[object]]()
    for learner, events in data.by_learner().items():
        met = [event[1] for event in sorted(events, key=lambda event: int(event[2]))]
        options = [course for course in concepts if met[-1] in concepts[course]]
        course = max(options, key=lambda course: len(concepts[course].intersection(met)))
        studies[learner] = [concept for concept in met if concept in concepts[course]]
        free = (
            m
            for m in merged
            if len(m) < 5 and all(concepts[c].isdisjoint(concepts[course]) for c in m)
        )
        host = next(free, {})
        merged += [] if host else [host]
        host[course] = learner
    behind = {}
    for n, host in enumerate(m for m in merged if len(m) == 5):
        for k, (course, learner) in enumerate(host.items()):
            name, met = f"{n}-{k // together}", studies[learner]
            behind[name, course] = learner
            rows += ([name, c, 1_700_000_000 + i * TERM // len(met) + k] for i, c in enumerate(met))
    write(data.file, data.header, rows)
    kept = {learner: concepts[course] for (_, course), learner in behind.items()}
    held_out = [row for row in read(data.folder / "test.csv") if row[1] in kept.get(row[0], ())]
    write(data.folder / "test.csv", "learner,concept", held_out)
    return behind


def new_courses(data: Copy) -> None:
    """Also prints how a count of shared teachers and topics ranks them."""
    courses = [row[0] for row in read(data.train / "courses.csv")]
    new = data.random.sample(courses, len(courses) // 10)
    is_new = set(new)
    data.events = [event for event in data.events if event[1] not in is_new]
    data.add([])
    statuses = ([course, "active" if course in is_new else "retired"] for course in courses)
    write(data.train / "courses.csv", "course,status", statuses)
    held_out = [row for row in read(data.folder / "test.csv") if row[1] in is_new]
    write(data.folder / "test.csv", "learner,course", held_out)

    tags: dict[str, set[str]] = defaultdict(set)
    for course, tag in read(data.train / "teachers.csv") + read(data.train / "topics.csv"):
        tags[course].add(tag)
    histories, lists = data.by_learner(), list[tuple[str, int, str]]()
    for learner, _ in held_out:
        own = Counter(tag for event in histories[learner] for tag in tags[event[1]])
        shared = {course: sum(own[tag] for tag in tags[course]) for course in new}
        best = sorted(new, key=shared.__getitem__, reverse=True)[:10]
        lists += ((learner, rank, course) for rank, course in enumerate(best, 1))
    counted = score(data.folder, as_csv(LISTS, lists), data.folder)["ndcg@10"]
    print(f"{len(new)} new courses; shared teachers and topics score {counted}")


CHANGES: dict[str, Callable[[Copy], dict[tuple[str, str], str] | None]] = {
    "plain": lambda _: None,
    "terms": terms,
    "timetable": timetable,
    "crawlers": crawlers,
    "2099": wrong_date,
    "one-course": lambda data: side_by_side(data, 1),
    "five-courses": lambda data: side_by_side(data, 5),
    "new-courses": new_courses,
}


def measure(condition: str, seed: int, arguments: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scratch, home, task = Path(folder), Path(folder) / "home", task_of(arguments.set)
        data = Copy(copy_of(arguments.set, scratch), task, random.Random(seed))
        behind, work = CHANGES[condition](data), ["--task", task, "--device", arguments.device]
        rows = parse(
            trained_lists(data.folder, home, work, "--model", arguments.model, "--seed", seed)
        )
        if behind:
            rows = [
                [behind[row[0], course], *row[1:]]
                for course in sorted({course for _, course in behind})
                for row in parse(all_lists(home, *work, "--course", course).output)
                if (row[0], course) in behind
            ]
        lists = as_csv(LISTS, ([row[0], row[1], row[2].partition("@")[0]] for row in rows))
        return score(data.folder, lists, scratch)["ndcg@10"]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("set")
    parser.add_argument("conditions", nargs="+", choices=CHANGES)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    for condition in arguments.conditions:
        each = [measure(condition, seed, arguments) for seed in range(arguments.seeds)]
        print(
            f"{arguments.set}, {condition}: NDCG@10 {statistics.mean(each):.4f} {each}", flush=True
        )


if __name__ == "__main__":
    main()
