"""Why a pixel has a value or has none."""

from enum import IntEnum

BAND_NAMES = ("value", "uncertainty", "status")


class Status(IntEnum):
    """The values of a map's third band."""

    MAPPED = 0
    NO_DATA = 1
    NOT_VEGETATION = 2
    UNLIKE_TRAINING = 3


LABELS = {
    Status.MAPPED: "mapped",
    Status.NO_DATA: "no data",
    Status.NOT_VEGETATION: "not vegetation",
    Status.UNLIKE_TRAINING: "unlike the training data",
}
