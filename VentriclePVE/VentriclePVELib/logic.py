"""The module's scripting interface. docs/slicer-scripting.md has examples."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.logic import CaseLogic, Status
from neuroct.scene.markups import write_points
from neuroct.scene.scans import SceneScan, read_scan_node
from neuroct.scene.segmentations import snapshot_segments
from neuroct.scene.surfaces import show_in_3d
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Visit
from neuroct.ventricles import (
    AlphaEstimate,
    HeadFrame,
    Stage,
    VentricleParameters,
    VentricleResult,
    estimate_alpha,
    measure_ventricles,
    with_frame,
    with_labels,
    with_parameters,
)
from VentriclePVELib import calipers, head_frame, overlays, scene_reader, scene_writer
from VentriclePVELib.histogram import write_histogram
from VentriclePVELib.points import PointKind, placed_points, point_list, same_point_lists
from VentriclePVELib.scene_writer import Measurement


class VentriclePVELogic(CaseLogic[SceneScan, Measurement]):
    """`scan` is the volume node of a head CT without contrast."""

    module = "VentriclePVE"
    table_name = "Ventricle measurements"
    advice: ClassVar = {
        Status.NOT_MEASURED: "Press Apply first.",
        Status.SCAN_CHANGED: "The scan has been moved or changed since it was measured. Press Apply.",
        Status.SEGMENTS_CHANGED: "The segments have been edited since they were measured. Measure the edits.",
        Status.INPUTS_CHANGED: "The points or parameters have been changed since the scan was measured. Press Apply.",
        Status.MARKUPS_MOVED: "The commissures or the midplane have been moved, and the calipers have yet to follow.",
    }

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

        Dragged calipers and a moved frame stay, unless the scan has changed. Edited segments are replaced only with
        `discard_edits`. `in_3d=False` saves the time of building surfaces.
        """
        if not discard_edits and self.has_edits(scan):
            raise InputError("The segments were edited by hand, and segmenting again would discard those edits.")
        case, source, before = self.case(scan), self.source(scan), self.parameters(scan)
        wanted, points, last = parameters or before, placed_points(case), self._cached(case)
        if last and not (last.points and same_point_lists(last.points, points)):
            last = None

        def segment(progress: Progress) -> Measurement:
            if last:
                return replace(last, result=with_parameters(last.result, wanted))
            volume, started = source.file.volume, time.perf_counter()
            result = measure_ventricles(volume, wanted, **points, progress=progress)
            return Measurement(result, points, time.perf_counter() - started, result.csf_share)

        def adopt_parameters() -> None:
            if self.parameters(scan) == before:  # or the user has moved a slider meanwhile
                case.set_parameters(wanted)

        return self._running(case, segment, in_3d=in_3d, quick=last is not None, first=adopt_parameters)

    def measure_edits(self, scan: Any) -> Task[Record]:
        """Measure the segments as they are now, after work in Segment Editor."""
        self._require(scan, Status.SEGMENTS_CHANGED, Status.INPUTS_CHANGED, Status.MARKUPS_MOVED)
        case = self.case(scan)
        return self._running(case, self._restoring(case), in_3d=True, from_segments=True)

    def follow_markups(self, scan: Any) -> Task[Record]:
        """Place the calipers anew, after the "commissures" or the "midplane" have been moved."""
        case = self.case(scan)
        if not (automatic := head_frame.stored_frame(case, "automatic_frame")):
            raise InputError("This result has no commissures. Measure the scan again.")
        try:
            return self._reframing(case, head_frame.drawn_frame(case, automatic))
        except InputError:  # they spring back
            head_frame.draw(case, head_frame.stored_frame(case, "moved_frame") or automatic)
            raise

    def reset_frame(self, scan: Any) -> Task[Record]:
        """Back to the commissures and the midplane that were found."""
        return self._reframing(self.case(scan), None)

    def reset_calipers(self, scan: Any) -> None:
        case = self.case(scan)
        calipers.draw(case, calipers.automatic_indices(case))
        self.update_table(scan)

    def estimate_alpha(self, scan: Any, segmentation: Any, segment_ids: Sequence[str]) -> Task[AlphaEstimate]:
        """The alpha that a rater's outline implies. Nothing in the scene changes."""
        source, outline = self.source(scan), snapshot_segments(segmentation, dict.fromkeys(segment_ids, 1))
        return Task(lambda progress: estimate_alpha(source.file.volume, outline.volume, progress=progress))

    def has_edits(self, scan: Any) -> bool:
        """Whether `measure` would discard work of the user's. Calipers outlast it, unless the scan has left them."""
        case, moved = self.case(scan), self.status(scan) is Status.SCAN_CHANGED
        return edits.has_edits(case) or (moved and bool(calipers.dragged(case) or case.has("moved_frame")))

    def show_stage(self, scan: Any, stage: Stage) -> Task[Any]:
        """Gives a segmentation node with that stage's mask, which later runs keep up to date."""
        return self._showing(
            scan, lambda case, result: overlays.write_stage(case, stage, result, self.source(scan).file.volume)
        )

    def show_csf_share(self, scan: Any) -> Task[Any]:
        """Gives the volume node with each voxel's fraction of CSF."""
        if node := self.case(scan).find(overlays.FRACTION):
            return Task.at_once(lambda: node)
        return self._showing(scan, lambda case, result: overlays.write_fraction(case, result.csf_share))

    def plot_slice(self, scan: Any, point_ras: ArrayLike) -> Task[Any]:
        """Gives a plot chart node with the histogram and fit of the scan's slice through the point."""
        return self._showing(scan, lambda case, result: write_histogram(case, result.slice_fit(ras_to_lps(point_ras))))

    def export(self, scan: Any, folder: Path | str, *, label: str = "", with_report: bool = True) -> Task[Record]:
        self._require(scan)
        return Task(scene_reader.exporting(self.case(scan), self.source(scan), folder, label, with_report))

    def visit(self, scan: Any) -> Callable[[Progress], Visit]:
        self._require(scan)
        return scene_reader.visiting(self.case(scan), self.source(scan))

    def corrections(self, scan: Any) -> Record:
        case = self.case(scan)
        places = placed_points(case) | calipers.dragged(case)
        return {"frame": case.get("moved_frame"), "places": {role: points.tolist() for role, points in places.items()}}

    def set_corrections(self, scan: Any, corrections: Record) -> Task[Any]:
        case, places = self.case(scan), {role: np.reshape(one, (-1, 3)) for role, one in corrections["places"].items()}

        def set_places() -> None:
            calipers.draw(case, calipers.automatic_indices(case), keep=places)
            for role, points in places.items():
                if role in calipers.NAMES:
                    write_points(calipers.markup(case, role), points)
                elif len(points) or case.find(role):
                    write_points(point_list(case, PointKind(role)), points)

        if corrections["frame"] == case.get("moved_frame"):
            return Task.at_once(set_places)
        return self._reframing(case, head_frame.frame_from(corrections["frame"])).then(set_places)

    def stored_record(self, case: Case) -> Record | None:
        return scene_reader.current_record(case) if self._has_result(case) else None

    def _running(
        self,
        case: Case,
        compute: Callable[[Progress], Measurement],
        *,
        in_3d: bool,
        from_segments: bool = False,
        quick: bool = False,
        first: Callable[[], None] = lambda: None,
    ) -> Task[Record]:
        source = self.source(case.scan_node)
        same_scan = self.status(case.scan_node) not in (Status.NOT_MEASURED, Status.SCAN_CHANGED)
        moved_frame = head_frame.stored_frame(case, "moved_frame") if same_scan else None

        def write(run: Measurement) -> Measurement:
            first()
            head_frame.store_frame(case, "automatic_frame", run.result.indices.frame)
            head_frame.store_frame(case, "moved_frame", moved_frame)
            shown = replace(run, result=with_frame(run.result, moved_frame)) if moved_frame else run
            scene_writer.write_run(case, source, shown, keep_calipers=same_scan)
            if in_3d:
                show_in_3d(case.find("segmentation"))
            return run

        return self._measuring(case, compute, write, from_segments=from_segments, quick=quick)

    def _reframing(self, case: Case, moved: HeadFrame | None) -> Task[Record]:
        def correct(run: Measurement) -> Measurement:
            if frame := moved or head_frame.stored_frame(case, "automatic_frame"):
                scene_writer.write_indices(case, with_frame(run.result, frame).indices)
                head_frame.store_frame(case, "moved_frame", moved)
            return run

        return self._correcting(case, correct)

    def _showing(self, scan: Any, write: Callable[[Case, VentricleResult], Any]) -> Task[Any]:
        self._require(scan, Status.SEGMENTS_CHANGED, Status.INPUTS_CHANGED, Status.MARKUPS_MOVED)
        case = self.case(scan)
        return self._with_result(case, lambda run: write(case, run.result))

    _read_source = staticmethod(read_scan_node)
    _table = staticmethod(scene_reader.table_of)
    _markups_moved = staticmethod(head_frame.has_moved)

    def _restoring(self, case: Case) -> Callable[[Progress], Measurement]:
        """The scan's tissues and skull around the stored segments. No stored value is replaced by it."""
        source, segments, last = self.source(case.scan_node), edits.snapshot(case), self._cached(case)
        parameters, points = _measured_parameters(case), case.get("points")
        seconds = case.get("record")["compute_seconds"]

        def measure(progress: Progress) -> Measurement:
            found = (
                last.result if last else measure_ventricles(source.file.volume, parameters, **points, progress=progress)
            )
            result = with_labels(found, segments.volume)
            return Measurement(result, None, seconds, result.csf_share)

        return measure

    def _has_result(self, case: Case) -> bool:
        return case.has("record") and case.find("segmentation") is not None

    def _inputs(self, case: Case) -> Any:
        return case.get("parameters"), placed_points(case), head_frame.points(case)

    def _inputs_changed(self, case: Case) -> bool:
        if case.get("segmentation_edited"):
            return False  # the user's segments depend on no input
        same_points = same_point_lists(placed_points(case), case.get("points"))
        return not (same_points and self.parameters(case.scan_node) == _measured_parameters(case))

    def _migrate(self, case: Case) -> None:
        """Format 1 took the Evans index to be on show until another was chosen."""
        if not case.node.GetParameter("shown_index"):
            case.set("shown_index", "evans_index")


def _measured_parameters(case: Case) -> VentricleParameters:
    return case.parameters(VentricleParameters(), "measured_parameters")
