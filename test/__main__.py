"""`make test` and `make test-all-versions`."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from test.run import Run
from test.suites import cases, regress, rules, sharding, tooling, unit
from tools.cluster import running_cluster
from tools.command import Failure, run_command, words
from tools.installation import find_pg_config, staged_installation

_SERVER_SUITES = {"rules": rules.run_suite, "regress": regress.run_suite, "cases": cases.run_suite,
                  "sharding": sharding.run_suite}
_SUITES = ["unit", "tooling", *_SERVER_SUITES]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make test")
    parser.add_argument("--servers", type=words, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--suites", type=words, default=_SUITES)
    parser.add_argument("--files", type=words, default=[])
    parser.add_argument("--accept", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(_SUITES):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(_SUITES)}")
    return arguments


def run_suite(run: Run, name: str, suite: Callable[[], None]) -> None:
    passed, failed, start = run.passed, len(run.failed), time.monotonic()
    try:
        suite()
    except Failure as failure:
        run.record(name, str(failure))
    if (run.passed, len(run.failed)) != (passed, failed):
        print(f"{name}: {run.passed - passed} ok, {len(run.failed) - failed} not ({time.monotonic() - start:.1f} s)")


def run_on_server(run: Run, server: str, suites: list[str]) -> None:
    with staged_installation(server) as installation:
        for name in suites:
            with running_cluster(installation) as cluster:
                run_suite(run, f"{name} on {installation.version}", partial(_SERVER_SUITES[name], run, cluster))


def main() -> bool:
    arguments = parse_arguments()
    run = Run(arguments.build.resolve(), arguments.files, arguments.accept)
    if "unit" in arguments.suites:
        run_suite(run, "unit", lambda: unit.run_suite(run, find_pg_config(arguments.servers[0])))
    if "tooling" in arguments.suites:
        run_suite(run, "tooling", lambda: tooling.run_suite(run))
    if suites := [name for name in _SERVER_SUITES if name in arguments.suites]:
        for server in arguments.servers:
            try:
                run_on_server(run, server, suites)
            except Failure as failure:
                run.record(server, str(failure))
    if not run.passed and not run.failed:
        run.record("the choice of tests", "SUITES and FILES match nothing that can run")

    print("".join(f"\nfailed: {name}" for name in run.failed))
    if run.skipped:
        print(f"{run.skipped} skipped")
    print(f"{run.passed} passed, {len(run.failed)} failed")
    return not run.failed


run_command(main)
