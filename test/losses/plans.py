"""Reads EXPLAIN's JSON: the work that a plan did, and how two plans differ."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_ROWS_PER_BUFFER = 5  # Reading a cached page takes about as long as passing on this many rows.
_BUFFERS = ["Shared Hit Blocks", "Shared Read Blocks", "Local Hit Blocks", "Local Read Blocks", "Temp Read Blocks"]
_ROWS = ["Actual Rows", "Rows Removed by Filter", "Rows Removed by Join Filter", "Rows Removed by Index Recheck",
         "Rows Removed by Batch Filter", "Rows Removed by Join Keys"]
_AS_SERVER_NODE = {"Index Only Scan": "Index Scan", "Batch Scan": "Seq Scan", "Batch Hash Join": "Hash Join",
                   "Batch Aggregate": "Aggregate"}
# Nodes that stand in for each other. A difference in an earlier family usually explains those in later ones.
_FAMILIES = [
    ["Gather", "Gather Merge"],
    ["Seq Scan", "Foreign Scan", "Function Scan", "Bitmap Heap Scan", "Index Scan"],
    ["Nested Loop", "Hash Join", "Merge Join", "SubPlan"],
    ["Sort", "Incremental Sort", "Aggregate", "WindowAgg", "Merge Append", "Materialize", "Memoize"],
]


@dataclass(frozen=True)
class Plan:
    planning_ms: float
    execution_ms: float  # This and the work are zero unless the plan was run.
    work: float  # The rows that its nodes handled, and the pages that they read, in rows.
    nodes: Counter[str]


def read_plan(text: str) -> Plan:
    (explained, *_) = json.loads(text)
    top = explained["Plan"]
    rows = sum(node.get("Actual Loops", 0) * max(1, sum(node.get(key, 0) for key in _ROWS)) for node in _walk(top))
    names = [node.get("Custom Plan Provider", node["Node Type"]) for node in _walk(top)]
    nodes = Counter(_AS_SERVER_NODE.get(name, name) for name in names)
    nodes.update("SubPlan" for node in _walk(top) if node.get("Parent Relationship") == "SubPlan")
    return Plan(explained.get("Planning Time", 0), explained.get("Execution Time", 0),
                rows + _ROWS_PER_BUFFER * sum(top.get(key, 0) for key in _BUFFERS), nodes)


def difference(stock: Plan, ours: Plan) -> str:
    """In few enough words that losses with one cause are likely to get the same ones."""
    added, missing = ours.nodes - stock.nodes, stock.nodes - ours.nodes
    changes = [([node for node in family if added[node]], [node for node in family if missing[node]])
               for family in _FAMILIES]
    if changes[0][0] and not changes[0][1]:
        return "workers that the stock plan does not start"
    for more, fewer in changes:
        if more and fewer:
            return f"{more[0]} in place of {fewer[-1]}"
    for more, fewer in changes:
        if more or fewer:
            return f"a further {more[0]}" if more else f"no {fewer[0]}"
    return "the same nodes, with other indexes, conditions or order"


def _walk(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for below in node.get("Plans", []):
        yield from _walk(below)
