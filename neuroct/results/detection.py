"""The result folder of the search for aneurysms."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from neuroct.aneurysm.detection import Candidate, Detection
from neuroct.files.centerlines import write_centerlines
from neuroct.files.meshes import write_mesh
from neuroct.files.scans import ScanFile
from neuroct.progress import Progress, silent
from neuroct.results.aneurysm import aneurysm_record, aneurysm_values
from neuroct.results.common import write_candidates, write_labels_and_report
from neuroct.results.folder import replacing_result
from neuroct.results.record import Record, plain, warning_fields, warnings_of, write_record
from neuroct.segments import VESSELS


def write_detection_result(
    folder: Path | str,
    detection: Detection,
    scan: ScanFile | None = None,
    *,
    compute_seconds: float = 0.0,
    edited: Collection[str] = (),
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """Write the whole folder and return the content of its `result.json`. `scan` is None for a mesh.

    A candidate is no finding until a reader accepts it, so the segmentation and the DICOM files hold none.
    """
    from neuroct.report.detection import detection_report

    record = aneurysm_record(detection.vessels, scan, compute_seconds=compute_seconds, edited=edited, case=case)
    record |= warning_fields([*warnings_of(record), *detection.warnings]) | search_values(detection)
    record["workflow"] = "detect"
    with replacing_result(Path(folder)) as draft:
        progress("Writing the surfaces", 0.0)
        _write_geometry(draft, detection)
        write_candidates(draft, record)
        progress("Writing the segmentation and the report", 0.2)
        report_of = partial(detection_report, detection, scan.volume if scan else None)
        record = write_labels_and_report(draft, detection.vessels.labels, [VESSELS], scan, record, report_of)
        progress("Writing the values", 1.0)
        return write_record(draft, record)


def search_values(detection: Detection) -> Record:
    candidates, not_followed = list(map(_candidate_values, detection.candidates)), detection.arteries_not_followed
    return plain(
        {"candidates": candidates, "least_score": detection.least_score, "arteries_not_followed": not_followed}
    )


def _candidate_values(candidate: Candidate) -> Record:
    own = {"score": candidate.score, "location": candidate.location, "centre_lps": candidate.centre_lps}
    return own | aneurysm_values(candidate.aneurysm) | own | warning_fields(candidate.aneurysm.warnings)


def _write_geometry(draft: Path, detection: Detection) -> None:
    write_mesh(draft / "lumen.vtp", detection.vessels.lumen)
    write_centerlines(draft / "centerlines.vtp", detection.centerlines)
    for number, candidate in enumerate(detection.candidates, 1):
        if candidate.aneurysm.sac:
            write_mesh(draft / f"candidate_{number}.vtp", candidate.aneurysm.sac)
