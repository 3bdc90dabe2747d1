"""What the generator of statements knows of a schema."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

Sample = Mapping[str, str | None]  # A row of a table, by column.


class Kind(Enum):
    """What a column is for. A table has at most one of each kind, under this name."""

    status = auto()  # One value is common, and the others are mostly in recent rows.
    active = auto()
    quantity = auto()
    amount = auto()
    created_at = auto()  # Rises with the id.
    due_on = auto()
    deleted_at = auto()
    title = auto()
    code = auto()  # Unique text.
    external_id = auto()  # Nearly unique, and sometimes NULL.
    attributes = auto()
    labels = auto()
    words = auto()
    body = auto()  # Large enough to be toasted.


@dataclass(eq=False)
class Table:
    name: str
    rows: int
    kinds: list[Kind]
    parents: "list[Table]" = field(default_factory=list)  # The first gives a row its tenant, and is never NULL.
    original: "Table | None" = None  # Of a view or a foreign table with the same columns.

    @property
    def reference(self) -> str:
        """The column by which other tables refer to this one."""
        return f"{(self.original or self).name}_id"

    @property
    def columns(self) -> list[str]:
        """Those that a statement may select and sample."""
        return ["id", "tenant_id", *(parent.reference for parent in self.parents),
                *(kind.name for kind in self.kinds if kind is not Kind.body)]

    def having(self, *kinds: Kind) -> list[str]:
        return [kind.name for kind in kinds if kind in self.kinds]


@dataclass(frozen=True)
class Step:
    """A statement of the set-up."""

    owner: str  # The table, view or function that needs it. Empty if all do.
    sql: str


@dataclass
class Schema:
    tables: list[Table]
    stand_ins: list[Table]  # Views and foreign tables that have a table's columns.
    main: Table
    extension: Table  # It shares the ids of `main`.
    log: Table  # Partitioned.
    stacked_views: list[str]  # Each has `id` and `total` for rows of `main`, and reads the one before.
    tenants: list[int]  # A large, a medium and a small one.
    is_multi_tenant: bool  # Otherwise statements read across tenants.
    steps: list[Step]
    connection: list[str]  # Settings and the role.

    def children(self, table: Table) -> list[Table]:
        return [child for child in self.tables if (table.original or table) in child.parents]


def needed_steps(steps: Sequence[Step], sql: str) -> list[str]:
    """The set-up without the objects that the statement needs neither directly nor through others."""
    names = {"", *re.findall(r"\w+", sql)}
    while True:
        needed = [step.sql for step in steps if step.owner in names]
        mentioned = set(re.findall(r"\w+", " ".join(needed)))
        if mentioned <= names:
            return needed
        names |= mentioned
