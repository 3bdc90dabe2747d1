"""A query with its schema and settings, and the rounds of them that a seed gives."""

from collections.abc import Iterator
import re
from dataclasses import dataclass
from enum import Enum, auto

from test.differential import BATCH_RULES, FREE_PARALLELISM
from test.fuzz.applications import ApplicationQueries
from test.fuzz.dice import Dice
from test.fuzz.effects import Effects
from test.fuzz.functions import FunctionStatements
from test.fuzz.hidden import HiddenConditions
from test.fuzz.history import old_snapshot
from test.fuzz.idioms import Idioms
from test.fuzz.model import Relation, Type, typed
from test.fuzz.partitions import PartitionKeyQueries
from test.fuzz.queries import Queries
from test.fuzz.ranges import RangeJoins
from test.fuzz.schema import Schema, random_schema
from test.fuzz.summaries import Summary
from test.fuzz.syntax import Node
from test.fuzz.tuned import RareShapes, Walks
from test.fuzz.write_schema import random_writable_schema
from test.fuzz.write_statements import WriteStatements
from tools.command import ROOT
from tools.connection import Settings

QUERIES_PER_ROUND = 250
ROLE = "pg_read_all_data"  # Row security does not bind the superuser.

_PARAMETERS = ["2", "NULL"]
COSTED_RULES = re.findall(r"`(\w+)` \| (?:exploration|implementation)", (ROOT / "docs" / "rules.md").read_text())
_PARTITIONWISE_RULES = ["PartitionwiseJoin", "PartitionwiseAggregate", "PartitionwisePartialAggregate"]
_METHODS = ["hashjoin", "mergejoin", "nestloop", "hashagg", "sort", "seqscan", "indexscan", "bitmapscan", "material",
            "memoize", "incremental_sort"]


class Caller(Enum):
    PLAIN = auto()
    GENERIC_PLAN = auto()
    CURSOR = auto()


@dataclass
class Trial:
    setup: list[str]
    query: Node
    settings: Settings  # This and the caller are for our planner alone.
    caller: Caller
    is_watched: bool = False  # It aims at something rare, so the report always looks at what it reached.
    aftermath: str = ""  # For a write or a row lock: the query that shows what it did.

    def as_called(self, sql: str) -> str:
        if self.caller is Caller.GENERIC_PLAN:
            for number, value in enumerate(_PARAMETERS, 1):
                sql = sql.replace(typed(value, Type.INTEGER), f"${number}")
            return (f"DEALLOCATE ALL; SET plan_cache_mode = force_generic_plan; PREPARE trial (int, int) AS {sql};"
                    f" EXECUTE trial ({', '.join(_PARAMETERS)})")
        if self.caller is Caller.CURSOR:
            return (f"DECLARE trial SCROLL CURSOR FOR {sql}; MOVE 3 IN trial; MOVE BACKWARD 2 IN trial;"
                    " MOVE BACKWARD ALL IN trial; FETCH ALL FROM trial")
        return sql


def round_of_trials(seed: int, number: int, batches_percent: int) -> Iterator[Trial]:
    """They share one schema."""
    dice = Dice(f"{seed}/{number}")
    schema = random_schema(dice)
    tables = list(schema.relations)
    history = old_snapshot(dice, schema) if dice.chance(15) else []
    _add_views(dice, schema)
    queries = Queries(dice, schema.relations)
    summaries = [Summary(dice, tables, queries.expressions) for _ in range(dice.between(0, 3))]
    schema.statements += [summary.statement(f"m{position}") for position, summary in enumerate(summaries)]
    hidden = HiddenConditions(dice, schema)
    functions = FunctionStatements(dice, tables, queries.expressions)
    schema.statements += [functions.definition(), *history]
    idioms, effects = Idioms(dice, tables, queries.expressions), Effects(dice, tables, queries)
    by_partition_key = PartitionKeyQueries(dice, schema.partition_keys, queries.expressions)
    walks, rare = Walks(dice, tables, queries.expressions), RareShapes(dice, tables, queries.expressions)
    application = ApplicationQueries(dice, tables, queries.expressions)
    ranges = RangeJoins(dice, tables, queries.expressions)
    for _ in range(QUERIES_PER_ROUND):
        caller = dice.weighted((86, Caller.PLAIN), (7, Caller.GENERIC_PLAN), (7, Caller.CURSOR))
        make_query = dice.weighted((80, queries.statement), (12, idioms.query), (5, effects.query),
                                   (8, walks.query), (12, rare.query), (12, application.query), (12, hidden.query),
                                   (8, ranges.query), (1, functions.query),
                                   *((4, each.query) for each in summaries),
                                   *((5, by_partition_key.query) for _ in schema.partition_keys))
        query, settings = make_query(), _settings(dice, bool(schema.partition_keys))
        if make_query == walks.query:
            settings |= _adaptive_costs(dice, [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 100])
        elif make_query == rare.query and dice.chance(30):
            settings |= {"enable_hashjoin": "off", "enable_nestloop": "off", "enable_hashagg": "off"}
        elif make_query == hidden.query:
            settings |= hidden.settings()
        elif make_query == application.query:
            caller = dice.pick([caller, Caller.GENERIC_PLAN])
            if dice.chance(50):
                settings["optimizer.force_rules"] = ",".join(application.FORCED)
        elif make_query == ranges.query:
            settings |= ranges.settings()
        elif make_query == functions.query:
            settings |= functions.settings()
        if dice.chance(batches_percent):
            settings = _with_batches(settings)
        yield Trial(schema.statements, query, settings, caller,
                    is_watched=make_query in (walks.query, rare.query, application.query, hidden.query, ranges.query))


def round_of_writes(seed: int, number: int, batches_percent: int, version: int) -> Iterator[Trial]:
    """Writes and row locks, in the syntax of that major version. They share one schema."""
    dice = Dice(f"{seed}/{number}/writes")
    schema, targets = random_writable_schema(dice, version)
    _add_views(dice, schema)
    schema.statements.append(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {ROLE}")
    writes = WriteStatements(dice, Queries(dice, schema.relations), targets, version)
    for _ in range(QUERIES_PER_ROUND):
        query, aftermath = writes.statement()
        settings = _settings(dice, bool(schema.partition_keys)) | {"optimizer.on_fallback": "strict"}
        if dice.chance(batches_percent):
            settings = _with_batches(settings)
        caller = dice.weighted((90, Caller.PLAIN), (10, Caller.GENERIC_PLAN))
        yield Trial(schema.statements, query, settings, caller, aftermath=aftermath)


def _with_batches(settings: dict[str, str]) -> dict[str, str]:
    forced = [*BATCH_RULES, *filter(None, [settings.get("optimizer.force_rules")])]
    return settings | {"optimizer.force_rules": ",".join(forced)}


def _add_views(dice: Dice, schema: Schema) -> None:
    queries = Queries(dice, list(schema.relations))
    for name in ["v0", "v1"][:dice.between(0, 2)]:
        view = queries.view()
        options = "security_invoker" + ", security_barrier" * dice.chance(40)  # No policy binds their owner.
        schema.statements.append(f"CREATE VIEW {name} WITH ({options}) AS {view.sql}")
        schema.relations.append(Relation(name, view.fields))


def _adaptive_costs(dice: Dice, walk_budgets: list[float]) -> dict[str, str]:
    """The tables are too small for a second plan to pay, so make it free, and vary where the plans switch."""
    adaptive = {"planning_cost": 0, "passing_tuples": 0, "least_gain": 0.001,
                "walk_budget": dice.pick(walk_budgets), "loop_preference": dice.pick([0.01, 1, 100])}
    adaptive["least_trial_budget"] = adaptive["most_trial_budget"] = adaptive["walk_budget"]
    if dice.chance(50):
        adaptive["walk_row_tuples"] = dice.pick([30, 300, 3000])  # A few rows then use up a budget.
    return {"optimizer.cost_parameters": ",".join(f"adaptive.{name}={value}" for name, value in adaptive.items())}


def _settings(dice: Dice, has_partitions: bool) -> dict[str, str]:
    settings = {}
    if dice.chance(70):
        settings["optimizer.chaos_seed"] = str(dice.between(1, 9999))
    if dice.chance(50):
        settings["optimizer.trust_foreign_keys"] = "on"
    if dice.chance(25):
        settings |= {f"enable_{method}": "off" for method in dice.some(_METHODS, 1, 3)}
    if dice.chance(10):
        settings["work_mem"] = "64kB"
    if dice.chance(15):
        limits = ["exhaustive", "dp", "greedy", "reorder"][:dice.between(1, 4)]
        settings |= {f"optimizer.join_{limit}_limit": "2" for limit in limits}
    if dice.chance(15):
        (free,) = FREE_PARALLELISM.values()
        # Starting workers takes longer than all the rest, so most parallel plans run in the leader alone.
        settings |= {**free, "max_parallel_workers": "2" if dice.chance(20) else "0",
                     "parallel_leader_participation": dice.pick(["on", "off"])}
    if dice.chance(20):
        settings["optimizer.force_rules"] = ",".join(dice.some(COSTED_RULES, 1, 8))
    if dice.chance(40):
        settings |= _adaptive_costs(dice, [0.1, 1, 100])
    if has_partitions and dice.chance(60):
        settings |= {f"enable_partitionwise_{kind}": "on" for kind in dice.some(["join", "aggregate"], 1, 2)}
        if dice.chance(50):
            settings["optimizer.force_rules"] = ",".join(dice.some(_PARTITIONWISE_RULES, 1, 3))
    return settings
