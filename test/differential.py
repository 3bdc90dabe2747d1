"""The comparison behind the project's own tests, in which every difference is a fault."""

from collections.abc import Mapping

from test.session import Session
from tools import rows, statements
from tools.cluster import Cluster
from tools.connection import Connection, Settings
from tools.planners import (NO_FALLBACK, OURS, STOCK, VERIFY, Send, chaos, explain, require_optimizer, run_and_undo,
                            set_statements)
from tools.result import Result
from tools.writes import run_write

Variants = Mapping[str, Settings]

USUAL_AND_CHAOTIC: Variants = {"optimizer on": OURS} | {f"chaos_seed = {seed}": chaos(seed) for seed in (1, 2, 3)}

FREE_PARALLELISM: Variants = {"parallel plans made free": {
    **OURS,
    "parallel_setup_cost": "0",
    "parallel_tuple_cost": "0",
    "min_parallel_table_scan_size": "0",
    "min_parallel_index_scan_size": "0",
    "max_parallel_workers_per_gather": "2",
}}

BATCH_RULES = ["ImplementBatchScan", "ImplementBatchCompute", "ImplementBatchHashJoin", "ImplementBatchAggregate"]
FORCED_BATCHES = {**OURS, "optimizer.force_rules": ",".join(BATCH_RULES)}

_INSUFFICIENT_PRIVILEGE = "42501"


def optimizer_session(cluster: Cluster) -> Session:
    """A fresh database with the extension in it, where a fallback is an error."""
    session = Session(cluster)
    session.require("CREATE EXTENSION optimizer")
    session.require(set_statements({**OURS, **NO_FALLBACK, **VERIFY, "statement_timeout": "60s"}))
    require_optimizer(session.connection)
    return session


def stock_answer(connection: Connection, sql: str) -> Result:
    """With what it leaves in the tables, if it writes or locks rows."""
    return (run_write if statements.writes_or_locks(sql) else run_and_undo)(connection, sql, STOCK)


def is_malformed(stock: Result) -> bool:
    """Whether the parser refused the statement, so that both planners would agree without having seen it."""
    return stock.sqlstate.startswith("42") and stock.sqlstate != _INSUFFICIENT_PRIVILEGE


def assert_same_rows(stock: Result, ours: Result) -> None:
    """Both have succeeded, with the same rows in any order."""
    are_same = not stock.sqlstate and not ours.sqlstate and rows.same_rows(stock, ours, rows.FLOATS)
    assert are_same, rows.describe_difference(stock, ours)


def assert_same_answers(connection: Connection, sql: str, stock: Result, variants: Variants = {"optimizer on": OURS},
                        ties_may_swap: bool = False, send: Send = Connection.attempt) -> None:
    """Each variant answers as the stock planner did: with its rows, in its order if it has one, or with its error.

    If `stock` has the tables' contents, each variant leaves the same.
    """
    run = run_and_undo if stock.tables is None else run_write

    def plan(settings: Settings) -> str:
        return explain(connection, sql, settings, send)

    assert not stock.timed_out, f"{sql}\nthe stock planner gave no answer: {stock.outcome}"
    for name, settings in variants.items():
        ours = run(connection, sql, settings, send)
        assert _agree(sql, stock, ours, ties_may_swap), (
            f"{sql}\nwith {name}:\n{rows.describe_difference(stock, ours)}\n"
            f"stock plan:\n{plan(STOCK)}\nour plan:\n{plan(settings)}")


def _agree(sql: str, stock: Result, ours: Result, ties_may_swap: bool) -> bool:
    if stock.sqlstate or ours.sqlstate:
        return stock.sqlstate == ours.sqlstate and not ours.fallbacks
    if not rows.same_rows(stock, ours, rows.FLOATS) or not rows.same_effects(stock, ours):
        return False
    if not statements.has_order_by(sql):
        return True
    return rows.same_sort_keys(sql, stock, ours) if ties_may_swap else rows.same_order(stock, ours)
