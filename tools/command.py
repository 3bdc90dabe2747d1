"""How a command starts, runs other programs and ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Failure(Exception):
    """Ends the command with a message instead of a traceback."""


def run_command(main: Callable[[], bool]) -> NoReturn:
    """Exits with 0 if `main` returns true. An interrupt unwinds the stack, so that every `with` cleans up."""
    raise_on_interrupt(lambda number: SystemExit(128 + number))
    sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, errors="backslashreplace", closefd=False)
    os.umask(0o022)  # The server may run as another user, and reads what we write.
    try:
        sys.exit(0 if main() else 1)
    except Failure as failure:
        sys.exit(f"error: {failure}")


def raise_on_interrupt(exception: Callable[[int], BaseException]) -> None:
    """Only the first one counts, so that no other cuts the clean-up short."""

    def unwind(number: int, _frame: object) -> None:
        for interrupt in _INTERRUPTS:
            signal.signal(interrupt, signal.SIG_IGN)
        raise exception(number)

    for interrupt in _INTERRUPTS:
        signal.signal(interrupt, unwind)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds interrupts back until a clean-up is complete."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def output_of(command: Sequence[str | Path]) -> str:
    """Runs a program in the checkout. Its complaints are shown only if it fails."""
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, close_fds=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def make(*arguments: str) -> None:
    """Runs make with the variables and the job slots of the make that started us."""
    if subprocess.run(["make", "--no-print-directory", "-s", *arguments], cwd=ROOT, close_fds=False).returncode != 0:
        raise Failure("the build failed")


def place(path: Path, line: int | None = None) -> str:
    """A file of the checkout, or a line of it, as messages name it."""
    return f"{path.relative_to(ROOT)}" + (f":{line}" if line else "")


def words(text: str) -> list[str]:
    """The items of a make variable, separated by commas or spaces."""
    return text.replace(",", " ").split()
