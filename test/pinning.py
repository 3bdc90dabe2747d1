"""Checks that `optimizer.plan_hints` brings a plan back after the statistics have changed."""

import re
from dataclasses import dataclass

from tools.connection import Connection, Settings, literal
from tools.planners import set_statements

_TABLES = "SELECT oid FROM pg_class WHERE relnamespace = 'public'::regnamespace"


def _scrambled(salt: int) -> str:
    """Tables claim from a hundredth to a hundred times their rows, and columns lose their values and correlation."""
    return f"""
        UPDATE pg_class SET relallvisible = 0,
            reltuples = greatest(1, reltuples * 10 ^ (abs(hashtext(relname || '{salt}')) % 5 - 2))
        WHERE oid IN ({_TABLES}) AND relkind IN ('r', 'p');
        UPDATE pg_statistic SET stakind1 = 0, stakind2 = 0, stakind3 = 0, stakind4 = 0, stakind5 = 0,
            stadistinct = (ARRAY[-1, -0.1, 2, 30, 1000])
                [1 + abs(hashtext(concat(starelid::regclass, staattnum, {salt}))) % 5]
        WHERE starelid IN ({_TABLES})"""


# Each is rolled back.
CHANGES = {"unchanged": "SELECT", "deleted": f"DELETE FROM pg_statistic WHERE starelid IN ({_TABLES})",
           "scrambled": _scrambled(1), "scrambled again": _scrambled(2)}


@dataclass(frozen=True)
class Pinning:
    name: str
    would_move: bool  # Without the hints, some change gives it another plan.
    problem: str
    plan: str
    plain_ms: float  # Of planning, under the unchanged statistics.
    pinned_ms: float


def check_pinning(connection: Connection, name: str, sql: str, settings: Settings = {}) -> Pinning:
    """The connection is a superuser's, and not in a transaction. The settings may choose another role."""
    def attempt(change: str, hints: str, statement: str) -> tuple[str, str]:
        connection.run(f"BEGIN; {change}; {set_statements({**settings, 'optimizer.hints': hints}, 'LOCAL')}")
        result = connection.attempt(statement)
        connection.run("ROLLBACK")
        return ("", result.outcome) if result.sqlstate else (result.text, "")

    def explain(change: str, hints: str) -> tuple[str, float]:
        """The plan with any hint that it does not use, and the time that planning took."""
        plan, error = attempt(change, hints, f"EXPLAIN (COSTS OFF, SUMMARY) {sql}")
        ms = sum(map(float, re.findall(r"Planning Time: ([\d.]+)", plan)))
        # Subplans that the server makes and drops use up numbers too, and so do their parameters.
        plan = re.sub(r"(?<=Plan )\d+|(?<=\$)\d+", "N", plan)
        return error or re.sub(r"(?m)^(Planning Time: .*|Hint \d+: .* used)$\n?", "", plan).strip(), ms

    hints, error = attempt("SELECT", "", f"SELECT optimizer.plan_hints({literal(sql)})")
    plan, plain_ms = explain("SELECT", "")
    if error:
        return Pinning(name, False, error, plan, plain_ms, 0)
    would_move = any(explain(change, "")[0] != plan for change in list(CHANGES.values())[1:])
    pinned = {what: explain(change, hints) for what, change in CHANGES.items()}
    problems = (f"with the statistics {what}, these hints:\n{hints}\ngive:\n{found}\nin place of:\n{plan}"
                for what, (found, _) in pinned.items() if found != plan)
    return Pinning(name, would_move, next(problems, ""), plan, plain_ms, pinned["unchanged"][1])
