"""The extreme statements still run, even with little stack or memory. `make soak` tries them at full size."""

from test.run import Run
from test.stress import extremes
from test.stress.limits import REPORTING, extreme_cluster, measure, problem_with
from tools.cluster import Cluster
from tools.connection import Crash, Settings
from tools.planners import STOCK

_SHARE = 10  # Of the full size.
_REASONS = {"query is nested too deeply", "optimizer.memory_limit reached"}


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("limits"):
        return
    reasons: set[str] = set()
    with extreme_cluster(cluster.installation, extremes.STATEMENTS["partitions"][1] // _SHARE) as server:
        for name, (make, size) in extremes.STATEMENTS.items():
            try:
                problem = _check(server, make(size // _SHARE), reasons)
            except Crash as crash:
                problem = f"{crash}\n{server.recover()}"
            run.record(f"limits: {name}", problem)
        run.record("limits: the widest grouping needs little memory", _check_widest(server))
    run.record("limits: each is met, and reported", "" if reasons == _REASONS else f"the reasons are {reasons}")


def _check(server: Cluster, sql: str, reasons: set[str]) -> str:
    """Adds the reasons for which it fell back."""
    stack_kb = 100
    while (stock := measure(server, sql, {**STOCK, "max_stack_depth": str(stack_kb)})).result.sqlstate == "54001":
        stack_kb += stack_kb // 4
    margin_kb = 2 * stack_kb if server.is_sanitized else stack_kb // 4  # AddressSanitizer pads our frames alone.
    limits: list[Settings] = [{}, {"max_stack_depth": str(stack_kb + margin_kb)}, {"optimizer.memory_limit": "512"}]
    for limit in limits:
        ours = measure(server, sql, {**REPORTING, **limit})
        reasons.update(set(ours.result.fallbacks) - {"optimizer.timeout reached"})  # That depends on the machine.
        if problem := problem_with(stock, ours):
            return f"with {limit}: {problem}"
    return ""


def _check_widest(server: Cluster) -> str:
    make, size = extremes.STATEMENTS["columns"]
    result = measure(server, make(size), {**REPORTING, "optimizer.memory_limit": "64MB"}).result
    if "optimizer.memory_limit reached" in result.fallbacks:
        return "it does not fit in 64 MB"
    return result.outcome if result.sqlstate else ""
