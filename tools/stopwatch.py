"""Times several ways to run a statement against each other, on a machine that may be busy."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tools import statements
from tools.connection import Connection
from tools.result import Result
from tools.verdict import gave_up

_LONG_MS = 1000  # Noise hardly changes a run of this length, so it is not repeated.
_EXPLAINABLE = re.compile(r"(?i)[\s(]*(SELECT|WITH|VALUES|TABLE|EXECUTE|INSERT|UPDATE|DELETE|MERGE)\b")


@dataclass(frozen=True)
class Lap:
    ms: float
    result: Result

    @property
    def stopped(self) -> bool:
        return gave_up(self.result)

    def __str__(self) -> str:
        return f"{'>' if self.stopped else ''}{self.ms:.2f}"


Lane = Callable[[], Lap]


@dataclass(frozen=True)
class Allowance:
    """How slow our planner may be: `factor` times the stock planner's time, plus `ms`."""

    factor: float
    ms: float

    def limit(self, stock_ms: float) -> float:
        return self.factor * stock_ms + self.ms

    def is_exceeded(self, stock_ms: float, our_ms: float) -> bool:
        return our_ms > self.limit(stock_ms)

    def __str__(self) -> str:
        return f"{self.factor:g} x stock + {self.ms:g} ms"


def round_trip(send: Callable[[], Result]) -> Lap:
    """As the client sees it, with parsing and planning."""
    start = time.perf_counter()
    result = send()
    return Lap(1000 * (time.perf_counter() - start), result)


def is_explainable(sql: str) -> bool:
    return bool(_EXPLAINABLE.match(statements.code_of(sql)))


def execution(connection: Connection, sql: str) -> Lap:
    """The executor's time alone, with the plan as the result. A statement that EXPLAIN cannot take is timed whole."""
    if not is_explainable(sql):
        return round_trip(lambda: connection.attempt(sql))
    lap = round_trip(lambda: connection.attempt(f"EXPLAIN (ANALYZE, TIMING OFF, BUFFERS OFF) {sql}"))
    reported = re.search(r"Execution Time: ([\d.]+)", lap.result.text)
    return Lap(float(reported[1]), lap.result) if reported else lap


def undone(connection: Connection, lane: Lane) -> Lap:
    """Inside a transaction that is rolled back, which is not timed."""
    connection.run("BEGIN")
    lap = lane()
    connection.run("ROLLBACK")
    return lap


def best_laps(lanes: Sequence[Lane], budget_ms: float, least: int, most: int) -> list[Lap]:
    """Runs the lanes in turn, each until it has had `least` runs and its budget, and gives the quickest lap of each.

    A lane ends at an error, which is then its lap, unless it is a timeout after a run that finished.
    """
    laps: list[list[Lap]] = [[] for _ in lanes]
    spent_ms = [0.0] * len(lanes)

    def goes_on(number: int) -> bool:
        last = laps[number][-1]
        if last.result.sqlstate or last.ms > _LONG_MS or len(laps[number]) >= most:
            return False
        return len(laps[number]) < least or spent_ms[number] < budget_ms

    running = list(range(len(lanes)))
    while running:
        for number in running:
            start = time.perf_counter()
            laps[number].append(lanes[number]())
            spent_ms[number] += 1000 * (time.perf_counter() - start)
        # The order changes, so that no lane always finds the caches as the same neighbour left them.
        running = [number for number in reversed(running) if goes_on(number)]
    return [each[-1] if each[-1].result.sqlstate and not each[-1].stopped else min(each, key=lambda lap: lap.ms)
            for each in laps]
