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

from tools import protocol
from tools.cluster import PATIENCE, PORT, Cluster, make_server_folder
from tools.connection import Connection, Crash, Settings, SqlError

_AWAITS_READY = (b"Q", b"S", b"F")  # Query, Sync and FunctionCall: the server ends each with ReadyForQuery.
_EXTENDED_QUERY = (b"P", b"B", b"D", b"E", b"C")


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
        self.client = protocol.Channel(client)
        self._startup = self.client.receive_startup()
        self._connect()
        self.client.send(self.server.greeting)

    def close(self) -> None:
        self.client.socket.close()
        self.server.close()

    def advance(self, readable: list[protocol.Channel]) -> bool:
        """Passes on what has arrived. False once psql has left."""
        try:
            if self.server.channel in readable:
                self._from_server()
            elif self.client in readable:
                return self._from_client()
            elif self._awaited and time.monotonic() - self._last_heard > PATIENCE:
                self.server.kill_backend()
                raise Crash("the backend hung, and was killed")
        except Crash as crash:
            self._start_again(crash)
        except protocol.Disconnected:
            return False
        return True

    def _connect(self) -> None:
        self.server = Connection(self._cluster.socket, self._startup, PATIENCE)
        self._awaited = 0
        self._in_extended_query = False
        self._last_heard = time.monotonic()

    def _from_client(self) -> bool:
        kind, body = self.client.receive()
        if kind == b"X":
            return False
        was_idle = not self._awaited and not self._in_extended_query
        self._awaited += kind in _AWAITS_READY
        self._in_extended_query = kind in _EXTENDED_QUERY or (self._in_extended_query and kind != b"S")
        if kind == b"Q" and was_idle:
            self._observer.before(self.server, protocol.decode(body[:-1]))
        elif kind == b"d":
            self._observer.copied(protocol.decode(body))
        self._last_heard = time.monotonic()
        try:
            self.server.channel.send(protocol.message(kind, body))
        except protocol.Disconnected as error:
            raise Crash("the server closed the connection") from error
        return True

    def _from_server(self) -> None:
        try:
            kind, body = self.server.channel.receive()
        except protocol.Disconnected as error:
            raise Crash("the server closed the connection") from error
        self._last_heard = time.monotonic()
        if kind == b"Z":
            self._awaited -= 1
            self.server.status = body
        self.client.send(protocol.message(kind, body))

    def _start_again(self, crash: Crash) -> None:
        """To psql, a crash looks like an error that ended the transaction, and its script goes on."""
        self.server.close()
        self._observer.crashed(f"{crash}\n{self._cluster.recover()}")
        replies = protocol.message(b"E", b"SERROR\0CXX000\0Mthe server crashed\0\0") + protocol.message(b"Z", b"I")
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
    door = protocol.Channel(listener)
    while links or psql.poll() is None:
        channels = [channel for link in links for channel in (link.client, link.server.channel)]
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
