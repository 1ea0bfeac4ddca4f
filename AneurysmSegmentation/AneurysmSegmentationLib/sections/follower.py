"""Measures again when clicks, points, parameters or segments change: there is no Apply to forget."""

import json
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from AneurysmSegmentationLib import training
from AneurysmSegmentationLib.clicks import remove_click
from AneurysmSegmentationLib.request import Request
from AneurysmSegmentationLib.sections.drags import MOVES
from AneurysmSegmentationLib.sections.rendering import COMPOSITE
from AneurysmSegmentationLib.sections.state import State
from AneurysmSegmentationLib.stored import MARKUPS_MOVED
from neuroct.aneurysm import Tissue
from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.scene import edits
from neuroct.scene.markups import same_points
from neuroct.scene.task import Task

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_MARKUPS, _SEGMENTS = slicer.vtkMRMLMarkupsNode, slicer.vtkSegmentation
_PLACINGS = (
    _MARKUPS.PointPositionDefinedEvent,
    _MARKUPS.PointPositionUndefinedEvent,
    _MARKUPS.PointRemovedEvent,
    _MARKUPS.TransformModifiedEvent,
)
_EDITS = (_SEGMENTS.SourceRepresentationModified, _SEGMENTS.SegmentRemoved, _MARKUPS.TransformModifiedEvent)
_LUMEN_CHANGES = (
    *_EDITS,
    slicer.vtkMRMLModelNode.MeshModifiedEvent,
    slicer.vtkMRMLDisplayableNode.DisplayModifiedEvent,
)


class Follower:
    """What was refused or cancelled is not tried again until the user changes something or asks for it."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel = panel
        self.forget()

    def forget(self) -> None:
        self._tried: Any = None
        self._measuring: Task | None = None

    def watch(self, state: State) -> None:
        panel, case = self._panel, self._panel.chosen
        for points in map(case.find, ("clicks", *map(training.role_of, Tissue))):
            panel.drags.watch(points, *_PLACINGS, then=panel.request_refresh)
            panel.watch(points, _MARKUPS.PointModifiedEvent, then=partial(self._on_point_moved, points))
        panel.drags.watch(case.find("region"), "ModifiedEvent", *MOVES, then=panel.request_refresh)
        panel.drags.watch_sacs(state)
        panel.watch(case.find("segmentation"), *_EDITS)
        if state.is_lumen or state.unreadable:
            panel.watch(case.scan_node, *_LUMEN_CHANGES)
        panel.watch(case.node, "ModifiedEvent")

    def catch_up(self, state: State) -> bool:
        """Start what brings the result up to date, if that needs no question. True if anything was started."""
        panel, case = self._panel, self._panel.chosen
        if not state.outdated:
            self._tried = None
            return False
        is_busy = panel.drags.held or panel.job.task not in (None, self._measuring)
        if is_busy or state.unreadable or state.is_other_scan or self._tried == self._wish():
            return False
        if state.outdated == MARKUPS_MOVED:
            self._tried = self._wish()
            panel.drags.follow_soon()
            return True
        has_work = state.record or not Request.of(case).is_empty
        if has_work and not panel.logic.would_discard_edits(case.scan_node):
            self.measure()
            return True
        return False

    def measure(self, *, discard_edits: bool = False) -> None:
        panel, case, state = self._panel, self._panel.chosen, self._panel.state
        self._tried = self._wish()
        panel.message.clear()
        clicks = Request.of(case).clicks_lps
        new_clicks = [click for click in clicks if not any(same_points(click, sac.click) for sac in state.sacs)]
        is_news = bool(new_clicks) or not state.record or state.is_other_scan
        task = panel.logic.measure(case.scan_node, discard_edits=discard_edits)
        self._measuring = self._taking_back(task, new_clicks[-1]) if new_clicks else task
        panel.start(self._measuring, lambda record: self._present() if record and is_news else None)

    def _present(self) -> None:
        if self._panel.rendering.technique == COMPOSITE:  # it would cover the result
            self._panel.rendering.hide()
        self._panel.rendering.choose_window()
        self._panel.views.present()

    def _wish(self) -> tuple[Any, ...]:
        """All that a run would depend on."""
        panel, case = self._panel, self._panel.chosen
        request = json.dumps(Request.of(case).stored, default=np.ndarray.tolist)
        return request, panel.logic.session.source(case), edits.signature(case), panel.state.outdated

    def _taking_back(self, task: Task, click_lps: np.ndarray) -> Task:
        """A new click that is refused is taken back, or it would block every later one."""
        case = self._panel.chosen

        def compute(progress: Progress) -> Any:
            try:
                return task.compute(progress)
            except InputError as refusal:
                return refusal

        def commit(outcome: Any) -> Any:
            if not isinstance(outcome, InputError):
                return task.commit(outcome)
            remove_click(case, click_lps)
            advice = _("To find vessels that your edited segments lack, press Discard edits.")
            raise InputError(f"{outcome} {advice}") if edits.has_edits(case) else outcome

        return Task(compute, commit)

    def _on_point_moved(self, points: Any) -> None:
        """The preview point that follows the mouse changes nothing."""
        if points.GetNumberOfDefinedControlPoints(True) == points.GetNumberOfDefinedControlPoints(False):
            self._panel.request_refresh()
