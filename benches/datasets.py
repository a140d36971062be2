"""Reading, changing and scoring copies of the real data sets."""

import csv
import io
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from product import SHARED, all_lists, lmsrec

Rows = list[list[str]]


def task_of(name: str) -> str:
    return name.split("s-")[0]


def read(path: Path) -> Rows:
    """Without the header. A file that the set lacks has no rows."""
    return parse(path.read_text(encoding="utf-8")) if path.exists() else []


def parse(text: str) -> Rows:
    return list(csv.reader(io.StringIO(text)))[1:]


def as_csv(header: str, rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()


def write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    path.write_text(as_csv(header, rows), encoding="utf-8")


def header_of(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].strip()


def copy_of(name: str, scratch: Path) -> Path:
    copy = scratch / "data"
    (copy / "train").mkdir(parents=True)
    for file in (SHARED / "data" / name).rglob("*.csv"):
        shutil.copyfile(file, copy / file.relative_to(SHARED / "data" / name))
    return copy


def trained_lists(dataset: Path, home: Path, work: Sequence[str], *options: object) -> str:
    """Every learner's list in CSV. `work` names the task and the device."""
    lmsrec("import", home, dataset / "train")
    lmsrec("train", home, *work, *options)
    return all_lists(home, *work).output
