"""The lumen and the sac at one click, in a region that grows with the sac."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neuroct.aneurysm.calibration import Calibrated, calibrated, piloted
from neuroct.aneurysm.checks import click_warnings, sac_warnings
from neuroct.aneurysm.click import WIDE_MM, Start, starts_near
from neuroct.aneurysm.connectivity import joined_to, only, reaches_edge, without_bubbles, without_marked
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
from neuroct.volume import RAS_TO_LPS, Box

LEAST_VESSELNESS = 0.3
LEAST_VESSELNESS_IF_SUSPECT = 0.85  # of something as dense as cortex, or that no artery leads to
MOST_WALLED_SHARE = 0.6
VOUCHING_MM = 3.0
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


@dataclass(frozen=True, eq=False)
class _Vessel:
    start: Start
    box: Box
    region: Calibrated
    lumen: Lumen


def segment_at(lattice: Lattice, click_lps: np.ndarray, model: TissueModel, progress: Progress) -> Clicked:
    vessel = next(_vessels_near(lattice, click_lps, model, progress), None)
    if vessel is None:
        raise InputError(_refusal(lattice, click_lps, model, progress))
    while True:
        progress("Finding the neck", 0.7)
        start, region, surface = vessel.start, vessel.region, surface_around(vessel.lumen.depth, 0)
        # In a small sac, the brightest point may lie in the parent artery.
        inside_lps = click_lps if vessel.lumen.depth.sample(click_lps) > 0 else start.entry_lps
        aneurysm = find_aneurysm(surface, inside_lps, WALL_SD_MM + WALL_SD_PER_BLUR * float(region.blur_mm.mean()))
        larger = _box_to_hold(lattice, vessel, aneurysm)
        if larger == vessel.box:
            warnings = click_warnings(region, start.background, vessel.lumen)
            warnings += sac_warnings(lattice.scan, aneurysm, region, start.background)
            return Clicked(vessel.lumen, surface, aneurysm, region.contrast.lumen, warnings)
        vessel = _vessel_in(lattice, larger, start, model, lambda *_: progress("Widening the region", 0.7))


def _vessels_near(lattice: Lattice, click_lps: np.ndarray, model: TissueModel, progress: Progress) -> Iterator[_Vessel]:
    """The bright structures at the click that are not bone, nearest first."""
    for start in starts_near(lattice, click_lps) if lattice.scan.contains(click_lps) else ():
        progress("Measuring the contrast", 0.0)
        marked_mm = np.linalg.norm(model.guidance.points_lps(Tissue.VESSEL) - start.point_lps, axis=1)
        vouched = bool((marked_mm < max(VOUCHING_MM, start.radius_mm)).any())
        brightest = max(brightest_lumen(lattice.scan, start.background), 1.3 * (model.parameters.lumen_hu or 0))
        if not vouched and (start.walled_share > MOST_WALLED_SHARE or start.contrast.lumen > brightest):
            continue
        plain = start.radius_mm >= WIDE_MM and model.parameters.lumen_hu is None
        contrast = start.contrast.rounded() if plain else piloted(lattice, start.point_lps, start.contrast, model)
        start = replace(start, contrast=contrast)
        reach_mm = max(model.parameters.region_mm, min(REACH_IN_RADII * start.radius_mm + MARGIN_MM, LARGEST_REGION_MM))
        vessel = _vessel_in(lattice, lattice.box_around(start.point_lps, reach_mm), start, model, progress)
        inside, region = vessel.lumen.depth.voxels > 0, vessel.region
        suspect = (start.background.is_hounsfield and region.contrast.lumen > CORTEX_HU) or not reaches_edge(inside)
        least = 0 if vouched else LEAST_VESSELNESS_IF_SUSPECT if suspect else LEAST_VESSELNESS
        if inside.any() and region.vesselness >= least:
            yield vessel


def _vessel_in(lattice: Lattice, box: Box, start: Start, model: TissueModel, progress: Progress) -> _Vessel:
    progress("Classifying tissues", 0.1)
    region = calibrated(lattice, box, start.point_lps, start.contrast, model)
    progress("Evolving the vessel wall", 0.4)
    lumen = lumen_in(region.brightness, region.posteriors, region.blur_mm, model.parameters)
    progress("Evolving the vessel wall", 0.6)
    keep_lps = np.vstack([start.point_lps, start.entry_lps, model.guidance.points_lps(Tissue.VESSEL)])
    depth = without_marked(lumen.depth, keep_lps, model.guidance.points_lps(Tissue.BACKGROUND, Tissue.BONE))
    depth = only(depth, joined_to(depth.with_voxels(depth.voxels > 0), keep_lps))
    return _Vessel(start, box, region, Lumen(without_bubbles(depth), lumen.probabilities))


def _box_to_hold(lattice: Lattice, vessel: _Vessel, aneurysm: Aneurysm) -> Box:
    """The same box if it holds the sac and the vessels around it, and otherwise a larger one."""
    if aneurysm.sac is None:
        return vessel.box
    needed = lattice.box_around(aneurysm.sac.points_lps, MARGIN_MM - 1.5)
    if all(have.start <= need.start and need.stop <= have.stop for have, need in zip(vessel.box, needed, strict=True)):
        return vessel.box
    wanted = lattice.box_around(aneurysm.sac.points_lps, MARGIN_MM + 2)
    limit = lattice.box_around(vessel.start.point_lps, LARGEST_REGION_MM)
    return tuple(
        slice(max(min(have.start, want.start), most.start), min(max(have.stop, want.stop), most.stop))
        for have, want, most in zip(vessel.box, wanted, limit, strict=True)
    )


def _refusal(lattice: Lattice, click_lps: np.ndarray, model: TissueModel, progress: Progress) -> str:
    message = "The click at LPS " + ", ".join(f"{value:.1f}" for value in click_lps)
    if not lattice.scan.contains(click_lps):
        message += " is outside the scan or the region of interest."
    else:
        message += f" is on {lattice.scan.sample(click_lps, order=0):.0f} HU, "
        if starts_near(lattice, click_lps):
            message += "at what looks like bone. Click inside the sac, or mark it with a vessel point."
        else:
            message += "with no contrast-filled vessel within 2 mm. Click inside the sac, in a scan with contrast."
    swapped_lps = click_lps * RAS_TO_LPS
    if any(one.lumen.depth.sample(swapped_lps) > 0 for one in _vessels_near(lattice, swapped_lps, model, progress)):
        message += " With RAS and LPS swapped, the same numbers do lie in a vessel: check the coordinate system."
    return message
