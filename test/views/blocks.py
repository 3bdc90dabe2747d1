"""Select-project-join-group blocks over schema.sql. A query starts as a copy of a view, and is then changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from test.fuzz.dice import Dice

_JOINS = {"shop": "sale.shop_id = shop.id", "region": "shop.region_id = region.id", "promo": "sale.promo_id = promo.id",
          "visit": "sale.grade = visit.grade"}

# Each value with some constants to compare it with.
_VALUES = {
    "sale.day": "5 10 15 20", "sale.grade": "0 1 2 9", "sale.label": "'p' 'q'", "sale.fee": "0 1",
    "sale.shop_id": "1 6 12", "sale.promo_id": "2 7", "sale.day / 7": "1 2", "sale.day + 1": "6 16",
    "shop.id": "1 6 12",
    "shop.kind": "'a' 'b' 'z'", "shop.size": "1 3", "region.zone": "1 2", "promo.id": "2 7", "promo.channel": "0 1",
    "visit.minutes": "1 2",
}
_TWINS = {"sale.shop_id": "shop.id", "shop.id": "sale.shop_id", "sale.promo_id": "promo.id",
          "promo.id": "sale.promo_id"}
_ARGUMENTS = ["sale.units", "sale.price", "sale.weight", "sale.units * sale.price", "sale.fee", "shop.size",
              "promo.rebate"]

_SURROUNDINGS = ["WITH w AS MATERIALIZED ({}) SELECT * FROM w", "({0}) UNION ALL ({0})",
                 "SELECT id, (SELECT count(*) FROM ({}) s WHERE s.c0::text > region.id::text) FROM region",
                 "SELECT * FROM region LEFT JOIN ({}) s ON s.c0::text = region.id::text"]
# Which of 1.0 and 1.00 these give is up to the plan, so a query rounds them.
_ANY_OF_EQUALS = {"sale.fee", "min(sale.fee)", "max(sale.fee)"}


@dataclass(frozen=True)
class Block:
    joins: dict[str, str]  # From each table beside `sale` to JOIN or LEFT JOIN.
    where: list[str]
    values: list[str]  # Its keys, if it is grouped.
    calls: list[str] | None = None  # None unless it is grouped.
    having: str = ""
    grouping: str = "{}"
    stores_keys: bool = False
    detours: bool = False  # It reaches `shop` from `sale` only by way of another table.

    def reads(self, expression: str) -> bool:
        return all(table in self.joins for table in _JOINS if f"{table}." in expression)

    def sql(self) -> str:
        rounds = self.calls is not None and not self.stores_keys
        shown = [f"round({output}, 3)" if rounds and output in _ANY_OF_EQUALS else output
                 for output in [*self.values, *(self.calls or [])] or ["1"]]
        outputs = [f"{output} AS c{i}" for i, output in enumerate(shown)]
        joins = _JOINS | ({"shop": "hop.id = shop.id"} if self.detours else {})
        tables = " JOIN promo hop ON hop.id = sale.shop_id" if self.detours else ""
        tables += "".join(f" {self.joins[table]} {table} ON {on}" for table, on in joins.items() if table in self.joins)
        keys = self.grouping.format(", ".join(self.values))
        return (f"SELECT {', '.join(outputs)} FROM sale{tables}"
                + (f" WHERE {' AND '.join(self.where)}" if self.where else "")
                + (f" GROUP BY {keys}" if self.calls is not None and self.values else "")
                + (f" HAVING {self.having}" if self.having else ""))


def make_view(dice: Dice) -> Block:
    view = Block({}, [], [])
    for _ in range(dice.between(0, 3)):
        view = _with_join(dice, view)
    values = dice.some([value for value in _VALUES if view.reads(value)], 0 if dice.chance(10) else 2, 4)
    where = [_predicate(dice, dice.pick([*values, "sale.day", "sale.day"]))
             for _ in range(dice.weighted((5, 0), (4, 1), (1, 2)))]
    arguments = dice.some([argument for argument in _ARGUMENTS if view.reads(argument)], 1, 3)
    if dice.chance(25):
        return replace(view, where=where, values=list(dict.fromkeys(values + arguments)))
    calls = ["count(*)"] + [f"{name}({argument})" for argument in arguments for name in ("sum", "count", "min", "max")]
    calls += ["avg(sale.units)", "count(DISTINCT sale.units)", "sum(sale.units) FILTER (WHERE sale.price > 9)",
              "sum(sale.price) / nullif(count(*), 0)"]
    return replace(view, where=where, values=values, calls=[call for call in calls if dice.chance(85)] or ["count(*)"],
                   having="count(*) > 3" if dice.chance(8) else "", stores_keys=True)


def make_query(dice: Dice, view: Block) -> str:
    query = replace(view, stores_keys=False)
    for change in dice.some(_CHANGES, 1, 4):
        query = change(dice, query, view)
    query = replace(query, where=[*filter(query.reads, query.where)],
                    values=[*dict.fromkeys(filter(query.reads, query.values))],
                    calls=query.calls and (dice.some([*filter(query.reads, query.calls)], 1, 3) or ["count(*)"]))
    return (dice.pick(_SURROUNDINGS) if dice.chance(25) else "{}").format(query.sql())


def _predicate(dice: Dice, value: str) -> str:
    constants = _VALUES.get(value, "3 9").split()
    a, b = dice.pick(constants), dice.pick(constants)
    return dice.weighted((6, f"{value} {dice.pick(['<', '<=', '>', '>='])} {a}"), (2, f"{value} = {a}"),
                         (1, f"{value} BETWEEN {a} AND {b}"), (1, f"{value} IN ({a}, {b})"), (1, f"{value} <> {a}"),
                         (1, f"{value} IS {dice.pick(['', 'NOT '])}NULL"), (1, f"({value} = {a} OR {value} IS NULL)"),
                         (1, f"length(({value})::text) = {dice.pick([1, 3])}"))


def _with_join(dice: Dice, block: Block, _view: Block | None = None) -> Block:
    table = dice.pick(["shop", "shop", "promo", "promo", "visit", "region" if "shop" in block.joins else "shop"])
    return replace(block, joins={**block.joins, table: dice.weighted((3, "JOIN"), (2, "LEFT JOIN"))})


def _without_join(dice: Dice, query: Block, _view: Block) -> Block:
    gone = dice.some(list(query.joins), 1, 2)
    return replace(query, joins={table: kind for table, kind in query.joins.items()
                                 if table not in gone and not (table == "region" and "shop" in gone)})


def _with_inner_joins(_dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, joins=dict.fromkeys(query.joins, "JOIN"))


def _with_detour(_dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, detours="shop" in query.joins)


def _with_filter(dice: Dice, query: Block, view: Block) -> Block:
    value = dice.pick(view.values if view.values and dice.chance(85) else list(_VALUES))
    value = _TWINS.get(value, value) if dice.chance(30) else value
    return replace(query, where=[*query.where, _predicate(dice, value)])


def _with_other_range(dice: Dice, query: Block, view: Block) -> Block:
    tested = [value for value in view.values if any(value in predicate for predicate in view.where)]
    return replace(query, where=[_predicate(dice, value) for value in tested if dice.chance(70)])


def _with_narrower_range(dice: Dice, query: Block, view: Block) -> Block:
    tested = [value for value in view.values if any(predicate.startswith(value) for predicate in view.where)]
    return replace(query, where=[*query.where, *(_predicate(dice, value) for value in tested)])


def _without_filter(dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, where=dice.some(query.where, 0, 1) if len(query.where) > 1 else [])


def _with_other_values(dice: Dice, query: Block, _view: Block) -> Block:
    def change(value: str) -> str:
        return dice.weighted((5, value), (3, _TWINS.get(value, value)), (2, f"length(({value})::text)"),
                             (1, dice.pick(list(_VALUES))))

    return replace(query, values=[*map(change, dice.some(query.values, 0, 3))])


def _with_fewer_values(dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, values=dice.some(query.values, 0, 2))


def _with_other_calls(dice: Dice, query: Block, view: Block) -> Block:
    argument = dice.pick([a for a in _ARGUMENTS if a in view.values or f"sum({a})" in (view.calls or [])] or _ARGUMENTS)
    key = dice.pick([value for value in view.values if value != "sale.fee"] or ["sale.grade"])
    number = key if "'" not in _VALUES.get(key, "") else "shop.size"
    return replace(query, calls=dice.some([
        f"avg({argument})", f"avg({argument})", f"count(DISTINCT {key})", f"sum(DISTINCT {number})", f"max({key})",
        f"sum({number})", f"avg({number})", f"count({key})", "count(*)", "count(sale.price)", "sum(visit.minutes)",
        f"sum({argument}) FILTER (WHERE {_predicate(dice, key)})", f"count(*) FILTER (WHERE {_predicate(dice, key)})",
        f"stddev({number})"], 1, 3))


def _with_grouping_sets(dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, grouping=dice.pick(["ROLLUP ({})", "CUBE ({})"]))


def _with_other_having(dice: Dice, query: Block, _view: Block) -> Block:
    return replace(query, having=dice.pick(["", "count(*) > 1", "count(*) > 20"])) if query.calls else query


_CHANGES: list[Callable[[Dice, Block, Block], Block]] = [
    _with_join, _without_join, _without_join, _with_inner_joins, _with_filter, _with_filter, _with_other_range,
    _with_other_values, _with_fewer_values, _with_fewer_values, _with_other_calls, _with_other_calls,
    _with_grouping_sets, _with_other_having, _without_filter, _without_filter, _with_join,
    _with_narrower_range, _with_narrower_range, _with_detour]
