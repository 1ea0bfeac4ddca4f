"""The arteries at a neck as they would be without the sac: their diameters, and the way through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.planning.junction import LONGEST_ARM_MM, Arm, Junction, inside, junction_at
from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.sac.morphometry import Neck
from neuroct.aneurysm.sac.wall import subdivided
from neuroct.aneurysm.tree.branches import Branch
from neuroct.aneurysm.tree.centerlines import LONGEST_EDGE_MM, find_centerlines
from neuroct.aneurysm.tree.fused_bends import fused_bends
from neuroct.aneurysm.tree.lookup import ArteryLookup
from neuroct.aneurysm.tree.sections import SMOOTHING_MM
from neuroct.caliper import Caliper
from neuroct.caution import Caution
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import submesh
from neuroct.numerics.vectors import lengths, unit
from neuroct.quantity import artery_labels

MARGIN_MM = 5.0
CAP_SPACING_MM = 0.6
SURE_FLOW = 0.4
FUSED_BEND = Caution(
    "fused_bend",
    "The parent artery seems to bend back and touch itself, as a carotid siphon can. Its centerline may cut across "
    "the bend, and lengths along it are then too short.",
)


@dataclass(frozen=True, eq=False)
class NeckArtery:
    """The caliper lies where the artery has its median diameter. `artery` is empty if it has no name."""

    artery: str
    is_proximal: bool
    caliper: Caliper

    @property
    def role(self) -> str:
        return "proximal" if self.is_proximal else "distal"


@dataclass(frozen=True, eq=False)
class Profile:
    """The line from the main proximal artery, past the neck, into a distal one. The neck spans `neck_mm` of it."""

    line: Branch
    neck_mm: tuple[float, float]


@dataclass(frozen=True, eq=False)
class ParentArtery:
    """`arteries` has the proximal ones first, then by thickness, and `profiles` one entry for each distal one.

    Unless `flow_is_known` from the arteries' names, the thickest was taken as proximal. `neck_span` is the longest
    stretch of centerline beneath the neck, and `view_lps` a direction from which it is seen with the sac in profile.
    """

    arteries: tuple[NeckArtery, ...]
    profiles: tuple[Profile, ...]
    neck_span: Branch
    flow_is_known: bool
    view_lps: np.ndarray
    warnings: tuple[Caution, ...] = ()

    @property
    def labels(self) -> list[str]:
        """For each artery, such as "Proximal diameter" or "Distal diameter 2"."""
        return artery_labels([artery.role for artery in self.arteries])


def wall_near(lumen: Mesh, sac: Mesh) -> Mesh:
    """As far as the longest arm can reach."""
    centre_lps = sac.points_lps.mean(axis=0)
    reach_mm = lengths(sac.points_lps - centre_lps).max() + LONGEST_ARM_MM + MARGIN_MM
    return subdivided(lumen.near(centre_lps, reach_mm), LONGEST_EDGE_MM)


def junction_without_sac(wall: Mesh, aneurysm: Aneurysm, neighbours: Sequence[Aneurysm] = ()) -> Junction | None:
    """With the domes taken off and the necks closed, no centerline is drawn into this sac or into its neighbours."""
    on_dome, caps_lps = np.zeros(len(wall.points_lps), bool), []
    for one in (aneurysm, *neighbours):
        if one.sac and one.neck and (on_this := inside(one.sac, wall.points_lps, margin_voxels=1)).any():
            on_dome |= on_this
            caps_lps.append(_cap(one.neck))
    if not caps_lps:
        return junction_at(aneurysm, find_centerlines(wall))
    rest = submesh(wall.points_lps, wall.triangles[~on_dome[wall.triangles].all(axis=1)])[0]
    return junction_at(aneurysm, find_centerlines(rest, np.vstack(caps_lps)))


def _cap(neck: Neck) -> np.ndarray:
    """Points that close the neck. An artery's crest runs at the height of the upper half of a saddle-shaped curve."""
    offsets = neck.curve_lps - neck.centre_lps
    crest_lps = neck.centre_lps + np.abs(offsets @ neck.normal_lps).mean() * neck.normal_lps
    return np.linspace(neck.curve_lps, crest_lps, int(lengths(offsets).max() / CAP_SPACING_MM) + 2).reshape(-1, 3)


def parent_artery(junction: Junction, sac: Mesh, lookup: ArteryLookup) -> ParentArtery:
    feeding = [arm for arm in junction.arms if lookup.flow_along(arm.stretch) < -SURE_FLOW]
    proximal = feeding or junction.arms[:1]
    distal = [arm for arm in junction.arms if arm not in proximal]
    view_lps, followed = _view(junction, sac), np.concatenate([junction.span, *(arm.rows for arm in junction.arms)])
    return ParentArtery(
        arteries=tuple(
            NeckArtery(lookup.name_of(arm.stretch.points_lps), arm in proximal, _caliper(arm.stretch, view_lps))
            for arm in proximal + distal
        ),
        profiles=tuple(_profile(junction, proximal[0], arm, lookup) for arm in distal),
        neck_span=junction.longest_span(),
        flow_is_known=bool(feeding),
        view_lps=view_lps,
        warnings=(FUSED_BEND,) if np.isin(fused_bends(junction.network), followed).any() else (),
    )


def _view(junction: Junction, sac: Mesh) -> np.ndarray:
    """Square to the plane that holds the sac and the measured stretches best."""
    span_lps = junction.network.points_lps[junction.span]
    ends_lps = [sac.points_lps.mean(axis=0), *(arm.stretch.points_lps.mean(axis=0) for arm in junction.arms)]
    return np.linalg.svd(unit(ends_lps - span_lps.mean(axis=0)))[2][-1]


def _caliper(stretch: Branch, view_lps: np.ndarray) -> Caliper:
    radius_mm = np.median(stretch.radii_mm)
    row = np.abs(stretch.radii_mm - radius_mm).argmin()
    across = np.linalg.svd([stretch.tangents_lps[row], view_lps])[2][-1]
    return Caliper(*(stretch.points_lps[row] + sign * radius_mm * across for sign in (-1, 1)))


def _profile(junction: Junction, proximal: Arm, distal: Arm, lookup: ArteryLookup) -> Profile:
    rows = proximal.rows[:0:-1] + junction.network.way(proximal.rows[0], distal.rows[0]) + distal.rows[1:]
    while turns := [place for place in range(1, len(rows) - 1) if rows[place - 1] == rows[place + 1]]:
        del rows[turns[0] : turns[0] + 2]  # both arms leave from a fork beside the span
    rough = junction.network.branch(rows, lookup.name_of(distal.stretch.points_lps))
    line, span_lps = rough.smoothed(SMOOTHING_MM), junction.network.points_lps[junction.span]
    own_lps = rough.points_lps[np.isin(rows, junction.span)]
    places_mm = [line.place_of(point_lps) for point_lps in (own_lps if len(own_lps) else span_lps[:1])]
    return Profile(line, (min(places_mm), max(places_mm)))
