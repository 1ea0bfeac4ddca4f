"""Clicking an aneurysm, removing one, and the runs that follow."""

from functools import partial
from typing import Any

from slicer.i18n import tr as _

from AneurysmSegmentationLib.inputs import Inputs, remove_click
from AneurysmSegmentationLib.sections import rendering, views
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from neuroct.panel.controls import allow, unless
from neuroct.panel.dialogs import confirm
from neuroct.panel.notices import Tone
from neuroct.results.record import Record
from neuroct.scene.logic import Status
from neuroct.scene.markups import same_points


class Measuring(AneurysmSection):
    def connect(self) -> None:
        ui, actions = self.ui, self.actions
        self._click = actions.place_button(ui.clickButton, "clicks", self._prepare_click, many=False)
        actions.bind_key("A", ui.clickButton)
        actions.on_click(ui.measureButton, self._measure_again)
        actions.on_click(ui.removeButton, self._remove)
        actions.on_click(ui.discardEditsButton, self._discard_edits)

    @property
    def hint(self) -> str | None:
        return _("Click inside the sac in a slice view, or on it in the 3D view.") if self._click.placing else None

    def draw(self, state: State) -> None:
        ui, busy = self.ui, state.no_action
        allow(ui.clickButton, state.no_scan)
        ui.clickButton.text = _("Click another aneurysm") if state.sacs else _("Click an aneurysm")
        allow(ui.measureButton, busy or unless(self._has_work(), _("Click an aneurysm first.")))
        allow(ui.removeButton, busy or unless(state.number, _("There is no aneurysm to remove.")))
        allow(ui.discardEditsButton, busy or unless(state.has_edits, _("The segments have not been edited.")))

    def needs_no_question(self) -> bool:
        """In a scan that was moved or changed, only the user can say that the clicks still mean the same."""
        return self._has_work() and not self._is_other_scan() and not self.logic.would_discard_edits(self.state.scan)

    def measure(self, *, discard_edits: bool = False) -> None:
        state, inputs = self.state, Inputs.of(self.state.case)
        new_clicks = [
            click for click in inputs.clicks_lps if not any(same_points(click, sac.click) for sac in state.sacs)
        ]
        if new_clicks or not state.record or self._is_other_scan():
            done = self._present
        else:
            done = partial(
                self._say_if_unchanged, state.record, _point_count(inputs) > _point_count(Inputs.measured(state.case))
            )
        task = self.logic.measure(state.scan, discard_edits=discard_edits)
        self.actions.start(task, done, partial(self._take_back, new_clicks[-1:]))

    def _prepare_click(self) -> Any:
        rendering.choose_window(self.state.scan)
        return self.logic.clicks(self.state.scan)

    def _has_work(self) -> bool:
        return bool(self.state.record) or not Inputs.of(self.state.case).is_empty

    def _is_other_scan(self) -> bool:
        return self.state.status is Status.SCAN_CHANGED and not self.state.is_lumen

    def _present(self, record: Record | None) -> None:
        if record:
            rendering.hide(self.state.case, only=rendering.Technique.COMPOSITE)  # it would cover the result
            rendering.choose_window(self.state.scan)
            views.present(self.state.case)

    def _say_if_unchanged(self, before: Record, has_new_point: bool, record: Record | None) -> None:
        if record and has_new_point and record["lumen_volume_ml"] == before["lumen_volume_ml"]:
            text = _("This point changed nothing. Place it in the middle of what is wrong, or edit the segments.")
            self.actions.message.show([text], Tone.NEWS)

    def _take_back(self, clicks_lps: list[Any]) -> None:
        """A click that was refused would block every later one, and what was cancelled would come back with it."""
        state, refusal = self.state, self.actions.message.sentences
        for click_lps in clicks_lps:
            remove_click(state.case, click_lps)
        if not refusal:
            self.logic.set_all_vessels(state.scan, bool(state.record) and Inputs.measured(state.case).all_vessels)
        elif clicks_lps and state.has_edits:
            advice = _("To find vessels that your edited segments lack, press Discard edits.")
            self.actions.message.show([*refusal, advice], Tone.ERROR)

    def _measure_again(self) -> None:
        discard = self.logic.would_discard_edits(self.state.scan)
        if not discard or confirm(_("This will discard your edits, corrections and coils. Continue?")):
            self.measure(discard_edits=discard)

    def _discard_edits(self) -> None:
        if confirm(_("Discard your edits of the segments, and segment the scan anew?")):
            self.measure(discard_edits=True)

    def _remove(self) -> None:
        state = self.state
        others = [
            one for one in (state.record or {})["aneurysms"] if one is not state.entry and not one.get("same_sac_as")
        ]
        is_last = not (others or Inputs.of(state.case).all_vessels)
        has_work = state.sac.holds_work or (is_last and state.has_edits)
        if has_work and not confirm(_("Remove this aneurysm, with your corrections and coils?")):
            return
        self.logic.remove_aneurysm(state.scan, state.number)
        if is_last:
            self.measure(discard_edits=True)


def _point_count(inputs: Inputs) -> int:
    return sum(map(len, inputs.points.values()))
