"""`make check-corpora`."""

import argparse
import shutil
import time
from pathlib import Path

import pytest

from test.corpora import pg_isolation, pg_regress, query_files, sqllogictest
from test.corpora.checker import Checker
from test.corpora.request import Request
from tools.command import Failure, run_command, words
from tools.installation import Installation, staged_installation

# By the name of the folder that holds each.
_CORPORA = {"pg-regress": pg_regress.run_corpus, "pg-isolation": pg_isolation.run_corpus,
            "sqllogictest": sqllogictest.run_corpus, "sqlstorm": query_files.run_sqlstorm, "job": query_files.run_job}
_SUITES = ["cases", *_CORPORA]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make check-corpora")
    parser.add_argument("--server", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--suites", type=words, default=_SUITES)
    parser.add_argument("--files", type=words, default=[])
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=0.01)
    parser.add_argument("--keep", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(_SUITES):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(_SUITES)}")
    return arguments


def check_own_cases(arguments: argparse.Namespace) -> bool | None:
    """None if nothing matches FILES."""
    status = pytest.main(["--suites=cases", f"--servers={arguments.server}", f"--build={arguments.build}",
                          f"--files={','.join(arguments.files)}"])
    if status == pytest.ExitCode.INTERRUPTED:
        raise Failure("interrupted")
    return None if status == pytest.ExitCode.NO_TESTS_COLLECTED else status == pytest.ExitCode.OK


def check_corpus(name: str, installation: Installation, arguments: argparse.Namespace) -> bool | None:
    """None if nothing matches FILES."""
    print(f"\nRunning {name} on PostgreSQL {installation.version}")
    start = time.monotonic()
    # Replaying a finding must not erase the run that found it.
    is_replay = any(Path(file).is_file() for file in arguments.files)
    reports = arguments.build / "corpora" / ("replay" if is_replay else name)
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir(parents=True)
    checker = Checker(name, reports, arguments.seed)
    request = Request(installation, arguments.corpora.resolve() / name, arguments.files, arguments.quick,
                      arguments.seed, arguments.scale, arguments.keep)
    try:
        _CORPORA[name](request, checker)
    finally:
        checker.report()
        print(f"  took {time.monotonic() - start:.0f} s")
    return None if arguments.files and checker.is_empty else checker.passed


def main() -> bool:
    arguments = parse_arguments()
    suites = []
    for name in arguments.suites:
        if name == "cases" or (arguments.corpora and (arguments.corpora / name).is_dir()):
            suites.append(name)
        else:
            reason = f"{arguments.corpora / name} is absent" if arguments.corpora else "CORPORA is not set"
            print(f"Skipping {name}: {reason}")
    if not suites:
        return True
    with staged_installation(arguments.server) as installation:
        results = {name: check_own_cases(arguments) if name == "cases"
                   else check_corpus(name, installation, arguments) for name in suites}
    if all(passed is None for passed in results.values()):
        raise Failure("FILES matches nothing")
    print("\n" + ", ".join(f"{name} {'passed' if passed else 'FAILED'}"
                           for name, passed in results.items() if passed is not None))
    return False not in results.values()


run_command(main)
