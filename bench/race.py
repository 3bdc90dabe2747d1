"""Runs one query under both planners."""

import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from bench.planning import planning_ms
from bench.workload import Query
from tools import rows
from tools.cluster import PATIENCE, Cluster
from tools.connection import Connection, Crash, Settings
from tools.planners import NO_FALLBACK, OURS, STOCK, has_autopilot, require_optimizer, run_and_undo
from tools.result import Result
from tools.verdict import Comparison, Kind, gave_up

EQUAL = "equal"
EQUAL_BUT_FOR_TIES = "equal without LIMIT"
UNCHECKED = "unchecked, as a run was stopped"
INVALID = "fails under the stock planner"

_RUNS_FOR_AUTOPILOT = 10
_BYPASSED_JOIN = re.compile(r"(?s)(Join|Nested Loop|SubPlan|InitPlan).*Optimizer: postgres")


@dataclass
class Timing:
    ms: float = 0.0
    planning_ms: float | None = None
    stopped: bool = False
    runs_ms: list[float] = field(default_factory=list)
    plan: str = ""

    def wants_another_run(self) -> bool:
        """Three runs; two above a second, and one above ten."""
        return not self.stopped and len(self.runs_ms) < (1 if self.ms > 10_000 else 2 if self.ms > 1_000 else 3)


@dataclass
class Outcome:
    name: str
    stock: Timing = field(default_factory=Timing)
    ours: Timing = field(default_factory=Timing)
    reference: Timing | None = None
    rows: str = UNCHECKED
    problem: str = ""  # Anything here fails the run.

    @property
    def is_raced(self) -> bool:
        return not self.problem and self.rows != INVALID

    def fail(self, label: str, problem: str) -> None:
        self.rows, self.problem = label, problem


@dataclass(frozen=True)
class Race:
    cluster: Cluster
    settings: Settings
    stop_seconds: float
    timed: bool  # Otherwise each planner runs once, for its rows.

    def run(self, query: Query) -> Outcome:
        outcome = Outcome(query.name, reference=Timing() if query.reference and self.timed else None)
        try:
            with ExitStack() as stack:
                stock, ours = (stack.enter_context(self._connect(query, planner)) for planner in (STOCK, OURS))
                require_optimizer(ours)
                self._run(query, stock, ours, outcome)
        except Crash as crash:
            outcome.fail("CRASH", f"{crash}\n{self.cluster.recover()}")
        return outcome

    def _connect(self, query: Query, planner: Settings) -> Connection:
        settings = {**NO_FALLBACK, **self.settings, **query.settings, **planner,
                    "statement_timeout": f"{self.stop_seconds}s"}
        return self.cluster.connect(query.database, settings, patience=self.stop_seconds + PATIENCE)

    def _run(self, query: Query, stock: Connection, ours: Connection, outcome: Outcome) -> None:
        self._plan(stock, query.sql, outcome.stock)
        self._plan(ours, query.sql, outcome.ours)
        expected, actual = self._time(stock, query.sql, outcome.stock), self._time(ours, query.sql, outcome.ours)
        compare_rows(query, expected, actual, stock, ours, outcome)
        if query.is_vetted and not query.may_be_bypassed and _BYPASSED_JOIN.search(outcome.ours.plan):
            outcome.fail("BYPASSED", outcome.ours.plan)
        if not outcome.is_raced or not self.timed:
            return
        if has_autopilot(self.settings) and not outcome.ours.stopped:
            for _ in range(_RUNS_FOR_AUTOPILOT - 1):
                ours.attempt(query.sql)
            outcome.ours.runs_ms.clear()
        lanes = [(stock, query.sql, outcome.stock), (ours, query.sql, outcome.ours)]
        if outcome.reference:
            lanes.append((stock, query.reference, outcome.reference))
        while lanes := [lane for lane in lanes if lane[2].wants_another_run()]:
            for connection, sql, timing in lanes:
                result = self._time(connection, sql, timing)
                if result.sqlstate and not gave_up(result):
                    return outcome.fail("ERROR", result.outcome)
                if timing is outcome.reference and not (result.timed_out or actual.timed_out):
                    # Its columns may have other names and types.
                    if not rows.same_rows(replace(result, columns=actual.columns), actual, rows.FRACTIONS):
                        return outcome.fail("UNLIKE THE REFERENCE", rows.describe_difference(result, actual))

    def _plan(self, connection: Connection, sql: str, timing: Timing) -> None:
        plans = [connection.attempt(f"EXPLAIN (SUMMARY) {sql}").text for _ in range(4 if self.timed else 1)]
        timing.plan = plans[0]
        timing.planning_ms = planning_ms(plans)

    def _time(self, connection: Connection, sql: str, timing: Timing) -> Result:
        start = time.perf_counter()
        result = connection.attempt(sql)
        seconds = self.stop_seconds if gave_up(result) else time.perf_counter() - start
        timing.stopped = gave_up(result) and not timing.runs_ms
        timing.runs_ms.append(1000 * seconds)
        timing.ms = min(timing.runs_ms)
        return result


def compare_rows(query: Query, expected: Result, actual: Result, stock: Connection, ours: Connection,
                 outcome: Outcome) -> None:
    """Sets the outcome's `rows`, and its `problem` if there is one."""
    sql = query.sql
    if actual.fallbacks:
        outcome.fail("FELL BACK", actual.error)
    elif expected.sqlstate and not gave_up(expected) and not query.is_vetted:
        outcome.rows = INVALID
    elif any(result.sqlstate and not gave_up(result) for result in (expected, actual)):
        outcome.fail("ERROR", rows.describe_difference(expected, actual))
    elif gave_up(expected) or gave_up(actual):
        outcome.rows = UNCHECKED
    elif not expected.columns and expected.tag != actual.tag:
        outcome.fail("DIFFERENT", rows.describe_difference(expected, actual))
    elif rows.same_rows(expected, actual, rows.FRACTIONS) and rows.same_sort_keys(sql, expected, actual):
        outcome.rows = EQUAL
    elif rows.limit_cuts_ties(sql, expected, actual, lambda whole: (_untimed(stock, whole), _untimed(ours, whole))):
        outcome.rows = EQUAL_BUT_FOR_TIES
    elif not query.is_vetted and (excuse := _left_to_the_plan(sql, expected, actual, ours)):
        outcome.rows = excuse
    else:
        outcome.fail("DIFFERENT", rows.describe_difference(expected, actual))


def _untimed(connection: Connection, sql: str) -> Result:
    """Without its LIMIT, a query may need far longer than the race allows."""
    return run_and_undo(connection, sql, {"statement_timeout": f"{PATIENCE}s"})


def _left_to_the_plan(sql: str, expected: Result, actual: Result, connection: Connection) -> str:
    verdict = Comparison(connection, sql, OURS, True, expected, actual).verdict()
    return f"{verdict.kind.value}: {verdict.reason}" if verdict and verdict.kind is not Kind.DIFFERENCE else ""
