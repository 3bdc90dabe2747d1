"""A fault at any point of planning ends that statement alone, keeps its SQLSTATE, and leaves nothing behind."""

import pytest

from test.differential import assert_same_rows
from test.session import Session
from test.stage import Stage
from test.stress import harbour
from tools import rows
from tools.connection import Connection
from tools.planners import OURS, STOCK, run_and_undo, set_statements
from tools.result import Result

_SQLSTATES = {"cancel": "57014", "error": "58030", "allocation": "53200", "fallback": ""}
_POINTS_TRIED = 60  # For each query and kind of fault, spread evenly over all that it has.

_LEFT_BEHIND = """
SELECT 'a lock on ' || relation::regclass FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384
UNION ALL SELECT 'a memory context' FROM pg_backend_memory_contexts WHERE name = 'optimizer'"""


@pytest.fixture
def connection(stage: Stage[Session]) -> Connection:
    return stage.after([harbour.SCHEMA, "SET optimizer.on_fallback = notice; SET optimizer.enabled = off"]).connection


@pytest.mark.parametrize("fault", _SQLSTATES)
@pytest.mark.parametrize("sql", harbour.QUERIES.values(), ids=list(harbour.QUERIES))
def test_at_each_point(connection: Connection, sql: str, fault: str) -> None:
    expected = run_and_undo(connection, sql, STOCK)
    count = _count_points(connection, sql, fault)
    assert count, "no fault was injected"
    for point in sorted({step * (count - 1) // _POINTS_TRIED for step in range(_POINTS_TRIED + 1)}):
        _check_point(connection, sql, fault, point, expected)
    assert_same_rows(expected, run_and_undo(connection, sql, OURS))


def _count_points(connection: Connection, sql: str, fault: str) -> int:
    """Bisects for the first point that planning does not reach."""
    low, high = 0, 1 << 20
    while low < high:
        middle = (low + high) // 2
        result = run_and_undo(connection, f"EXPLAIN {sql}", _settings(fault, middle))
        low, high = (middle + 1, high) if result.sqlstate or result.fallbacks else (low, middle)
    return low


def _settings(fault: str, point: int) -> dict[str, str]:
    return {**OURS, "optimizer.inject_fault": fault, "optimizer.inject_fault_after": str(point)}


def _check_point(connection: Connection, sql: str, fault: str, point: int, expected: Result) -> None:
    # The server warns of a leaked pin or reference only on a commit, so the fallback's work is not rolled back.
    begin = f"BEGIN; SAVEPOINT before; {set_statements(_settings(fault, point), 'LOCAL')}"
    end = "RELEASE before; COMMIT; BEGIN" if fault == "fallback" else "ROLLBACK TO before"
    _, result, ended, left, committed = connection.attempt_each(begin, sql, end, _LEFT_BEHIND, "COMMIT")
    where = f"with optimizer.inject_fault_after = {point}"
    assert result.sqlstate == _SQLSTATES[fault], f"{where}: {result.outcome}"
    if fault == "fallback":
        assert rows.same_rows(expected, result, rows.FLOATS), f"{where}: {rows.describe_difference(expected, result)}"
    complaints = [*result.notices[len(result.fallbacks):], *left.first_column]
    for step in (ended, left, committed):
        complaints += [*step.notices, *filter(None, [step.error])]
    assert not complaints, where
