"""Reads a `statistics.txt`, and makes empty tables look to the planner as it says."""

import math
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from tools.command import Failure
from tools.connection import Connection, literal

Options = dict[str, str]

_OPTIONS = {"table": {"rows", "pages", "visible", "like"},
            "index": {"rows", "pages"},
            "column": {"nulls", "width", "distinct", "correlation", "common", "histogram", "range"}}
_INTEGERS = ("smallint", "integer", "bigint")
_BUCKETS = 100  # As ANALYZE makes. The server never estimates a range at less than a hundredth of one.

_PAGE_BYTES = 8192
_SEGMENT_PAGES = 131072
_HEAP_ROW_OVERHEAD = 28  # A header and a line pointer.
_INDEX_ROW_OVERHEAD = 12
_INDEX_FILL = 0.9


@dataclass
class Relation:
    options: Options
    columns: dict[str, Options] = field(default_factory=dict)


def read_statistics(path: Path) -> dict[str, Relation]:
    relations: dict[str, Relation] = {}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (words := shlex.split(line, comments=True)):
            continue
        try:
            if line[0].isspace():
                list(relations.values())[-1].columns[words[0]] = _options("column", words[1:])
            else:
                options = _options(words[0], words[2:])
                columns = relations[options["like"]].columns if "like" in options else {}
                relations[words[1]] = Relation(options, dict(columns))
        except (IndexError, KeyError, ValueError) as error:
            raise Failure(f"{path}:{number}: cannot read `{line.strip()}`: {error}") from error
    return relations


def load_statistics(connection: Connection, relations: dict[str, Relation]) -> None:
    """For a throw-away database on this machine, whose tables must not be written afterwards."""
    tables = _ask(connection, "SELECT relname, relkind FROM pg_class "
                              "WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')")
    indexes = {name: table for name, table in _ask(
        connection, "SELECT relname, indrelid::regclass FROM pg_index JOIN pg_class ON oid = indexrelid "
                    "WHERE relnamespace = 'public'::regnamespace AND relkind = 'i'")}
    if odd := (relations.keys() - indexes.keys()) ^ {name for name, _ in tables}:
        raise Failure(f"in only one of the schema and the statistics: {', '.join(sorted(odd))}")
    widths = {name: _load_table(connection, name, relations[name], kind == "p") for name, kind in tables}
    for name, table in indexes.items():
        options = relations[name].options if name in relations else {}
        rows = int(options.get("rows", relations[table].options["rows"]))
        keys = _ask(connection, f"SELECT attname FROM pg_attribute WHERE attrelid = {literal(name)}::regclass")
        width = sum(widths[table].get(key, 8) for key, in keys)
        pages = 1 + _pages(rows / _INDEX_FILL, width, _INDEX_ROW_OVERHEAD)
        _set_size(connection, name, rows, int(options.get("pages", pages)), 0)


def _options(kind: str, words: list[str]) -> Options:
    options = dict(word.split("=", 1) for word in words)
    if unknown := options.keys() - _OPTIONS[kind]:
        raise ValueError(f"unknown option {', '.join(sorted(unknown))}")
    if kind == "table" and "rows" not in options:
        raise ValueError("a table needs rows=")
    return options


def _load_table(connection: Connection, name: str, table: Relation, is_partitioned: bool) -> dict[str, int]:
    """Returns the width of each column."""
    rows = int(table.options["rows"])
    columns = _ask(connection, "SELECT attname, atttypid::regtype, attlen FROM pg_attribute "
                               f"WHERE attrelid = {literal(name)}::regclass AND attnum > 0")
    if odd := table.columns.keys() ^ {column for column, _, _ in columns}:
        raise Failure(f"columns of {name} in only one of the schema and the statistics: {', '.join(sorted(odd))}")
    widths = {}
    for column, type_name, length in columns:
        options = table.columns[column]
        widths[column] = int(options.get("width", length))
        if widths[column] < 0:
            raise Failure(f"{name}.{column} needs width=")
        _restore(connection, "attribute", name, {
            "attname": f"{literal(column)}::text", "inherited": str(is_partitioned), "avg_width": str(widths[column]),
            **_distribution(options, type_name, rows, f"{name}.{column}")})
    if is_partitioned:
        _restore(connection, "relation", name, {"reltuples": f"{rows}::real"})
    else:
        pages = int(table.options.get("pages", _pages(rows, sum(widths.values()), _HEAP_ROW_OVERHEAD)))
        _set_size(connection, name, rows, pages, round(pages * float(table.options.get("visible", 1))))
    return widths


def _distribution(options: Options, type_name: str, rows: int, column: str) -> Options:
    """Arguments of pg_restore_attribute_stats, as SQL."""
    common = dict(item.rsplit(":", 1) for item in options["common"].split(",")) if "common" in options else {}
    nulls = float(options.get("nulls", 0))
    low, _, high = options.get("range", "").partition("..")
    if "distinct" in options:
        distinct = rows * (1 - nulls) if options["distinct"] == "all" else float(options["distinct"])
    elif high and type_name in _INTEGERS:
        distinct = min(int(high) - int(low) + 1, rows * (1 - nulls))
    elif common and not high and "histogram" not in options:
        distinct = len(common)
    else:
        raise Failure(f"{column} needs distinct=")
    if nulls + sum(map(float, common.values())) > 1.0001:
        raise Failure(f"the shares of {column} add up to more than 1")
    arguments = {"null_frac": f"{nulls}::real",
                 "n_distinct": f"{-distinct / rows if distinct > rows / 10 else distinct}::real",  # As ANALYZE does.
                 "correlation": f"{float(options.get('correlation', 0))}::real"}
    if common:
        arguments["most_common_vals"] = f"{_array(list(common))}::text"
        arguments["most_common_freqs"] = f"{_array(list(common.values()))}::real[]"
    if "histogram" in options:
        arguments["histogram_bounds"] = f"{_array(options['histogram'].split(','))}::text"
    elif high:
        low, high = (f"{literal(end)}::{'bigint' if type_name in _INTEGERS else type_name}" for end in (low, high))
        bound = f"({low} + ({high} - {low}) * i / {_BUCKETS})::{type_name}"
        steps = f"generate_series(0, {_BUCKETS}) i"
        arguments["histogram_bounds"] = f"(SELECT array_agg(DISTINCT {bound})::text FROM {steps})"
    return arguments


def _pages(rows: float, width: int, overhead: int) -> int:
    rows_on_page = (_PAGE_BYTES - 24) // (overhead + 8 * math.ceil(width / 8))
    return math.ceil(rows / rows_on_page)


def _set_size(connection: Connection, name: str, rows: int, pages: int, visible: int) -> None:
    """The planner takes the number of pages from the files. Holes take no space, and read as valid empty pages."""
    _restore(connection, "relation", name,
             {"reltuples": f"{rows}::real", "relpages": str(pages), "relallvisible": str(visible)})
    first = Path(connection.run(
        f"SELECT current_setting('data_directory') || '/' || pg_relation_filepath({literal(name)})").text)
    owner = first.stat()
    for number, start in enumerate(range(0, pages, _SEGMENT_PAGES)):
        segment = first.with_suffix(f".{number}") if number else first
        segment.touch(mode=0o600)
        os.chown(segment, owner.st_uid, owner.st_gid)
        os.truncate(segment, min(pages - start, _SEGMENT_PAGES) * _PAGE_BYTES)
    if int(connection.run(f"SELECT pg_relation_size({literal(name)})").text) != pages * _PAGE_BYTES:
        raise Failure(f"the server does not see {pages} pages in {name}")


def _restore(connection: Connection, kind: str, relation: str, arguments: Options) -> None:
    listed = ", ".join(f"'{name}', {value}" for name, value in arguments.items())
    sql = f"SELECT pg_restore_{kind}_stats('schemaname', 'public', 'relname', {literal(relation)}, {listed})"
    if connection.run(sql).text != "t":
        raise Failure(f"the server refused these statistics: {sql}")


def _array(values: list[str]) -> str:
    return literal("{" + ",".join(f'"{value}"' for value in values) + "}")


def _ask(connection: Connection, sql: str) -> list[list[str]]:
    return [[value or "" for value in row] for row in connection.run(sql).rows]
