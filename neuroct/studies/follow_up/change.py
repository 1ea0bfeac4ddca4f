"""The change in one value between two results, and whether it is more than measuring twice would give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from neuroct.numerics.statistics import SDS_IN_90_PERCENT
from neuroct.quantity import Quantity, interval_at, value_at
from neuroct.studies.follow_up.repeatability import REPEATABILITY

GROWTH_MM = 1.0
GROWTH_KEYS = ("neck_mm", "width_mm", "depth_mm")
HEADINGS = ("Value", "Earlier", "Later", "Change", "Threshold", "Verdict")
SDS_OF_THRESHOLD = 2.33  # one unchanged value in 50 passes the threshold

Values = Mapping[str, Any]


class Verdict(StrEnum):
    LARGER = "larger"
    SMALLER = "smaller"
    UNCHANGED = "within threshold"


@dataclass(frozen=True)
class Change:
    """A value without a threshold gets no verdict."""

    key: str
    quantity: Quantity
    earlier: float | None
    later: float | None
    threshold: float | None = None

    @property
    def difference(self) -> float | None:
        # Rounded, or 4.1 - 3.1 would fall short of 1 mm.
        return None if self.earlier is None or self.later is None else round(self.later - self.earlier, 9)

    @property
    def verdict(self) -> Verdict | None:
        """Of its size: a shift that passes to the other side and goes farther there is larger."""
        if self.earlier is None or self.later is None or self.threshold is None:
            return None
        if abs(self.difference or 0) < self.threshold or not self.difference:
            return Verdict.UNCHANGED
        return Verdict.LARGER if abs(self.later) >= abs(self.earlier) else Verdict.SMALLER

    @property
    def difference_text(self) -> str:
        if self.difference is None:
            return ""
        text = self.quantity.signed_text(self.difference)
        if self.earlier and self.quantity.unit not in ("%", "°") and self.key != "midline_shift_mm":
            text += f" ({self.difference / self.earlier:+z.0%})"
        return text

    @property
    def cells(self) -> tuple[str, ...]:
        """A table row under `HEADINGS`."""
        show = self.quantity.text
        threshold = "" if self.threshold is None else show(self.threshold)
        verdict = self.verdict or ""
        return self.quantity.label, show(self.earlier), show(self.later), self.difference_text, threshold, str(verdict)


def changes_between(quantities: Mapping[str, Quantity], earlier: Values, later: Values) -> tuple[Change, ...]:
    """Of each value that at least one of the results has."""
    changes = []
    for key, quantity in quantities.items():
        old, new = value_at(earlier, key), value_at(later, key)
        if old is not None and new is not None:
            changes.append(Change(key, quantity, old, new, _threshold(key, earlier, later, (old, new))))
        elif (old, new) != (None, None):
            changes.append(Change(key, quantity, old, new))
    return tuple(changes)


def _threshold(key: str, earlier: Values, later: Values, values: tuple[float, float]) -> float | None:
    intervals = [interval for record in (earlier, later) if (interval := interval_at(record, key))]
    if len(intervals) == 2:
        reaches = (max(value - low, high - value) for value, (low, high) in zip(values, intervals, strict=True))
        threshold = SDS_OF_THRESHOLD / SDS_IN_90_PERCENT * math.hypot(*reaches)
    elif key in REPEATABILITY:
        threshold = REPEATABILITY[key].at(*values)
    else:
        return None
    return max(threshold, GROWTH_MM if key in GROWTH_KEYS else 0)
