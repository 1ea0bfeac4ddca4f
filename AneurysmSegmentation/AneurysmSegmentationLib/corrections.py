"""A result under the user's corrections, and the corrections that the user makes by moving its markups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonDataModel import vtkStaticCellLocator

from AneurysmSegmentationLib.markups import moved_parts, points_of
from AneurysmSegmentationLib.sacs import NeckTool, Sac
from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.planning import Planner
from neuroct.aneurysm.sac import Aneurysm, View, recut_at_curve, recut_at_plane, with_calipers
from neuroct.caliper import Caliper
from neuroct.caution import Caution
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.scene.case import Case
from neuroct.scene.markups import same_points
from neuroct.volume import Volume

_FARTHEST_FROM_SAC_MM = 2.0  # a rater may put the neck a little lower than it was found
_ROUNDING_MM = 0.1
_NECK_LOST = Caution(
    "neck_lost",
    "The neck that you had moved does not cut the new outline, so the automatic neck is shown. Move it again.",
)


@dataclass(frozen=True, eq=False)
class Surface:
    mesh: Mesh

    def nearest(self, point_lps: np.ndarray) -> np.ndarray:
        found = [0.0] * 3
        self._locator.FindClosestPoint(point_lps, found, reference(0), reference(0), reference(0.0))
        return np.array(found)

    @cached_property
    def _locator(self) -> vtkStaticCellLocator:
        locator = vtkStaticCellLocator(data_set=self.mesh.to_polydata())
        locator.BuildLocator()
        return locator


@dataclass(frozen=True, eq=False)
class Measurement:
    """`result` is what the scene shows. `automatic` has its aneurysms without corrections, from which a neck is cut.

    The `planner` keeps what it has found for as long as the lumen holds.
    """

    result: AneurysmResult
    automatic: tuple[Aneurysm, ...]
    wall: Surface
    seconds: float
    planner: Planner

    @classmethod
    def of(cls, result: AneurysmResult, seconds: float, scan: Volume | None) -> "Measurement":
        return cls(result, result.aneurysms, Surface(result.lumen), seconds, Planner(result, scan))

    def corrected(self, before: Sequence[Sac], after: Sequence[Sac]) -> "Measurement":
        """Only what the user has changed is measured again. A neck that misses its sac raises InputError."""
        result = self.result
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            takes_back = old.pinned.keys() - new.pinned.keys() or "max_size_mm" in result.aneurysms[index].edited
            if old.neck != new.neck or (old.pinned != new.pinned and takes_back):
                result = result.with_aneurysm(index, _pinned(_recut(self.automatic[index], new), new))
            elif old.pinned != new.pinned:
                result = result.with_aneurysm(index, _pinned(result.aneurysms[index], new))
        return self._showing(result)

    def with_earlier_corrections(self, sacs: Sequence[Sac]) -> "Measurement":
        """They were made on another outline, which a neck may no longer cut."""
        result = self.result
        for index, (automatic, sac) in enumerate(zip(self.automatic, sacs, strict=True)):
            try:
                aneurysm = _recut(automatic, sac)
            except InputError:
                aneurysm, sac.neck = replace(automatic, warnings=(*automatic.warnings, _NECK_LOST)), {}
            result = result.with_aneurysm(index, _pinned(aneurysm, sac))
        return self._showing(result)

    def _showing(self, result: AneurysmResult) -> "Measurement":
        """A second click in a sac shares the corrections of the first."""
        firsts = (first or number for number, first in enumerate(self.result.same_sac_as, 1))
        return replace(self, result=replace(result, aneurysms=tuple(result.aneurysms[first - 1] for first in firsts)))

    def on_wall(self, index: int, key: str, point_lps: np.ndarray) -> np.ndarray:
        """Where a caliper's end belongs. The depth starts in the neck's opening, so for it that counts as wall too."""
        sac, on_wall = self.result.aneurysms[index].sac, self.wall.nearest(point_lps)
        if sac is None:
            return on_wall
        closed = Surface(sac)
        places = [on_wall, closed.nearest(point_lps)] if key == "depth_mm" else [on_wall]
        place = min(places, key=lambda found: np.linalg.norm(found - point_lps))
        if np.linalg.norm(closed.nearest(place) - place) > _FARTHEST_FROM_SAC_MM:
            raise InputError(
                "That end does not lie on this aneurysm. If the sac reaches that far, move its neck first."
            )
        return place

    def adopt_moved_markups(self, case: Case, sacs: Sequence[Sac], view: View | None) -> None:
        """Make them the sacs' corrections."""
        for index, sac in enumerate(sacs):
            for part in moved_parts(case, sac):
                points_lps = points_of(case, sac, part)
                if part == NeckTool.CURVE:
                    sac.neck = {part: [self.wall.nearest(point).tolist() for point in points_lps]}
                elif len(points_lps) != len(sac.drawn[part]):
                    continue  # a line or plane that has lost a point is drawn again as it was
                elif part == NeckTool.PLANE:
                    sac.neck = {part: points_lps.tolist()}
                else:
                    ends = zip(points_lps, sac.drawn[part], strict=True)
                    stuck = [old if same_points(now, old) else self.on_wall(index, part, now) for now, old in ends]
                    sac.pin(part, stuck, view)


def _recut(automatic: Aneurysm, sac: Sac) -> Aneurysm:
    for tool, points_lps in sac.neck.items():
        return _recut_with(automatic, tool, tuple(map(tuple, points_lps)))
    return automatic


@lru_cache(maxsize=1)  # a neck is let go where it was last dragged to
def _recut_with(automatic: Aneurysm, tool: str, points_lps: tuple[tuple[float, ...], ...]) -> Aneurysm:
    if tool == NeckTool.CURVE:
        return recut_at_curve(automatic, points_lps)
    origin, tip = np.array(points_lps)
    return recut_at_plane(automatic, origin, tip - origin)


def _pinned(aneurysm: Aneurysm, sac: Sac) -> Aneurysm:
    calipers = {key: Caliper(*np.array(ends)) for key, ends in sac.pinned.items()}
    longest, max_size_mm = (
        max(calipers.values(), key=lambda one: one.length_mm, default=None),
        aneurysm.values["max_size_mm"],
    )
    if longest and max_size_mm and longest.length_mm > max_size_mm + _ROUNDING_MM:
        calipers["max_size_mm"] = longest
    return with_calipers(aneurysm, calipers) if calipers else aneurysm
