"""The arteries in a part of the scan, and the lumen that is segmented along them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.corrections import with_vessel_point, without_marked_branch
from neuroct.aneurysm.arteries.level import LumenLevel
from neuroct.aneurysm.arteries.medial_points import find_medial_points
from neuroct.aneurysm.arteries.tracing import Centerlines, trace_centerlines
from neuroct.aneurysm.guidance import Guidance
from neuroct.aneurysm.lumen.backbone import Backbone
from neuroct.aneurysm.lumen.connectivity import without_marked
from neuroct.aneurysm.lumen.point_spread import point_spread_mm
from neuroct.aneurysm.lumen.posteriors import TissueModel
from neuroct.aneurysm.lumen.segmentation import Lumen, segment_lumen
from neuroct.aneurysm.tissue import Tissue
from neuroct.progress import Progress, silent
from neuroct.volume import Box, Volume

SHORTEST_TREE_MM = 14.0  # a calcified pineal gland, plexus or ligament is as bright as an artery, but short
SPHERE_LOG_ODDS, SPHERE_REACH_MM = 1.5, 2.5  # of a point beside a centerline, in a small sac for instance
SPHERE_LINK_MM = 1.45  # the grid's diagonal: bone beyond a dim gap is not reached
CORE_SAMPLES, ALONG_TUBE = 5, 0.5
SPUR_POINTS, TIP_POINTS = 6, 2
THICK_MM = 0.9


@dataclass(frozen=True, eq=False)
class Arteries:
    centerlines: Centerlines
    level: LumenLevel

    def with_points(self, guidance: Guidance, clicks_lps: np.ndarray) -> Centerlines:
        lines, keep_lps = self.centerlines, np.vstack([clicks_lps, guidance.points_lps(Tissue.VESSEL)])
        for point_lps in guidance.points_lps(Tissue.VESSEL):
            lines = with_vessel_point(lines, point_lps)
        for point_lps in guidance.points_lps(Tissue.BACKGROUND, Tissue.BONE):
            lines = without_marked_branch(lines, point_lps, keep_lps)
        return lines

    def corrected(self, guidance: Guidance, clicks_lps: np.ndarray) -> "Arteries":
        """After the user's points, and without pieces that are too short to be arteries and hold no such point."""
        lines = self.with_points(guidance, clicks_lps)
        extent_mm = (np.subtract(self.level.field.shape, 2) * self.level.field.spacing_mm).max()
        stays = lines.piece_evidence_mm() >= min(SHORTEST_TREE_MM, extent_mm / 4)
        for point_lps in (*clicks_lps, *guidance.points_lps(Tissue.VESSEL)):
            stays[lines.pieces[lines.points.gaps_mm(point_lps) < SPHERE_REACH_MM]] = True
        return replace(self, centerlines=lines.among(stays[lines.pieces]))

    def has_contrast(self, angiogram: Angiogram) -> bool:
        return self.level.usual > angiogram.lumen_heights[0]

    @cached_property
    def spheres(self) -> np.ndarray:
        """Which medial points are taken to be lumen: those on a centerline, and the sure ones beside it."""
        points, on_line = self.centerlines.points, self.centerlines.degrees > 0
        sure = np.flatnonzero(points.log_odds > SPHERE_LOG_ODDS)
        distances_mm, nearest = KDTree(points.points_lps[on_line]).query(points.points_lps[sure])
        beside = distances_mm < np.r_[points.radii_mm[on_line], 0][nearest] + SPHERE_REACH_MM
        rows = np.union1d(np.flatnonzero(on_line), sure[beside])
        touching = KDTree(points.points_lps[rows]).query_pairs(SPHERE_LINK_MM, output_type="ndarray")
        pieces = replace(self.centerlines, edges=rows[touching]).pieces
        return np.isin(pieces, pieces[on_line])

    def backbone(self) -> Backbone:
        """Only a sure artery gets a core: no short spur, and no step sideways to another vessel that touches it."""
        points, edges = self.centerlines.points, _without_spurs(self.centerlines).edges
        starts, stops = points.points_lps[edges.T]
        thinner = edges[np.arange(len(edges)), points.radii_mm[edges].argmin(axis=1)]
        along = np.abs(np.sum(points.axes_lps[thinner] * (stops - starts), axis=1))
        is_sure = points.log_odds[edges].max(axis=1) > SPHERE_LOG_ODDS
        is_marked = np.isposinf(points.log_odds[edges]).any(axis=1)
        chosen = (along >= ALONG_TUBE * np.linalg.norm(stops - starts, axis=1)) & is_sure | is_marked
        core_lps = np.linspace(starts[chosen], stops[chosen], CORE_SAMPLES).reshape(-1, 3)
        spheres = points[self.spheres]
        return Backbone(spheres.points_lps, spheres.radii_mm, core_lps, np.tile(is_marked[chosen], CORE_SAMPLES))

    def image(self, angiogram: Angiogram, box: Box) -> Volume:
        """A box of the fine grid, with soft tissue at 0 and the lumen at 1."""
        return self.level.normalise(angiogram.fine.region(box))

    def blur_in(self, image: Volume) -> np.ndarray:
        """The point spread at the walls of the thick arteries."""
        thick = self.centerlines.points[self.spheres & (self.centerlines.points.radii_mm > THICK_MM)]
        return point_spread_mm(image, thick.points_lps, thick.radii_mm)


def _without_spurs(lines: Centerlines) -> Centerlines:
    """A morphological opening: all ends are cut back, and those that are still ends grow again but for their tips."""
    cut = lines
    for _ in range(SPUR_POINTS):
        cut = cut.among((cut.degrees > 1) | np.isposinf(lines.points.log_odds))
    kept, front = cut.degrees > 0, cut.degrees == 1
    for _ in range(SPUR_POINTS - TIP_POINTS):
        front = (lines.graph @ front > 0) & ~kept
        kept |= front
    return lines.among(kept)


def trace_arteries(
    angiogram: Angiogram,
    box: Box,
    lumen_hu: float | None = None,
    click_lps: np.ndarray | None = None,
    progress: Progress = silent,
) -> Arteries:
    """In a box of the coarse grid."""
    points, level = find_medial_points(angiogram, box, lumen_hu, click_lps, progress)
    return Arteries(trace_centerlines(points), level)


def corrected_lumen(image: Volume, backbone: Backbone, model: TissueModel, clicks_lps: np.ndarray) -> Lumen:
    """The lumen in a region, without what hangs on a background or bone point."""
    lumen, drop_lps = segment_lumen(image, backbone, model), model.guidance.points_lps(Tissue.BACKGROUND, Tissue.BONE)
    if not len(drop_lps):
        return lumen
    keep_lps = np.vstack([clicks_lps, model.guidance.points_lps(Tissue.VESSEL), backbone.core_lps])
    return replace(lumen, phi=without_marked(lumen.phi, image, keep_lps, drop_lps))
