"""What the scene keeps about each aneurysm, and the result that the user's corrections give."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from AneurysmSegmentationLib.runs import Run
from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.sac import Aneurysm, Coil, View, recut_at_curve, recut_at_plane, with_calipers
from neuroct.caliper import Caliper
from neuroct.errors import InputError
from neuroct.results.aneurysm import SacNotes
from neuroct.scene.case import Case
from neuroct.scene.markups import same_points

CALIPER_KEYS = ("neck_mm", "width_mm", "depth_mm")
CURVE, PLANE = "neck_curve", "neck_plane"

_NECK_LOST = "The neck that you had moved does not cut the new outline, so the automatic neck is shown. Move it again."

Points = list[list[float]]


@dataclass
class Sac:
    """One click and what the user has done to its aneurysm, in forms that JSON holds. Places are LPS.

    serial: names its nodes, and stays when other aneurysms are removed.
    neck: empty, or the user's CURVE as its points, or PLANE as its origin and the tip of its normal.
    pinned, views: the ends of the user's calipers, and the direction and up of the view that each was pinned in.
    drawn: where each markup lay when the values were last brought up to date.
    automatic: the values before any correction.
    earlier_centre: the aneurysm of an earlier result that the user has paired with this one.
    """

    serial: int
    click: list[float]
    neck: dict[str, Points] = field(default_factory=dict)
    pinned: dict[str, Points] = field(default_factory=dict)
    views: dict[str, Points] = field(default_factory=dict)
    drawn: dict[str, Points] = field(default_factory=dict)
    automatic: dict[str, float | None] = field(default_factory=dict)
    coils: Points = field(default_factory=list)
    earlier_centre: list[float] | None = None
    study_case: str = ""

    @property
    def holds_work(self) -> bool:
        return bool(self.neck or self.pinned or self.coils)

    @property
    def notes(self) -> SacNotes:
        views = {key: View(*np.array(view)) for key, view in self.views.items()}
        return SacNotes([Coil(*coil) for coil in self.coils], views)

    def role(self, part: str) -> str:
        """Of its "sac" model, its CURVE or PLANE, or a caliper's line."""
        return f"{part}_{self.serial}"

    def pin(self, key: str, ends_lps: Any, view: View | None) -> None:
        self.pinned[key] = np.asarray(ends_lps).tolist()
        self.views.pop(key, None)
        if view:
            self.views[key] = [view.direction_lps.tolist(), view.up_lps.tolist()]


def read_sacs(case: Case) -> list[Sac]:
    return [Sac(**stored) for stored in case.get("sacs", [])]


def write_sacs(case: Case, sacs: Sequence[Sac]) -> None:
    case.set("sacs", [vars(sac) for sac in sacs])


def sacs_at(clicks_lps: np.ndarray, known: Sequence[Sac]) -> list[Sac]:
    """One for each click. A click that has not moved keeps its corrections."""
    sacs, unclaimed = [], list(known)
    last_serial = max((sac.serial for sac in known), default=0)
    for serial, click in enumerate(clicks_lps, last_serial + 1):
        sac = next((one for one in unclaimed if same_points(one.click, click)), Sac(serial, click.tolist()))
        unclaimed = [one for one in unclaimed if one is not sac]
        sacs.append(sac)
    return sacs


def corrected(run: Run, sacs: Sequence[Sac]) -> AneurysmResult:
    result = run.result
    for index, sac in enumerate(sacs):
        aneurysm = with_neck(run, index, sac)
        pinned = {key: Caliper(*np.array(ends)) for key, ends in sac.pinned.items()}
        result = result.with_aneurysm(index, with_calipers(aneurysm, pinned) if pinned else aneurysm)
    return result


def with_neck(run: Run, index: int, sac: Sac) -> Aneurysm:
    """A neck that was moved before the outline changed may no longer cut it."""
    try:
        return recut(run, index, sac)
    except InputError:
        return replace(run.result.aneurysms[index], warnings=(*run.result.aneurysms[index].warnings, _NECK_LOST))


def recut(run: Run, index: int, sac: Sac) -> Aneurysm:
    """The aneurysm with the user's neck, if there is one. It raises InputError if that neck misses the sac."""
    automatic = run.result.aneurysms[index]
    if not sac.neck:
        return automatic
    if index not in run.recuts or run.recuts[index][0] != sac.neck:
        if CURVE in sac.neck:
            aneurysm = recut_at_curve(automatic, sac.neck[CURVE])
        else:
            origin, tip = np.array(sac.neck[PLANE])
            aneurysm = recut_at_plane(automatic, origin, tip - origin)
        run.recuts[index] = sac.neck, aneurysm
    return run.recuts[index][1]
