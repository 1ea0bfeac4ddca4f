"""Runs a task in a worker thread, under a progress bar with Cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import qt
from slicer.i18n import tr as _

from neuroct.panel.layout import reveal
from neuroct.progress import Cancelled
from neuroct.scene.task import Task

WORKER_NAME = "NeuroCT"

# Slicer holds Python's lock while Qt is idle, so a worker only runs while the main thread waits for it in Python.
TURN_SECONDS = 0.01
_QUICK_SECONDS = 0.2


@dataclass
class _Run:
    task: Task
    finish: Callable[[Callable[[], Any]], None]
    withdrawn: Callable[[], Any] | None
    stage: str
    done: float = 0.0
    cancelled: bool = False
    outcome: Future = field(default_factory=Future)

    def work(self) -> None:
        try:
            self.outcome.set_result(self.task.compute(self._report))
        except Exception as error:
            self.outcome.set_exception(error)

    def _report(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.stage, self.done = stage, done


class Job:
    """One task at a time. A cancelled task is dropped at once: its thread winds down unseen, and commits nothing."""

    def __init__(self, area: qt.QWidget, changed: Callable[[], None]) -> None:
        self.bar, self.cancel_button = qt.QProgressBar(), qt.QPushButton(_("Cancel"))
        self.cancel_button.toolTip = _("Stop, and leave everything as it was.")
        self.cancel_button.clicked.connect(lambda: self._withdraw())
        layout = qt.QHBoxLayout(area)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.bar, 1)
        layout.addWidget(self.cancel_button)
        area.hide()
        self._area, self._changed = area, changed
        self._run: _Run | None = None
        self._threads: list[threading.Thread] = []
        self._timer = qt.QTimer(area)
        self._timer.timeout.connect(self._take_turn)

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def task(self) -> Task | None:
        """The one that is running."""
        return self._run.task if self._run else None

    def start(
        self, task: Task, finish: Callable[[Callable[[], Any]], None], withdrawn: Callable[[], Any] | None
    ) -> None:
        """`finish` is called on the main thread with a function that gives what was computed, or raises what it raised.

        `withdrawn` is called instead if the user presses Cancel. The window waits a moment for a quick task, so that no
        progress bar flashes.
        """
        self.cancel()
        run = _Run(task, finish, withdrawn, _("Reading the scan"))
        worker = threading.Thread(target=run.work, name=WORKER_NAME, daemon=True)
        worker.start()
        worker.join(_QUICK_SECONDS if task.quick else 0)
        if task.quick and run.outcome.done():
            finish(run.outcome.result)
            self._changed()
            return
        self._run = run
        self._threads.append(worker)
        self._show(run)
        self._area.show()
        reveal(self._area)
        self._timer.start(0)
        self._changed()

    def cancel(self) -> None:
        if self._run:
            self._run.cancelled = True
            self._release()
            self._changed()

    def close(self) -> None:
        """Cancel, and wait until no thread is left to outlive the application."""
        self.cancel()
        self._timer.stop()
        for thread in self._threads:
            thread.join()

    def _withdraw(self) -> None:
        run = self._run
        self.cancel()
        if run and run.withdrawn:
            run.withdrawn()

    def _take_turn(self) -> None:
        if self._threads:
            self._threads[-1].join(TURN_SECONDS)
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if not self._threads:
            self._timer.stop()
        if run := self._run:
            self._show(run)
            if run.outcome.done():
                self._release()
                run.finish(run.outcome.result)
                self._changed()

    def _show(self, run: _Run) -> None:
        self.bar.setFormat(run.stage)
        self.bar.setValue(round(100 * run.done))

    def _release(self) -> None:
        self._run = None
        self._area.hide()
