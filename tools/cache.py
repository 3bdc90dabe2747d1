"""The folder, outside the checkout, for what is slow to make and safe to delete."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("OPTIMIZER_CACHE"):
        folder = Path(chosen).resolve()
    elif os.geteuid() == 0:
        folder = Path("/var/cache/optimizer")  # Root's home is closed to the user that the server runs as.
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "optimizer"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keeps other runs away from one entry."""
    with open(cache_folder() / f"{name}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another run to finish with {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, create: Callable[[Path], None]) -> Path:
    """The entry called `name`. `create` makes its folder, unless an earlier call ran to the end."""
    folder = cache_folder() / name
    complete = folder / ".complete"
    with locked(name):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            create(folder)
            complete.touch()
    return folder
