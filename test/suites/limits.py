"""The extreme statements still run, even with little stack or memory. `make soak` tries them at full size."""

from collections.abc import Iterator

import pytest

from test.stress import extremes
from test.stress.limits import REPORTING, extreme_cluster, measure, problem_with
from tools.cluster import Cluster
from tools.connection import Settings
from tools.installation import Installation
from tools.planners import STOCK

_SHARE = 10  # Of the full size.
_REASONS = {"query is nested too deeply", "optimizer.memory_limit reached"}


@pytest.fixture(scope="module")
def cluster(installation: Installation) -> Iterator[Cluster]:
    with extreme_cluster(installation, extremes.STATEMENTS["partitions"][1] // _SHARE) as server:
        yield server


@pytest.fixture(scope="module")
def reasons(cluster: Cluster) -> dict[str, set[str]]:
    """For each statement that has run on this server, why it fell back."""
    return {}


@pytest.mark.parametrize("name", extremes.STATEMENTS)
def test_it_still_runs(cluster: Cluster, reasons: dict[str, set[str]], name: str) -> None:
    _check(cluster, name, reasons)


def test_the_widest_grouping_needs_little_memory(cluster: Cluster) -> None:
    make, size = extremes.STATEMENTS["columns"]
    result = measure(cluster, make(size), {**REPORTING, "optimizer.memory_limit": "64MB"}).result
    assert "optimizer.memory_limit reached" not in result.fallbacks
    assert not result.error


def test_each_limit_is_met_and_reported(cluster: Cluster, reasons: dict[str, set[str]]) -> None:
    for name in set(extremes.STATEMENTS) - set(reasons):
        _check(cluster, name, reasons)
    # Whether the timeout is reached depends on the machine.
    assert set().union(*reasons.values()) - {"optimizer.timeout reached"} == _REASONS


def _check(server: Cluster, name: str, reasons: dict[str, set[str]]) -> None:
    make, size = extremes.STATEMENTS[name]
    sql = make(size // _SHARE)
    reasons[name] = set()
    stack_kb = 100
    while (stock := measure(server, sql, {**STOCK, "max_stack_depth": str(stack_kb)})).result.sqlstate == "54001":
        stack_kb += stack_kb // 4
    margin_kb = 2 * stack_kb if server.is_sanitized else stack_kb // 4  # AddressSanitizer pads our frames alone.
    limits: list[Settings] = [{}, {"max_stack_depth": str(stack_kb + margin_kb)}, {"optimizer.memory_limit": "512"}]
    for limit in limits:
        ours = measure(server, sql, {**REPORTING, **limit})
        reasons[name].update(ours.result.fallbacks)
        problem = problem_with(stock, ours)
        assert not problem, f"with {limit}: {problem}"
