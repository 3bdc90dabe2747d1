"""Generated queries give the stock planner's rows with generated views enabled, and use them in every known way."""

import os
from collections import Counter

from test.differential import FREE_PARALLELISM, first_difference, is_malformed, optimizer_session
from test.fuzz.dice import Dice
from test.run import Run
from test.views.blocks import make_query, make_view
from tools.cluster import Cluster
from tools.command import ROOT
from tools.connection import Connection, Crash, literal
from tools.planners import OURS, STOCK, chaos, run_and_undo

_ROUNDS = 60
_VIEWS_AT_ONCE = 2
_QUERIES_PER_VIEW = 10

_WAYS = {"one table", "several tables", "view delta", "filter", "equivalent column", "range", "expression",
         "further join", "inner join", "roll-up", "average", "distinct aggregate", "union"}


def run_suite(run: Run, cluster: Cluster) -> None:
    if not run.wants("test/views"):
        return
    seed = os.environ.get("SEED", "1")
    ways: Counter[str] = Counter()
    with optimizer_session(cluster) as session:
        session.connection.run((ROOT / "test" / "views" / "schema.sql").read_text())
        session.connection.run("SET optimizer.trust_foreign_keys = on")
        for number in range(_ROUNDS):
            try:
                problem = _run_round(session.connection, Dice(f"{seed} {number}"), ways)
            except Crash as crash:
                return run.record(f"generated views: seed {seed}, round {number}", session.recover(crash))
            run.record(f"generated views: seed {seed}, round {number}", problem)
    print("generated views: " + ", ".join(f"{way} {count}" for way, count in ways.most_common()))
    unused = ", ".join(sorted(_WAYS - set(ways)))
    run.record("generated views: every way is used", unused and f"no plan used: {unused}")


def _run_round(connection: Connection, dice: Dice, ways: Counter[str]) -> str:
    views = [make_view(dice) for _ in range(_VIEWS_AT_ONCE)]
    setup = "".join(f"CREATE MATERIALIZED VIEW v{i} AS {view.sql()};\nSELECT optimizer.enable_view('v{i}');\n"
                    for i, view in enumerate(views))
    connection.run(setup)
    queries = [make_query(dice, view) for view in views for _ in range(_QUERIES_PER_VIEW)]
    problems = [f"{sql}\n{problem}" for sql in queries if (problem := _check(connection, sql, dice, ways))]
    connection.run("DROP MATERIALIZED VIEW " + ", ".join(f"v{i}" for i in range(len(views))))
    return setup + problems[0] if problems else ""


def _check(connection: Connection, sql: str, dice: Dice, ways: Counter[str]) -> str:
    stock = run_and_undo(connection, sql, STOCK)
    if is_malformed(stock):
        return stock.outcome
    seed = dice.between(1, 1000)
    for variant in ({"optimizer on": OURS}, FREE_PARALLELISM if dice.chance(5) else {f"chaos {seed}": chaos(seed)}):
        if difference := first_difference(connection, sql, stock, variant, ties_may_swap=False):
            return difference
    ways.update(connection.run(f"SELECT unnest(rule_set || compensations) FROM optimizer.explain_views({literal(sql)})"
                               " WHERE used").first_column)
    return ""
