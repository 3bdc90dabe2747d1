"""Over postgres_fdw partitions, the shards do at least the work for us that they do for the stock planner."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from test.differential import first_difference, optimizer_session
from test.run import Run
from test.session import Session
from tools.cluster import Cluster, running_cluster
from tools.command import ROOT
from tools.connection import Connection, Crash, Settings, SqlError, literal
from tools.planners import OURS, STOCK, run_and_undo

_SHARDS = {"east": (1, 1000), "west": (1001, 2000)}

# How each kind of work shows in the query that a shard is sent.
_REMOTE_WORK = {"filter": " WHERE ", "join": " JOIN ", "aggregate": r"\b(count|sum)\(", "limit": " LIMIT "}

# Each query, and what the stock planner must show on it for the comparison to mean anything.
_QUERIES = {
    "filter": ("SELECT id, amount FROM orders WHERE amount > 490", {"filter", "async"}),
    "join": ("SELECT c.id, o.amount FROM customers c JOIN orders o ON o.customer_id = c.id"
             " WHERE c.region = 3 AND o.amount < 20", {"join", "async"}),
    "aggregate": ("SELECT customer_id, count(*), sum(amount) FROM orders GROUP BY customer_id", {"aggregate", "async"}),
    "aggregate over a join": ("SELECT c.id, sum(o.amount) FROM customers c JOIN orders o ON o.customer_id = c.id"
                              " GROUP BY c.id", {"join", "aggregate", "async"}),
    "pruned to one shard": ("SELECT count(*) FROM orders WHERE customer_id = 1500", {"filter"}),
    "limit over both shards": ("SELECT id FROM orders WHERE amount > 100 ORDER BY id LIMIT 5", {"filter"}),
    # PostgreSQL sends a LIMIT only to a foreign table that is read directly, and not through its parent.
    "limit on one shard": ("SELECT id FROM orders_west ORDER BY id LIMIT 5", {"limit"}),
}


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("test/sharding"):
        return
    with ExitStack() as stack:
        session = stack.enter_context(optimizer_session(cluster))
        _prepare(session, "SET optimizer.on_fallback = silent;" + _script("coordinator", {}))
        for name, (first, last) in _SHARDS.items():
            shard = stack.enter_context(running_cluster(cluster.installation))
            variables = {"name": name, "folder": literal(str(shard.folder)), "first": str(first), "last": str(last)}
            with shard.connect() as connection:
                connection.run(_script("shard", variables))
            _prepare(session, _script("attach", variables))
        for name, (sql, shown) in _QUERIES.items():
            try:
                problem = _check(session.connection, sql, shown)
            except Crash as crash:
                problem = session.recover(crash)
            run.record(f"sharding: {name}", problem and f"{sql}\n{problem}")


def _script(name: str, variables: Mapping[str, str]) -> str:
    text = (ROOT / "test" / "sharding" / f"{name}.sql").read_text()
    return re.sub(r":(\w+)", lambda found: variables[found[1]], text)


def _prepare(session: Session, sql: str) -> None:
    if (result := session.prepare(sql)).sqlstate:
        raise SqlError(result.outcome)


def _check(connection: Connection, sql: str, shown: set[str]) -> str:
    answer = run_and_undo(connection, sql, STOCK)
    if answer.sqlstate:
        return answer.outcome
    if difference := first_difference(connection, sql, answer, {"optimizer on": OURS}, ties_may_swap=False):
        return difference
    stock, ours = _remote_work(connection, sql, STOCK), _remote_work(connection, sql, OURS)
    if not shown <= set(stock):
        return f"the stock planner's shards should show {sorted(shown)}, and show {dict(stock)}"
    if stock - ours:
        return f"the stock planner's shards show {dict(stock)}, and ours only {dict(ours)}"
    return ""


def _remote_work(connection: Connection, sql: str, planner: Settings) -> Counter[str]:
    """How many remote scans do each kind of work, and how many are asynchronous."""

    def work_below(node: Any) -> Counter[str]:
        work = Counter(kind for kind, sign in _REMOTE_WORK.items() if re.search(sign, node.get("Remote SQL", "")))
        work.update(["async"] if node.get("Async Capable") else [])
        return sum(map(work_below, node.get("Plans", [])), work)

    result = run_and_undo(connection, f"EXPLAIN (VERBOSE, FORMAT JSON) {sql}", planner)
    if result.sqlstate:
        raise SqlError(f"{result.outcome}\nin: EXPLAIN {sql}")
    return work_below(json.loads(result.text)[0]["Plan"])
