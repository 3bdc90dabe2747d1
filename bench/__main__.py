"""`make bench`."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from bench import (ablation, application, column_store, estimates, live, losses, pinning, planning, references,
                   report, throughput, view_overhead)
from bench.race import UNCHECKED, Outcome, Race
from bench.workload import SERVER_SETTINGS, UNTUNED_SETTINGS, Query, Workload, loaded_cluster, prewarm, update_some_rows
from bench.workloads import FROM_CORPORA, WORKLOADS
from bench.workloads.losses import Losses
from bench.workloads.tpc import Tpc
from tools import statements
from tools.cluster import Cluster
from tools.command import Failure, run_command, words
from tools.connection import Settings
from tools.installation import Installation, staged_installation
from tools.planners import AUTOPILOT

_SMALL_SCALE = 0.1  # Where rows are compared when a run was stopped.
_SMALL_SCALE_STOP_SECONDS = 300

# The workloads whose plans are not raced, and what is measured instead.
_MEASURES = {"estimates": estimates.measure, "job": planning.measure, "many": planning.measure,
             "short": throughput.measure, "views": view_overhead.measure}
# Those with a timed race of their own, which takes writes and prepared statements too.
_OWN_RACES = {"losses": losses.race, "respelled": losses.race, "tracker": application.race,
              "writes": references.race, "everyday": references.race, "everyday_respelled": references.race}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("--server", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--workload", choices=[*WORKLOADS, *FROM_CORPORA], default="tpch")
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--plan-only", action="store_true")
    parser.add_argument("--pinned", action="store_true")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--queries", type=words, default=[])
    parser.add_argument("--rows-only", action="store_true")
    parser.add_argument("--seeds", type=words, default=[])
    parser.add_argument("--stop", type=float, default=30.0)
    parser.add_argument("--duration", type=float, default=600.0)
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--untuned", action="store_true")
    parser.add_argument("--autopilot", action="store_true")
    parser.add_argument("--duckdb", action="store_true")
    parser.add_argument("--updated", action="store_true")
    parser.add_argument("--without", type=words, default=[])
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    if arguments.seeds and not arguments.rows_only:
        parser.error("SEEDS needs ROWS_ONLY=1")
    if arguments.duckdb and (arguments.rows_only or not isinstance(WORKLOADS.get(arguments.workload), Tpc)):
        parser.error("DUCKDB needs a timed race of tpch or tpcds")
    if arguments.updated and arguments.keep:
        parser.error("UPDATED would change the data that KEEP keeps")
    return arguments


def choose(queries: list[Query], wanted: list[str]) -> list[Query]:
    """A name also stands for its variants, as `board` does for `board.t1` and `board.t12`."""
    names = [f"q{name}" if name.isdigit() else name for name in wanted]
    chosen = {name: [query for query in queries if name in (query.name, query.name.rpartition(".")[0])]
              for name in names}
    if unknown := [name for name in names if not chosen[name]]:
        raise Failure(f"no query {', '.join(unknown)}; there are {', '.join(query.name for query in queries)}")
    return [query for name in names for query in chosen[name]] or queries


def session_settings(workload: Workload, arguments: argparse.Namespace) -> Settings:
    """Times are taken with the bypass on, as it is installed. Rows alone are checked with nothing bypassed."""
    return {"optimizer.bypass": "off" if arguments.rows_only else "on", **(AUTOPILOT if arguments.autopilot else {}),
            **(UNTUNED_SETTINGS if arguments.untuned else {}), **workload.settings}


def race_all(cluster: Cluster, workload: Workload, queries: list[Query],
             arguments: argparse.Namespace) -> list[Outcome]:
    race = Race(cluster, session_settings(workload, arguments), arguments.stop, timed=not arguments.rows_only)
    races = {"": race} | {f" seed {seed}": replace(race, settings={**race.settings, "optimizer.chaos_seed": seed})
                          for seed in arguments.seeds}
    if race.timed:
        for database in {query.database for query in queries}:
            if arguments.updated:
                update_some_rows(cluster, database)
            prewarm(cluster, database)
    table = report.Table([query.name + suffix for query in queries for suffix in races], race.timed,
                         has_reference=any(query.reference for query in queries))
    outcomes = []
    for query in queries:
        for suffix, variant in races.items():
            outcome = variant.run(replace(query, name=query.name + suffix))
            if not race.timed and not suffix and outcome.ours.stopped and not outcome.stock.stopped:
                outcome.fail("STOPPED", f"the stock planner's plan finished in {outcome.stock.ms:.0f} ms; ours did not")
            table.add(outcome)
            outcomes.append(outcome)
    return outcomes


def compare_at_small_scale(installation: Installation, workload: Workload, unchecked: list[Outcome],
                           keep: bool) -> None:
    print(f"\nComparing the rows of the stopped queries at scale {_SMALL_SCALE}")
    queries = choose(workload.queries(_SMALL_SCALE), [outcome.name for outcome in unchecked])
    with loaded_cluster(installation, workload, _SMALL_SCALE, keep) as cluster:
        race = Race(cluster, workload.settings, _SMALL_SCALE_STOP_SECONDS, timed=False)
        table = report.Table([query.name for query in queries], timed=False, has_reference=False)
        for outcome, small in zip(unchecked, map(race.run, queries)):
            table.add(small)
            if small.rows != UNCHECKED:
                outcome.rows, outcome.problem = f"{small.rows} at scale {_SMALL_SCALE}", small.problem


def race(installation: Installation, workload: Workload, queries: list[Query],
         arguments: argparse.Namespace) -> tuple[dict[str, object], bool]:
    """The results, and whether every query passed."""
    timed = not arguments.rows_only
    with loaded_cluster(installation, workload, arguments.scale, arguments.keep) as cluster:
        outcomes = race_all(cluster, workload, queries, arguments)
    unchecked = [outcome for outcome in outcomes if outcome.rows == UNCHECKED]
    if unchecked and timed and workload.has_scale and arguments.scale > _SMALL_SCALE:
        compare_at_small_scale(installation, workload, unchecked, arguments.keep)

    summary = report.summarise(outcomes) if timed else None
    if summary:
        report.print_summary(summary)
    report.print_checks(outcomes)
    are_varied = len(arguments.seeds) < 2 or report.check_variety(outcomes, len(arguments.seeds))
    results: dict[str, object] = {"summary": summary and asdict(summary), "queries": list(map(asdict, outcomes))}
    if arguments.duckdb and isinstance(workload, Tpc):
        results["duckdb_ms"] = column_store.compare(workload, arguments.scale, outcomes)
    return results, are_varied and not any(outcome.problem for outcome in outcomes)


def find_workload(name: str, corpora: Path | None) -> Workload | None:
    if name in WORKLOADS:
        return WORKLOADS[name]
    folder, workload = FROM_CORPORA[name]
    if corpora and (corpora / folder).is_dir():
        return workload(corpora / folder)
    print(f"Skipping {name}: " + (f"{corpora / folder} is absent" if corpora else "CORPORA is not set"))
    return None


def main() -> bool:
    arguments = parse_arguments()
    name, scale = arguments.workload, arguments.scale
    if not (workload := find_workload(name, arguments.corpora)):
        return True
    queries = choose(workload.queries(scale), arguments.queries)
    if isinstance(workload, Losses) and not arguments.keep:
        workload = workload.only(queries)
    own_race = None if arguments.pinned else _OWN_RACES.get(name)
    if own_race and (arguments.plan_only or arguments.rows_only or arguments.without):
        own_race = None
        queries = [query for query in queries if statements.is_read_only(query.sql) and not query.connection]
        if not queries:
            raise Failure("PLAN_ONLY, ROWS_ONLY and WITHOUT take only read-only queries without `-- connection`")
    with staged_installation(arguments.server) as installation:
        print(f"{name} on PostgreSQL {installation.version}")
        measure = planning.measure if arguments.plan_only else _MEASURES.get(name)
        if arguments.pinned:
            with loaded_cluster(installation, workload, scale, arguments.keep) as cluster:
                results, passed = pinning.check(cluster, workload, queries)
        elif arguments.without:
            with loaded_cluster(installation, workload, scale, arguments.keep) as cluster:
                settings = session_settings(workload, arguments)
                results, passed = ablation.measure(cluster, queries, settings, arguments.without, arguments.stop), True
        elif own_race:
            with loaded_cluster(installation, workload, scale, arguments.keep) as cluster:
                results, passed = own_race(cluster, queries, session_settings(workload, arguments), arguments.stop)
        elif name == "live" and not (arguments.plan_only or arguments.rows_only):
            with loaded_cluster(installation, workload, scale, arguments.keep, live.SERVER_SETTINGS) as cluster:
                settings = session_settings(workload, arguments)
                results, passed = live.measure(cluster, queries, settings, arguments.duration)
        elif measure:
            with loaded_cluster(installation, workload, scale, arguments.keep) as cluster:
                results, passed = measure(cluster, workload, queries), True
        else:
            results, passed = race(installation, workload, queries, arguments)

    suffixes = {"-planning": arguments.plan_only, "-rows": arguments.rows_only, "-without": arguments.without,
                "-pinned": arguments.pinned}
    suffix = "".join(suffix for suffix, applies in suffixes.items() if applies)
    path = arguments.json or arguments.build / "bench" / f"{name}{suffix}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({
        "workload": name,
        "scale": scale if workload.has_scale else None,
        "server": installation.version,
        "settings": {**SERVER_SETTINGS, **(workload.settings if measure else session_settings(workload, arguments))},
        **results,
    }, indent=2) + "\n")
    print(f"The results are in {path}")
    return passed


run_command(main)
