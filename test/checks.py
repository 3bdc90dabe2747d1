"""For suites whose tests are Python functions."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from test.run import Run
from tools.command import Failure

T = TypeVar("T")


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Failure(f"{what}: expected {wanted!r}, got {actual!r}")


def run_checks(run: Run, checks: Iterable[Callable[[T], None]], subject: T) -> None:
    """A check passes unless it raises Failure."""
    for check in checks:
        name = f"{check.__module__.replace('.', '/')}.py: {check.__name__}"
        if not run.wants(name):
            continue
        try:
            check(subject)
        except Failure as failure:
            run.record(name, str(failure))
        else:
            run.record(name, "")
