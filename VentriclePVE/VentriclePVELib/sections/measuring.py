"""Apply, and the runs that follow a correction by themselves."""

from functools import partial

from slicer.i18n import tr as _

from neuroct.panel.controls import allow
from neuroct.panel.dialogs import confirm
from neuroct.panel.notices import Tone
from neuroct.results.record import Record
from neuroct.scene.logic import Status
from neuroct.scene.surfaces import show_in_3d
from VentriclePVELib import calipers
from VentriclePVELib.points import placed_points
from VentriclePVELib.sections import views
from VentriclePVELib.sections.state import State, VentricleSection

_SURFACE_DELAY_MS = 300  # surfaces wait until the alpha slider rests
_CALIPER_DELAY_MS = 10


class Measuring(VentricleSection):
    def connect(self) -> None:
        self._surface_timer = self.actions.single_shot(_SURFACE_DELAY_MS, self._build_surfaces)
        self._caliper_timer = self.actions.single_shot(_CALIPER_DELAY_MS, self._add_caliper)
        self.actions.on_click(self.ui.applyButton, self._apply)

    def draw(self, state: State) -> None:
        allow(self.ui.applyButton, state.no_action)

    def follow(self) -> None:
        """The first run, and one on a scan that was moved, wait for Apply."""
        state, start = self.state, self.actions.start
        if state.status is Status.SEGMENTS_CHANGED:
            self.actions.act(lambda: start(self.logic.measure_edits(state.scan)))
        elif state.status is Status.MARKUPS_MOVED:
            self.actions.act(lambda: start(self.logic.follow_markups(state.scan)))
        elif state.status is Status.INPUTS_CHANGED:
            now, then = (
                sum(map(len, points.values())) for points in (placed_points(state.case), state.case.get("points"))
            )
            done = partial(self._followed, state.record if now > then else None)
            self.actions.act(lambda: start(self.logic.measure(state.scan, in_3d=False), done))

    def _followed(self, before_new_point: Record | None, record: Record) -> None:
        self._surface_timer.start()
        if before_new_point and before_new_point["volume_ml"] == record["volume_ml"]:
            text = _("This point changed nothing. Place it in the middle of what is wrong, or edit the segments.")
            self.actions.message.show([text], Tone.NEWS)

    def _apply(self) -> None:
        state, discard = self.state, self.logic.has_edits(self.state.scan)
        if discard and not confirm(_("Segmenting again will discard your edits. Continue?")):
            return
        self.actions.stop_placing()
        is_first = state.status in (Status.NOT_MEASURED, Status.SCAN_CHANGED)

        def show(_record: Record) -> None:
            self._surface_timer.start()
            if is_first:
                views.present(state.case)

        def remove_calipers() -> None:
            for role in () if state.record else calipers.NAMES:
                state.case.remove(role)

        self.actions.start(self.logic.measure(state.scan, discard_edits=discard, in_3d=False), show, remove_calipers)
        self._caliper_timer.start()

    def _add_caliper(self) -> None:
        """One at a time and still empty, while the first run computes: adding all at its end would stall the window."""
        if self.actions.job.running and not self.state.record:
            case = self.state.case
            if role := next((role for role in calipers.NAMES if not case.find(role)), None):
                calipers.markup(case, role)
                self._caliper_timer.start()

    def _build_surfaces(self) -> None:
        if self.state.running:  # it is about to replace them
            self._surface_timer.start()
        elif self.state.record:
            show_in_3d(self.state.case.find("segmentation"))
