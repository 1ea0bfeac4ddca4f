"""What to measure, and measuring it. The other parts of the logic build on this."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from AneurysmSegmentationLib import (
    compute,
    markups,
    scene_reader,
    scene_writer,
    segments,
    training,
)
from AneurysmSegmentationLib.corrections import Measurement
from AneurysmSegmentationLib.inputs import Inputs, click_list, move_points_with_scan, remove_click
from AneurysmSegmentationLib.sacs import Sac, read_sacs
from AneurysmSegmentationLib.sources import Source, read_source
from AneurysmSegmentationLib.values import table_of
from neuroct.aneurysm import AneurysmParameters, AneurysmResult
from neuroct.aneurysm.sac import Aneurysm
from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.logic import CaseLogic, Status
from neuroct.scene.markups import same_points
from neuroct.scene.models import SceneModel
from neuroct.scene.task import Task

RESTORED = 0.1  # how far a task has come once the stored result is at hand


class Measuring(CaseLogic[Source, Measurement]):
    module = "AneurysmSegmentation"
    table_name = "Aneurysm measurements"
    advice: ClassVar = {
        Status.NOT_MEASURED: "Click an aneurysm first.",
        Status.SCAN_CHANGED: "The scan has been moved or changed since it was measured. Measure again.",
        Status.SEGMENTS_CHANGED: "The segments have been edited since they were measured. Measure again.",
        Status.INPUTS_CHANGED: "The clicks, points or parameters have changed since the last run. Measure again.",
        Status.MARKUPS_MOVED: "A caliper or the neck has been moved, and the values have yet to follow.",
    }

    def forget(self) -> None:
        super().forget()
        self.segmenter = compute.Segmenter()

    def clicks(self, scan: Any) -> Any:
        """The point list with one point in each aneurysm."""
        return click_list(self.case(scan))

    def remove_aneurysm(self, scan: Any, number: int) -> None:
        """Its clicks go now, and its results with the next `measure`."""
        case, index = self.case(scan), self._index(scan, number)
        for other, sac in enumerate(read_sacs(case), 1):
            if self._index(scan, other) == index:
                remove_click(case, sac.click)

    def parameters(self, scan: Any) -> AneurysmParameters:
        return self.case(scan).parameters(AneurysmParameters())

    def set_parameters(self, scan: Any, parameters: AneurysmParameters) -> None:
        self.case(scan).set_parameters(parameters)

    def set_region(self, scan: Any, roi: Any) -> None:
        """Work only within a markups ROI, or in the whole scan if it is None."""
        self.case(scan).assign("region", roi)

    def set_all_vessels(self, scan: Any, wanted: bool) -> None:
        self.case(scan).set("all_vessels", wanted)

    def measure(self, scan: Any, *, discard_edits: bool = False) -> Task[Record] | Task[None]:
        """Segment and measure. With no click and without all vessels, the result is removed.

        Segments that were edited are measured as they are, and moved necks and pinned calipers stay.
        `discard_edits` segments anew; it is also needed to give up corrections when the scan has been moved.
        """
        case = self.case(scan)
        if not discard_edits and self.would_discard_edits(scan):
            raise InputError("Measuring now would discard edits or corrections that were made by hand.")
        if Inputs.of(case).is_empty:
            return Task.at_once(lambda: scene_writer.clear(case))
        if moved := self.status(scan) is Status.SCAN_CHANGED:
            move_points_with_scan(case)
        source, inputs, from_segments = self.source(scan), Inputs.of(case), edits.has_edits(case) and not discard_edits
        repainted = edits.snapshot(case) if from_segments and edits.has_unmeasured_edits(case) else None
        workflow = self._workflow(case, from_segments=from_segments)

        def run(progress: Progress) -> Measurement:
            _ = source.file  # reading the scan is not part of the time
            started = time.perf_counter()
            return Measurement.of(workflow(progress), time.perf_counter() - started, source.voxels)

        def write(run: Measurement) -> Measurement:
            if repainted:
                segments.adopt_repainted_necks(case, repainted.volume)
            return scene_writer.write_run(case, source, inputs, run, keep_corrections=not moved)

        return self._measuring(case, run, write, from_segments=from_segments)

    def would_discard_edits(self, scan: Any) -> bool:
        """Whether `measure` needs `discard_edits`."""
        case = self.case(scan)
        if Inputs.of(case).is_empty:
            return edits.has_edits(case)
        corrections = edits.has_edits(case) or any(sac.holds_work for sac in read_sacs(case))
        return corrections and self.status(scan) is Status.SCAN_CHANGED

    def node(self, scan: Any, number: int, part: str) -> Any:
        """An aneurysm's model "sac", its line "neck_mm", "width_mm" or "depth_mm", or its "neck_curve"; or None."""
        return self.case(scan).find(self._sac(scan, number).role(part))

    def _workflow(self, case: Case, *, from_segments: bool) -> Callable[[Progress], AneurysmResult]:
        source, inputs = self.source(case.scan_node), Inputs.of(case)
        if source.is_lumen:
            return partial(compute.measure_given, source, inputs)
        if from_segments:
            return partial(compute.measure_edited, source, inputs, self._edit(case, inputs))
        return partial(self.segmenter.segment, source, inputs, training.set_in_use(case))

    def _edit(self, case: Case, inputs: Inputs) -> compute.Edit:
        sacs, warnings = read_sacs(case), scene_reader.cautions(case.get("scan_warnings"))
        wall = SceneModel.of(case.find("lumen")) if case.find("lumen") else None
        restore = self._stored_result(case).compute if wall else None

        def aneurysms(progress: Progress) -> list[Aneurysm | None]:
            found = list(zip(sacs, restore(progress).automatic, strict=True)) if restore else []
            return [next((one for sac, one in found if same_points(sac.click, at)), None) for at in inputs.clicks_lps]

        wall_sd_mm = max((sac.wall_sd_mm for sac in sacs), default=0.0)
        lumen_hu = case.get("record", {}).get("lumen_hu")
        return compute.Edit(edits.snapshot(case), wall, wall_sd_mm, lumen_hu, warnings, aneurysms)

    _read_source = staticmethod(read_source)
    _table = staticmethod(table_of)
    _migrate = staticmethod(scene_reader.migrate)

    def _restoring(self, case: Case) -> Callable[[Progress], Measurement]:
        return scene_reader.reading(case, self.source(case.scan_node))

    def _inputs(self, case: Case) -> Any:
        moved = [
            markups.points_of(case, sac, part) for sac in read_sacs(case) for part in markups.moved_parts(case, sac)
        ]
        return Inputs.of(case).stored, moved

    def _inputs_changed(self, case: Case) -> bool:
        now, measured = Inputs.of(case), Inputs.measured(case)
        has_method = not (self.source(case.scan_node).is_lumen or case.get("segmentation_edited"))
        return not same_points(now.clicks_lps, measured.clicks_lps) or (has_method and not now.same_method(measured))

    def _markups_moved(self, case: Case) -> bool:
        return case.get("is_preview") or any(markups.moved_parts(case, sac) for sac in read_sacs(case))

    def _sac(self, scan: Any, number: int) -> Sac:
        return read_sacs(self.case(scan))[self._index(scan, number)]

    def _index(self, scan: Any, number: int) -> int:
        """Of several clicks in one sac, the first holds its nodes and corrections."""
        entries = self.case(scan).get("record", {}).get("aneurysms", [])
        if not 1 <= number <= len(entries):
            raise InputError(f"There is no aneurysm {number}: {len(entries)} have been measured in this scan.")
        return (entries[number - 1].get("same_sac_as") or number) - 1
