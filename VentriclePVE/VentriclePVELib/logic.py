"""The module's scripting interface. docs/slicer-scripting.md has examples."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.progress import Progress, part_of
from neuroct.results.record import Record
from neuroct.results.ventricles import write_ventricle_result
from neuroct.scene.case import Case
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.markups import same_points
from neuroct.scene.scans import ScanCache
from neuroct.scene.segmentations import show_in_3d, snapshot_segments
from neuroct.scene.task import Task
from neuroct.segments import VENTRICLES
from neuroct.ventricles import (
    AlphaEstimate,
    Stage,
    VentricleParameters,
    estimate_alpha,
    measure_ventricles,
    with_labels,
    with_parameters,
)
from VentriclePVELib import calipers, overlays, stored
from VentriclePVELib.histogram import write_histogram
from VentriclePVELib.points import PointKind, placed_points, point_list
from VentriclePVELib.stored import Run

MODULE = "VentriclePVE"

NOT_MEASURED = "Press Apply first."
SCAN_CHANGED = "The scan has been moved or changed since it was measured. Press Apply."
SEGMENTS_CHANGED = "The segments have been edited since they were measured. Press Measure edits."
INPUTS_CHANGED = "The points or parameters have been changed since the scan was measured. Press Apply."
_WOULD_DISCARD = "The segments were edited by hand, and segmenting again would discard those edits."


class VentriclePVELogic:
    """Every method takes the scan's volume node; each scan keeps its own parameters, points and results.

    A method that may take long returns a `Task`, which does nothing until it is run: `logic.measure(scan).run()`.
    What cannot be done raises `InputError`.
    """

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self._scans = ScanCache()
        self._run: Run | None = None

    def case(self, scan: Any) -> Case:
        """Its `find` gives the nodes: "segmentation", "table", "csf_share", and lines such as "frontal_horns"."""
        if scan.GetScene() is not self.scene:
            raise InputError(f"The volume '{scan.GetName()}' is not in the scene.")
        return Case.of(MODULE, scan)

    def parameters(self, scan: Any) -> VentricleParameters:
        return self.case(scan).parameters(VentricleParameters())

    def points(self, scan: Any, kind: PointKind) -> Any:
        """The point list that the next `measure` heeds."""
        return point_list(self.case(scan), kind)

    def measure(
        self,
        scan: Any,
        parameters: VentricleParameters | None = None,
        *,
        discard_edits: bool = False,
        in_3d: bool = True,
    ) -> Task[Record]:
        """Segment and measure. It is fast when only the parameters differ from the last time.

        Calipers that were dragged stay, unless the scan has changed. Edited segments are replaced only with
        `discard_edits`. `in_3d=False` saves the time of building surfaces.
        """
        case, source = self.case(scan), self._scans.read(scan)
        parameters, points = parameters or self.parameters(scan), placed_points(case)
        same_scan = not stored.has_result(case) or source.matches(case.get("scan_signature"))
        previous = self._run if self.is_quick(scan) else None

        def guard_edits() -> None:
            if not discard_edits and self.has_edits(scan):
                raise InputError(_WOULD_DISCARD)

        def compute(progress: Progress) -> Run:
            if previous:
                return replace(previous, result=with_parameters(previous.result, parameters))
            volume, started = source.file.volume, time.perf_counter()
            result = measure_ventricles(volume, parameters, **points, progress=progress)
            return Run(source, points, result, False, time.perf_counter() - started)

        def commit(run: Run) -> Record:
            guard_edits()  # the user may have started editing meanwhile
            if self.parameters(scan) == asked_with:
                case.set_parameters(parameters)
            return self._store(case, run, keep_calipers=same_scan, in_3d=in_3d)

        asked_with = self.parameters(scan)
        guard_edits()
        return Task(compute, commit)

    def measure_edits(self, scan: Any) -> Task[Record]:
        """Measure the four segments as they are now, after work in Segment Editor."""
        case, restore = self.case(scan), self._restoring(scan, remeasure=True)
        signature = stored.signature_of(case.find("segmentation"), VENTRICLES)

        def commit(run: Run) -> Record:
            if not stored.has_result(case) or signature != stored.signature_of(case.find("segmentation"), VENTRICLES):
                raise InputError(SEGMENTS_CHANGED)
            return self._store(case, replace(run, edited=True), keep_calipers=True, in_3d=True)

        return Task(restore, commit)

    def estimate_alpha(self, scan: Any, segmentation: Any, segment_ids: Sequence[str]) -> Task[AlphaEstimate]:
        """The alpha that a rater's outline implies. Nothing in the scene changes."""
        source, outline = self._scans.read(scan), snapshot_segments(segmentation, dict.fromkeys(segment_ids, 1))
        return Task(lambda progress: estimate_alpha(source.file.volume, outline.volume, progress=progress), lambda x: x)

    def record(self, scan: Any) -> Record | None:
        """The values as in `result.json`, or None before the first run. A warning says if they are out of date."""
        case = self.case(scan)
        if not stored.has_result(case):
            return None
        record, outdated = stored.current_record(case), self.outdated(scan)
        return record | {"warnings": [outdated] * bool(outdated) + record["warnings"]}

    def outdated(self, scan: Any) -> str | None:
        """Why the values do not describe what is in the scene, if they do not."""
        case = self.case(scan)
        if not stored.has_result(case):
            return NOT_MEASURED
        if not self._scans.read(scan).matches(case.get("scan_signature")):
            return SCAN_CHANGED
        if stored.has_unmeasured_edits(case):
            return SEGMENTS_CHANGED
        same = self.parameters(scan) == self._measured_parameters(case) and _same(
            placed_points(case), case.get("points")
        )
        return None if same or case.get("segmentation_edited") else INPUTS_CHANGED

    def has_edits(self, scan: Any) -> bool:
        """Whether `measure` would discard work of the user's."""
        case = self.case(scan)
        if stored.has_result(case) and not self._scans.read(scan).matches(case.get("scan_signature")):
            return stored.has_edits(case) or bool(calipers.dragged_calipers(case))
        return stored.has_edits(case)

    def is_quick(self, scan: Any) -> bool:
        """Whether `measure` can start from the last result."""
        run = self._run
        return bool(
            run
            and not run.edited
            and run.scan is self._scans.read(scan)
            and _same(run.points, placed_points(self.case(scan)))
        )

    def is_loaded(self, scan: Any) -> bool:
        """Whether the stages, share map and histograms are at hand. After a scene is loaded they take one more run."""
        return self._run is not None and self._run.scan is self._scans.read(scan) and stored.has_result(self.case(scan))

    def reset_calipers(self, scan: Any) -> None:
        case = self.case(scan)
        calipers.write_calipers(case, calipers.automatic_indices(case), keep=())
        stored.write_values(case)

    def show_stage(self, scan: Any, stage: Stage) -> Task[Any]:
        """Gives a segmentation node with that stage's mask, which later runs keep up to date."""
        return self._from_run(
            scan, lambda case, run: overlays.write_stage(case, stage, run.result, run.scan.file.volume)
        )

    def show_csf_share(self, scan: Any) -> Task[Any]:
        """Gives a volume node with each voxel's share of CSF, which later runs keep up to date."""
        return self._from_run(scan, lambda case, run: overlays.write_share(case, run.result))

    def plot_slice(self, scan: Any, point_ras: ArrayLike) -> Task[Any]:
        """Gives a plot chart node with the histogram and fit of the scan's slice through the point."""
        return self._from_run(
            scan, lambda case, run: write_histogram(case, run.result.slice_fit(ras_to_lps(point_ras)))
        )

    def export(self, scan: Any, folder: Path | str) -> Task[Record]:
        """Write the files that `neuroct ventricles` writes, with the edits, and give the content of `result.json`."""
        if outdated := self.outdated(scan):
            raise InputError(outdated)
        case, restore = self.case(scan), self._restoring(scan)
        dragged, edited = calipers.dragged_calipers(case), stored.current_record(case)["edited"]

        def write(progress: Progress) -> Record:
            run = restore(part_of(progress, 0, 0.2))
            progress("Preparing the report", 0.2)
            result = replace(run.result, indices=run.result.indices.with_calipers(dragged))
            progress = part_of(progress, 0.2, 1)
            return write_ventricle_result(
                folder, result, run.scan.file, compute_seconds=run.seconds, edited=edited, progress=progress
            )

        return Task(write, lambda record: record)

    def forget(self) -> None:
        """Free the memory of the last run. The scene keeps the results."""
        self._scans.clear()
        self._run = None

    def _store(self, case: Case, run: Run, *, keep_calipers: bool, in_3d: bool) -> Record:
        stored.store_run(case, run, keep_calipers=keep_calipers)
        self._run = run
        if in_3d:
            show_in_3d(case.find("segmentation"))
        return stored.current_record(case)

    def _from_run(self, scan: Any, write: Callable[[Case, Run], Any]) -> Task[Any]:
        def commit(run: Run) -> Any:
            self._run = run
            return write(self.case(scan), run)

        return Task(self._restoring(scan), commit)

    def _restoring(self, scan: Any, *, remeasure: bool = False) -> Callable[[Progress], Run]:
        """The run behind the stored result. A scene holds only the outcome, so the run may have to be repeated."""
        case, source = self.case(scan), self._scans.read(scan)
        if (outdated := self.outdated(scan)) in (NOT_MEASURED, SCAN_CHANGED):
            raise InputError(outdated)
        kept = self._run if self.is_loaded(scan) else None
        if kept and not remeasure:
            return lambda _progress: kept
        parameters, points, record = self._measured_parameters(case), case.get("points"), case.get("record")
        segments = snapshot_segments(case.find("segmentation"), stored.LABEL_OF_ID)
        edited = case.get("segmentation_edited")

        def restore(progress: Progress) -> Run:
            result = (
                kept.result if kept else measure_ventricles(source.file.volume, parameters, **points, progress=progress)
            )
            # A later release may segment otherwise. The saved segments are what the user has seen and accepted.
            differs = any(abs(result.mask_volume_ml[key] - ml) > 1e-4 for key, ml in record["mask_volume_ml"].items())
            if remeasure or edited or differs:
                progress("Measuring the segments", 0.9)
                result = with_labels(result, segments.volume)
            return Run(source, points, result, edited, record["compute_seconds"])

        return restore

    def _measured_parameters(self, case: Case) -> VentricleParameters:
        return case.parameters(VentricleParameters(), "measured_parameters")


def _same(points: dict[str, Any], others: dict[str, Any]) -> bool:
    return all(same_points(points[kind], others[kind]) for kind in PointKind)
