"""Reads the values of a libpq result as text."""

import ctypes
import ctypes.util
from functools import cache
from itertools import repeat

from psycopg import pq
from psycopg.pq.abc import PGresult

Row = tuple[str | None, ...]


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes | None) -> str:
    """Bytes that are not UTF-8 survive the way back through `encode`."""
    return (data or b"").decode(errors="surrogateescape")


def read_rows(result: PGresult) -> list[Row]:
    if not result.ntuples or not result.nfields:
        return [()] * result.ntuples
    return list(zip(*(_read_column(result, column) for column in range(result.nfields))))


def _read_column(result: PGresult, column: int) -> list[str | None]:
    rows = range(result.ntuples)
    if pq.__impl__ != "python":
        return [None if (value := result.get_value(row, column)) is None else decode(value) for row in rows]
    # Debian's psycopg has no C part, and makes three foreign calls for each value. Text needs only one.
    libpq, address = _libpq(), ctypes.c_void_p(getattr(result, "pgresult_ptr"))
    texts = decode(b"\0".join(map(libpq.PQgetvalue, repeat(address), rows, repeat(column)))).split("\0")
    return [text or (None if libpq.PQgetisnull(address, row, column) else "") for row, text in enumerate(texts)]


@cache
def _libpq() -> ctypes.CDLL:
    library = ctypes.PyDLL(ctypes.util.find_library("pq") or "libpq.so.5")
    library.PQgetvalue.restype = ctypes.c_char_p
    return library
