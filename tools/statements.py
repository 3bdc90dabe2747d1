"""As much of SQL's syntax as it takes to split a script and to find a statement's outermost clauses."""

import re

_OPAQUE = re.compile(r"""
    (?P<comment> --[^\n]* | /\*.*?\*/ )
  | (?<!\w)[eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*"
  | (?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)
""", re.VERBOSE | re.DOTALL)
_QUERY = r"(?i)[\s(]*(SELECT|WITH|VALUES|TABLE)\b"
_WRITE = r"(INSERT\s+INTO|UPDATE\s|DELETE\s+FROM|MERGE\s+INTO)"
_ROW_LOCK = r"\bFOR\s+(NO\s+)?(KEY\s+)?(UPDATE|SHARE)\b"


def code_of(sql: str) -> str:
    """The text at its own length, with comments blanked and quoted things turned into `?`."""
    return _OPAQUE.sub(lambda found: (" " if found["comment"] else "?") * len(found[0]), sql)


def outermost(sql: str) -> str:
    """`code_of`, with everything inside brackets turned into `?` as well."""
    pieces = []
    depth = 0
    for piece in re.split(r"([()\[\]])", code_of(sql)):
        depth -= piece in (")", "]")
        pieces.append(piece if depth <= 0 else "?" * len(piece))
        depth += piece in ("(", "[")
    return "".join(pieces)


def arguments(code: str, start: int) -> str:
    """The text from `start`, just inside a bracket, to the bracket that closes it."""
    return code[start:start + outermost(code[start - 1:]).find(")") - 1]


def split(script: str) -> list[tuple[int, str]]:
    """Each statement with the offset at which it starts, without its semicolon and the comments around it."""
    spans = re.finditer(r"[^;\s](?:[^;]*[^;\s])?", outermost(script))
    return [(span.start(), script[span.start():span.end()]) for span in spans]


def is_read_only(sql: str) -> bool:
    """True of a query that neither writes nor locks rows, as far as its own text shows."""
    code = code_of(sql)
    return bool(re.match(_QUERY, code)) and not re.search(
        rf"(?i)\bINTO\b|\bDELETE\s+FROM\b|\bUPDATE\b.*\bSET\b|{_ROW_LOCK}", code, re.DOTALL)


def is_write(sql: str) -> bool:
    """True of an INSERT, UPDATE, DELETE or MERGE, and of a query with one in its WITH."""
    code = code_of(sql)
    return bool(re.match(rf"(?i)\s*{_WRITE}", code) or re.match(rf"(?is)[\s(]*WITH\b.*[()]\s*{_WRITE}", code))


def writes_or_locks(sql: str) -> bool:
    code = code_of(sql)
    return is_write(sql) or bool(re.match(_QUERY, code) and re.search(_ROW_LOCK, code, re.IGNORECASE))


def has_order_by(sql: str) -> bool:
    return bool(re.search(r"(?i)\bORDER\s+BY\b", outermost(sql)))


def without_limit(sql: str) -> str:
    """The query without its final LIMIT, OFFSET or FETCH."""
    found = re.search(r"(?i)\b(LIMIT|OFFSET|FETCH\s+(FIRST|NEXT))\b", outermost(sql))
    return sql[:found.start()] if found else sql


def sort_columns(sql: str, names: list[str]) -> list[int]:
    """The output columns that the leading ORDER BY keys are, as far as they can be recognised."""
    if re.search(r"(?i)\bINSERT\s+INTO\b", outermost(sql)):  # The output is that of RETURNING.
        return []
    selected = [re.sub(r"(?i)\s+AS\s+\w+$", "", item) for item in _clause(sql, r"SELECT(\s+(ALL|DISTINCT))?", "FROM")]
    if len(selected) != len(names) or re.search(r"(?i)\b(UNION|INTERSECT|EXCEPT)\b", outermost(sql)):
        selected = []
    columns = []
    for item in _clause(sql, r"ORDER\s+BY", "LIMIT|OFFSET|FETCH|FOR"):
        key = re.sub(r"(?i)(\s+(ASC|DESC))?(\s+NULLS\s+(FIRST|LAST))?$", "", item)
        if key.isdigit():
            columns.append(int(key) - 1)
        elif key.lower() in names:
            columns.append(names.index(key.lower()))
        elif key in selected:
            columns.append(selected.index(key))
        else:
            break
    return columns


def _clause(sql: str, opening: str, closing: str) -> list[str]:
    """The comma-separated items between two outermost keywords."""
    outline = outermost(sql)
    found = re.search(rf"(?is)\b{opening}\b(?P<items>.*?)(\b({closing})\b|;|$)", outline)
    if not found:
        return []
    items = re.compile(r"[^,\s](?:[^,]*[^,\s])?").finditer(outline, *found.span("items"))
    return [sql[item.start():item.end()] for item in items]
