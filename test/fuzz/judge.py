"""Runs a trial under both planners, and says what their answers mean."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from test.fuzz.outcome import Outcome, run_write
from test.fuzz.trial import ROLE, Trial
from tools import rows
from tools.cluster import Cluster
from tools.command import Failure
from tools.connection import Connection, Crash, Settings, literal
from tools.planners import NO_FALLBACK, OURS, STOCK, VERIFY, explain, require_optimizer, run_and_undo
from tools.result import Result
from tools.values import Row

_DATABASE = "fuzz"
_SESSION = {**NO_FALLBACK, **VERIFY, "statement_timeout": "10s", "optimizer.timeout": "0", "jit": "off",
            "client_min_messages": "error", "log_min_messages": "fatal"}
_STOCK = {**STOCK, "max_parallel_workers_per_gather": "0"}
_OTHER_STOCK_PLANS = [{"enable_hashjoin": "off", "enable_hashagg": "off", "enable_memoize": "off"},
                      {"enable_nestloop": "off", "enable_mergejoin": "off", "enable_sort": "off"},
                      {"enable_hashjoin": "off", "enable_mergejoin": "off", "join_collapse_limit": "1"}]
_WITHOUT_SELF_JOIN_REMOVAL = {"enable_self_join_elimination": "off"}  # From 18. It confuses grouping sets.
_EXTREME_WITH_TIES = re.compile(r"\b(min|max)\(.* WITH TIES")
# The server may not restart a window whose run condition reads an outer column.
_CORRELATED_RUN_CONDITION = re.compile(r"Run Condition: .* [<>]=? x\d+\w*\.\w+\)")
# Temporary tables hide their namesakes, and have the rows that the current role sees.
_COPY_WITHOUT_CONSTRAINTS = """DO $$BEGIN EXECUTE (
  SELECT string_agg(CASE WHEN relname ~ '^v[0-9]' THEN format('CREATE TEMP VIEW %I AS %s', relname, pg_get_viewdef(oid))
                         ELSE format('CREATE TEMP TABLE %I AS TABLE public.%1$I;', relname) END, '' ORDER BY oid)
  FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v')
    AND relname ~ '^(t|visible_t|v)[0-9]$'); END$$"""
_DATA_ERRORS = ("21", "22")
_DIVISION_BY_ZERO = "22012"
_NO_RECHECK = "locked rows cannot be rechecked"
_MORE_THAN_ONE_ROW = "21000"

COURSES = ["Walks Finished", "Walks Abandoned", "Runs With Few Rows", "Runs With Many Rows"]


class Kind(Enum):
    AGREED = "agreed"
    INVALID = "not compared"
    PLAN_DEPENDENT = "left to the plan"
    FAULT = "faults"


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str = ""  # The same for two findings that may have one cause.
    account: str = ""
    has_rows: bool = False  # Of a write: it changed some.
    error: str = ""  # Of a write that failed under the stock planner, as it had to.


class Judge:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._loaded: list[str] | None = None
        self._connection = cluster.connect()
        self._before: dict[str, Counter[Row]] = {}  # What each aftermath's query gives without a write.
        self.version = cluster.installation.major_version
        removes_self_joins = self.version >= 18
        self._other_stock_plans = _OTHER_STOCK_PLANS + [_WITHOUT_SELF_JOIN_REMOVAL] * removes_self_joins

    def close(self) -> None:
        self._connection.close()

    def start_afresh(self) -> None:
        self.close()
        self._cluster.create_database(_DATABASE)
        self._connection, self._loaded = self._connect(), None
        self._connection.run("CREATE EXTENSION optimizer")
        require_optimizer(self._connection)

    def forget_tables(self) -> None:
        """The next trial loads its tables again, and so finds none of the dead rows that writes have left."""
        self._loaded = None

    def _connect(self) -> Connection:
        return self._cluster.connect(_DATABASE, _SESSION)

    def verdict(self, trial: Trial) -> Verdict:
        try:
            if error := self._load(trial.setup):
                return Verdict(Kind.INVALID, f"set-up: {_generalised(error)}", error)
            return self._compare_write(trial) if trial.aftermath else self._compare(trial)
        except Crash as crash:
            return Verdict(Kind.FAULT, "crash", self._recover(crash))

    def optional_rules(self) -> dict[str, bool]:
        """Every rule, and whether it can be turned off."""
        listed = self._connection.run("SELECT name, optional FROM optimizer.rules")
        return {name or "": is_optional == "t" for name, is_optional in listed.rows}

    def fired_rules(self, trial: Trial) -> list[str]:
        query = f"SELECT DISTINCT rule FROM optimizer.trace({literal(str(trial.query))})"
        try:
            return run_and_undo(self._connection, query, {**trial.settings, **STOCK, "role": ROLE}).first_column
        except Crash as crash:
            self._recover(crash)
            return []

    def plan_hints(self, trial: Trial) -> str:
        """Empty if there are none."""
        query = f"SELECT optimizer.plan_hints({literal(str(trial.query))})"
        try:
            if self._load(trial.setup):
                return ""
            return run_and_undo(self._connection, query, {**trial.settings, **STOCK, "role": ROLE}).text
        except Crash as crash:
            raise Failure(f"plan_hints crashed: {self._recover(crash)}\n{trial.query}\n{trial.settings}") from crash

    def courses_taken(self, trial: Trial) -> list[str]:
        """The ways that the adaptive nodes of our plan go, by EXPLAIN ANALYZE's labels."""
        plan = explain(self._connection, f"(ANALYZE, VERBOSE, TIMING OFF) {trial.query}",
                       {**OURS, **NO_FALLBACK, **trial.settings, "role": ROLE})
        return [course for course in COURSES if re.search(f"{course}: [1-9]", plan)]

    def plans(self, trial: Trial) -> str:
        try:
            return "\n\n".join(f"{whose} plan:\n{explain(self._connection, f'(COSTS OFF) {trial.query}', settings)}"
                               for whose, settings in (("stock", {**_STOCK, "role": ROLE}),
                                                       ("our", {**OURS, **trial.settings, "role": ROLE})))
        except Crash as crash:
            return self._recover(crash)

    def _recover(self, crash: Crash) -> str:
        self.close()
        cause = self._cluster.recover()
        self._connection, self._loaded = self._connect(), None
        return f"{crash}\n{cause}"

    def _load(self, setup: list[str]) -> str:
        if setup is self._loaded:
            return ""
        self._connection.run("ROLLBACK; RESET timezone")
        self._before.clear()
        result = self._connection.attempt(";".join(["DROP SCHEMA public CASCADE", "CREATE SCHEMA public", *setup]))
        self._loaded = None if result.sqlstate else setup
        if result.sqlstate:
            self._connection.run("ROLLBACK")
        return result.error

    def _compare(self, trial: Trial) -> Verdict:
        def run(sql: str, settings: Settings) -> Result:
            return run_and_undo(self._connection, sql, {**settings, "role": ROLE})

        def agree(stock: Result, ours: Result) -> bool:
            if stock.sqlstate or ours.sqlstate:
                return stock.sqlstate == ours.sqlstate
            return rows.same_rows(stock, ours, rows.FLOATS) and rows.same_sort_keys(sql, stock, ours)

        sql, our_settings = str(trial.query), {**OURS, **trial.settings}
        try:
            stock = run(sql, _STOCK)
        except Crash as crash:
            return Verdict(Kind.INVALID, "the stock planner crashes", self._recover(crash))
        if stock.sqlstate and not stock.sqlstate.startswith(_DATA_ERRORS):
            return Verdict(Kind.INVALID, _generalised(stock.error), stock.outcome)
        ours = run(trial.as_called(sql), our_settings)
        if agree(stock, ours):
            return Verdict(Kind.AGREED, has_rows=bool(stock.rows))
        account = rows.describe_difference(stock, ours)
        if ours.fallbacks == ["cursor over one table"]:
            return Verdict(Kind.INVALID, "a cursor that is left to the stock planner")
        if stock.sqlstate == _MORE_THAN_ONE_ROW and _EXTREME_WITH_TIES.search(sql):
            return Verdict(Kind.INVALID, "the stock planner applies WITH TIES inside its MIN or MAX", account)
        if ours.timed_out and not run(f"EXPLAIN {sql}", our_settings).sqlstate:
            # A hash join that expects billions of rows spends long on setting up its batches.
            return Verdict(Kind.PLAN_DEPENDENT, "our plan ran out of time", account)
        if ours.sqlstate and not ours.sqlstate.startswith(_DATA_ERRORS):
            return Verdict(Kind.FAULT, _generalised(ours.error), account)
        if stock.sqlstate and (ours.sqlstate or stock.sqlstate == _DIVISION_BY_ZERO):
            return Verdict(Kind.PLAN_DEPENDENT, "a data error that our plan does not meet", account)
        if not stock.sqlstate and not ours.sqlstate and rows.limit_cuts_ties(
                sql, stock, ours, lambda whole: (run(whole, _STOCK), run(whole, our_settings))):
            return Verdict(Kind.PLAN_DEPENDENT, "ties under the final LIMIT", has_rows=True)
        if any(agree(run(sql, {**_STOCK, **other}), ours) for other in self._other_stock_plans):
            return Verdict(Kind.PLAN_DEPENDENT, "another stock plan gives our answer", account)
        if _CORRELATED_RUN_CONDITION.search(run(f"EXPLAIN {sql}", _STOCK).text):
            return Verdict(Kind.INVALID, "the stock plan has a correlated run condition", account)
        # The stock planner's merge join misses rows if it sorts a single column in two orders.
        keyless = run(f"{_COPY_WITHOUT_CONSTRAINTS}; {sql}", {**_STOCK, "enable_mergejoin": "off"})
        if agree(keyless, ours) or (not keyless.sqlstate and not ours.sqlstate and rows.limit_cuts_ties(
                sql, keyless, ours,
                lambda whole: (run(f"{_COPY_WITHOUT_CONSTRAINTS}; {whole}", _STOCK), run(whole, our_settings)))):
            return Verdict(Kind.PLAN_DEPENDENT, "the stock planner gives our answer once it has no keys", account)
        reason = f"new error: {ours.error}" if ours.sqlstate else "missing error" if stock.sqlstate else "wrong rows"
        return Verdict(Kind.FAULT, reason, account)

    def _compare_write(self, trial: Trial) -> Verdict:
        def run(sql: str, settings: Settings) -> Outcome:
            return run_write(self._connection, sql, {**settings, "role": ROLE}, trial.aftermath)

        sql, our_settings = str(trial.query), {**OURS, **trial.settings}
        try:
            stock = run(sql, _STOCK)
        except Crash as crash:
            return Verdict(Kind.INVALID, "the stock planner crashes", self._recover(crash))
        if (failed := stock.aftermath if stock.aftermath.sqlstate else stock.answer).sqlstate and not stock.is_refused:
            return Verdict(Kind.INVALID, _generalised(failed.error), failed.outcome)
        ours = run(trial.as_called(sql), our_settings)
        if not (reason := stock.difference(ours)):
            if trial.aftermath not in self._before:
                self._before[trial.aftermath] = run("", _STOCK).contents
            return Verdict(Kind.AGREED, has_rows=stock.has_effect(self._before[trial.aftermath]),
                           error=_generalised(stock.answer.error))
        account = stock.describe_difference(ours)
        if stock.answer.sqlstate == _MORE_THAN_ONE_ROW and _EXTREME_WITH_TIES.search(sql):
            return Verdict(Kind.INVALID, "the stock planner applies WITH TIES inside its MIN or MAX", account)
        if ours.answer.timed_out and not run(f"EXPLAIN {sql}", our_settings).answer.sqlstate:
            return Verdict(Kind.PLAN_DEPENDENT, "our plan ran out of time", account)
        if _NO_RECHECK in ours.answer.error:
            return Verdict(Kind.INVALID, f"falls back by design: {_NO_RECHECK}", account)
        if ours.answer.sqlstate and not ours.is_refused:
            return Verdict(Kind.FAULT, _generalised(ours.answer.error), account)
        if stock.is_refused and ours.is_refused:
            return Verdict(Kind.PLAN_DEPENDENT, "another of a write's errors comes first",
                           error=_generalised(stock.answer.error))
        if stock.difference(run(sql, _STOCK)):
            return Verdict(Kind.INVALID, "changes from one run to the next", account)
        # The stock planner plans the subqueries of RETURNING and ON CONFLICT, under the trial's settings.
        others = [*self._other_stock_plans, {**trial.settings, **_STOCK}]
        if any(not run(sql, {**_STOCK, **other}).difference(ours) for other in others):
            return Verdict(Kind.PLAN_DEPENDENT, "another stock plan gives our answer", account)
        if _CORRELATED_RUN_CONDITION.search(run(f"EXPLAIN {sql}", _STOCK).answer.text):
            return Verdict(Kind.INVALID, "the stock plan has a correlated run condition", account)
        return Verdict(Kind.FAULT, f"new error: {_generalised(ours.answer.error)}" if ours.is_refused else reason,
                       account)


def _generalised(message: str) -> str:
    return re.sub(r'"[^"]*"|\d+', "_", message.partition("\n")[0])
