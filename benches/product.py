"""Runs the lmsrec command and the shared scripts, for the benchmarks.

LMSREC names the command, LMSREC_SHARED the folder with data/ and bench/, and LMSREC_BENCHES a folder
of built benchmark programs, without which cargo builds them.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("LMSREC_SHARED", ROOT.parent / "shared"))
COMMAND = Path(os.environ.get("LMSREC", ROOT / "target/release/lmsrec"))

# Measured from a fresh interpreter, since a child's peak memory starts at that of its parent.
PEAK = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
"""


@dataclass
class Run:
    """A finished process."""

    output: str
    seconds: float
    cpu_seconds: float
    peak_gb: float


def run(*arguments: object) -> Run:
    """Runs a process to its end."""
    command = [sys.executable, "-c", PEAK, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{arguments[0]} failed:\n{done.stderr}")
    seconds, cpu_seconds, kibibytes = done.stderr.split()[-3:]
    return Run(done.stdout, float(seconds), float(cpu_seconds), int(kibibytes) * 1024 / 1e9)


def lmsrec(verb: str, home: Path, *arguments: object) -> Run:
    return run(COMMAND, verb, "--home", home, *arguments)


def bench(name: str, device: str, *arguments: object) -> Run:
    """Runs the program of benches/<name>.rs."""
    if "LMSREC_BENCHES" in os.environ:
        return run(Path(os.environ["LMSREC_BENCHES"]) / name, device, *arguments)
    cargo = ["cargo", "build", "--release", "--bench", name, "--message-format", "json"]
    features = ["--features", "cuda"] if device == "cuda" else []
    messages = run(*cargo, *features, "--manifest-path", ROOT / "Cargo.toml").output.splitlines()
    built = [m for m in map(json.loads, messages) if m.get("target", {}).get("name") == name]
    return run(built[-1]["executable"], device, *arguments)


def median_seconds(work: Callable[[], object], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def all_lists(home: Path, *arguments: object) -> Run:
    return lmsrec("recommend", home, "--all", "--format", "csv", *arguments)


def parse_lists(text: str) -> dict[str, list[str]]:
    lists = defaultdict(list)
    for row in csv.DictReader(text.splitlines()):
        lists[row["learner"]].append(row["item"])
    return lists


def score(dataset: Path, lists: str, scratch: Path) -> dict[str, float]:
    """What the independent scorer makes of lists in CSV."""
    path = scratch / "lists.csv"
    path.write_text(lists)
    scored = run(sys.executable, SHARED / "bench/score.py", dataset, path, "--json")
    return {name: float(value) for name, value in json.loads(scored.output).items()}
