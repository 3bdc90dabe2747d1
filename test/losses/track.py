"""Runs statements under the planners. Every run is rolled back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import partial

from test.losses.plans import Plan, read_plan
from test.losses.statement import Statement
from test.losses.verdict import ALLOWED, SEVERE_FACTOR, Measure, Times
from tools.connection import Connection, Settings
from tools.dead_rows import DeadRows
from tools.planners import OURS, STOCK, run_and_undo
from tools.result import Result
from tools.stopwatch import Lap, best_laps, round_trip

STOCK_STOP_MS = 400  # A statement that takes the stock planner longer is left out.
_PLANNING_STOP_MS = 3000
_STOP_MARGIN_MS = 30


class Planner(Enum):
    STOCK = "stock"
    DEFAULT = "default"
    UNBYPASSED = "unbypassed"


SETTINGS: Mapping[Planner, Settings] = {
    Planner.STOCK: STOCK,
    Planner.DEFAULT: {**OURS, "optimizer.bypass": "on"},
    Planner.UNBYPASSED: {**OURS, "optimizer.bypass": "off"},
}
OUR_PLANNER = {Measure.WHOLE: Planner.DEFAULT, Measure.EXECUTION: Planner.UNBYPASSED}


def stop_ms(stock_ms: float) -> float:
    """Just long enough to tell a severe loss."""
    return (SEVERE_FACTOR + 1) * stock_ms + _STOP_MARGIN_MS


@dataclass(frozen=True)
class Track:
    connections: Mapping[Planner, Connection]
    # Where the planners have to share one connection, what is set for each run. That drops its cached plans.
    settings: Mapping[Planner, Settings] = field(default_factory=dict)
    dead_rows: DeadRows | None = None  # Of the write that is raced.

    def attempt(self, planner: Planner, sql: str, stop: float = _PLANNING_STOP_MS, settings: Settings = {}) -> Lap:
        laps = []

        def send(connection: Connection, sql: str) -> Result:
            laps.append(round_trip(partial(connection.attempt, sql)))
            return laps[0].result

        if self.dead_rows:
            self.dead_rows.clear(self.connections[planner])
        chosen = {**self.settings.get(planner, {}), **settings, "statement_timeout": str(math.ceil(stop))}
        run_and_undo(self.connections[planner], sql, chosen, send)
        return laps[0]

    def prepare(self, statement: Statement) -> None:
        """A failure shows when the statement is run."""
        if statement.prelude:
            for planner in Planner:
                self.attempt(planner, ";".join(statement.prelude))

    def analyse(self, planner: Planner, statement: Statement, stop: float,
                settings: Settings = {}) -> tuple[Lap, Plan | None]:
        """The executor's time and work. Where the server sends itself the statements, the command's whole time."""
        if statement.is_indirect:
            return self.attempt(planner, statement.sql, stop, settings), None
        explain = f"EXPLAIN (ANALYZE, TIMING OFF, BUFFERS, FORMAT JSON) {statement.sql}"
        lap = self.attempt(planner, explain, stop, settings)
        if lap.result.sqlstate:
            return lap, None
        plan = read_plan(lap.result.text)
        return Lap(plan.execution_ms, lap.result), plan

    def plan(self, planner: Planner, statement: Statement, settings: Settings = {}) -> tuple[Lap, Plan | None]:
        """Without running it. The lap's result has any fallback among its notices."""
        if statement.is_indirect:
            return Lap(0, Result()), None
        lap = self.attempt(planner, f"EXPLAIN (SUMMARY, FORMAT JSON) {statement.sql}", settings=settings)
        return lap, None if lap.result.sqlstate else read_plan(lap.result.text)

    def times(self, statement: Statement, measure: Measure, runs: int, settings: Settings = {},
              stop: Callable[[float], float] = stop_ms) -> Times | None:
        """The best of a few runs in turn, or None if the statement fails. `settings` are for our planner."""
        ours = OUR_PLANNER[measure]

        def run(planner: Planner, stop: float, settings: Settings) -> Lap:
            if measure is Measure.WHOLE:
                return self.attempt(planner, statement.sql, stop, settings)
            return self.analyse(planner, statement, stop, settings)[0]

        run_stock = partial(run, Planner.STOCK, STOCK_STOP_MS, {})
        if (first := run_stock()).result.sqlstate:
            return None
        # The timeout cannot tell planning from execution, so it has to allow for both.
        planning_ms = self.plan(ours, statement, settings)[0].ms if measure is Measure.EXECUTION else 0
        run_ours = partial(run, ours, stop(first.ms) + 2 * planning_ms, settings)
        our_lap, stock_lap = best_laps([run_ours, run_stock], budget_ms=0, least=runs, most=runs)
        if our_lap.stopped:
            our_lap = min(our_lap, run_ours(), key=lambda lap: (lap.stopped, lap.ms))  # The machine may have stalled.
        elif our_lap.result.sqlstate:
            return None
        return Times(min(first.ms, stock_lap.ms), our_lap.ms - planning_ms * our_lap.stopped, our_lap.stopped)

    def glance(self, statement: Statement, measure: Measure, settings: Settings = {}) -> Times | None:
        """Quicker than `times`, as it stops our plan soon after it has lost."""
        return self.times(statement, measure, 2, settings, lambda stock_ms: 2 * ALLOWED.limit(stock_ms))
