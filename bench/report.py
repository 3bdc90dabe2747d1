"""The table and the summary of a run."""

import re
import statistics
import textwrap
from collections import Counter
from dataclasses import dataclass

from bench.race import EQUAL, Outcome, Timing

_JITTER_MS = 5  # Added to both sides of a ratio, so that noise in very short queries decides nothing.
SLOWER = 1.3


@dataclass(frozen=True)
class Summary:
    queries: int
    geometric_mean: float
    median: float
    total: float
    stock_seconds: float
    our_seconds: float
    slower: list[str]
    stock_planning_ms: dict[str, float]
    our_planning_ms: dict[str, float]
    near_reference: list[str] | None


def speedup(stock_ms: float, our_ms: float) -> float:
    return (stock_ms + _JITTER_MS) / (our_ms + _JITTER_MS)


def summarise(outcomes: list[Outcome]) -> Summary | None:
    """Of the queries that both planners ran without a problem."""
    raced = [outcome for outcome in outcomes if outcome.is_raced]
    if not raced:
        return None
    speedups = {each.name: speedup(each.stock.ms, each.ours.ms) for each in raced}
    stock_ms, our_ms = sum(each.stock.ms for each in raced), sum(each.ours.ms for each in raced)
    near = [each.name for each in raced if each.reference and each.ours.ms <= 2 * each.reference.ms + _JITTER_MS]
    return Summary(
        queries=len(raced),
        geometric_mean=statistics.geometric_mean(speedups.values()),
        median=statistics.median(speedups.values()),
        total=stock_ms / our_ms,
        stock_seconds=stock_ms / 1000,
        our_seconds=our_ms / 1000,
        slower=[name for name, ratio in speedups.items() if 1 / ratio > SLOWER],
        stock_planning_ms=_planning([each.stock for each in raced]),
        our_planning_ms=_planning([each.ours for each in raced]),
        near_reference=near if any(each.reference for each in raced) else None)


def print_summary(summary: Summary) -> None:
    print(f"\nOver {summary.queries} queries:")
    print(f"  geometric mean  {summary.geometric_mean:.2f}x")
    print(f"  median          {summary.median:.2f}x")
    print(f"  total           {summary.total:.2f}x"
          f" (stock {summary.stock_seconds:.1f} s, ours {summary.our_seconds:.1f} s)")
    print(f"  slower          {len(summary.slower)} {' '.join(summary.slower)}".rstrip())
    for planner, times in (("stock", summary.stock_planning_ms), ("ours", summary.our_planning_ms)):
        print(f"  planning, {planner:<5} " + ", ".join(f"{name} {ms:.2f} ms" for name, ms in times.items()))
    if summary.near_reference is not None:
        print(f"  within 2x + {_JITTER_MS} ms of the reference: {len(summary.near_reference)}")


def print_checks(outcomes: list[Outcome]) -> None:
    print("\nRows:")
    for label, count in Counter(outcome.rows for outcome in outcomes).most_common():
        names = "" if label == EQUAL else ": " + " ".join(each.name for each in outcomes if each.rows == label)
        print(textwrap.fill(f"{count:>5} {label}{names}", 120, subsequent_indent=" " * 8))


def check_variety(outcomes: list[Outcome], seeds: int) -> bool:
    """Equal rows under several seeds show little, unless the seeds lead to different plans for most queries."""
    shapes = [re.sub(r"\(cost=.*|Planning Time.*", "", outcome.ours.plan) for outcome in outcomes]
    by_query = [shapes[start + 1:start + 1 + seeds] for start in range(0, len(shapes), 1 + seeds)]
    varied = sum(len(set(plans)) > 1 for plans in by_query)
    print(f"Plans: {varied} of {len(by_query)} queries have different ones under different seeds")
    return 2 * varied > len(by_query)


class Table:
    """Printed a line at a time, so that it shows progress too."""

    def __init__(self, names: list[str], timed: bool, has_reference: bool) -> None:
        self._count = len(names)
        self._printed = 0
        self._width = max(map(len, [*names, "query"]))
        self._headings = ["stock ms", "ours ms", "speed-up", "stock plan", "our plan"] if timed else []
        self._headings += ["reference"] if timed and has_reference else []
        self._print("", "query", self._headings, "rows")

    def add(self, outcome: Outcome) -> None:
        self._printed += 1
        stock, ours = outcome.stock, outcome.ours
        cells = [_time(stock)]
        cells += ["-", "-"] if outcome.problem else [_time(ours), f"{stock.ms / ours.ms:.2f}x"]
        cells += ["-" if timing.planning_ms is None else f"{timing.planning_ms:.2f}" for timing in (stock, ours)]
        cells += [_time(outcome.reference)] if outcome.reference else []
        self._print(f"{self._printed}/{self._count}", outcome.name, cells[:len(self._headings)], outcome.rows)
        if outcome.problem:
            print(textwrap.indent(outcome.problem, " " * 11))

    def _print(self, progress: str, name: str, cells: list[str], rows: str) -> None:
        print(f"{progress:>7}  {name:<{self._width}}{''.join(f'{cell:>12}' for cell in cells)}  {rows}")


def _time(timing: Timing) -> str:
    return f"{'>' if timing.stopped else ''}{timing.ms:.1f}" if timing.runs_ms else "-"


def _planning(timings: list[Timing]) -> dict[str, float]:
    times = [timing.planning_ms for timing in timings if timing.planning_ms is not None]
    return {"median": statistics.median(times), "slowest": max(times), "sum": sum(times)} if times else {}
