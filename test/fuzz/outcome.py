"""All that a write or a row lock does: its answer, and what it leaves in the tables until it is rolled back."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from test.fuzz.targets import FIRED, LOCKED
from tools import rows
from tools.connection import Connection, Settings
from tools.planners import STOCK, set_statements
from tools.result import Result
from tools.values import Row

# Too many rows, a bad value, a constraint and a check option. Of several, the order of the rows decides which is met.
_REFUSALS = ("21", "22", "23", "44")
_HIDDEN_ROW = re.compile("violates row-level security|is not visible through view")
_AS_OBSERVER = f"SET LOCAL role = none;{set_statements(STOCK, 'LOCAL')}"


@dataclass(frozen=True)
class Outcome:
    answer: Result
    aftermath: Result  # Each row starts with a table's name, FIRED or LOCKED. It is empty after an error.

    @property
    def is_refused(self) -> bool:
        """Whether it failed because of some row."""
        return self.answer.sqlstate.startswith(_REFUSALS) or bool(_HIDDEN_ROW.search(self.answer.error))

    @property
    def contents(self) -> Counter[Row]:
        return Counter(row for row in self.aftermath.rows if row[0] != FIRED)

    def has_effect(self, contents_before: Counter[Row]) -> bool:
        if self.answer.sqlstate:
            return False
        if self.answer.tag.startswith("SELECT") and contents_before:  # The writes are in its CTEs.
            return self.contents != contents_before
        return not self.answer.tag.endswith(" 0")

    def difference(self, other: "Outcome") -> str:
        """Empty if there is none."""
        if self.answer.sqlstate or other.answer.sqlstate:
            if self.answer.sqlstate == other.answer.sqlstate:
                return ""
            return "another error" if other.answer.sqlstate else "missing error"
        if not rows.same_rows(self.answer, other.answer, rows.FLOATS):
            return "wrong rows"
        if self.answer.tag != other.answer.tag:
            return "wrong row count"
        if self.aftermath.sqlstate != other.aftermath.sqlstate:
            return "tables that cannot be read"
        one, another = Counter(self.aftermath.rows), Counter(other.aftermath.rows)
        places = {row[0] for row in (one - another) + (another - one)}
        if places - {FIRED, LOCKED}:
            return "wrong contents"
        return "wrong triggers fired" if FIRED in places else "wrong rows locked" if places else ""

    def describe_difference(self, ours: "Outcome") -> str:
        account = rows.describe_difference(self.answer, ours.answer)
        if self.answer.sqlstate or ours.answer.sqlstate or Counter(self.aftermath.rows) == Counter(ours.aftermath.rows):
            return account
        left = rows.describe_difference(*(replace(each.aftermath, tag=f"{len(each.aftermath.rows)} rows")
                                          for each in (self, ours)))
        return f"{account}\n\nAfterwards:\n{left}"


def run_write(connection: Connection, sql: str, settings: Settings, aftermath: str) -> Outcome:
    """In two round trips, outside any transaction."""
    answer = connection.attempt(f"BEGIN;{set_statements(settings, 'LOCAL')}{sql}")
    left = Result() if answer.sqlstate else connection.attempt(f"{_AS_OBSERVER}{aftermath};ROLLBACK")
    if answer.sqlstate or left.sqlstate:
        connection.run("ROLLBACK")
    return Outcome(answer, left)


def as_script(sql: str, aftermath: str) -> str:
    return f"BEGIN;\n{sql};\n{_AS_OBSERVER}\n{aftermath} ORDER BY 1, 2;\nROLLBACK"
