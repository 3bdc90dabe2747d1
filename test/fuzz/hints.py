"""Random hints for a statement. Many are impossible, but none may change its rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from test.fuzz.dice import Dice
from test.fuzz.judge import Judge
from test.fuzz.trial import COSTED_RULES, Trial

_SCANS = ["SeqScan", "BatchScan", "TidScan", "IndexScan", "IndexOnlyScan", "BitmapScan"]
_JOINS = ["NestLoop", "Memoize", "HashJoin", "BatchHashJoin", "MergeJoin", "RangeJoin"]
_SETTINGS = ["work_mem 64kB", "enable_sort off", "enable_hashagg off", "random_page_cost 0.1", "join_collapse_limit 1",
             "optimizer.batch off", "optimizer.join_reorder off", "enable_material maybe"]
_SWAPS = [["HashJoin", "BatchHashJoin", "MergeJoin", "NestLoop", "MaterialLoop"], ["ParamLoop", "MemoizeLoop"],
          ["SeqScan", "BatchScan", "IndexScan", "BitmapScan"], ["InitPlan(", "InitPlan(hashed"],
          ["BudgetedWalk", "TrialWalk"]]


class Hinter:
    def __init__(self, dice: Dice, judge: Judge, percent: int) -> None:
        self._dice = dice
        self._judge = judge
        self._percent = percent

    def perhaps_hinted(self, trial: Trial) -> Trial:
        """The hints go in `optimizer.hints`, which leaves the statement as it is for shrinking."""
        if not self._dice.chance(self._percent):
            return trial
        outline = self._outline(trial) if self._dice.chance(30) else ""
        settings = {**trial.settings, "optimizer.hints": outline or self._hints(str(trial.query))}
        # Starting workers takes longer than all the rest.
        settings.setdefault("max_parallel_workers", "0")
        return replace(trial, settings=settings)

    def _outline(self, trial: Trial) -> str:
        """That of a plan under another chaos seed, and perhaps with one operator changed."""
        other = {**trial.settings, "optimizer.chaos_seed": str(self._dice.between(1, 9999))}
        outline = self._judge.plan_hints(replace(trial, settings=other))
        if not self._dice.chance(30):
            return outline
        old, new = self._dice.some(self._dice.pick(_SWAPS), 2, 2)
        return outline.replace(old, new, 1)

    def _hints(self, sql: str) -> str:
        aliases = list(dict.fromkeys(re.findall(r"\b([a-z]\w*)\.[a-z]", sql))) or ["t0"]
        makers = [(4, self._scan), (1, self._parallel), (1, self._rule), (1, self._setting), (1, self._rows)]
        if len(aliases) > 1:
            makers += [(5, self._join), (4, self._leading)]
        return " ".join(self._dice.weighted(*makers)(aliases) for _ in range(self._dice.between(1, 5)))

    def _neighbours(self, aliases: list[str], fewest: int) -> list[str]:
        """Tables that are near each other in the text are likely to be joined."""
        count = self._dice.between(fewest, min(4, len(aliases)))
        start = self._dice.between(0, len(aliases) - count)
        return self._dice.some(aliases[start:start + count], count, count)

    def _perhaps_negated(self, keywords: Sequence[str]) -> str:
        return "No" * self._dice.chance(25) + self._dice.pick(keywords)

    def _scan(self, aliases: list[str]) -> str:
        return f"{self._perhaps_negated(_SCANS)}({self._dice.pick(aliases)})"

    def _parallel(self, aliases: list[str]) -> str:
        return f"Parallel({self._dice.pick(aliases)} {self._dice.between(0, 3)} {self._dice.pick(['soft', 'hard'])})"

    def _rule(self, _: list[str]) -> str:
        return f"Rule({self._dice.pick(COSTED_RULES)})"

    def _setting(self, _: list[str]) -> str:
        return f"Set({self._dice.pick(_SETTINGS)})"

    def _rows(self, aliases: list[str]) -> str:
        correction = self._dice.pick(["#0", "#1000000", "+500", "-500", "*0.001", "*1e300"])
        return f"Rows({' '.join(self._neighbours(aliases, 1))} {correction})"

    def _join(self, aliases: list[str]) -> str:
        return f"{self._perhaps_negated(_JOINS)}({' '.join(self._neighbours(aliases, 2))})"

    def _leading(self, aliases: list[str]) -> str:
        trees = self._neighbours(aliases, 2)
        while len(trees) > 1 and ("(" in "".join(trees) or self._dice.chance(60)):
            at = self._dice.between(0, len(trees) - 2)
            trees[at:at + 2] = [f"({trees[at]} {trees[at + 1]})"]
        return f"Leading({' '.join(trees)})"
