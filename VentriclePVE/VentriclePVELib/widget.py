"""The panel. It draws itself from the scene, and leaves all work to the logic."""

import slicer
from slicer.i18n import tr as _

from neuroct.panel.base import CasePanel
from neuroct.panel.comparison import Comparison
from neuroct.panel.controls import allow
from neuroct.panel.dialogs import confirm
from neuroct.panel.export import Export
from neuroct.panel.notices import Notice
from neuroct.panel.table import ResultsTable
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.segmentations import is_ours
from neuroct.scene.surfaces import show_in_3d
from neuroct.ventricles import SPANS_OF_INDEX
from VentriclePVELib import stored
from VentriclePVELib.logic import VentriclePVELogic
from VentriclePVELib.sections import rows, views
from VentriclePVELib.sections.corrections import Corrections
from VentriclePVELib.sections.inspection import Inspection
from VentriclePVELib.sections.parameters import Parameters
from VentriclePVELib.status import INPUTS_CHANGED, NOT_MEASURED, SCAN_CHANGED, SEGMENTS_CHANGED

_SURFACE_DELAY_MS = 300  # surfaces wait until the alpha slider rests
_QUICK_SECONDS = 0.2  # a new alpha gets a progress bar only on a scan so large that it takes longer


class VentriclePVEWidget(CasePanel):
    logic: VentriclePVELogic

    def build(self) -> None:
        ui, self.logic = self.ui, VentriclePVELogic(slicer.mrmlScene)
        self.warnings, self.table = Notice(ui.warningsLabel), ResultsTable(ui.resultsTable)
        self.corrections, self.parameters, self.inspection = Corrections(self), Parameters(self), Inspection(self)
        self.export = Export(self, ui.exportArea, "ventricles")
        self.comparison = Comparison(self, ui.comparisonArea)
        self._follow_timer = self.single_shot(0, lambda: self.act(self._follow))
        self._surface_timer = self.single_shot(_SURFACE_DELAY_MS, self._build_surfaces)
        self.on_click(ui.applyButton, self._apply)
        ui.resultsTable.connect("cellClicked(int, int)", lambda row, _column: self.act(lambda: self._go_to(row)))

    def enter(self) -> None:
        super().enter()
        with self.reporting():
            if not self.obstacle and self.logic.outdated(self.scan_node) == SEGMENTS_CHANGED:
                self.corrections.measure_edits()

    def forget(self) -> None:
        self.logic.forget()
        self.export.forget()
        self.parameters.estimate.clear()

    def refresh(self) -> None:
        ui, case, scan = self.ui, self.case, self.scan_node
        record, outdated = (self.logic.record(scan), self.logic.outdated(scan)) if case else (None, None)
        no_result = self.obstacle or (outdated if outdated in (NOT_MEASURED, SCAN_CHANGED) else None)
        no_inputs = None if case else self.obstacle
        if case and edits.has_edits(case):
            no_inputs = _("Points and alpha are locked to protect your edited segments. Apply starts afresh.")
        allow(ui.applyButton, self.obstacle)
        self.warnings.show(self._warnings(record, outdated) if record else ())
        self.table.show(rows.header(record), rows.result_rows(record) if record else ())
        ui.hintLabel.text = " ".join([no_inputs or self._advice(measured=bool(record)), *self._uncounted()])
        self.corrections.refresh(no_inputs, no_result)
        self.parameters.refresh(no_inputs)
        self.export.refresh(self.obstacle or outdated)
        self.comparison.refresh(no_result)
        self.inspection.refresh(no_result)
        self.watch(case and case.node, "ModifiedEvent")

    def follow_inputs(self) -> None:
        """Once there is a result, it follows the points and parameters by itself."""
        self._follow_timer.start()

    def _warnings(self, record: Record, outdated: str | None) -> list[str]:
        """While a run is under way there is no button to press."""
        pending = _("These values are from before your change. New ones are on the way.")
        return [pending if self.job.running and warning == outdated else warning for warning in record["warnings"]]

    def _advice(self, *, measured: bool) -> str:
        if not measured:
            return _("Nothing has been measured in this scan yet.")
        return _("Scroll through the outline before you rely on it. Click a row to see it; calipers can be dragged.")

    def _uncounted(self) -> list[str]:
        node = self.case and self.case.find("segmentation")
        added = node and not all(map(is_ours, node.GetSegmentation().GetSegmentIDs()))
        return [_("Segments that you added are not counted.")] if added else []

    def _apply(self) -> None:
        discard = self.logic.has_edits(self.scan_node)
        if discard and not confirm(_("Segmenting again will discard your edits. Continue?")):
            return
        self.stop_placing()
        first = self.logic.outdated(self.scan_node) in (NOT_MEASURED, SCAN_CHANGED)
        task = self.logic.measure(self.scan_node, discard_edits=discard)
        self.start(task, lambda _record: self._measured(present=first))

    def _measured(self, *, present: bool = False) -> None:
        if present:
            views.present(self.chosen)
        self.inspection.follow_slice()
        self.follow_inputs()  # they may have changed while it ran

    def _follow(self) -> None:
        scan = self.scan_node
        if self.obstacle or self.logic.outdated(scan) != INPUTS_CHANGED:
            return
        is_quick = self.logic.session.adjustable_run(self.chosen) is not None
        task = self.logic.measure(scan, in_3d=False)
        self.start(task, self._followed, wait_seconds=_QUICK_SECONDS if is_quick else 0)

    def _followed(self, _record: Record) -> None:
        self._surface_timer.start()
        self._measured()

    def _build_surfaces(self) -> None:
        if self.job.running:  # it is about to replace them
            self._surface_timer.start()
        elif self.case and stored.has_result(self.case):
            show_in_3d(self.case.find("segmentation"))

    def _go_to(self, row: int) -> None:
        key = rows.KEYS[row]
        if key in SPANS_OF_INDEX:
            views.go_to_index(self.chosen, key)
        elif key in rows.SEGMENT_OF_KEY:
            views.go_to_segment(self.chosen, rows.SEGMENT_OF_KEY[key])
        else:
            views.show_scan_slices(self.chosen)
