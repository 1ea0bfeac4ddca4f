"""The result folders of the ventricle workflow, and of estimating a rater's alpha."""

from collections.abc import Collection
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuroct.caliper import Angle, Caliper
from neuroct.files.markups import write_calipers
from neuroct.files.nrrd import write_volume
from neuroct.files.scans import ScanFile
from neuroct.progress import Progress, silent
from neuroct.results.common import write_labels_and_report, write_report
from neuroct.results.folder import INTRACRANIAL, replacing_result
from neuroct.results.intracranial import intracranial_mask, intracranial_voxels
from neuroct.results.record import Record, caliper_record, new_record, plain, write_record
from neuroct.segments import CALIPER_COLOUR, VENTRICLES_AND_BLOOD
from neuroct.ventricles import AlphaEstimate, HeadFrame, Indices, SliceFit, Span, VentricleResult
from neuroct.volume import Volume


def write_ventricle_result(
    folder: Path | str,
    result: VentricleResult,
    scan: ScanFile,
    *,
    compute_seconds: float = 0.0,
    edited: Collection[str] = (),
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """Write the whole folder and return the content of its `result.json`.

    `edited` names what the user gave or changed: "segmentation", "points", "frame", "callosal_angle", and calipers
    such as "frontal_horns". `case` is a label for the report.
    """
    record = ventricle_record(result, scan, compute_seconds=compute_seconds, edited=edited, case=case)
    parts = result.labels, result.indices, result.csf_share, report_fit(result)
    return write_ventricle_files(folder, record, scan, *parts, progress, result.ventriculogram.intracranial)


def write_ventricle_files(
    folder: Path | str,
    record: Record,
    scan: ScanFile,
    labels: Volume,
    indices: Indices,
    csf_share: Volume | None,
    fit: SliceFit | None,
    progress: Progress = silent,
    intracranial: Volume | None = None,
    *,
    with_report: bool = True,
) -> Record:
    """From a result's parts, as a scene stores them. A scene of 0.2.0 has neither `csf_share` nor `fit`.

    The `intracranial` mask is found anew if it is not given. Only the report needs packages that Slicer lacks.
    """
    intracranial = intracranial or intracranial_mask(scan.volume)
    report_of = None
    if with_report:
        from neuroct.report.ventricles import ventricle_report

        report_of = partial(
            ventricle_report, scan=scan.volume, intracranial=intracranial, labels=labels, indices=indices, fit=fit
        )
    with replacing_result(Path(folder)) as draft:
        progress("Writing the segmentation and the report" if with_report else "Writing the segmentation", 0.0)
        record = write_labels_and_report(draft, labels, VENTRICLES_AND_BLOOD, scan, record, report_of)
        write_volume(draft / INTRACRANIAL, intracranial_voxels(scan.volume, intracranial))
        if csf_share:
            write_volume(draft / "csf_share.nrrd", csf_share)
        calipers = [(str(span), caliper, CALIPER_COLOUR) for span, caliper in indices.calipers.items()]
        angles = [("Callosal angle", indices.angle, CALIPER_COLOUR)] if indices.angle else []
        write_calipers(draft / "measurements.mrk.json", [*calipers, *angles])
        progress("Writing the values", 1.0)
        return write_record(draft, record)


def report_fit(result: VentricleResult) -> SliceFit:
    """That of the slice with most ventricle."""
    labels = result.labels
    fullest = int(np.argmax([np.count_nonzero(plane) for plane in labels.voxels]))  # `axis=` would copy them all
    return result.slice_fit(labels.index_to_lps([fullest, 0, 0]))


def ventricle_record(
    result: VentricleResult,
    scan: ScanFile,
    *,
    compute_seconds: float = 0.0,
    edited: Collection[str] = (),
    case: str | None = None,
) -> Record:
    """The content of `result.json`, which the panel shows too."""
    record = new_record(
        "ventricles", ventricle_values(result), result.warnings, result.parameters, scan, compute_seconds
    )
    return record | {"edited": sorted(edited)} | ({"case": case} if case else {})


def ventricle_values(result: VentricleResult) -> Record:
    volumes = {
        "volume_ml": dict(result.volume_ml),
        "volume_ml_interval": dict(result.volume_ml_interval),
        "mask_volume_ml": dict(result.mask_volume_ml),
        "blood_ml": result.blood_ml,
        "blood_ml_interval": result.blood_ml_interval,
        "csf_and_blood_ml": result.volume_ml["total"] + result.blood_ml,
        "csf_and_blood_ml_interval": np.add(result.volume_ml_interval["total"], result.blood_ml_interval),
        "intracranial_volume_ml": result.intracranial_volume_ml,
        "intracranial_share": result.intracranial_share,
        "unmeasured": result.unmeasured,
    }
    return with_indices(volumes, result.indices)


def with_indices(record: Record, indices: Indices) -> Record:
    """The record with these indices and their calipers in place of its own."""
    values = {key: value for key, value in indices.values.items() if indices.frame or key in record}
    kept = {key: value for key, value in record.items() if key.removesuffix("_interval") not in values}
    reasons = {key: reason for key, reason in record["unmeasured"].items() if key not in values}
    placed: Record = {
        **values,
        **{f"{key}_interval": interval for key, interval in indices.intervals.items()},
        "unmeasured": reasons | {key: reason for key, reason in indices.unmeasured.items() if key in values},
        "calipers": {
            span.key: caliper_record(caliper) | {"sd_mm": indices.sds_mm.get(span)}
            for span, caliper in indices.calipers.items()
        },
    }
    if indices.frame:
        angle = indices.angle and asdict(indices.angle) | {"sd_degrees": indices.angle_sd_degrees}
        placed |= {"callosal_angle": angle, "frame": asdict(indices.frame)}
    return plain(kept | placed)


def indices_of(record: Record, plane_normal_lps: ArrayLike = (0, 0, 1)) -> Indices:
    """The inverse of `with_indices`. The normal is for a record of 0.2.0, which holds no frame."""
    stored = {span: record["calipers"][span.key] for span in Span if span.key in record["calipers"]}
    calipers = {span: _from_points(Caliper, one) for span, one in stored.items()}
    if "frame" not in record:
        return Indices(calipers, np.asarray(plane_normal_lps, float))
    frame, angle = _from_points(HeadFrame, record["frame"]), record["callosal_angle"]
    sds_mm = {span: one["sd_mm"] for span, one in stored.items() if one["sd_mm"]}
    indices = Indices(calipers, frame.superior_lps, frame, sds_mm=sds_mm)
    return (
        replace(indices, angle=_from_points(Angle, angle), angle_sd_degrees=angle["sd_degrees"]) if angle else indices
    )


def _from_points(kind: type, points: Record) -> Any:
    return kind(*(np.array(points[field.name], float) for field in fields(kind)))


def write_alpha_result(folder: Path | str, record: Record, scan: Volume, outline: Volume) -> Record:
    """Write the values of `alpha_record`, and their report."""
    from neuroct.report.alpha import alpha_report

    with replacing_result(Path(folder)) as draft:
        write_report(draft, alpha_report(scan, intracranial_mask(scan), outline, record))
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
