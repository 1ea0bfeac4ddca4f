"""One aneurysm in two scans: aligned by the arteries around it, cut at the same neck, and its local growth."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from neuroct.aneurysm.sac import find_aneurysm, recut_at_curve
from neuroct.aneurysm.sac.clipping import dome_where
from neuroct.caution import Caution
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.registration import Alignment, Rigid, Wall, align
from neuroct.numerics.statistics import SD_PER_MEDIAN
from neuroct.results.aneurysm import aneurysm_values
from neuroct.studies.follow_up.change import Values

AROUND_MM, BESIDE_MM = 8.0, 0.5  # the arteries around a sac are the wall this near to it, but no nearer than that
START_TURNS = Rotation.from_rotvec(np.r_[[(0, 0, 0)], 25 * np.eye(3), -25 * np.eye(3)], degrees=True).as_matrix()
SEARCH_POINTS, SEARCH_TOLERANCES_MM = 300, np.geomspace(2, 0.4, 12)
FIT_POINTS, FIT_TOLERANCES_MM = 1500, np.geomspace(0.6, 0.25, 8)
DOME_IN_FIT = 0.2  # of the points: a straight artery does not say how far it is turned about itself
MOST_OFFSET_MM = 0.25
SAME_WALL_MM, LEAST_OVERLAP = 0.3, 0.55
NECK_POINTS = 24
BALL_MM, BALL_FITS = 1.0, 0.85  # its radius, and the part of that which a rough wall must leave free
PATCH_MM = 0.5  # growth must hold over a patch of this radius
OWN_NECKS = Caution("own_necks", "The same neck could not be laid on both sacs, so each keeps its own. Compare them.")


@dataclass(frozen=True, eq=False)
class Sac:
    """A result's sac, closed at its neck, on that result's lumen, with its entry in the record."""

    mesh: Mesh
    lumen: Mesh
    values: Values

    @property
    def centre_lps(self) -> np.ndarray:
        return np.array(self.values["centre_lps"])

    @cached_property
    def radius_mm(self) -> float:
        return float(np.linalg.norm(self.mesh.points_lps - self.centre_lps, axis=1).mean())

    @cached_property
    def wall(self) -> Wall:
        """Of the lumen, as far as the sac may have grown or the arteries around it reach."""
        reach_mm = np.linalg.norm(self.mesh.points_lps - self.centre_lps, axis=1).max() + 1.5 * AROUND_MM
        return Wall.of(self.lumen.near(self.centre_lps, reach_mm))

    @cached_property
    def landmarks(self) -> tuple[Wall, Wall]:
        """The arteries around it, and its dome."""
        away_mm = KDTree(self.mesh.points_lps).query(self.wall.points_lps, distance_upper_bound=AROUND_MM)[0]
        return self.wall.part(np.isfinite(away_mm) & (away_mm > BESIDE_MM)), self.wall.part(away_mm <= BESIDE_MM)

    @property
    def neck_curve_lps(self) -> np.ndarray:
        """The neck is closed by a fan of triangles, whose hub has more neighbours than any point of the wall."""
        field = np.ones(len(self.mesh.points_lps))
        field[np.bincount(self.mesh.triangles.ravel()).argmax()] = -1e6
        curve_lps = dome_where(self.mesh, field).neck_curve_lps
        return curve_lps[:: len(curve_lps) // NECK_POINTS + 1]


@dataclass(frozen=True, eq=False)
class LocalGrowth:
    """How far each point of the later sac lies outside the earlier wall, and the SD of that on the arteries."""

    sac: Mesh
    lumen: Mesh
    outward_mm: np.ndarray
    wall_sd_mm: float

    @property
    def greatest_mm(self) -> float:
        return max(float(self.outward_mm.max()), 0.0)


def align_sacs(earlier: Sac, later: Sac) -> Alignment | None:
    """From the earlier scan to the later, or None if the arteries around the two are not the same.

    The scan that shows less of them is laid on the other, so that a branch which only one shows does not count.
    """
    if len(earlier.landmarks[0].points_lps) <= len(later.landmarks[0].points_lps):
        return _laid_on(earlier, later)
    fit = _laid_on(later, earlier)
    return fit and fit.inverse


def _laid_on(moving: Sac, fixed: Sac) -> Alignment | None:
    arteries, dome = moving.landmarks
    if not len(arteries.points_lps):
        return None
    starts = (Rigid.taking(moving.centre_lps, fixed.centre_lps, turn) for turn in START_TURNS)
    sample, on_dome = _sample(arteries, dome, SEARCH_POINTS)
    rough = (align(sample, fixed.wall, start, SEARCH_TOLERANCES_MM, 0, on_dome) for start in starts)
    start = max(rough, key=lambda alignment: alignment.overlap(SAME_WALL_MM)).transform
    sample, on_dome = _sample(arteries, dome, FIT_POINTS)
    fit = align(sample, fixed.wall, start, FIT_TOLERANCES_MM, MOST_OFFSET_MM, on_dome)
    fit = replace(fit, gaps_mm=fit.gaps_mm[~on_dome])
    return fit if fit.overlap(SAME_WALL_MM) >= LEAST_OVERLAP else None


def _sample(arteries: Wall, dome: Wall, count: int) -> tuple[Wall, np.ndarray]:
    """Points of both, and which of them lie on the dome."""
    arteries = arteries.thinned(count)
    dome = dome.thinned(int(DOME_IN_FIT * len(arteries.points_lps)))
    both = Wall(np.r_[arteries.points_lps, dome.points_lps], np.r_[arteries.normals, dome.normals])
    return both, np.arange(len(both.points_lps)) >= len(arteries.points_lps)


def pair_sacs(earlier: dict[int, Sac], later: dict[int, Sac]) -> dict[tuple[int, int], Alignment | None]:
    """The pairs of numbers whose sacs lie at one place, each with its own alignment if that holds.

    The best fit of any two sacs aligns the heads. Without one, there are no pairs.
    """
    fits = {(old, new): align_sacs(earlier[old], later[new]) for old, new in product(earlier, later)}
    if not (best := max(filter(None, fits.values()), key=lambda fit: fit.overlap(SAME_WALL_MM), default=None)):
        return {}
    olds, news = list(earlier.values()), list(later.values())
    apart = cdist(best.transform([sac.centre_lps for sac in olds]), [sac.centre_lps for sac in news])
    apart /= np.add.outer([sac.radius_mm for sac in olds], [sac.radius_mm for sac in news])
    rows, columns = linear_sum_assignment(np.minimum(apart, 1))
    pairs = ((list(earlier)[row], list(later)[at]) for row, at in zip(rows, columns, strict=True) if apart[row, at] < 1)
    return {pair: fits[pair] for pair in pairs}


def from_same_neck(earlier: Sac, later: Sac, fit: Alignment) -> tuple[Values, Values, LocalGrowth, list[Caution]]:
    """Both sacs' values, the local growth, and any warning.

    The neck is the earlier sac's, unless the user corrected only the later one. A corrected sac is never cut anew.
    """
    warnings = []
    try:
        if earlier.values["neck_mm"] and not later.values["edited"]:
            later = _cut_at(later, fit.transform(earlier.neck_curve_lps))
        elif later.values["neck_mm"] and later.values["edited"] and not earlier.values["edited"]:
            earlier = _cut_at(earlier, fit.transform.inverse(later.neck_curve_lps))
    except InputError:
        warnings.append(OWN_NECKS)
    return earlier.values, later.values, _local_growth(earlier, later, fit), warnings


def _cut_at(sac: Sac, neck_curve_lps: np.ndarray) -> Sac:
    aneurysm = recut_at_curve(find_aneurysm(sac.lumen, sac.centre_lps), neck_curve_lps)
    return Sac(aneurysm.sac or sac.mesh, sac.lumen, aneurysm_values(aneurysm))


def _local_growth(earlier: Sac, later: Sac, alignment: Alignment) -> LocalGrowth:
    """Only wall that a small ball can reach from inside counts: a thread on the dome is a vessel or noise."""
    wall = Wall.of(later.mesh)
    outward_mm = earlier.wall.outside_mm(alignment.transform.inverse(wall.points_lps)) - alignment.offset_mm
    room_mm = later.wall.tree.query(wall.points_lps - BALL_MM * wall.normals)[0]
    outward_mm = np.where(room_mm > BALL_FITS * BALL_MM, outward_mm, np.minimum(outward_mm, 0))
    pairs = wall.tree.query_pairs(PATCH_MM, output_type="ndarray")
    own, others = np.r_[pairs, pairs[:, ::-1]].T
    sums, counts = (np.bincount(own, weights, len(outward_mm)) for weights in (outward_mm[others], None))
    matched_mm = alignment.gaps_mm[np.isfinite(alignment.gaps_mm)]
    wall_sd_mm = SD_PER_MEDIAN * float(np.median(matched_mm))
    return LocalGrowth(later.mesh, later.lumen, (outward_mm + sums) / (1 + counts), wall_sd_mm)
