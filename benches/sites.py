#!/usr/bin/env python3
"""Writes a generated, long-tailed site as CSV files, with its events in order of time.

At --scale 1, `courses` has 1,000,000 learners, 30,000 courses and 10,000,000 enrolments, and
`concepts` has 50,000 learners, 200,000 concepts in 4,000 courses and 20,000,000 rows of activity.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
START, DAY = 1_700_000_000, 86_400
SUBJECT, SYLLABUS = 30, 50


def write(path: Path, header: str, row: str, *columns: NDArray[np.generic]) -> None:
    with path.open("w") as file:
        file.write(header + "\n")
        for start in range(0, len(columns[0]), 1 << 18):
            parts = (column[start : start + (1 << 18)].tolist() for column in columns)
            file.writelines(row % cells for cells in zip(*parts, strict=True))


def popular(random: np.random.Generator, items: int, count: int) -> Numbers:
    """Draws by Zipf's law."""
    weights = 1 / (np.arange(items) + 5.0)
    return random.choice(items, count, p=weights / weights.sum())


def owners(random: np.random.Generator, learners: int, rows: int) -> Numbers:
    """The learner of each row. Everybody has one, and a few have very many."""
    shares = random.lognormal(0, 1, learners)
    counts = 1 + random.multinomial(rows - learners, shares / shares.sum())
    return np.repeat(np.arange(learners), counts)


def running(steps: Numbers, starts: NDArray[np.bool_]) -> Numbers:
    """The sum of the steps since the last start."""
    sums = np.cumsum(steps)
    since: Numbers = sums - sums[starts][np.cumsum(starts) - 1]
    return since


def walks(
    random: np.random.Generator, learner: Numbers, areas: int, stay: float, strides: list[float]
) -> tuple[Numbers, Numbers, Numbers]:
    """Each row's area, its place there and its time. A learner walks through an area for a while,
    and then goes on to one nearby or to a popular one."""
    rows, first = len(learner), np.diff(learner, prepend=-1) > 0
    starts = first | (random.random(rows) > stay)
    home = popular(random, areas, learner[-1] + 1)[learner[starts]]
    near = (home + random.geometric(0.3, len(home)) - 1) % areas
    area = np.where(random.random(len(home)) < 0.6, near, popular(random, areas, len(home)))
    walk = np.cumsum(starts) - 1
    steps = random.choice(len(strides), rows, p=strides)
    place = (random.geometric(0.4, len(home)) - 1)[walk] + running(steps, starts)
    pace = 300 * DAY / np.maximum(np.bincount(learner), 20)[learner]
    gaps = 1 + random.exponential(pace).astype(np.int64)
    time = random.integers(0, 400 * DAY, learner[-1] + 1)[learner] + running(gaps, first)
    return area[walk], place, START + time


def courses(folder: Path, scale: float, random: np.random.Generator) -> None:
    subjects = max(round(1000 * scale), 1)
    learner = owners(random, round(1e6 * scale), round(1e7 * scale))
    subject, place, time = walks(random, learner, subjects, 0.7, [0, 0.6, 0.25, 0.15])
    course, order = subject * SUBJECT + place % SUBJECT, np.argsort(time)
    events = (learner[order], course[order], time[order])
    write(folder / "enrolments.csv", "learner,course,time", "u%d,c%d,%d\n", *events)
    every = np.arange(subjects * SUBJECT)
    write(folder / "courses.csv", "course,title", "c%d,Course %d\n", every, every)
    write(folder / "teachers.csv", "course,teacher", "c%d,t%d\n", every, every // 4)
    write(folder / "topics.csv", "course,topic", "c%d,s%d\n", every, every // SUBJECT)


def concepts(folder: Path, scale: float, random: np.random.Generator) -> None:
    count = max(round(4000 * scale), 1)
    learner = owners(random, round(5e4 * scale), round(2e7 * scale))
    course, place, time = walks(random, learner, count, 0.975, [0.2, 0.7, 0.07, 0.03])
    concept, order = course * SYLLABUS + place % SYLLABUS, np.argsort(time)
    seconds = random.lognormal(5, 1, len(order)).astype(np.int64)
    events = (learner[order], concept[order], time[order], seconds)
    write(folder / "activity.csv", "learner,concept,time,seconds", "u%d,k%d,%d,%d\n", *events)
    every = np.arange(count * SYLLABUS)
    places = (every, every // SYLLABUS, every % SYLLABUS)
    write(folder / "concepts.csv", "concept,course,position", "k%d,c%d,%d\n", *places)


SITES = {"courses": courses, "concepts": concepts}


def generate(kind: str, folder: Path, scale: float, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    SITES[kind](folder, scale, np.random.default_rng(seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SITES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))
