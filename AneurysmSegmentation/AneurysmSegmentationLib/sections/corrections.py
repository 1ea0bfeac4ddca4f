"""Pinning calipers, moving the neck, and editing the segments."""

from functools import partial
from typing import Any

from slicer.i18n import tr as _

from AneurysmSegmentationLib import display, markups
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, NeckTool
from AneurysmSegmentationLib.sections import rendering
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from AneurysmSegmentationLib.sections.views import view_named
from neuroct.panel.controls import allow, colour_icon, unless
from neuroct.panel.views import open_segment_editor
from neuroct.quantity import SAC_QUANTITIES
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import read_points


class Corrections(AneurysmSection):
    """A caliper is pinned as a line of its own, so giving up halfway leaves the old one as it was."""

    def connect(self) -> None:
        ui, actions = self.ui, self.actions
        self._pin_buttons = {}
        for key, button in zip(CALIPER_KEYS, (ui.pinNeckButton, ui.pinWidthButton, ui.pinDepthButton), strict=True):
            button.setIcon(colour_icon(markups.COLOURS[key]))
            self._pin_buttons[key] = actions.place_button(button, _role(key), partial(self._new_line, key), many=False)
        self._neck_buttons = {NeckTool.CURVE: ui.curveButton, NeckTool.PLANE: ui.planeButton}
        for tool, button in self._neck_buttons.items():
            actions.on_click(button, partial(self._toggle_neck_tool, tool))
        actions.on_click(ui.resetCalipersButton, lambda: self._reset(neck=False))
        actions.on_click(ui.resetNeckButton, lambda: self._reset(calipers=False))
        actions.on_click(ui.editButton, self._edit)

    @property
    def hint(self) -> str | None:
        for key, button in self._pin_buttons.items():
            if button.placing:
                text = _("Click both ends of the {name} on the surface in the 3D view. Right-click to give up.")
                return text.format(name=_(SAC_QUANTITIES[key].label).lower())
        if not self.state.neck_tool:
            return None
        if self.state.neck_tool is NeckTool.CURVE:
            hint = _("Drag the curve's points along the wall. Press Curve again when done.")
        else:
            hint = _("Drag the arrow to shift the plane, and the rings to tilt it. Press Plane again when done.")
        caution = _("Pinned calipers stay until reset.")
        return f"{hint} {caution}" if self.state.sac.pinned else hint

    def draw(self, state: State) -> None:
        ui, obstacle = self.ui, state.no_aneurysm
        for button in self._pin_buttons.values():
            allow(button.button, obstacle)
        no_neck = unless(state.entry.get("neck_view"), _("There is no neck yet. Set one with the plane."))
        allow(ui.curveButton, obstacle or no_neck)
        allow(ui.planeButton, obstacle)
        for tool, button in self._neck_buttons.items():
            button.setChecked(state.neck_tool is tool)
        allow(ui.resetCalipersButton, obstacle or unless(state.sac.pinned, _("No caliper has been moved.")))
        allow(ui.resetNeckButton, obstacle or unless(state.sac.neck, _("The neck has not been moved.")))
        allow(ui.editButton, state.no_action or unless(self._segmentation(), _("There are no segments yet.")))

    def settle(self) -> None:
        """Take in a new line once it has both its ends, or drop it once the user has given up on it."""
        state, view = self.state, view_named(self.actions.observers.last_view)
        display.set_editing(state.case, False)
        if state.neck_tool and self.ui.steps.currentWidget() != self.ui.measureTab:  # its button is out of sight
            display.select(state.case, state.sac, None)
        for key, button in self._pin_buttons.items():
            line = state.case.find(_role(key))
            if not line or (len(ends_lps := read_points(line)) < 2 and button.placing):
                continue
            state.case.remove(_role(key))
            display.show_markups(state.case)
            if state.number and len(ends_lps) == 2:
                self.actions.start(self.logic.pin(state.scan, state.number, key, lps_to_ras(ends_lps), view))

    def _new_line(self, key: str) -> Any:
        state = self.state
        rendering.hide(state.case, only=rendering.Technique.MIP)  # it has no surface to pin on
        self.logic.select(state.scan, state.number).run()
        if old := self.logic.node(state.scan, state.number, key):
            old.SetDisplayVisibility(False)
        line = state.case.ensure(_role(key), "vtkMRMLMarkupsLineNode", _(SAC_QUANTITIES[key].label))
        markups.style_line(line, key)
        return line

    def _toggle_neck_tool(self, tool: NeckTool) -> None:
        state = self.state
        self.actions.stop_placing()
        self.actions.start(self.logic.select(state.scan, state.number, None if state.neck_tool is tool else tool))

    def _reset(self, **what: bool) -> None:
        self.actions.start(self.logic.reset(self.state.scan, self.state.number, **what))

    def _segmentation(self) -> Any:
        scan = self.state.scan
        return scan if scan.IsA("vtkMRMLSegmentationNode") else self.state.case.find("segmentation")

    def _edit(self) -> None:
        scan, segmentation = self.state.scan, self._segmentation()
        segmentation.SetDisplayVisibility(True)
        display.set_editing(self.state.case, editing=True)
        own_scan = segmentation.GetNodeReference(segmentation.GetReferenceImageGeometryReferenceRole())
        open_segment_editor(segmentation, own_scan if scan is segmentation else scan)


def _role(key: str) -> str:
    return f"pinning_{key}"
