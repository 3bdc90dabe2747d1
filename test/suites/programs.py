"""No `optimizer.rewrite_program` gives wrong rows: random programs, on the fuzzer's queries."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import pytest

from test.fuzz.dice import Dice
from test.fuzz.judge import Judge, Kind
from test.fuzz.trial import round_of_trials
from tools.cluster import Cluster

_ROUNDS = 4
_TRIALS_PER_ROUND = 150
_ORDERS = ["depth_first", "arbitrary", "top_down", "bottom_up"]


@pytest.fixture(scope="module")
def judge(cluster: Cluster) -> Iterator[Judge]:
    with closing(Judge(cluster)) as fresh:
        fresh.start_afresh()
        yield fresh


@pytest.fixture(scope="module")
def choices(cluster: Cluster) -> list[str]:
    with cluster.connect() as connection:
        connection.run("CREATE EXTENSION optimizer")
        return connection.run("SELECT 'rule ' || name FROM optimizer.rules WHERE kind <> 'implementation' UNION"
                              " SELECT 'class ' || class FROM optimizer.rules WHERE kind = 'rewrite'"
                              " ORDER BY 1").first_column


@pytest.mark.parametrize("number", range(_ROUNDS))
def test_round(judge: Judge, choices: list[str], number: int) -> None:
    dice = Dice(f"programs/{number}")
    for trial in itertools.islice(round_of_trials(0, number, batches_percent=0), _TRIALS_PER_ROUND):
        # A program that does not settle may grow its tree until memory stops it.
        settings = {"optimizer.rewrite_program": _program(dice, choices, 0), "optimizer.on_fallback": "silent",
                    "optimizer.memory_limit": "8MB"}
        verdict = judge.verdict(replace(trial, settings=settings))
        # What the built-in program gets wrong too is for `make fuzz` to find.
        assert verdict.kind != Kind.FAULT or judge.verdict(replace(trial, settings={})).kind == Kind.FAULT, \
            f"{verdict.reason}\n{settings}\n{trial.query}\n{verdict.account}"


def _program(dice: Dice, choices: list[str], depth: int) -> str:
    def instruction() -> str:
        match dice.between(0 if depth < 2 else 1, 9):
            case 0:
                return f"repeat {{ {_program(dice, choices, depth + 1)} }}"
            case 1:
                return f"order {dice.pick(_ORDERS)}"
            case 2:
                return f"limit {dice.pick(['1', '2', '5', 'none'])}"
            case 3:
                return "converters"
            case 4:
                return f"group {{ {' '.join(dice.some(choices, 2, 12))} }}"
        return dice.pick(choices)

    return "; ".join(instruction() for _ in range(dice.between(1, 24 >> depth)))
