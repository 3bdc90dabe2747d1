"""`DUCKDB=1`: times a TPC workload in DuckDB, on its own storage and the same cores, as the mark of a column store."""

import json
import statistics
from pathlib import Path

from bench.race import Outcome
from bench.report import speedup
from bench.workloads.tpc import Tpc, duckdb_python
from tools.command import output_of


def compare(workload: Tpc, scale: float, outcomes: list[Outcome]) -> dict[str, float]:
    """Prints how DuckDB compares with both planners, and returns its time for each query, in milliseconds."""
    raced = [outcome for outcome in outcomes if outcome.is_raced]
    times: dict[str, float] = json.loads(output_of([
        duckdb_python(), "-I", Path(__file__).with_name("duckdb_timer.py"), workload.generated(scale),
        *(outcome.name for outcome in raced)]))
    print("\nDuckDB:")
    for planner, ratios in (("stock", [speedup(each.stock.ms, times[each.name]) for each in raced]),
                            ("ours", [speedup(each.ours.ms, times[each.name]) for each in raced])):
        print(f"  against {planner:<5}   geometric mean {statistics.geometric_mean(ratios):.2f}x,"
              f" median {statistics.median(ratios):.2f}x")
    return times
