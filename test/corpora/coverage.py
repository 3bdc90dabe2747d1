"""How many of one kind of statement we planned whole, and why not the others."""

from collections import defaultdict
from pathlib import Path


class Coverage:
    def __init__(self, kind: str, listing: Path) -> None:
        self._kind = kind
        self._listing = listing
        self._total = 0
        self._planned = 0
        self._fallbacks: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def count(self, place: str, sql: str, reasons: list[str], has_failed: bool) -> None:
        """`reasons` are those of its fallbacks."""
        self._total += 1
        if reasons:
            self._fallbacks[reasons[0]].append((place, " ".join(sql.split())))
        elif not has_failed:
            self._planned += 1

    def report(self) -> None:
        if not self._total:
            return
        print(f"  planned: {self._planned} of {self._total} valid {self._kind} ({self._planned / self._total:.2%})")
        by_frequency = sorted(self._fallbacks.items(), key=lambda entry: -len(entry[1]))
        for reason, examples in by_frequency:
            print(f"    {len(examples):>6} fell back: {reason} (such as {examples[0][0]})")
        if by_frequency:
            self._listing.write_text("".join(f"{reason}\t{place}\t{sql}\n" for reason, examples in by_frequency
                                             for place, sql in examples), errors="replace")
            print(f"    all of them: {self._listing}")
