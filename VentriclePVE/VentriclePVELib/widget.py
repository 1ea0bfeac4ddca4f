"""The panel. It draws itself from the scene, and leaves all work to the logic."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from neuroct.panel.base import CasePanel
from neuroct.panel.comparison import Comparison
from neuroct.panel.controls import allow, colour_icon, start_placing
from neuroct.panel.dialogs import confirm
from neuroct.panel.export import Export
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.parameters import ParameterForm
from neuroct.panel.table import ResultsTable
from neuroct.panel.views import open_segment_editor
from neuroct.scene.markups import read_points
from neuroct.scene.segmentations import show_in_3d
from neuroct.scene.task import Task
from neuroct.ventricles import ALPHA_RANGE, SPANS_OF_INDEX, AlphaEstimate, Span, VentricleParameters
from VentriclePVELib import calipers, rows, stored, views
from VentriclePVELib.inspection import Inspection
from VentriclePVELib.logic import INPUTS_CHANGED, NOT_MEASURED, SCAN_CHANGED, SEGMENTS_CHANGED, VentriclePVELogic
from VentriclePVELib.points import POINT_COLOURS, PointKind

_SURFACE_DELAY_MS = 300  # surfaces wait until the alpha slider rests


class VentriclePVEWidget(CasePanel):
    def build(self) -> None:
        ui = self.ui
        self.logic = VentriclePVELogic(slicer.mrmlScene)
        self.warnings, self.estimate = Notice(ui.warningsLabel), Notice(ui.estimateLabel)
        self.table = ResultsTable(ui.resultsTable)
        self.export = Export(
            self, ui.exportArea, "ventricles", lambda folder: self.logic.export(self.scan_node, folder)
        )
        self.comparison = Comparison(self, ui.comparisonArea, self.logic.record)
        self.inspection = Inspection(self)
        self._follow_timer = self.single_shot(0, lambda: self.act(self._follow_inputs))
        self._surface_timer = self.single_shot(_SURFACE_DELAY_MS, self._build_surfaces)
        ui.alphaSlider.minimum, ui.alphaSlider.maximum = ALPHA_RANGE
        self._controls = {
            "alpha": ui.alphaSlider,
            "continuity": ui.continuitySpinBox,
            "curvature": ui.curvatureSpinBox,
            "image_force": ui.imageForceSpinBox,
        }
        self.form = ParameterForm(VentricleParameters(), self._controls, ui.resetButton, self._set_parameters)
        self._point_buttons = {PointKind.VENTRICLE: ui.ventricleButton, PointKind.NOT_VENTRICLE: ui.notVentricleButton}
        self._point_titles = {kind: button.text for kind, button in self._point_buttons.items()}
        for kind, button in self._point_buttons.items():
            button.setIcon(colour_icon(POINT_COLOURS[kind]))
            self.place_button(button, kind, partial(self._point_list, kind))
        self._connect_actions()

    def _connect_actions(self) -> None:
        ui = self.ui
        self.on_click(ui.applyButton, self._apply)
        self.on_click(ui.clearPointsButton, self._clear_points)
        self.on_click(ui.editButton, self._edit)
        self.on_click(ui.measureEditsButton, self._measure_edits)
        self.on_click(ui.resetCalipersButton, lambda: self.logic.reset_calipers(self.scan_node))
        self.on_click(ui.estimateButton, self._estimate_alpha)
        ui.resultsTable.connect("cellClicked(int, int)", lambda row, _column: self.act(lambda: self._go_to(row)))
        ui.outlineSelector.setMRMLScene(slicer.mrmlScene)
        ui.outlineSelector.connect("currentSegmentChanged(QString)", self.request_refresh)
        ui.redrawCaliperButton.setMenu(menu := qt.QMenu(ui.redrawCaliperButton))
        for span in Span:
            menu.addAction(str(span)).connect("triggered()", partial(self.act, partial(self._redraw, span)))

    def enter(self) -> None:
        super().enter()
        with self.reporting():
            if not self.obstacle and self.logic.outdated(self.scan_node) == SEGMENTS_CHANGED:
                self._measure_edits()

    def forget(self) -> None:
        self.logic.forget()
        self.export.forget()
        self.estimate.clear()

    def refresh(self) -> None:
        ui, case, scan = self.ui, self.case, self.scan_node
        record = self.logic.record(scan) if case else None
        outdated = self.logic.outdated(scan) if case else None
        no_result = self.obstacle or (outdated if outdated in (NOT_MEASURED, SCAN_CHANGED) else None)
        allow(ui.applyButton, self.obstacle)
        ui.obstacleLabel.setText(self.obstacle or "")
        ui.obstacleLabel.setVisible(not case)
        self.warnings.show(record["warnings"] if record else ())
        self.table.show(rows.header(record), rows.result_rows(record) if record else ())
        ui.hintLabel.text = self._hint(bool(record))
        self._refresh_inputs()
        allow(ui.editButton, no_result)
        allow(
            ui.measureEditsButton, no_result or (None if outdated == SEGMENTS_CHANGED else _("There are no new edits."))
        )
        allow(ui.redrawCaliperButton, no_result)
        dragged = case and not calipers.all_as_found(case)
        allow(ui.resetCalipersButton, no_result or (None if dragged else _("No caliper has been moved.")))
        drawn = ui.outlineSelector.currentNode() and ui.outlineSelector.currentSegmentID()
        allow(ui.estimateButton, self.obstacle or (None if drawn else _("Choose a segment that you have drawn.")))
        self.export.refresh(self.obstacle or outdated)
        self.comparison.refresh(no_result)
        self.inspection.refresh(no_result)
        self._watch_case()

    def run_soon(self, task: Task, done: Callable[[Any], Any] | None = None) -> None:
        """Run a task that needs the last run: at once if that is at hand, and else in the background."""
        if not self.logic.is_loaded(self.scan_node):
            self.start(task, done)
        elif done:
            done(task.run())
        else:
            task.run()

    def _refresh_inputs(self) -> None:
        """Points and parameters would replace edited segments, so they are locked while there are any."""
        case, obstacle = self.case, None if self.case else self.obstacle
        if case and stored.has_edits(case):
            obstacle = _("This would replace your edited segments. Press Apply to start again without the edits.")
        self.form.show(self.logic.parameters(self.scan_node) if case else VentricleParameters())
        for control in (*self._controls.values(), self.ui.resetButton, *self._point_buttons.values()):
            allow(control, obstacle)
        counts = {kind: len(read_points(case and case.find(kind))) for kind in PointKind}
        for kind, count in counts.items():
            self._point_buttons[kind].text = self._point_titles[kind] + f" ({count})" * bool(count)
        allow(self.ui.clearPointsButton, obstacle or (None if any(counts.values()) else _("There are no points.")))

    def _hint(self, measured: bool) -> str:
        if not measured:
            return _("Nothing has been measured in this scan yet.") if self.case else ""
        if stored.has_edits(self.chosen):
            return _("Points and alpha are locked to protect your edited segments. Apply starts afresh.")
        return _(
            "Scroll through the outline before you rely on it. Click a row to see it; caliper ends can be dragged."
        )

    def _watch_case(self) -> None:
        if not (case := self.case):
            return
        markups, segments = slicer.vtkMRMLMarkupsNode, slicer.vtkSegmentation
        placed = (markups.PointPositionDefinedEvent, markups.PointRemovedEvent, markups.PointEndInteractionEvent)
        for kind in PointKind:
            self.watch(case.find(kind), *placed, then=self._follow_timer.start)
        for span in Span:
            self.watch(
                case.find(calipers.role_of(span)), markups.PointModifiedEvent, *placed, then=self._on_caliper_moved
            )
        edits = (segments.SourceRepresentationModified, segments.SegmentRemoved, markups.TransformModifiedEvent)
        self.watch(case.find("segmentation"), *edits)
        self.watch(case.node, "ModifiedEvent")

    def _apply(self) -> None:
        question = _("Segmenting again will discard your edits. Continue?")
        discard = self.logic.has_edits(self.scan_node)
        if discard and not confirm(question):
            return
        self.stop_placing()
        first = self.logic.outdated(self.scan_node) in (NOT_MEASURED, SCAN_CHANGED)
        task = self.logic.measure(self.scan_node, discard_edits=discard)
        self.start(task, lambda _record: self._measured(present=first))

    def _measured(self, *, present: bool = False) -> None:
        if present:
            views.present(self.chosen)
        self.inspection.follow_slice()
        self._follow_timer.start()  # the inputs may have changed while it ran

    def _set_parameters(self, values: dict[str, Any]) -> None:
        if self.case:
            self.case.set_parameters(replace(self.logic.parameters(self.scan_node), **values))
            self._follow_timer.start()

    def _follow_inputs(self) -> None:
        """Once there is a result, it follows the points and parameters by itself."""
        scan = self.scan_node
        if not scan or self.job.running or self.logic.outdated(scan) != INPUTS_CHANGED:
            return
        if self.logic.is_quick(scan):
            with slicer.util.RenderBlocker():
                self.logic.measure(scan, in_3d=False).run()
            self._surface_timer.start()
            self.inspection.follow_slice()
        else:
            self.start(self.logic.measure(scan), lambda _record: self._measured())

    def _build_surfaces(self) -> None:
        if self.case and stored.has_result(self.case):
            show_in_3d(self.case.find("segmentation"))

    def _point_list(self, kind: PointKind) -> Any:
        return self.logic.points(self.scan_node, kind)

    def _clear_points(self) -> None:
        self.stop_placing()
        for kind in PointKind:
            self.chosen.remove(kind)
        self._follow_timer.start()

    def _edit(self) -> None:
        views.show_scan_slices(self.chosen)
        open_segment_editor(self.chosen.find("segmentation"), self.scan_node)

    def _measure_edits(self) -> None:
        self.start(self.logic.measure_edits(self.scan_node), inputs=(self.chosen.find("segmentation"),))

    def _on_caliper_moved(self) -> None:
        if self.case and stored.has_result(self.case):
            stored.write_values(self.case)
            self.request_refresh()

    def _redraw(self, span: Span) -> None:
        if span not in calipers.shown_spans(self.chosen):
            calipers.show_index(self.chosen, next(index for index, spans in SPANS_OF_INDEX.items() if span in spans))
        line = calipers.caliper_line(self.chosen, span)
        line.RemoveAllControlPoints()
        start_placing(line, many=False)

    def _go_to(self, row: int) -> None:
        key = rows.KEYS[row]
        if key in SPANS_OF_INDEX:
            views.go_to_index(self.chosen, key)
        elif key in rows.SEGMENT_OF_KEY:
            views.go_to_segment(self.chosen, rows.SEGMENT_OF_KEY[key])
        else:
            views.show_scan_slices(self.chosen)

    def _estimate_alpha(self) -> None:
        selector = self.ui.outlineSelector
        task = self.logic.estimate_alpha(self.scan_node, selector.currentNode(), [selector.currentSegmentID()])
        self.start(task, self._adopt_alpha)

    def _adopt_alpha(self, estimate: AlphaEstimate) -> None:
        alphas, (low, high) = estimate.by_slice.values(), ALPHA_RANGE
        text = _("Your alpha is {alpha:.2f}; from {least:.2f} to {most:.2f} over {count} slices.")
        news = text.format(alpha=estimate.alpha, least=min(alphas), most=max(alphas), count=len(alphas))
        self.estimate.show([news, *estimate.warnings], Tone.WARNING if estimate.warnings else Tone.NEWS)
        self._set_parameters({"alpha": round(min(max(estimate.alpha, low), high), 2)})
