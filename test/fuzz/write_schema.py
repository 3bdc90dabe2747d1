"""Random tables to write to: those that queries read, with generated columns, triggers, policies and views."""

import re
from functools import partial

from test.fuzz.dice import Dice
from test.fuzz.model import Field, Relation, Type, columns_of
from test.fuzz.queries import Queries
from test.fuzz.schema import Schema, TableBuilder, random_schema
from test.fuzz.summaries import Summary
from test.fuzz.targets import FIRED, GENERATED, SERIAL, Form, Queue, Table, Target

_SPARE = ["k", "m"]  # Integers that no constraint binds.
_CASCADE = " ON DELETE CASCADE"
_QUEUES = [Queue(Field("a", Type.INTEGER), ["b DESC", "id"]), Queue(Field("r", Type.INTEGER), ["a", "id"], "p"),
           Queue(Field("k", Type.INTEGER), ["m", SERIAL]), Queue(Field("k", Type.INTEGER), ["id DESC"]),
           Queue(Field("s", Type.TEXT), ["a NULLS FIRST", SERIAL], "m IS NOT NULL")]
_EVERY_WRITE = "INSERT OR UPDATE OR DELETE"
_TRANSITIONS = {"INSERT": "NEW TABLE AS changed", "DELETE": "OLD TABLE AS changed",
                "UPDATE": "NEW TABLE AS changed OLD TABLE AS former"}


def _logged(row: str) -> str:
    return f"({', '.join(f'{row}.{name}' for name in (SERIAL, 'id', 'a', 'b', *_SPARE))})"


def _trigger_function(name: str, body: str) -> str:
    return f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $body$BEGIN {body}; END$body$"


_LOG = f"INSERT INTO {FIRED} SELECT concat_ws(' ', TG_NAME, TG_TABLE_NAME, TG_OP"
_PRELUDE = [
    f"CREATE TABLE {FIRED} (entry text)",
    # Whether it skips an old row depends on that row alone, and so not on which of several matches comes first.
    _trigger_function("log_row", f"""{_LOG}, {_logged('OLD')}, {_logged('NEW')});
      IF TG_ARGV[0] = 'skip' AND coalesce(OLD.{SERIAL}, NEW.k) % 4 = 1 THEN RETURN NULL; END IF;
      IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
      IF TG_ARGV[0] = 'change' THEN NEW.m = coalesce(NEW.m, 0) + 1; END IF;
      RETURN NEW"""),
    _trigger_function("log_statement", f"{_LOG}); RETURN NULL"),
    _trigger_function("log_transition", f"""{_LOG}, {_logged('changed')}) FROM changed;
      IF TG_OP = 'UPDATE' THEN {_LOG}, 'from', {_logged('former')}) FROM former; END IF;
      RETURN NULL"""),
]


def random_writable_schema(dice: Dice, version: int) -> tuple[Schema, list[Target]]:
    # One kind for all foreign keys, since the order of the rows would decide between a cascade and a refusal.
    action = dice.weighted((65, _CASCADE), (25, " DEFERRABLE INITIALLY DEFERRED"), (10, ""))
    tables: list[Table] = []
    schema = random_schema(dice, partial(_WritableTableBuilder, tables, version, action))
    schema.statements += _PRELUDE
    queries = Queries(dice, list(schema.relations))
    targets = []
    for position, table in enumerate(tables):
        targets.append(Target(table.relation, table,
                              Form.TABLE if table.relation.name == table.name else Form.BARRIER_VIEW))
        if dice.chance(50):
            schema.statements += _triggers(dice, table.name)
        if dice.chance(20):
            schema.statements += _policies(dice, table, tables[:position])
        if dice.chance(30):
            targets.append(_checked_view(dice, schema, queries, targets[-1]))
        if dice.chance(15):
            targets.append(_trigger_view(dice, schema, table, dice.pick(tables)))
    if action != _CASCADE and dice.chance(50):  # Or what it reads would depend on which cascades have run.
        _add_summary(dice, schema, queries, dice.pick(tables))
    return schema, targets


class _WritableTableBuilder(TableBuilder):
    def __init__(self, tables: list[Table], version: int, foreign_key_options: str,
                 dice: Dice, schema: Schema, name: str, method: str) -> None:
        """Adds its table to `tables`."""
        super().__init__(dice, schema, name, method)
        self._tables = tables
        self._queue = dice.pick(_QUEUES)
        self._foreign_key_options = foreign_key_options
        storage = "VIRTUAL" if version >= 18 and dice.chance(30) else "STORED"
        self._further_columns = [
            f"{SERIAL} int DEFAULT nextval('serials')", f"{GENERATED} int GENERATED ALWAYS AS (a + k) {storage}",
            *(f"{spare} int DEFAULT nullif(abs(hashint8(nextval('draws'))) % 6, 5)" for spare in _SPARE)]
        self._relation.fields = [*self._relation.fields, *(Field(each, Type.INTEGER) for each in (*_SPARE, GENERATED))]

    def create(self) -> None:
        if not self._tables:
            self._run("CREATE SEQUENCE serials; CREATE SEQUENCE draws")
        super().create()
        self._alter(", ".join(f"ALTER {name} SET DEFAULT 0" for name in (SERIAL, *_SPARE)))
        partition_key = next((key for relation, key in self._schema.partition_keys if relation is self._relation), "")
        table = Table(self._name, self._relation, self._not_null, self._unique, self._partial_key,
                      set(re.findall(r"\b[a-z]\b(?!')", " ".join(self._checks))), partition_key,
                      self._layout == "inherited", self._queue)
        for key in self._relation.foreign_keys:
            parent = next(each for each in self._tables if each.name == key.parent)
            parent.referenced.update(key.parent_columns)
            parent.referrers.append(table)
        self._tables.append(table)

    def _row_count(self) -> int:
        return self._dice.weighted((1, 0), (99, self._dice.between(10, 16)))

    def _age(self) -> None:
        super()._age()
        self._alter("DROP padding")  # Or each write would add pages.

    def _add_checks(self) -> None:
        if self._dice.chance(50):  # Each takes rows away.
            super()._add_checks()

    def _add_indexes(self) -> None:
        super()._add_indexes()
        queue = self._queue
        self._run(f"CREATE INDEX ON {self._name} ({', '.join([queue.lane.name, *queue.order])})"
                  + (f" WHERE {queue.predicate}" if queue.predicate else ""))


def _triggers(dice: Dice, table: str) -> list[str]:
    row, statement = f"ON {table} FOR EACH ROW", f"ON {table} FOR EACH STATEMENT EXECUTE FUNCTION log_statement()"
    choices = [
        [f"before_row BEFORE {_EVERY_WRITE} {row} EXECUTE FUNCTION log_row({dice.pick(['skip', 'change', ''])})"],
        [f"after_row AFTER {_EVERY_WRITE} {row} EXECUTE FUNCTION log_row()"],
        [f"after_change AFTER UPDATE OF a, k {row} WHEN (OLD.k IS DISTINCT FROM NEW.k) EXECUTE FUNCTION log_row()"],
        [f"before_statement BEFORE {_EVERY_WRITE} {statement}", f"after_statement AFTER {_EVERY_WRITE} {statement}"],
        [f"after_{event.lower()} AFTER {event} ON {table} REFERENCING {names} EXECUTE FUNCTION log_transition()"
         for event, names in _TRANSITIONS.items()]]
    return [f"CREATE TRIGGER {trigger}" for choice in dice.some(choices, 1, 3) for trigger in choice]


def _policies(dice: Dice, table: Table, earlier: list[Table]) -> list[str]:
    """They read only earlier tables, so that none leads back to itself."""
    test = f"EXISTS (SELECT FROM {dice.pick(earlier).name} other WHERE other.k = {table.name}.m)" if earlier else "p"
    command = dice.pick(["ALL", "SELECT", "UPDATE", "UPDATE", "DELETE"])
    return [f"""DO $$BEGIN IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = '{table.name}'::regclass) THEN
                ALTER TABLE {table.name} ENABLE ROW LEVEL SECURITY; CREATE POLICY open ON {table.name} USING (true);
                END IF; END$$""",
            f"CREATE POLICY narrow ON {table.name} AS RESTRICTIVE FOR {command} USING ({SERIAL} % 5 <> 1 OR {test})"]


def _checked_view(dice: Dice, schema: Schema, queries: Queries, base: Target) -> Target:
    name, is_barrier = f"checked_{base.table.name}", dice.chance(30)
    condition = queries.expressions.condition(queries.start(dice.between(0, 1)).seeing(base.columns("base")), 1)
    schema.statements.append(
        f"CREATE VIEW {name} WITH (security_invoker{', security_barrier' * is_barrier}) AS"
        f" SELECT * FROM {base.relation.name} base WHERE {condition} OR base.{SERIAL} % 3 <> 1"
        f" WITH {dice.pick(['LOCAL', 'CASCADED'])} CHECK OPTION")
    relation = Relation(name, base.relation.fields, base.relation.keys, base.relation.foreign_keys)
    return Target(relation, base.table, Form.BARRIER_VIEW if is_barrier or base.form is not Form.TABLE else Form.VIEW)


def _trigger_view(dice: Dice, schema: Schema, table: Table, other: Table) -> Target:
    name, fields = f"instead_{table.name}", table.relation.fields
    join = f" {dice.pick(['JOIN', 'LEFT JOIN'])} {other.relation.name} y ON y.id = x.r" * dice.chance(60)
    schema.statements += [
        f"CREATE VIEW {name} WITH (security_invoker) AS SELECT x.{SERIAL},"
        f" {', '.join(str(column.sql) for column in columns_of('x', fields))} FROM {table.relation.name} x{join}",
        f"CREATE TRIGGER instead INSTEAD OF {_EVERY_WRITE} ON {name}"
        f" FOR EACH ROW EXECUTE FUNCTION log_row({dice.pick(['skip', 'change', ''])})"]
    return Target(Relation(name, fields), table, Form.TRIGGER_VIEW)


def _add_summary(dice: Dice, schema: Schema, queries: Queries, table: Table) -> None:
    """A materialized view, and a trigger with a query that it could answer if the write had not made it stale."""
    queries.start(0)
    summary = Summary(dice, [table.relation], queries.expressions)
    schema.statements += [
        _trigger_function("log_summary", f"{_LOG}, summary) FROM ({summary.query()}) summary; RETURN NULL"),
        f"CREATE TRIGGER summarise AFTER {_EVERY_WRITE} ON {table.name} EXECUTE FUNCTION log_summary()",
        summary.statement("m0")]
