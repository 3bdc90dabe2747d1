"""Races the statements of one suite, and writes a case file for each loss."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from test.losses.causes import find_cause
from test.losses.judge import Judgement, judge
from test.losses.shrink import shrink
from test.losses.statement import Statement
from test.losses.tally import Finding, Tally
from test.losses.track import OUR_PLANNER, Planner, Track, stop_ms
from test.losses.verdict import Measure, Times

_SHRUNK_PER_CAUSE = 2
_SHRINKING_EFFORT = 60  # In races.


@dataclass(frozen=True)
class Context:
    """What a case file needs besides its statement."""

    setup: Callable[[str], Sequence[str]]  # For a statement's text.
    connection: Sequence[str] = ()


class Campaign:
    def __init__(self, suite: str, folder: Path, shrinks: bool, checks_rows: bool) -> None:
        self.tally = Tally(suite)
        self._folder = folder
        self._shrinks = shrinks
        self._checks_rows = checks_rows
        self._shrunk: Counter[str] = Counter()

    def race(self, track: Track, statement: Statement, context: Context) -> None:
        """A crash is raised, for the caller to recover from and then to record."""
        judgement = judge(track, statement, self._checks_rows)
        self.tally.count(judgement)
        if judgement.fault:
            self.record_fault(statement, context, judgement.fault)
        elif judgement.losses:
            self._record_loss(track, statement, context, judgement)

    def record_fault(self, statement: Statement, context: Context, account: str) -> None:
        self.tally.faults.append(self._write("faults", statement, context, f"A fault.\n{account}"))

    def _record_loss(self, track: Track, statement: Statement, context: Context, judgement: Judgement) -> None:
        # A slow plan is the more telling loss, as it usually explains the other.
        measure = Measure.EXECUTION if Measure.EXECUTION in judgement.losses else Measure.WHOLE
        loss = judgement.losses[measure]
        cause = find_cause(track, statement, measure, loss)
        notes = [f"As found, {each.value}: {times}." for each, times in judgement.losses.items()]
        if judgement.work:
            notes.append(f"Work with bypass = off: {judgement.work[1]:.0f} against {judgement.work[0]:.0f}.")
        if self._shrinks and self._shrunk[cause] < _SHRUNK_PER_CAUSE:
            self._shrunk[cause] += 1
            if smaller := _shrunk(track, statement, measure, loss):
                notes += [f"Shrunk, {measure.value}: {smaller[1]}.", f"Shrunk from: {statement.query}"]
                statement, cause = smaller[0], find_cause(track, smaller[0], measure, smaller[1])
        if not statement.is_indirect:
            track.prepare(statement)
            notes += [f"\n{whose} plan:\n{_plan_text(track, planner, statement, loss)}"
                      for whose, planner in (("The stock", Planner.STOCK), ("Our", OUR_PLANNER[measure]))]
        folder = re.sub(r"\W+", "-", cause).strip("-")
        file = self._write(folder, statement, context, "\n".join([f"{statement.form}; {cause}", *notes]))
        self.tally.by_cause[cause].append(Finding(statement.form, loss, file))

    def _write(self, folder: str, statement: Statement, context: Context, about: str) -> str:
        sections = {"setup": context.setup(str(statement.query)),
                    "connection": [*context.connection, *statement.prelude], "query": [statement.sql]}
        text = textwrap.indent(f"about: {about}\n", "-- ", lambda _: True) + "".join(
            f"-- {heading}\n" + "".join(sql if sql.endswith("\\.\n") else sql.rstrip("; \n") + ";\n" for sql in sqls)
            for heading, sqls in sections.items())
        path = self._folder / folder / f"{statement.name}.sql"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, errors="surrogateescape")
        return str(path.relative_to(self._folder))


def _shrunk(track: Track, statement: Statement, measure: Measure, loss: Times) -> tuple[Statement, Times] | None:
    """None if nothing smaller is confirmed to lose."""

    def loses(smaller: Statement) -> bool:
        track.prepare(smaller)
        times = track.glance(smaller, measure)
        # A clear loss has to stay clear, or it would shrink into the noise at the allowance's edge.
        return bool(times and times.is_loss and (times.is_stopped or not loss.is_severe)
                    and times.stock_ms < 2 * loss.stock_ms + 1)

    smallest = shrink(statement, loses, _SHRINKING_EFFORT)
    if (str(smallest.query), smallest.is_prepared) == (str(statement.query), statement.is_prepared):
        return None
    track.prepare(smallest)
    times = track.times(smallest, measure, runs=3)
    return (smallest, times) if times and times.is_loss else None


def _plan_text(track: Track, planner: Planner, statement: Statement, loss: Times) -> str:
    """With its actual rows, unless it takes too long."""
    explained = track.attempt(planner, f"EXPLAIN (ANALYZE, TIMING OFF) {statement.sql}", stop_ms(loss.stock_ms)).result
    return explained.text or track.attempt(planner, f"EXPLAIN (SUMMARY) {statement.sql}").result.text
