"""Rule tests: which rules fire, the tree that they leave, and that the rows stay the same."""

import difflib
from pathlib import Path

from test.differential import USUAL_AND_CHAOTIC, first_difference, is_malformed, optimizer_session
from test.run import Run, place
from test.session import Session
from test.suites.rule_file import Block, read_blocks, replace_trees
from tools import statements
from tools.cluster import Cluster
from tools.command import Failure
from tools.connection import Connection, Crash, SqlError, literal
from tools.planners import OURS, STOCK, run_and_undo

_TREE_FUNCTIONS = {"rewrite": "optimizer.logical_plan", "optimize": "optimizer.physical_plan",
                   "contest": "optimizer.physical_plan"}


def run_suite(run: Run, cluster: Cluster) -> None:
    with optimizer_session(cluster) as session:
        rules = set(_ask(session.connection, "SELECT name FROM optimizer.rules"))
        costed = set(_ask(session.connection,
                          "SELECT name FROM optimizer.rules WHERE kind = 'exploration' AND optional"))
    expected = set()
    for path in run.files("test/rules/**/*.test"):
        try:
            blocks = read_blocks(path)
            expected |= {rule for block in blocks for rule in block.expect}
            costed -= {block.expect[0] for block in blocks if block.kind == "contest"}
            with optimizer_session(cluster) as session:
                _run_file(run, session, path, blocks, rules)
        except Failure as failure:
            run.record(place(path), str(failure))
    if not run.wanted:
        untested = ", ".join(sorted(rules - expected))
        run.record("every rule has a test", untested and f"no expect= names: {untested}")
        run.record("every costed rule has a contest", ", ".join(sorted(costed)))


def _run_file(run: Run, session: Session, path: Path, blocks: list[Block], rules: set[str]) -> None:
    new_trees = []
    for block in blocks:
        problems = []
        try:
            if block.kind == "schema":
                _run_schema(session, block)
                continue
            if block.kind == "contest":
                problems += _check_contest(session.connection, block)
            else:
                problems += _check_rows(session.connection, block) + _check_rules(session.connection, block, rules)
            if block.tree is not None and (tree := _tree(session.connection, block)) != block.tree:
                if run.accept:
                    new_trees.append((block, tree))
                else:
                    problems += difflib.unified_diff(block.tree.splitlines(), tree.splitlines(), "expected", "actual",
                                                     n=100, lineterm="")
        except Crash as crash:
            problems.append(session.recover(crash))
        except SqlError as error:
            problems.append(str(error))
        run.record(place(path, block.line), "\n".join([block.sql, *problems]) if problems else "")
        if block.kind == "schema":
            break
    if new_trees:
        replace_trees(path, new_trees)
        print(f"accepted {len(new_trees)} new trees in {place(path)}")


def _run_schema(session: Session, block: Block) -> None:
    for _, sql in statements.split(block.sql):
        if (result := session.prepare(sql)).sqlstate:
            raise SqlError(f"{result.outcome}\nin: {sql}\nThe rest of this file was not run.")


def _check_rows(connection: Connection, block: Block) -> list[str]:
    stock = run_and_undo(connection, block.sql, STOCK)
    if is_malformed(stock):
        raise SqlError(stock.outcome)
    difference = first_difference(connection, block.sql, stock, USUAL_AND_CHAOTIC, ties_may_swap=True)
    return [difference] if difference else []


def _check_rules(connection: Connection, block: Block, rules: set[str]) -> list[str]:
    if not block.expect and not block.expect_not:
        return []
    fired = set(_ask(connection, f"SELECT rule FROM optimizer.trace({literal(block.sql)})"))
    problems = [f"there is no rule {rule}" for rule in block.expect + block.expect_not if rule not in rules]
    problems += [f"{rule} did not fire" for rule in block.expect if rule in rules - fired]
    problems += [f"{rule} fired" for rule in block.expect_not if rule in fired]
    return problems and problems + [f"fired: {', '.join(sorted(fired))}"]


def _check_contest(connection: Connection, block: Block) -> list[str]:
    problems = []
    for outcome, data in block.data.items():
        connection.run("BEGIN")
        try:
            connection.run(data)
            winners = _ask(connection, f"SELECT rule FROM optimizer.trace({literal(block.sql)}) WHERE in_plan")
            if (block.expect[0] in winners) != (outcome == "wins"):
                problems += [f"not true: {block.expect[0]} {outcome} after {data}", _tree(connection, block)]
            stock = run_and_undo(connection, block.sql, STOCK)
            problems += filter(None, [first_difference(connection, block.sql, stock, {outcome: OURS}, False)])
        finally:
            connection.run("ROLLBACK")
    return problems


def _tree(connection: Connection, block: Block) -> str:
    (text,) = _ask(connection, f"SELECT {_TREE_FUNCTIONS[block.kind]}({literal(block.sql)})")
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())


def _ask(connection: Connection, sql: str) -> list[str]:
    """The runner's own questions may fall back."""
    result = run_and_undo(connection, sql, {"optimizer.on_fallback": "silent"})
    if result.sqlstate:
        raise SqlError(f"{result.outcome}\nin: {sql}")
    return result.first_column
