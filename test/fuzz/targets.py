"""What the generators of writes know of the tables and views that they write to, and how to see what was written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from test.fuzz.model import Column, Field, Relation, Type, columns_of

SERIAL = "u"  # A column that tells the rows apart. No constraint says so, and no statement sets it.
GENERATED = "g"
FIRED = "fired"  # The table in which triggers log.
LOCKED = "locked"

_THIS_TRANSACTION = "pg_current_xact_id()::xid"


@dataclass(frozen=True)
class Queue:
    """An index whose first column names a queue, and whose others give its order."""

    lane: Field
    order: Sequence[str]  # Columns with their directions.
    predicate: str = ""

    @property
    def columns(self) -> list[str]:
        return [key.split()[0] for key in self.order]


@dataclass(eq=False)
class Table:
    name: str
    relation: Relation  # What queries read it by.
    not_null: set[str]
    unique: list[tuple[str, ...]]  # The columns of each unique index.
    partial_key: tuple[str, ...]  # The one that covers only the rows with `p`.
    checked: set[str]  # The columns that a CHECK or a policy reads.
    partition_key: str
    has_child: bool
    queue: Queue
    referenced: set[str] = field(default_factory=set)  # The columns that foreign keys refer to.
    referrers: "list[Table]" = field(default_factory=list)

    @property
    def reach(self) -> "list[Table]":
        """The tables that a write to this one may change or check."""
        return list(dict.fromkeys([self, *(each for referrer in self.referrers for each in referrer.reach)]))


class Form(Enum):
    TABLE = auto()
    VIEW = auto()
    BARRIER_VIEW = auto()
    TRIGGER_VIEW = auto()  # Its INSTEAD OF triggers only log.


@dataclass(frozen=True)
class Target:
    relation: Relation
    table: Table
    form: Form

    def columns(self, alias: str) -> list[Column]:
        return columns_of(alias, self.relation.fields, self.relation)

    def key_columns(self, alias: str, key: Sequence[str]) -> list[Column]:
        types = {each.name: each.type for each in self.relation.fields} | {SERIAL: Type.INTEGER}
        return columns_of(alias, [Field(name, types[name]) for name in key])


def contents_query(written: Iterable[Table], shows_locks: bool, ignored_trigger: str) -> str:
    """Each row with whether this transaction wrote it and, if asked, whether it locked it."""
    marks = f"xmin = {_THIS_TRANSACTION}" + f", xmax = {_THIS_TRANSACTION}" * shows_locks
    tables = sorted({each for table in written for each in table.reach}, key=lambda table: table.name)
    kept = f" WHERE NOT starts_with(entry, '{ignored_trigger} ')" if ignored_trigger else ""
    return " UNION ALL ".join([f"SELECT '{FIRED}', entry FROM {FIRED}{kept}", *(
        f"SELECT tableoid::regclass::text, ({SERIAL}, {', '.join(each.name for each in table.relation.fields)},"
        f" {marks})::text FROM {table.name}" for table in tables)])


def locks_query(tables: Iterable[Table], columns: Sequence[str] = (SERIAL,)) -> str:
    """Those columns of the rows that this transaction has locked."""
    return " UNION ALL ".join(
        f"SELECT '{LOCKED}', ('{table.name}', {', '.join(columns)})::text FROM {table.name}"
        f" WHERE xmax = {_THIS_TRANSACTION}" for table in dict.fromkeys(tables)) or "SELECT '', '' WHERE false"
