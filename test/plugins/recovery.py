"""Keeps a crash from spoiling later tests, and an interrupt from leaving a server behind."""

import os
import signal
import threading
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from tools.cluster import RUNNING
from tools.command import Failure, raise_on_interrupt

_processes: set[int] = set()  # Those that have reported a test: ours, or its workers.


def pytest_configure() -> None:
    """pytest tears its fixtures down after Ctrl-C, and would die at once of any other signal."""
    if threading.current_thread() is threading.main_thread():
        raise_on_interrupt(lambda _number: KeyboardInterrupt())


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    _processes.add(getattr(report, "process", os.getpid()))


def pytest_keyboard_interrupt(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    """Passes a signal on to the workers. xdist would let them go on, and then kill them with their servers running."""
    if excinfo.type is KeyboardInterrupt:
        for worker in _processes - {os.getpid()}:
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGTERM)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    """A lost connection or a failed program may mean a crash: waits for the restart, and reports the cause."""
    report = (yield).get_result()
    report.process = os.getpid()
    if not call.excinfo or not call.excinfo.errisinstance(Failure):
        return
    for cluster in RUNNING:
        try:
            cause = cluster.recover()
        except Failure as failure:
            cause = str(failure)
        if cause:
            report.sections.append(("The server crashed", cause))
