"""A connection to a fresh database, which can be set up again after a crash."""

from tools.cluster import Cluster
from tools.connection import Connection, Crash, SqlError
from tools.result import Result

_DATABASE = "scratch"


class Session:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.history: list[str] = []  # The statements that made the database and the session what they are.
        self._open()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def is_alive(self) -> bool:
        return self.connection.is_alive()

    def prepare(self, sql: str) -> Result:
        """Runs a statement whose effect later ones depend on."""
        result = self.connection.attempt(sql)
        if not result.sqlstate:
            self.history.append(sql)
        return result

    def require(self, sql: str) -> None:
        """Like `prepare`, for a statement that has to succeed."""
        if (result := self.prepare(sql)).sqlstate:
            raise SqlError(f"{result.outcome}\nin: {sql.strip()[:1000]}")

    def another_connection(self) -> Connection:
        return self._cluster.connect(_DATABASE)

    def recover(self, crash: Crash) -> str:
        """Carries on from where the history ends, and returns an account of the crash."""
        self.connection.close()
        cause = self._cluster.recover()
        self._open()
        return f"CRASH: {crash}\n{cause}"

    def _open(self) -> None:
        self._cluster.create_database(_DATABASE)
        self.connection = self._cluster.connect(_DATABASE)
        for sql in self.history:
            self.connection.run(sql)
