"""The tables of one generated statement, with values from their rows, and the SELECT that is built over them."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

from test.fuzz.dice import Dice
from test.fuzz.syntax import Node, Sql, listing, optional, sql
from test.losses.model import Sample, Schema, Table

Samples = Mapping[tuple[str, int], list[Sample]]  # By table and tenant. None is empty.

VALUE = "value"  # The role of a constant that a prepared statement takes as a parameter.


def value(constant: str | int) -> Node:
    text = str(constant) if isinstance(constant, int) else "'" + constant.replace("'", "''") + "'"
    return Node([text], role=VALUE)


@dataclass(frozen=True)
class Source:
    """A table in FROM. Its conditions take their values from one row, so that they are correlated as real ones are."""

    table: Table
    alias: str
    row: Sample

    def __str__(self) -> str:
        return f"{self.table.name} {self.alias}"

    def __getitem__(self, column: str) -> str:
        return f"{self.alias}.{column}"

    def number(self, column: str) -> int:
        return int(float(self.row[column] or 1))


@dataclass(frozen=True)
class Link:
    """A table that a foreign key joins to another."""

    source: Source
    column: str  # Its side of the equality.
    other_column: str

    @property
    def equality(self) -> str:
        return f"{self.column} = {self.other_column}"


@dataclass
class Select:
    source: Sql
    outputs: list[Sql] = field(default_factory=list)
    conditions: list[Sql] = field(default_factory=list)
    joins: list[Sql] = field(default_factory=list)
    distinct: str = ""
    groups: list[Sql] = field(default_factory=list)
    having: list[Sql] = field(default_factory=list)
    order: list[Sql] = field(default_factory=list)
    limit: Sql = ""

    def node(self) -> Node:
        def clause(keyword: str, items: list[Sql], separator: str = ", ") -> Sql:
            return optional(f" {keyword} {{}}", listing(items, separator)) if items else ""

        return Node(["SELECT ", optional(f"{self.distinct} ") if self.distinct else "", listing(self.outputs),
                     " FROM ", self.source, *(optional(" {}", join) for join in self.joins),
                     clause("WHERE", self.conditions, " AND "), clause("GROUP BY", self.groups),
                     clause("HAVING", self.having, " AND "), clause("ORDER BY", self.order),
                     optional(" {}", self.limit) if self.limit else ""], role="query")


class Scope:
    def __init__(self, dice: Dice, schema: Schema, samples: Samples, tenant: int) -> None:
        self.dice = dice
        self.schema = schema
        self.tenant = tenant
        self._samples = samples
        self._aliases = itertools.count(1)

    def alias(self, stem: str) -> str:
        return f"{stem[0]}{next(self._aliases)}"

    def sample(self, table: Table) -> Sample:
        return self.dice.pick(self._samples[(table.original or table).name, self.tenant])

    def source(self, table: Table) -> Source:
        """Sometimes a view or a foreign table stands in for the table."""
        stand_ins = [each for each in self.schema.stand_ins if each.original is table]
        if stand_ins and self.dice.chance(8):
            table = self.dice.pick(stand_ins)
        return Source(table, self.alias(table.name), self.sample(table))

    def any_source(self, *, with_children: bool = False, with_parents: bool = False, column: str = "id") -> Source:
        schema = self.schema
        fitting = [table for table in schema.tables if column in table.columns
                   and (schema.children(table) or not with_children) and (table.parents or not with_parents)]
        return self.source(self.dice.weighted(*((4 if table is schema.main else 1, table) for table in fitting)))

    def parent(self, source: Source) -> Link:
        parent = self.source(self.dice.pick(source.table.parents))
        return Link(parent, parent["id"], source[parent.table.reference])

    def child(self, source: Source) -> Link:
        child = self.source(self.dice.pick(self.schema.children(source.table)))
        return Link(child, child[source.table.reference], source["id"])

    def neighbour(self, source: Source) -> Link:
        if source.table.parents and (not self.schema.children(source.table) or self.dice.chance(35)):
            return self.parent(source)
        return self.child(source)

    def columns(self, source: Source, most: int = 4) -> list[Sql]:
        return [source["id"], *(source[column] for column in self.dice.some(source.table.columns[1:], 1, most))]

    def limit(self) -> Node:
        return sql("LIMIT {}", value(self.dice.pick([1, 10, 20, 25, 50, 100])))
