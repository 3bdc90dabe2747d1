"""GoogleTest unit tests, which need no server."""

import json
import subprocess
from typing import Any

from test.run import Run
from tools.command import ROOT, Failure, make
from tools.installation import find_pg_config

_PATIENCE_SECONDS = 600


def run_suite(run: Run) -> None:
    make("unit-tests", f"PG_CONFIG={find_pg_config(run.server)}")
    listed = _run_tests(run, "--gtest_list_tests")
    names = [name for name, test in listed.items() if run.wants(f"{test['file']} {name}")]
    if not names:
        return
    for name, test in _run_tests(run, f"--gtest_filter={':'.join(names) if run.wanted else '*'}").items():
        if test["result"] == "COMPLETED":
            run.record(name, "\n".join(failure["failure"] for failure in test.get("failures", [])))
        else:
            run.skip(name, test["result"].lower())


def _run_tests(run: Run, option: str) -> dict[str, Any]:
    """GoogleTest's report on each test, by name."""
    report = run.build / "unit" / "report.json"
    report.unlink(missing_ok=True)
    try:
        done = subprocess.run([run.build / "unit" / "run", option, f"--gtest_output=json:{report}"], cwd=ROOT,
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"the unit tests hung:\n{(error.stdout or b'')[-500:].decode(errors='replace')}") from error
    suites = json.loads(report.read_text())["testsuites"] if report.exists() else None
    if suites is None or (done.returncode != 0 and not any(suite.get("failures") for suite in suites)):
        raise Failure(f"the unit tests ended with status {done.returncode}:\n{done.stdout[-3000:]}")
    return {f"{suite['name']}.{test['name']}": test for suite in suites for test in suite["testsuite"]}
