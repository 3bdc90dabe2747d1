"""Races an application's statements as its driver sends them, unnamed and prepared, with planning included."""

import itertools
import re
import statistics
import textwrap
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

from bench.race import Outcome, compare_rows
from bench.workload import Query, prewarm
from tools import statements
from tools.cluster import PATIENCE, Cluster
from tools.connection import Connection, Settings
from tools.planners import OURS, STOCK, explain, has_autopilot, require_optimizer, run_and_undo, set_statements
from tools.result import Result
from tools.stopwatch import Allowance, Lap, best_laps, round_trip, undone

_NEVER_OVER = Allowance(2, 1)
_RARELY_OVER = Allowance(1.3, 0.5)
_SHORT_MS = 5
_EXECUTIONS_BEFORE_TIMING = 6  # The server plans five for their values, and considers a generic plan at the sixth.
_PASSES_FOR_AUTOPILOT = 30
_PREPARED = "raced"
_PLANNERS = _OURS, _BYPASSED, _FELL_BACK = "ours", "bypassed", "fell back"

Send = Callable[[Connection, Query], Result]

_PROTOCOLS: dict[str, Send] = {
    "unnamed": lambda connection, query: connection.attempt_bound(query.template, query.parameters),
    "prepared": lambda connection, query: connection.attempt_parsed(_PREPARED, query.parameters),
}


@dataclass(frozen=True)
class Times:
    stock_ms: float
    our_ms: float

    def exceed(self, allowance: Allowance) -> bool:
        return allowance.is_exceeded(self.stock_ms, self.our_ms)


@dataclass(frozen=True)
class Standing:
    name: str
    times: dict[str, Times]  # By protocol.
    planner: str  # One of `_PLANNERS`, for the unnamed statement.
    rows: str
    problem: str
    stock_plan: str
    our_plan: str


@dataclass(frozen=True)
class Summary:
    statements: int
    far_over: list[str]
    over: list[str]
    short_statements: int
    short_speed: float | None  # The geometric mean of the speed-up, where the stock planner takes under 5 ms.
    speed: float
    total: float


def summarise(times: dict[str, Times]) -> Summary:
    short = [each.stock_ms / each.our_ms for each in times.values() if each.stock_ms < _SHORT_MS]
    return Summary(
        statements=len(times),
        far_over=[name for name, each in times.items() if each.exceed(_NEVER_OVER)],
        over=[name for name, each in times.items() if each.exceed(_RARELY_OVER)],
        short_statements=len(short),
        short_speed=statistics.geometric_mean(short) if short else None,
        speed=statistics.geometric_mean(each.stock_ms / each.our_ms for each in times.values()),
        total=sum(each.stock_ms for each in times.values()) / sum(each.our_ms for each in times.values()))


def race(cluster: Cluster, queries: list[Query], settings: Settings,
         stop_seconds: float) -> tuple[dict[str, object], bool]:
    """The results, and whether the rows were right. Each planner has one connection, as in an application's pool."""
    database = queries[0].database
    prewarm(cluster, database)
    settings = {**settings, "statement_timeout": f"{stop_seconds}s"}
    width = max(len(query.name) for query in queries)
    print(f"{'statement':<{width}}" + "".join(f"{f'{name}: stock':>17}{'ours':>10}   " for name in _PROTOCOLS))
    standings = []
    passes = _PASSES_FOR_AUTOPILOT if has_autopilot(settings) else 0
    with (cluster.connect(database, {**settings, **STOCK}, stop_seconds + PATIENCE) as stock,
          cluster.connect(database, {**settings, **OURS}, stop_seconds + PATIENCE) as ours,
          cluster.on_one_core(stock, ours)):
        require_optimizer(ours)
        for _, variants in itertools.groupby(queries, lambda query: (query.name.partition(".")[0], query.template)):
            for standing in _race_statement(list(variants), stock, ours, passes):
                _print_standing(standing, width)
                standings.append(standing)

    raced = [each for each in standings if not each.problem]
    summaries = {protocol: summarise({each.name: each.times[protocol] for each in raced})
                 for protocol in _PROTOCOLS if raced}
    for protocol, summary in summaries.items():
        _print_summary(protocol, summary)
    shares = {planner: sum(each.planner == planner for each in standings) / len(standings)
              for planner in _PLANNERS}
    print("\nPlanner: " + ", ".join(f"{planner} {share:.1%}" for planner, share in shares.items()))
    return ({"summary": {**{protocol: asdict(each) for protocol, each in summaries.items()}, "planned_by": shares},
             "queries": [asdict(each) for each in standings]}, len(raced) == len(standings))


def _race_statement(variants: list[Query], stock: Connection, ours: Connection, passes: int) -> list[Standing]:
    """The variants differ in their tenant, and share one prepared statement. Ours first has `passes` untimed ones."""
    for connection in (stock, ours):
        connection.run("DEALLOCATE ALL;" + set_statements(variants[0].settings))
        connection.parse(_PREPARED, variants[0].template)
        for query in itertools.islice(itertools.cycle(variants), _EXECUTIONS_BEFORE_TIMING):
            _lap(connection, query, _PROTOCOLS["prepared"])
    for _, query, send in itertools.product(range(passes), variants, _PROTOCOLS.values()):
        _lap(ours, query, send)
    lanes = {(query.name, protocol, connection): partial(_lap, connection, query, send)
             for query in variants for protocol, send in _PROTOCOLS.items() for connection in (stock, ours)}
    laps = dict(zip(lanes, best_laps(list(lanes.values()), budget_ms=50, least=3, most=40)))

    standings = []
    for query in variants:
        for connection in (stock, ours):
            connection.run(set_statements(query.settings))
        outcome, times = Outcome(query.name), {}
        for protocol in _PROTOCOLS:
            expected, actual = laps[query.name, protocol, stock], laps[query.name, protocol, ours]
            times[protocol] = Times(expected.ms, actual.ms)
            if not outcome.problem:
                compare_rows(query, expected.result, actual.result, stock, ours, outcome)
        plan = run_and_undo(ours, f"EXPLAIN {query.sql}", {"optimizer.on_fallback": "notice"})
        standings.append(Standing(query.name, times, _planner(query, plan), outcome.rows, outcome.problem,
                                  explain(stock, query.sql, {}), plan.text))
    return standings


def _lap(connection: Connection, query: Query, send: Send) -> Lap:
    connection.run(set_statements(query.settings))
    lane = partial(round_trip, partial(send, connection, query))
    return lane() if statements.is_read_only(query.sql) else undone(connection, lane)


def _planner(query: Query, plan: Result) -> str:
    if not re.search(r"(?m)^Optimizer: postgres", plan.text):
        return _OURS
    return _FELL_BACK if plan.fallbacks else _BYPASSED


def _print_standing(standing: Standing, width: int) -> None:
    def cells(times: Times) -> str:
        mark = "!!" if times.exceed(_NEVER_OVER) else "!" if times.exceed(_RARELY_OVER) else ""
        return f"{times.stock_ms:17.2f}{times.our_ms:10.2f} {mark:<2}"

    print(f"{standing.name:<{width}}{''.join(map(cells, standing.times.values()))} {standing.planner}, {standing.rows}")
    if standing.problem:
        print(textwrap.indent(standing.problem, "    "))


def _print_summary(protocol: str, summary: Summary) -> None:
    print(f"\n{protocol.capitalize()}, over {summary.statements} statements:")
    print(textwrap.fill(f"over {_NEVER_OVER} (!!): {len(summary.far_over)} {' '.join(summary.far_over)}", 120,
                        initial_indent="  ", subsequent_indent="      "))
    print(f"  over {_RARELY_OVER} (!): {len(summary.over)}, or {len(summary.over) / summary.statements:.1%}")
    if summary.short_speed:
        print(f"  the {summary.short_statements} under {_SHORT_MS} ms keep {summary.short_speed:.2f} of stock's speed"
              " in the geometric mean")
    print(f"  all: geometric mean {summary.speed:.2f}x, total {summary.total:.2f}x")
