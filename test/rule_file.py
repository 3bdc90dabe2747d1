"""The format of `test/rules/**/*.test`, which docs/testing.md describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from tools import statements
from tools.command import ROOT, Failure

_SCHEMAS = ROOT / "test" / "rules" / "schemas"
_SEPARATOR = "----"
_KINDS = ("rewrite", "optimize", "contest")


@dataclass(eq=False)
class Block:
    """One test."""

    path: Path
    line: int
    setup: list[str]  # The statements of the `schema` and `include` blocks above it.
    kind: str  # One of _KINDS.
    sql: str
    expect: list[str] = field(default_factory=list)
    expect_wins: list[str] = field(default_factory=list)
    expect_not: list[str] = field(default_factory=list)
    force: list[str] = field(default_factory=list)
    tree: str | None = None
    tree_lines: slice = field(default_factory=lambda: slice(0))  # Of the file.
    data: dict[str, str] = field(default_factory=dict)  # For a contest: what makes its rule win, and lose.

    @property
    def expected(self) -> list[str]:
        """The rules that it shows at work."""
        return self.expect + self.expect_wins + self.force


def read_blocks(path: Path) -> list[Block]:
    lines = [(number, line.rstrip()) for number, line in enumerate(path.read_text().splitlines(), 1)
             if not line.startswith("#")]
    blocks: list[Block] = []
    setup: list[str] = []
    for filled, group in groupby(lines, key=lambda line: bool(line[1])):
        if not filled:
            continue
        numbered = dict(group)
        numbers, texts = list(numbered), list(numbered.values())
        try:
            if texts[0].split()[0] in ("schema", "include"):
                setup = setup + [sql for _, sql in statements.split(_script(texts))]
            else:
                blocks.append(_parse(path, numbers, texts, setup))
        except ValueError as error:
            raise Failure(f"{path}:{numbers[0]}: {error}") from None
    return blocks


def replace_trees(path: Path, trees: Mapping[Block, str]) -> None:
    lines = path.read_text().splitlines()
    for block in sorted(trees, key=lambda block: -block.line):
        lines[block.tree_lines] = trees[block].splitlines()
    path.write_text("\n".join(lines) + "\n")


def _script(texts: list[str]) -> str:
    kind, *names = texts[0].split()
    if kind == "schema" and not names and texts[1:]:
        return "\n".join(texts[1:])
    if kind == "schema" or not names or texts[1:]:
        raise ValueError("`schema` has SQL on the lines below it, and `include` only file names on its own line")
    if missing := [name for name in names if not (_SCHEMAS / name).is_file()]:
        raise ValueError(f"there is no {', '.join(missing)} in {_SCHEMAS}")
    return "\n;".join((_SCHEMAS / name).read_text() for name in names)


def _parse(path: Path, numbers: list[int], texts: list[str], setup: list[str]) -> Block:
    kind, *options = texts[0].split()
    end = texts.index(_SEPARATOR) if _SEPARATOR in texts else len(texts)
    block = Block(path, numbers[0], setup, kind, "\n".join(texts[1:end]).rstrip(";"))
    if kind not in _KINDS or not block.sql:
        raise ValueError(f"a block is an include, or one of schema, {', '.join(_KINDS)} and then SQL")
    lists = {"expect": block.expect, "expect-wins": block.expect_wins, "expect-not": block.expect_not,
             "force": block.force}
    for option in options:
        name, _, rules = option.partition("=")
        if name not in lists or not rules:
            raise ValueError(f"unknown option {option}")
        lists[name].extend(rules.split(","))
    if kind == "contest":
        block.data = dict(text.partition(": ")[::2] for text in texts[end + 1:])
        if list(block.data) != ["wins", "loses"] or len(block.expect) != 1 or len(options) != 1:
            raise ValueError("a contest has one rule in `expect=`, no other option, and ends in `wins:` and `loses:`")
    elif end < len(texts):
        block.tree, block.tree_lines = "\n".join(texts[end + 1:]), slice(numbers[end], numbers[-1])
    return block
