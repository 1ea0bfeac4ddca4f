"""The runs on a CTA: aneurysms from clicks, and all vessels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm import (
    AneurysmParameters,
    AneurysmResult,
    measure_aneurysms,
    measure_lumen,
    segment_vessels,
)
from neuroct.aneurysm.sac import Coil, recut_at_curve
from neuroct.aneurysm.supplied import supplied_lumen
from neuroct.caution import Caution
from neuroct.errors import InputError
from neuroct.files.aneurysm_points import AneurysmPoints, read_aneurysm_points
from neuroct.progress import Progress, silent
from neuroct.results.aneurysm import SacNotes, write_aneurysm_result
from neuroct.results.folder import claim_folder
from neuroct.results.record import Record
from neuroct.runs.inputs import ScanToSegment, read_arteries, with_warnings
from neuroct.runs.stages import timed, while_writing

FARTHEST_NECK_MM = 3.0  # from the sac that it is meant for
CLICKS_UNUSED = Caution(
    "options_unused",
    "Points that are not labelled vessel, background or bone were passed over: no sac is measured here.",
)


def run_aneurysm(
    path: Path,
    clicks_lps: ArrayLike,
    out: Path,
    parameters: AneurysmParameters | None = None,
    *,
    series: str | None = None,
    training: Path | None = None,
    points: Path | None = None,
    spacing_mm: ArrayLike | None = None,
    coils: Mapping[int, Sequence[Coil]] = {},
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """`path` is a scan, a mask of the lumen or a mesh. `coils` go by the aneurysm's number, from 1.

    `points` is a file of corrections and of further clicks. Without any click, each of its necks stands for one.
    """
    with claim_folder(out, "aneurysm", [path, points]):
        marked = read_aneurysm_points(points) if points else AneurysmPoints()
        marked = replace(marked, clicks_lps=_clicks(clicks_lps, marked))
        if unknown := set(coils) - set(range(1, len(marked.clicks_lps) + 1)):
            raise InputError(f"A coil is for aneurysm {min(unknown)}, but there is no such click.")
        progress("Reading", 0.0)
        given = read_arteries(path, series, spacing_mm, parameters, training, marked)
        clicks_lps = given.marked.clicks_lps
        if isinstance(given, ScanToSegment):
            method = given.scan.volume, clicks_lps, parameters or AneurysmParameters()
            result, seconds = timed(measure_aneurysms, progress, *method, guidance=given.guidance)
        else:
            result, seconds = timed(measure_lumen, progress, given.lumen, clicks_lps)
        return write_aneurysm_result(
            out,
            _with_necks(with_warnings(result, *given.warnings), given.marked.necks_lps),
            given.scan,
            compute_seconds=seconds,
            notes=[SacNotes(coils.get(number, ())) for number in range(1, len(marked.clicks_lps) + 1)],
            edited=given.edited,
            case=case,
            progress=while_writing(progress),
        )


def run_vessels(
    path: Path,
    out: Path,
    parameters: AneurysmParameters | None = None,
    *,
    series: str | None = None,
    training: Path | None = None,
    points: Path | None = None,
    spacing_mm: ArrayLike | None = None,
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """`path` is a scan, or a mask or mesh that only needs centerlines. Of `points`, the tissue points count."""
    with claim_folder(out, "vessels", [path, points]):
        progress("Reading", 0.0)
        marked = read_aneurysm_points(points) if points else AneurysmPoints()
        given = read_arteries(path, series, spacing_mm, parameters, training, marked)
        if isinstance(given, ScanToSegment):
            method = given.scan.volume, parameters or AneurysmParameters()
            result, seconds = timed(segment_vessels, progress, *method, guidance=given.guidance)
        else:
            result, seconds = timed(supplied_lumen, progress, given.lumen)
        passed_over = [CLICKS_UNUSED] if len(marked.clicks_lps) or marked.necks_lps else []
        result, writing = with_warnings(result, *given.warnings, *passed_over), while_writing(progress)
        return write_aneurysm_result(
            out, result, given.scan, compute_seconds=seconds, edited=given.edited, case=case, progress=writing
        )


def _clicks(clicks_lps: ArrayLike, marked: AneurysmPoints) -> np.ndarray:
    clicks = np.vstack([np.reshape(clicks_lps, (-1, 3)), marked.clicks_lps], dtype=float)
    if not (len(clicks) or marked.necks_lps):
        raise InputError("There is no click. Give a point in the sac whose label is not vessel, background or bone.")
    return clicks if len(clicks) else np.array([neck.mean(axis=0) for neck in marked.necks_lps])


def _with_necks(result: AneurysmResult, necks_lps: Sequence[np.ndarray]) -> AneurysmResult:
    """Each neck is for the aneurysm that is nearest to it."""
    walls = {one: one.sac.points_lps if one.sac else one.centre_lps[None] for one in result.shown.values()}
    recut = {}
    for number, neck_lps in enumerate(necks_lps, 1):
        gaps_mm = {one: np.linalg.norm(wall - neck_lps.mean(axis=0), axis=1).min() for one, wall in walls.items()}
        nearest = min(gaps_mm, key=gaps_mm.__getitem__)
        if nearest in recut or gaps_mm[nearest] > np.ptp(neck_lps, axis=0).max() + FARTHEST_NECK_MM:
            raise InputError(f"Neck {number} has no sac of its own. Click in its sac, or remove the neck.")
        recut[nearest] = recut_at_curve(nearest, neck_lps)
    firsts = [result.aneurysms[(first or number) - 1] for number, first in enumerate(result.same_sac_as, 1)]
    return replace(result, aneurysms=tuple(recut.get(one, one) for one in firsts))
