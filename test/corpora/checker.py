"""Runs the statements of one suite under both planners, and keeps the score."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from test.corpora.coverage import Coverage
from tools import rows, statements
from tools.connection import Connection
from tools.planners import OURS, STOCK, explain, fallbacks_in, run_and_undo
from tools.verdict import Comparison, Kind, Verdict, gave_up
from tools.writes import run_write_cheaply

_DETAILED_PER_REASON = 50  # Findings beyond these get no script of their own.
_PRINTED_PER_REASON = 10


@dataclass(frozen=True)
class Statement:
    place: str  # File and line.
    sql: str
    history: Sequence[str]  # What has to run before it.
    replay: str  # The command that runs a script on this suite's data, with {} for the script.


@dataclass(frozen=True)
class Finding:
    place: str
    summary: str
    script: Path | None


class Checker:
    def __init__(self, suite: str, folder: Path, seed: int) -> None:
        self.suite = suite
        self.seed = seed
        self.counts: Counter[str] = Counter()
        self._folder = folder
        self._findings: dict[Verdict, list[Finding]] = defaultdict(list)
        self._queries = Coverage("read-only statements", folder / "fallbacks.txt")
        self._writes = Coverage("writes", folder / "write-fallbacks.txt")
        self._locks = Coverage("queries that lock rows", folder / "lock-fallbacks.txt")

    @property
    def is_empty(self) -> bool:
        return not self.counts["compared"] and not self._findings

    @property
    def passed(self) -> bool:
        return not self.is_empty and not any(
            verdict.kind in (Kind.CRASH, Kind.DIFFERENCE) for verdict in self._findings)

    def check(self, connection: Connection, statement: Statement, seconds: int, *, compares_rows: bool = True,
              explains: bool = True, stock_rows_are_right: bool = True) -> None:
        """Leaves the database as it was. A crash is raised, for the caller to recover from and then to record."""
        common = {"statement_timeout": f"{seconds}s", "client_min_messages": "notice",
                  "optimizer.bypass": "off", "optimizer.on_fallback": "notice"}
        settings = {**common, **OURS}
        sql = statement.sql
        run = run_write_cheaply if statements.is_write(sql) else run_and_undo
        stock = run(connection, sql, {**common, **STOCK})
        if gave_up(stock):
            self.counts["too slow"] += 1
            return
        ours = run(connection, sql, settings)
        self.counts["compared"] += 1
        has_plan = statements.is_read_only(sql) or statements.writes_or_locks(sql)
        is_valid = has_plan and not stock.sqlstate
        has_failed = bool(ours.sqlstate) and not gave_up(ours)
        if is_valid and statements.is_read_only(sql):
            self._queries.count(statement.place, sql, ours.fallbacks, has_failed)
        elif is_valid:  # The notices may be about the statements of its triggers.
            coverage = self._writes if statements.is_write(sql) else self._locks
            coverage.count(statement.place, sql, fallbacks_in(explain(connection, sql, settings)), has_failed)

        verdict = Comparison(connection, sql, settings, compares_rows, stock, ours).verdict()
        if verdict and verdict.kind == Kind.DIFFERENCE and not (stock_rows_are_right or ours.sqlstate):
            verdict = Verdict(Kind.UNDECIDED, "this version's stock planner has faults here")
        if not verdict and is_valid and explains:
            verbose = f"EXPLAIN (VERBOSE) {sql}"
            if (ours := run_and_undo(connection, verbose, settings)).sqlstate:
                stock = run_and_undo(connection, verbose, {**common, **STOCK})
                verdict = None if stock.sqlstate else Verdict(Kind.DIFFERENCE, "EXPLAIN (VERBOSE) fails")
        if verdict:
            account = rows.describe_difference(stock, ours)
            if len(self._findings[verdict]) < _DETAILED_PER_REASON and has_plan:
                account += (f"\n\nstock plan:\n{explain(connection, sql, {**common, **STOCK})}"
                            f"\n\nour plan:\n{explain(connection, sql, settings)}")
            self._record(verdict, statement, ours.error or _one_line(sql), account)

    def record_crash(self, statement: Statement, account: str) -> None:
        self._record(Verdict(Kind.CRASH, "crash"), statement, _one_line(statement.sql), account)

    def record_text(self, verdict: Verdict, place: str, summary: str, account: str) -> None:
        """For a finding that no script of one session can show."""
        if file := self._next_file(verdict, "txt"):
            file.write_text(f"{place}: {verdict.reason}\n\n{account}")
        self._findings[verdict].append(Finding(place, _one_line(summary), file))

    def report(self) -> None:
        print(f"\n{self.suite}: {self.counts['compared']} compared,"
              f" {self.counts['too slow']} too slow for the stock planner")
        for coverage in (self._queries, self._writes, self._locks):
            coverage.report()
        for kind in Kind:
            found = {verdict.reason: findings for verdict, findings in self._findings.items() if verdict.kind == kind}
            print(f"  {kind.value}: {sum(map(len, found.values()))}")
            for reason, findings in found.items():
                print(f"    {reason}: {len(findings)}")
                for finding in findings[:_PRINTED_PER_REASON]:
                    print(f"      {finding.place}  {finding.summary}")
        if self._findings:
            listing = self._folder / "findings.txt"
            listing.write_text("".join(
                f"{verdict.kind.value}\t{verdict.reason}\t{finding.place}\t{finding.script or '-'}\t{finding.summary}\n"
                for verdict, findings in self._findings.items() for finding in findings), errors="replace")
            print(f"  all of them, with scripts that reproduce them: {listing}")

    def _record(self, verdict: Verdict, statement: Statement, summary: str, account: str) -> None:
        if script := self._next_file(verdict, "sql"):
            heading = f"{statement.place}: {verdict.reason}\nRun: {statement.replay.format(script)}\n\n{statement.sql}"
            script.write_text(self._script(f"{heading}\n\n{account}", statement), errors="surrogateescape")
        self._findings[verdict].append(Finding(statement.place, summary, script))

    def _next_file(self, verdict: Verdict, suffix: str) -> Path | None:
        if len(self._findings[verdict]) >= _DETAILED_PER_REASON:
            return None
        return self._folder / f"{verdict.kind.name.lower()}-{sum(map(len, self._findings.values())) + 1}.{suffix}"

    def _script(self, comment: str, statement: Statement) -> str:
        first_run = ["BEGIN", statement.sql, "ROLLBACK"] if statements.is_write(statement.sql) else [statement.sql]
        steps = [*statement.history, "SET optimizer.enabled = off", *first_run, "SET optimizer.enabled = on",
                 *([f"SET optimizer.chaos_seed = {self.seed}"] if self.seed else []), statement.sql]
        return textwrap.indent(comment, "-- ", lambda _: True) + "\n\n" + "".join(
            step if step.endswith("\\.\n") else step.rstrip("; \n") + ";\n" for step in steps)


def _one_line(sql: str) -> str:
    return textwrap.shorten(sql, 100, placeholder=" ...")
