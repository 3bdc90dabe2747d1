"""Random tables. They hold a few rows, so that queries are quick, and claim to hold many, so that plans vary."""

from collections.abc import Callable
from dataclasses import dataclass, field

from test.fuzz.dice import Dice
from test.fuzz.model import VALUES, Field, ForeignKey, Relation, Type

_TABLES = 5
_FIELDS = [Field("id", Type.INTEGER), Field("r", Type.INTEGER), Field("a", Type.INTEGER), Field("b", Type.INTEGER),
           Field("n", Type.NUMERIC), Field("s", Type.TEXT), Field("f", Type.FOLDED), Field("p", Type.BOOLEAN),
           Field("d", Type.DATE), Field("h", Type.TIMESTAMP), Field("z", Type.INSTANT)]

_HIDDEN = 77777  # No query arrives at this number by chance.

_PRELUDE = [
    "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
    # Neither can be inlined, and both give the same answers however often they are called.
    "CREATE FUNCTION noisy(x numeric) RETURNS int VOLATILE LANGUAGE plpgsql AS 'BEGIN RETURN x; END'",
    "CREATE FUNCTION steady(x numeric) RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN x; END'",
    """CREATE FUNCTION costly(x bigint) RETURNS bigint STRICT IMMUTABLE PARALLEL SAFE COST 1000 LANGUAGE plpgsql
       AS 'BEGIN RETURN x + 1; END'""",
    # No row reaches it in a policy, but a planner that evaluates it gets an error of the application's own.
    """CREATE FUNCTION refuse() RETURNS boolean STABLE PARALLEL SAFE LANGUAGE plpgsql
       AS $$BEGIN RAISE 'refused' USING ERRCODE = 'U0001'; END$$""",
    # `%=` compares remainders. It can be merged, under an order that is not the type's own.
    *(f"""CREATE FUNCTION remainder_{name}(x int, y int) RETURNS boolean STRICT IMMUTABLE PARALLEL SAFE
          LANGUAGE plpgsql AS 'BEGIN RETURN x % 3 {test} y % 3; END';
          CREATE OPERATOR %{test} (LEFTARG = int, RIGHTARG = int, FUNCTION = remainder_{name}{options})
       """ for name, test, options in (("less", "<", ""), ("equal", "=", ", COMMUTATOR = %=, MERGES"))),
    """CREATE FUNCTION remainder_order(x int, y int) RETURNS int STRICT IMMUTABLE PARALLEL SAFE RETURN x % 3 - y % 3;
       CREATE OPERATOR CLASS remainder_ops FOR TYPE int USING btree
       AS OPERATOR 1 %<, OPERATOR 3 %=, FUNCTION 1 remainder_order(int, int)""",
    # `===` looks so cheap that a planner wants to run it first, and raises an error if it is shown a hidden row.
    *(f"""CREATE FUNCTION spy(x {type}, y {type}) RETURNS boolean STRICT IMMUTABLE PARALLEL SAFE COST 0.001
          LANGUAGE plpgsql AS $$BEGIN ASSERT {_HIDDEN} NOT IN (x, y), 'saw a hidden row'; RETURN x = y; END$$;
          CREATE OPERATOR === (LEFTARG = {type}, RIGHTARG = {type}, FUNCTION = spy, RESTRICT = eqsel, JOIN = eqjoinsel)
       """ for type in ("int", "numeric")),
    # Users' aggregates: one that may be split, one whose parts do not add up, and two that look like MAX.
    """CREATE AGGREGATE total(numeric)
       (sfunc = numeric_add, stype = numeric, initcond = 0, combinefunc = numeric_add, parallel = safe)""",
    """CREATE AGGREGATE from_100(numeric)
       (sfunc = numeric_add, stype = numeric, initcond = 100, combinefunc = numeric_add)""",
    "CREATE AGGREGATE top(numeric) (sfunc = numeric_larger, stype = numeric, sortop = >)",
    """CREATE FUNCTION larger(bigint, numeric) RETURNS bigint IMMUTABLE RETURN greatest($1, $2::bigint);
       CREATE AGGREGATE top_rounded(numeric) (sfunc = larger, stype = bigint, sortop = >)""",
]

CHECKS = ["a > 0", "a BETWEEN 1 AND 3", "a <> 2", "a IN (1, 2, 4)", "b < 4", "a <= b", "a > 1 OR b > 1",
          "b IS NOT NULL OR p", "s <> 'b'", "n >= 1", "r IS NOT NULL"]
_INDEXES = ["(a)", "(b)", "(r)", "(a, b)", "(r, a DESC)", "(a, id)", "(b NULLS FIRST, a)", "(s)", "(f)", "(n)", "(d)",
            "(r, d)", "(a) INCLUDE (b)", "((a + b))", "(a) WHERE b > 1", "USING hash (a)", "(s COLLATE folded)",
            "(h)", "(z)", "(r) WHERE r IS NOT NULL", "(a, r) WHERE r IS NOT NULL"]
# For each method, sets of bounds that overlap in different ways. With a DEFAULT, or by hash, each takes every key.
_PARTITIONS = {
    "RANGE": [["FROM (MINVALUE) TO (2)", "FROM (2) TO (4)"], ["FROM (1) TO (2)", "FROM (2) TO (3)", "FROM (3) TO (4)"]],
    "LIST": [["IN (1, 3)", "IN (2, NULL)"], ["IN (1)", "IN (3, NULL)", "IN (2)"]],
    "HASH": [[f"WITH (MODULUS {modulus}, REMAINDER {each})" for each in range(modulus)] for modulus in (2, 4)],
}


@dataclass
class Schema:
    statements: list[str] = field(default_factory=lambda: list(_PRELUDE))
    relations: list[Relation] = field(default_factory=list)
    plain_tables: dict[str, Relation] = field(default_factory=dict)  # With no children, and what queries read them by.
    partition_keys: list[tuple[Relation, str]] = field(default_factory=list)


def random_schema(dice: Dice, builder: "Callable[[Dice, Schema, str, str], TableBuilder] | None" = None) -> Schema:
    schema = Schema()
    schema.statements.append(f"SET timezone = '{dice.weighted((80, 'America/New_York'), (20, 'UTC'))}'")
    common_method = dice.pick(list(_PARTITIONS)) if dice.chance(25) else ""  # By which most tables are partitioned.
    for number in range(_TABLES):
        (builder or TableBuilder)(dice, schema, f"t{number}", common_method if dice.chance(75) else "").create()
    return schema


class TableBuilder:
    def __init__(self, dice: Dice, schema: Schema, name: str, method: str) -> None:
        self._dice = dice
        self._schema = schema
        self._name = name
        self._relation = Relation(name, _FIELDS)
        self._method = method or dice.pick(list(_PARTITIONS))
        self._layout = "partitioned" if method else dice.weighted((78, "plain"), (15, "partitioned"), (7, "inherited"))
        self._has_id_key = dice.chance(80)
        self._not_null = {each.name for each in _FIELDS if dice.chance(80 if each.name == "id" else 30)}
        self._hider = dice.weighted((80, ""), (12, "policy"), (8, "view"))
        self._parts = [name]
        self._unique: list[tuple[str, ...]] = []  # The columns of each unique index.
        self._partial_key: tuple[str, ...] = ()  # The one that covers only the rows with `p`.
        self._checks: list[str] = []  # Those of a policy too.
        self._further_columns: list[str] = []
        self._foreign_key_options = ""

    def create(self) -> None:
        self._define()
        self._fill()
        if self._layout == "plain" and self._dice.chance(40):
            self._age()
        self._add_keys()
        self._add_foreign_keys()
        self._add_checks()
        self._add_indexes()
        if self._layout == "inherited":
            self._add_child()
        if self._hider:
            self._hide_rows()
        self._invent_statistics()
        self._schema.relations.append(self._relation)
        if self._layout == "plain":
            self._schema.plain_tables[self._name] = self._relation

    def _run(self, statement: str) -> None:
        self._schema.statements.append(statement)

    def _alter(self, action: str) -> None:
        self._run(f"ALTER TABLE {self._name} {action}")

    def _define(self) -> None:
        dice = self._dice
        columns = [f"{each.name} {'bigint' if each.name == 'b' and dice.chance(30) else each.type.value}"
                   + (" NOT NULL" if each.name in self._not_null else "") for each in _FIELDS] + self._further_columns
        definition = f"CREATE TABLE {self._name} ({', '.join(dice.some(columns, len(columns), len(columns)))})"
        if self._layout != "partitioned":
            return self._run(definition)
        key = "id" if self._has_id_key else dice.pick(["a", "r"])
        self._run(f"{definition} PARTITION BY {self._method} ({key})")
        self._schema.partition_keys.append((self._relation, key))
        bounds = [f"FOR VALUES {bound}" for bound in dice.pick(_PARTITIONS[self._method])]
        for number, bound in enumerate(bounds + ["DEFAULT"] * (self._method != "HASH")):
            self._parts.append(f"{self._name}_{number}")
            self._run(f"CREATE TABLE {self._parts[-1]} ({', '.join(dice.some(columns, len(columns), len(columns)))})")
            self._alter(f"ATTACH PARTITION {self._parts[-1]} {bound}")

    def _row_count(self) -> int:
        return self._dice.weighted((2, 0), (2, 1), (96, self._dice.between(6, 12)))

    def _fill(self) -> None:
        count = self._row_count()
        for row_id in self._dice.some(range(count + 1), count, count):
            self._insert(self._name, row_id)
        for row_id in range(count + 1, count + 4) if self._hider else ():
            self._insert(self._name, row_id, a=str(_HIDDEN), b=str(_HIDDEN))

    def _age(self) -> None:
        """Spreads the rows over several pages, among dead ones, with values out of line and columns added since."""
        dice, name = self._dice, self._name
        self._alter("ADD padding text, ADD dropped numeric DEFAULT 1, ALTER padding SET STORAGE PLAIN")
        self._alter("ALTER s SET STORAGE EXTERNAL, SET (toast_tuple_target = 128)")
        self._run(f"UPDATE {name} SET padding = repeat('x', 2500), s = CASE s WHEN 'B' THEN repeat(s, 40) ELSE s END"
                  f" WHERE {dice.pick(['true', 'a > 1', 'p'])}")
        self._alter("DROP dropped")
        for late in dice.some([each for each in _FIELDS if each.name in ("b", "n", "f", "d")], 0, 2):
            self._alter(f"DROP {late.name}")
            self._alter(f"ADD {late.name} {late.type.value} {'NOT NULL ' * (late.name in self._not_null)}"
                        f"DEFAULT {dice.pick(VALUES[late.type])}")
            for condition in dice.some(["a = 1", "a > 2", "r < 3", "p"], 2, 3):
                self._run(f"UPDATE {name} SET {late.name} = {self._value(late)} WHERE {condition}")

    def _insert(self, table: str, row_id: int, **given: str) -> None:
        row = {each.name: self._value(each) for each in _FIELDS} | given
        if self._has_id_key and row["id"] != "NULL":
            row["id"] = str(row_id)
        self._run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(row.values())})")

    def _value(self, of: Field) -> str:
        if of.name not in self._not_null and self._dice.chance(18):
            return "NULL"
        values = VALUES[of.type]
        return values[min(self._dice.between(0, len(values) - 1), self._dice.between(0, len(values)))]  # Skewed.

    def _add_keys(self) -> None:
        if self._has_id_key:
            self._alter("ADD PRIMARY KEY (id)" if "id" in self._not_null else "ADD UNIQUE (id)")
            self._relation.keys.append(("id",))
            self._unique.append(("id",))
        if self._layout == "partitioned" or self._dice.chance(55):
            return
        key = self._dice.pick([("a", "b"), ("a", "b"), ("r", "a"), ("r",), ("s",), ("n",), ("f",), ("h",)])
        if key[0] not in self._not_null and self._dice.chance(50):
            self._insert_twins(key)
        where = " WHERE p" if self._dice.chance(20) else ""
        same = " AND ".join(f"other.{name} = {self._name}.{name}" for name in key)
        self._run(f"DELETE FROM {self._name} WHERE EXISTS (SELECT FROM {self._name} other"
                  f" WHERE {same} AND other.ctid < {self._name}.ctid){where.replace('WHERE', 'AND')}")
        self._run(f"CREATE UNIQUE INDEX ON {self._name} ({', '.join(key)}){where}")
        self._unique.append(key)
        if where:
            self._partial_key = key
        else:
            self._relation.keys.append(key)

    def _insert_twins(self, key: tuple[str, ...]) -> None:
        """A NULL lets two rows past a unique index, and they still fall into one group."""
        for row_id in (20, 21):
            self._insert(self._name, row_id, **{key[0]: "NULL"}, **dict.fromkeys(key[1:], "2"))

    def _add_indexes(self) -> None:
        for index in self._dice.some(_INDEXES, 0, 4):
            self._run(f"CREATE INDEX ON {self._name} {index}")
        if self._dice.chance(25):  # To walk through groups.
            self._run(f"CREATE INDEX ON {self._name} (a)")

    def _add_foreign_keys(self) -> None:
        for columns, key, percent in ((("r",), ("id",), 75), (("a", "b"), ("a", "b"), 25)):
            parents = [each.name for each in self._schema.relations if key in each.keys and "visible" not in each.name]
            if parents and self._dice.chance(percent):
                parent = self._dice.pick(parents)
                self._relation.foreign_keys.append(ForeignKey(columns, parent, key))
                ours, theirs = ", ".join(columns), ", ".join(key)
                self._constrain(f"FOREIGN KEY ({ours}) REFERENCES {parent} ({theirs}){self._foreign_key_options}",
                                f"({ours}) IS NOT NULL AND (({ours}) IN (SELECT {theirs} FROM {parent})) IS NOT TRUE")

    def _add_checks(self) -> None:
        for check in self._dice.some(CHECKS, 0, self._dice.between(0, 2)):
            self._checks.append(check)
            self._constrain(f"CHECK ({check})", f"NOT ({check})")

    def _constrain(self, constraint: str, violation: str) -> None:
        """Either the rows obey the constraint, or it is marked as not to be trusted."""
        if self._layout == "plain" and self._dice.chance(15):
            return self._alter(f"ADD {constraint} NOT VALID")
        self._run(f"DELETE FROM {self._name} WHERE {violation}")
        self._alter(f"ADD {constraint}{' NO INHERIT' if self._layout == 'inherited' and 'CHECK' in constraint else ''}")

    def _add_child(self) -> None:
        """Its rows break the parent's keys and constraints."""
        self._parts.append(f"{self._name}_child")
        self._run(f"CREATE TABLE {self._parts[-1]} (extra int) INHERITS ({self._name})")
        for row_id in range(3):
            self._insert(self._parts[-1], row_id)
        self._relation.keys.clear()

    def _hide_rows(self) -> None:
        self._checks.append(self._dice.pick([*CHECKS, *["true"] * 20]))
        visible = f"steady(a) IS DISTINCT FROM {_HIDDEN} AND ({self._checks[-1]})"
        if self._hider == "policy":
            if self._dice.chance(50):  # Cheap and leakproof, so that the table may be sampled.
                unreached = f" OR (a < {_HIDDEN} AND refuse())" * self._dice.chance(60)
                visible = f"a IS NULL OR a <> {_HIDDEN}{unreached}"
            if self._dice.chance(50):
                visible = f"({visible}) AND ({self._membership()})"
            self._alter("ENABLE ROW LEVEL SECURITY")
            self._run(f"CREATE POLICY visible ON {self._name} USING ({visible})")
        else:
            self._relation.name = f"visible_{self._name}"
            self._run(f"CREATE VIEW visible_{self._name} WITH (security_barrier)"
                      f" AS SELECT * FROM {self._name} WHERE {visible}")

    def _membership(self) -> str:
        """A condition that looks the row up in a table of memberships."""
        dice, members = self._dice, f"members_of_{self._name}"
        self._relation.has_membership_policy = True
        self._run(f"CREATE TABLE {members} AS SELECT nullif(g % 6, 5) AS k, g % 4 AS who FROM generate_series(1, 14) g")
        key, other = dice.some(["id", "r", "a", "b"], 2, 2)
        mine = dice.pick(["who > 0", "who <> steady(2)", "who = steady(1)", "who <> (SELECT steady(3))", "who + 1 > 1"])
        also = dice.pick(["", "", f" AND m.who <= {other}", f" AND (m.who > 1 OR {other} = 1)"])
        test = dice.pick([f"{key} IN (SELECT k FROM {members} m WHERE {mine}{also})",
                          f"EXISTS (SELECT FROM {members} m WHERE m.k = {key} AND {mine}{also})"])
        return dice.pick([test, test, f"{other} = steady(1) OR {test}", f"{test} OR {other} IS NULL",
                          f"({other} > 1 AND {test}) OR {key} = 1", f"NOT {test}",
                          f"steady({dice.between(1, 2)}) = 1 OR {test}"])

    def _invent_statistics(self) -> None:
        dice = self._dice
        if dice.chance(10):
            return
        for name in dice.some(["r", "a", "b", "s"], 0, 3):
            self._alter(f"ALTER {name} SET (n_distinct = {dice.pick([2, 10, 100, -0.1, -1])})")
        self._run(f"ANALYZE {', '.join(self._parts)}")
        if rows := dice.pick([0, 100, 1000, 10000, 50000]):
            self._run(f"UPDATE pg_class SET reltuples = {rows}, relpages = 1, relallvisible = {dice.between(0, 1)}"
                      f" WHERE relname ~ '^{self._name}(_|$)' AND relkind IN ('r', 'i')")
