"""Statements at the edges of what the server can run."""

from collections.abc import Callable
from functools import reduce

SCHEMA = f"""
CREATE TABLE links (id int PRIMARY KEY, next int);
INSERT INTO links VALUES (1, 2), (2, 1), (3, NULL);
CREATE TABLE wide ({', '.join(f'c{n} int' for n in range(1600))});
INSERT INTO wide (c0, c1, c1599) VALUES (1, 2, 3), (2, 2, NULL);
ANALYZE links, wide;
"""


def partitioned(count: int) -> list[str]:
    """Several statements, since one transaction cannot lock so many new tables."""
    pieces = [f"CREATE TABLE part{n} PARTITION OF parts FOR VALUES IN ({n})" for n in range(count)]
    return ["CREATE TABLE parts (id int, next int) PARTITION BY LIST (id)",
            *(";".join(pieces[start:start + 250]) for start in range(0, count, 250)),
            "INSERT INTO parts SELECT * FROM links"]


def _nested(template: str, innermost: str, depth: int) -> str:
    return reduce(lambda inner, level: template.format(inner=inner, n=level, above=level + 1), range(depth), innermost)


def _chain(join: str, count: int) -> str:
    return "SELECT count(*), max(t0.id) FROM links t0" + "".join(
        f" {join} links t{n} ON t{n}.id = t{n - 1}.next" for n in range(1, count))


def _arms(operator: str, count: int) -> str:
    return f" {operator} ".join(f"SELECT id + {n % 7} FROM links WHERE next <> {n}" for n in range(count))


_PAIRS = "FROM links a JOIN links b ON b.id = a.next"

# Each makes a statement of a given size, and has the size at which it is documented.
STATEMENTS: dict[str, tuple[Callable[[int], str], int]] = {
    "nested arithmetic": (lambda size: f"SELECT {_nested('({inner} + b.id)', 'a.id', size)} {_PAIRS}", 3000),
    "nested CASE": (lambda size: f"SELECT {_nested('CASE WHEN a.id = {n} THEN {n} ELSE {inner} END', '0', size)}"
                                 f" {_PAIRS}", 1500),
    "nested AND and OR": (lambda size: f"SELECT a.id {_PAIRS} WHERE "
                                       + _nested("(a.id > {n} OR (b.id <> {n} AND {inner}))", "true", size // 2), 2000),
    "subqueries nested in FROM": (lambda size: _nested("SELECT id, next FROM ({inner}) s{n} WHERE id <> -{n}",
                                                       "TABLE links", size), 1000),
    "nested scalar subqueries": (lambda size: _nested("SELECT ({inner}) FROM links WHERE id = 1", "SELECT 1", size),
                                 1000),
    "nested correlated EXISTS": (lambda size: f"SELECT id FROM links t{size} WHERE " + _nested(
        "EXISTS (SELECT FROM links t{n} WHERE t{n}.id = t{above}.next AND {inner} OFFSET 0)", "true", size), 500),
    "chained CTEs": (lambda size: "WITH w0 AS (TABLE links)" + "".join(
        f", w{n} AS (SELECT next AS id, id AS next FROM w{n - 1})" for n in range(1, size)) + f" TABLE w{size - 1}",
                     200),
    "UNION ALL arms": (lambda size: _arms("UNION ALL", size), 1000),
    "UNION arms": (lambda size: _arms("UNION", size), 1000),
    "EXCEPT arms": (lambda size: _arms("EXCEPT", size), 1000),
    "inner joins": (lambda size: _chain("JOIN", size), 1000),
    "left joins": (lambda size: _chain("LEFT JOIN", size), 1000),
    "subqueries in the select list": (lambda size: "SELECT " + ", ".join(
        f"(SELECT max(id) FROM links b WHERE b.next = a.id + {n})" for n in range(size)) + " FROM links a", 1000),
    "ORed conditions": (lambda size: f"SELECT a.id {_PAIRS} WHERE " + " OR ".join(
        f"(a.id = {n} AND b.id = {n + 1})" for n in range(size)), 10_000),
    "values in an IN list": (lambda size: f"SELECT a.id {_PAIRS} WHERE b.id IN ({', '.join(map(str, range(size)))})",
                             100_000),
    "rows of VALUES": (lambda size: "SELECT next FROM links JOIN (VALUES "
                                    + ", ".join(f"({n})" for n in range(size)) + ") v (id) USING (id)", 100_000),
    "columns": (lambda size: f"SELECT DISTINCT {', '.join(f'w.c{n}' for n in range(size))}"
                             " FROM wide w JOIN wide other ON other.c1 = w.c0", 1600),
    "partitions": (lambda _: "SELECT l.id, count(*) FROM links l JOIN parts p ON p.id = l.next GROUP BY l.id", 5000),
}

SETTINGS = {"max_locks_per_transaction": "256", "jit": "off"}
