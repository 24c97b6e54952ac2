"""The files that the host has open, which it must let go of while the engine replaces them."""

from concurrent.futures import Future
from pathlib import Path


class OpenFiles:
    """For a host that keeps no file open."""

    def close(self, files: list[Path]) -> Future[str]:
        """Let go of these files. The outcome is "", or else why they must not be replaced."""
        closed: Future[str] = Future()
        closed.set_result("")
        return closed

    def reopen(self) -> None:
        """Take up again whatever was closed."""
