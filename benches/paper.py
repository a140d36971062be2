#!/usr/bin/env python3
"""Scores models under TTRKRec's protocol: each held-out concept against 99 sampled others.

paper.py MODEL...
"""

import math
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from datasets import read
from product import SHARED, all_lists, lmsrec, parse_lists

DATASET, NEGATIVES = SHARED / "data/concepts-datastructures", 99


def measure(model: str, home: Path) -> str:
    lmsrec("import", home, DATASET / "train")
    lmsrec("train", home, "--task", "concept", "--model", model)
    lists = parse_lists(all_lists(home, "--task", "concept", "--top", 1000).output)
    held_out, draw, cases = defaultdict(list), random.Random(0), []
    for learner, concept in read(DATASET / "test.csv"):
        held_out[learner].append(concept)
    for learner, wanted in held_out.items():
        others = [place for place, own in enumerate(lists[learner]) if own not in wanted]
        for place in map(lists[learner].index, wanted if others else []):
            drawn = draw.sample(others, min(NEGATIVES, len(others)))
            cases.append((sum(other < place for other in drawn), len(drawn)))

    def ndcg(k: int) -> float:
        return statistics.mean(1 / math.log2(above + 2) if above < k else 0 for above, _ in cases)

    auc = statistics.mean(1 - above / count for above, count in cases)
    mrr = statistics.mean(1 / (above + 1) for above, _ in cases)
    negatives = statistics.mean(count for _, count in cases)
    return f"AUC {auc:.4f}, NDCG@5 {ndcg(5):.4f}, NDCG@10 {ndcg(10):.4f}, MRR {mrr:.4f}; {negatives:.0f} negatives"


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {measure(name, Path(folder))}")
