"""Pinning calipers, moving the neck, and editing the segments."""

from functools import partial
from typing import TYPE_CHECKING, Any

from slicer.i18n import tr as _

from AneurysmSegmentationLib import display, markups
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, CURVE, PLANE
from AneurysmSegmentationLib.sections.rendering import MIP
from AneurysmSegmentationLib.sections.state import State
from AneurysmSegmentationLib.sections.views import camera_view, view_under_mouse
from neuroct.aneurysm.sac import View
from neuroct.panel.controls import allow, colour_icon, unless
from neuroct.panel.dialogs import confirm
from neuroct.panel.views import open_segment_editor
from neuroct.quantity import SAC_QUANTITIES
from neuroct.scene import edits
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import read_points

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget


class Corrections:
    """A caliper is pinned as a line of its own, so giving up halfway leaves the old one as it was."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel, ui = panel, panel.ui
        self._pin_view: View | None = None
        self._pin_buttons = {}
        for key, button in zip(CALIPER_KEYS, (ui.pinNeckButton, ui.pinWidthButton, ui.pinDepthButton), strict=True):
            button.setIcon(colour_icon(markups.COLOURS[key]))
            self._pin_buttons[key] = panel.place_button(button, _role(key), partial(self._new_line, key), many=False)
        self._neck_buttons = {CURVE: ui.curveButton, PLANE: ui.planeButton}
        for tool, button in self._neck_buttons.items():
            panel.on_click(button, partial(self._toggle_neck_tool, tool))
        panel.on_click(ui.resetCalipersButton, lambda: self._reset(neck=False))
        panel.on_click(ui.resetNeckButton, lambda: self._reset(calipers=False))
        panel.on_click(ui.editButton, self._edit)
        panel.on_click(ui.discardEditsButton, self._discard_edits)

    @property
    def hint(self) -> str | None:
        for key, button in self._pin_buttons.items():
            if button.placing:
                text = _("Click both ends of the {name} on the surface in the 3D view. Right-click to give up.")
                return text.format(name=_(SAC_QUANTITIES[key].label).lower())
        if not (self._panel.state.number and (tool := self._panel.chosen.get("neck_tool"))):
            return None
        if tool == CURVE:
            hint = _("Drag the white points along the wall. Press Curve again when done.")
        else:
            hint = _("Drag the arrow to shift the plane, and the rings to tilt it. Press Plane again when done.")
        caution = _("The calipers that you pinned do not follow the neck until you reset them.")
        return f"{hint} {caution}" if self._panel.state.sac.pinned else hint

    def refresh(self, state: State) -> None:
        panel, ui = self._panel, self._panel.ui
        for button in self._pin_buttons.values():
            allow(button.button, state.no_aneurysm)
        has_neck = state.number and panel.chosen.find(state.sac.role(CURVE))
        allow(ui.curveButton, state.no_aneurysm or unless(has_neck, _("There is no neck yet. Set one with the plane.")))
        allow(ui.planeButton, state.no_aneurysm)
        for tool, button in self._neck_buttons.items():
            button.setChecked(bool(state.number) and panel.chosen.get("neck_tool") == tool)
        allow(ui.resetCalipersButton, state.no_aneurysm or unless(state.sac.pinned, _("No caliper has been moved.")))
        allow(ui.resetNeckButton, state.no_aneurysm or unless(state.sac.neck, _("The neck has not been moved.")))
        allow(ui.editButton, panel.obstacle or unless(self._segmentation(), _("There are no segments yet.")))
        edited = state.no_method and panel.case and edits.has_edits(panel.case)
        allow(ui.discardEditsButton, panel.obstacle or unless(edited, _("The segments have not been edited.")))
        if panel.case:
            self._follow_pinning(state)

    def _follow_pinning(self, state: State) -> None:
        panel, case = self._panel, self._panel.chosen
        for key, button in self._pin_buttons.items():
            if not (line := case.find(_role(key))):
                continue
            ends_lps = read_points(line)
            if button.placing and len(ends_lps) < 2:
                panel.watch(line, line.PointPositionDefinedEvent, then=partial(self._on_end_placed, line))
                continue
            case.remove(_role(key))
            if state.number:
                panel.logic.select(panel.scan_node, state.number).run()
                if len(ends_lps) == 2:
                    view = self._pin_view or camera_view()
                    panel.run_soon(panel.logic.pin(panel.scan_node, state.number, key, lps_to_ras(ends_lps), view))
            panel.request_refresh()

    def _on_end_placed(self, line: Any) -> None:
        self._pin_view = view_under_mouse(line)
        self._panel.request_refresh()

    def _new_line(self, key: str) -> Any:
        panel, state = self._panel, self._panel.state
        if panel.rendering.technique == MIP:  # it has no surface to pin on
            panel.rendering.hide()
        panel.logic.select(panel.scan_node, state.number).run()
        if old := panel.logic.node(panel.scan_node, state.number, key):
            old.SetDisplayVisibility(False)
        line = panel.chosen.ensure(_role(key), "vtkMRMLMarkupsLineNode", _(SAC_QUANTITIES[key].label))
        markups.style_line(line, key)
        return line

    def _toggle_neck_tool(self, tool: str) -> None:
        panel = self._panel
        panel.stop_placing()
        wanted = None if panel.chosen.get("neck_tool") == tool else tool
        panel.run_soon(panel.logic.select(panel.scan_node, panel.state.number, wanted))

    def _reset(self, **what: bool) -> None:
        self._panel.run_soon(self._panel.logic.reset(self._panel.scan_node, self._panel.state.number, **what))

    def _segmentation(self) -> Any:
        scan = self._panel.scan_node
        return scan and (scan if scan.IsA("vtkMRMLSegmentationNode") else self._panel.chosen.find("segmentation"))

    def _edit(self) -> None:
        scan, segmentation = self._panel.scan_node, self._segmentation()
        segmentation.SetDisplayVisibility(True)
        display.set_editing(self._panel.chosen, editing=True)
        own_scan = segmentation.GetNodeReference(segmentation.GetReferenceImageGeometryReferenceRole())
        open_segment_editor(segmentation, own_scan if scan is segmentation else scan)

    def _discard_edits(self) -> None:
        if confirm(_("Discard your edits of the segments, and segment the scan anew?")):
            self._panel.follower.measure(discard_edits=True)


def _role(key: str) -> str:
    return f"pinning_{key}"
