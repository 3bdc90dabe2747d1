"""Running one statement under either planner."""

import re
from collections.abc import Callable

from psycopg.pq import TransactionStatus

from tools.command import Failure
from tools.connection import Connection, Settings, SqlError, literal
from tools.result import Result

Send = Callable[[Connection, str], Result]  # A way to get a statement to the server.

PRELOADED = {"shared_preload_libraries": "optimizer"}

STOCK = {"optimizer.enabled": "off"}
OURS = {"optimizer.enabled": "on"}
AUTOPILOT = {"optimizer.autopilot": "on"}  # As users have it. Our servers start with it off.

# Without these, the stock planner could pass a test for us.
NO_FALLBACK = {"optimizer.bypass": "off", "optimizer.on_fallback": "error"}
STRICT = {**NO_FALLBACK, "optimizer.on_fallback": "strict"}  # For writes and row locks too. 0.1.0 lacks it.
VERIFY = {"optimizer.verify": "on"}


def chaos(seed: int) -> dict[str, str]:
    return {**OURS, "optimizer.chaos_seed": str(seed)}


def has_autopilot(settings: Settings) -> bool:
    return AUTOPILOT.items() <= settings.items()


def set_statements(settings: Settings, scope: str = "SESSION") -> str:
    return "".join(f"SET {scope} {name} = {literal(value)};" for name, value in settings.items())


def run_and_undo(connection: Connection, sql: str, settings: Settings, send: Send = Connection.attempt) -> Result:
    """Runs a statement under other settings, and rolls both back, inside a transaction or outside one."""
    if connection.status == TransactionStatus.IDLE:
        begin, undo = "BEGIN;", "ROLLBACK"
    else:
        begin, undo = "SAVEPOINT comparison;", "ROLLBACK TO comparison; RELEASE comparison"
    begun = connection.attempt(begin + set_statements(settings, "LOCAL"))
    result = send(connection, sql)
    while connection.attempt(undo).timed_out:  # A short statement_timeout still binds the rollback.
        pass
    if begun.sqlstate:
        raise SqlError(f"cannot apply {dict(settings)}: {begun.outcome}")
    return result


def explain(connection: Connection, sql: str, settings: Settings, send: Send = Connection.attempt) -> str:
    result = run_and_undo(connection, f"EXPLAIN {sql}", settings, send)
    return result.outcome if result.sqlstate else result.text


def fallbacks_in(plan: str) -> list[str]:
    """Why EXPLAIN says that the stock planner got the statement, or a block of it."""
    return re.findall(r"(?m)^Optimizer: \w+ \((.*)\)$", plan)


def require_optimizer(connection: Connection) -> None:
    """The server accepts `optimizer.*` settings even without the library, and every comparison would then pass."""
    plan = explain(connection, "SELECT 1", {**OURS, "optimizer.on_fallback": "silent"})
    if "Optimizer:" not in plan:
        raise Failure(f"the optimizer is not at work in this server. EXPLAIN SELECT 1 gives:\n{plan}")
