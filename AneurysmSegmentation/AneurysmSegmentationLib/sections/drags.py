"""Makes the values follow the calipers and the neck while the user moves them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import slicer

from AneurysmSegmentationLib import markups, moves
from AneurysmSegmentationLib.sacs import PLANE, read_sacs
from AneurysmSegmentationLib.sections.state import State
from AneurysmSegmentationLib.sections.views import camera_view, view_under_mouse
from AneurysmSegmentationLib.stored import MARKUPS_MOVED
from neuroct.aneurysm.sac import View

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_MARKUPS = slicer.vtkMRMLMarkupsNode
MOVES = (_MARKUPS.PointModifiedEvent, _MARKUPS.PointRemovedEvent, _MARKUPS.TransformModifiedEvent)


class Drags:
    """`held` is the markup that the mouse is dragging, or None."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel = panel
        self._timer = panel.single_shot(0, self._follow)
        self.forget()

    def forget(self) -> None:
        self.held: Any = None
        self._view: View | None = None
        self._awaits_release = False

    def watch_sacs(self, state: State) -> None:
        case = self._panel.chosen
        for sac in state.sacs:
            for part in markups.PARTS:
                self.watch(case.find(sac.role(part)), *MOVES, then=self.follow_soon)
            self._panel.watch(case.find(sac.role(PLANE)), "ModifiedEvent", then=self.follow_soon)

    def watch(self, markup: Any, *events: Any, then: Callable[[], None]) -> None:
        """As the panel's `watch`. It also notes when the markup is held, and calls `then` when it is let go."""
        self._panel.watch(markup, *events, then=then)
        self._panel.watch(markup, _MARKUPS.PointStartInteractionEvent, then=partial(self._on_grab, markup))
        self._panel.watch(markup, _MARKUPS.PointEndInteractionEvent, then=partial(self._on_release, then))

    def follow_soon(self) -> None:
        self._timer.start()

    def _on_grab(self, markup: Any) -> None:
        self.held, self._view = markup, view_under_mouse(markup)

    def _on_release(self, then: Callable[[], None]) -> None:
        self.held = None
        then()
        self._panel.request_refresh()

    def _follow(self) -> None:
        panel, scan = self._panel, self._panel.scan_node
        if panel.obstacle or not self._has_news() or panel.logic.outdated(scan) not in (None, MARKUPS_MOVED):
            return
        view = self._view or camera_view()
        held = self.held if panel.logic.is_loaded(scan) else None  # it may be let go before a run ends
        self._awaits_release = held is not None
        if held is None:
            self._view = None
        panel.act(lambda: panel.run_soon(panel.logic.follow_markups(scan, view, held=held)))

    def _has_news(self) -> bool:
        """A markup also signals when the panel draws or labels it, which needs no answer."""
        case, was_let_go = self._panel.chosen, self._awaits_release and not self.held
        return was_let_go or any(moves.moved_parts(case, sac) for sac in read_sacs(case))
