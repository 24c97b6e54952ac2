"""The kinds of simulated pixel."""

from enum import IntFlag


class Kind(IntFlag):
    """A layer of leaves as 4SAIL has it, shoots or crowns, or one leaf in a centimetre pixel.

    The plants may also be sparse, stand in rows with sunlit ground between them, or be in flower.
    """

    LAYER = 0
    CROWN = 1
    SINGLE_LEAF = 2
    SPARSE = 4
    IN_ROWS = 8
    IN_FLOWER = 16
