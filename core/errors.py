"""The one exception type that front ends show to users."""

from collections.abc import Iterator
from contextlib import contextmanager


class LeafcubeError(Exception):
    """Bad input, or a job that cannot be done. It says what is wrong, where, and what to do.

    `field` names the request's field at fault, so that a dialog can show the message beside it.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blame(field: str) -> Iterator[None]:
    """Lay any error raised inside at a request's `field`, unless it names one already."""
    try:
        yield
    except LeafcubeError as error:
        error.field = error.field or field
        raise
