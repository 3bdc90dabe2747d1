"""The project's own cases: every query gives the stock planner's answer, whichever plan we choose."""

import re

from test.differential import FREE_PARALLELISM, USUAL_AND_CHAOTIC, first_difference, is_malformed, optimizer_session
from test.run import Run, place
from test.session import Session
from tools import statements
from tools.cases import Case, Statement, read_case
from tools.cluster import Cluster
from tools.connection import Connection, Crash
from tools.planners import STOCK, run_and_undo

_VARIANTS = {**USUAL_AND_CHAOTIC, **FREE_PARALLELISM}

# A comment, in a statement or on the line before it, for what older servers cannot run.
_NEEDS_VERSION = re.compile(r"-- needs PostgreSQL (\d+)")
_LACKS_FEATURE = re.compile(r"not supported in this build|unsupported XML feature")


def run_suite(run: Run, cluster: Cluster) -> None:
    for case in map(read_case, run.files("test/cases/**/*.sql")):
        with optimizer_session(cluster) as session:
            _run_case(run, session, case, cluster.installation.major_version)


def _run_case(run: Run, session: Session, case: Case, version: int) -> None:
    lines = case.path.read_text().splitlines()
    for statement in case.setup + case.query:
        name = place(case.path, statement.line)
        needs = _NEEDS_VERSION.search(lines[statement.line - 2] + statement.sql)
        if needs and version < int(needs[1]):
            run.skip(name, f"needs PostgreSQL {needs[1]}")
        elif statement in case.query and _returns_rows(statement):
            run.record(name, _compare(session, statement.sql))
        elif problem := _prepare(session, statement.sql):
            if _LACKS_FEATURE.search(problem):
                return run.skip(place(case.path), problem)
            return run.record(name, f"{statement.sql}\n{problem}\nThe rest of this file was not run.")


def _returns_rows(statement: Statement) -> bool:
    return bool(re.match(r"(?i)[\s(]*(SELECT|WITH|VALUES|TABLE|EXECUTE|COPY\s*\()", statements.code_of(statement.sql)))


def _prepare(session: Session, sql: str) -> str:
    try:
        result = session.prepare(sql)
    except Crash as crash:
        return session.recover(crash)
    return result.outcome if result.sqlstate else ""


def _compare(session: Session, sql: str) -> str:
    try:
        stock = run_and_undo(session.connection, sql, STOCK)
        if is_malformed(stock):
            return f"{sql}\nnever reaches a planner: {stock.outcome}"
        problem = first_difference(session.connection, sql, stock, _VARIANTS, ties_may_swap=False)
        problem = problem or _explain_failure(session.connection, sql)
    except Crash as crash:
        problem = session.recover(crash)
    return problem and f"{sql}\n{problem}"


def _explain_failure(connection: Connection, sql: str) -> str:
    """EXPLAIN VERBOSE and auto_explain trace each column and Param to its source, which the executor never does."""
    verbose = f"EXPLAIN (VERBOSE) {sql}"
    for name, settings in _VARIANTS.items():
        ours = run_and_undo(connection, verbose, settings)
        if ours.sqlstate and not any(run_and_undo(connection, text, STOCK).sqlstate for text in (sql, verbose)):
            return f"with {name}, EXPLAIN (VERBOSE) ends with {ours.outcome}"
    return ""
