"""Why a pixel has a value or has none."""

from collections.abc import Mapping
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


# The tag in which a map says what status 2 means there, if not "not vegetation".
MASKED_TAG = "masked"


def status_labels(tags: Mapping[str, str]) -> dict[Status, str]:
    """What each status means in a map with these tags."""
    return LABELS | {Status.NOT_VEGETATION: tags.get(MASKED_TAG, LABELS[Status.NOT_VEGETATION])}
