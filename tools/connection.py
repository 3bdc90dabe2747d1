"""A client for a server that trusts us. Values stay the text that the server sent, so `1.0` is not `1.00`."""

import os
import signal
import socket
from collections.abc import Mapping
from pathlib import Path

from tools import protocol
from tools.command import Failure
from tools.result import Result

Settings = Mapping[str, str]


class SqlError(Failure):
    """A statement that had to succeed did not."""


class Crash(Failure):
    """The backend went away, or had to be killed."""


class Connection:
    def __init__(self, socket_path: Path, startup: bytes, patience: float | None) -> None:
        """A backend that says nothing for `patience` seconds is taken to ignore interrupts, and is killed."""
        self.channel = protocol.Channel(socket.socket(socket.AF_UNIX))
        self.status = b"I"  # Idle, in a Transaction, or in a transaction that met an Error.
        self.greeting = b""  # The server's answer to `startup`.
        self.backend = 0  # Its process.
        try:
            self.channel.socket.settimeout(patience)
            self.channel.socket.connect(str(socket_path))
            self.channel.send(startup)
            self._read_greeting()
        except (OSError, protocol.Disconnected) as error:
            self.close()
            raise Crash(f"cannot connect to the server: {error!r}") from error

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.channel.socket.close()

    def run(self, sql: str) -> Result:
        result = self.attempt(sql)
        if result.sqlstate:
            raise SqlError(f"{result.outcome}\nin: {sql.strip()[:1000]}")
        return result

    def attempt(self, sql: str) -> Result:
        """An error is a result like any other. Of several statements, the last that returns rows counts."""
        return self.attempt_each(sql)[0]

    def attempt_each(self, *queries: str) -> list[Result]:
        """Sends all the queries in one round trip."""
        try:
            self.channel.send(b"".join(protocol.message(b"Q", protocol.encode(sql) + b"\0") for sql in queries))
            return [self._read_result() for _ in queries]
        except protocol.Disconnected as error:
            raise Crash("the server closed the connection") from error
        except TimeoutError as error:
            self.kill_backend()
            raise Crash("the backend hung, and was killed") from error

    def kill_backend(self) -> None:
        os.kill(self.backend, signal.SIGKILL)

    def _read_greeting(self) -> None:
        kind = b""
        while kind != b"Z":
            kind, body = self.channel.receive()
            self.greeting += protocol.message(kind, body)
            if kind == b"K":
                self.backend = int.from_bytes(body[:4], "big")
            elif kind == b"E":
                self.close()
                raise SqlError(protocol.error_fields(body)["M"])

    def _read_result(self) -> Result:
        result = Result()
        while True:
            kind, body = self.channel.receive()
            match kind:
                case b"D":
                    result.packed_rows.append(body)
                case b"d":  # A line of COPY TO STDOUT, kept as a row of one column.
                    result.packed_rows.append(b"\0\1" + len(body).to_bytes(4, "big") + body)
                case b"T":
                    result.columns, result.packed_rows = protocol.row_description(body), []
                case b"H":
                    result.columns, result.packed_rows = [("line", 0)], []
                case b"C":
                    result.tag = protocol.decode(body[:-1])
                case b"N":
                    result.notices.append(protocol.error_fields(body)["M"])
                case b"E":
                    fields = protocol.error_fields(body)
                    result.sqlstate, result.error = fields["C"], fields["M"]
                case b"G":
                    self.channel.send(protocol.message(b"f", b"this client has nothing to copy\0"))
                case b"Z":
                    self.status = body
                    return result


def literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
