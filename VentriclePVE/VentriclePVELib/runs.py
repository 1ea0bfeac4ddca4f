"""Computations for the worker thread. Each function reads the scene, and returns a function that does not."""

import time
import uuid
from collections.abc import Callable
from dataclasses import replace

from neuroct.progress import Progress
from neuroct.scene.case import Case
from neuroct.scene.scans import SceneScan
from neuroct.scene.segmentations import snapshot_segments
from neuroct.ventricles import VentricleParameters, measure_ventricles, with_labels, with_parameters
from VentriclePVELib import stored
from VentriclePVELib.points import placed_points
from VentriclePVELib.stored import Run

Computation = Callable[[Progress], Run]

_SAME_ML = 1e-4  # what a stored value is rounded to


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
    segments = snapshot_segments(case.find("segmentation"), stored.LABEL_OF_ID)

    def compute(progress: Progress) -> Run:
        run = earlier(progress)
        progress("Measuring the segments", 0.9)
        return replace(run, name=uuid.uuid4().hex, result=with_labels(run.result, segments.volume), edited=True)

    return compute


def restoring(case: Case, scan: SceneScan) -> Computation:
    """The run behind the stored result. A scene holds only its outcome, so it is made again."""
    parameters, points, record = stored.measured_parameters(case), case.get("points"), case.get("record")
    name, edited = case.get("run"), case.get("segmentation_edited")
    segments = snapshot_segments(case.find("segmentation"), stored.LABEL_OF_ID)

    def compute(progress: Progress) -> Run:
        result = measure_ventricles(scan.file.volume, parameters, **points, progress=progress)
        # A later release may segment otherwise. The saved segments are what the user has seen and accepted.
        if edited or any(
            abs(result.mask_volume_ml[key] - ml) > _SAME_ML for key, ml in record["mask_volume_ml"].items()
        ):
            result = with_labels(result, segments.volume)
        return Run(name, scan, points, result, edited, record["compute_seconds"])

    return compute
