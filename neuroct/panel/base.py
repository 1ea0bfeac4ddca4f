"""What both modules' widgets do alike whenever the scene changes: bring the result up to date, and draw it."""

from typing import Any, ClassVar, Generic

import qt
import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget
from slicer.util import VTKObservationMixin

from neuroct.errors import InputError
from neuroct.panel.actions import Actions
from neuroct.panel.layout import keep_whole
from neuroct.panel.scan_choice import ScanChoice
from neuroct.panel.section import Logic, PanelState, Section, State
from neuroct.panel.views import slice_layers
from neuroct.scene.logic import Status
from neuroct.scene.task import Task


class CasePanel(ScriptedLoadableModuleWidget, VTKObservationMixin, Generic[Logic, State]):
    """A panel that shows the case of the chosen scan. The scene holds all state.

    The module's `.ui` file has a `scanSelector`, an empty `jobArea`, a `hintLabel`, and a `messageLabel`, which
    comes last so that no button moves when it shows.
    """

    logic_class: ClassVar[type]
    logic: Logic
    state: State

    def __init__(self, parent: Any = None) -> None:
        ScriptedLoadableModuleWidget.__init__(self, parent)
        VTKObservationMixin.__init__(self)
        self._sections: list[Section] = []
        self._tried: Any = None
        self._updating: Task | None = None

    def build(self) -> None:
        """`add` the sections."""
        raise NotImplementedError

    def read_state(self, common: PanelState) -> State:
        raise NotImplementedError

    def update_result(self, state: State) -> None:
        """Start what brings the result up to date, if that needs no question."""
        raise NotImplementedError

    def default_hint(self, state: State) -> str:
        raise NotImplementedError

    def add(self, section_class: Any, *arguments: Any) -> Any:
        self._sections.append(section_class(self.ui, self.logic, self.actions, *arguments))
        return self._sections[-1]

    def setup(self) -> None:
        ScriptedLoadableModuleWidget.setup(self)
        form, scene = slicer.util.loadUI(self.resourcePath(f"UI/{self.moduleName}.ui")), slicer.mrmlScene
        self.layout.addWidget(form)
        self.ui, self.logic = slicer.util.childWidgetVariables(form), self.logic_class(scene)
        for selector in form.findChildren("qMRMLNodeComboBox"):
            selector.setMRMLScene(scene)
        self.actions = Actions(self.ui.jobArea, self.ui.messageLabel, self.request_refresh)
        self.observers, self._timer = self.actions.observers, self.actions.single_shot(0, self.refresh)
        self._choice = ScanChoice(self.ui.scanSelector, self.moduleName, self.request_refresh, self._leave_case)
        self.build()
        self._read()
        self._keepers = [keep_whole(label) for label in form.findChildren(qt.QLabel) if label.wordWrap]
        application = slicer.app.applicationLogic()
        self.addObserver(scene, scene.NodeAddedEvent, self.request_refresh)
        self.addObserver(scene, scene.StartSaveEvent, self._drop_lengths)
        self.addObserver(scene, scene.EndSaveEvent, self.request_refresh)
        self.addObserver(application.GetInteractionNode(), "ModifiedEvent", self.request_refresh)
        self.addObserver(application.GetSelectionNode(), "ModifiedEvent", self.request_refresh)
        self.request_refresh()  # Reload does not call `enter`

    def enter(self) -> None:
        self.refresh()

    def exit(self) -> None:
        self.actions.stop_placing()
        self.actions.enable_keys(False)
        self._drop_lengths()

    def cleanup(self) -> None:
        self._choice.close()
        self.removeObservers()
        self.actions.close()

    def request_refresh(self, *_arguments: Any) -> None:
        """Refresh once, when the events of the moment have passed."""
        self._timer.start()

    def refresh(self) -> None:
        if self._choice.scene_in_flux or not self.parent.isEntered:
            return
        self._timer.stop()
        self.observers.clear()
        with slicer.util.RenderBlocker():  # or a view that is overdue renders after each markup that changes
            with self.actions.reporting():
                self._choice.refresh()
                if self._read().chosen:
                    self._auto_update()
            with self.actions.reporting():
                if self.observers.held or not self._timer.isActive():  # or the next refresh is about to draw it
                    self._draw(self._read())
                self._observe(self.state)

    def _read(self) -> State:
        common = PanelState(case := self._choice.case, running=self.actions.job.running)
        if case:
            status, unreadable = self.logic.status(case.scan_node), None
            try:
                self.logic.source(case.scan_node)
            except InputError as error:  # it is empty, as a volume is while it loads
                unreadable = str(error)
            record, outdated = self.logic.stored_record(case), self.logic.advice.get(status)
            common = PanelState(case, status, record, outdated, unreadable, common.running)
        return self._set_state(common)

    def _set_state(self, common: PanelState) -> State:
        self.state = self.read_state(common)
        for section in self._sections:
            section.state = self.state
        return self.state

    def _auto_update(self) -> None:
        """There is no Apply to forget. What was refused or cancelled is not tried again until something changes."""
        state, job = self.state, self.actions.job
        if not self.observers.held:
            for section in self._sections:
                section.settle()
            self.logic.update_table(state.scan)
        if state.status is Status.CURRENT or state.unreadable:
            self._tried = None
        elif not job.task or (job.task is self._updating and not job.task.quick):
            attempt = self.logic.fingerprint(state.scan), state.status, self.observers.held
            if attempt != self._tried:
                self._tried, running = attempt, job.task
                self.update_result(state)
                self._updating = job.task or running

    def _draw(self, state: State) -> None:
        self.actions.enable_keys(True)
        for button in self.actions.place_buttons:
            button.draw(state.chosen)
        for section in self._sections:
            if section.follows_drags or not self.observers.held:  # the rest can wait, so the values keep up
                section.draw(state)
        self.ui.hintLabel.setVisible(not state.running)  # the progress bar takes its place
        hints = (section.hint for section in self._sections if state.chosen)
        self.ui.hintLabel.text = state.unreadable or next(filter(None, hints), None) or self.default_hint(state)

    def _observe(self, state: State) -> None:
        self.observers.watch(slice_layers(), "ModifiedEvent")
        if case := state.chosen:
            self.observers.watch(case.node, "ModifiedEvent")
            for node in map(case.find, case.roles()):
                self.observers.watch_content(node)
        for section in self._sections:
            section.observe()

    def _drop_lengths(self, *_arguments: Any) -> None:
        for section in self._sections:
            section.drop_lengths()

    def _leave_case(self) -> None:
        self.actions.job.cancel()
        self.actions.stop_placing()
        self.actions.message.clear()
        self.observers.clear()
        self.observers.held = self._tried = None
        for section in self._sections:
            section.forget()
        self.logic.forget()
        self._set_state(PanelState())
