"""The named centerlines of a lumen and the plan for each of its aneurysms, computed when first asked for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from neuroct.aneurysm.planning.flow_surface import flow_surface
from neuroct.aneurysm.planning.junction import Junction
from neuroct.aneurysm.planning.location import location_of
from neuroct.aneurysm.planning.parent_artery import ParentArtery, junction_without_sac, parent_artery, wall_near
from neuroct.aneurysm.result import AneurysmResult
from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.tree import Branch, find_centerlines, name_arteries
from neuroct.aneurysm.tree.lookup import ArteryLookup
from neuroct.aneurysm.tree.surroundings import centerlines_around
from neuroct.mesh import Mesh
from neuroct.volume import Volume

WHOLE_TREE_MM = 70.0  # in every direction; the lumen around a few clicks is smaller in at least one


@dataclass(frozen=True, eq=False)
class Plan:
    """`parent` is None where no centerline passes the sac, and `flow_surface` also where it cannot be cut cleanly."""

    parent: ParentArtery | None = None
    flow_surface: Mesh | None = field(default=None, repr=False)


class Planner:
    """It holds for as long as the lumen does: a sac may be recut. The scan only helps to name the arteries."""

    def __init__(self, result: AneurysmResult, scan: Volume | None = None) -> None:
        self._result, self._scan = result, scan if result.parameters and result.aneurysms else None
        self._plans: dict[Mesh, Plan] = {}

    @cached_property
    def centerlines(self) -> tuple[Branch, ...]:
        if not self._around:
            return self._named
        return tuple(part for branch in self._own for part in self._lookup.named(branch))

    def location(self, aneurysm: Aneurysm) -> str:
        """Such as "right middle cerebral artery, at a bifurcation". Empty if the anatomy in view does not say."""
        return location_of(aneurysm, self._named) if aneurysm.sac else ""

    def plan(self, aneurysm: Aneurysm) -> Plan:
        if (sac := aneurysm.sac) is None:
            return Plan()
        if sac not in self._plans:
            wall = wall_near(self._result.lumen, sac)
            self._plans[sac] = self._plan(wall, sac, junction_without_sac(wall, aneurysm, self._neighbours(aneurysm)))
        return self._plans[sac]

    def _neighbours(self, aneurysm: Aneurysm) -> list[Aneurysm]:
        """All but the nearest, which is this one before any recut."""
        sacs = self._result.shown.values()
        return sorted(sacs, key=lambda one: float(np.linalg.norm(one.centre_lps - aneurysm.centre_lps)))[1:]

    def _plan(self, wall: Mesh, sac: Mesh, junction: Junction | None) -> Plan:
        if junction is None:
            return Plan()
        return Plan(parent_artery(junction, sac, self._lookup), flow_surface(wall, sac, junction))

    @cached_property
    def _own(self) -> tuple[Branch, ...]:
        return find_centerlines(self._result.lumen)

    @cached_property
    def _around(self) -> tuple[Branch, ...]:
        """The named lines of the scan around the clicks, if the lumen is only a part of what it shows."""
        if self._scan is None or np.ptp(self._result.lumen.points_lps, axis=0).min() > WHOLE_TREE_MM:
            return ()
        centres_lps = np.array([aneurysm.centre_lps for aneurysm in self._result.aneurysms])
        around = name_arteries(centerlines_around(self._scan, centres_lps, self._result.lumen_hu))
        return around if any(branch.artery for branch in around) else ()

    @cached_property
    def _named(self) -> tuple[Branch, ...]:
        return self._around or name_arteries(self._own)

    @cached_property
    def _lookup(self) -> ArteryLookup:
        return ArteryLookup(self._named)
