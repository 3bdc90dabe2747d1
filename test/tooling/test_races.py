"""The parts of `make bench` that need no server. The times here are made up."""

from collections import Counter
from pathlib import Path

import pytest

from bench.application import Times, summarise
from bench.workloads.losses import Losses, Respelled
from bench.workloads.tracker import Tracker
from tools.cases import parse_case, script
from tools.result import Result
from tools.stopwatch import Lane, Lap, best_laps


def lane(*laps: Lap) -> Lane:
    """It fails the test if it is run once too often."""
    return iter(laps).__next__


def test_each_lane_gives_its_quickest_lap() -> None:
    laps = best_laps([lane(*(Lap(ms, Result()) for ms in times)) for times in ((3, 1, 2), (5, 6, 4))], 0, 3, 9)
    assert [lap.ms for lap in laps] == [1, 4]


def test_an_error_ends_a_lane_and_only_a_timeout_yields_to_an_earlier_lap() -> None:
    finished, stopped, failed = Lap(1, Result()), Lap(9, Result(sqlstate="57014")), Lap(2, Result(sqlstate="XX000"))
    lanes = [lane(stopped), lane(finished, stopped), lane(finished, failed)]
    assert best_laps(lanes, 0, 5, 5) == [stopped, finished, failed]


def test_the_summary_of_an_application() -> None:
    summary = summarise({"even": Times(1, 1), "far": Times(1, 4), "near": Times(10, 14), "won": Times(100, 1)})
    assert (summary.far_over, summary.over, summary.short_statements) == (["far"], ["far", "near"], 2)
    assert summary.short_speed == pytest.approx(0.5)


def test_a_case_may_prepare_and_clean_its_connection() -> None:
    case = parse_case(Path("case.sql"), "-- connection\nBEGIN; SET a = 1;\n-- query\nTABLE t;\n-- cleanup\nROLLBACK;\n")
    assert [script(each) for each in (case.connection, case.query, case.cleanup)] == [
        "BEGIN;\nSET a = 1", "TABLE t", "ROLLBACK"]


def test_each_respelled_case_is_one_of_two_spellings_of_a_loss() -> None:
    spellings = Counter(query.name.rpartition(".")[0] for query in Respelled().queries(1))
    assert set(spellings.values()) == {2}
    assert set(spellings) <= {query.name for query in Losses().queries(1)}


def test_the_application_has_a_value_for_each_parameter() -> None:
    for query in Tracker().queries(1):
        count = len(query.parameters)
        assert all(f"${number}" in query.template for number in range(1, count + 1)), query.name
        assert f"${count + 1}" not in query.template, query.name
