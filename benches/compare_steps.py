#!/usr/bin/env python3
"""Times the sequence model's training step beside the same network in eager PyTorch.

    compare_steps.py cpu|cuda

Both take the same batches, without the hypergraphs, which are convolved once in many steps. PyTorch
has its own attention, LSTM and fused AdamW. It cuts each batch into groups of like length, so that
it pads little, and gets its best number of groups. It is spared the masking of known items.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from datasets import task_of
from product import SHARED, bench, lmsrec, median_seconds


def torch_step(device: str, case: dict[str, Any], groups: int) -> float:
    import torch
    from torch import nn
    from torch.nn.functional import dropout, scaled_dot_product_attention, softplus

    torch.set_default_device(device)
    items, width, state = case["items"], case["width"], case["state_width"]
    vectors, bias = nn.Embedding(items, width), nn.Embedding(items, 1)
    before, after, lstm = (
        nn.LayerNorm(width),
        nn.LayerNorm(width),
        nn.LSTM(width, state, batch_first=True),
    )
    attention, fusion = (
        nn.Linear(width, 3 * width, bias=False),
        nn.Linear(state + width, width, bias=False),
    )
    layers = nn.ModuleList([vectors, bias, before, after, lstm, attention, fusion])
    optimizer = torch.optim.AdamW(layers.parameters(), 4e-3, fused=True)

    def padded(batch: list[list[int]]) -> list[Any]:
        rows = [torch.tensor(row) for row in sorted(batch, key=len)]
        size = -(-len(rows) // groups)
        parts = [
            nn.utils.rnn.pad_sequence(rows[n : n + size], True, -1)
            for n in range(0, len(rows), size)
        ]
        return [(p[:, :-1].clamp(min=0), p[:, 1:] >= 0, p[:, 1:][p[:, 1:] >= 0]) for p in parts]

    def encode(inputs: Any, real: Any) -> Any:
        x = dropout(before(vectors(inputs)), 0.2)
        heads = attention(x)[:, None].chunk(3, -1)
        attended = x + dropout(scaled_dot_product_attention(*heads, is_causal=True)[:, 0], 0.2)
        mean = x.cumsum(1) / torch.arange(1, x.shape[1] + 1)[:, None]
        fused = fusion(torch.cat([lstm(attended)[0][real], mean[real]], -1))
        return after(attended[real] + dropout(fused, 0.2))

    batches = [padded(batch) for batch in case["batches"]]

    def steps() -> None:
        for parts in batches:
            learners = torch.cat([encode(inputs, real) for inputs, real, _ in parts])
            targets, drawn = (
                torch.cat([part[2] for part in parts]),
                torch.randint(items, (case["negatives"],)),
            )
            right = (learners * vectors(targets)).sum(-1) + bias(targets)[:, 0]
            others = torch.addmm(bias(drawn).T, learners, vectors(drawn).T).logsumexp(-1)
            optimizer.zero_grad()
            softplus(others - right).sum().backward()
            optimizer.step()
        if device == "cuda":
            torch.cuda.synchronize()

    return median_seconds(steps, 3) / len(batches)


if __name__ == "__main__":
    if sys.argv[1:] not in (["cpu"], ["cuda"]):
        sys.exit(__doc__)
    for name in ("courses-mooccubex", "courses-coco"):
        with tempfile.TemporaryDirectory() as home:
            lmsrec("import", Path(home), SHARED / "data" / name / "train")
            ours = json.loads(bench("hhaocr", sys.argv[1], home, task_of(name)).output)
        theirs = min(torch_step(sys.argv[1], ours, groups) for groups in (1, 4, 8))
        print(
            f"{name}: {ours['seconds'] * 1e3:.1f} ms, PyTorch {theirs * 1e3:.1f} ms: "
            f"{theirs / ours['seconds']:.1f} times faster"
        )
