#!/usr/bin/env python3
"""Times lmsrec beside its peers on one machine, in one run.

    compare.py cpu|cuda [top-n] [training]

It needs numpy and safetensors; implicit for Top-N on the CPU and PyTorch on a GPU; and
rectools[torch] for training.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from latency import latency
from product import SHARED, all_lists, bench, lmsrec, median_seconds, parse_lists, run, score
from safetensors.numpy import load_file, save_file

WIDTH, TOP, SEEN, PEER_EPOCHS = 128, 10, 11, 16
SIZES = {
    "cpu": [(97_722, 3321)],
    "cuda": [(200_000, 700), (97_722, 3321), (50_000, 8000), (8192, 100_000)],
}
Arrays = dict[str, Any]


def implicit_top_n(case: Arrays) -> tuple[float, Any]:
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    shape = (len(case["queries"]), len(case["vectors"]))
    seen = csr_matrix((np.ones(len(case["seen"]), "f4"), case["seen"], case["starts"]), shape)
    seen.sum_duplicates()
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=WIDTH)
    model.user_factors, model.item_factors = case["queries"], case["vectors"]

    def recommend() -> Any:
        return model.recommend(np.arange(shape[0]), seen, TOP)[0]

    # implicit advises one BLAS thread, but is sometimes faster with more. It gets the better one.
    with threadpool_limits(1, "blas"):
        advised = median_seconds(recommend, 3)
    return min(advised, median_seconds(recommend, 3)), recommend()


def torch_top_n(case: Arrays) -> tuple[float, Any]:
    """PyTorch is timed without the mask, which lmsrec applies."""
    import torch

    queries, vectors = (torch.from_numpy(case[name]).cuda() for name in ("queries", "vectors"))
    seen = torch.from_numpy(case["seen"].astype("i8")).cuda().view(-1, SEEN)
    items = (queries @ vectors.T).scatter_(1, seen, -torch.inf).topk(TOP).indices

    def search() -> None:
        (queries @ vectors.T).topk(TOP)
        torch.cuda.synchronize()

    return median_seconds(search, 31), items.cpu().numpy()


def top_n(device: str, scratch: Path) -> None:
    name, peer = ("PyTorch", torch_top_n) if device == "cuda" else ("implicit", implicit_top_n)
    random = np.random.default_rng(0)
    for learners, items in SIZES[device]:
        case: Arrays = {
            "queries": random.standard_normal((learners, WIDTH), "f4"),
            "vectors": random.standard_normal((items, WIDTH), "f4"),
            "starts": np.arange(learners + 1, dtype="u4") * SEEN,
            "seen": random.integers(0, items, learners * SEEN, "u4"),
        }
        save_file(case, scratch / "case")
        ours = float(bench("top_n", device, scratch / "case", scratch / "items").output)
        theirs, expected = peer(case)
        found = load_file(scratch / "items")["items"]
        same = (found[:, :, None] == expected[:, None, :]).any(2).mean()
        print(
            f"Top-{TOP} of {learners:,} x {items:,}: {ours * 1e3:.2f} ms, "
            f"{name} {theirs * 1e3:.2f} ms: {theirs / ours:.1f} times faster, {same:.4%} same items"
        )


def training(device: str, scratch: Path) -> None:
    dataset, home = SHARED / "data/courses-mooccubex", scratch / "home"
    print(f"Import: {lmsrec('import', home, dataset / 'train').seconds:.1f} s")
    ours = lmsrec("train", home, "--task", "course", "--device", device)
    lists = all_lists(home, "--device", device)
    print(f"Training: {ours.seconds:.1f} s, peak memory {ours.peak_gb:.2f} GB")
    print(f"All lists: {lists.seconds:.1f} s, {score(dataset, lists.output, scratch)}")
    if device == "cuda":
        on_cpu = parse_lists(all_lists(home, "--device", "cpu").output)
        on_gpu = parse_lists(lists.output)
        same = sum(len(set(items) & set(on_cpu[learner])) for learner, items in on_gpu.items())
        print(f"CUDA and CPU agree on {same / TOP / len(on_cpu):.4%} of items")
    else:
        print(latency(dataset.name, home, scratch), end="")

    # On a CPU the peer's epochs take hours, and each as long as the first.
    epochs = PEER_EPOCHS if device == "cuda" else 1
    peer = run(sys.executable, SHARED / "bench/peers.py", dataset, "sasrec", "--epochs", epochs)
    theirs = float(re.findall(r"fit_s (\S+)", peer.output)[0]) * PEER_EPOCHS / epochs
    print(f"RecTools SASRec with --epochs {epochs}, peak memory {peer.peak_gb:.2f} GB:")
    print(peer.output.strip())
    print(
        f"Its {PEER_EPOCHS} epochs: {theirs:.0f} s; lmsrec is {theirs / ours.seconds:.1f} times faster"
    )


def main() -> None:
    parts = {"top-n": top_n, "training": training}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("device", choices=SIZES)
    parser.add_argument("parts", nargs="*", default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            parts[part](arguments.device, Path(scratch))


if __name__ == "__main__":
    main()
