"""Points the views at an aneurysm, offers its working projections, and gives the camera as C-arm angles."""

from functools import partial
from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from AneurysmSegmentationLib import display
from AneurysmSegmentationLib.plan_markups import HANDLES
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from AneurysmSegmentationLib.values import caliper_of, view_of, working_views
from neuroct.aneurysm.sac import View
from neuroct.panel.controls import allow, unless
from neuroct.panel.table import BLANK
from neuroct.panel.views import aim_camera, centre_slices, first_camera, zoom_slices
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.markups import read_points

_FROM_THE_FRONT = View(np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0]))
_SURROUNDINGS_MM, _FRAME_MARGIN = 4.0, 1.15
_SLICE_VIEW_IN_RADII = 4.0
_BEYOND_HANDLES_MM = 2.0


class Views(AneurysmSection):
    follows_drags = True

    def connect(self) -> None:
        ui = self.ui
        self._buttons = ui.neckViewButton, ui.secondViewButton, ui.thirdViewButton
        for index, button in enumerate(self._buttons):
            self.actions.on_click(button, partial(self._show_working_view, index))
        for box in (ui.laoSpinBox, ui.cranialSpinBox):
            box.connect("valueChanged(int)", lambda _degrees: self.actions.act(self._show_typed_view))

    def draw(self, state: State) -> None:
        offered = working_views(state.entry) if state.shows_values else []
        for index, button in enumerate(self._buttons):
            button.text = offered[index].c_arm if index < len(offered) else BLANK
            no_view = _("There is no further projection.") if offered else _("This aneurysm has no neck.")
            allow(button, state.no_aneurysm or unless(index < len(offered), no_view))
        for box in (self.ui.laoSpinBox, self.ui.cranialSpinBox):
            allow(box, unless(state.number, _("Click an aneurysm first.")))
        self._show_angles()

    def observe(self) -> None:
        self.actions.observers.watch(first_camera(), "ModifiedEvent", then=self._show_angles)

    def _show_working_view(self, index: int) -> None:
        self._turn_to(working_views(self.state.entry)[index])

    def _show_typed_view(self) -> None:
        self._turn_to(View.from_angles(self.ui.laoSpinBox.value, self.ui.cranialSpinBox.value))

    def _turn_to(self, view: View) -> None:
        look_at(self.state.entry, view, read_points(self.state.case.find(HANDLES)))

    def _show_angles(self) -> None:
        view, ui = camera_view(), self.ui
        ui.anglesLabel.text = view.c_arm
        for box, degrees in ((ui.laoSpinBox, view.lao_degrees), (ui.cranialSpinBox, view.cranial_degrees)):
            if box.value != round(degrees):  # or what the user is typing would be lost
                box.blockSignals(True)
                box.value = round(degrees)
                box.blockSignals(False)


def present(case: Case) -> None:
    """Bring the selected aneurysm, or else all the vessels, into every view."""
    if not (number := display.selected(case)):
        frame(case.find("lumen"))
        return
    present_entry(case.get("record")["aneurysms"][number - 1])


def present_entry(entry: Record) -> None:
    look_at(entry)
    zoom_slices(_SLICE_VIEW_IN_RADII * ball(entry)[1])
    centre_slices(entry["centre_lps"])


def frame(node: Any) -> None:
    bounds, view = [0.0] * 6, _FROM_THE_FRONT
    node.GetRASBounds(bounds)
    low, high = np.reshape(bounds, (3, 2)).T
    aim_camera(ras_to_lps((low + high) / 2), view.direction_lps, view.up_lps, _FRAME_MARGIN * (high - low).max() / 2)


def look_at(entry: Record, view: View | None = None, handles_lps: ArrayLike = ()) -> None:
    """By default, in the view that shows the neck best. A plan's handles lie beyond the close-up, and widen it."""
    view, (centre_lps, radius_mm) = view or view_of(entry["neck_view"]) or camera_view(), ball(entry)
    reach_mm = np.linalg.norm(np.reshape(handles_lps, (-1, 3)) - centre_lps, axis=1) + _BEYOND_HANDLES_MM
    aim_camera(centre_lps, view.direction_lps, view.up_lps, reach_mm.max(initial=radius_mm))


def camera_view() -> View:
    return view_named(None)


def view_named(name: str | None) -> View:
    """That of a slice view or a 3D view, or else of the first 3D view."""
    scene = slicer.mrmlScene
    if node := name and scene.GetSingletonNode(name, "vtkMRMLSliceNode"):
        right, up = slicer.util.arrayFromVTKMatrix(node.GetSliceToRAS())[:3, :2].T
        direction = np.cross(up, right)
    else:
        camera = ((name and scene.GetSingletonNode(name, "vtkMRMLCameraNode")) or first_camera()).GetCamera()
        direction, up = np.array(camera.GetDirectionOfProjection()), np.array(camera.GetViewUp())
        up -= (up @ direction) * direction
    return View(ras_to_lps(direction), ras_to_lps(up / np.linalg.norm(up)))


def ball(entry: Record) -> tuple[np.ndarray, float]:
    """Around the aneurysm and a little of its artery."""
    # The width lies across the middle of the sac, whereas a pinned caliper may lie anywhere.
    width = entry["calipers"].get("width_mm") if "width_mm" not in entry["edited"] else None
    centre_lps = caliper_of(width).middle_lps if width else np.array(entry["centre_lps"])
    return centre_lps, (entry.get("max_size_mm") or 0) / 2 + _SURROUNDINGS_MM
