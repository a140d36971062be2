#!/usr/bin/env python3
"""Times one `ease` or `markov` list from a history in the call, through C, beside implicit's ALS
with `recalculate_user`. Both run on one core, on the same histories of courses-mooccubex."""

import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from datasets import read
from latency import compiled
from product import SHARED, lmsrec, run

TRAIN = SHARED / "data/courses-mooccubex/train"


def implicit_ms(histories: list[list[str]], guests: list[int]) -> float:
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    _, items = np.unique([item for history in histories for item in history], return_inverse=True)
    starts = np.cumsum([0, *map(len, histories)])
    seen = csr_matrix((np.ones(len(items), "f4"), items, starts))
    with threadpool_limits(1):
        model = AlternatingLeastSquares(factors=128, regularization=100, alpha=10, iterations=1)
        model.fit(seen, show_progress=False)
        seconds = []
        for row in [seen[guest] for guest in guests]:
            start = time.perf_counter()
            model.recommend(0, row, 10, recalculate_user=True)
            seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds)


def compare(scratch: Path) -> None:
    taken = defaultdict(list)
    for learner, course in read(TRAIN / "enrolments.csv"):
        taken[learner].append(course)
    histories, home = list(taken.values()), scratch / "home"
    guests = random.Random(0).sample(range(len(histories)), 3000)
    (scratch / "guests").write_text("\n".join(" ".join(histories[n][-200:]) for n in guests))
    program, theirs = compiled(scratch), implicit_ms(histories, guests)
    lmsrec("import", home, TRAIN)
    for model in ("ease", "markov"):
        lmsrec("train", home, "--model", model)
        printed = run(*program, json.dumps({"home": str(home)}), scratch / "guests").output
        ours = float(printed.split("median ")[1].split()[0])
        print(f"{model}: {ours:.3f} ms, implicit {theirs:.3f} ms: {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder))
