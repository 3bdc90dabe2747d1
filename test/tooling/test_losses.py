"""The parts of `make find-losses` that need no server."""

import json
from collections import Counter

import pytest

from test.fuzz.dice import Dice
from test.fuzz.syntax import sql
from test.losses.causes import name_cause
from test.losses.conditions import any_of, condition
from test.losses.judge import Judgement
from test.losses.model import Step, needed_steps
from test.losses.plans import Plan, difference, read_plan
from test.losses.schema import random_schema
from test.losses.scope import Select, value
from test.losses.shrink import shrink
from test.losses.statement import Statement
from test.losses.tally import Finding, Tally
from test.losses.verdict import Measure, Times, does_more_work


def plan(*nodes: str, planning_ms: float = 0.1) -> Plan:
    return Plan(planning_ms, 0, 0, Counter(nodes))


def page() -> Statement:
    either = any_of([condition("t.b = {}", value(7)), condition("slow(t.c)")])
    select = Select("t", ["t.a", "t.b"], [condition("t.a = {}", value("it's")), either], joins=["JOIN u USING (id)"],
                    order=["t.a"], limit=sql("LIMIT {}", value(10)))
    return Statement("name", "page", select.node(), is_prepared=True)


@pytest.mark.parametrize("stock_ms, our_ms, is_loss, is_severe", [
    (10, 22, False, False), (10, 22.1, True, False), (10, 101, True, True), (0.01, 1, False, False),
    (0, 3, True, True)])
def test_a_loss_needs_both_a_factor_and_milliseconds(stock_ms: float, our_ms: float, is_loss: bool,
                                                     is_severe: bool) -> None:
    assert (Times(stock_ms, our_ms).is_loss, Times(stock_ms, our_ms).is_severe) == (is_loss, is_severe)


def test_a_time_just_inside_the_allowance_cures_only_a_clear_loss() -> None:
    assert Times(1, 3.9).cures(Times(1, 40))
    assert not Times(1, 3.9).cures(Times(1, 4.1))
    assert not Times(1, 3.9, is_stopped=True).cures(Times(1, 40))


def test_little_work_is_never_suspect() -> None:
    assert not does_more_work(1, 1000)
    assert not does_more_work(50_000, 100_000)
    assert does_more_work(100, 50_000)


def test_work_counts_every_loop_and_removed_row_and_each_buffer_once() -> None:
    inner = {"Node Type": "Index Only Scan", "Parent Relationship": "SubPlan", "Actual Loops": 10, "Actual Rows": 2,
             "Rows Removed by Filter": 3, "Shared Hit Blocks": 30}
    top = {"Node Type": "Seq Scan", "Actual Loops": 1, "Actual Rows": 10, "Shared Hit Blocks": 40, "Plans": [inner]}
    assert read_plan(json.dumps([{"Plan": top, "Planning Time": 1.5, "Execution Time": 2.5}])) == Plan(
        1.5, 2.5, 10 + 10 * 5 + 5 * 40, Counter(["Seq Scan", "Index Scan", "SubPlan"]))


@pytest.mark.parametrize("ours, expected", [
    (plan("Hash Join", "Seq Scan", "Index Scan"), "Seq Scan in place of Index Scan"),
    (plan("Merge Join", "Index Scan", "Index Scan", "Sort"), "Merge Join in place of Nested Loop"),
    (plan("Gather", "Hash Join", "Seq Scan", "Seq Scan"), "workers that the stock plan does not start"),
    (plan("Nested Loop", "Index Scan", "Index Scan", "Sort"), "a further Sort"),
    (plan("Nested Loop", "Index Scan", "Index Scan"), "the same nodes, with other indexes, conditions or order")])
def test_the_most_basic_difference_of_two_plans_is_named(ours: Plan, expected: str) -> None:
    assert difference(plan("Nested Loop", "Index Scan", "Index Scan"), ours) == expected


@pytest.mark.parametrize("measure, planning_ms, fallbacks, cures, expected", [
    (Measure.EXECUTION, 1, ["a reason"], ["Late"], "fallback: a reason"),
    (Measure.EXECUTION, 1, [], ["Early", "Late"], "rule Late"),
    (Measure.EXECUTION, 1, [], ["Early"], "rule Early"),
    (Measure.EXECUTION, 90, [], [], "plan: Seq Scan in place of Index Scan"),
    (Measure.WHOLE, 90, [], [], "planning time"),
    (Measure.WHOLE, 90, [], ["Early"], "planning time: rule Early"),
    (Measure.WHOLE, 1, [], ["optimizer.sampling"], "sampling"),
    (Measure.WHOLE, 1, [], ["optimizer.bypass", "Late"], "the limited effort that goes with the bypass")])
def test_causes(measure: Measure, planning_ms: float, fallbacks: list[str], cures: list[str], expected: str) -> None:
    cause = name_cause(measure, Times(1, 100), plan("Index Scan"), plan("Seq Scan", planning_ms=planning_ms), fallbacks,
                       ["Late", "Early"], lambda settings: bool({*settings, *settings.values()} & set(cures)))
    assert cause == expected


def test_a_prepared_statement_takes_every_value_as_a_parameter() -> None:
    statement = page()
    assert statement.sql == "EXECUTE raced('it''s', 7, 10)"
    assert ("PREPARE raced AS SELECT t.a, t.b FROM t JOIN u USING (id) WHERE t.a = $1 AND (t.b = $2 OR slow(t.c))"
            " ORDER BY t.a LIMIT $3") in statement.prelude


def test_shrinking_keeps_only_what_the_loss_needs() -> None:
    statement = page()
    smallest = shrink(statement, lambda smaller: "slow" in str(smaller.query) and "LIMIT" in str(smaller.query), 100)
    assert smallest.sql == "SELECT t.b FROM t WHERE slow(t.c) LIMIT 10"
    assert str(statement.query) == str(page().query)


def test_shrinking_keeps_a_statement_prepared_if_it_loses_only_so() -> None:
    assert shrink(page(), lambda smaller: smaller.is_prepared, 100).is_prepared


def test_shrinking_stops_at_its_effort() -> None:
    asked = []

    def loses(smaller: Statement) -> bool:
        asked.append(smaller.sql)
        return False

    assert str(shrink(page(), loses, 3).query) == str(page().query)
    assert len(asked) == 3


def test_a_case_gets_only_the_objects_that_it_needs() -> None:
    steps = [Step("a", "make a"), Step("b", "make b from a"), Step("c", "make c from a"), Step("", "analyse"),
             Step("b", "change b")]
    assert needed_steps(steps, "SELECT c_id FROM b") == ["make a", "make b from a", "analyse", "change b"]


def test_a_seed_repeats_its_schema() -> None:
    assert random_schema(Dice("1")).steps == random_schema(Dice("1")).steps != random_schema(Dice("2")).steps


@pytest.mark.parametrize("losses, passes", [([Times(1, 5)] * 4, True), ([Times(1, 5)] * 5, False),
                                            ([Times(1, 11)], False)])
def test_a_suite_passes_with_few_losses_and_no_severe_one(losses: list[Times], passes: bool) -> None:
    tally = Tally("suite")
    for times in losses:
        tally.count(Judgement(losses={Measure.EXECUTION: times}))
    for _ in range(1000 - len(losses)):
        tally.count(Judgement())
        tally.count(Judgement(left_out="too slow"))
    assert (tally.raced, tally.passed) == (1000, passes)


def test_the_commonest_cause_and_its_worst_loss_are_reported_first() -> None:
    tally = Tally("suite")
    for cause, our_ms, file in (("rare", 900, "a.sql"), ("common", 5, "b.sql"), ("common", 50, "c.sql")):
        tally.by_cause[cause].append(Finding("page", Times(1, our_ms), file))
    assert [word for word in tally.report().split() if word.endswith(".sql")] == ["c.sql", "b.sql", "a.sql"]
