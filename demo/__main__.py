"""Loads the cases in demo/cases/ into a throw-away server, and shows each under both planners."""

import argparse
import textwrap

from bench.race import Outcome, Race
from bench.workload import Query
from tools.cases import Case, read_case, script
from tools.cluster import Cluster, running_cluster
from tools.command import ROOT, run_command
from tools.installation import staged_installation
from tools.planners import OURS, PRELOADED, STOCK, explain

# PostgreSQL's defaults, but for JIT compilation, which would add to the stock planner's times here. Nothing is
# folded, so that the last query meets its pending changes.
_SETTINGS = {**PRELOADED, "jit": "off", "optimizer.fold_interval": "0"}
_STOP_SECONDS = 30
_WRITE = "UPDATE receipts SET amount = amount + 5000 WHERE ctid < '(0,100)'"


def load(cluster: Cluster, cases: list[Case]) -> None:
    with cluster.connect() as connection:
        for case in cases:
            connection.run(script(case.setup))
        connection.run("VACUUM ANALYZE")


def show(cluster: Cluster, case: Case) -> Outcome:
    number, title = case.path.stem.replace("-", " ").split(maxsplit=1)
    sql = script(case.query)
    print(f"\n{number}. {title.capitalize()}\n\n{textwrap.fill(case.about, 100)}\n\n{textwrap.indent(sql, '    ')}")
    outcome = Race(cluster, {}, _STOP_SECONDS, timed=True).run(Query(title, "postgres", sql))
    if outcome.problem:
        print(f"\n{outcome.rows}: {outcome.problem}")
        return outcome
    with cluster.connect(settings={"optimizer.bypass": "off"}) as connection:
        for name, planner, timing in (("Stock planner", STOCK, outcome.stock), ("Optimizer", OURS, outcome.ours)):
            plan = explain(connection, f"(COSTS OFF) {sql}", planner)
            print(f"\n{name}: {timing.ms:.1f} ms\n{textwrap.indent(plan, '    ')}")
    print(f"\nRows: {outcome.rows}. Speed-up: {outcome.stock.ms / outcome.ours.ms:.1f}x.")
    return outcome


def show_after_write(cluster: Cluster, case: Case) -> Outcome:
    with cluster.connect() as connection:
        connection.run(_WRITE)
        backlog = connection.run("SELECT backlog FROM optimizer.views").text
    print(f"\nThe same dashboard after a write, with no REFRESH:\n\n    {_WRITE};")
    outcome = Race(cluster, {}, _STOP_SECONDS, timed=True).run(Query("  after a write", "postgres", script(case.query)))
    print(f"\nPending changes: {backlog}. Rows: {outcome.rows}. {outcome.problem}")
    return outcome


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make demo")
    parser.add_argument("--server", required=True)
    cases = [read_case(path) for path in sorted((ROOT / "demo" / "cases").glob("*.sql"))]
    with staged_installation(parser.parse_args().server) as installation:
        print(f"Loading a small data set into a throw-away PostgreSQL {installation.version}")
        with running_cluster(installation, _SETTINGS) as cluster:
            load(cluster, cases)
            outcomes = [show(cluster, case) for case in cases] + [show_after_write(cluster, cases[-1])]

    print(f"\n{'query':<20}{'stock ms':>10}{'ours ms':>10}{'speed-up':>10}  rows")
    for outcome in outcomes:
        stock, ours = outcome.stock.ms, outcome.ours.ms
        times = " " * 30 if outcome.problem else f"{stock:>10.1f}{ours:>10.1f}{stock / ours:>9.1f}x"
        print(f"{outcome.name:<20}{times}  {outcome.rows}")
    return not any(outcome.problem for outcome in outcomes)


run_command(main)
