"""Races cases that we must not lose: at default settings with planning, and with no bypass by execution alone."""

import re
import textwrap
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial

from bench.lanes import case_connection
from bench.race import Outcome, compare_rows
from bench.workload import Query
from tools import statements
from tools.cluster import Cluster
from tools.connection import Connection, Crash, Settings, SqlError
from tools.dead_rows import DeadRows
from tools.planners import OURS, STOCK
from tools.stopwatch import Allowance, Lane, Lap, best_laps, execution, is_explainable, round_trip, undone

_ALLOWED = Allowance(1.5, 2)
_PLANNERS = [STOCK, OURS, {**OURS, "optimizer.bypass": "off"}]
_HEADINGS = ["stock ms", "ours ms", "stock exec", "our exec"]
_OVER, _EXECUTION_OVER, _FELL_BACK = "OVER", "EXECUTION OVER", "FELL BACK"


@dataclass
class Standing:
    name: str
    ms: dict[str, float] = field(default_factory=dict)  # By heading.
    marks: list[str] = field(default_factory=list)
    rows: str = ""
    problem: str = ""
    stock_plan: str = ""
    our_plan: str = ""  # Without the bypass.


def race(cluster: Cluster, queries: list[Query], settings: Settings,
         stop_seconds: float) -> tuple[dict[str, object], bool]:
    """The results, and whether the rows were right. A time that is over its allowance is only marked."""
    width = max(len(query.name) for query in queries)

    def print_line(name: str, cells: list[str], notes: str) -> None:
        print(f"{name:<{width}}{''.join(f'{cell:>12}' for cell in cells)}  {notes}".rstrip())

    print_line("case", _HEADINGS, "rows")
    standings = []
    for query in queries:
        try:
            with ExitStack() as stack:
                stock, ours, unbypassed = (stack.enter_context(
                    case_connection(cluster, query, {**settings, **planner}, stop_seconds)) for planner in _PLANNERS)
                owner = stack.enter_context(cluster.connect(query.database, STOCK))
                standing, laps = _race_one(query, stock, ours, unbypassed, DeadRows(owner, stock, query.sql))
        except SqlError as error:
            standing, laps = Standing(query.name, rows="ERROR", problem=str(error)), []
        except Crash as crash:
            standing, laps = Standing(query.name, rows="CRASH", problem=f"{crash}\n{cluster.recover()}"), []
        print_line(query.name, [*map(str, laps)] or ["-"] * len(_HEADINGS), ", ".join([standing.rows, *standing.marks]))
        if standing.problem:
            print(textwrap.indent(standing.problem, "    "))
        standings.append(standing)

    marked = {mark: [each.name for each in standings if mark in each.marks]
              for mark in (_OVER, _EXECUTION_OVER, _FELL_BACK)}
    print(f"\nOf {len(standings)} cases:")
    for mark, meaning in ((_OVER, f"over {_ALLOWED} at default settings, planning included"),
                          (_EXECUTION_OVER, f"over {_ALLOWED} with bypass = off, by execution alone"),
                          (_FELL_BACK, "left whole to the stock planner with bypass = off")):
        print(f"{len(marked[mark]):>5} {meaning}")
    return ({"summary": marked, "queries": [asdict(each) for each in standings]},
            not any(each.problem for each in standings))


def _race_one(query: Query, stock: Connection, ours: Connection, unbypassed: Connection,
              dead_rows: DeadRows) -> tuple[Standing, list[Lap]]:
    sql = query.sql

    def repeatable(connection: Connection, lane: Lane) -> Lane:
        def write() -> Lap:
            dead_rows.clear(connection)
            return undone(connection, lane)

        return lane if statements.is_read_only(sql) else write

    def whole(connection: Connection) -> Lane:
        return repeatable(connection, partial(round_trip, partial(connection.attempt, sql)))

    lanes = [whole(stock), whole(ours),
             *(repeatable(each, partial(execution, each, sql)) for each in (stock, unbypassed))]
    laps = stock_whole, our_whole, stock_run, our_run = best_laps(lanes, budget_ms=150, least=3, most=15)

    outcome = Outcome(query.name)
    compare_rows(query, stock_whole.result, our_whole.result, stock, ours, outcome)
    if not outcome.problem and not our_run.stopped:
        compare_rows(query, stock_whole.result, whole(unbypassed)().result, stock, unbypassed, outcome)
    standing = Standing(query.name, {heading: lap.ms for heading, lap in zip(_HEADINGS, laps)},
                        rows=outcome.rows, problem=outcome.problem)
    if is_explainable(sql):
        standing.stock_plan, standing.our_plan = stock_run.result.text, our_run.result.text
    for mark, applies in ((_OVER, _is_over(stock_whole, our_whole)), (_EXECUTION_OVER, _is_over(stock_run, our_run)),
                          (_FELL_BACK, re.search(r"(?m)^Optimizer: postgres", standing.our_plan))):
        if applies:
            standing.marks.append(mark)
    return standing, laps


def _is_over(stock: Lap, ours: Lap) -> bool:
    return _ALLOWED.is_exceeded(stock.ms, ours.ms) or (ours.stopped and not stock.stopped)
