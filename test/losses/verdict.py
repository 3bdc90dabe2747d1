"""What counts as a loss."""

from dataclasses import dataclass
from enum import Enum

from tools.stopwatch import Allowance

ALLOWED = Allowance(2, 2)
SEVERE_FACTOR = 10

_SUSPECT_WORK_FACTOR = 3
_NEGLIGIBLE_WORK = 5000  # In rows, which take well under the allowance's 2 ms.


class Measure(Enum):
    WHOLE = "at default settings, planning included"
    EXECUTION = "with bypass = off, by execution alone"


@dataclass(frozen=True)
class Times:
    stock_ms: float
    our_ms: float
    is_stopped: bool = False  # Then ours is only a lower bound.

    @property
    def is_loss(self) -> bool:
        return ALLOWED.is_exceeded(self.stock_ms, self.our_ms)

    @property
    def is_severe(self) -> bool:
        """Only a loss can be, so that 0.01 ms against 0.2 ms is not."""
        return self.is_loss and self.ratio > SEVERE_FACTOR

    @property
    def ratio(self) -> float:
        return self.our_ms / max(self.stock_ms, 0.001)

    def cures(self, loss: "Times") -> bool:
        """Noise can take a narrow loss just inside the allowance, so the time has to halve too."""
        return not self.is_loss and not self.is_stopped and self.our_ms < loss.our_ms / 2

    def __str__(self) -> str:
        return f"{'over ' * self.is_stopped}{self.our_ms:.1f} ms against {self.stock_ms:.1f} ms"


def does_more_work(stock_work: float, our_work: float) -> bool:
    """Work does not depend on the machine's load, so it shows a loss that one slow stock run would hide."""
    return our_work > _SUSPECT_WORK_FACTOR * stock_work + _NEGLIGIBLE_WORK
