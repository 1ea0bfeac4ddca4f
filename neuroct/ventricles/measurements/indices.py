"""The linear indices of the ventricles, from their calipers and the callosal angle."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from neuroct.caliper import Angle, Caliper
from neuroct.numerics.statistics import SDS_IN_90_PERCENT
from neuroct.ventricles.measurements.frame import HeadFrame

CALLOSAL_ANGLE, MIDLINE_SHIFT = "callosal_angle_degrees", "midline_shift_mm"


class Span(StrEnum):
    """The calipers. Widths run from the patient's right to left, heights upwards, and the shift from the midplane."""

    FRONTAL_HORNS = "Frontal horns"
    SKULL_AT_FRONTAL_HORNS = "Inner skull at frontal horns"
    OCCIPITAL_HORNS = "Occipital horns"
    WIDEST_SKULL = "Widest inner skull"
    THIRD_VENTRICLE = "Third ventricle"
    LEFT_TEMPORAL_HORN = "Left temporal horn"
    RIGHT_TEMPORAL_HORN = "Right temporal horn"
    FRONTAL_HORN_HEIGHT = "Frontal horn height"
    SKULL_HEIGHT = "Inner skull height"
    MIDLINE_SHIFT = "Midline shift"

    @property
    def key(self) -> str:
        """The name under which results list this caliper."""
        return self.name.lower()

    @property
    def is_height(self) -> bool:
        """Heights are taken on a coronal plane, and all else on axial ones."""
        return self in (Span.FRONTAL_HORN_HEIGHT, Span.SKULL_HEIGHT)


SKULL_SPANS = (Span.SKULL_AT_FRONTAL_HORNS, Span.WIDEST_SKULL, Span.SKULL_HEIGHT)
SPANS_OF_INDEX = {
    "evans_index": (Span.FRONTAL_HORNS, Span.SKULL_AT_FRONTAL_HORNS),
    "z_evans_index": (Span.FRONTAL_HORN_HEIGHT, Span.SKULL_HEIGHT),
    "frontal_occipital_horn_ratio": (Span.FRONTAL_HORNS, Span.OCCIPITAL_HORNS, Span.WIDEST_SKULL),
    "third_ventricle_width_mm": (Span.THIRD_VENTRICLE,),
    "left_temporal_horn_width_mm": (Span.LEFT_TEMPORAL_HORN,),
    "right_temporal_horn_width_mm": (Span.RIGHT_TEMPORAL_HORN,),
    MIDLINE_SHIFT: (Span.MIDLINE_SHIFT,),
}
"""An index of one span is its length. An index of several is the mean of the ventricles' spans over the skull's."""

NO_SKULL = "The inner table is missing where the skull is measured, as after a craniectomy or at the scan's edge."
NO_HORNS = "One of the {} horns is collapsed or out of view."
NO_TEMPORAL_HORN = "This temporal horn is too thin to see, as a normal one often is, or it is out of view."
WHY_MISSING = dict.fromkeys(SKULL_SPANS, NO_SKULL) | {
    Span.FRONTAL_HORNS: NO_HORNS.format("frontal"),
    Span.OCCIPITAL_HORNS: NO_HORNS.format("occipital"),
    Span.THIRD_VENTRICLE: "The third ventricle is collapsed or out of view.",
    Span.LEFT_TEMPORAL_HORN: NO_TEMPORAL_HORN,
    Span.RIGHT_TEMPORAL_HORN: NO_TEMPORAL_HORN,
    Span.FRONTAL_HORN_HEIGHT: "No whole frontal horn shows on the coronal plane through the anterior commissure.",
    Span.MIDLINE_SHIFT: "The septum was not found: one frontal horn is collapsed or out of view.",
}
NO_ROOFS = "At the posterior commissure, a lateral ventricle is out of view or too small to show its roof in this scan."


@dataclass(frozen=True, eq=False)
class Indices:
    """`plane_normal_lps` is the normal of the axial planes. What release 0.2.0 stored has no `frame`.

    `sds_mm` and `angle_sd_degrees` are the standard deviations of what was placed automatically.
    """

    calipers: Mapping[Span, Caliper]
    plane_normal_lps: np.ndarray
    frame: HeadFrame | None = None
    angle: Angle | None = None
    sds_mm: Mapping[Span, float] = field(default_factory=dict)
    angle_sd_degrees: float | None = None

    @property
    def values(self) -> dict[str, float | None]:
        """By their keys in `result.json`."""
        return {index: self._value(index) for index in SPANS_OF_INDEX} | {CALLOSAL_ANGLE: self.callosal_angle_degrees}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 90 % interval of each value that the user has had no hand in."""
        intervals = {}
        for index, value in self.values.items():
            if value is not None and (sd := self._sd(index, value)):
                low, high = value - SDS_IN_90_PERCENT * sd, value + SDS_IN_90_PERCENT * sd
                intervals[index] = (low if index == MIDLINE_SHIFT else max(low, 0.0), high)
        return intervals

    @property
    def unmeasured(self) -> dict[str, str]:
        """Why each value that is None is so."""
        reasons = {} if self.angle else {CALLOSAL_ANGLE: NO_ROOFS}
        for index, spans in SPANS_OF_INDEX.items():
            if self._value(index) is None:
                missing = (WHY_MISSING[span] for span in spans if span not in self.calipers)
                reasons[index] = next(missing, "A caliper has no length.")
        return reasons

    @property
    def evans_index(self) -> float | None:
        return self._value("evans_index")

    @property
    def frontal_occipital_horn_ratio(self) -> float | None:
        return self._value("frontal_occipital_horn_ratio")

    @property
    def third_ventricle_width_mm(self) -> float | None:
        return self._value("third_ventricle_width_mm")

    @property
    def callosal_angle_degrees(self) -> float | None:
        """The angle that opens upwards. It passes 180 where the roofs fall away from the midline."""
        if not (self.angle and self.frame):
            return None
        middle_lps = (self.angle.start_lps + self.angle.end_lps) / 2
        across = np.cross(self.frame.posterior_lps, self.angle.end_lps - self.angle.start_lps)
        rises = (middle_lps - self.angle.vertex_lps) @ across * (across @ self.frame.superior_lps) >= 0
        return self.angle.degrees if rises else 360 - self.angle.degrees

    def normal_lps(self, span: Span) -> np.ndarray:
        """That of the plane on which the caliper is taken."""
        return self.frame.posterior_lps if span.is_height and self.frame else self.plane_normal_lps

    def with_calipers(self, moved: Mapping[Span, Caliper]) -> "Indices":
        """The indices after the user has dragged some calipers."""
        sds_mm = {span: sd for span, sd in self.sds_mm.items() if span not in moved}
        return replace(self, calipers={**self.calipers, **moved}, sds_mm=sds_mm)

    def with_angle(self, angle: Angle) -> "Indices":
        """The indices after the user has dragged the callosal angle."""
        return replace(self, angle=angle, angle_sd_degrees=None)

    def _value(self, index: str) -> float | None:
        if any(span not in self.calipers for span in SPANS_OF_INDEX[index]):
            return None
        *others, last = (self.calipers[span] for span in SPANS_OF_INDEX[index])
        if index == MIDLINE_SHIFT and self.frame:
            return float((last.end_lps - last.start_lps) @ self.frame.left_lps)
        if not all(caliper.length_mm for caliper in (*others, last)):
            return None
        return sum(one.length_mm for one in others) / len(others) / last.length_mm if others else last.length_mm

    def _sd(self, index: str, value: float) -> float | None:
        if index == CALLOSAL_ANGLE:
            return self.angle_sd_degrees
        if any(span not in self.sds_mm for span in SPANS_OF_INDEX[index]):
            return None
        *others, last = (self.sds_mm[span] for span in SPANS_OF_INDEX[index])
        if not others:
            return last
        return float(np.hypot(np.mean(others), value * last)) / self.calipers[SPANS_OF_INDEX[index][-1]].length_mm
