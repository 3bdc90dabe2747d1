"""Names the cause of a loss, so that losses can be grouped by it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from test.losses.plans import Plan, difference
from test.losses.statement import Statement
from test.losses.track import OUR_PLANNER, Planner, Track
from test.losses.verdict import Measure, Times
from tools.connection import Settings, literal

_NOTICES = {"optimizer.on_fallback": "notice", "client_min_messages": "notice"}


def find_cause(track: Track, statement: Statement, measure: Measure, loss: Times) -> str:
    if statement.is_indirect:
        return f"the server's own statements: {statement.form}"
    if statement.is_prepared:
        statement = replace(statement, is_prepared=False)
        if not (unprepared := track.glance(statement, measure)) or not unprepared.is_loss:
            return "only as a prepared statement"
    stock_plan = track.plan(Planner.STOCK, statement)[1]
    explained, our_plan = track.plan(OUR_PLANNER[measure], statement, _NOTICES)
    if not stock_plan or not our_plan:
        return "planning time"

    def is_cured_by(settings: Settings) -> bool:
        times = track.glance(statement, measure, settings)
        return bool(times and times.cures(loss))

    return name_cause(measure, loss, stock_plan, our_plan, explained.result.fallbacks,
                      _rules_behind(track, statement), is_cured_by)


def name_cause(measure: Measure, loss: Times, stock: Plan, ours: Plan, fallbacks: list[str], rules: Iterable[str],
               is_cured_by: Callable[[Settings], bool]) -> str:
    """Of several rules without which the loss goes away, the first is named."""
    if fallbacks:
        return f"fallback: {fallbacks[0]}"
    is_planning = measure is Measure.WHOLE and ours.planning_ms - stock.planning_ms > (loss.our_ms - loss.stock_ms) / 2
    suspects = {f"rule {rule}": {"optimizer.disabled_rules": rule} for rule in rules}
    suspects["sampling"] = {"optimizer.sampling": "off"}
    if measure is Measure.WHOLE and not is_planning:
        suspects = {"the limited effort that goes with the bypass": {"optimizer.bypass": "off"}} | suspects
    culprit = next((name for name, settings in suspects.items() if is_cured_by(settings)), "")
    if is_planning:
        return f"planning time: {culprit}" if culprit else "planning time"
    return culprit or f"plan: {difference(stock, ours)}"


def _rules_behind(track: Track, statement: Statement) -> list[str]:
    """The last to fire comes first, since the earlier ones often only prepare for it."""
    listed = track.attempt(Planner.STOCK, f"""
        CREATE EXTENSION IF NOT EXISTS optimizer;
        SELECT rule FROM optimizer.trace({literal(statement.sql)}) JOIN optimizer.rules ON name = rule
        WHERE in_plan AND optional AND phase <> 'implement' GROUP BY rule ORDER BY min(step) DESC""")
    return listed.result.first_column
