"""Keeps the result in step with what the user does: there is no Apply to forget."""

import json
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from AneurysmSegmentationLib import markups, segments, training
from AneurysmSegmentationLib.parameters import Request, remove_click
from AneurysmSegmentationLib.sacs import read_sacs
from AneurysmSegmentationLib.sections.rendering import COMPOSITE
from AneurysmSegmentationLib.sections.state import State
from AneurysmSegmentationLib.sections.views import camera_view, view_under_mouse
from AneurysmSegmentationLib.stored import MARKUPS_MOVED, SCAN_CHANGED
from neuroct.aneurysm import Tissue
from neuroct.aneurysm.sac import View
from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.scene.markups import same_points
from neuroct.scene.task import Task

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_MARKUPS = slicer.vtkMRMLMarkupsNode
_CHANGES = (_MARKUPS.PointModifiedEvent, _MARKUPS.PointRemovedEvent, _MARKUPS.TransformModifiedEvent)
_SEGMENTS = slicer.vtkSegmentation
_EDITS = (_SEGMENTS.SourceRepresentationModified, _SEGMENTS.SegmentRemoved, _MARKUPS.TransformModifiedEvent)


class Follower:
    """What was refused or cancelled is not tried again until the user changes something or asks for it."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel = panel
        self._timer = panel.single_shot(0, self._follow_markups)
        self.forget()

    def forget(self) -> None:
        self._tried: str | None = None
        self._held: Any = None
        self._dragged = False
        self._view: View | None = None
        self._measuring: Task | None = None

    @property
    def is_dragging(self) -> bool:
        return self._held is not None

    def catch_up(self, state: State) -> bool:
        """Start what brings the result up to date, if that needs no question. True if anything was started."""
        panel, case = self._panel, self._panel.chosen
        if not state.outdated:
            self._tried = None
        if not state.outdated or state.unreadable or self._held or panel.job.task not in (None, self._measuring):
            return False
        if (state.outdated == SCAN_CHANGED and not state.is_lumen) or self._tried == self._wish():
            return False
        if state.outdated == MARKUPS_MOVED:
            self._tried = self._wish()
            self._timer.start()
        elif (state.record or not Request.of(case).is_empty) and not panel.logic.would_discard_edits(case.scan_node):
            self.measure()
        else:
            return False
        return True

    def measure(self, *, discard_edits: bool = False) -> None:
        panel, case = self._panel, self._panel.chosen
        self._tried = self._wish()
        panel.message.clear()
        known = [sac.click for sac in panel.state.sacs]
        new = [click for click in Request.of(case).clicks_lps if not any(same_points(click, one) for one in known)]
        present = (
            bool(new) or not panel.state.record or (panel.state.outdated == SCAN_CHANGED and not panel.state.is_lumen)
        )
        task = panel.logic.measure(case.scan_node, discard_edits=discard_edits)
        self._measuring = self._taking_back(task, new[-1]) if new else task
        panel.start(self._measuring, lambda record: self._present() if record and present else None)

    def watch(self, state: State) -> None:
        panel, case = self._panel, self._panel.chosen
        for role in ("clicks", *map(training.role_of, Tissue)):
            placed = (_MARKUPS.PointPositionDefinedEvent, _MARKUPS.PointPositionUndefinedEvent)
            self._watch_drags(case.find(role), *placed, *_CHANGES[1:], then=panel.request_refresh)
            panel.watch(
                case.find(role), _MARKUPS.PointModifiedEvent, then=partial(self._on_point_moved, case.find(role))
            )
        self._watch_drags(case.find("region"), "ModifiedEvent", *_CHANGES, then=panel.request_refresh)
        for sac in state.sacs:
            for part in markups.PARTS:
                self._watch_drags(case.find(sac.role(part)), *_CHANGES, then=self._timer.start)
            panel.watch(case.find(sac.role(markups.PLANE)), "ModifiedEvent", then=self._timer.start)
        panel.watch(case.find("segmentation"), *_EDITS)
        changes = (slicer.vtkMRMLModelNode.MeshModifiedEvent, slicer.vtkMRMLDisplayableNode.DisplayModifiedEvent)
        panel.watch(case.scan_node if state.is_lumen or state.unreadable else None, *_EDITS, *changes)
        panel.watch(case.node, "ModifiedEvent")

    def _present(self) -> None:
        if self._panel.rendering.technique == COMPOSITE:  # it would cover the result
            self._panel.rendering.hide()
        self._panel.rendering.choose_window()
        self._panel.views.present()

    def _wish(self) -> str:
        case = self._panel.chosen
        is_lumen = self._panel.state.is_lumen
        lumen = self._panel.logic.session.source(case).signature if is_lumen else segments.signature(case)
        return json.dumps([Request.of(case).stored, lumen, self._panel.state.outdated], default=np.ndarray.tolist)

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
            advice = _(" To find vessels that your edited segments lack, press Discard edits.")
            raise InputError(str(outcome) + advice * segments.has_edits(case))

        return Task(compute, commit)

    def _watch_drags(self, node: Any, *events: Any, then: Any) -> None:
        self._panel.watch(node, *events, then=then)
        self._panel.watch(node, _MARKUPS.PointStartInteractionEvent, then=partial(self._on_grab, node))
        self._panel.watch(node, _MARKUPS.PointEndInteractionEvent, then=partial(self._on_release, then))

    def _on_grab(self, node: Any) -> None:
        self._held, self._view = node, view_under_mouse(node)

    def _on_release(self, then: Any) -> None:
        self._held = None
        then()
        self._panel.request_refresh()

    def _on_point_moved(self, points: Any) -> None:
        """The preview point that follows the mouse changes nothing."""
        if points.GetNumberOfDefinedControlPoints(True) == points.GetNumberOfDefinedControlPoints(False):
            self._panel.request_refresh()

    def _follow_markups(self) -> None:
        """A markup also signals when the panel draws or labels it, which needs no answer."""
        panel, held, view = self._panel, self._held, self._view or camera_view()
        if not panel.case or panel.job.running:
            return
        moved = any(markups.moved_parts(panel.case, sac) for sac in read_sacs(panel.case))
        if not (moved or (self._dragged and not held)) or panel.logic.outdated(panel.scan_node) not in (
            None,
            MARKUPS_MOVED,
        ):
            return
        held = held if panel.logic.is_loaded(panel.scan_node) else None  # it may be let go before the run ends
        self._dragged, self._view = bool(held), self._view if held else None
        panel.act(lambda: panel.correct(panel.logic.follow_markups(panel.scan_node, view, held=held)))
