"""Keeps distant arteries from standing between the camera and the aneurysm that it looks at."""

from typing import Any

import numpy as np
import slicer
from vtkmodules.vtkCommonDataModel import vtkPlane

from AneurysmSegmentationLib.sections import views
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from neuroct.panel.views import first_camera
from neuroct.scene.frames import lps_to_ras

_DEPTH_IN_RADII = 1.25


class Cutaway(AneurysmSection):
    """The first 3D view leaves out the vessels in front of the ball that fills it. The model stays whole.

    Zooming out brings them back, and so does looking elsewhere.
    """

    def connect(self) -> None:
        self._plane = vtkPlane()
        self._mapper: Any = None

    def draw(self, state: State) -> None:
        self._follow_camera()

    def observe(self) -> None:
        self.actions.observers.watch(first_camera(), "ModifiedEvent", then=self._follow_camera)

    def forget(self) -> None:
        self._cut(None)

    def _follow_camera(self) -> None:
        state, camera = self.state, first_camera().GetCamera()
        entries = [state.entry, *(one.entry for one in state.search.candidates)] if state.search else [state.entry]
        focus = np.array(camera.GetFocalPoint())
        balls = (views.ball(entry) for entry in entries if entry)
        radii_mm = [radius for centre, radius in balls if np.linalg.norm(lps_to_ras(centre) - focus) < radius]
        if not (radii_mm and state.case.get("all_vessels") and state.case.find("lumen")):
            self._cut(None)
            return
        in_view_mm = camera.GetDistance() * np.sin(np.radians(camera.GetViewAngle() / 2))
        in_view_mm = camera.GetParallelScale() if camera.GetParallelProjection() else in_view_mm
        direction = np.array(camera.GetDirectionOfProjection())
        self._plane.SetNormal(direction)
        self._plane.SetOrigin(focus - _DEPTH_IN_RADII * max(in_view_mm, *radii_mm) * direction)
        self._cut(_mapper_of(state.case.find("lumen")))

    def _cut(self, mapper: Any) -> None:
        if mapper is self._mapper:
            return
        if self._mapper:
            self._mapper.RemoveClippingPlane(self._plane)
        if mapper:
            mapper.AddClippingPlane(self._plane)
        self._mapper = mapper
        slicer.app.layoutManager().threeDWidget(0).threeDView().scheduleRender()


def _mapper_of(model: Any) -> Any:
    view = slicer.app.layoutManager().threeDWidget(0).threeDView()
    models = view.displayableManagerByClassName("vtkMRMLModelDisplayableManager")
    actor = models.GetActorByID(model.GetDisplayNodeID())
    return actor and actor.GetMapper()
