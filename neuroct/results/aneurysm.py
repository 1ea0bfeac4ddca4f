"""The result folder of the aneurysm workflow, with or without clicks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.planning import Planner
from neuroct.aneurysm.sac import Aneurysm, Coil, View, packing_density
from neuroct.caliper import Caliper
from neuroct.files.markups import write_calipers
from neuroct.files.meshes import write_mesh
from neuroct.files.scans import ScanFile
from neuroct.progress import Progress, silent
from neuroct.quantity import SAC_QUANTITIES
from neuroct.results.common import write_candidates, write_labels_and_report
from neuroct.results.folder import replacing_result
from neuroct.results.planning import planning_calipers, with_planning, write_planning
from neuroct.results.record import Record, caliper_record, new_record, write_record
from neuroct.segments import aneurysm_segments, sac_segment


@dataclass(frozen=True)
class SacNotes:
    """What the user adds to an aneurysm: coils, the view in which each caliper was pinned, and its location."""

    coils: Sequence[Coil] = ()
    views: Mapping[str, View] = field(default_factory=dict)
    location: str | None = None


def write_aneurysm_result(
    folder: Path | str,
    result: AneurysmResult,
    scan: ScanFile | None = None,
    *,
    compute_seconds: float = 0.0,
    notes: Sequence[SacNotes] = (),
    edited: Collection[str] = (),
    case: str | None = None,
    progress: Progress = silent,
) -> Record:
    """Write the whole folder and return the content of its `result.json`.

    `scan` is None for a mesh, and `notes` has one entry for each aneurysm, if any. `edited` names what the user gave
    or changed: "segmentation", "points", "training_set".
    """
    record = aneurysm_record(result, scan, compute_seconds=compute_seconds, notes=notes, edited=edited, case=case)
    return write_aneurysm_files(folder, result, scan, record, progress)


def aneurysm_record(
    result: AneurysmResult,
    scan: ScanFile | None,
    *,
    compute_seconds: float = 0.0,
    notes: Sequence[SacNotes] = (),
    edited: Collection[str] = (),
    case: str | None = None,
) -> Record:
    """The content of `result.json`, which the panel shows too."""
    sacs, mask = zip(result.aneurysms, notes or [SacNotes()] * len(result.aneurysms), strict=True), result.lumen_mask
    values = {
        "aneurysms": [
            aneurysm_values(*sac) | {"same_sac_as": first} for sac, first in zip(sacs, result.same_sac_as, strict=True)
        ],
        "lumen_volume_ml": np.count_nonzero(mask.voxels) * mask.voxel_mm3 / 1000 if mask else None,
        "lumen_hu": result.lumen_hu,
        "artery_ends_lps": result.artery_ends_lps,
        "edited": sorted(edited),
    } | ({} if case is None else {"case": case})
    workflow = "aneurysm" if result.aneurysms else "vessels"
    return new_record(workflow, values, result.warnings, result.parameters, scan, compute_seconds)


def write_aneurysm_files(
    folder: Path | str,
    result: AneurysmResult,
    scan: ScanFile | None,
    record: Record,
    progress: Progress = silent,
    *,
    with_report: bool = True,
    planner: Planner | None = None,
) -> Record:
    """The record may be one that an earlier release stored in a scene, and so lack the keys that came later.

    Locations and plans are added here. Give the lumen's `planner` if it has computed some of them already.
    """
    progress("Finding the centerlines", 0.0)
    planner = planner or Planner(result, scan.volume if scan else None)
    record = with_planning(record, result, planner)
    with replacing_result(Path(folder)) as draft:
        progress("Writing the surfaces", 0.0)
        _write_geometry(draft, result, planner)
        write_planning(draft, result, planner)
        write_candidates(draft, record)
        progress("Writing the segmentation and the report", 0.2)
        report_of = _report_of(result, scan, planner) if with_report else None
        segments = aneurysm_segments(len(result.aneurysms))
        record = write_labels_and_report(draft, result.labels, segments, scan, record, report_of)
        progress("Writing the values", 1.0)
        return write_record(draft, record)


def aneurysm_values(aneurysm: Aneurysm, notes: SacNotes | None = None) -> Record:
    """One entry of "aneurysms" in `result.json`."""
    notes = notes or SacNotes()
    values: Record = {key: aneurysm.values[key] for key in SAC_QUANTITIES if key in aneurysm.values}
    values |= {f"{key}_interval": interval for key, interval in aneurysm.intervals.items()}
    unmeasured = dict(aneurysm.reasons)
    if notes.coils and (volume_mm3 := values.get("volume_mm3")):
        values["packing_density"] = packing_density(notes.coils, volume_mm3)
    elif notes.coils:
        values["packing_density"], unmeasured["packing_density"] = None, "The sac has no volume."
    given = {} if notes.location is None else {"location": notes.location}
    return values | {
        "coils": [asdict(coil) for coil in notes.coils],
        "unmeasured": unmeasured,
        "edited": sorted(aneurysm.edited | given.keys()),
        **given,
        "centre_lps": aneurysm.centre_lps,
        "calipers": {key: _pinned_record(caliper, notes.views.get(key)) for key, caliper in aneurysm.calipers.items()},
        "neck_view": _view_record(aneurysm.view) if aneurysm.view else None,
        "working_views": [_view_record(view) for view in (aneurysm.view, *aneurysm.other_views) if view],
    }


def _report_of(result: AneurysmResult, scan: ScanFile | None, planner: Planner) -> Callable[[Record], Any]:
    """Only the report needs packages that Slicer lacks."""
    from neuroct.report.aneurysm import aneurysm_report
    from neuroct.report.vessels import vessel_report

    report = partial(aneurysm_report, planner=planner) if result.aneurysms else vessel_report
    return partial(report, result, scan.volume if scan else None)


def _pinned_record(caliper: Caliper, view: View | None) -> Record:
    """With the view in which it was pinned, if it was."""
    if view is None:
        return caliper_record(caliper)
    projected_mm = caliper.projected_length_mm(view.direction_lps)
    return caliper_record(caliper) | {"view": _view_record(view), "projected_length_mm": projected_mm}


def _view_record(view: View) -> Record:
    return asdict(view) | {
        "lao_degrees": view.lao_degrees,
        "cranial_degrees": view.cranial_degrees,
        "c_arm": view.c_arm,
    }


def _write_geometry(draft: Path, result: AneurysmResult, planner: Planner) -> None:
    meshes, calipers = {"lumen": result.lumen}, []
    for number, aneurysm in enumerate(result.aneurysms, 1):
        segment = sac_segment(number)
        if aneurysm.sac:
            meshes[f"sac_{number}"] = aneurysm.sac
        for key, caliper in aneurysm.calipers.items() if number in result.shown else ():
            calipers.append((f"{segment.name} {SAC_QUANTITIES[key].label.lower()}", caliper, segment.colour))
        for label, caliper in planning_calipers(planner.plan(aneurysm).parent) if number in result.shown else ():
            calipers.append((f"{segment.name} {label.lower()}", caliper, segment.colour))
    for name, mesh in meshes.items():
        write_mesh(draft / f"{name}.vtp", mesh)
        write_mesh(draft / f"{name}.stl", mesh)
    write_calipers(draft / "measurements.mrk.json", calipers)
