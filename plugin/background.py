"""Work that would stall the window, done on other threads."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .qt import QtCore

Outcome = TypeVar("Outcome")

POOL = ThreadPoolExecutor(3, "leafcube-window")


class Background(QtCore.QTimer):
    """Runs one piece of work at a time for a Qt object; new work supersedes the last.

    The timer looks for the outcome, so no thread ever touches an object that Qt has deleted.
    """

    _future: Future

    def __init__(self, owner: QtCore.QObject) -> None:
        super().__init__(owner)
        self.setInterval(10)
        self.timeout.connect(self._deliver)

    def run(self, work: Callable[[], Outcome], done: Callable[[Outcome], None]) -> None:
        """Call `work` on another thread, and then `done` with its outcome on this one."""
        self.follow(POOL.submit(work), done)

    def follow(self, future: Future[Outcome], done: Callable[[Outcome], None]) -> None:
        """Call `done`, on this thread, with the outcome of work that is under way elsewhere."""
        self.cancel()
        self._future, self._done = future, done
        self.start()

    def cancel(self) -> None:
        """Drop the work if it has not begun, and in any case its outcome."""
        if self.isActive():
            self._future.cancel()
            self.stop()

    def _deliver(self) -> None:
        if self._future.done():
            self.stop()
            self._done(self._future.result())
