"""Runs rounds of trials, keeps the score, and writes a script for each finding."""

import textwrap
from collections import Counter
from dataclasses import replace
from pathlib import Path

from test.fuzz.dice import Dice
from test.fuzz.hints import Hinter
from test.fuzz.judge import COURSES, Judge, Kind, Verdict
from test.fuzz.outcome import as_script
from test.fuzz.shrink import shrink
from test.fuzz.trial import ROLE, Trial, round_of_trials, round_of_writes
from tools.planners import NO_FALLBACK, OURS, VERIFY, set_statements

_TRACE_ONE_IN = 10  # A trace prints every tree, and costs several plannings.
_SCRIPTS_PER_REASON = 5
_SHRINKING_EFFORT = 1500  # In trials.
_EFFORT_OF_CRASH = 30  # The server has to restart.


class Campaign:
    def __init__(self, judge: Judge, folder: Path, shrinks: bool, batches_percent: int, writes_percent: int,
                 hints_percent: int) -> None:
        self._judge = judge
        self._folder = folder
        self._shrinks = shrinks
        self._batches_percent = batches_percent
        self._writes_percent = writes_percent
        self._hints_percent = hints_percent
        self._outcomes: Counter[tuple[Kind, str]] = Counter()
        self._with_rows = 0
        self._writes = 0  # Those compared, with the row locks.
        self._writes_with_rows = 0
        self._write_errors: Counter[str] = Counter()
        self._rules: dict[str, bool] = {}
        self._fired: Counter[str] = Counter()
        self._courses: Counter[str] = Counter()

    def count(self, *kinds: Kind) -> int:
        return sum(count for (kind, _), count in self._outcomes.items() if kind in kinds)

    @property
    def compared(self) -> int:
        return self.count(Kind.AGREED, Kind.PLAN_DEPENDENT, Kind.FAULT)

    @property
    def reads(self) -> int:
        return self.compared - self._writes

    @property
    def share_with_rows(self) -> float:
        return self._with_rows / max(self.compared, 1)

    @property
    def courses_not_taken(self) -> list[str]:
        return [course for course in COURSES if not self._courses[course]]

    def run_round(self, seed: int, number: int, most_faults: int) -> None:
        self._judge.start_afresh()
        self._rules = self._judge.optional_rules()
        is_for_writes = number * self._writes_percent % 100 < self._writes_percent
        trials = (round_of_writes(seed, number, self._batches_percent, self._judge.version) if is_for_writes
                  else round_of_trials(seed, number, self._batches_percent))
        hinter = Hinter(Dice(f"{seed}/{number}/hints"), self._judge, self._hints_percent)
        for position, trial in enumerate(map(hinter.perhaps_hinted, trials)):
            verdict = self._judge.verdict(trial)
            self._outcomes[verdict.kind, verdict.reason] += 1
            self._with_rows += verdict.has_rows
            if is_for_writes and verdict.kind is not Kind.INVALID:
                self._note_write(verdict)
            if verdict.account and self._outcomes[verdict.kind, verdict.reason] <= _SCRIPTS_PER_REASON:
                self._write_script(f"{seed}-{number}-{position}", trial, verdict)
            elif verdict.kind is Kind.AGREED:
                self._note_coverage(trial, position)
            if self.count(Kind.FAULT) >= most_faults:
                return

    def report(self) -> None:
        print(f"{self.compared} queries compared, {self.share_with_rows:.0%} of them with rows")
        if self._writes:
            print(f"  writes and row locks: {self._writes}, of which"
                  f" {1 - self._write_errors.total() / self._writes:.0%} succeed and"
                  f" {self._writes_with_rows / self._writes:.0%} change or lock rows")
            for error, count in self._write_errors.most_common():
                print(f"    {count:>6} {error}")
        for kind in (Kind.INVALID, Kind.PLAN_DEPENDENT, Kind.FAULT):
            print(f"  {kind.value}: {self.count(kind)}")
            for (of_kind, reason), count in self._outcomes.most_common():
                if of_kind is kind:
                    print(f"    {count:>6} {reason}")
        never = [rule for rule in self._rules if not self._fired[rule]]
        print("  rules that fired in the queries that were traced:"
              f" {len(self._rules) - len(never)} of {len(self._rules)}")
        if never:
            print(textwrap.fill(", ".join(never), 120, initial_indent="    never: ", subsequent_indent="      "))
        print("  courses of adaptive nodes, in the queries that were looked at: "
              + ", ".join(f"{course} {self._courses[course]}" for course in COURSES))
        (self._folder / "rules.txt").write_text("".join(f"{self._fired[rule]}\t{rule}\n" for rule in self._rules))

    def _note_write(self, verdict: Verdict) -> None:
        self._writes += 1
        self._writes_with_rows += verdict.has_rows
        if verdict.error:
            self._write_errors[verdict.error] += 1

    def _note_coverage(self, trial: Trial, position: int) -> None:
        if trial.is_watched or position % _TRACE_ONE_IN == 0:
            self._fired.update(self._judge.fired_rules(trial))
        is_sampled = position % 3 == 0 and not trial.aftermath  # To run a write again costs too much.
        if (trial.is_watched or is_sampled) and "optimizer.cost_parameters" in trial.settings:
            self._courses.update(self._judge.courses_taken(trial))

    def _write_script(self, name: str, trial: Trial, verdict: Verdict) -> None:
        notes, plans = [], self._judge.plans(trial)
        if verdict.kind is Kind.FAULT and trial.aftermath and not self._recurs_afresh(trial, verdict):
            notes.append("It needs the dead rows of the round's earlier writes, which this script lacks.")
        elif verdict.kind is Kind.FAULT and self._shrinks:
            trial, verdict = self._shrunk(trial, verdict)
            plans = self._judge.plans(trial)
            notes.append(f"It goes away without any one of these rules: {', '.join(self._suspects(trial)) or 'none'}")
        heading = "\n\n".join([verdict.reason, verdict.account, *notes, plans])
        stock, ours = str(trial.query), trial.as_called(str(trial.query))
        steps = [*trial.setup, f"SET optimizer.enabled = off; SET role = {ROLE}",
                 as_script(stock, trial.aftermath) if trial.aftermath else stock,
                 f"RESET role; {set_statements({**OURS, **NO_FALLBACK, **VERIFY, **trial.settings})} SET role = {ROLE}",
                 as_script(ours, trial.aftermath) if trial.aftermath else f"BEGIN; {ours}; COMMIT"]
        script = self._folder / f"{verdict.kind.name.lower()}-{name}.sql"
        script.write_text(textwrap.indent(heading, "-- ", lambda _: True) + "\n\nSET optimizer.enabled = off;\n"
                          + "".join(f"{step};\n" for step in steps))
        if verdict.kind is Kind.FAULT:
            print(f"FAULT {verdict.reason}\n    {trial.query}\n    make psql < {script}")

    def _recurs_afresh(self, trial: Trial, verdict: Verdict) -> bool:
        """Writes that were rolled back make a table larger, which can change a plan."""
        self._judge.forget_tables()
        found = self._judge.verdict(trial)
        return (found.kind, found.reason) == (verdict.kind, verdict.reason)

    def _shrunk(self, trial: Trial, verdict: Verdict) -> tuple[Trial, Verdict]:
        effort = 0

        def fails(smaller: Trial) -> bool:
            nonlocal effort, verdict
            if effort > _SHRINKING_EFFORT:
                return False
            found = self._judge.verdict(smaller)
            effort += _EFFORT_OF_CRASH if found.reason == "crash" else 1
            same = (found.kind, found.reason) == (verdict.kind, verdict.reason)
            if same and smaller.aftermath and smaller.setup is trial.setup:
                same = self._recurs_afresh(smaller, verdict)
            if same:
                verdict = found
            return same

        smallest = shrink(trial, fails)
        self._judge.forget_tables()
        self._judge.verdict(smallest)  # Loads its schema again.
        return smallest, verdict

    def _suspects(self, trial: Trial) -> list[str]:
        return [rule for rule in self._judge.fired_rules(trial) if self._rules.get(rule) and self._judge.verdict(
            replace(trial, settings={**trial.settings, "optimizer.disabled_rules": rule})).kind is Kind.AGREED]
