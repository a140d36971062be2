#!/usr/bin/env python3
"""Times TTRKRec's two stages beside Tensorly and PyTorch, on one machine, in one run.

    compare_ttrkrec.py cpu|cuda [decomposition] [step]

It needs numpy, with tensorly for the decomposition and PyTorch for the step.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from product import SHARED, bench, lmsrec, median_seconds, run

CONCEPTS = {"concepts-mooccube": 1202, "concepts-mooper": 1981}
BATCH, CANDIDATES, WIDTH, HEADS, FEATURES, EVIDENCE, STEPS = 60, 50, 120, 8, 64, 2, 100

# In a process of its own, so that the peak memory is its alone. Takes the cells, shape and ranks.
TENSORLY = """
import json, sys, time
import numpy as np
from tensorly.decomposition import tucker
cells = np.loadtxt(sys.argv[1], "i4", delimiter=",")
tensor = np.zeros(json.loads(sys.argv[2]), "f4")
tensor[tuple(cells.T[:-1])] = cells.T[-1]
start = time.perf_counter()
core, _ = tucker(tensor, json.loads(sys.argv[3]))
seconds = time.perf_counter() - start
kept = np.square(core, dtype="f8").sum() / np.square(cells.T[-1], dtype="f8").sum()
print(json.dumps({"seconds": seconds, "error": float(np.sqrt(1 - kept))}))
"""


def decomposition(device: str, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, cells = Path(scratch, "home"), Path(scratch, "cells.csv")
        lmsrec("import", home, SHARED / "data" / name / "train")
        our_run = bench("ttrkrec", device, "decompose", home, cells)
        ours = json.loads(our_run.output)
        their_run = run(sys.executable, "-c", TENSORLY, cells, ours["shape"], ours["ranks"])
    theirs = json.loads(their_run.output)
    print(
        f"{name}, {ours['shape']} to {ours['ranks']}: {ours['seconds']:.2f} s, "
        f"Tensorly {theirs['seconds']:.1f} s: {theirs['seconds'] / ours['seconds']:.1f} times faster; "
        f"error {ours['error']:.6f} and {theirs['error']:.6f}; "
        f"peak memory {our_run.peak_gb:.3f} and {their_run.peak_gb:.3f} GB"
    )


def torch_step(device: str, concepts: int) -> float:
    """The same layer and loss, with PyTorch's own attention and fused optimiser."""
    import torch
    from torch import nn

    torch.set_default_device(device)
    embedding, encoding = nn.Embedding(concepts, WIDTH), torch.randn(concepts, WIDTH)
    attention = nn.MultiheadAttention(WIDTH, HEADS, bias=False, batch_first=True)
    norm, hidden, output = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
    lift, shortcut = nn.Linear(EVIDENCE, WIDTH, bias=False), nn.Linear(EVIDENCE, 1, bias=False)
    fusion = nn.Linear(FEATURES, WIDTH)
    layers = nn.ModuleList([embedding, attention, norm, hidden, output, lift, shortcut, fusion])
    optimizer = torch.optim.AdamW(layers.parameters(), 1e-3, weight_decay=1e-5, fused=True)
    items = torch.randint(concepts, (BATCH, CANDIDATES))
    evidence, features = torch.rand(BATCH, CANDIDATES, EVIDENCE), torch.rand(BATCH, FEATURES)
    labels = torch.zeros(BATCH, CANDIDATES).index_fill(1, torch.arange(5), 0.2)

    def steps() -> None:
        for _ in range(STEPS):
            x = embedding(items) + encoding[items] + lift(evidence)
            x = norm(x + attention(x, x, x, need_weights=False)[0])
            scores = output(hidden(x).relu()) @ fusion(features)[:, :, None] + shortcut(evidence)
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores[:, :, 0], labels).backward()
            optimizer.step()
        if device == "cuda":
            torch.cuda.synchronize()

    return median_seconds(steps, 5) / STEPS


def step(device: str, name: str) -> None:
    ours = float(bench("ttrkrec", device, "step", CONCEPTS[name]).output)
    theirs = torch_step(device, CONCEPTS[name])
    print(
        f"{name}, one step: {ours * 1e3:.2f} ms, PyTorch {theirs * 1e3:.2f} ms: "
        f"{theirs / ours:.1f} times faster"
    )


def main() -> None:
    parts = {"decomposition": decomposition, "step": step}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("parts", nargs="*", default=parts)
    arguments = parser.parse_args()
    for part in arguments.parts:
        for name in CONCEPTS:
            parts[part](arguments.device, name)


if __name__ == "__main__":
    main()
