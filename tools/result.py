"""What the server answered to one query."""

from dataclasses import dataclass, field
from functools import cached_property

from tools.protocol import row_values

Row = tuple[str | None, ...]

_FELL_BACK = "optimizer fell back: "
_QUERY_CANCELED = "57014"


@dataclass
class Result:
    columns: list[tuple[str, int]] = field(default_factory=list)  # Names and type OIDs.
    packed_rows: list[bytes] = field(default_factory=list)  # As sent: most results are compared without unpacking.
    tag: str = ""  # Such as "INSERT 0 3".
    sqlstate: str = ""  # Empty on success.
    error: str = ""
    notices: list[str] = field(default_factory=list)

    @cached_property
    def rows(self) -> list[Row]:
        return [row_values(row) for row in self.packed_rows]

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
