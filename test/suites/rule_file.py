"""The format of `test/rules/**/*.test`, which docs/testing.md describes."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from test.run import place
from tools.command import Failure

_SEPARATOR = "----"
_KINDS = ("schema", "rewrite", "optimize", "contest")


@dataclass
class Block:
    line: int
    kind: str  # One of _KINDS.
    sql: str
    expect: list[str] = field(default_factory=list)
    expect_not: list[str] = field(default_factory=list)
    tree: str | None = None
    tree_lines: slice = field(default_factory=lambda: slice(0))  # Of the file.
    data: dict[str, str] = field(default_factory=dict)  # For a contest: what makes its rule win, and lose.


def read_blocks(path: Path) -> list[Block]:
    lines = [(number, line.rstrip()) for number, line in enumerate(path.read_text().splitlines(), 1)
             if not line.startswith("#")]
    return [_parse(path, list(block)) for filled, block in groupby(lines, key=lambda line: bool(line[1])) if filled]


def replace_trees(path: Path, trees: list[tuple[Block, str]]) -> None:
    lines = path.read_text().splitlines()
    for block, tree in sorted(trees, key=lambda change: -change[0].line):
        lines[block.tree_lines] = tree.splitlines()
    path.write_text("\n".join(lines) + "\n")


def _parse(path: Path, lines: list[tuple[int, str]]) -> Block:
    numbers, texts = [number for number, _ in lines], [text for _, text in lines]
    kind, *options = texts[0].split()
    end = texts.index(_SEPARATOR) if _SEPARATOR in texts else len(texts)
    block = Block(numbers[0], kind, "\n".join(texts[1:end]).rstrip(";"))
    if kind not in _KINDS or not block.sql:
        raise Failure(f"{place(path, block.line)}: a block is one of {', '.join(_KINDS)}, and then SQL")
    for option in options:
        name, _, rules = option.partition("=")
        if kind == "schema" or name not in ("expect", "expect-not") or not rules:
            raise Failure(f"{place(path, block.line)}: unknown option {option}")
        (block.expect if name == "expect" else block.expect_not).extend(rules.split(","))
    if kind == "contest":
        block.data = dict(text.partition(": ")[::2] for text in texts[end + 1:])
        if list(block.data) != ["wins", "loses"] or len(block.expect) != 1:
            raise Failure(f"{place(path, block.line)}: a contest expects one rule, and ends in `wins:` and `loses:`")
    elif end < len(texts):
        block.tree, block.tree_lines = "\n".join(texts[end + 1:]), slice(numbers[end], numbers[-1])
    return block
