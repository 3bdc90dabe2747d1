"""Repeatable random choices."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)

    def chance(self, percent: float) -> bool:
        return self._random.random() * 100 < percent

    def between(self, low: int, high: int) -> int:
        return low + int(self._random.random() * (high - low + 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random.random() * len(choices))]

    def some(self, choices: Sequence[T], low: int, high: int) -> list[T]:
        """Different ones, in random order, and fewer than `low` only if there are no more."""
        return self._random.sample(choices, min(len(choices), self.between(low, high)))

    def weighted(self, *choices: tuple[float, T]) -> T:
        left = self._random.random() * sum(weight for weight, _ in choices)
        for weight, choice in choices:
            if (left := left - weight) < 0:
                return choice
        return choices[0][1]

    @contextmanager
    def replaying(self, seed: int) -> Iterator[None]:
        """Makes the same choices each time that it gets the same seed."""
        usual, self._random = self._random, random.Random(seed)
        try:
            yield
        finally:
            self._random = usual
