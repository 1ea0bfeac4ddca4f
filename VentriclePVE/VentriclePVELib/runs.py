"""Computations for the worker thread. Each function reads the scene, and returns a function that does not."""

import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from neuroct.progress import Progress, part_of
from neuroct.results.record import Record
from neuroct.results.ventricles import write_ventricle_result
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.scans import SceneScan
from neuroct.ventricles import (
    Indices,
    VentricleParameters,
    VentricleResult,
    measure_ventricles,
    with_labels,
    with_parameters,
)
from VentriclePVELib import calipers, stored
from VentriclePVELib.points import placed_points
from VentriclePVELib.stored import Run

Computation = Callable[[Progress], Run]

_SAME_ML = 1e-4  # what a stored value is rounded to
_RESTORED = 0.2  # how far an export has come once the run is at hand


def segmenting(case: Case, scan: SceneScan, parameters: VentricleParameters) -> Computation:
    points = placed_points(case)

    def compute(progress: Progress) -> Run:
        volume, started = scan.file.volume, time.perf_counter()
        result = measure_ventricles(volume, parameters, **points, progress=progress)
        return Run(uuid.uuid4().hex, scan, points, result, edited=False, seconds=time.perf_counter() - started)

    return compute


def adjusting(run: Run, parameters: VentricleParameters) -> Computation:
    return lambda _progress: replace(run, name=uuid.uuid4().hex, result=with_parameters(run.result, parameters))


def remeasuring(case: Case, earlier: Computation) -> Computation:
    segments = edits.snapshot(case)

    def compute(progress: Progress) -> Run:
        run = earlier(progress)
        progress("Measuring the segments", 0.9)
        return replace(run, name=uuid.uuid4().hex, result=with_labels(run.result, segments.volume), edited=True)

    return compute


def restoring(case: Case, scan: SceneScan) -> Computation:
    """The run behind the stored result. A scene holds only its outcome, so it is made again."""
    parameters, points, record = stored.measured_parameters(case), case.get("points"), case.get("record")
    name, edited = case.get("run"), case.get("segmentation_edited")
    segments = edits.snapshot(case)

    def compute(progress: Progress) -> Run:
        result = measure_ventricles(scan.file.volume, parameters, **points, progress=progress)
        # A later release may segment otherwise. The saved segments are what the user has seen and accepted.
        differences_ml = [abs(result.mask_volume_ml[key] - ml) for key, ml in record["mask_volume_ml"].items()]
        if edited or max(differences_ml) > _SAME_ML:
            result = with_labels(result, segments.volume)
        return Run(name, scan, points, result, edited, record["compute_seconds"])

    return compute


def exporting(case: Case, restore: Computation, folder: Path | str) -> Callable[[Progress], Record]:
    indices, shown = calipers.current_indices(case), stored.current_record(case)

    def write(progress: Progress) -> Record:
        run = restore(part_of(progress, 0, _RESTORED))
        return write_ventricle_result(
            folder,
            _as_shown(run.result, shown, indices),
            run.scan.file,
            compute_seconds=run.seconds,
            edited=shown["edited"],
            progress=part_of(progress, _RESTORED, 1),
        )

    return write


def _as_shown(result: VentricleResult, shown: Record, indices: Indices) -> VentricleResult:
    """What is exported is what the user has seen, even if an earlier release measured it and this one would differ."""
    analysis = replace(result.analysis, intracranial_volume_ml=shown["intracranial_volume_ml"])
    warnings = tuple(shown["warnings"])
    return replace(result, volume_ml=shown["volume_ml"], indices=indices, warnings=warnings, analysis=analysis)
