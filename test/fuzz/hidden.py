"""Conditions that hide an index, and groupings that can skip through one.

They run on a table of their own, whose values lie on the edges of days, months, zero and changes of the clocks.
"""

from test.fuzz.dice import Dice
from test.fuzz.schema import Schema
from test.fuzz.syntax import Node, listing, sql

_RULES = ["SearchThroughCoalesce", "SearchThroughFunction", "SearchArrayColumn", "SkipThroughIndex",
          "GroupExtremesByIndex", "ShareDistinctGrouping"]

# Each zone with instants at which its clocks changed: at midnight, by half an hour, and by a whole day.
_CHANGES = {"America/New_York": ["2020-03-08 07:00", "2020-11-01 06:00"],
            "America/Havana": ["2018-03-11 05:00", "2018-11-04 05:00"],
            "Australia/Lord_Howe": ["2018-03-31 15:00", "2018-10-06 15:30"],
            "Pacific/Apia": ["2011-12-30 10:00", "2011-09-24 14:00"],
            "UTC": ["2020-01-31 00:00", "1970-01-01 00:00"]}
_OFFSETS = ["0", "1 microsecond", "-1 microsecond", "20 minutes", "-20 minutes", "1 hour", "-1 hour", "-4 hours",
            "-5 hours", "90 minutes", "19 hours", "23 hours", "-24 hours", "-25 hours", "29 days",
            "-30 days", "-1 month"]
_INTERVALS = ["1 hour", "-30 minutes", "1 day", "-1 day", "1 month", "-1 month", "1 month 1 day 1 hour", "1 year"]
_UNITS = ["minute", "hour", "day", "day", "week", "month", "quarter", "year"]
_COLUMNS = {"int": ["i", "j"], "numeric": ["n"], "float8": ["f"], "date": ["d"], "timestamp": ["h"],
            "timestamptz": ["z"]}
_TIMES = ["date", "timestamp", "timestamptz"]
_EXTREMES = {"int": ["9223372036854775807", "-9223372036854775807", "NULL"],
             "numeric": ["'NaN'", "'infinity'", "'-infinity'", "1e30", "NULL"],
             "float8": ["'NaN'", "'infinity'", "-1e300", "1e-300", "NULL"],
             **dict.fromkeys(_TIMES, ["'infinity'", "'-infinity'", "'294276-12-30'", "'4713-01-05 BC'", "NULL"])}
_ARRAYS = {"ints": ["{0}.i", "{0}.j", "{0}.j + 4294967296"], "longs": ["{0}.i", "{0}.j"],
           "words": ["{0}.s", "{0}.s::name", "{0}.s COLLATE folded"], "labels": ["{0}.s", "{0}.s::varchar"],
           "amounts": ["{0}.n", "{0}.i"]}


class HiddenConditions:
    def __init__(self, dice: Dice, schema: Schema) -> None:
        self._dice = dice
        self._zone = dice.pick(list(_CHANGES))
        self._has_infinity = dice.chance(30)
        rows = ", ".join(self._row(number) for number in range(60))
        schema.statements += [
            f"CREATE TABLE edges AS SELECT id, i, j, n, n::float8 AS f, s, z,"
            f" z AT TIME ZONE '{self._zone}' + shift AS h,"
            " (z AT TIME ZONE 'UTC')::date AS d, id % 3 AS k, nullif(id % 4, 0) AS g, ARRAY[i, j::int] AS ints,"
            " ARRAY[[j], [1]] AS longs, string_to_array(s, 'b') AS words, ARRAY[s, 'a']::varchar(5)[] AS labels,"
            f" ARRAY[n] AS amounts FROM (VALUES {rows}) v(id, i, j, n, s, z, shift)",
            *(f"CREATE INDEX ON edges ({key})" for key in ["i", "j", "n", "f", "s", "z", "h", "d", "k, i", "g, z"]),
            *(f"CREATE INDEX ON edges USING gin ({array})" for array in _ARRAYS),
            "ANALYZE edges", "GRANT SELECT ON edges TO PUBLIC"]

    def _row(self, number: int) -> str:
        dice = self._dice
        instant = f"timestamptz '{dice.pick(_CHANGES[self._zone])}Z' + interval '{dice.pick(_OFFSETS)}'"
        amount = f"{dice.between(-12, 12) / 4}"
        if self._has_infinity and dice.chance(10):
            instant, amount = dice.pick(["'infinity'", "'-infinity'"]), dice.pick(["'NaN'", "'-infinity'"])
        values = [str(dice.between(-7, 7)), f"({dice.between(-7, 7)})::bigint", amount,
                  dice.pick(["'a'", "'A'", "'ab'", "'aba'", "''"]), instant]
        return (f"({number}, {', '.join('NULL' if number and dice.chance(12) else value for value in values)},"
                f" interval '{dice.pick(['0', '0', '1 hour', '-30 minutes'])}')")

    def settings(self) -> dict[str, str]:
        forced = {"optimizer.force_rules": ",".join(_RULES)} if self._dice.chance(85) else {}
        return forced | {"enable_seqscan": self._dice.pick(["on", "off"])}

    def query(self) -> Node:
        return self._dice.weighted((70, self._search), (15, self._skip), (15, self._distinct_aggregates))()

    def _search(self) -> Node:
        """Rows x that pass tests against a row o. One that is looked up from each o has its columns as parameters."""
        dice = self._dice
        tests = listing([dice.weighted((55, self._monotone), (33, self._conditional), (12, self._membership))()
                         for _ in range(dice.weighted((75, 1), (25, 2)))], dice.pick([" AND ", " OR "]))
        condition = sql(dice.weighted((93, "{}"), (7, "NOT ({})")), tests)
        looked_up = "SELECT array_agg(id ORDER BY id) FROM (SELECT x.id FROM edges x WHERE {} OFFSET 0) found"
        return sql(dice.weighted((80, f"SELECT o.id, ({looked_up}) FROM edges o"),
                                 (20, "SELECT o.id, x.id FROM edges o LEFT JOIN edges x ON {} WHERE o.id < 9")),
                   condition)

    def _calls(self, type: str) -> list[tuple[str, str]]:
        """Monotone functions of a value of this type, with the types of their results."""
        dice = self._dice
        zone = dice.pick([self._zone, self._zone, "UTC", "+05:30"])
        shift = f"({{0}} {dice.pick('+-')} interval '{dice.pick(_INTERVALS)}')"
        truncation = f"date_trunc('{dice.pick(_UNITS)}', {{0}})"
        fields = [("extract(year FROM {0})", "numeric"), ("extract(epoch FROM {0})", "numeric"),
                  ("date_part('epoch', {0})", "float8")]
        roundings = [(f"{name}({{0}})", type) for name in ("floor", "ceil", "round", "trunc")]
        is_finite = not self._has_infinity
        return {
            "int": [(f"({{0}} {dice.pick('+-*//')} {dice.between(1, 4)})", "int"), ("({0} / 3)", "int"),
                    ("{0}::bigint", "int"), ("{0}::numeric", "numeric"), ("{0}::float8", "float8")],
            "numeric": [*roundings, (f"({{0}} {dice.pick('+-*/')} {dice.pick(['0.5', '3', '3600'])})", type),
                        ("round({0}, 1)", type), ("{0}::float8", "float8"), *[("{0}::bigint", "int")] * is_finite],
            "float8": [*roundings, (f"({{0}} {dice.pick('*/')} {dice.pick(['0.1', '3'])})", type),
                       *[("to_timestamp({0})", "timestamptz")] * is_finite],
            "date": [(f"({{0}} {dice.pick('+-')} 1)", type), (shift, "timestamp"), (truncation, "timestamptz"),
                     ("{0}::timestamp", "timestamp"), *fields[:2], *[("(date '2020-01-01' - {0})", "int")] * is_finite],
            "timestamp": [("{0}::date", "date"), (shift, type), (truncation, type), ("{0}::timestamptz", "timestamptz"),
                          (f"({{0}} AT TIME ZONE '{zone}')", "timestamptz"), dice.pick(fields)],
            "timestamptz": [("{0}::date", "date"), (shift, type), (truncation, type), ("{0}::timestamp", "timestamp"),
                            (f"({{0}} AT TIME ZONE '{zone}')", "timestamp"), dice.pick(fields),
                            (f"date_trunc('{dice.pick(_UNITS)}', {{0}}, '{zone}')", type),
                            ("date_bin('7 hours', {0}, '2020-01-01Z')", type)],
        }[type]

    def _monotone(self) -> str:
        dice = self._dice
        type = dice.pick([*_COLUMNS, *_TIMES])
        chain = f"{{0}}.{dice.pick(_COLUMNS[type])}"
        for _ in range(dice.between(1, 3)):
            call, result = dice.pick(self._calls(type))
            if "to_timestamp" not in call or "*" not in chain:  # It would overflow.
                chain, type = call.format(chain), result
        if type in _TIMES[1:] and not self._has_infinity and dice.chance(10):
            operands = dice.some([chain.format("x"), f"'{dice.pick(_CHANGES[self._zone])}'::{type}"], 2, 2)
            return f"{' - '.join(operands)} {dice.pick(['<', '=', '>='])} interval '{dice.pick(_OFFSETS)}'"
        return self._test(chain.format("x"), type, chain.format("o"))

    def _test(self, operand: str, type: str, own_value: str) -> str:
        dice = self._dice

        def value() -> str:
            kind = dice.pick(_TIMES) if type in _TIMES else type
            return dice.weighted((50, own_value), (15, f"o.{dice.pick(_COLUMNS[kind])}"), (30, self._literal(kind)),
                                 (5, f"(SELECT ({dice.pick(_EXTREMES[type])})::{'bigint' if type == 'int' else type})"))

        return dice.weighted((70, f"{operand} {dice.pick(['<', '<=', '=', '=', '>=', '>'])} {value()}"),
                             (10, f"{value()} {dice.pick(['<', '=', '>='])} {operand}"),
                             (10, f"{operand} BETWEEN {value()} AND {value()}"),
                             (10, f"{operand} IN ({self._literal(type)}, {self._literal(type)})"))

    def _literal(self, type: str) -> str:
        dice = self._dice
        if type in _TIMES:
            start = f"timestamp '{dice.pick(_CHANGES[self._zone])}' + interval '{dice.pick(_OFFSETS)}'"
            return f"(({start}) AT TIME ZONE 'UTC')" if type == "timestamptz" else f"({start})::{type}"
        return f"({dice.between(-5, 5) if type == 'int' else dice.pick([dice.between(-8, 8) / 2, 2020])}::{type})"

    def _choice(self, type: str, depth: int) -> str:
        dice = self._dice

        def branch() -> str:
            kind = dice.pick(_TIMES) if type in _TIMES and dice.chance(20) else type
            if depth and dice.chance(15):
                return self._choice(type, depth - 1)
            return dice.weighted((60, f"{{0}}.{dice.pick(_COLUMNS[kind])}"), (35, self._literal(kind)),
                                 (5, f"o.{dice.pick(_COLUMNS[kind])}"))

        def condition() -> str:
            return dice.pick([f"{{0}}.{dice.pick('ijnz')} IS {dice.pick(['', 'NOT '])}NULL", "{0}.s = 'a'",
                              f"{{0}}.i {dice.pick(['<', '<=', '=', '>'])} {dice.pick(['0', '3', 'o.j'])}"])

        guarded = ["CASE WHEN {0}.j = 0 THEN {0}.i WHEN 6 / {0}.j > 1 THEN 1 ELSE {0}.j END"] * (type == "int")
        function = dice.pick(["coalesce", "coalesce", "greatest", "least", "nullif"])
        return dice.pick([f"{function}({branch()}, {branch()})",
                          f"coalesce({branch()}, {branch()}, {branch()})",
                          f"CASE WHEN {condition()} THEN {branch()} WHEN {condition()} THEN {branch()}"
                          f" ELSE {branch()} END",
                          f"CASE {{0}}.i WHEN 1 THEN {branch()} WHEN 2.0 THEN {branch()} END", *guarded])

    def _conditional(self) -> str:
        dice = self._dice
        type = dice.pick(["int", "int", "numeric", "timestamp", "timestamptz"])
        choice = self._choice(type, 1)
        if dice.chance(20):
            choice, type = (f"({choice})::date", "date") if type in _TIMES else (f"({choice} + 1)", type)
        operand = choice.format("x")
        return dice.weighted((85, self._test(operand, type, choice.format("o"))), (7, f"{operand} IS NULL"),
                             (8, f"coalesce({self._test(operand, type, choice.format('o'))}, x.j > 2)"))

    def _membership(self) -> str:
        array = self._dice.pick(list(_ARRAYS))
        return f"{self._dice.pick(_ARRAYS[array]).format('o')} = ANY (x.{array})"

    def _skip(self) -> Node:
        dice = self._dice
        key, value = dice.pick([("k", "i"), ("g", "z"), ("i", "i")])
        choices = [f"{key} % 2 = 0", f"{key} <> 1", f"{key} > 0", f"{key} IN (0, 2, 3)", "j < 3", "true",
                   f"coalesce({key}, 2) = 2", f"6 / nullif({key}, 0) > 2"]
        tests = listing(dice.some(choices, 1, 2), " AND ")
        return sql(dice.pick([f"SELECT DISTINCT {key} FROM edges WHERE {{}}",
                              f"SELECT count(DISTINCT {key}) FROM edges WHERE {{}}",
                              f"SELECT min({key}), max({key}) FROM edges WHERE {{}}",
                              f"SELECT {key}, min({value}), max({value}) FROM edges WHERE {{}} GROUP BY 1"]), tests)

    def _distinct_aggregates(self) -> Node:
        dice = self._dice
        calls = dice.some(["count(DISTINCT i)", "sum(DISTINCT j % 3)", "count(DISTINCT n)", "array_agg(DISTINCT g)",
                           "count(DISTINCT s COLLATE folded)", "string_agg(DISTINCT s, '-' ORDER BY s DESC)",
                           "count(DISTINCT i) FILTER (WHERE j > 0)", "sum(DISTINCT 6 / j) FILTER (WHERE j <> 0)",
                           "count(DISTINCT k)", "count(*)", "sum(i) FILTER (WHERE k = 1)", "avg(j)", "max(z)"], 2, 5)
        grouping = dice.pick(["", " GROUP BY k", " GROUP BY g, i"])
        return sql(f"SELECT {{}} FROM edges WHERE id < {dice.pick([0, 30, 60, 60])}{grouping}", listing(calls))
