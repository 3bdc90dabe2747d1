"""A throw-away server. It listens only on a Unix socket, in a folder that is closed to other users."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tools.command import Failure, output_of, uninterrupted
from tools.connection import Connection, Crash, Settings, SqlError, is_libpq_variable
from tools.installation import Installation

SUPERUSER = "postgres"
PORT = 5432  # Only names the socket.
PATIENCE = 120.0  # Seconds, and more than any statement_timeout that the tests set.

_STARTUP_SECONDS = 120
_RUNAWAY_BYTES = 4 << 30  # Of one backend, which then gets an error before it can exhaust the machine.
_SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "autovacuum": "off",  # Statistics must not change between the runs of two planners.
    "optimizer.autopilot": "off",  # Nor may a plan change with the machine's timing, or a bad one of ours be hidden.
    "fsync": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "log_checkpoints": "off",
}


class Cluster:
    def __init__(self, installation: Installation, folder: Path, data: Path) -> None:
        self.installation = installation
        self.folder = folder
        self.socket = folder / f".s.PGSQL.{PORT}"
        self.is_sanitized = False
        self._data = data
        self._log = folder / "server.log"
        self._log_read = 0
        self._postmaster: subprocess.Popen[bytes] | None = None

    def connect(self, database: str = "postgres", settings: Settings = {},
                patience: float | None = PATIENCE) -> Connection:
        return Connection(self.socket, {"user": SUPERUSER, "database": database, **settings}, patience)

    def create_database(self, name: str) -> None:
        """Replaces any database of that name."""
        with self.connect() as connection:
            connection.run(f'DROP DATABASE IF EXISTS "{name}" WITH (FORCE)')
            connection.run(f'CREATE DATABASE "{name}" TEMPLATE template0')

    def client_environment(self) -> dict[str, str]:
        """Points libpq at this server, and at no other that the caller's environment names."""
        inherited = {name: value for name, value in os.environ.items() if not is_libpq_variable(name)}
        return inherited | {"PGHOST": str(self.folder), "PGPORT": str(PORT), "PGUSER": SUPERUSER}

    def psql_command(self, database: str) -> list[str]:
        return [str(self.installation.programs / "psql"), "-X", "-h", str(self.folder), "-U", SUPERUSER, database]

    def run_client(self, program: str, *arguments: str, given: str = "", warning: str = "") -> str:
        """The output of a program such as pg_dump. It has to succeed, and say nothing unless it gives the warning."""
        done = subprocess.run([self.installation.programs / program, *arguments], env=self.client_environment(),
                              input=given, capture_output=True, text=True)
        if done.returncode != 0 or (done.stderr and not (warning and warning in done.stderr)):
            raise Failure(f"{program} ends with status {done.returncode}:\n{done.stderr}")
        return done.stdout

    def recover(self) -> str:
        """Waits for the restart that follows a crash, and returns what the log says of its cause."""
        time.sleep(0.5)  # The postmaster accepts connections until it notices.
        self._wait_until_ready()
        causes = re.findall(r"^.*(?:TRAP:|PANIC:|terminate called|what\(\):|Sanitizer|runtime error:|Assertion"
                            r"|#[0-5] 0x|terminated by signal|exited with exit code).*$", self.take_log(), re.MULTILINE)
        return "\n".join(causes[-15:])

    def take_log(self) -> str:
        """What the server has logged since the last call."""
        with open(self._log, errors="replace") as log:
            log.seek(self._log_read)
            text = log.read()
            self._log_read = log.tell()
        return text

    @contextmanager
    def on_one_core(self, *connections: Connection) -> Iterator[None]:
        """For new backends and clients. Otherwise a round trip's time depends on whether the two share a core.

        Given connections, it moves their backends instead of new ones, so that parallel workers keep every core.
        """
        assert self._postmaster
        cores = os.sched_getaffinity(0)
        try:
            for process in (0, *([each.backend for each in connections] or [self._postmaster.pid])):
                os.sched_setaffinity(process, {max(cores)})
            yield
        finally:
            for process in (0, self._postmaster.pid):
                os.sched_setaffinity(process, cores)

    def back_up(self) -> Path:
        """A data directory for a standby of this server, which lasts as long as the server does."""
        backup = self.folder / "standby"
        if self.spawn([self.installation.programs / "pg_basebackup", "--write-recovery-conf", "--checkpoint=fast",
                       "--no-sync", "--wal-method=fetch", f"--pgdata={backup}"], self._log).wait() != 0:
            raise Failure(f"pg_basebackup failed:\n{self._log_tail()}")
        return backup

    def spawn(self, command: Sequence[str | Path], output: Path, environment: Settings = {},
              standard_input: Path = Path(os.devnull)) -> "subprocess.Popen[bytes]":
        """Starts a program as the user that the server runs as, out of reach of the terminal's Ctrl-C."""
        account = _unprivileged_account()
        with open(output, "ab") as sink, open(standard_input, "rb") as source:
            try:
                return subprocess.Popen(
                    ["setpriv", "--pdeathsig", "QUIT", *command],  # It ends with us, even if we are killed.
                    stdin=source, stdout=sink, stderr=sink, cwd=self.folder, start_new_session=True,
                    env={**self.client_environment(), "LC_ALL": "C", "HOME": str(self.folder), **environment},
                    user=account and account.pw_uid, group=account and account.pw_gid, extra_groups=account and [])
            except PermissionError as error:
                raise Failure(f"the server's unprivileged user cannot enter {self.folder}: set TMPDIR") from error

    def start(self, settings: Settings) -> None:
        if not (self._data / "PG_VERSION").exists():
            self._initialise()
        chosen = {**_SETTINGS, "unix_socket_directories": str(self.folder), **settings}
        options = [f"--{name}={value}" for name, value in chosen.items()]
        sanitizer = _sanitizer_environment(self.installation.library)
        self.is_sanitized = bool(sanitizer)
        limit = [] if sanitizer else ["prlimit", f"--data={_RUNAWAY_BYTES}"]  # A sanitizer maps terabytes.
        self._postmaster = self.spawn([*limit, self.installation.postgres, "-D", self._data, *options], self._log,
                                      sanitizer)
        self._wait_until_ready()

    def stop(self, keep_data: bool) -> None:
        if self._postmaster is None:
            return
        self._postmaster.send_signal(signal.SIGINT if keep_data else signal.SIGQUIT)
        try:
            self._postmaster.wait(timeout=60)
        except subprocess.TimeoutExpired:
            self._postmaster.send_signal(signal.SIGQUIT)
            self._postmaster.wait()

    def _initialise(self) -> None:
        make_server_folder(self._data)
        with self.spawn([self.installation.programs / "initdb", "--no-sync", "--auth=trust", "--encoding=UTF8",
                         "--locale=C", f"--username={SUPERUSER}", self._data], self._log) as initdb:
            try:
                if initdb.wait() != 0:
                    raise Failure(f"initdb failed:\n{self._log_tail()}")
            finally:
                initdb.terminate()

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while self._postmaster and self._postmaster.poll() is None and time.monotonic() < deadline:
            try:
                self.connect().close()
                return
            except (Crash, SqlError):
                time.sleep(0.05)
        raise Failure(f"the server did not start:\n{self._log_tail()}")

    def _log_tail(self) -> str:
        return "\n".join(self._log.read_text(errors="replace").splitlines()[-20:])


RUNNING: list[Cluster] = []  # Those of this process.


@contextmanager
def running_cluster(installation: Installation, settings: Settings = {}, data: Path | None = None) -> Iterator[Cluster]:
    """Nothing outlives the `with`, except a data directory that the caller names."""
    folder = Path(tempfile.mkdtemp(prefix="optimizer-cluster-"))
    cluster = Cluster(installation, folder, data or folder / "data")
    RUNNING.append(cluster)
    try:
        make_server_folder(folder)
        cluster.start(settings)
        yield cluster
    finally:
        with uninterrupted():
            RUNNING.remove(cluster)
            cluster.stop(keep_data=data is not None)
            shutil.rmtree(folder)


def await_replay(connection: Connection, primary: Connection) -> None:
    """Returns at once unless the connection is to a standby."""
    position = primary.run("SELECT pg_current_wal_lsn()").text
    deadline = time.monotonic() + 60
    while connection.run(f"SELECT pg_last_wal_replay_lsn() < '{position}' AND pg_is_in_recovery()").text == "t":
        if time.monotonic() > deadline:
            raise Failure("the standby does not catch up")
        time.sleep(0.01)


def make_server_folder(folder: Path) -> None:
    """Makes a folder that belongs to the server's user alone."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if account := _unprivileged_account():
        os.chown(folder, account.pw_uid, account.pw_gid)


def _unprivileged_account() -> pwd.struct_passwd | None:
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def _sanitizer_environment(library: Path) -> Settings:
    """AddressSanitizer has to be loaded first, with the C++ runtime whose exceptions it intercepts."""
    if not (sanitizer := re.search(r"=> (\S*/libasan\.so\S*)", output_of(["ldd", library]))):
        return {}
    bundled = library.with_name("libstdc++.so.6")  # conda's servers need their own, which is newer.
    runtime = bundled if bundled.exists() else bundled.name
    return {"LD_PRELOAD": f"{sanitizer[1]} {runtime}", "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1"}
