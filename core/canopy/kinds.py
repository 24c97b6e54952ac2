"""The kinds of simulated pixel."""

from enum import IntEnum


class Kind(IntEnum):
    """A layer of leaves as 4SAIL has it, shoots or crowns, or one leaf in a centimetre pixel."""

    LAYER = 0
    CROWN = 1
    SINGLE_LEAF = 2
