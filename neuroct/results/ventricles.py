"""The result folders of the ventricle workflow, and of estimating a rater's alpha."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from neuroct.files.markups import write_calipers
from neuroct.files.nrrd import write_volume
from neuroct.files.scans import ScanFile
from neuroct.progress import Progress, silent
from neuroct.results.common import write_labels, write_report
from neuroct.results.folder import replacing_result
from neuroct.results.record import Record, caliper_record, new_record, write_record
from neuroct.segments import CALIPER_COLOUR, VENTRICLES
from neuroct.ventricles import AlphaEstimate, VentricleResult
from neuroct.volume import Volume


def write_ventricle_result(
    folder: Path | str,
    result: VentricleResult,
    scan: ScanFile,
    *,
    compute_seconds: float = 0.0,
    edited: Collection[str] = (),
    progress: Progress = silent,
) -> Record:
    """Write the whole folder and return the content of its `result.json`.

    `edited` names what the user gave or changed: "segmentation", "points", and calipers such as "frontal_horns".
    """
    from neuroct.report.ventricles import ventricle_report

    values = ventricle_values(result) | {"edited": sorted(edited)}
    record = new_record("ventricles", values, result.warnings, result.parameters, scan, compute_seconds)
    with replacing_result(Path(folder)) as draft:
        progress("Writing the segmentation", 0.0)
        record = write_labels(draft, result.labels, VENTRICLES, scan, record)
        write_volume(draft / "csf_share.nrrd", result.csf_share)
        calipers = [(str(span), caliper, CALIPER_COLOUR) for span, caliper in result.indices.calipers.items()]
        write_calipers(draft / "measurements.mrk.json", calipers)
        progress("Writing the report", 0.5)
        write_report(draft, ventricle_report(result, scan.volume, record))
        progress("Writing the values", 1.0)
        return write_record(draft, record)


def ventricle_values(result: VentricleResult) -> Record:
    """The measured values, as `result.json` holds them."""
    indices = result.indices
    return {
        "volume_ml": dict(result.volume_ml),
        "mask_volume_ml": dict(result.mask_volume_ml),
        "evans_index": indices.evans_index,
        "frontal_occipital_horn_ratio": indices.frontal_occipital_horn_ratio,
        "third_ventricle_width_mm": indices.third_ventricle_width_mm,
        "intracranial_volume_ml": result.intracranial_volume_ml,
        "intracranial_share": result.intracranial_share,
        "unmeasured": dict(result.unmeasured),
        "calipers": {span.name.lower(): caliper_record(caliper) for span, caliper in indices.calipers.items()},
    }


def write_alpha_result(folder: Path | str, record: Record, scan: Volume, outline: Volume) -> Record:
    """Write the values of `alpha_record`, and their report."""
    from neuroct.report.alpha import alpha_report

    with replacing_result(Path(folder)) as draft:
        write_report(draft, alpha_report(scan, outline, record))
        return write_record(draft, record)


def alpha_record(estimate: AlphaEstimate, scan: ScanFile, compute_seconds: float) -> Record:
    """Slices count from 1 at the bottom; `superior_mm` is the height of a slice's centre, as Slicer shows it."""
    axial = scan.volume.in_axial_order()
    middle = np.subtract(axial.shape[1:], 1) / 2
    by_slice = [
        {"slice": index + 1, "superior_mm": axial.index_to_lps([index, *middle])[2], "alpha": alpha}
        for index, alpha in sorted(estimate.by_slice.items())
    ]
    values = {"alpha": estimate.alpha, "by_slice": by_slice}
    return new_record("alpha", values, estimate.warnings, None, scan, compute_seconds)
