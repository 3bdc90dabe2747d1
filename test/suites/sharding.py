"""Over postgres_fdw partitions, the shards do at least the work for us that they do for the stock planner."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import pytest

from test.differential import assert_same_answers
from test.session import Session
from test.stage import Stage
from tools.cluster import running_cluster
from tools.command import ROOT
from tools.connection import Connection, Settings, SqlError, literal
from tools.installation import Installation
from tools.planners import OURS, STOCK, run_and_undo

_SHARDS = {"east": (1, 1000), "west": (1001, 2000)}

# How each kind of work shows in the query that a shard is sent.
_REMOTE_WORK = {"filter": " WHERE ", "join": " JOIN ", "aggregate": r"\b(count|sum)\(", "limit": " LIMIT ",
                "order": " ORDER BY ", "key": " = 1500"}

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
    "filter above a grouping": ("SELECT * FROM totals WHERE customer_id = 1500", {"filter"}),
    "filter above a sorted CTE": ("WITH sorted AS (SELECT * FROM orders_west ORDER BY amount, id)"
                                  " SELECT id FROM sorted WHERE customer_id = 1500", {"filter"}),
    "inferred filter": ("SELECT * FROM totals t JOIN wanted w ON w.id = t.customer_id WHERE w.id = 1500",
                        {"filter"}),
    "filter above a join": ("SELECT * FROM (SELECT c.id, o.amount FROM customers_west c JOIN orders_west o"
                            " ON o.customer_id = c.id UNION ALL SELECT id, 0 FROM wanted) u WHERE id = 1500",
                            {"key", "join"}),
    "aggregate over a CTE": ("WITH large AS (SELECT * FROM orders_west WHERE amount > 490) SELECT count(*) FROM large",
                             {"filter", "aggregate"}),
    "correlated aggregate": ("SELECT id, (SELECT sum(amount) FROM orders_west o WHERE o.customer_id = w.id)"
                             " FROM wanted w", {"filter", "aggregate"}),
    "correlated limit": ("SELECT * FROM wanted w, LATERAL (SELECT id FROM orders_west o WHERE o.customer_id = w.id"
                         " ORDER BY id DESC LIMIT 1) newest", {"filter", "limit"}),
    "ordered union": ("SELECT id FROM orders_west UNION ALL SELECT id FROM wanted ORDER BY id LIMIT 4", {"order"}),
    "ordered join": ("SELECT o.id FROM orders_west o JOIN tickets t USING (id) ORDER BY id LIMIT 5", {"order"}),
    "union of shards": ("SELECT id FROM orders_east UNION ALL SELECT id FROM orders_west", {"async"}),
    "union of aggregates": ("SELECT count(*) FROM orders_east UNION ALL SELECT count(*) FROM orders_west",
                            {"aggregate", "async"}),
    "union over a parent": ("SELECT id FROM orders UNION ALL SELECT id FROM customers_west", {"async"}),
}


@pytest.fixture(scope="module")
def attachments(installation: Installation) -> Iterator[list[str]]:
    """For each running shard, the script that makes it a part of the coordinator's tables."""
    with ExitStack() as stack:
        scripts = []
        for name, (first, last) in _SHARDS.items():
            shard = stack.enter_context(running_cluster(installation))
            variables = {"name": name, "folder": literal(str(shard.folder)), "first": str(first), "last": str(last)}
            with shard.connect() as connection:
                connection.run(_script("shard", variables))
            scripts.append(_script("attach", variables))
        yield scripts


@pytest.mark.parametrize("sql, shown", _QUERIES.values(), ids=list(_QUERIES))
def test_remote_work(stage: Stage[Session], attachments: list[str], sql: str, shown: set[str]) -> None:
    connection = _coordinator(stage, attachments)
    answer = run_and_undo(connection, sql, STOCK)
    assert not answer.error
    assert_same_answers(connection, sql, answer)
    stock, ours = _remote_work(connection, sql, STOCK), _remote_work(connection, sql, OURS)
    assert shown <= set(stock), "the stock planner's shards do less than the test counts on"
    assert not stock - ours, "our shards do less than the stock planner's"


def test_unread_outputs_stay_on_the_shard(stage: Stage[Session], attachments: list[str]) -> None:
    sql = "SELECT customer_id FROM (SELECT customer_id, sum(amount) FROM orders_west GROUP BY 1) t"
    plan = run_and_undo(_coordinator(stage, attachments), f"EXPLAIN (VERBOSE) {sql}", OURS).text
    assert " GROUP BY " in plan and "amount" not in plan, plan


def _coordinator(stage: Stage[Session], attachments: list[str]) -> Connection:
    return stage.after(["SET optimizer.on_fallback = silent", _script("coordinator", {}), *attachments]).connection


def _script(name: str, variables: Mapping[str, str]) -> str:
    text = (ROOT / "test" / "sharding" / f"{name}.sql").read_text()
    return re.sub(r":(\w+)", lambda found: variables[found[1]], text)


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
