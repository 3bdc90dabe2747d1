"""`make test` and `make test-all-versions`."""

import argparse
import importlib
import inspect
import pkgutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import test.suites
from test.run import Run
from tools.cluster import running_cluster
from tools.command import Failure, run_command, words
from tools.installation import staged_installation

Suite = Callable[..., None]


def find_suites() -> dict[str, Suite]:
    """Every module of test/suites/ that has a `run_suite(run)` or, to run on each server, `run_suite(run, cluster)`."""
    modules = {found.name: importlib.import_module(f"test.suites.{found.name}")
               for found in pkgutil.iter_modules(test.suites.__path__)}
    return {name: module.run_suite for name, module in modules.items() if hasattr(module, "run_suite")}


def needs_server(suite: Suite) -> bool:
    return "cluster" in inspect.signature(suite).parameters


_SUITES = find_suites()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make test")
    parser.add_argument("--servers", type=words, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--suites", type=words, default=list(_SUITES))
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
                run_suite(run, f"{name} on {installation.version}", partial(_SUITES[name], run, cluster))


def main() -> bool:
    arguments = parse_arguments()
    run = Run(arguments.build.resolve(), arguments.files, arguments.accept, arguments.servers[0])
    for name in arguments.suites:
        if not needs_server(_SUITES[name]):
            run_suite(run, name, partial(_SUITES[name], run))
    if suites := [name for name in arguments.suites if needs_server(_SUITES[name])]:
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
