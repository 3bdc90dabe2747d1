"""Portals of the extended protocol. libpq can neither name one nor fetch a part of its rows, as JDBC does."""

import re
import struct
from collections.abc import Sequence

from test.corpora.framing import Disconnected, channel_beneath, message
from tools.connection import Connection, Crash, SqlError
from tools.values import Row, decode, encode


class Portal:
    """It lasts until the end of the transaction, which the caller has to begin."""

    def __init__(self, connection: Connection, name: str, sql: str, parameters: Sequence[str] = ()) -> None:
        self._connection = connection
        self._name = encode(name) + b"\0"
        values = b"".join(struct.pack("!i", len(value)) + value for value in map(encode, parameters))
        counts = struct.pack("!hh", 0, len(parameters))  # No formats, so all is text.
        self._unsent = (message(b"P", b"\0" + encode(sql) + b"\0" + bytes(2))
                        + message(b"B", self._name + b"\0" + counts + values + bytes(2)))

    def bind(self) -> None:
        """Plans the statement now. Otherwise Parse and Bind go with the first Execute."""
        self._exchange(b"")

    def fetch(self, most_rows: int = 0) -> list[Row]:
        """0 means all that are left."""
        return self._exchange(message(b"E", self._name + struct.pack("!i", most_rows)))

    def _exchange(self, request: bytes) -> list[Row]:
        channel = channel_beneath(self._connection)
        request, self._unsent = self._unsent + request + message(b"S", b""), b""
        with channel.socket:
            try:
                channel.send(request)
                answers = [channel.receive()]
                while answers[-1][0] != b"Z":
                    answers.append(channel.receive())
            except Disconnected as error:
                raise Crash("the server closed the connection") from error
        if errors := [body for kind, body in answers if kind == b"E"]:
            raise SqlError(": ".join(re.findall("\0[CM]([^\0]*)", decode(errors[0]))))
        return [_values(body) for kind, body in answers if kind == b"D"]


def _values(data_row: bytes) -> Row:
    values: list[str | None] = []
    rest = data_row[2:]
    while rest:
        length, rest = int.from_bytes(rest[:4], "big", signed=True), rest[4:]
        values.append(None if length < 0 else decode(rest[:length]))
        rest = rest[max(length, 0):]
    return tuple(values)
