#!/usr/bin/env python3
"""Times one `ease` or `markov` list from a history in the call, through C, beside implicit's ALS
with `recalculate_user`. Both run on one core, on the same histories of courses-mooccubex."""

import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from datasets import read
from latency import compiled
from product import SHARED, lmsrec, run

TRAIN = SHARED / "data/courses-mooccubex/train"


def implicit_timer(histories: list[list[str]], guests: list[int]) -> Callable[[], float]:
    """Gives what measures its median, in milliseconds."""
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    _, items = np.unique([item for history in histories for item in history], return_inverse=True)
    seen = csr_matrix((np.ones(len(items), "f4"), items, np.cumsum([0, *map(len, histories)])))
    threadpool_limits(1)
    model = AlternatingLeastSquares(factors=128, regularization=100, alpha=10, iterations=1)
    model.fit(seen, show_progress=False)

    def seconds(row: object) -> float:
        start = time.perf_counter()
        model.recommend(0, row, 10, recalculate_user=True)
        return time.perf_counter() - start

    rows = [seen[guest] for guest in guests]
    return lambda: 1e3 * statistics.median(map(seconds, rows))


def compare(scratch: Path) -> None:
    taken = defaultdict(list)
    for learner, course in read(TRAIN / "enrolments.csv"):
        taken[learner].append(course)
    histories, home = list(taken.values()), scratch / "home"
    guests = random.Random(0).sample(range(len(histories)), 3000)
    (scratch / "guests").write_text("\n".join(" ".join(histories[n][-200:]) for n in guests))
    peer, options = implicit_timer(histories, guests), json.dumps({"home": str(home)})
    command = [*compiled(scratch), options, scratch / "guests"]
    lmsrec("import", home, TRAIN)
    for model in ("ease", "markov"):
        lmsrec("train", home, "--model", model)
        turns = [(float(run(*command).output.split()[3]), peer()) for _ in range(5)]
        ours, theirs = np.median(turns, axis=0)
        print(f"{model}: {ours:.3f} ms, implicit {theirs:.3f} ms: {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder))
