"""What developers write by hand: reports, windows, CTEs, views, set operations and joins that are not on a key."""

from test.fuzz.syntax import Node, Sql, listing, sql
from test.losses.conditions import Conditions, condition
from test.losses.model import Kind
from test.losses.schema import WORDS
from test.losses.scope import Scope, Select, Source, value


class Reports:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._dice = scope.dice
        self._where = Conditions(scope)

    def grouped(self) -> Node:
        dice, scope = self._dice, self._scope
        source = scope.any_source(with_parents=True)
        select = self._restricted(source)
        sources = [source]
        while len(sources) < 4 and sources[-1].table.parents and dice.chance(55):
            link = scope.parent(sources[-1])
            select.joins.append(f"{dice.pick(['JOIN', 'JOIN', 'LEFT JOIN'])} {link.source} ON {link.equality}")
            select.conditions += self._where.some(link.source, 0, 1, depth=2)
            sources.append(link.source)
        select.groups = [self._group_key(dice.pick(sources)) for _ in range(dice.between(1, 2))]
        select.outputs = [*select.groups, *(self._aggregate(source) for _ in range(dice.between(1, 3)))]
        select.order = [f"{len(select.outputs)} DESC", *select.groups]
        select.limit = scope.limit()
        return select.node()

    def extreme(self) -> Node:
        source = self._scope.any_source()
        column = source[self._dice.pick(["id", *source.table.having(Kind.created_at, Kind.external_id, Kind.due_on)])]
        tenant = self._where.of_tenant(source) if self._dice.chance(50) else []
        return Select(str(source), [f"{name}({column})" for name in self._dice.some(["min", "max"], 1, 2)],
                      tenant + self._where.some(source, 0, 1)).node()

    def window(self) -> Node:
        dice = self._dice
        source = self._scope.any_source(with_parents=True)
        function = dice.pick(["row_number()", "rank()", "dense_rank()", "count(*)", f"count({source['id']})",
                              f"sum({source['quantity']})"])
        order = ", ".join(source[key] for key in (*dice.some(source.table.having(Kind.created_at), 0, 1), "id"))
        is_partitioned = dice.chance(50)
        partition = f"PARTITION BY {source[source.table.parents[0].reference]} " * is_partitioned
        inner = self._restricted(source) if is_partitioned else Select(str(source))
        inner.outputs = [source["id"], f"{function} OVER ({partition}ORDER BY {order}) AS place"]
        return Select(sql("({}) ranked", inner.node()), ["id", "place"],
                      [condition("place <= {}", value(dice.pick([1, 3, 10])))], order=["id"],
                      limit=self._scope.limit() if is_partitioned else "").node()

    def derived(self) -> Node:
        """A subquery or CTE with a row for each parent, which its reader filters or joins."""
        dice, scope = self._dice, self._scope
        parent = scope.any_source(with_children=True)
        link = scope.child(parent)
        child = link.source
        is_costly = dice.chance(25)
        inner = Select(str(child), conditions=self._where.some(child, 0, 1, depth=2))
        if dice.chance(75):
            figure, inner.groups = self._aggregate(child), [link.column]
        else:
            figure, inner.distinct = child["id"], f"DISTINCT ON ({link.column})"
            inner.order = [link.column, f"{child['id']} DESC"]
        inner.outputs = [f"{link.column} AS key", f"score({figure}) AS figure" if is_costly else f"{figure} AS figure"]
        if is_costly:  # Few groups, which are joined back to their many rows.
            inner.conditions.append(condition("{} <= {}", link.column, value(dice.pick([5, 20]))))
        as_cte = dice.chance(40)
        relation: Sql = "totals" if as_cte else sql("({}) totals", inner.node())
        if is_costly:
            again = scope.source(child.table.original or child.table)
            select = Select(relation, ["sum(figure)"], joins=[f"JOIN {again} ON {again[parent.table.reference]} = key"])
        elif dice.chance(30):
            select = Select(relation, ["key", "figure"], [condition("key = {}", value(parent.number("id")))])
        else:
            select = self._restricted(parent)
            select.outputs, select.order, select.limit = [parent["id"], "figure"], [parent["id"]], scope.limit()
            select.joins.append(sql(f"{dice.pick(['JOIN', 'LEFT JOIN'])} {{}} ON key = {parent['id']}", relation))
            if as_cte and dice.chance(30):
                select.conditions.append("figure >= (SELECT avg(figure) FROM totals)")
        return sql("WITH totals AS ({}) {}", inner.node(), select.node(), role="query") if as_cte else select.node()

    def dashboard(self) -> Node:
        """Many small CTEs, each read once or twice."""
        definitions: list[Sql] = []
        figures: list[Sql] = []
        source = self._scope.any_source(with_parents=True)
        for number in range(self._dice.pick([2, 4, 8, 24])):
            source = Source(source.table, source.alias, self._scope.sample(source.table))
            part = Select(str(source), [f"{source['quantity']} AS key", "count(*) AS n"], [self._where.by_key(source)],
                          groups=["1"])
            definitions.append(sql(f"part{number} AS ({{}})", part.node()))
            figures += [f"(SELECT {figure} FROM part{number})"
                        for figure in self._dice.some(["sum(n)", "max(key)"], 1, 2)]
        return sql("WITH {} SELECT {}", listing(definitions), listing(figures))

    def stacked_view(self) -> Node:
        scope = self._scope
        view, main = self._dice.pick(scope.schema.stacked_views), scope.source(scope.schema.main)
        return Select(view, ["id", "total"], [condition("id = {}", value(main.number("id")))]).node()

    def calendar(self) -> Node:
        dice = self._dice
        source = self._scope.any_source(column="created_at")
        time, first = source["created_at"], (source.row["created_at"] or "")[:10]
        days = sql(f"generate_series({{}}::date, {{}}::date + {dice.pick([6, 30, 120])}, interval '1 day') day",
                   value(first), value(first))
        match = dice.pick([f"{time}::date = day", f"date_trunc('day', {time}) = day::date", f"{time}::date = day::date",
                           f"{time} >= day AND {time} < day + interval '1 day'"])
        on = listing([match, *self._where.of_tenant(source)], " AND ")
        if dice.chance(25):
            return Select(days, ["day"], [sql(f"NOT EXISTS (SELECT FROM {source} WHERE {{}})", on)]).node()
        return Select(days, ["day", f"count({source['id']})"], joins=[sql(f"LEFT JOIN {source} ON {{}}", on)],
                      groups=["day"], order=["day"]).node()

    def full_join(self) -> Node:
        scope = self._scope
        one, other = scope.source(scope.schema.main), scope.source(scope.schema.extension)
        outputs: list[Sql] = [one["quantity"], other["quantity"]]
        if self._dice.chance(60):
            return Select(f"{one} FULL JOIN {other} USING (id)", ["id", *outputs],
                          [condition("id = {}", value(one.number("id")))]).node()
        return Select(f"{one} FULL JOIN {other} ON {one['id']} = {other['id']}", outputs,
                      [self._where.few_rows(self._dice.pick([one, other]))]).node()

    def function_in_from(self) -> Node:
        """Arguments that are named once, in FROM."""
        dice, scope = self._dice, self._scope
        source = scope.source(scope.schema.main) if dice.chance(60) else scope.any_source(column="created_at")
        ids = "{" + ",".join(scope.sample(source.table)["id"] or "0" for _ in range(10)) + "}"
        moment = value(source.row["created_at"] or "")
        choices = [(sql("unnest({}::bigint[]) arg", value(ids)), f"{source['id']} = arg"),
                   (sql("abs({}::bigint) arg", value(source.number("id"))), f"{source['id']} = arg"),
                   (sql("(VALUES ({}::timestamptz)) given (arg)", moment), f"{source['created_at']} >= arg"),
                   (sql("make_date({}, 3, 1) arg", value(2026)), f"{source['created_at']} BETWEEN arg AND arg + 2")]
        if Kind.words in source.table.kinds:
            term = dice.pick([dice.pick(WORDS), *[f"w{dice.between(0, 4999)}"] * 3])
            choices += [(sql("to_tsquery('simple', {}) arg", value(term)), f"{source['words']} @@ arg")] * 3
        function, match = dice.pick(choices)
        return Select(sql(f"{source}, {{}}", function), scope.columns(source), [match, *self._where.of_tenant(source)],
                      order=[source["id"]], limit=scope.limit()).node()

    def set_operation(self) -> Node:
        dice, scope = self._dice, self._scope
        operator = dice.weighted((6, "UNION ALL"), (2, "UNION"), (1, "EXCEPT"), (1, "INTERSECT"))
        sources = [scope.any_source(column="created_at") for _ in range(dice.between(2, 3))]
        if dice.chance(30):
            table = dice.pick(scope.schema.stand_ins)
            sources[0] = Source(table, scope.alias(table.name), scope.sample(table))
        arms = [Select(str(source), [source["id"], source["created_at"]], self._where.of_tenant(source)
                       if operator == "UNION ALL" else [self._where.few_rows(source)]).node() for source in sources]
        order: list[Sql] = ["id", "created_at"] if dice.chance(50) else ["created_at DESC", "id DESC"]
        return Select(sql("({}) feed", listing(arms, f" {operator} ")), ["id", "created_at"], order=order,
                      limit=scope.limit()).node()

    def matching(self) -> Node:
        """A few rows, matched with another table by something other than a foreign key."""
        dice, scope = self._dice, self._scope
        few, many = scope.any_source(column="external_id"), scope.source(scope.schema.main)
        ours, theirs = few["external_id"], many["external_id"]
        select = Select(str(few), ["count(*)"], [self._where.few_rows(few)])
        match: Sql = dice.pick([
            f"{many['id']} = {few['id']} + 1", f"{theirs} = {ours} OR ({theirs} IS NULL AND {ours} IS NULL)",
            f"{many['id']} = {ours} OR {theirs} = {few['id']}", f"lower({many['code']}) = lower({few['code']})",
            f"{many['id']} BETWEEN {few['id']} AND {few['id']} + 3", f"{many['id']} = coalesce({ours}, {few['id']})"])
        if dice.chance(20):
            match = listing([self._where.costly(few, many), f"({few['id']} + {many['id']}) % 50 = 0"], " AND ")
            select.conditions.append(self._where.few_rows(many))
        link = scope.parent(many)
        joined = f"({many} JOIN {link.source} ON {link.equality})" if dice.chance(50) else str(many)
        if dice.chance(25) and len(select.conditions) == 1:
            select.conditions.append(condition(f"{'NOT ' * dice.chance(50)}EXISTS (SELECT FROM {joined} WHERE {{}})",
                                               match))
        else:
            select.joins.append(sql(f"{dice.pick(['JOIN', 'JOIN', 'LEFT JOIN'])} {joined} ON {{}}", match))
        return select.node()

    def random_rows(self) -> Node:
        """Its answer does not depend on which rows it draws."""
        source = self._scope.any_source()
        draw = f"(random() * {source.table.rows})::bigint"
        drawn = self._dice.pick([f"IN (SELECT {draw} FROM generate_series(1, 10))", f"= (SELECT {draw})",
                                 f"= ANY (ARRAY(SELECT {draw} FROM generate_series(1, 10)))"])
        return Select(str(source), ["count(*) <= 10"], [f"{source['id']} {drawn}"]).node()

    def whole_table(self) -> Node:
        """A figure for each row of a table that is small, whatever its statistics say."""
        scope = self._scope
        source = scope.source(scope.schema.tables[-1])
        link = scope.parent(source)
        sibling = scope.child(link.source).source
        figure = Select(str(sibling), [self._aggregate(sibling)],
                        [f"{sibling[link.source.table.reference]} = {link.other_column}"])
        return Select(str(source), [source["id"], sql("({})", figure.node())],
                      self._where.some(source, 0, 1, depth=2)).node()

    def _restricted(self, source: Source) -> Select:
        where = self._where
        is_narrow = not self._scope.schema.is_multi_tenant or self._dice.chance(30)
        return Select(str(source), conditions=[*where.of_tenant(source), *where.some(source, 0, 1),
                                               self._dice.pick([where.few_rows, where.plain])(source)
                                               if is_narrow else where.plain(source)])

    def _group_key(self, source: Source) -> str:
        table = source.table
        return self._dice.pick([*(source[column] for column in table.having(Kind.status, Kind.active, Kind.title)),
                                *(source[parent.reference] for parent in table.parents),
                                *(f"date_trunc('month', {source[time]})" for time in table.having(Kind.created_at))])

    def _aggregate(self, source: Source) -> str:
        number = source[self._dice.pick(source.table.having(Kind.quantity, Kind.amount) or ["id"])]
        return self._dice.pick(["count(*)", f"sum({number})", f"max({number})", f"count(DISTINCT {number})",
                                f"count(*) FILTER (WHERE {number} > 10)"])
