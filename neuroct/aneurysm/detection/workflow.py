"""From a CTA, a mask or a mesh to measured candidates for aneurysms."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from neuroct.aneurysm import quality
from neuroct.aneurysm.arteries.at_click import WALL_SD_MM, WALL_SD_PER_BLUR
from neuroct.aneurysm.detection.plausibility import contrast_log_odds, joining_log_odds, neck_log_odds, place_log_odds
from neuroct.aneurysm.detection.result import Candidate, Detection
from neuroct.aneurysm.detection.suspects import Suspect, find_suspects
from neuroct.aneurysm.guidance import Guidance
from neuroct.aneurysm.lumen.feature_cache import FeatureCache
from neuroct.aneurysm.lumen.masks import WALL_SD_IN_VOXELS, cropped_mask, mask_surface
from neuroct.aneurysm.parameters import AneurysmParameters
from neuroct.aneurysm.planning import location_of
from neuroct.aneurysm.result import AneurysmResult
from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.tree import missing_arteries, name_arteries
from neuroct.aneurysm.tree.centerlines import trace_tree
from neuroct.aneurysm.workflow import DEFAULTS, measure_lumen, segment_vessels
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.progress import Progress, part_of, silent
from neuroct.volume import Volume

LEAST_SCORE = 0.25
MOST_CANDIDATES = 50
SOFT_BLUR_MM = 0.7  # the intervals of a candidate allow for a soft kernel, whatever the scan's own is


def detect_aneurysms(
    scan: Volume,
    parameters: AneurysmParameters = DEFAULTS,
    *,
    guidance: Guidance | None = None,
    cache: FeatureCache | None = None,
    least_score: float = LEAST_SCORE,
    progress: Progress = silent,
) -> Detection:
    """The places in a CTA that may be aneurysms. Lowering `least_score` lists more of them, and more false ones."""
    _check(least_score)
    vessels = segment_vessels(scan, parameters, guidance=guidance, cache=cache, progress=part_of(progress, 0, 0.8))
    wall_sd_mm = WALL_SD_MM + WALL_SD_PER_BLUR * max(SOFT_BLUR_MM, float(scan.spacing_mm.mean()))
    return _search(vessels, scan, wall_sd_mm, least_score, part_of(progress, 0.8, 1))


def detect_in_lumen(
    lumen: Mesh | Volume, *, least_score: float = LEAST_SCORE, progress: Progress = silent
) -> Detection:
    """The same in a lumen from elsewhere: a mesh, or a mask that is not zero inside."""
    _check(least_score)
    if isinstance(lumen, Mesh):
        if not len(lumen.triangles):
            raise InputError("The lumen surface is empty. Give a mesh or a mask of the vessels.")
        return _search(AneurysmResult(lumen), None, 0.0, least_score, progress)
    mask, wall_sd_mm = cropped_mask(lumen), WALL_SD_IN_VOXELS * float(lumen.spacing_mm.mean())
    return _search(AneurysmResult(mask_surface(mask), lumen_mask=mask), lumen, wall_sd_mm, least_score, progress)


def _check(least_score: float) -> None:
    if not 0 <= least_score <= 1:
        raise InputError("least_score must lie between 0 and 1.")


def _search(
    vessels: AneurysmResult, scan: Volume | None, wall_sd_mm: float, least_score: float, progress: Progress
) -> Detection:
    progress("Tracing the centerlines", 0.0)
    tree = trace_tree(vessels.lumen)
    named = name_arteries(tree.branches)
    joining = joining_log_odds(tree.wall, named)

    def log_odds_of(suspect: Suspect) -> float:
        contrast = contrast_log_odds(suspect, scan, vessels.lumen_hu) if scan and vessels.lumen_hu else 0.0
        return suspect.shape_log_odds + contrast + place_log_odds(suspect, named) + joining[suspect.nodes[0]]

    log_odds = {suspect: log_odds_of(suspect) for suspect in find_suspects(tree) if not _is_cut_off(suspect, scan)}
    ranked = sorted(log_odds, key=log_odds.__getitem__, reverse=True)[:MOST_CANDIDATES]
    likely = [suspect for suspect in ranked if expit(log_odds[suspect]) >= least_score]
    candidates = []
    for suspect, aneurysm in _measured(vessels.lumen, likely, wall_sd_mm, part_of(progress, 0.5, 1)).items():
        if (score := float(expit(log_odds[suspect] + neck_log_odds(aneurysm)))) >= least_score:
            at_edge = quality.edge_warnings(scan, aneurysm) if scan else []
            checked = replace(aneurysm, warnings=(*aneurysm.warnings, *at_edge))
            candidates.append(Candidate(suspect.centre_lps, score, checked, location_of(aneurysm, named)))
    candidates.sort(key=lambda candidate: -candidate.score)
    return Detection(vessels, tuple(candidates), least_score, named, tuple(missing_arteries(named)))


def _measured(lumen: Mesh, suspects: list[Suspect], wall_sd_mm: float, progress: Progress) -> dict[Suspect, Aneurysm]:
    """Of several lobes of one sac, only the first stays."""
    if not suspects:
        return {}
    result = measure_lumen(
        lumen, [suspect.centre_lps for suspect in suspects], wall_sd_mm=wall_sd_mm, progress=progress
    )
    return {suspects[number - 1]: aneurysm for number, aneurysm in result.shown.items()}


def _is_cut_off(suspect: Suspect, scan: Volume | None) -> bool:
    """An artery that leaves the scan or the mesh seems to end blind. A sac may touch that edge, but only just."""
    wall, is_edge = suspect.tree.wall, suspect.tree.wall.on_rim[suspect.nodes]
    if scan is not None:
        indices = scan.lps_to_index(wall.points_lps[suspect.nodes])
        is_edge = (np.minimum(indices, np.subtract(scan.shape, 1) - indices) < 0).any(axis=1)
    return bool(np.count_nonzero(is_edge) * wall.spacing_mm > np.pi * suspect.radius_mm)
