"""The score of one suite, with its losses grouped by cause."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from test.losses.judge import Judgement
from test.losses.verdict import ALLOWED, SEVERE_FACTOR, Measure, Times

_TOLERATED_SHARE = 0.005
_SHOWN_FILES = 3


@dataclass(frozen=True)
class Finding:
    form: str
    times: Times
    file: str


@dataclass
class Tally:
    suite: str
    raced: int = 0
    with_rows: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)  # Their files.
    losses: dict[Measure, list[Times]] = field(default_factory=lambda: {measure: [] for measure in Measure})
    by_cause: dict[str, list[Finding]] = field(default_factory=lambda: defaultdict(list))

    def count(self, judgement: Judgement) -> None:
        if judgement.left_out:
            self.left_out[judgement.left_out] += 1
            return
        self.raced += 1
        self.with_rows += judgement.has_rows
        for measure, times in judgement.losses.items():
            self.losses[measure].append(times)

    @property
    def passed(self) -> bool:
        return bool(self.raced) and not self.faults and all(
            len(losses) < _TOLERATED_SHARE * self.raced and not any(times.is_severe for times in losses)
            for losses in self.losses.values())

    def report(self) -> str:
        raced = max(self.raced, 1)
        lines = [f"{self.suite}: {self.raced} statements raced, {self.with_rows / raced:.0%} of them with rows"]
        lines += [f"  left out: {count} {reason}" for reason, count in self.left_out.most_common()]
        lines.append(f"  wrong rows, errors and crashes: {len(self.faults)} {' '.join(self.faults)}".rstrip())
        lines += [f"  {measure.value}: {sum(times.is_severe for times in losses)} over {SEVERE_FACTOR} x stock;"
                  f" {len(losses)} over {ALLOWED}, or {len(losses) / raced:.2%}"
                  for measure, losses in self.losses.items()]
        for cause, findings in sorted(self.by_cause.items(), key=lambda entry: -len(entry[1])):
            lines.append(f"  {len(findings):>5} {cause}")
            lines += [f"          {each.file}  {each.form}, {each.times}"
                      for each in sorted(findings, key=lambda each: -each.times.ratio)[:_SHOWN_FILES]]
        return "\n".join(lines)
