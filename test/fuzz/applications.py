"""The shapes of ORMs' pages and search forms, and of reads under a policy with a subquery."""

from test.fuzz.model import Type, typed
from test.fuzz.syntax import Node, sql
from test.fuzz.tuned import Shapes

# A generic plan has parameters in their place.
_GIVEN, _ABSENT = typed("2", Type.INTEGER), typed("NULL", Type.INTEGER)
# The first two columns of the indexes that a table may have.
_INDEXED_PAIRS = [("a", "b"), ("r", "a"), ("a", "id"), ("b", "a")]


class ApplicationQueries(Shapes):
    """Each page returns only what it sorts by, or what a key determines."""

    FORCED = ["LoopOverListedKeys", "MergeHeadsOfParents", "LimitBelowLeftJoin", "SearchByPolicyKeys",
              "ReduceRecursionStart"]

    def query(self) -> Node:
        return self._dice.pick([self._page_of_listed_keys, self._page_of_chosen_keys, self._page_with_details,
                                self._search_form, self._repeated_subquery, self._busy_parents, self._visible_rows,
                                self._filtered_recursion])()

    def _limit(self) -> str:
        return f"LIMIT {self._dice.between(1, 4)}{self._dice.pick(['', '', ' OFFSET 1', ' OFFSET 3'])}"

    def _page(self, key_test: str, pair: tuple[str, str]) -> Node:
        return sql(f"SELECT x.{pair[1]} FROM {self._table()} x WHERE {key_test}{{}}"
                   f" ORDER BY 1{self._dice.pick(['', ' DESC', ' NULLS FIRST'])} {self._limit()}",
                   self._perhaps_filtered("x"))

    def _page_of_listed_keys(self) -> Node:
        pair = self._dice.pick(_INDEXED_PAIRS)
        array = self._dice.pick(["'{{1,3,1,NULL}}'::int[]", "'{{{{0,2}},{{2,4}}}}'::bigint[]",
                                 f"ARRAY[{_GIVEN}, {_ABSENT}, 2, 3]",
                                 f"ARRAY(SELECT {self._column('y')} FROM {self._table()} y)"])
        return self._page(f"x.{pair[0]} = ANY ({array})", pair)

    def _page_of_chosen_keys(self) -> Node:
        pair = self._dice.pick(_INDEXED_PAIRS)
        keys = f"FROM {self._table()} y WHERE {self._column('y')} {self._bound()}"
        return self._page(self._dice.pick([f"x.{pair[0]} IN (SELECT {self._column('y')} {keys})",
                                           f"EXISTS (SELECT {keys} AND {self._column('y')} = x.{pair[0]})"]), pair)

    def _page_with_details(self) -> Node:
        dice = self._dice
        children = f"FROM {self._table()} y WHERE {self._column('y')} = x.id"
        detail = dice.pick([f"JOIN LATERAL (SELECT sum(y.a + 1) AS v {children}) d ON true",
                            f"LEFT JOIN LATERAL (SELECT max(y.b) AS v {children}) d ON d.v > 1",
                            f"LEFT JOIN LATERAL (SELECT 1 AS v {children}) d ON true",
                            f"LEFT JOIN (SELECT DISTINCT a AS v FROM {self._table()}) d ON d.v = x.id"])
        return sql(f"SELECT x.id, d.v FROM {self._table()} x {detail} WHERE true{{}} ORDER BY 1 {self._limit()}",
                   self._perhaps_filtered("x"))

    def _optional_filter(self, alias: str) -> str:
        value, column = self._dice.pick([_GIVEN, _ABSENT]), self._column(alias)
        return self._dice.pick([f"({value} IS NULL OR {column} = {value})", f"({value} = 2 OR {column} > 1)",
                                f"{column} = coalesce({value}, {column})",
                                f"coalesce({_ABSENT}, {value}, {column}) > 1",
                                f"NOT ({value} <> 2 OR {column} = 1)",
                                f"CASE WHEN {value} IS NOT NULL THEN {column} < {value} ELSE true END",
                                f"CASE {value} WHEN 1 THEN {column} = 1 WHEN 2 THEN {column} <> 1 END",
                                # An array's cast has a placeholder of the same kind as the CASE's operand.
                                f"({value} IS NULL OR CASE {value} WHEN (ARRAY[{column}]::text[])[1]::int"
                                " THEN true END)"])

    def _search_form(self) -> Node:
        join = f" {self._dice.pick(['', 'LEFT '])}JOIN {self._table()} y ON y.id = x.r AND {self._optional_filter('y')}"
        return sql(f"SELECT x.id, {self._optional_filter('x')} FROM {self._table()} x{join * self._dice.chance(40)}"
                   f" WHERE {self._optional_filter('x')} AND {self._optional_filter('x')}")

    def _repeated_subquery(self) -> Node:
        table, key = self._table(), self._column("y")
        value, other = (f"(SELECT {aggregate}(y.b) FROM {table} y WHERE {key} = x.id"
                        f"{self._dice.pick(['', f' GROUP BY {key}'])})"
                        for aggregate in self._dice.some(["sum", "sum", "count", "max"], 2, 2))
        return sql(f"SELECT x.id, {value}, {other} + {value} FROM {self._table()} x WHERE {value} {self._bound()}{{}}",
                   self._perhaps_filtered("x"))

    def _busy_parents(self) -> Node:
        one, other = self._dice.some(["count(y.id)", "count(DISTINCT y.a)", "sum(y.b)", "max(y.a)", "count(*)",
                                      "count(coalesce(y.a, 1))", "sum(x.b)"], 2, 2)
        return sql(f"SELECT {self._column('x')}, {other} FROM {self._table()} x"
                   f" {self._dice.pick(['LEFT', 'LEFT', 'FULL'])} JOIN {self._table()} y ON {self._column('y')} = x.id"
                   f" GROUP BY 1 HAVING {one} {self._bound()}")

    def _visible_rows(self) -> Node:
        table = self._dice.pick([each for each in self._tables if each.has_membership_policy] or self._tables)
        return sql(f"SELECT x.id, x.r FROM {table.name} x WHERE {self._dice.pick(['true', 'x.a === 2'])}{{}}",
                   self._perhaps_filtered("x"))

    def _filtered_recursion(self) -> Node:
        dice, table = self._dice, self._table()
        handed_on = dice.pick(["w.root", "w.root", "w.root", "w.node", self._column("y")])
        chosen = f"FROM {self._table()} z WHERE {self._column('z')} {self._bound()}"
        reader = dice.pick(["WHERE root = 1", "WHERE root > 2", "WHERE root IS NULL", "WHERE root = 2 OR depth = 1",
                            f"WHERE root IN (SELECT z.id {chosen})",
                            f"{dice.pick(['', '', 'LEFT', 'RIGHT'])} JOIN (SELECT z.a {chosen}) z ON z.a = w.root"])
        return sql(f"WITH RECURSIVE w (root, node, depth) AS (SELECT {self._column('x')}::int, x.id::int, 0"
                   f" FROM {table} x {dice.pick(['UNION', 'UNION ALL'])} SELECT {handed_on}::int, y.id::int, depth + 1"
                   f" FROM w JOIN {table} y ON {self._column('y')} = w.node WHERE depth < 2{{}})"
                   f" SELECT * FROM w {reader}", self._perhaps_filtered("y"))
