"""The panel. It draws itself from the scene, and leaves all work to the logic."""

import qt
import slicer
from slicer.i18n import tr as _

from AneurysmSegmentationLib import display
from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.request import Request
from AneurysmSegmentationLib.sections.agreement import Agreement
from AneurysmSegmentationLib.sections.classifier import Classifier
from AneurysmSegmentationLib.sections.coils import Coils
from AneurysmSegmentationLib.sections.corrections import Corrections
from AneurysmSegmentationLib.sections.drags import Drags
from AneurysmSegmentationLib.sections.follow_up import FollowUp
from AneurysmSegmentationLib.sections.follower import Follower
from AneurysmSegmentationLib.sections.method import Method
from AneurysmSegmentationLib.sections.rendering import Rendering
from AneurysmSegmentationLib.sections.results import Results
from AneurysmSegmentationLib.sections.state import State, read_state
from AneurysmSegmentationLib.sections.views import Views
from AneurysmSegmentationLib.values import write_values
from neuroct.panel.base import CasePanel
from neuroct.panel.controls import allow
from neuroct.panel.dialogs import confirm
from neuroct.panel.export import Export
from neuroct.scene import edits


class AneurysmSegmentationWidget(CasePanel):
    logic: AneurysmSegmentationLogic

    def build(self) -> None:
        ui, scene = self.ui, slicer.mrmlScene
        self.logic = AneurysmSegmentationLogic(scene)
        self.state = read_state(self.logic, None, self.obstacle)
        self.is_following = False
        self.keys: dict[str, qt.QShortcut] = {}
        self._click_button = self.place_button(
            ui.clickButton, "clicks", lambda: self.logic.clicks(self.scan_node), many=False
        )
        self.bind_key("A", ui.clickButton)
        self.on_click(ui.measureButton, self._measure_again)
        self.on_click(ui.removeButton, self._remove)
        self.follower, self.drags = Follower(self), Drags(self)
        self.results, self.views = Results(self), Views(self)
        self.rendering, self.corrections, self.classifier = Rendering(self), Corrections(self), Classifier(self)
        self.method, self.coils = Method(self), Coils(self)
        self.follow_up, self.agreement = FollowUp(self), Agreement(self)
        self.export = Export(self, ui.exportArea, "aneurysms")
        self.addObserver(scene, scene.StartSaveEvent, lambda *_arguments: self.results.label_calipers(None))
        self.addObserver(scene, scene.EndSaveEvent, self.request_refresh)

    def exit(self) -> None:
        super().exit()
        self.results.label_calipers(None)
        for key in self.keys.values():
            key.enabled = False

    def cleanup(self) -> None:
        super().cleanup()
        for key in self.keys.values():
            key.enabled = False
            key.deleteLater()

    def forget(self) -> None:
        self.results.label_calipers(None)
        self.rendering.hide()
        for part in (self.logic, self.follower, self.drags, self.classifier, self.export):
            part.forget()
        self.state = read_state(self.logic, None, self.obstacle)

    def refresh(self) -> None:
        was_outdated, case = self.state.outdated, self.case
        state = self.state = read_state(self.logic, case, self.obstacle)
        if case:
            display.set_editing(case, False)
            self.follower.watch(state)
            with self.reporting():
                self.is_following = self.follower.catch_up(state) or self.job.running
            if state.record and (state.outdated or was_outdated):
                write_values(case, outdated=bool(state.outdated))
        for section in (self.results, self.views, self.coils, self.follow_up):
            section.refresh(state)
        if not self.drags.held:  # the rest can wait, and the values keep up with the mouse
            self._refresh_controls(state)

    def _refresh_controls(self, state: State) -> None:
        ui, case = self.ui, self.case
        for key in self.keys.values():
            key.enabled = True
        allow(ui.clickButton, state.unreadable if case else self.obstacle)
        ui.clickButton.text = _("Click another aneurysm") if state.sacs else _("Click an aneurysm")
        nothing = case and not state.record and Request.of(case).is_empty
        allow(ui.measureButton, self.obstacle or (state.no_result if nothing else None))
        for section in (self.rendering, self.corrections, self.classifier, self.method, self.agreement):
            section.refresh(state)
        self.export.refresh(state.no_result)
        ui.hintLabel.text = self._hint()
        ui.hintLabel.setVisible(not self.job.running)

    def bind_key(self, key: str, button: qt.QAbstractButton) -> None:
        """The key presses the button while this module is open, wherever the mouse is."""
        shortcut = qt.QShortcut(qt.QKeySequence(key), slicer.util.mainWindow())
        shortcut.enabled = False
        shortcut.activated.connect(button.click)
        self.keys[key] = shortcut

    def _hint(self) -> str:
        if not self.case:
            return _("Load a CT angiogram. There is a phantom to try in Sample Data, under NeuroCT.")
        if self.state.unreadable:
            return self.state.unreadable
        if self._click_button.placing:
            return _("Click inside the sac in a slice view, or on it in the 3D view.")
        if hint := self.corrections.hint or self.classifier.hint or self.rendering.hint:
            return hint
        if self.state.sacs:
            return _("Check the outline and the neck before you rely on the values. Caliper ends can be dragged.")
        return _("Find the aneurysm in the slices or in 3D, press the button above, and click it.")

    def _measure_again(self) -> None:
        discard = self.logic.would_discard_edits(self.scan_node)
        if not discard or confirm(_("This will discard your edits, corrections and coils. Continue?")):
            self.follower.measure(discard_edits=discard)

    def _remove(self) -> None:
        sac, last = self.state.sac, len(self.state.sacs) == 1 and not Request.of(self.chosen).all_vessels
        has_work = sac.holds_work or (last and edits.has_edits(self.chosen))
        if has_work and not confirm(_("Remove this aneurysm, with your corrections and coils?")):
            return
        self.logic.remove_aneurysm(self.scan_node, self.state.number)
        if last:
            self.follower.measure(discard_edits=True)
