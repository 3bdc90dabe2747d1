"""Whole statements that write or lock: alone, or with CTEs that do."""

import re
from collections.abc import Sequence
from dataclasses import replace

from test.fuzz.dice import Dice
from test.fuzz.locks import Locks
from test.fuzz.model import Relation, Scope, canonical, columns_of
from test.fuzz.queries import Queries
from test.fuzz.syntax import Node, Sql, listing, optional, sql
from test.fuzz.targets import Form, Target, contents_query, locks_query
from test.fuzz.write_inputs import Inputs
from test.fuzz.writes import Write, Writes

_LOCK = re.compile(r" FOR (UPDATE|NO KEY UPDATE|SHARE|KEY SHARE)")


class WriteStatements:
    def __init__(self, dice: Dice, queries: Queries, targets: Sequence[Target], version: int) -> None:
        self._dice = dice
        self._queries = queries
        self._targets = targets
        self._version = version
        self._locks = Locks(dice, queries, targets)
        self._writes = Writes(dice, queries, Inputs(dice, queries, self._locks, targets), targets, version)
        self._ctes: list[Sql] = []  # This and the next are of the statement in hand.
        self._written: list[Target] = []

    def statement(self) -> tuple[Node, str]:
        """With the query that shows what it did."""
        dice = self._dice
        while True:
            self._ctes, self._written = [], []
            scope = self._queries.start(dice.weighted((15, 0), (65, 1), (20, 2)))
            if dice.chance(15):
                scope = self._with_query(scope)
            body, locks = dice.weighted((68, self._write), (14, self._modifying_ctes), (11, self._locks.outermost),
                                        (7, self._inner_lock))(scope)
            statement = sql("{}{}", optional("WITH {} ", listing(self._ctes)) if self._ctes else "", body)
            text = str(statement)
            has_lock = bool(_LOCK.search(text))
            if not (has_lock and "WITH TIES" in text):  # The stock planner gets those.
                return statement, locks or self._contents_query(text, has_lock)

    def _contents_query(self, statement: str, has_lock: bool) -> str:
        tables = [each.table for each in self._written]
        # After MERGE has put a row in a partition, the server shows that row in place of the next ones that it updates.
        mixes_rows = "THEN INSERT" in statement and any(table.partition_key for table in tables)
        return contents_query(tables, shows_locks=not has_lock, ignored_trigger="after_update" * mixes_rows)

    def _define(self, scope: Scope, relation: Relation, body: Sql, hint: str = "") -> Scope:
        self._ctes.append(sql(f"{relation.name} AS {{}}({{}})", optional(hint), body))
        return replace(scope, ctes=[*scope.ctes, relation]) if relation.fields else scope

    def _with_query(self, scope: Scope) -> Scope:
        query = self._queries.derived(scope.nested())
        hint = self._dice.weighted((60, ""), (25, "MATERIALIZED "), (15, "NOT MATERIALIZED "))
        return self._define(scope, Relation(self._queries.sources.new_name("w"), query.fields), query.sql, hint)

    def _inner_lock(self, scope: Scope) -> tuple[Sql, str]:
        if self._dice.chance(70):
            return self._locks.around_subquery(scope), locks_query([])
        query, name = self._locks.derived(scope.nested()), self._queries.sources.new_name("w")
        return self._reader(self._define(scope, Relation(name, query.fields), query.sql)), locks_query([])

    def _write(self, scope: Scope) -> tuple[Sql, str]:
        write = self._any_write(scope, may_merge=True)
        return sql("{}{}", write.sql, self._writes.returning(scope, write)[0] if self._dice.chance(60) else ""), ""

    def _modifying_ctes(self, scope: Scope) -> tuple[Sql, str]:
        dice, sources = self._dice, self._queries.sources
        for _ in range(dice.pick([1, 1, 2])):
            write = self._any_write(scope, may_merge=self._version >= 17)
            returning, fields = self._writes.returning(scope, write) if dice.chance(90) else ("", [])
            scope = self._define(scope, Relation(sources.new_name("w"), fields), sql("{}{}", write.sql, returning))
            sources.tables_left = 3
        return self._write(scope) if dice.chance(35) else (self._reader(scope), "")

    def _any_write(self, scope: Scope, may_merge: bool) -> Write:
        """Which of two writes to a row wins is not defined, so a table that one may reach gets no other but INSERT."""
        dice, writes = self._dice, self._writes
        reached = {table for target in self._written for table in target.table.reach}
        free = [target for target in self._targets if reached.isdisjoint(target.table.reach)]
        if self._written and (not free or dice.chance(20)):
            return writes.insert(scope, self._written[-1])
        target = dice.weighted(*((3 if each.form is Form.TABLE else 2, each) for each in free))
        make = dice.weighted((36, writes.update), (22, writes.delete), (20 * may_merge, writes.merge),
                             (8, writes.insert), (14, writes.upsert))
        write = make(scope, target)
        self._written.append(target)
        self._ctes += write.ctes
        return write

    def _reader(self, scope: Scope) -> Sql:
        """A query that reads the last CTE whole, twice, in part or perhaps not at all."""
        dice, expressions = self._dice, self._queries.expressions
        form = dice.pick(["whole", "twice", "in part", "never", "any", "any"]) if scope.ctes else "any"
        if form == "any":
            query = self._queries.derived(scope)
            outputs = [canonical(f"result.{each.name}", each.type) for each in query.fields]
            return sql("SELECT {} FROM ({}) result", listing(outputs), query.sql)
        name, fields = scope.ctes[-1].name, scope.ctes[-1].fields
        columns, first = listing([canonical(f"one.{each.name}", each.type) for each in fields]), fields[0].name
        if form == "twice":
            return sql(f"SELECT {{}} FROM {name} one {dice.pick(['JOIN', 'LEFT JOIN'])} {name} other"
                       f" ON other.{first} = one.{first}", columns)
        if form == "in part":
            return dice.pick([f"SELECT count(*) FROM (SELECT FROM {name}{self._locks.cut()}) part",
                              f"SELECT {first} FROM {name} ORDER BY 1{self._locks.cut()}",
                              f"SELECT 1 FROM {name} LIMIT 1", f"SELECT EXISTS (SELECT FROM {name})"])
        if form == "never":
            return dice.pick(["SELECT 1", f"SELECT {first} FROM {name} LIMIT 0", f"SELECT 1 FROM {name} WHERE false"])
        kept = expressions.condition(scope.seeing(columns_of("one", fields)), 1)
        return sql(f"SELECT {{}} FROM {name} one{{}}", columns, optional(" WHERE {}", kept) if dice.chance(40) else "")
