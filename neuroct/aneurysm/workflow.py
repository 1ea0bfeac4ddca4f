"""Hernandez, Frangi and Sapiro 2003, from a CTA to measured aneurysms."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm import quality
from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.at_click import NO_POINTS, ClickedLumen, anchor_of, segment_clicked, trace_from_click
from neuroct.aneurysm.arteries.combining import in_bytes, joined_phi, wall_of
from neuroct.aneurysm.arteries.ends import artery_ends
from neuroct.aneurysm.arteries.veins import refuse_vein
from neuroct.aneurysm.arteries.whole_scan import segment_whole_scan
from neuroct.aneurysm.guidance import Guidance
from neuroct.aneurysm.lone_sac import lone_sac
from neuroct.aneurysm.lumen.feature_cache import FeatureCache
from neuroct.aneurysm.lumen.isotropic_grid import merged
from neuroct.aneurysm.lumen.masks import WALL_SD_IN_VOXELS
from neuroct.aneurysm.lumen.posteriors import TissueModel
from neuroct.aneurysm.parameters import AneurysmParameters
from neuroct.aneurysm.result import AneurysmResult
from neuroct.aneurysm.sac import Aneurysm, find_aneurysm
from neuroct.aneurysm.supplied import supplied_lumen
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.surfaces import voxels_inside
from neuroct.numerics.threads import side_by_side
from neuroct.progress import Progress, part_of, silent
from neuroct.volume import Volume

DEFAULTS = AneurysmParameters()
SAME_ANCHOR_MM = 1.0
MOST_CLICKS = 250  # labels are bytes


def measure_aneurysms(
    scan: Volume,
    clicks_lps: ArrayLike,
    parameters: AneurysmParameters = DEFAULTS,
    *,
    guidance: Guidance | None = None,
    cache: FeatureCache | None = None,
    progress: Progress = silent,
) -> AneurysmResult:
    """The vessels around each click, and the sac at it. Crop the scan to limit the work to a region of interest."""
    clicks, angiogram = _as_clicks(clicks_lps), Angiogram(scan)
    model = TissueModel(parameters, (guidance or Guidance()).inside(scan), cache)
    aneurysms: list[Aneurysm] = []
    found: dict[Aneurysm, ClickedLumen] = {}
    for number, click_lps in enumerate(clicks):
        if not (aneurysm := _sac_that_holds(click_lps, aneurysms)):
            step = part_of(progress, number / len(clicks), (number + 1) / len(clicks))
            aneurysm, found[aneurysm] = _measure_at(angiogram, click_lps, model, step)
        aneurysms.append(aneurysm)
    progress("Building the surface", 1.0)
    lumens = list(found.values())
    own = [in_bytes(one.lumen.phi) for one in lumens]
    phi = joined_phi(own, zip(own, found, strict=True))
    result = AneurysmResult(
        lumen=lumens[0].wall if len(lumens) == 1 else wall_of(phi),
        aneurysms=tuple(aneurysms),
        parameters=parameters,
        lumen_hu=float(np.mean([one.lumen_hu for one in lumens])),
        lumen_mask=merged([one.mask for one in lumens], False),
        phi=phi,
        regions=tuple(one.lumen for one in lumens),
    )
    of_clicks = result.numbered(lambda aneurysm: quality.click_warnings(found[aneurysm], aneurysm))
    warnings = *quality.sampling_warnings(scan), *of_clicks, *quality.repeat_warnings(result.same_sac_as)
    return replace(result, scan_warnings=warnings)


def _measure_at(
    angiogram: Angiogram, click_lps: np.ndarray, model: TissueModel, progress: Progress
) -> tuple[Aneurysm, ClickedLumen]:
    """Once; or again if the sac needs a wider region, or if its middle leads to another anchor than the click did."""
    anchor_lps, sac_lps, is_centred = anchor_of(angiogram, click_lps, model), NO_POINTS, False
    for attempt in itertools.count():
        progress("Tracing the arteries", 0.7 if attempt else 0.0)
        clicked = trace_from_click(angiogram, click_lps, anchor_lps, model, sac_lps)
        progress("Segmenting the lumen", 0.7 if attempt else 0.2)
        found = segment_clicked(angiogram, clicked, model, sac_lps)  # the paper's method: `segment_lumen`
        if found.holds(needed_lps := found.bulge_lps()):
            progress("Finding the neck", 0.7)
            aneurysm = find_aneurysm(found.wall, found.inside_lps, found.wall_sd_mm)
            if aneurysm.sac and not is_centred:
                is_centred, own_lps = True, clicked.anchor_from(aneurysm.centre_lps)
                if np.linalg.norm(own_lps - anchor_lps) > SAME_ANCHOR_MM:
                    anchor_lps, sac_lps = own_lps, NO_POINTS
                    continue
            if found.holds(needed_lps := aneurysm.sac.points_lps if aneurysm.sac else NO_POINTS):
                break
        sac_lps = np.vstack([sac_lps, needed_lps])
    if aneurysm.sac:
        refuse_vein(found, model)
    return aneurysm, found


def segment_vessels(
    scan: Volume,
    parameters: AneurysmParameters = DEFAULTS,
    *,
    guidance: Guidance | None = None,
    cache: FeatureCache | None = None,
    progress: Progress = silent,
) -> AneurysmResult:
    """All the arteries of a scan, with no click."""
    angiogram = Angiogram(scan)
    model = TissueModel(parameters, (guidance or Guidance()).inside(scan), cache)
    arteries, tiles = segment_whole_scan(angiogram, model, part_of(progress, 0, 0.95))
    progress("Building the surface", 0.95)
    phi, mask = joined_phi([tile.lumen.phi for tile in tiles]), merged([tile.mask for tile in tiles], False)
    lumen_hu = angiogram.background.level + arteries.level.usual
    wall, ends_lps = side_by_side(partial(wall_of, phi), partial(artery_ends, arteries.centerlines, mask, scan))
    return AneurysmResult(
        lumen=wall,
        scan_warnings=(
            *quality.sampling_warnings(scan),
            *quality.contrast_warnings(angiogram.background, lumen_hu),
            *quality.saturation_warnings(angiogram.is_saturated(mask)),
            *quality.end_warnings(ends_lps),
        ),
        parameters=parameters,
        lumen_hu=lumen_hu,
        lumen_mask=mask,
        phi=phi,
        regions=tuple(tile.lumen for tile in tiles),
        artery_ends_lps=ends_lps,
    )


def measure_lumen(
    lumen: Mesh | Volume, clicks_lps: ArrayLike, *, wall_sd_mm: float = 0.0, progress: Progress = silent
) -> AneurysmResult:
    """The sac at each click in a lumen from elsewhere: a mesh, or a mask that is not zero inside.

    `wall_sd_mm` is how far a mesh may lie from the true wall. For a mask, it follows from the voxels' size.
    """
    clicks = _as_clicks(clicks_lps)
    result = supplied_lumen(lumen, progress=progress)
    if isinstance(lumen, Volume):
        wall_sd_mm = WALL_SD_IN_VOXELS * float(lumen.spacing_mm.mean())
    aneurysms: list[Aneurysm] = []
    for number, click_lps in enumerate(clicks, 1):
        progress("Finding the neck", number / (len(clicks) + 1))
        aneurysm = _sac_that_holds(click_lps, aneurysms) or lone_sac(result.lumen, click_lps)
        aneurysms.append(aneurysm or find_aneurysm(result.lumen, click_lps, wall_sd_mm))
    result = replace(result, aneurysms=tuple(aneurysms))
    at_edge = result.numbered(lambda one: quality.edge_warnings(lumen, one)) if isinstance(lumen, Volume) else []
    return replace(result, scan_warnings=(*at_edge, *quality.repeat_warnings(result.same_sac_as)))


def _sac_that_holds(click_lps: np.ndarray, aneurysms: Sequence[Aneurysm]) -> Aneurysm | None:
    """A sac is measured once, however often it is clicked."""
    voxel = Volume(np.zeros((1, 1, 1)), np.ones(3), click_lps)
    return next((one for one in dict.fromkeys(aneurysms) if one.sac and voxels_inside(one.sac, voxel).any()), None)


def _as_clicks(clicks_lps: ArrayLike) -> np.ndarray:
    clicks = np.atleast_2d(np.asarray(clicks_lps, float))
    if clicks.shape[1:] != (3,) or not np.isfinite(clicks).all() or not 1 <= len(clicks) <= MOST_CLICKS:
        raise InputError(f"Give 1 to {MOST_CLICKS} clicks, each as three finite LPS coordinates in millimetres.")
    return clicks
