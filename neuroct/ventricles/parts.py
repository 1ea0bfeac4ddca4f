"""The four ventricles and their label values."""

from enum import IntEnum


class Part(IntEnum):
    LEFT_LATERAL = 1
    RIGHT_LATERAL = 2
    THIRD = 3
    FOURTH = 4

    @property
    def key(self) -> str:
        """The name under which results list this part."""
        return self.name.lower()
