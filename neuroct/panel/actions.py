"""How a panel answers the user: it connects controls, runs tasks, and shows what is refused."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from neuroct.errors import InputError
from neuroct.panel.controls import PlaceButton
from neuroct.panel.job import Job
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.observers import Observers
from neuroct.scene.task import Task


class Actions:
    """`changed` is called after anything that the panel may have to show."""

    def __init__(self, job_area: qt.QWidget, message_label: qt.QLabel, changed: Callable[[], None]) -> None:
        self.job, self.message, self.changed = Job(job_area, changed), Notice(message_label), changed
        self.observers = Observers(changed)
        self.keys: dict[str, qt.QShortcut] = {}
        self.place_buttons: list[PlaceButton] = []
        self.fault_count = 0
        self._timers: list[qt.QTimer] = []

    @property
    def busy(self) -> bool:
        """Whether anything is running, or is about to."""
        return self.job.running or any(timer.isActive() for timer in self._timers)

    def wait(self) -> None:
        """For scripts and tests: let the application run until the panel has nothing left to do."""
        slicer.app.processEvents()
        while self.busy:
            slicer.app.processEvents()

    def on_click(self, button: qt.QAbstractButton, action: Callable[[], Any]) -> None:
        button.clicked.connect(lambda: self.act(action))

    def on_choice(self, combo_box: qt.QComboBox, action: Callable[[int], Any]) -> None:
        combo_box.connect("activated(int)", lambda index: self.act(lambda: action(index)))

    def on_row(self, table: qt.QTableWidget, action: Callable[[int], Any]) -> None:
        table.connect("cellClicked(int, int)", lambda row, _column: self.act(lambda: action(row)))

    def bind_key(self, key: str, button: qt.QAbstractButton) -> None:
        """The key presses the button while this module is open, wherever the mouse is."""
        self.keys[key] = qt.QShortcut(qt.QKeySequence(key), slicer.util.mainWindow())
        self.keys[key].enabled = False
        self.keys[key].activated.connect(button.click)

    def enable_keys(self, wanted: bool) -> None:
        for key in self.keys.values():
            key.enabled = wanted

    def place_button(
        self, button: qt.QAbstractButton, role: str, ensure: Callable[[], Any], *, many: bool = True
    ) -> PlaceButton:
        """Make a button place points in the markups node of that role, which `ensure` creates."""
        button.clicked.connect(lambda: self.message.clear())  # a refusal of the last try is no news of this one
        self.place_buttons.append(PlaceButton(button, role, ensure, many=many))
        return self.place_buttons[-1]

    def stop_placing(self) -> None:
        for button in self.place_buttons:
            button.stop()

    def single_shot(self, delay_ms: int, action: Callable[[], None]) -> qt.QTimer:
        """A timer that acts once, `delay_ms` after it was last started."""
        timer = qt.QTimer()
        timer.setSingleShot(True)
        timer.setInterval(delay_ms)
        timer.timeout.connect(action)
        self._timers.append(timer)
        return timer

    def act(self, action: Callable[[], Any]) -> None:
        self.message.clear()
        with self.reporting():
            action()
        self.changed()

    def start(
        self, task: Task, done: Callable[[Any], Any] | None = None, failed: Callable[[], Any] | None = None
    ) -> None:
        """Compute in the background, and commit. `failed` is called if the task is refused, or the user cancels it."""

        def finish(computed: Callable[[], Any]) -> None:
            with self.reporting(failed), slicer.util.RenderBlocker():
                outcome = task.commit(computed())
                if done:
                    done(outcome)

        self.job.start(task, finish, failed)

    @contextmanager
    def reporting(self, refused: Callable[[], Any] | None = None) -> Iterator[None]:
        """Show a refusal in the panel. Any other error is a fault of ours: say so, and log its traceback."""
        try:
            yield
        except InputError as error:
            self.message.show([str(error)], Tone.ERROR)
            if refused:
                refused()
        except Exception as error:
            logging.exception("NeuroCT failed")
            self.fault_count += 1
            text = _("NeuroCT failed ({error}). Please report this, with the details in the application log.")
            self.message.show([text.format(error=f"{type(error).__name__}: {error}")], Tone.ERROR)

    def close(self) -> None:
        self.observers.clear()
        self.job.close()
        self.enable_keys(False)
        for timer in self._timers:
            timer.stop()
        for key in self.keys.values():
            key.deleteLater()
