"""Where a statement's rows come from, for the suites about materialized views."""

from tools import rows
from tools.connection import Connection
from tools.planners import STOCK, run_and_undo


def scans_of(connection: Connection, view: str) -> int:
    """In the current transaction, and in earlier ones that the connection has not yet reported."""
    count = f"SELECT pg_stat_get_xact_numscans('{view}'::regclass)"
    return int(connection.run(count).text)


def expect_answer(connection: Connection, sql: str, view: str, is_read: bool, ours: str = "") -> None:
    """That `ours`, or else the query itself, gives the stock planner's rows, and whether it scans the view for them."""
    connection.run("BEGIN")
    try:
        before = scans_of(connection, view)
        answer = connection.run(ours or sql)
        was_read = scans_of(connection, view) > before
    finally:
        connection.run("ROLLBACK")
    stock = run_and_undo(connection, sql, STOCK)
    assert rows.same_rows(stock, answer, rows.FLOATS), f"{ours or sql}\n{rows.describe_difference(stock, answer)}"
    assert was_read == is_read, f"whether {ours or sql} reads {view}"


def expect_folded(connection: Connection, view: str, definition: str) -> None:
    """That a live view holds the rows of its definition once it is folded."""
    assert connection.run(f"SELECT optimizer.fold_view('{view}')").notices == []
    stock, stored = run_and_undo(connection, definition, STOCK), connection.run(f"TABLE {view}")
    stored.columns = stock.columns
    assert rows.same_rows(stock, stored, rows.FLOATS), rows.describe_difference(stock, stored)
