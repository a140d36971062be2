"""Reads include/lmsrec.h, whose form cbindgen fixes."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMENT = r"(?:/\*\*((?:(?!\*/).)*)\*/\s*)?"


@dataclass
class Constant:
    name: str
    value: int
    doc: str


@dataclass
class Enum:
    """Names are without their prefix: the constant `OK` of `status`."""

    name: str
    doc: str
    constants: list[Constant]


@dataclass
class Field:
    name: str
    type: str
    offset: int


@dataclass
class Struct:
    """Laid out for a 64-bit system."""

    name: str
    fields: list[Field]
    size: int


def one_line(text: str) -> str:
    return " ".join(text.split())


def prose(comment: str) -> str:
    return one_line(re.sub(r"^\s*\*", "", comment, flags=re.MULTILINE))


def layout(name: str, body: str) -> Struct:
    fields, end = [], 0
    for kind, field in re.findall(r"\s*([^;]*?)(\w+);", body):
        size = 4 if kind.strip() in ("uint32_t", "lmsrec_stage") else 8
        if size == 8 and "*" not in kind and not re.fullmatch(r"(size_t|u?int64_t|double) ", kind):
            raise ValueError(f"the size of {name}.{field} is not known here")
        fields.append(Field(field, kind.strip(), end + -end % size))
        end = fields[-1].offset + size
    return Struct(name, fields, end + -end % 8)


class Header:
    def __init__(self, text: str) -> None:
        self.major, self.minor = map(int, re.findall(r"#define LMSREC_ABI_\w+ (\d+)", text))
        self.enums = []
        for doc, name, body in re.findall(
            COMMENT + r"\nenum lmsrec_(\w+)\n.*?{(.*?)\n};", text, re.DOTALL
        ):
            found = re.findall(rf"{COMMENT}LMSREC_{name.upper()}_(\w+) = (\d+),", body, re.DOTALL)
            constants = [Constant(own, int(value), prose(doc)) for doc, own, value in found]
            self.enums.append(Enum(name, prose(doc), constants))
        code = re.sub(r"/\*.*?\*/|^#.*?$", "", text, flags=re.DOTALL | re.MULTILINE)
        self.handles: list[str] = re.findall(r"typedef struct (\w+) \1;", code)
        bodies = re.findall(r"typedef struct (\w+) {(.*?)}", code, re.DOTALL)
        self.structs = [layout(name, body) for name, body in bodies]
        self.callbacks = [
            one_line(own) for own in re.findall(r"typedef \w+ \(\*.*?;", code, re.DOTALL)
        ]
        declared = re.findall(
            r"[^;{}]*?\b(?:lmsrec_\w+)\(.*?;", code.split('extern "C" {')[1], re.DOTALL
        )
        self.functions = {re.findall(r"(\w+)\(", own)[0]: one_line(own) for own in declared}

    @staticmethod
    def read() -> "Header":
        return Header((ROOT / "include/lmsrec.h").read_text())
