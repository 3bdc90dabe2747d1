"""The project's own cases: every query gives the stock planner's answer, whichever plan we choose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from test.differential import FREE_PARALLELISM, USUAL_AND_CHAOTIC, assert_same_answers, is_malformed
from test.session import Session
from test.stage import Stage
from tools import statements
from tools.cases import read_case
from tools.command import ROOT, Failure, place
from tools.connection import Connection, SqlError
from tools.installation import Installation
from tools.planners import OURS, STOCK, run_and_undo
from tools.writes import run_write

_VARIANTS = {**USUAL_AND_CHAOTIC, **FREE_PARALLELISM}

# A comment, in a statement or on the line before it, for what older servers cannot run.
_NEEDS_VERSION = re.compile(r"-- needs PostgreSQL (\d+)")
_LACKS_FEATURE = re.compile(r"not supported in this build|unsupported XML feature")
_RETURNS_ROWS = re.compile(r"(?i)[\s(]*(SELECT|WITH|VALUES|TABLE|EXECUTE|COPY\s*\()")
_PLANNED = re.compile(rf"{_RETURNS_ROWS.pattern}|INSERT|UPDATE|DELETE|MERGE")


@dataclass(frozen=True)
class Query:
    path: Path
    line: int
    sql: str
    may_write: bool
    from_version: int
    setup: list[tuple[str, int]]  # The other statements above it, each with the version that it needs.


def _queries(path: Path) -> Iterator[Query]:
    case, lines = read_case(path), path.read_text().splitlines()
    setup: list[tuple[str, int]] = []
    in_order = sorted(case.setup + case.query + case.writes, key=lambda statement: statement.line)
    for statement in in_order:
        needs = _NEEDS_VERSION.search(lines[statement.line - 2] + statement.sql)
        version = int(needs[1]) if needs else 0
        code, may_write = statements.code_of(statement.sql), statement in case.writes
        if _PLANNED.match(code) if may_write else statement in case.query and _RETURNS_ROWS.match(code):
            yield Query(path, statement.line, statement.sql, may_write, version, setup.copy())
        elif statement is in_order[-1]:
            raise Failure(f"{place(path, statement.line)}: no query follows this statement, so it would never run")
        else:
            setup.append((statement.sql, version))


_QUERIES = [query for path in sorted(ROOT.glob("test/cases/**/*.sql")) for query in _queries(path)]


@pytest.mark.parametrize("query", _QUERIES, ids=lambda query: place(query.path, query.line))
def test_same_answer(installation: Installation, stage: Stage[Session], query: Query) -> None:
    connection, sql = _set_up(stage, query, installation.major_version), query.sql
    stock = (run_write if query.may_write else run_and_undo)(connection, sql, STOCK)
    assert not is_malformed(stock), f"{sql}\nnever reaches a planner"
    assert_same_answers(connection, sql, stock, _VARIANTS)
    assert_same_answers(connection, sql, stock, {"Parse, Bind and Execute": OURS}, send=Connection.attempt_bound)

    # EXPLAIN VERBOSE and auto_explain trace each column and Param to its source, which the executor never does.
    verbose = f"EXPLAIN (VERBOSE) {sql}"
    for name, settings in _VARIANTS.items():
        ours = run_and_undo(connection, verbose, settings)
        assert not ours.sqlstate or stock.sqlstate or run_and_undo(connection, verbose, STOCK).sqlstate, \
            f"with {name}, {verbose}\nends with {ours.outcome}"


def _set_up(stage: Stage[Session], query: Query, version: int) -> Connection:
    if version < query.from_version:
        pytest.skip(f"needs PostgreSQL {query.from_version}")
    try:
        return stage.after([sql for sql, needed in query.setup if version >= needed], query.path).connection
    except SqlError as error:
        if _LACKS_FEATURE.search(str(error)):
            pytest.skip(str(error).partition("\n")[0])
        raise
