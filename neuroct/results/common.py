"""The files that both workflows write."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from neuroct.files.markups import write_point_list
from neuroct.files.nrrd import write_segmentation
from neuroct.files.scans import ScanFile
from neuroct.numerics.threads import side_by_side
from neuroct.results.folder import SEGMENTATION
from neuroct.results.record import Record, warning_fields, warnings_of
from neuroct.segments import Segment
from neuroct.volume import Volume

if TYPE_CHECKING:  # the report's libraries are imported on first use
    from neuroct.report.page import Report


def write_labels_and_report(
    draft: Path,
    labels: Volume | None,
    segments: Sequence[Segment],
    scan: ScanFile | None,
    record: Record,
    report_of: Callable[[Record], "Report"] | None,
) -> Record:
    """Side by side, since they take about as long. Returns the record with any warnings of the DICOM export."""
    exported, report = side_by_side(
        lambda: write_labels(draft, labels, segments, scan, record) if labels and scan else record,
        lambda: report_of and report_of(record),
    )
    if report_of:
        write_report(draft, report if exported["warnings"] == record["warnings"] else report_of(exported))
    return exported


def write_labels(draft: Path, labels: Volume, segments: Sequence[Segment], scan: ScanFile, record: Record) -> Record:
    """As NRRD, and as DICOM too for a DICOM scan. Returns the record with any warnings of that export."""
    write_segmentation(draft / SEGMENTATION, labels, segments, scan.volume)
    if not scan.dicom:
        return record
    from neuroct.files.dicom.export import write_dicom  # highdicom is slow to import

    warnings = write_dicom(draft, scan.dicom, scan.volume, labels, segments, record)
    return record | warning_fields([*warnings_of(record), *warnings])


def write_candidates(draft: Path, record: Record) -> None:
    """As a point list, if the arteries were searched."""
    if "candidates" in record:
        centres_lps = {f"Candidate {number}": one["centre_lps"] for number, one in enumerate(record["candidates"], 1)}
        write_point_list(draft / "candidates.mrk.json", centres_lps)


def write_report(draft: Path, report: "Report") -> None:
    (draft / "report.html").write_text(report.html, encoding="utf-8")
    (draft / "thumbnail.png").write_bytes(report.thumbnail_png)
