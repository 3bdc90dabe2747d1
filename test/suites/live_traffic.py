"""Random live views give the tables' rows beside random writes and folds. QUERIES sets the number of reads."""

import os
from collections import Counter

import pytest

from test.views.traffic import LEVELS, Round
from tools.cluster import Cluster

_READS_PER_ROUND = 200
_READS = int(os.environ.get("QUERIES") or 2000)


def test_no_read_differs(cluster: Cluster, capsys: pytest.CaptureFixture[str]) -> None:
    tally = Counter[str]()
    for number in range(-(-_READS // _READS_PER_ROUND)):
        Round(cluster, f"{os.environ.get('SEED') or 1} {number}", tally).run(_READS_PER_ROUND)
    if "QUERIES" in os.environ:
        with capsys.disabled():
            print("".join(f"\n{count:8} {what}" for what, count in sorted(tally.items())))
    assert all(tally[f"reads at {level.lower()}"] for level in LEVELS), tally
    assert tally["from a view with changes pending"] > tally["reads"] / 3, tally
    assert tally["from a view under policies"] and tally["from a view at repeatable read"], tally
    assert not tally["from a view at serializable"], tally
