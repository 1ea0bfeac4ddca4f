"""The paper's three tissue classes."""

from enum import IntEnum


class Tissue(IntEnum):
    """The value is the tissue's column in every table of probabilities."""

    VESSEL = 0
    BACKGROUND = 1
    BONE = 2
