"""The change in one value between two results, and whether it is more than measuring twice would give."""

from dataclasses import dataclass
from enum import StrEnum

from neuroct.quantity import Quantity
from neuroct.studies.repeatability import REPEATABILITY

GROWTH_MM = 1.0
GROWTH_KEYS = ("neck_mm", "width_mm", "depth_mm")
HEADINGS = ("Value", "Earlier", "Later", "Change", "Threshold", "Verdict")


class Verdict(StrEnum):
    LARGER = "larger"
    SMALLER = "smaller"
    UNCHANGED = "within threshold"


@dataclass(frozen=True)
class Change:
    """Only values of known repeatability have a threshold and a verdict."""

    key: str
    quantity: Quantity
    earlier: float | None
    later: float | None

    @property
    def difference(self) -> float | None:
        # Rounded, or 4.1 - 3.1 would fall short of 1 mm.
        return None if self.earlier is None or self.later is None else round(self.later - self.earlier, 9)

    @property
    def threshold(self) -> float | None:
        if self.earlier is None or self.later is None or self.key not in REPEATABILITY:
            return None
        return max(REPEATABILITY[self.key].at(self.earlier, self.later), GROWTH_MM if self.key in GROWTH_KEYS else 0)

    @property
    def verdict(self) -> Verdict | None:
        if self.difference is None or self.threshold is None:
            return None
        if abs(self.difference) < self.threshold:
            return Verdict.UNCHANGED
        return Verdict.LARGER if self.difference > 0 else Verdict.SMALLER

    @property
    def difference_text(self) -> str:
        if self.difference is None:
            return ""
        text = ("+" if self.difference > 0 else "") + self.quantity.text(self.difference)
        if self.earlier and self.quantity.unit != "%":
            text += f" ({self.difference / self.earlier:+z.0%})"
        return text

    @property
    def cells(self) -> tuple[str, ...]:
        """A table row under `HEADINGS`."""
        show = self.quantity.text
        threshold = "" if self.threshold is None else show(self.threshold)
        verdict = self.verdict or ""
        return self.quantity.label, show(self.earlier), show(self.later), self.difference_text, threshold, str(verdict)
