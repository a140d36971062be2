#!/usr/bin/env python3
"""Fails if lmsrec.h breaks include/abi.txt, or if a binding lacks one of its calls.

With --accept, it adds what is new to that baseline. Only a new major version may drop anything.
"""

import re
import sys

from header import ROOT, Header

BASELINE = ROOT / "include/abi.txt"
BINDINGS = {"PHP": ("bindings/php/src", "*.php"), "Java": ("bindings/java/src/main", "*.java")}


def facts(header: Header) -> list[str]:
    """What a compiled program relies on. The names of parameters are not part of that."""
    calls = (
        re.sub(r"(?<=[ *])\w+(?=[,)])", "", own)
        for own in [*header.callbacks, *header.functions.values()]
    )
    return [
        *(f"{enum.name}.{c.name} = {c.value}" for enum in header.enums for c in enum.constants),
        *(f"{s.name}.{f.name}: {f.type} at {f.offset}" for s in header.structs for f in s.fields),
        *(re.sub(r" (?=[,)])", "", call) for call in calls),
    ]


def breaks(baseline: list[str], header: Header) -> list[str]:
    """The first line of a baseline is its version."""
    major, minor = map(int, baseline[0].split()[1].split("."))
    if header.major > major:
        return []
    now = facts(header)
    faults = [f"removed or changed: {fact}" for fact in baseline[1:] if fact not in now]
    if (header.major, header.minor) < (major, minor + bool(set(now) - set(baseline))):
        faults.append("the header has grown, so LMSREC_ABI_MINOR must rise")
    return faults


def lacking(header: Header) -> list[str]:
    faults = []
    for language, (folder, pattern) in BINDINGS.items():
        source = "\n".join(file.read_text() for file in (ROOT / folder).rglob(pattern))
        # Neither a comment nor a native declaration is a call.
        code = re.sub(
            r"/\*.*?\*/|//.*?$|(?<!\$)\bnative\b.*?;", "", source, flags=re.DOTALL | re.MULTILINE
        )
        missing = (name for name in header.functions if not re.search(rf"\b{name}\b", code))
        faults += [f"the {language} binding never calls {name}" for name in missing]
    return faults


def main() -> None:
    header = Header.read()
    current = [f"ABI {header.major}.{header.minor}", *facts(header)]
    baseline = BASELINE.read_text().splitlines() if BASELINE.exists() else current
    faults = breaks(baseline, header)
    if "--accept" in sys.argv and not faults:
        BASELINE.write_text("\n".join(current) + "\n")
    if not BASELINE.exists() or not faults and BASELINE.read_text().splitlines() != current:
        faults.append("the baseline lacks what is new; run bindings/tools/guard.py --accept")
    sys.exit("\n".join(faults + lacking(header)) or None)


if __name__ == "__main__":
    main()
