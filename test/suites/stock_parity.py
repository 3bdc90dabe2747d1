"""Whatever the stock planner does to save work, ours does too. docs/stock-planner.md describes the blocks' format."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from test.differential import assert_same_answers
from test.session import Session
from test.stage import Stage
from tools import statements
from tools.cluster import Cluster
from tools.command import ROOT
from tools.connection import Connection, Settings, literal
from tools.installation import Installation
from tools.planners import OURS, STOCK, run_and_undo

_FOLDER = ROOT / "test" / "parity"
_SCHEMA = _FOLDER / "schema.sql"

_FACTOR = 3
_SLACK = 100
_WORK_OF_A_CALL = 20
_ROWS_OF_A_LARGE_TABLE = 20_000

_ROW_COUNTS = ("Actual Rows", "Rows Removed by Filter", "Rows Removed by Join Filter", "Rows Removed by Index Recheck")
_BUFFER_COUNTS = ("Shared Hit Blocks", "Shared Read Blocks", "Temp Read Blocks", "Temp Written Blocks")


@dataclass(frozen=True)
class Block:
    name: str
    first_version: int
    otherwise: int  # The least work of a plan without the transformation.
    shows: list[str]
    lacks: list[str]
    setup: list[str]
    queries: list[str]


def _read_block(name: str, text: str) -> Block:
    notes = re.findall(r"^-- (\w+): (.*)$", text, re.MULTILINE)
    if unknown := {key for key, _ in notes} - {"since", "otherwise", "shows", "lacks"}:
        raise ValueError(f"the block {name} has unknown notes: {unknown}")
    setup: list[str] = []
    queries: list[str] = []
    for _, sql in statements.split(re.sub(r"^--.*$", "", text, flags=re.MULTILINE)):
        is_query = re.match(r"\s*(\(|SELECT|WITH|EXECUTE|UPDATE|DELETE|MERGE)", sql)
        (queries if is_query else setup).append(sql.strip())
    return Block(name, int(dict(notes).get("since", 0)), int(dict(notes).get("otherwise", _ROWS_OF_A_LARGE_TABLE)),
                 [value for key, value in notes if key == "shows"], [value for key, value in notes if key == "lacks"],
                 setup, queries)


def _read_blocks(path: Path) -> Iterator[Block]:
    _, *parts = re.split(r"^-- block: (.*)$", path.read_text(), flags=re.MULTILINE)
    return map(_read_block, parts[::2], parts[1::2])


_BLOCKS = [block for path in sorted(_FOLDER.glob("*.sql")) if path != _SCHEMA for block in _read_blocks(path)]
_SPELLINGS = [pytest.param(block, sql, id=f"{block.name}.{number}")
              for block in _BLOCKS for number, sql in enumerate(block.queries, 1)]


@pytest.fixture
def loaded(stage: Stage[Session], cluster: Cluster) -> Iterator[Connection]:
    """A transaction over the shared schema."""
    script = _SCHEMA.read_text().replace(":folder", literal(str(cluster.folder)))
    connection = stage.after([script, "VACUUM ANALYZE", "ANALYZE far_big, far_kid, shards"]).connection
    connection.run("BEGIN")
    yield connection
    if connection.is_alive():
        connection.attempt_each("ROLLBACK", "DEALLOCATE ALL")


def test_each_row_of_the_manual_has_one_block() -> None:
    rows = re.findall(r"^\| `([a-z0-9-]+)` \|", (ROOT / "docs" / "stock-planner.md").read_text(), re.MULTILINE)
    assert sorted(rows) == sorted(block.name for block in _BLOCKS)
    assert len(set(rows)) == len(rows)
    assert [block.name for block in _BLOCKS if not block.queries] == []


@pytest.mark.parametrize("block, sql", _SPELLINGS)
def test_parity(installation: Installation, loaded: Connection, block: Block, sql: str) -> None:
    if installation.major_version < block.first_version:
        pytest.skip(f"needs PostgreSQL {block.first_version}")
    for step in block.setup:
        loaded.run(step)
    answer = run_and_undo(loaded, sql, STOCK)
    assert not answer.sqlstate, answer.outcome
    assert_same_answers(loaded, sql, answer)
    loaded.run("SET LOCAL optimizer.batch = off")  # A row of a batch is far less work than a row of the stock plan.
    assert_same_answers(loaded, sql, answer)
    if block.shows or block.lacks:
        _compare_nodes(loaded, block, sql)
    else:
        _compare_work(loaded, block, sql)


def _compare_nodes(connection: Connection, block: Block, sql: str) -> None:
    def fits(plan: str) -> bool:
        return all(re.search(sign, plan) for sign in block.shows) and not any(
            re.search(sign, plan) for sign in block.lacks)

    stock, ours = (_explain(connection, "VERBOSE, COSTS OFF", sql, planner) for planner in (STOCK, OURS))
    assert fits(stock), f"the stock plan is not what the test counts on:\n{sql}\n{stock}"
    assert fits(ours), f"our plan must show {block.shows} and lack {block.lacks}:\n{sql}\n{stock}\n\n{ours}"


def _compare_work(connection: Connection, block: Block, sql: str) -> None:
    def plan(planner: Settings) -> str:
        return _explain(connection, "ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF", sql, planner)

    stock, ours = _work(connection, sql, STOCK), _work(connection, sql, OURS)
    allowed = _FACTOR * stock + _SLACK
    assert 2 * allowed <= block.otherwise, f"the stock plan's work of {stock} proves nothing:\n{sql}\n{plan(STOCK)}"
    assert ours <= allowed, f"our work is {ours} against {stock}:\n{sql}\n{plan(STOCK)}\n\n{plan(OURS)}"


def _work(connection: Connection, sql: str, planner: Settings) -> int:
    """The rows that all nodes handle, the buffers, and the calls of the counting functions."""

    def rows_below(node: Any) -> float:
        own: float = node["Actual Loops"] * sum(node.get(count, 0) for count in _ROW_COUNTS)
        return own + sum(map(rows_below, node.get("Plans", [])))

    def calls() -> int:
        return int(connection.run("SELECT pg_sequence_last_value('calls')").text)

    before = calls()
    top = json.loads(_explain(connection, "ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON", sql, planner))[0]["Plan"]
    buffers: int = sum(top[count] for count in _BUFFER_COUNTS)
    return round(rows_below(top)) + buffers + _WORK_OF_A_CALL * (calls() - before)


def _explain(connection: Connection, options: str, sql: str, planner: Settings) -> str:
    result = run_and_undo(connection, f"EXPLAIN ({options}) {sql}", planner)
    assert not result.sqlstate, result.outcome
    return result.text
