"""The framing of PostgreSQL's client protocol, version 3."""

import socket
import struct
from collections.abc import Mapping

_LENGTH = struct.Struct("!i")
_VERSION_3 = 3 << 16


class Disconnected(Exception):
    """The other end closed the socket."""


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 survive the way back through `encode`."""
    return data.decode(errors="surrogateescape")


def message(kind: bytes, body: bytes) -> bytes:
    return kind + _LENGTH.pack(len(body) + 4) + body


def startup_message(parameters: Mapping[str, str]) -> bytes:
    pairs = "".join(f"{name}\0{value}\0" for name, value in parameters.items())
    return message(b"", _LENGTH.pack(_VERSION_3) + encode(pairs) + b"\0")


def error_fields(body: bytes) -> dict[str, str]:
    """The parts of an error or a notice: `C` is its SQLSTATE, `M` its message."""
    return {field[0]: field[1:] for field in decode(body).split("\0") if field}


def row_values(body: bytes) -> tuple[str | None, ...]:
    values: list[str | None] = []
    position = 2
    while position < len(body):
        (length,) = _LENGTH.unpack_from(body, position)
        position += 4
        values.append(None if length < 0 else decode(body[position:position + length]))
        position += max(length, 0)
    return tuple(values)


def row_description(body: bytes) -> list[tuple[str, int]]:
    """The name and the type of each column."""
    columns = []
    rest = body[2:]
    while rest:
        name, rest = rest.split(b"\0", 1)
        columns.append((decode(name), int.from_bytes(rest[6:10], "big")))
        rest = rest[18:]
    return columns


class Channel:
    """A socket that carries messages."""

    def __init__(self, endpoint: socket.socket) -> None:
        self.socket = endpoint
        self._buffer = b""
        self._position = 0

    def fileno(self) -> int:
        return self.socket.fileno()

    def has_unread_bytes(self) -> bool:
        return self._position < len(self._buffer)

    def send(self, data: bytes) -> None:
        try:
            self.socket.sendall(data)
        except ConnectionError as error:
            raise Disconnected from error

    def receive(self) -> tuple[bytes, bytes]:
        header = self._read(5)
        return header[:1], self._read(_LENGTH.unpack_from(header, 1)[0] - 4)

    def receive_startup(self) -> bytes:
        """A client's first message, whole. It alone has no kind."""
        header = self._read(4)
        return header + self._read(_LENGTH.unpack(header)[0] - 4)

    def _read(self, count: int) -> bytes:
        if self._position + count > len(self._buffer):
            self._fill(count)
        start = self._position
        self._position += count
        return self._buffer[start:self._position]

    def _fill(self, count: int) -> None:
        pending = bytearray(self._buffer[self._position:])
        while len(pending) < count:
            try:
                arrived = self.socket.recv(1 << 16)
            except ConnectionError as error:
                raise Disconnected from error
            if not arrived:
                raise Disconnected
            pending += arrived
        self._buffer, self._position = bytes(pending), 0
