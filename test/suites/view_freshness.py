"""A view answers exactly as long as nothing that its rows follow from has changed."""

from dataclasses import dataclass

import pytest

from test.views.answers import expect_answer
from tools.connection import Connection
from tools.installation import Installation

_TABLE = """
SET timezone = 'UTC';
CREATE TYPE address AS (city int, street int);
CREATE TYPE mood AS ENUM ('calm', 'cross');
CREATE TABLE t AS
SELECT g % 10 AS k, timestamptz '2024-01-01 20:00Z' AS at, 1 / 3::float8 AS f, 'a'::bytea AS b, 'The cats' AS body,
       (g % 2, g % 3)::address AS home, ARRAY[(g % 2, g % 3)::address] AS homes, 'calm'::mood AS mood,
       'IST' AS zone
FROM generate_series(1, 5000) g;
ANALYZE t;
"""
_OTHER_SETTINGS = "SET timezone = 'Asia/Tokyo'; SET DateStyle = German; SET search_path = public, pg_catalog"


@dataclass(frozen=True)
class Scenario:
    query: str
    change: str
    setup: str = ""
    answers_before: bool = True  # Otherwise enabling it gives a warning.
    answers_after: bool = False
    from_version: int = 15


def _grouped_by(key: str) -> str:
    return f"SELECT {key} AS key, count(*) FROM t GROUP BY 1"


def _function(signature: str, result: str, body: str, language: str = "sql", volatility: str = "IMMUTABLE") -> str:
    return f"CREATE OR REPLACE FUNCTION {signature} RETURNS {result} {volatility} LANGUAGE {language} AS $${body}$$;"


_TOTAL = "SELECT count(*), sum(k) FROM t"
_LIKE_T = "CREATE TABLE parent (LIKE t)"
_LOG_DDL = _function("log_ddl()", "event_trigger", "BEGIN INSERT INTO public.t (k) VALUES (1); END", "plpgsql",
                     "VOLATILE") + "CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION log_ddl();"

_SCENARIOS = {
    "a partitioned parent that comes and goes": Scenario(
        _TOTAL, f"""{_LIKE_T} PARTITION BY RANGE (k); ALTER TABLE parent ATTACH PARTITION t FOR VALUES FROM (0) TO (99);
                    DELETE FROM parent WHERE k < 5; ALTER TABLE parent DETACH PARTITION t"""),
    "a parent without columns that comes and goes": Scenario(
        _TOTAL, "CREATE TABLE parent (); ALTER TABLE t INHERIT parent; DELETE FROM parent;"
                " ALTER TABLE t NO INHERIT parent"),
    "a grandparent that comes and goes": Scenario(
        _TOTAL, "CREATE TABLE top (LIKE t); ALTER TABLE parent INHERIT top; UPDATE top SET k = 2;"
                " ALTER TABLE parent NO INHERIT top", setup=f"{_LIKE_T}; ALTER TABLE t INHERIT parent"),
    "a write between a refresh and its record": Scenario(
        _TOTAL, f"{_LOG_DDL} CREATE TABLE anything (); REFRESH MATERIALIZED VIEW mv"),
    "a dropped attribute": Scenario(_grouped_by("home"), "ALTER TYPE address DROP ATTRIBUTE street"),
    "a dropped attribute within an array": Scenario(_grouped_by("homes"), "ALTER TYPE address DROP ATTRIBUTE street"),
    "a dropped attribute that is not read": Scenario(_TOTAL, "ALTER TYPE address DROP ATTRIBUTE street",
                                                     answers_after=True),
    "a renamed label": Scenario(_grouped_by("label(mood)"), "ALTER TYPE mood RENAME VALUE 'calm' TO 'serene'",
                                setup=_function("label(mood)", "text", "SELECT $1::text")),
    "a new label": Scenario(_grouped_by("mood"), "ALTER TYPE mood ADD VALUE 'glad'", answers_after=True),
    "the digits of a float": Scenario(_grouped_by("f::text"), "SET extra_float_digits = -10"),
    "the digits that a driver asks for": Scenario(_grouped_by("f::text"), "SET extra_float_digits = 3",
                                                  answers_after=True),
    "the digits of a float within a function": Scenario(_grouped_by("shown(f)"), "SET extra_float_digits = -10",
                                                        setup=_function("shown(float8)", "text", "SELECT $1::text")),
    "the digits of a point": Scenario(_grouped_by("point(f, f)::text"), "SET extra_float_digits = -10"),
    "the text of bytes": Scenario(_grouped_by("b::text"), "SET bytea_output = escape"),
    "quoted names": Scenario(_grouped_by("quote_ident(lower(zone))"), "SET quote_all_identifiers = on"),
    "a time in XML": Scenario(_grouped_by("xmlelement(name a, at)::text"), "SET timezone = 'Asia/Kolkata'"),
    "another set of abbreviations": Scenario(_grouped_by("at AT TIME ZONE 'IST'"),
                                             "SET timezone_abbreviations = 'India'"),
    "an abbreviation of the session's zone": Scenario(_grouped_by("at AT TIME ZONE 'IST'"),
                                                      "SET timezone = 'Asia/Kolkata'", from_version=18),
    "an abbreviation in a column": Scenario(_grouped_by("at AT TIME ZONE zone"),
                                            "SET timezone_abbreviations = 'India'"),
    "the age of an instant": Scenario(_grouped_by("age(at, '2023-10-31 20:00Z')"), "SET timezone = 'Asia/Tokyo'"),
    "a time that a JSON path makes": Scenario(
        _grouped_by("JSON_VALUE(doc, '$.datetime()')"), "SET DateStyle = German", from_version=17,
        setup="""ALTER TABLE t ADD doc jsonb DEFAULT '"2024-03-01"'; ANALYZE t"""),
    "a renamed label within an array": Scenario(
        _grouped_by("labels(ARRAY[mood])"), "ALTER TYPE mood RENAME VALUE 'calm' TO 'serene'",
        setup=_function("labels(mood[])", "text", "BEGIN RETURN $1::text; END", "plpgsql")),
    "a function that reads the catalogs": Scenario(_grouped_by("pg_partition_root(k::oid::regclass)"), "SELECT 1",
                                                   answers_before=False),
    "UTC": Scenario(_grouped_by("(at AT TIME ZONE 'UTC')::date"), _OTHER_SETTINGS, answers_after=True),
    "a full zone name": Scenario(_grouped_by("date_trunc('day', at AT TIME ZONE 'America/New_York')"), _OTHER_SETTINGS,
                                 answers_after=True),
    "users' immutable functions": Scenario(
        "SELECT twice(k), sum(net(k)) FROM t GROUP BY 1", _OTHER_SETTINGS, answers_after=True,
        setup=_function("twice(int)", "int", "BEGIN RETURN 2 * $1; END", "plpgsql")
        + _function("net(numeric)", "numeric", "SELECT round($1 * 0.8, 2)")),
    "a function behind an operator in a function's body": Scenario(
        _grouped_by("scaled(k)"), _function("times(int, int)", "int", "BEGIN RETURN $1 + $2; END", "plpgsql"),
        setup=_function("times(int, int)", "int", "BEGIN RETURN $1 * $2; END", "plpgsql")
        + "CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = times);"
        + _function("scaled(int)", "int", "SELECT $1 OPERATOR(public.###) 3")),
    "a text search configuration": Scenario(
        "SELECT count(*) FROM t WHERE to_tsvector('words', body) @@ 'cat'::tsquery",
        "ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword WITH english_stem",
        setup="CREATE TEXT SEARCH CONFIGURATION words (COPY = simple)"),
    "a text search dictionary": Scenario(
        _grouped_by("to_tsvector('english', body)"), "ALTER TEXT SEARCH DICTIONARY english_stem (StopWords)"),
    "a sequence": Scenario("SELECT count(*) FROM t, ticket WHERE k > last_value", "SELECT setval('ticket', 7)",
                           setup="CREATE SEQUENCE ticket", answers_before=False),
    "an aggregate with a stable transition function": Scenario(
        "SELECT weighed(k) FROM t", "SET app.weight = 3", answers_before=False,
        setup="SET app.weight = 2;"
        + _function("weigh(int, int)", "int", "SELECT $1 + $2 * current_setting('app.weight')::int", "sql", "STABLE")
        + "CREATE AGGREGATE weighed(int) (sfunc = weigh, stype = int, initcond = '0')"),
    "a user's immutable aggregate": Scenario(
        "SELECT total(k) FROM t", _OTHER_SETTINGS, answers_after=True,
        setup="CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int)"),
    "a refresh with partition-wise aggregation": Scenario(
        "SELECT k, count(*) FROM parted GROUP BY k",
        "SET enable_partitionwise_aggregate = on; SET optimizer.on_fallback = silent; REFRESH MATERIALIZED VIEW mv;"
        " RESET enable_partitionwise_aggregate", answers_after=True,
        setup="CREATE TABLE parted (k int) PARTITION BY LIST (k); CREATE TABLE part PARTITION OF parted DEFAULT;"
              " INSERT INTO parted SELECT k FROM t; ANALYZE parted"),
}


@pytest.mark.parametrize("scenario", _SCENARIOS.values(), ids=list(_SCENARIOS))
def test_a_change(installation: Installation, connection: Connection, scenario: Scenario) -> None:
    if installation.major_version < scenario.from_version:
        pytest.skip(f"needs PostgreSQL {scenario.from_version}")
    connection.run(f"{_TABLE} {scenario.setup}; CREATE MATERIALIZED VIEW mv AS {scenario.query} WITH NO DATA")
    warned = "will answer no query" in "".join(connection.run("SELECT optimizer.enable_view('mv')").notices)
    assert warned != scenario.answers_before, "whether enabling it warns"
    expect_answer(connection, scenario.query, "mv", scenario.answers_before)

    connection.run(f"PREPARE cached AS {scenario.query}; EXECUTE cached")
    assert connection.run(scenario.change).notices == [], "the notices of the change"
    expect_answer(connection, scenario.query, "mv", scenario.answers_after, ours="EXECUTE cached")
    expect_answer(connection, scenario.query, "mv", scenario.answers_after)
    assert connection.run("SELECT fresh FROM optimizer.views").text == "ft"[scenario.answers_after], "fresh"
