"""The end of the output: a line for each suite, and then `N passed, M failed`."""

from collections import Counter, defaultdict
from pathlib import Path

import pytest

from test.plugins.builds import BUILDS
from test.plugins.choice import SUITES
from tools.command import ROOT


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Summary())


class _Summary:
    def __init__(self) -> None:
        self._outcomes: defaultdict[str, dict[str, str]] = defaultdict(dict)  # By suite, and then by test.
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._lines: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._outcomes[_suite_of(report.fspath)][report.nodeid] = "failed"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A test counts once, even if its set-up or its teardown fails too."""
        suite = _suite_of(report.fspath)
        self._seconds[suite] += report.duration
        if report.when == "call" or not report.passed:
            self._outcomes[suite][report.nodeid] = report.outcome

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        total = Counter[str]()
        for suite, outcomes in sorted(self._outcomes.items()):
            counts = Counter(outcomes.values())
            total += counts
            self._lines.append(f"{suite}: {counts['passed']} ok, {counts['failed']} not ({self._seconds[suite]:.1f} s)")

        others = list(session.config.stash[BUILDS].failures)
        if session.exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
            others.append("the run did not reach its end")
        elif others:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        elif not total["passed"] and not total["failed"] and not session.config.option.collectonly:
            others.append("SUITES and FILES match nothing that can run")
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        self._lines += [f"failed: {failure}" for failure in others]
        if total["skipped"]:
            self._lines.append(f"{total['skipped']} skipped")
        self._lines.append(f"{total['passed']} passed, {total['failed'] + len(others)} failed")

    def pytest_unconfigure(self) -> None:
        """After pytest's own last line."""
        print("", *self._lines, sep="\n")


def _suite_of(file: str) -> str:
    return next((name for name, path in SUITES.items() if (ROOT / file).is_relative_to(path)), Path(file).stem)
