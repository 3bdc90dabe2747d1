"""SQL as a tree that knows how it may be made simpler."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Node:
    parts: "list[Sql]"
    role: str = ""  # A node may be replaced by any below it that has the same role.
    simplest: str | None = None  # Text that may replace it too.
    separator: str = ""  # With one, the node is a list, which may lose any part but its last.

    def __str__(self) -> str:
        return self.separator.join(map(str, self.parts))

    def walk(self) -> "Iterator[Node]":
        """Parents come before their children."""
        yield self
        for part in self.parts:
            if isinstance(part, Node):
                yield from part.walk()


Sql = Node | str


def sql(template: str, *children: Sql, role: str = "", simplest: str | None = None) -> Node:
    """The template with a child in place of each `{}`."""
    first, *rest = template.split("{}")
    parts: list[Sql] = [first]
    for child, text in zip(children, rest, strict=True):
        parts += child, text
    return Node(parts, role, simplest)


def optional(template: str, *children: Sql) -> Node:
    return sql(template, *children, simplest="")


def listing(items: Sequence[Sql], separator: str = ", ") -> Node:
    return Node(list(items), separator=separator)


def all_of(items: Sequence[Sql]) -> Node:
    """A list that has to stay whole, such as the sort keys that make a LIMIT repeatable."""
    return sql(", ".join(["{}"] * len(items)), *items)
