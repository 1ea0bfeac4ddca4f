"""Reads the result back from the scene, as it was saved and whichever release saved it. Nothing is measured."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from neuroct.progress import Progress
from neuroct.quantity import VENTRICLE_QUANTITIES, value_at
from neuroct.report.rows import Row, unchanged_keys, ventricle_rows
from neuroct.results.intracranial import intracranial_mask, intracranial_voxels
from neuroct.results.record import Record
from neuroct.results.ventricles import with_indices, write_ventricle_files
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.logic import labelled
from neuroct.scene.scans import SceneScan
from neuroct.scene.tables import Table
from neuroct.scene.volumes import snapshot_volume
from neuroct.studies.follow_up import Visit
from neuroct.ventricles import SliceFit
from VentriclePVELib import calipers, overlays


def current_record(case: Case) -> Record:
    """The stored values, with the indices taken from the calipers as they lie now."""
    record, dragged = case.get("record"), calipers.dragged(case)
    changed = {
        "segmentation": case.get("segmentation_edited"),
        "points": any(case.get("points").values()),
        "frame": case.has("moved_frame"),
    }
    edited = sorted([*dragged, *(name for name, is_so in changed.items() if is_so)])
    if changed["segmentation"] and (before := case.get("unedited_record")):
        record["unchanged_by_edits"] = unchanged_keys(VENTRICLE_QUANTITIES, record, before)
    return (with_indices(record, calipers.current_indices(case)) if dragged else record) | {"edited": edited}


def exporting(
    case: Case, scan: SceneScan, folder: Path | str, label: str, with_report: bool
) -> Callable[[Progress], Record]:
    """Format 1 kept neither the map of CSF fractions nor the report's histogram, so its export has neither."""
    record, indices, segments = (
        labelled(current_record(case), label),
        calipers.current_indices(case),
        edits.snapshot(case),
    )
    fit, node = _fit(case), case.find(overlays.FRACTION)
    fraction = snapshot_volume(node) if fit and node else None

    def write(progress: Progress) -> Record:
        labels = segments.labels_on(scan.file.volume)
        return write_ventricle_files(
            folder,
            record,
            scan.file,
            labels,
            indices,
            fraction.volume if fraction else None,
            fit,
            progress,
            with_report=with_report,
        )

    return write


def visiting(case: Case, scan: SceneScan) -> Callable[[Progress], Visit]:
    record, segments = current_record(case), edits.snapshot(case)

    def read(progress: Progress) -> Visit:
        progress("Finding the skull", 0.0)
        volume = scan.file.volume
        return Visit(
            record,
            labels=segments.labels_on(volume),
            intracranial=intracranial_voxels(volume, intracranial_mask(volume)),
        )

    return read


def table_of(record: Record) -> Table:
    rows = [_cells(row, voxel_volume_ml(record, row.key)) for row in ventricle_rows(record)]
    return Table(("Measure", "Value", "Voxel volume", "Unit", "Source", "90 % interval", "Usual limit"), rows)


def voxel_volume_ml(record: Record, key: str) -> float | None:
    """The volume of the whole voxels that goes with a CSF volume."""
    return value_at(record, f"mask_{key}") if key.startswith("volume_ml.") else None


def _cells(row: Row, voxels_ml: float | None) -> tuple[str, ...]:
    numbers = ("" if number is None else row.quantity.number(number) for number in (row.value, voxels_ml))
    source = row.reason or ("edited" if row.edited else "automatic")
    source += f" ({row.caveat})" if row.caveat else ""
    return row.label, *numbers, row.quantity.unit, source, row.interval_text, row.quantity.limit


def _fit(case: Case) -> SliceFit | None:
    if not (stored := case.get("report_fit")):
        return None
    curves = {name: np.array(curve) for name, curve in stored["gaussians"].items()}
    arrays = {name: np.array(value) for name, value in stored.items() if isinstance(value, list)}
    return SliceFit(**stored | arrays | {"gaussians": curves})
