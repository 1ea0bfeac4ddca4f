"""Points the views at an aneurysm, and gives the camera as C-arm angles."""

from typing import TYPE_CHECKING, Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from AneurysmSegmentationLib.sections.state import State, read_state
from AneurysmSegmentationLib.values import Value, neck_view
from neuroct.aneurysm.sac import View
from neuroct.panel.controls import allow, unless
from neuroct.panel.views import aim_camera, centre_slices, first_camera, zoom_slices
from neuroct.scene.frames import ras_to_lps

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_FROM_THE_FRONT = View(np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0]))
_SURROUNDINGS_MM = 4.0
_SLICE_VIEW_IN_RADII = 4.0


class Views:
    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel = panel
        panel.on_click(panel.ui.neckViewButton, lambda: self._look(panel.state, neck_view(panel.state.entry)))

    def refresh(self, state: State) -> None:
        has_view = state.entry and state.entry["neck_view"]
        allow(self._panel.ui.neckViewButton, state.no_aneurysm or unless(has_view, _("This aneurysm has no neck.")))
        self._panel.watch(first_camera(), "ModifiedEvent", then=self._show_angles)
        self._show_angles()

    def present(self) -> None:
        """Bring the selected aneurysm, or else all the vessels, into every view."""
        state = read_state(self._panel.logic, self._panel.case, None)
        if not state.entry:
            self.frame(self._panel.chosen.find("lumen"))
            return
        self._look(state, neck_view(state.entry))
        zoom_slices(_SLICE_VIEW_IN_RADII * _ball(state)[1])
        centre_slices(state.entry["centre_lps"])

    def frame(self, node: Any) -> None:
        bounds = [0.0] * 6
        node.GetRASBounds(bounds)
        low, high = np.reshape(bounds, (3, 2)).T
        view = _FROM_THE_FRONT
        aim_camera(ras_to_lps((low + high) / 2), view.direction_lps, view.up_lps, np.linalg.norm(high - low) / 2)

    def go_to(self, value: Value) -> None:
        """The view that is stored with a caliper."""
        if value.caliper:
            self._look(self._panel.state, value.view)
            centre_slices((value.caliper.start_lps + value.caliper.end_lps) / 2)

    def _look(self, state: State, view: View | None) -> None:
        view, (centre_lps, radius_mm) = view or camera_view(), _ball(state)
        aim_camera(centre_lps, view.direction_lps, view.up_lps, radius_mm)

    def _show_angles(self) -> None:
        state, label = self._panel.state, self._panel.ui.anglesLabel
        best = neck_view(state.entry) if state.entry and not state.outdated else None
        parts = [_("Best view: <b>{angles}</b>.").format(angles=best.c_arm)] if best else []
        camera_angles = camera_view().c_arm
        if not best or best.c_arm != camera_angles:
            parts.append(_("Camera: {angles}.").format(angles=camera_angles))
        label.setText(" ".join(parts))


def camera_view() -> View:
    return view_of(first_camera())


def view_of(node: Any) -> View:
    """Of a camera node or a slice node."""
    if node.IsA("vtkMRMLSliceNode"):
        right, up = slicer.util.arrayFromVTKMatrix(node.GetSliceToRAS())[:3, :2].T
        direction = np.cross(up, right)
    else:
        direction, up = np.array(node.GetCamera().GetDirectionOfProjection()), np.array(node.GetViewUp())
        up -= (up @ direction) * direction
    return View(ras_to_lps(direction), ras_to_lps(up / np.linalg.norm(up)))


def view_under_mouse(markup: Any) -> View:
    """The view in which a markup is being dragged, or else the first 3D view."""
    if not (name := markup.GetAttribute("Markups.MovingInSliceView")):
        return camera_view()
    scene = slicer.mrmlScene
    node = scene.GetSingletonNode(name, "vtkMRMLSliceNode") or scene.GetSingletonNode(name, "vtkMRMLCameraNode")
    return view_of(node) if node else camera_view()


def _ball(state: State) -> tuple[np.ndarray, float]:
    """Around the selected aneurysm and a little of its artery."""
    calipers, size_mm = state.entry["calipers"], state.entry.get("max_size_mm") or 0
    # The width lies across the middle of the sac, whereas a pinned caliper may lie anywhere.
    width = calipers.get("width_mm") if "width_mm" not in state.entry["edited"] else None
    centre = np.mean([width["start_lps"], width["end_lps"]], axis=0) if width else np.array(state.entry["centre_lps"])
    return centre, size_mm / 2 + _SURROUNDINGS_MM
