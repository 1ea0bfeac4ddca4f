"""The runs on a plain head CT: the ventricles, and a rater's alpha."""

from pathlib import Path

from neuroct.files import read_labels, read_scan
from neuroct.files.points import read_ventricle_points
from neuroct.progress import Progress, silent
from neuroct.results.folder import check_folder
from neuroct.results.record import Record
from neuroct.results.ventricles import alpha_record, write_alpha_result, write_ventricle_result
from neuroct.runs.stages import timed, while_writing
from neuroct.ventricles import VentricleParameters, estimate_alpha, measure_ventricles


def run_ventricles(
    path: Path,
    out: Path,
    parameters: VentricleParameters | None = None,
    *,
    series: str | None = None,
    points: Path | None = None,
    progress: Progress = silent,
) -> Record:
    check_folder(out, [path])
    progress("Reading", 0.0)
    inside, outside = read_ventricle_points(points) if points else ([], [])
    scan, parameters = read_scan(path, series), parameters or VentricleParameters()
    result, seconds = timed(
        measure_ventricles, progress, scan.volume, parameters, ventricle_lps=inside, not_ventricle_lps=outside
    )
    edited = ["points"] if points else []
    return write_ventricle_result(
        out, result, scan, compute_seconds=seconds, edited=edited, progress=while_writing(progress)
    )


def run_alpha(
    path: Path, outline: Path, out: Path | None = None, *, series: str | None = None, progress: Progress = silent
) -> Record:
    """Without `out`, nothing is written."""
    if out:
        check_folder(out, [path, outline])
    progress("Reading", 0.0)
    scan, labels = read_scan(path, series), read_labels(outline)
    estimate, seconds = timed(estimate_alpha, progress, scan.volume, labels)
    record = alpha_record(estimate, scan, seconds)
    return write_alpha_result(out, record, scan.volume, labels) if out else record
