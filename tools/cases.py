"""Case files: SQL in the sections `-- about:`, `-- setup`, and `-- query` or `-- writes`.

A case that is timed may also have a `-- reference`, which is a quicker form of the query; `-- connection`, which runs
first in each measuring connection; and `-- cleanup`, which runs last there.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from tools import statements
from tools.command import Failure

_SECTIONS = ["setup", "connection", "query", "writes", "reference", "cleanup"]
_HEADING = re.compile(rf"^-- (?:(about):|({'|'.join(_SECTIONS)})[ \t]*$)", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    line: int
    sql: str


@dataclass(frozen=True)
class Case:
    path: Path
    about: str
    setup: list[Statement]
    connection: list[Statement]
    query: list[Statement]
    writes: list[Statement]
    reference: list[Statement]
    cleanup: list[Statement]


def read_case(path: Path) -> Case:
    return parse_case(path, path.read_text())


def parse_case(path: Path, text: str) -> Case:
    """A heading may be repeated; its statements are then joined."""
    headings = list(_HEADING.finditer(text))
    about = ""
    sections: dict[str, list[Statement]] = {name: [] for name in _SECTIONS}
    for heading, end in zip(headings, [following.start() for following in headings[1:]] + [len(text)]):
        body = text[heading.end():end]
        if heading[1]:
            about = " ".join(body.replace("\n--", " ").split())
        else:
            sections[heading[2]] += [Statement(text.count("\n", 0, heading.end() + offset) + 1, sql)
                                     for offset, sql in statements.split(body)]
    if not sections["query"] and not sections["writes"]:
        raise Failure(f"{path} has no statement under `-- query` or `-- writes`")
    return Case(path, about, **sections)


def script(section: list[Statement]) -> str:
    return ";\n".join(statement.sql for statement in section)
