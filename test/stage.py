"""Set-up that tests share, without depending on which of them ran before, or on how those ended."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar


class Subject(Protocol):
    def require(self, step: str, /) -> object:
        """Takes a step of the set-up, or raises."""

    def is_alive(self) -> bool:
        """False after a crash."""

    def close(self) -> None:
        """Ends it for good."""


S = TypeVar("S", bound=Subject)


class Stage(Generic[S]):
    """Keeps one subject, such as a database, for as long as the next test's set-up only adds to it."""

    def __init__(self, start: Callable[[], S]) -> None:
        self._start = start
        self._subject: S | None = None
        self._scene: object = None
        self._taken: list[str] = []

    def __enter__(self) -> "Stage[S]":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._clear()

    def after(self, steps: Sequence[str], scene: object = None) -> S:
        """The subject after these steps. Another `scene`, such as another file of tests, gets a fresh one."""
        continues = scene == self._scene and list(steps[:len(self._taken)]) == self._taken
        if not (self._subject and continues and self._subject.is_alive()):
            self._clear()
            self._subject, self._scene = self._start(), scene
        for step in steps[len(self._taken):]:
            self._subject.require(step)
            self._taken.append(step)
        return self._subject

    def _clear(self) -> None:
        if self._subject:
            self._subject.close()
        self._subject, self._taken = None, []
