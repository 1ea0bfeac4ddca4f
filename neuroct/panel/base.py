"""What both modules' widgets do alike: redraw when the scene changes, run tasks, and report what is refused."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget
from slicer.util import VTKObservationMixin

from neuroct.errors import InputError
from neuroct.panel.controls import PlaceButton
from neuroct.panel.job import Job
from neuroct.panel.layout import keep_whole
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.scan_choice import ScanChoice
from neuroct.progress import silent
from neuroct.scene.case import Case
from neuroct.scene.logic import CaseLogic
from neuroct.scene.task import Task


class CasePanel(ScriptedLoadableModuleWidget, VTKObservationMixin):
    """A panel that shows the case of the chosen scan. The scene holds all state; `refresh` draws the panel from it.

    The module's `.ui` file has a `scanSelector`, an empty `jobArea` and a `messageLabel`.
    A subclass implements `build`, `refresh` and `forget`.
    """

    logic: CaseLogic

    def __init__(self, parent: Any = None) -> None:
        ScriptedLoadableModuleWidget.__init__(self, parent)
        VTKObservationMixin.__init__(self)
        self._place_buttons: list[PlaceButton] = []
        self._watched: list[tuple[Any, int]] = []
        self._timers: list[qt.QTimer] = []
        self.fault_count = 0

    def build(self) -> None:
        """Make `self.logic`, and connect the controls in `self.ui`."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show `self.case`, which may be None. Observers from `watch` have been removed: add them again."""
        raise NotImplementedError

    def forget(self) -> None:
        """Drop what was cached for the last scan: another was chosen, or the scene was closed."""
        raise NotImplementedError

    def setup(self) -> None:
        ScriptedLoadableModuleWidget.setup(self)
        form, scene = slicer.util.loadUI(self.resourcePath(f"UI/{self.moduleName}.ui")), slicer.mrmlScene
        self.layout.addWidget(form)
        self.ui = slicer.util.childWidgetVariables(form)
        for selector in form.findChildren("qMRMLNodeComboBox"):
            selector.setMRMLScene(scene)
        self._refresh_timer = self.single_shot(0, self.refresh_now)
        self.job, self.message = Job(self.ui.jobArea, self.request_refresh), Notice(self.ui.messageLabel)
        self._choice = ScanChoice(self)
        self.build()
        self._keepers = [keep_whole(label) for label in form.findChildren(qt.QLabel) if label.wordWrap]
        self.addObserver(scene, scene.NodeAddedEvent, self.request_refresh)
        logic = slicer.app.applicationLogic()
        self.addObserver(logic.GetInteractionNode(), "ModifiedEvent", self.request_refresh)
        self.addObserver(logic.GetSelectionNode(), "ModifiedEvent", self.request_refresh)
        self.request_refresh()  # Reload does not call `enter`

    def enter(self) -> None:
        self.refresh_now()

    def exit(self) -> None:
        self.stop_placing()

    def cleanup(self) -> None:
        self._choice.close()
        self.removeObservers()
        self._unwatch()
        self.job.close()
        for timer in self._timers:
            timer.stop()

    def single_shot(self, delay_ms: int, action: Callable[[], None]) -> qt.QTimer:
        """A timer that acts once, `delay_ms` after it was last started."""
        timer = qt.QTimer(self.parent)
        timer.setSingleShot(True)
        timer.setInterval(delay_ms)
        timer.timeout.connect(action)
        self._timers.append(timer)
        return timer

    def request_refresh(self, *_arguments: Any) -> None:
        """Refresh once, when the events of the moment have passed."""
        self._refresh_timer.start()

    def refresh_now(self) -> None:
        if self._choice.scene_in_flux or not self.parent.isEntered:
            return
        self._unwatch()
        with self.reporting():
            self._choice.refresh()
        for button in self._place_buttons:
            button.refresh()
        with self.reporting():
            self.refresh()

    def watch(self, node: Any, *events: Any, then: Callable[[], Any] | None = None) -> None:
        """Until the next refresh, answer these events of a node (which may be None) with `then`, or a refresh."""
        action = then or self.request_refresh
        for event in events if node else ():
            self._watched.append((node, node.AddObserver(event, lambda *_arguments: action())))

    def on_click(self, button: qt.QAbstractButton, action: Callable[[], Any]) -> None:
        """Connect a button. What the action refuses is shown in the panel, and a refresh follows."""
        button.clicked.connect(lambda: self.act(action))

    def act(self, action: Callable[[], Any]) -> None:
        self.message.clear()
        with self.reporting():
            action()
        self.request_refresh()

    def place_button(
        self, button: qt.QAbstractButton, role: str, ensure: Callable[[], Any], *, many: bool = True
    ) -> PlaceButton:
        """Make a button place points in the case's markups node of that role, which `ensure` creates."""
        placing = PlaceButton(button, lambda: self.case and self.case.find(role), ensure, many=many)
        self._place_buttons.append(placing)
        return placing

    def stop_placing(self) -> None:
        for button in self._place_buttons:
            button.stop()

    def start(self, task: Task, done: Callable[[Any], Any] | None = None, *, wait_seconds: float = 0.0) -> None:
        """Run a task in the background. One that ends within `wait_seconds` shows no progress bar."""

        def finish(outcome: Callable[[], Any]) -> None:
            with self.reporting():
                _commit(task, outcome(), done)

        self.job.start(task, finish, wait_seconds)

    def run_soon(self, task: Task, done: Callable[[Any], Any] | None = None) -> None:
        """Run a task that needs the last run: at once if that is at hand, and else in the background."""
        if self.logic.is_loaded(self.scan_node):
            _commit(task, task.compute(silent), done)
        else:
            self.start(task, done)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a refusal in the panel. Any other error is a fault of ours: say so, and log its traceback."""
        try:
            yield
        except InputError as error:
            self.message.show([str(error)], Tone.ERROR)
        except Exception as error:
            logging.exception("NeuroCT failed")
            self.fault_count += 1
            text = _("NeuroCT failed ({error}). Please report this, with the details in the application log.")
            self.message.show([text.format(error=f"{type(error).__name__}: {error}")], Tone.ERROR)

    @property
    def case(self) -> Case | None:
        return self._choice.case

    @property
    def chosen(self) -> Case:
        """`case`, for an action that cannot do without one."""
        if self.case is None:
            raise InputError(_("Load a scan and choose it above."))
        return self.case

    @property
    def scan_node(self) -> Any:
        """The chosen scan, or None."""
        return self.case.scan_node if self.case else None

    @property
    def busy(self) -> bool:
        """Whether anything is running, or is about to."""
        return self.job.running or any(timer.isActive() for timer in self._timers)

    @property
    def obstacle(self) -> str | None:
        """What stands in the way of any action."""
        if self.job.running:
            return _("Wait for the running step, or cancel it.")
        return None if self.case else _("Load a scan and choose it above.")

    def leave_case(self) -> None:
        """Another scan was chosen, or this one is leaving the scene."""
        self.job.cancel()
        self.stop_placing()
        self._unwatch()
        self.forget()
        self.message.clear()

    def _unwatch(self) -> None:
        for node, tag in self._watched:
            node.RemoveObserver(tag)
        self._watched = []


def _commit(task: Task, computed: Any, done: Callable[[Any], Any] | None) -> None:
    with slicer.util.RenderBlocker():
        outcome = task.commit(computed)
        if done:
            done(outcome)
