"""Opens a module's panel without holding up the window. The first time, its science takes a second to import."""

import sys
import threading
from importlib import import_module
from typing import Any

import qt
from slicer.i18n import tr as _

from neuroct.panel.job import TURN_SECONDS, WORKER_NAME

_OPTIONAL_METHODS = ("enter", "exit", "setEditedNode", "nodeEditable")  # Slicer looks for these in every widget


def open_panel(module: str, parent: Any) -> Any:
    """The module's widget, or a stand-in for it. Without a parent it is a window of its own, which a script awaits."""
    if parent is None or f"{module}Lib.widget" in sys.modules:
        return getattr(import_module(f"{module}Lib.widget"), f"{module}Widget")(parent)
    return _StandIn(module, parent)


class _StandIn:
    """It has the logic, which uses no Qt, imported in a worker thread, and then has Slicer ask for the widget again.

    A script need not know of it: asking for any part of the panel waits for the real one.
    """

    def __init__(self, module: str, parent: Any) -> None:
        self._module, self._parent = module, parent
        self._worker = threading.Thread(target=import_module, args=[f"{module}Lib.logic"], name=WORKER_NAME)
        self._label, self._timer = qt.QLabel(_("Loading…")), qt.QTimer(parent)
        self._timer.timeout.connect(self._take_turn)

    def setup(self) -> None:
        self._parent.layout().addWidget(self._label, 0, qt.Qt.AlignTop)
        self._worker.start()
        self._timer.start(0)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in _OPTIONAL_METHODS:
            raise AttributeError(name)
        if self._parent.self() is self:
            self._make_way()
        return getattr(self._parent.self(), name)

    def _take_turn(self) -> None:
        self._worker.join(TURN_SECONDS)
        if not self._worker.is_alive():
            self._make_way()

    def _make_way(self) -> None:
        self._timer.stop()
        self._worker.join()
        import_module(f"{self._module}Lib.widget")
        self._label.hide()
        self._parent.reload()
