"""Tells a true difference between the planners from a result that SQL leaves to the plan."""

import re
from dataclasses import dataclass
from enum import Enum

from tools import rows, statements
from tools.cluster import PATIENCE
from tools.connection import Connection, Settings, literal
from tools.planners import STOCK, run_and_undo
from tools.result import Result
from tools.writes import run_write_cheaply


class Kind(Enum):
    CRASH = "crashes"
    DIFFERENCE = "true differences"
    UNDECIDED = "undecided"  # The statement may depend on the plan, but nothing shows that it did.
    PLAN_DEPENDENT = "plan-dependent"


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str


_INTERNAL_ERROR = "XX000"
_TEMP_FILE_LIMIT = "53400"
_DATA_ERRORS = ("21", "22")  # Whether these are met depends on what is evaluated, and when.

OTHER_STOCK_PLANS = [{f"enable_{method}": "off" for method in methods.split()} for methods in (
    "hashjoin hashagg", "nestloop mergejoin sort", "hashjoin mergejoin material memoize", "seqscan",
    "indexscan indexonlyscan bitmapscan")] + [{"max_parallel_workers_per_gather": "0"}]

_SERVER_STATE = re.compile(r"(?i)\bpg_(stat_|statio_|locks|backend_memory|prepared_statements|shmem|aios)")
_COLLECTING_AGGREGATE = re.compile(r"(?i)\b(\w+_agg\w*|xmlagg|json_\w+agg)\s*\(")
_FLOAT_AGGREGATE = re.compile(r"(?i)\b(sum|avg|stddev\w*|var\w*|corr|covar_\w+|regr_\w+)\s*\(")
_PICKS_AMONG_TIES = re.compile(r"(?i)\b(LIMIT|OFFSET|FETCH|DISTINCT\s+ON|row_number|ntile|lag|lead|any_value"
                               r"|(first|last|nth)_value|ROWS\s+(BETWEEN|UNBOUNDED|CURRENT|\d+))\b")


def gave_up(result: Result) -> bool:
    return result.timed_out or result.sqlstate == _TEMP_FILE_LIMIT


@dataclass(frozen=True)
class Comparison:
    connection: Connection
    sql: str
    our_settings: Settings
    compares_rows: bool  # Otherwise only errors and row counts.
    stock: Result
    ours: Result

    def verdict(self) -> Verdict | None:
        """None if the planners agree."""
        if self._agree(self.stock, self.ours):
            return None
        if self.ours.sqlstate == _INTERNAL_ERROR:
            return Verdict(Kind.DIFFERENCE, "internal error")
        if gave_up(self.ours):
            return Verdict(Kind.UNDECIDED, "our plan ran out of time or space")
        if reason := self._shown_to_depend_on_plan():
            return Verdict(Kind.PLAN_DEPENDENT, reason)
        if self.stock.sqlstate or self.ours.sqlstate:
            return self._error_verdict()
        if reason := self._may_depend_on_plan():
            return Verdict(Kind.UNDECIDED, reason)
        if not rows.same_effects(self.stock, self.ours):
            return Verdict(Kind.DIFFERENCE, "wrong contents")
        wrong_order = self.compares_rows and rows.same_rows(self.stock, self.ours, rows.FLOATS)
        return Verdict(Kind.DIFFERENCE, "wrong order" if wrong_order else "wrong rows")

    def _agree(self, one: Result, other: Result) -> bool:
        if one.sqlstate or other.sqlstate:
            return one.sqlstate == other.sqlstate and (one.sqlstate != _INTERNAL_ERROR or one.error == other.error)
        if not self.compares_rows:
            return one.tag == other.tag
        return (rows.same_rows(one, other, rows.FLOATS) and rows.same_sort_keys(self.sql, one, other)
                and rows.same_effects(one, other))

    def _rerun_stock(self, settings: Settings = {}) -> Result:
        run = run_and_undo if self.stock.tables is None else run_write_cheaply
        return run(self.connection, self.sql, {**self.our_settings, **STOCK, **settings})

    def _run_stock(self, sql: str, settings: Settings = {}) -> Result:
        return run_and_undo(self.connection, sql, {**self.our_settings, **STOCK, **settings})

    def _shown_to_depend_on_plan(self) -> str:
        code = statements.code_of(self.sql)
        again = self._rerun_stock()
        same_error = self.ours.sqlstate == self.stock.sqlstate  # Changing rows are no excuse for an error.
        if again.sqlstate != self.stock.sqlstate or (same_error and not self._agree(self.stock, again)):
            return "changes from one run to the next"
        if not self.ours.sqlstate and not self.stock.sqlstate:
            if _SERVER_STATE.search(code) or self._calls("proname || prosrc ILIKE '%explain%'"):
                return "reads statistics or plans"
            if self._only_rows_differ() and rows.limit_cuts_ties(self.sql, self.stock, self.ours, self._run_both):
                return "ties under LIMIT"
            if (self._only_rows_differ() and _has_unordered_aggregate(code)
                    and _with_values_shuffled(self.stock) == _with_values_shuffled(self.ours)):
                return "unordered aggregate"
        for settings in OTHER_STOCK_PLANS:
            if self._agree(self._rerun_stock(settings), self.ours):
                return "another stock plan gives our answer"
        return ""

    def _may_depend_on_plan(self) -> str:
        code = statements.code_of(self.sql)
        if self._only_rows_differ() and rows.same_rows(self.stock, self.ours, rows.FLOATS):
            return ""
        if self._only_rows_differ() and rows.same_rows(self.stock, self.ours, rows.FRACTIONS):
            return "numeric scale or rounding"
        if _FLOAT_AGGREGATE.search(code) and self._only_rows_differ() and _roughly(self.stock) == _roughly(self.ours):
            return "floating-point sum"
        if _has_unordered_aggregate(code):
            return "has an unordered aggregate"
        if _PICKS_AMONG_TIES.search(statements.code_of(statements.without_limit(self.sql))):
            return "may pick among ties"
        if self._calls("provolatile = 'v' AND pronamespace = 'pg_catalog'::pg_catalog.regnamespace"):
            return "calls a volatile function"
        return ""

    def _only_rows_differ(self) -> bool:
        return self.compares_rows and rows.same_effects(self.stock, self.ours)

    def _error_verdict(self) -> Verdict:
        if not self.stock.sqlstate:
            return Verdict(Kind.DIFFERENCE, "new error")
        if self.stock.sqlstate.startswith(_DATA_ERRORS) and (self.ours.sqlstate or "22").startswith(_DATA_ERRORS):
            return Verdict(Kind.UNDECIDED, "a data error that our plan does not meet")
        return Verdict(Kind.DIFFERENCE, "another error" if self.ours.sqlstate else "missing error")

    def _run_both(self, sql: str) -> tuple[Result, Result]:
        """For a statement without its LIMIT, which may need far longer than it was allowed with it."""
        patient = {"statement_timeout": f"{PATIENCE / 2}s"}
        return self._run_stock(sql, patient), run_and_undo(self.connection, sql, {**self.our_settings, **patient})

    def _calls(self, condition: str) -> bool:
        """Whether the statement names a function whose row in pg_proc meets the condition."""
        names = ", ".join(map(literal, re.findall(r"(\w+)\s*\(", statements.code_of(self.sql).lower())))
        return bool(names and self._run_stock(
            f"SELECT FROM pg_catalog.pg_proc WHERE proname IN ({names}) AND {condition}").rows)


def _has_unordered_aggregate(code: str) -> bool:
    return any(not statements.has_order_by(statements.arguments(code, call.end()))
               for call in _COLLECTING_AGGREGATE.finditer(code))


def _with_values_shuffled(result: Result) -> list[list[list[str]]]:
    """What stays the same when the elements of a list or an array change places."""
    return sorted([sorted(repr(value)) for value in row] for row in result.rows)


def _roughly(result: Result) -> list[str]:
    """Four digits, which sums of `real` keep in any order."""
    return sorted(re.sub(r"\d+\.\d+(e[+-]\d+)?", lambda number: f"{float(number[0]):.4g}", repr(row))
                  for row in result.rows)
