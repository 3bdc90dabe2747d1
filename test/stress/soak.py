"""`make soak`."""

import argparse
from functools import partial

from test.stress.growth import run_growth
from test.stress.limits import run_limits
from test.stress.load import run_load
from tools.command import run_command, words
from tools.installation import staged_installation

_SUITES = ["limits", "growth", "load"]


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make soak")
    parser.add_argument("--server", required=True)
    parser.add_argument("--suites", type=words, default=_SUITES)
    parser.add_argument("--files", type=words, default=[])
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(_SUITES):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(_SUITES)}")
    with staged_installation(arguments.server) as installation:
        runs = {"limits": partial(run_limits, installation, arguments.files),
                "growth": partial(run_growth, installation, arguments.queries),
                "load": partial(run_load, installation, arguments.seconds)}
        failed = [name for name in arguments.suites if not runs[name]()]
    print(f"FAILED: {', '.join(failed)}" if failed else "passed")
    return not failed


run_command(main)
