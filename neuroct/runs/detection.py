"""The run that looks for aneurysms with no click."""

from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from neuroct.aneurysm import AneurysmParameters
from neuroct.aneurysm.detection import LEAST_SCORE, detect_aneurysms, detect_in_lumen
from neuroct.files.aneurysm_points import AneurysmPoints, read_aneurysm_points
from neuroct.progress import Progress, silent
from neuroct.results.detection import write_detection_result
from neuroct.results.folder import claim_folder
from neuroct.results.record import Record
from neuroct.runs.inputs import ScanToSegment, read_arteries, with_warnings
from neuroct.runs.stages import timed, while_writing


def run_detect(
    path: Path,
    out: Path,
    parameters: AneurysmParameters | None = None,
    *,
    least_score: float = LEAST_SCORE,
    series: str | None = None,
    spacing_mm: ArrayLike | None = None,
    training: Path | None = None,
    points: Path | None = None,
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """`path` is a scan, a mask of the lumen or a mesh. Of `points`, those labelled vessel, background or bone count."""
    with claim_folder(out, "detect", [path, points]):
        marked = read_aneurysm_points(points) if points else AneurysmPoints()
        progress("Reading", 0.0)
        given = read_arteries(path, series, spacing_mm, parameters, training, marked)
        if isinstance(given, ScanToSegment):
            method = given.scan.volume, parameters or AneurysmParameters()
            found, seconds = timed(
                detect_aneurysms, progress, *method, guidance=given.guidance, least_score=least_score
            )
        else:
            found, seconds = timed(detect_in_lumen, progress, given.lumen, least_score=least_score)
        found, writing = replace(found, vessels=with_warnings(found.vessels, *given.warnings)), while_writing(progress)
        return write_detection_result(
            out, found, given.scan, compute_seconds=seconds, edited=given.edited, case=case, progress=writing
        )
