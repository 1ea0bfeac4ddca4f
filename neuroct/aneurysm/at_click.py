"""The lumen and the sac at one click, in a region that grows with the sac."""

from dataclasses import dataclass, replace

import numpy as np

from neuroct.aneurysm.calibration import Calibrated, calibrated, piloted
from neuroct.aneurysm.checks import sac_warnings
from neuroct.aneurysm.click import Start, starts_near
from neuroct.aneurysm.connectivity import joined_to, only, without_marked
from neuroct.aneurysm.contrast import CORTEX_HU, brightest_lumen
from neuroct.aneurysm.lattice import Lattice
from neuroct.aneurysm.lumen import Lumen, lumen_in
from neuroct.aneurysm.posteriors import TissueModel
from neuroct.aneurysm.sac import Aneurysm, find_aneurysm
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.progress import Progress
from neuroct.surface import surface_around
from neuroct.volume import Box

LEAST_VESSELNESS = 0.3
LEAST_VESSELNESS_IF_DENSE = 0.9
REACH_IN_RADII, MARGIN_MM = 2.4, 5.5
LARGEST_REGION_MM = 70.0
WALL_SD_MM, WALL_SD_PER_BLUR = 0.02, 0.1


@dataclass(frozen=True, eq=False)
class Clicked:
    lumen: Lumen
    surface: Mesh
    aneurysm: Aneurysm
    lumen_hu: float
    warnings: list[str]


def segment_at(lattice: Lattice, click_lps: np.ndarray, model: TissueModel, progress: Progress) -> Clicked:
    progress("Classifying tissues", 0.0)
    found = _vessel_near(lattice, click_lps, model)
    if found is None:
        raise InputError(_refusal(lattice, click_lps, model))
    start, box, region = found
    while True:
        progress("Evolving the vessel wall", 0.4)
        lumen = _joined_lumen(region, start, model)
        surface = surface_around(lumen.depth, 0)
        if not len(surface.triangles):
            raise InputError(_refusal(lattice, click_lps, model))
        progress("Finding the neck", 0.7)
        wall_sd_mm = WALL_SD_MM + WALL_SD_PER_BLUR * float(region.blur_mm.mean())
        aneurysm = find_aneurysm(surface, start.point_lps, wall_sd_mm)
        larger = _box_to_hold(lattice, box, aneurysm, start)
        if larger == box:
            warnings = sac_warnings(lattice.scan, aneurysm, region, start.background)
            return Clicked(lumen, surface, aneurysm, region.contrast.lumen, warnings)
        progress("Widening the region", 0.7)
        box, region = larger, calibrated(lattice, larger, start.point_lps, start.contrast, model)


def _vessel_near(lattice: Lattice, click_lps: np.ndarray, model: TissueModel) -> tuple[Start, Box, Calibrated] | None:
    if not lattice.scan.contains(click_lps):
        return None
    for start in starts_near(lattice, click_lps):
        if model.parameters.lumen_hu is None and start.contrast.lumen > brightest_lumen(lattice.scan, start.background):
            continue
        reach_mm = max(model.parameters.region_mm, REACH_IN_RADII * start.radius_mm + MARGIN_MM)
        box = lattice.box_around(start.point_lps, min(reach_mm, LARGEST_REGION_MM))
        start = replace(start, contrast=piloted(lattice, start.point_lps, start.contrast, model))
        region = calibrated(lattice, box, start.point_lps, start.contrast, model)
        dense = start.background.is_hounsfield and region.contrast.lumen > CORTEX_HU
        if region.vesselness >= (LEAST_VESSELNESS_IF_DENSE if dense else LEAST_VESSELNESS):
            return start, box, region
    return None


def _joined_lumen(region: Calibrated, start: Start, model: TissueModel) -> Lumen:
    lumen = lumen_in(region.brightness, region.posteriors, region.blur_mm, model.parameters)
    keep_lps = np.vstack([start.point_lps, model.guidance.points_lps(Tissue.VESSEL)])
    depth = without_marked(lumen.depth, keep_lps, model.guidance.points_lps(Tissue.BACKGROUND, Tissue.BONE))
    return Lumen(only(depth, joined_to(depth.with_voxels(depth.voxels > 0), keep_lps)), lumen.probabilities)


def _box_to_hold(lattice: Lattice, box: Box, aneurysm: Aneurysm, start: Start) -> Box:
    """The same box if it holds the sac and the vessels around it, and otherwise a larger one."""
    if aneurysm.sac is None:
        return box
    needed = lattice.box_around(aneurysm.sac.points_lps, MARGIN_MM - 1.5)
    if all(have.start <= need.start and need.stop <= have.stop for have, need in zip(box, needed, strict=True)):
        return box
    wanted = lattice.box_around(aneurysm.sac.points_lps, MARGIN_MM + 2)
    limit = lattice.box_around(start.point_lps, LARGEST_REGION_MM)
    return tuple(
        slice(max(min(have.start, want.start), most.start), min(max(have.stop, want.stop), most.stop))
        for have, want, most in zip(box, wanted, limit, strict=True)
    )


def _refusal(lattice: Lattice, click_lps: np.ndarray, model: TissueModel) -> str:
    place = "LPS " + ", ".join(f"{value:.1f}" for value in click_lps)
    if not lattice.scan.contains(click_lps):
        message = f"The click at {place} is outside the scan or the region of interest."
    else:
        found = f"The click at {place} is on {lattice.scan.sample(click_lps, order=0):.0f} HU"
        if starts_near(lattice, click_lps):
            message = f"{found}, in what looks like bone. Click inside the sac, or mark it with a vessel point."
        else:
            message = (
                f"{found}, with no contrast-filled vessel within 2 mm. Click inside the sac, in a scan with contrast."
            )
    if _vessel_near(lattice, click_lps * (-1, -1, 1), model):
        message += " With RAS and LPS swapped, the same numbers do lie in a vessel: check the coordinate system."
    return message
