"""How a long job tells its front end where it has got to."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """What a job is doing, the share of it that is done, and a search's (model, RMSE) so far."""

    stage: str
    fraction: float
    leaderboard: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Progress:
    """Call it with a stage and a fraction from 0 to 1. `part` hands a slice to a sub-task."""

    listener: Callable[[Step], None] | None = None
    start: float = 0.0
    end: float = 1.0

    def __call__(
        self, stage: str, fraction: float, leaderboard: tuple[tuple[str, float], ...] = ()
    ) -> None:
        if self.listener is not None:
            self.listener(Step(stage, self._overall(fraction), leaderboard))

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a sub-task that takes this task from `start` to `end`."""
        return Progress(self.listener, self._overall(start), self._overall(end))

    def _overall(self, fraction: float) -> float:
        return self.start + (self.end - self.start) * fraction


SILENT = Progress()
