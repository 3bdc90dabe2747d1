"""The comparison behind the tests of the batch operators."""

import re

from test.differential import FORCED_BATCHES
from tools import rows
from tools.connection import Connection, Settings
from tools.planners import STOCK, explain, run_and_undo


def assert_same_in_batches(connection: Connection, sql: str, shows: str, settings: Settings = {},
                           sqlstate: str = "") -> str:
    """With batches forced, the plan matches `shows`, and gives the stock plan's rows or the error. Returns the plan."""
    sql = f"SELECT * FROM ({sql}) s ORDER BY 1"  # Rows that stream to the client are often not in batches.
    forced = {**FORCED_BATCHES, **settings}
    stock, ours = (run_and_undo(connection, sql, planner) for planner in (STOCK, forced))
    plan = explain(connection, f"(VERBOSE, ANALYZE {not sqlstate}, TIMING OFF) {sql}", forced)
    assert re.search(shows, plan), plan
    assert (stock.sqlstate, ours.sqlstate) == (sqlstate, sqlstate), rows.describe_difference(stock, ours)
    assert sqlstate or rows.same_rows(stock, ours, rows.FLOATS), f"{rows.describe_difference(stock, ours)}\n{plan}"
    return plan
