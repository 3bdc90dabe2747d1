"""The framing of PostgreSQL's client protocol, version 3, for what libpq cannot do: passing messages on as they are."""

import os
import socket
import struct

from tools.cluster import PATIENCE
from tools.connection import Connection

_LENGTH = struct.Struct("!i")


class Disconnected(Exception):
    """The other end closed the socket."""


def message(kind: bytes, body: bytes) -> bytes:
    return kind + _LENGTH.pack(len(body) + 4) + body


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
        """A client's first message, which alone has no kind, without its length and the protocol's version."""
        return self._read(_LENGTH.unpack(self._read(4))[0] - 4)[4:]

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


def channel_beneath(connection: Connection) -> Channel:
    """Shares the connection's socket. The two may take turns whenever the server is ready for a query."""
    endpoint = socket.socket(fileno=os.dup(connection.libpq.socket))
    endpoint.settimeout(PATIENCE)
    return Channel(endpoint)
