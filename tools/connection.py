"""A connection to one of our own servers.

It uses psycopg's wrapper of libpq rather than its cursors, which would convert values, choose the protocol and wait for
ever. Here the caller chooses the protocol, and an error or a crash is something to report.
"""

import os
import re
import select
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from psycopg import OperationalError, pq
from psycopg.adapt import PyFormat, Transformer
from psycopg.conninfo import make_conninfo
from psycopg.pq import DiagnosticField, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGconn, PGresult

from tools.command import Failure
from tools.result import Result
from tools.values import Row, decode, encode

Settings = Mapping[str, str]


class SqlError(Failure):
    """A statement that had to succeed did not."""


class Crash(Failure):
    """The backend went away, or had to be killed."""


class Connection:
    def __init__(self, socket_path: Path, startup: Settings, patience: float | None) -> None:
        """`startup` has the `user`, the `database` and any settings.

        A backend that says nothing for `patience` seconds is taken to ignore interrupts, and is killed.
        """
        self.libpq = _connect(socket_path, startup, patience)
        self.backend = self.libpq.backend_pid
        self.status = TransactionStatus.IDLE  # After the last request.
        self._patience_ms = patience and 1000 * patience
        self._arrivals = select.poll()
        self._arrivals.register(self.libpq.socket, select.POLLIN)
        self._notices = notices = list[str]()
        self.libpq.notice_handler = lambda notice: notices.append(_message(notice))

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.libpq.finish()

    def run(self, sql: str) -> Result:
        result = self.attempt(sql)
        if result.sqlstate:
            raise SqlError(f"{result.outcome}\nin: {sql.strip()[:1000]}")
        return result

    def attempt(self, sql: str) -> Result:
        """A simple query. An error is a result like any other. Of several statements, the last with rows counts."""
        return self._request(lambda: self.libpq.send_query(encode(sql)))

    def attempt_each(self, *queries: str) -> list[Result]:
        return [self.attempt(sql) for sql in queries]

    def attempt_bound(self, sql: str, parameters: Sequence[object] = (), binary: bool = False) -> Result:
        """Parse, Bind and Execute of one unnamed statement. `binary` is the format of $1, $2 and so on."""
        values, types, formats = _dump(parameters, binary)
        return self._request(lambda: self.libpq.send_query_params(encode(sql), values, types, formats))

    def parse(self, name: str, sql: str, examples: Sequence[object] = ()) -> Result:
        """Makes a named statement, whose parameters have the types of the examples."""
        return self._request(lambda: self.libpq.send_prepare(encode(name), encode(sql), _dump(examples, True)[1]))

    def attempt_parsed(self, name: str, parameters: Sequence[object] = (), binary: bool = False) -> Result:
        """Bind and Execute of a named statement."""
        values, _, formats = _dump(parameters, binary)
        return self._request(lambda: self.libpq.send_query_prepared(encode(name), values, formats))

    def is_alive(self) -> bool:
        try:
            self.attempt("")
        except Crash:
            return False
        return True

    def kill_backend(self) -> None:
        os.kill(self.backend, signal.SIGKILL)

    def _request(self, send: Callable[[], None]) -> Result:
        result = Result()
        try:
            send()
            while answer := self._next_answer():
                self._add(answer, result)
        except OperationalError as error:
            raise Crash("the server closed the connection") from error
        self.status = TransactionStatus(self.libpq.transaction_status)
        if self.status == TransactionStatus.UNKNOWN:
            raise Crash("the server closed the connection")
        result.notices = self._notices.copy()
        self._notices.clear()
        return result

    def _next_answer(self) -> PGresult | None:
        while self.libpq.is_busy():
            self._await_input()
        return self.libpq.get_result()

    def _await_input(self) -> None:
        if not self._arrivals.poll(self._patience_ms):
            self.kill_backend()
            raise Crash("the backend hung, and was killed")
        self.libpq.consume_input()

    def _add(self, answer: PGresult, result: Result) -> None:
        match answer.status:
            case ExecStatus.COMMAND_OK:
                result.tag = decode(answer.command_status)
            case ExecStatus.TUPLES_OK:
                result.columns = [(decode(answer.fname(n)), answer.ftype(n)) for n in range(answer.nfields)]
                result.received, result.tag = answer, decode(answer.command_status)
            case ExecStatus.FATAL_ERROR:
                result.sqlstate, result.error = decode(answer.error_field(DiagnosticField.SQLSTATE)), _message(answer)
                if not result.sqlstate:  # It is libpq's own.
                    raise Crash(decode(answer.error_message))
            case ExecStatus.COPY_OUT:
                result.columns, result.received = [("line", 0)], self._copied_lines()
            case ExecStatus.COPY_IN:
                self.libpq.put_copy_end(b"this client has nothing to copy")

    def _copied_lines(self) -> list[Row]:
        lines: list[Row] = []
        while True:
            size, line = self.libpq.get_copy_data(1)
            if size < 0:
                return lines
            if size:
                lines.append((decode(bytes(line)),))
            else:
                self._await_input()


def literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def is_libpq_variable(name: str) -> bool:
    return bool(re.match("PG[A-Z]", name))


def _connect(socket_path: Path, startup: Settings, patience: float | None) -> PGconn:
    # libpq takes anything else for the name of a host, or for a list of hosts.
    if not socket_path.is_absolute() or "," in str(socket_path):
        raise Failure(f"the path of a server's socket has to be absolute and free of commas: {socket_path}")
    # PGHOSTADDR or PGSERVICE could lead it elsewhere, and no parameter overrides PGTZ or PGDATESTYLE.
    for name in filter(is_libpq_variable, list(os.environ)):
        os.environ.pop(name, None)

    settings = dict(startup)
    user, database, options = settings.pop("user"), settings.pop("database"), settings.pop("options", "")
    for name, value in settings.items():
        options += " -c " + re.sub(r"[\s\\]", r"\\\g<0>", f"{name}={value}")
    libpq = pq.PGconn.connect(encode(make_conninfo(
        host=str(socket_path.parent), port=socket_path.suffix[1:], user=user, dbname=database, options=options,
        connect_timeout=int(patience or 0))))
    if libpq.status != pq.ConnStatus.OK:
        complaint = decode(libpq.error_message).strip()
        libpq.finish()
        refusal = complaint.partition("FATAL:")[2].strip()
        raise SqlError(refusal) if refusal else Crash(f"cannot connect to the server: {complaint}")
    return libpq


def _dump(parameters: Sequence[object], binary: bool) -> tuple[list[bytes | None], Sequence[int], Sequence[int]]:
    """Their values, types and formats."""
    transformer = Transformer()
    values = transformer.dump_sequence(parameters, [PyFormat.BINARY if binary else PyFormat.TEXT] * len(parameters))
    return ([None if value is None else bytes(value) for value in values],
            transformer.types or (), transformer.formats or ())


def _message(report: PGresult) -> str:
    return decode(report.error_field(DiagnosticField.MESSAGE_PRIMARY))
