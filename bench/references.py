"""Races cases against the stock planner, and holds each to the time of its reference."""

import textwrap
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from bench.lanes import case_connection
from bench.race import EQUAL
from bench.workload import Query
from tools import rows
from tools.cluster import Cluster
from tools.connection import Connection, Crash, Settings
from tools.dead_rows import DeadRows
from tools.planners import OURS, STOCK, explain
from tools.result import Result
from tools.stopwatch import Allowance, Lap, best_laps, round_trip, undone

_ALLOWED = Allowance(2, 5)
_HEADINGS = ["stock ms", "ours ms", "reference"]


@dataclass
class Standing:
    name: str
    ms: dict[str, float] = field(default_factory=dict)  # By heading.
    rows: str = EQUAL
    is_over: bool = False
    problem: str = ""
    stock_plan: str = ""
    our_plan: str = ""


def race(cluster: Cluster, queries: list[Query], settings: Settings,
         stop_seconds: float) -> tuple[dict[str, object], bool]:
    """The results, and whether each case had the right rows and was within its allowance."""
    width = max(len(query.name) for query in queries)

    def print_line(name: str, cells: list[str], notes: str) -> None:
        print(f"{name:<{width}}{''.join(f'{cell:>12}' for cell in cells or ['-'] * len(_HEADINGS))}  {notes}")

    print_line("case", _HEADINGS, "rows")
    standings = []
    for query in queries:
        if "BY SOURCE" in query.sql and cluster.installation.major_version < 17:
            print_line(query.name, [], "skipped, as it needs PostgreSQL 17")
            continue
        try:
            standing, laps = _race_one(cluster, query, settings, stop_seconds)
        except Crash as crash:
            standing, laps = Standing(query.name, rows="CRASH", problem=f"{crash}\n{cluster.recover()}"), []
        print_line(query.name, [*map(str, laps)], standing.rows + ", OVER" * standing.is_over)
        if standing.problem:
            print(textwrap.indent(standing.problem, "    "))
        standings.append(standing)
    within = [each.name for each in standings if not each.is_over and not each.problem]
    print(f"\n{len(within)} of {len(standings)} have the right rows, within {_ALLOWED.factor:g} x the reference"
          f" + {_ALLOWED.ms:g} ms")
    return ({"summary": {"near_reference": within}, "queries": [asdict(each) for each in standings]},
            len(within) == len(standings))


def _race_one(cluster: Cluster, query: Query, settings: Settings, stop_seconds: float) -> tuple[Standing, list[Lap]]:
    with ExitStack() as stack:
        owner = stack.enter_context(cluster.connect(query.database, STOCK))
        stock, ours = (stack.enter_context(case_connection(cluster, query, {**settings, **planner}, stop_seconds))
                       for planner in (STOCK, OURS))

        def run(connection: Connection, sql: str, dead_rows: DeadRows) -> Lap:
            dead_rows.clear(connection)
            return undone(connection, partial(round_trip, partial(connection.attempt, sql)))

        lanes = [partial(run, connection, sql, DeadRows(owner, stock, sql))
                 for connection, sql in ((stock, query.sql), (ours, query.sql), (stock, query.reference))]
        laps = stock_lap, our_lap, reference_lap = best_laps(lanes, budget_ms=1500, least=3, most=10)
        standing = Standing(query.name, {heading: lap.ms for heading, lap in zip(_HEADINGS, laps)},
                            stock_plan=explain(stock, query.sql, {}), our_plan=explain(ours, query.sql, {}))
    standing.is_over = our_lap.stopped or _ALLOWED.is_exceeded(reference_lap.ms, our_lap.ms)
    if our_lap.stopped:
        standing.rows = "unchecked, as our run was stopped"
    elif label := _fault(stock_lap, our_lap.result, reference_lap.result):
        expected = reference_lap if stock_lap.stopped or label == "UNLIKE THE REFERENCE" else stock_lap
        standing.rows, standing.problem = label, rows.describe_difference(expected.result, our_lap.result)
    return standing, laps


def _fault(stock: Lap, ours: Result, reference: Result) -> str:
    if ours.sqlstate:
        return "FELL BACK" if ours.fallbacks else "ERROR"
    if not stock.stopped and not (stock.result.tag == ours.tag and rows.same_rows(stock.result, ours, rows.FRACTIONS)):
        return "DIFFERENT"
    # Its columns may have other names and types.
    if reference.sqlstate or not rows.same_rows(replace(reference, columns=ours.columns), ours, rows.FRACTIONS):
        return "UNLIKE THE REFERENCE"
    return "" if ours.rows else "NO ROWS"
