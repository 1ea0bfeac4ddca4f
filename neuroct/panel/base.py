"""What both modules' widgets do alike: follow the chosen scan and the scene, and run tasks in the background."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget
from slicer.util import VTKObservationMixin
from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_OBJECT

from neuroct.errors import InputError
from neuroct.panel.controls import PlaceButton, offer_users_nodes
from neuroct.panel.job import Job
from neuroct.panel.layout import keep_whole
from neuroct.panel.notices import Notice, Tone
from neuroct.scene.case import Case, choose_scan, chosen_scan
from neuroct.scene.task import Task

_FIRST = 1000.0


class CasePanel(ScriptedLoadableModuleWidget, VTKObservationMixin):
    """A panel that shows the case of the chosen scan. The scene holds all state; `refresh` draws the panel from it.

    The module's `.ui` file has a `scanSelector`, an empty `jobArea` and a `messageLabel`.
    A subclass implements `build` and `refresh`, and may implement `forget`.
    """

    def __init__(self, parent: Any = None) -> None:
        ScriptedLoadableModuleWidget.__init__(self, parent)
        VTKObservationMixin.__init__(self)
        self.case: Case | None = None
        self._place_buttons: list[PlaceButton] = []
        self._watched: list[tuple[Any, int]] = []
        self._job_inputs: list[Any] = []
        self._last_shown: Any = None
        self._timers: list[qt.QTimer] = []
        self._scene_in_flux = False
        self.fault_count = 0

    def build(self) -> None:
        """Connect the controls in `self.ui`."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show `self.case`, which may be None. Observers from `watch` have been removed: add them again."""
        raise NotImplementedError

    def forget(self) -> None:
        """Drop what was cached for the last scan: another was chosen, or the scene was closed."""

    def setup(self) -> None:
        ScriptedLoadableModuleWidget.setup(self)
        form, scene = slicer.util.loadUI(self.resourcePath(f"UI/{self.moduleName}.ui")), slicer.mrmlScene
        self.layout.addWidget(form)
        self.ui = slicer.util.childWidgetVariables(form)
        for selector in form.findChildren("qMRMLNodeComboBox"):
            selector.setMRMLScene(scene)
        self._refresh_timer = self.single_shot(0, self.refresh_now)
        self.job, self.message = Job(self.ui.jobArea, self.request_refresh), Notice(self.ui.messageLabel)
        self.build()
        self._keepers = [keep_whole(label) for label in form.findChildren(qt.QLabel) if label.wordWrap]
        self.ui.scanSelector.connect("currentNodeChanged(vtkMRMLNode*)", self._on_scan_selected)
        self.addObserver(scene, scene.StartCloseEvent, self._on_scene_closing)
        self.addObserver(scene, scene.NodeAboutToBeRemovedEvent, self._on_node_leaving)
        self.addObserver(scene, scene.NodeAddedEvent, self.request_refresh)
        # Closing and loading are batches. These two come before and after all that the selectors do about them.
        self.addObserver(scene, scene.StartBatchProcessEvent, self._on_batch_starting, priority=_FIRST)
        self.addObserver(scene, scene.EndBatchProcessEvent, self._on_batch_ended, priority=-_FIRST)
        logic = slicer.app.applicationLogic()
        self.addObserver(logic.GetInteractionNode(), "ModifiedEvent", self.request_refresh)
        self.addObserver(logic.GetSelectionNode(), "ModifiedEvent", self.request_refresh)

    def enter(self) -> None:
        self.refresh_now()

    def exit(self) -> None:
        self.stop_placing()

    def cleanup(self) -> None:
        self.ui.scanSelector.setMRMLScene(None)  # Reload only hides the old form, which would wake this panel again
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
        if self._scene_in_flux or not self.parent.isEntered:
            return
        self._unwatch()
        with self.reporting():
            self._bind_case()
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
        self._place_buttons.append(PlaceButton(button, lambda: self.case and self.case.find(role), ensure, many=many))
        return self._place_buttons[-1]

    def stop_placing(self) -> None:
        for button in self._place_buttons:
            button.stop()

    def start(self, task: Task, done: Callable[[Any], Any] | None = None, inputs: tuple[Any, ...] = ()) -> None:
        """Run a task in the background. It is cancelled if the scan, or one of the `inputs`, leaves the scene."""

        def finish(commit: Callable[[], Any]) -> None:
            with self.reporting(), slicer.util.RenderBlocker():
                outcome = commit()
                if done:
                    done(outcome)

        self.job.start(task, finish)
        self._job_inputs = [*inputs, *((self.case.node, self.case.scan_node) if self.case else ())]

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

    def _bind_case(self) -> None:
        """Follow a scan that has just come on screen, so that no result is read against another patient's images.

        Otherwise the scene's choice wins over the selector's, which loading a scene can leave anywhere.
        """
        scene, selector = slicer.mrmlScene, self.ui.scanSelector
        blocked = selector.blockSignals(True)
        scans = offer_users_nodes(selector)
        layers = scene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
        shown = layers and scene.GetNodeByID(layers.GetBackgroundVolumeID() or "")
        new = shown if self.case and shown is not self._last_shown else None
        wishes = (new, chosen_scan(self.moduleName, scene), shown, *scans)
        scan, self._last_shown = next((node for node in wishes if node in scans), None), shown
        selector.setCurrentNode(scan)
        selector.blockSignals(blocked)
        if scan and scan is not self.scan_node:
            self._drop_case()
            self.case = choose_scan(self.moduleName, scan)
        self.watch(layers, "ModifiedEvent")
        self.watch(
            scan, slicer.vtkMRMLVolumeNode.ImageDataModifiedEvent, slicer.vtkMRMLVolumeNode.TransformModifiedEvent
        )

    def _on_scan_selected(self, scan: Any) -> None:
        is_volume = scan and scan.IsA("vtkMRMLVolumeNode")
        if not scan or self._scene_in_flux or not self.parent.isEntered or (is_volume and not scan.GetImageData()):
            self.request_refresh()  # not the user's choice: the selector has moved by itself
            return
        with self.reporting():
            choose_scan(self.moduleName, scan)
        if is_volume:
            slicer.util.setSliceViewerLayers(background=scan, fit=True)
        self.refresh_now()

    def _on_batch_starting(self, *_arguments: Any) -> None:
        self._scene_in_flux = True

    def _on_batch_ended(self, *_arguments: Any) -> None:
        offer_users_nodes(self.ui.scanSelector)
        self._scene_in_flux = False
        self.request_refresh()

    def _on_scene_closing(self, *_arguments: Any) -> None:
        self._drop_case()

    @calldata_type(VTK_OBJECT)
    def _on_node_leaving(self, _scene: Any, _event: str, node: Any) -> None:
        if self.case and node in (self.case.node, self.case.scan_node):
            self._drop_case()
        elif node in self._job_inputs:
            self.job.cancel()
        self.request_refresh()

    def _drop_case(self) -> None:
        self.job.cancel()
        self.stop_placing()
        self._unwatch()
        self.forget()
        self.message.clear()
        self.case, self._job_inputs = None, []

    def _unwatch(self) -> None:
        for node, tag in self._watched:
            node.RemoveObserver(tag)
        self._watched = []
