"""Stands between psql and the server, to see each statement just before it runs.

psql does its own parsing, variables and meta-commands, and an observer gets to use the very session that a statement is
about to run in, with its temporary tables, role and open transaction.
"""

import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Protocol

from psycopg.pq import TransactionStatus

from test.corpora.framing import Channel, Disconnected, channel_beneath, message
from tools.cluster import PATIENCE, PORT, Cluster, make_server_folder
from tools.connection import Connection, Crash, Settings, SqlError
from tools.values import decode

_AWAITS_READY = (b"Q", b"S", b"F")  # Query, Sync and FunctionCall: the server ends each with ReadyForQuery.
_EXTENDED_QUERY = (b"P", b"B", b"D", b"E", b"C")
_STATUSES = {b"I": TransactionStatus.IDLE, b"T": TransactionStatus.INTRANS, b"E": TransactionStatus.INERROR}
_REPORTED = (b"server_version", b"client_encoding", b"standard_conforming_strings", b"is_superuser",
             b"session_authorization")  # What psql reads of a new session.


class Observer(Protocol):
    def before(self, connection: Connection, sql: str) -> None:
        """May use the connection, and must leave the session as it was."""

    def copied(self, data: str) -> None:
        """A part of the input of the last statement, a COPY FROM STDIN."""

    def crashed(self, account: str) -> None:
        """The last statement, or the observer's work on it, took the backend down."""


class _Link:
    """One of psql's connections."""

    def __init__(self, cluster: Cluster, client: socket.socket, observer: Observer) -> None:
        self._cluster = cluster
        self._observer = observer
        self.client = Channel(client)
        words = decode(self.client.receive_startup()).split("\0")[:-2]
        self._startup = dict(zip(words[::2], words[1::2]))
        self._connect()
        self.client.send(self._greeting())

    def close(self) -> None:
        self.client.socket.close()
        self._disconnect()

    def advance(self, readable: list[Channel]) -> bool:
        """Passes on what has arrived. False once psql has left."""
        try:
            if self.backend in readable:
                self._from_server()
            elif self.client in readable:
                return self._from_client()
            elif self._awaited and time.monotonic() - self._last_heard > PATIENCE:
                self.server.kill_backend()
                raise Crash("the backend hung, and was killed")
        except Crash as crash:
            self._start_again(crash)
        except Disconnected:
            return False
        return True

    def _connect(self) -> None:
        self.server = Connection(self._cluster.socket, self._startup, PATIENCE)
        self.backend = channel_beneath(self.server)
        self._awaited = 0
        self._in_extended_query = False
        self._last_heard = time.monotonic()

    def _disconnect(self) -> None:
        self.backend.socket.close()
        self.server.close()

    def _greeting(self) -> bytes:
        """What a server that trusts its client answers to the startup message."""
        reports = [message(b"S", b"%s\0%s\0" % (name, self.server.libpq.parameter_status(name) or b""))
                   for name in _REPORTED]
        key = self.server.backend.to_bytes(4, "big") + bytes(4)
        return b"".join([message(b"R", bytes(4)), *reports, message(b"K", key), message(b"Z", b"I")])

    def _from_client(self) -> bool:
        kind, body = self.client.receive()
        if kind == b"X":
            return False
        was_idle = not self._awaited and not self._in_extended_query
        self._awaited += kind in _AWAITS_READY
        self._in_extended_query = kind in _EXTENDED_QUERY or (self._in_extended_query and kind != b"S")
        if kind == b"Q" and was_idle:
            self._observer.before(self.server, decode(body[:-1]))
        elif kind == b"d":
            self._observer.copied(decode(body))
        self._last_heard = time.monotonic()
        try:
            self.backend.send(message(kind, body))
        except Disconnected as error:
            raise Crash("the server closed the connection") from error
        return True

    def _from_server(self) -> None:
        try:
            kind, body = self.backend.receive()
        except Disconnected as error:
            raise Crash("the server closed the connection") from error
        self._last_heard = time.monotonic()
        if kind == b"Z":
            self._awaited -= 1
            self.server.status = _STATUSES[body]
        self.client.send(message(kind, body))

    def _start_again(self, crash: Crash) -> None:
        """To psql, a crash looks like an error that ended the transaction, and its script goes on."""
        self._disconnect()
        self._observer.crashed(f"{crash}\n{self._cluster.recover()}")
        replies = message(b"E", b"SERROR\0CXX000\0Mthe server crashed\0\0") + message(b"Z", b"I")
        self.client.send(replies * self._awaited)
        self._connect()


def run_psql(cluster: Cluster, script: Path, arguments: list[str], environment: Settings, observer: Observer) -> int:
    """Runs a script to its end, and returns psql's exit status."""
    folder = cluster.folder / "relay"
    make_server_folder(folder)
    address = folder / f".s.PGSQL.{PORT}"
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        address.chmod(0o777)  # The folder keeps others out.
        listener.listen()
        with cluster.spawn([cluster.installation.programs / "psql", *arguments], cluster.folder / "psql.log",
                           {**environment, "PGHOST": str(folder)}, script) as psql:
            try:
                _serve(cluster, listener, psql, observer)
            finally:
                psql.kill()
    return psql.returncode


def _serve(cluster: Cluster, listener: socket.socket, psql: "subprocess.Popen[bytes]", observer: Observer) -> None:
    links: list[_Link] = []
    door = Channel(listener)
    while links or psql.poll() is None:
        channels = [channel for link in links for channel in (link.client, link.backend)]
        readable = [channel for channel in channels if channel.has_unread_bytes()]
        readable = readable or select.select([door, *channels], [], [], 0.02)[0]
        for link in list(links):
            if not link.advance(readable):
                link.close()
                links.remove(link)
        if door in readable:
            client, _ = listener.accept()
            try:
                links.append(_Link(cluster, client, observer))
            except SqlError:
                client.close()
