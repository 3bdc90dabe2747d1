"""What the generators know of types, relations and the names in reach."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from test.fuzz.syntax import Sql, sql


class Type(Enum):
    INTEGER = "int"
    NUMERIC = "numeric"
    TEXT = "text"
    FOLDED = "text COLLATE folded"  # Ignores letter case.
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"
    INSTANT = "timestamptz"


# Few values, so that joins match and groups have several rows.
VALUES = {
    Type.INTEGER: ["1", "2", "3", "0", "4", "5"],
    Type.NUMERIC: ["1.0", "1.00", "2.0", "2.5", "0.0", "3.00"],
    Type.TEXT: ["'a'", "'A'", "'b'", "'ab'", "'B'", "''"],
    Type.FOLDED: ["'a'", "'A'", "'b'", "'B'", "'ab'", "'c'"],
    Type.BOOLEAN: ["true", "false"],
    Type.DATE: ["'2020-01-01'", "'2020-01-02'", "'2020-01-31'", "'2020-02-01'", "'2021-01-01'", "'2019-12-31'"],
    # In New York the first two are the same instant, and two of the instants are the same local time. No value lies
    # between those two, where the server's own indexes and merge joins would find the order reversed.
    Type.TIMESTAMP: ["'2020-03-08 02:00'", "'2020-03-08 03:00'", "'2020-11-01 01:30'", "'2020-03-08 01:00'",
                     "'2020-01-02 00:00'", "'2020-01-01 22:00'"],
    Type.INSTANT: ["'2020-03-08 07:00Z'", "'2020-11-01 05:30Z'", "'2020-11-01 06:30Z'", "'2020-03-08 06:00Z'",
                   "'2020-01-02 05:00Z'", "'2020-01-02 03:00Z'"],
}

# These compare with one another, and an instant with the others only by way of the time zone.
TIMES = [Type.DATE, Type.TIMESTAMP, Type.INSTANT]

# The types whose equal values can look different, and what makes them look the same.
CANONICAL = {Type.NUMERIC: "trim_scale({})", Type.FOLDED: 'lower({} COLLATE "C")'}


def typed(value: str, type: Type) -> str:
    """Two integers always have a cast, so that they can be found and turned into parameters."""
    bare = value not in ("NULL", "2") and type in (Type.INTEGER, Type.NUMERIC, Type.BOOLEAN)
    return value if bare else f"({value}::{type.value})"


def canonical(value: Sql, type: Type) -> Sql:
    return sql(CANONICAL[type], value) if type in CANONICAL else value


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    is_exact: bool = True  # Otherwise the plan decides which of several equal values, such as 1.0 and 1.00, it holds.


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]


@dataclass(eq=False)
class Relation:
    """A table, a view or a CTE."""

    name: str
    fields: list[Field]
    keys: list[tuple[str, ...]] = field(default_factory=list)  # Only those that the rows obey.
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    has_membership_policy: bool = False


@dataclass(frozen=True)
class Query:
    sql: Sql
    fields: list[Field]


@dataclass(frozen=True)
class Column:
    """What an expression can mention: a field of a relation in FROM or, after grouping, a key or an aggregate."""

    sql: Sql
    type: Type
    is_exact: bool = False
    alias: str = ""  # Empty for what is computed, which subqueries cannot see.
    name: str = ""
    relation: Relation | None = None


def columns_of(alias: str, fields: Sequence[Field], relation: Relation | None = None) -> list[Column]:
    return [Column(f"{alias}.{each.name}", each.type, each.is_exact, alias, each.name, relation) for each in fields]


def inexact(fields: Sequence[Field]) -> list[Field]:
    return [replace(each, is_exact=False) for each in fields]


@dataclass(frozen=True)
class Scope:
    size: int  # How many more levels of subqueries there may be.
    local: Sequence[Column] = ()
    outer: Sequence[Column] = ()
    ctes: Sequence[Relation] = ()

    def seeing(self, local: Sequence[Column]) -> "Scope":
        return Scope(self.size, local, self.outer, self.ctes)

    def flat(self) -> "Scope":
        """For an expression over the local columns alone."""
        return Scope(0, self.local)

    def nested(self) -> "Scope":
        """For a subquery, which sees the local columns as outer ones."""
        return Scope(self.size - 1, (), [*(column for column in self.local if column.alias), *self.outer], self.ctes)
