"""Rule tests: which rules fire and win, the tree that they leave, and that the rows stay the same."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

from test.differential import USUAL_AND_CHAOTIC, assert_same_answers, is_malformed, stock_answer
from test.rule_file import Block, read_blocks, replace_trees
from test.session import Session
from test.stage import Stage
from tools import statements
from tools.command import ROOT, place
from tools.connection import Connection, Settings, SqlError, literal
from tools.planners import OURS, run_and_undo

_TREE_FUNCTIONS = {"rewrite": "optimizer.logical_plan", "optimize": "optimizer.physical_plan",
                   "contest": "optimizer.physical_plan"}
_BLOCKS = [block for path in sorted(ROOT.glob("test/rules/**/*.test")) for block in read_blocks(path)]

NewTrees = dict[Path, dict[Block, str]]


@pytest.fixture(scope="session")
def new_trees() -> Iterator[NewTrees]:
    """They are written at the very end, since they move the lines of the blocks below them."""
    accepted: NewTrees = defaultdict(dict)
    yield accepted
    for path, trees in accepted.items():
        replace_trees(path, trees)


@pytest.fixture(scope="module")
def rules(stage: Stage[Session]) -> set[str]:
    return set(_ask(stage.after([]).connection, "SELECT name FROM optimizer.rules"))


@pytest.mark.parametrize("block", _BLOCKS, ids=lambda block: place(block.path, block.line))
def test_block(stage: Stage[Session], rules: set[str], accept: bool, new_trees: NewTrees, block: Block) -> None:
    # A write that is rolled back still adds pages, which would change the estimates of the tests below it.
    connection = stage.after(block.setup, block if statements.is_write(block.sql) else block.path).connection
    assert not {*block.expected, *block.expect_not} - rules, "there is no such rule"
    if block.kind == "contest":
        for outcome, data in block.data.items():
            _check_contest(connection, block, outcome, data)
        return

    tree = None if block.tree is None else _tree(connection, block)
    if accept and tree is not None and tree != block.tree:
        new_trees[block.path][block] = tree
    fired, in_plan = _trace(connection, block) if block.expect or block.expect_wins or block.expect_not else ((), ())
    stock = stock_answer(connection, block.sql)
    assert not is_malformed(stock), f"{block.sql}\nnever reaches a planner"
    assert_same_answers(connection, block.sql, stock, USUAL_AND_CHAOTIC, ties_may_swap=True)
    _check_trace(block, set(fired), set(in_plan))
    for rule in block.force:
        forcing = {**OURS, "optimizer.force_rules": rule}
        assert rule in _trace(connection, block, forcing)[1], f"{block.sql}\n{rule} is forced, and not in the plan"
        assert_same_answers(connection, block.sql, stock, {f"{rule} forced": forcing}, ties_may_swap=True)
    difference = "\n".join(difflib.unified_diff((block.tree or "").splitlines(), (tree or "").splitlines(),
                                                "expected", "actual", n=100, lineterm=""))
    assert accept or not difference, f"{block.sql}\n{difference}"


def test_every_rule_has_a_test(rules: set[str]) -> None:
    assert not rules - {rule for block in _BLOCKS for rule in block.expected}


def test_every_costed_rule_has_a_contest(stage: Stage[Session]) -> None:
    costed = _ask(stage.after([]).connection,
                  "SELECT name FROM optimizer.rules WHERE kind = 'exploration' AND optional")
    assert not set(costed) - {block.expect[0] for block in _BLOCKS if block.kind == "contest"}


def _check_trace(block: Block, fired: set[str], in_plan: set[str]) -> None:
    account = f"{block.sql}\nfired: {', '.join(sorted(fired))}\nin the plan: {', '.join(sorted(in_plan))}"
    assert not set(block.expect) - fired, f"an expected rule did not fire in\n{account}"
    assert not set(block.expect_wins) - in_plan, f"an expected rule did not win in\n{account}"
    assert not set(block.expect_not) & fired, f"a forbidden rule fired in\n{account}"


def _check_contest(connection: Connection, block: Block, outcome: str, data: str) -> None:
    connection.run("BEGIN")
    try:
        connection.run(data)
        has_won = block.expect[0] in _trace(connection, block)[1]
        assert has_won == (outcome == "wins"), \
            f"{block.sql}\nnot true: {block.expect[0]} {outcome} after {data}\n{_tree(connection, block)}"
        assert_same_answers(connection, block.sql, stock_answer(connection, block.sql), {outcome: OURS})
    finally:
        connection.run("ROLLBACK")


def _trace(connection: Connection, block: Block, settings: Settings = {}) -> tuple[set[str], set[str]]:
    """The rules that fired, and those whose result is in the chosen plan."""
    firings = [line.split() for line in _ask(
        connection, f"SELECT concat_ws(' ', rule, in_plan) FROM optimizer.trace({literal(block.sql)})", settings)]
    return {rule for rule, *_ in firings}, {rule for rule, *in_plan in firings if in_plan == ["t"]}


def _tree(connection: Connection, block: Block) -> str:
    """The tree as the rules leave it, without the second plans that a later pass may add."""
    (text,) = _ask(connection, f"SELECT {_TREE_FUNCTIONS[block.kind]}({literal(block.sql)})",
                   {"optimizer.adaptive": "off"})
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())


def _ask(connection: Connection, sql: str, settings: Settings = {}) -> list[str]:
    """The suite's own questions may fall back."""
    result = run_and_undo(connection, sql, {**settings, "optimizer.on_fallback": "silent"})
    if result.sqlstate:
        raise SqlError(f"{result.outcome}\nin: {sql}")
    return result.first_column
