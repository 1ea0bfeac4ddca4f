"""The lumen around one click, in a region that holds the sac and the arteries that lead to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.combining import wall_of
from neuroct.aneurysm.arteries.corrections import joined_at
from neuroct.aneurysm.arteries.medial_points import MedialPoints, find_medial_points
from neuroct.aneurysm.arteries.traced import Arteries, corrected_lumen, trace_arteries
from neuroct.aneurysm.arteries.tracing import evidence
from neuroct.aneurysm.lumen.connectivity import joined_to
from neuroct.aneurysm.lumen.isotropic_grid import box_within
from neuroct.aneurysm.lumen.posteriors import TissueModel
from neuroct.aneurysm.lumen.segmentation import Lumen
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.filters import blur
from neuroct.numerics.morphology import box_of
from neuroct.volume import RAS_TO_LPS, Volume

SNAP_MM = 2.6  # 2 mm from the wall, which the inscribed spheres do not quite reach
SEED_LOG_ODDS = -1.0  # the click itself is evidence
LEAST_PARENT_MM, LONE_LOG_ODDS, GIANT_MM = 6.0, 2.5, 3.5  # a seed has a parent artery, is sure, or shows no wall
ANCHOR_MM, CLIMB_MM, SURER_MM = 9.0, 0.6, 1.0
TRACED_BEYOND_MM = 5.0
MARGIN_MM, LEAST_MARGIN_MM = 8.5, 5.0  # around the sac, for the arteries that lead to it
BULGE_SIGMA_MM, BULGE_FRACTION = 2.5, 0.65  # no artery fills so much of its surroundings
LARGEST_SAC_MM = 100.0
WALL_SD_MM, WALL_SD_PER_BLUR, SATURATED_SD_MM = 0.02, 0.1, 0.25
NO_POINTS = np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class ClickedArteries:
    """The `seeds` are the medial point nearest to the click, and the one at the anchor."""

    arteries: Arteries
    click_lps: np.ndarray
    seeds: MedialPoints

    def anchor_from(self, point_lps: np.ndarray) -> np.ndarray:
        """Where a click at that point would have led."""
        return (_seeds(self.arteries.centerlines.points, point_lps) or self.seeds).points_lps[1]


@dataclass(frozen=True, eq=False)
class ClickedLumen:
    angiogram: Angiogram
    clicked: ClickedArteries
    lumen: Lumen
    mask: Volume
    lumen_hu: float
    blur_mm: np.ndarray

    @cached_property
    def wall(self) -> Mesh:
        return wall_of(self.lumen.phi)

    @property
    def inside_lps(self) -> np.ndarray:
        click_lps = self.clicked.click_lps
        return click_lps if self.lumen.phi.sample(click_lps) < 0 else self.clicked.seeds.points_lps[0]

    @property
    def wall_sd_mm(self) -> float:
        """How far the whole wall may lie inside or outside the true one."""
        saturated = self.angiogram.is_saturated(self.mask)
        return WALL_SD_MM + WALL_SD_PER_BLUR * float(self.blur_mm.mean()) + SATURATED_SD_MM * saturated

    def bulge_lps(self) -> np.ndarray:
        """Corners around what is wider than any artery, if anything is: a giant sac that the region may cut off."""
        phi = self.lumen.phi
        if not (is_wide := blur(phi.voxels < 0, phi.spacing_mm, BULGE_SIGMA_MM) > BULGE_FRACTION).any():
            return NO_POINTS
        return _around(phi.crop(box_of(is_wide)).ends_lps, BULGE_SIGMA_MM, phi)

    def holds(self, sac_lps: np.ndarray) -> bool:
        """Whether the region reaches far enough beyond those points, or as far as any may."""
        if not len(sac_lps) or np.ptp(sac_lps, axis=0).max() > LARGEST_SAC_MM:
            return True
        fine = self.angiogram.fine
        boxes = zip(box_within(fine.whole, self.lumen.phi), fine.box_around(sac_lps, LEAST_MARGIN_MM), strict=True)
        return all(have.start <= need.start and need.stop <= have.stop for have, need in boxes)


def anchor_of(angiogram: Angiogram, point_lps: np.ndarray, model: TissueModel) -> np.ndarray:
    """The widest place of the bulge at the point. All else is read around it, and so is the same for any click."""
    if not angiogram.scan.contains(point_lps):
        return point_lps
    box = angiogram.coarse.box_around(point_lps, ANCHOR_MM)
    seeds = _seeds(find_medial_points(angiogram, box, model.parameters.lumen_hu, point_lps)[0], point_lps)
    return seeds.points_lps[1] if len(seeds) else point_lps


def trace_from_click(
    angiogram: Angiogram, click_lps: np.ndarray, anchor_lps: np.ndarray, model: TissueModel, sac_lps: np.ndarray
) -> ClickedArteries:
    """The arteries around the anchor and what is known of its sac. Refuses a click that means no vessel."""
    if not (clicked := _traced(angiogram, click_lps, anchor_lps, model, sac_lps)):
        raise InputError(_refusal(angiogram, click_lps, model))
    return clicked


def segment_clicked(
    angiogram: Angiogram, clicked: ClickedArteries, model: TissueModel, sac_lps: np.ndarray
) -> ClickedLumen:
    """The lumen that joins what was clicked. Region and level follow the anchor, and so not the click."""
    seeds_lps, scan = clicked.seeds.points_lps, angiogram.scan
    reach_mm = max(model.parameters.region_mm, clicked.seeds.radii_mm[1] + MARGIN_MM)
    region_lps = np.vstack([_around(seeds_lps[1], reach_mm, scan), _around(sac_lps, MARGIN_MM, scan)])
    arteries = replace(clicked.arteries, level=clicked.arteries.level.as_at(seeds_lps[1]))
    image = arteries.image(angiogram, angiogram.fine.aligned_box(region_lps, 0))
    backbone = arteries.backbone().near(image)
    if clicked.seeds.log_odds[1] > LONE_LOG_ODDS:  # a sure sac that no centerline reaches must not pass for bone
        centres_lps = np.vstack([backbone.centres_lps, seeds_lps[1]])
        backbone = replace(
            backbone, centres_lps=centres_lps, radii_mm=np.r_[backbone.radii_mm, clicked.seeds.radii_mm[1]]
        )
    lumen = corrected_lumen(image, backbone, model, seeds_lps)
    phi = joined_to(lumen.phi, np.vstack([seeds_lps, model.guidance.points_lps(Tissue.VESSEL)]))
    if phi.voxels.min() >= 0:
        raise InputError(_refusal(angiogram, clicked.click_lps, model))
    mask, lumen_hu = angiogram.mask_of(phi, backbone.core_lps), angiogram.background.level + arteries.level.usual
    return ClickedLumen(angiogram, clicked, replace(lumen, phi=phi), mask, lumen_hu, arteries.blur_in(image))


def _traced(
    angiogram: Angiogram, click_lps: np.ndarray, anchor_lps: np.ndarray, model: TissueModel, sac_lps: np.ndarray
) -> ClickedArteries | None:
    scan, reach_mm = angiogram.scan, model.parameters.region_mm + TRACED_BEYOND_MM
    if not scan.contains(click_lps):
        return None
    wanted_lps = np.vstack([_around(anchor_lps, reach_mm, scan), _around(sac_lps, MARGIN_MM + SNAP_MM, scan)])
    box = angiogram.coarse.box_around(np.vstack([wanted_lps, click_lps]), 0)
    arteries = trace_arteries(angiogram, box, model.parameters.lumen_hu, anchor_lps)
    points = arteries.with_points(model.guidance, click_lps[None]).points
    if not (arteries.has_contrast(angiogram) and len(seeds := _seeds(points, click_lps))):
        return None
    middle = int(np.linalg.norm(points.points_lps - anchor_lps, axis=1).argmin())
    seeds = seeds[[0]] + (points[[middle]] if points.log_odds[middle] > SEED_LOG_ODDS else seeds[[1]])
    if middle < len(arteries.centerlines.points):  # or else it is a vessel point, which joins by itself
        arteries = replace(arteries, centerlines=joined_at(arteries.centerlines, middle))
    arteries = arteries.corrected(model.guidance, seeds.points_lps[1:])
    lines = arteries.centerlines
    parent_mm = lines.piece_evidence_mm()[lines.pieces[lines.points.gaps_mm(seeds.points_lps[1]) < CLIMB_MM]].max(
        initial=0
    )
    is_vessel = parent_mm > LEAST_PARENT_MM or seeds.log_odds.max() > LONE_LOG_ODDS or seeds.radii_mm[1] > GIANT_MM
    return ClickedArteries(arteries, click_lps, seeds) if is_vessel else None


def _seeds(points: MedialPoints, click_lps: np.ndarray) -> MedialPoints:
    """The likely point nearest to the click and the widest above it, or none. Of two as near, the surer is taken."""
    gaps_mm = np.where(points.log_odds > SEED_LOG_ODDS, points.gaps_mm(click_lps), np.inf)
    if not (gaps_mm < SNAP_MM).any():
        return points[[]]
    nearest = int(np.where(gaps_mm < SNAP_MM, gaps_mm - SURER_MM * evidence(points), np.inf).argmin())
    return points[[nearest, _widest_above(points, nearest)]]


def _widest_above(points: MedialPoints, row: int) -> int:
    """Climb to ever wider spheres nearby, so that clicks in one sac get the same region."""
    while True:
        is_near = (points.gaps_mm(points.points_lps[row]) < CLIMB_MM) & (points.log_odds > SEED_LOG_ODDS)
        widest = int(np.where(is_near, points.radii_mm, 0).argmax())
        if points.radii_mm[widest] <= points.radii_mm[row]:
            return row
        row = widest


def _around(points_lps: np.ndarray, reach_mm: float, grid: Volume) -> np.ndarray:
    """Two opposite corners of a cube around each point."""
    return np.vstack([points_lps + sign * reach_mm * grid.axes_lps.sum(axis=0) for sign in (-1, 1)])


def _refusal(angiogram: Angiogram, click_lps: np.ndarray, model: TissueModel) -> str:
    """Says what lies there."""
    scan, message = angiogram.scan, "The click at LPS " + ", ".join(f"{value:.1f}" for value in click_lps)
    if not scan.contains(click_lps):
        message += " is outside the scan or the region of interest."
    else:
        message += f" is on {scan.sample(click_lps, order=0):.0f} HU, "
        if scan.sample(click_lps) - angiogram.background.level > angiogram.lumen_heights[0]:
            message += "at what looks like bone or a vein. Click inside the sac, or mark it with a vessel point."
        else:
            message += "with no contrast-filled vessel within 2 mm. Click inside the sac, in a scan with contrast."
    swapped_lps = click_lps * RAS_TO_LPS
    swapped = _traced(angiogram, swapped_lps, swapped_lps, model, NO_POINTS)
    if swapped and swapped.seeds.gaps_mm(swapped_lps).min() < CLIMB_MM:
        message += " With RAS and LPS swapped, the same numbers do lie in a vessel: check the coordinate system."
    return message
