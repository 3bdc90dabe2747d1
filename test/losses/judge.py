"""Races one statement: a run of each kind shows whether it is suspect, and further runs confirm that."""

from dataclasses import dataclass, field

from test.losses.statement import Statement
from test.losses.track import STOCK_STOP_MS, Planner, Track, stop_ms
from test.losses.verdict import Measure, Times, does_more_work
from tools import rows
from tools.result import Result

_CONFIRMING_RUNS = 4


@dataclass
class Judgement:
    left_out: str = ""  # Why the statement was not raced.
    fault: str = ""  # Wrong rows, an error or a crash.
    has_rows: bool = False
    losses: dict[Measure, Times] = field(default_factory=dict)
    work: tuple[float, float] | None = None  # The stock plan's and ours, without the bypass.


def judge(track: Track, statement: Statement, checks_rows: bool) -> Judgement:
    track.prepare(statement)
    sql = statement.sql
    stock = track.attempt(Planner.STOCK, sql, STOCK_STOP_MS)
    if stock.result.sqlstate:
        return Judgement(left_out="too slow under the stock planner" if stock.stopped
                         else f"fails under the stock planner with {stock.result.sqlstate}")
    stop = stop_ms(stock.ms)
    ours = track.attempt(Planner.DEFAULT, sql, stop)
    stock_run, stock_plan = track.analyse(Planner.STOCK, statement, STOCK_STOP_MS)
    our_run, our_plan = track.analyse(Planner.UNBYPASSED, statement, stop)

    judgement = Judgement(has_rows=bool(stock.result.rows) or (statement.is_write and stock.result.tag[-2:] != " 0"))
    if checks_rows:
        answers = [ours] if our_run.stopped else [ours, track.attempt(Planner.UNBYPASSED, sql, stop)]
        if wrong := [lap for lap in answers if not lap.stopped and not agree(sql, stock.result, lap.result)]:
            return Judgement(fault=rows.describe_difference(stock.result, wrong[0].result))
    if stock_plan and our_plan:
        judgement.work = stock_plan.work, our_plan.work
    works_harder = judgement.work and does_more_work(*judgement.work)
    for measure, first in ((Measure.WHOLE, Times(stock.ms, ours.ms)),
                           (Measure.EXECUTION, Times(stock_run.ms, our_run.ms))):
        if (works_harder or first.is_loss) and (times := track.times(statement, measure, _CONFIRMING_RUNS)):
            if times.is_loss:
                judgement.losses[measure] = times
    return judgement


def agree(sql: str, stock: Result, ours: Result) -> bool:
    """For statements whose rows SQL defines."""
    return (not ours.sqlstate and stock.tag == ours.tag and rows.same_rows(stock, ours, rows.FRACTIONS)
            and rows.same_sort_keys(sql, stock, ours))
