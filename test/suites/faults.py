"""A fault at any point of planning ends that statement alone, keeps its SQLSTATE, and leaves nothing behind."""

from functools import partial

from test.differential import optimizer_session
from test.run import Run
from test.stress import harbour
from tools import rows
from tools.cluster import Cluster
from tools.connection import Connection
from tools.planners import OURS, STOCK, run_and_undo, set_statements
from tools.result import Result

_SQLSTATES = {"cancel": "57014", "error": "58030", "allocation": "53200", "fallback": ""}
_POINTS_TRIED = 60  # For each query and kind of fault, spread evenly over all that it has.

_LEFT_BEHIND = """
SELECT 'a lock on ' || relation::regclass FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384
UNION ALL SELECT 'a memory context' FROM pg_backend_memory_contexts WHERE name = 'optimizer'"""


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("faults"):
        return
    with optimizer_session(cluster) as session:
        session.require(harbour.SCHEMA + "SET optimizer.on_fallback = notice; SET optimizer.enabled = off")
        for name, sql in harbour.QUERIES.items():
            for fault in _SQLSTATES:
                run.record(f"faults: {fault} in {name}", session.surviving(partial(_sweep, sql=sql, fault=fault)))


def _sweep(connection: Connection, sql: str, fault: str) -> str:
    expected = run_and_undo(connection, sql, STOCK)
    if not (count := _count_points(connection, sql, fault)):
        return "no fault was injected"
    for point in sorted({step * (count - 1) // _POINTS_TRIED for step in range(_POINTS_TRIED + 1)}):
        if problem := _check_point(connection, sql, fault, point, expected):
            return f"with optimizer.inject_fault_after = {point}: {problem}"
    after = run_and_undo(connection, sql, OURS)
    return "" if rows.same_rows(expected, after, rows.FLOATS) else rows.describe_difference(expected, after)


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


def _check_point(connection: Connection, sql: str, fault: str, point: int, expected: Result) -> str:
    # The server warns of a leaked pin or reference only on a commit, so the fallback's work is not rolled back.
    begin = f"BEGIN; SAVEPOINT before; {set_statements(_settings(fault, point), 'LOCAL')}"
    end = "RELEASE before; COMMIT; BEGIN" if fault == "fallback" else "ROLLBACK TO before"
    _, result, ended, left, committed = connection.attempt_each(begin, sql, end, _LEFT_BEHIND, "COMMIT")
    if result.sqlstate != _SQLSTATES[fault]:
        return f"it ends with {result.outcome}"
    if fault == "fallback" and not rows.same_rows(expected, result, rows.FLOATS):
        return rows.describe_difference(expected, result)
    complaints = [*result.notices[len(result.fallbacks):], *left.first_column]
    for step in (ended, left, committed):
        complaints += [*step.notices, *filter(None, [step.error])]
    return "; ".join(complaints)
