"""What the server answered to one query. Values stay the text that it sent, so `1.0` is not `1.00`."""

from dataclasses import dataclass, field
from functools import cached_property

from psycopg.pq.abc import PGresult

from tools.values import Row, read_rows

Contents = dict[str, list[str]]  # The sorted rows of each table.

_FELL_BACK = "optimizer fell back: "
_QUERY_CANCELED = "57014"


@dataclass
class Result:
    columns: list[tuple[str, int]] = field(default_factory=list)  # Names and type OIDs.
    received: PGresult | list[Row] = field(default_factory=list[Row])  # Read on demand, outside any timing.
    tag: str = ""  # Such as "INSERT 0 3".
    sqlstate: str = ""  # Empty on success.
    error: str = ""
    notices: list[str] = field(default_factory=list)
    tables: Contents | None = None  # What a write left behind, if it ran through tools/writes.py.

    @cached_property
    def rows(self) -> list[Row]:
        return self.received if isinstance(self.received, list) else read_rows(self.received)

    @property
    def origins(self) -> list[tuple[int, int, int]]:
        """For each column: the OID of the table that it comes from, its number there, and its type modifier."""
        if isinstance(table := self.received, list):
            return []
        return [(table.ftable(column), table.ftablecol(column), table.fmod(column)) for column in range(table.nfields)]

    @property
    def first_column(self) -> list[str]:
        return [row[0] or "" for row in self.rows]

    @property
    def text(self) -> str:
        """The first column, a row to a line, as EXPLAIN is meant to be read."""
        return "\n".join(self.first_column)

    @property
    def timed_out(self) -> bool:
        return self.sqlstate == _QUERY_CANCELED

    @property
    def fallbacks(self) -> list[str]:
        """The reasons that `optimizer.on_fallback` reported, whether as notices or as the error."""
        return [line.removeprefix(_FELL_BACK) for line in (*self.notices, self.error) if line.startswith(_FELL_BACK)]

    @property
    def outcome(self) -> str:
        return f"ERROR {self.sqlstate}: {self.error}" if self.sqlstate else self.tag
