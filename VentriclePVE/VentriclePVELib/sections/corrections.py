"""The panel's controls for points, Segment Editor and calipers."""

from functools import partial
from typing import TYPE_CHECKING, Any

import qt
import slicer
from slicer.i18n import tr as _

from neuroct.panel.controls import allow, colour_icon, start_placing, unless
from neuroct.panel.views import open_segment_editor
from neuroct.scene import edits
from neuroct.scene.markups import read_points
from neuroct.ventricles import SPANS_OF_INDEX, Span
from VentriclePVELib import calipers, stored
from VentriclePVELib.points import POINT_COLOURS, PointKind
from VentriclePVELib.sections import views

if TYPE_CHECKING:
    from VentriclePVELib.widget import VentriclePVEWidget

_MARKUPS, _SEGMENTS = slicer.vtkMRMLMarkupsNode, slicer.vtkSegmentation
_PLACINGS = (_MARKUPS.PointPositionDefinedEvent, _MARKUPS.PointRemovedEvent, _MARKUPS.PointEndInteractionEvent)
_EDITS = (_SEGMENTS.SourceRepresentationModified, _SEGMENTS.SegmentAdded, _SEGMENTS.SegmentRemoved)


class Corrections:
    def __init__(self, panel: "VentriclePVEWidget") -> None:
        self._panel, self._logic, ui = panel, panel.logic, panel.ui
        self._buttons = {PointKind.VENTRICLE: ui.ventricleButton, PointKind.NOT_VENTRICLE: ui.notVentricleButton}
        self._titles = {kind: button.text for kind, button in self._buttons.items()}
        for kind, button in self._buttons.items():
            button.setIcon(colour_icon(POINT_COLOURS[kind]))
            panel.place_button(button, kind, partial(self._point_list, kind))
        panel.on_click(ui.clearPointsButton, self._clear_points)
        panel.on_click(ui.editButton, self._edit)
        panel.on_click(ui.measureEditsButton, self.measure_edits)
        panel.on_click(ui.resetCalipersButton, lambda: self._logic.reset_calipers(panel.scan_node))
        ui.redrawCaliperButton.setMenu(menu := qt.QMenu(ui.redrawCaliperButton))
        for span in Span:
            menu.addAction(str(span)).connect("triggered()", partial(panel.act, partial(self._redraw, span)))

    def refresh(self, no_inputs: str | None, no_result: str | None) -> None:
        """The obstacles to changing the inputs, and to working on the result."""
        case, ui = self._panel.case, self._panel.ui
        counts = {kind: len(read_points(case and case.find(kind))) for kind in PointKind}
        for kind, button in self._buttons.items():
            button.text = f"{self._titles[kind]} ({counts[kind]})"
            allow(button, no_inputs)
        allow(ui.clearPointsButton, no_inputs or unless(any(counts.values()), _("There are no points.")))
        allow(ui.editButton, no_result)
        edited = case and edits.has_unmeasured_edits(case)
        allow(ui.measureEditsButton, no_result or unless(edited, _("There are no new edits.")))
        allow(ui.redrawCaliperButton, no_result)
        moved = case and not calipers.all_as_found(case)
        allow(ui.resetCalipersButton, no_result or unless(moved, _("No caliper has been moved.")))
        if case:
            self._watch()

    def measure_edits(self) -> None:
        self._panel.start(self._logic.measure_edits(self._panel.scan_node))

    def _watch(self) -> None:
        panel, case = self._panel, self._panel.chosen
        for kind in PointKind:
            panel.watch(case.find(kind), *_PLACINGS, then=panel.follow_inputs)
        for span in Span:
            line = case.find(calipers.role_of(span))
            panel.watch(line, _MARKUPS.PointModifiedEvent, *_PLACINGS, then=self._on_caliper_moved)
        panel.watch(case.find("segmentation"), *_EDITS, _MARKUPS.TransformModifiedEvent)

    def _point_list(self, kind: PointKind) -> Any:
        return self._logic.points(self._panel.scan_node, kind)

    def _clear_points(self) -> None:
        self._panel.stop_placing()
        for kind in PointKind:
            self._panel.chosen.remove(kind)
        self._panel.follow_inputs()

    def _edit(self) -> None:
        case = self._panel.chosen
        views.show_scan_slices(case)
        open_segment_editor(case.find("segmentation"), case.scan_node)

    def _on_caliper_moved(self) -> None:
        if (case := self._panel.case) and stored.has_result(case):
            stored.write_values(case)
            self._panel.request_refresh()

    def _redraw(self, span: Span) -> None:
        case = self._panel.chosen
        if span not in calipers.shown_spans(case):
            calipers.show_index(case, next(index for index, spans in SPANS_OF_INDEX.items() if span in spans))
        line = calipers.caliper_line(case, span)
        line.RemoveAllControlPoints()
        start_placing(line, many=False)
