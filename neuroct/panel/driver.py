"""Works a real panel as a user would. The modules' self-tests are lists of scenarios written against it."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import qt
import slicer

from neuroct.panel.table import ResultsTable

_PATIENCE_SECONDS = 600


class Driver:
    """`folder` is a scratch folder that lasts as long as the scenario."""

    def __init__(self, module: str, folder: Path) -> None:
        slicer.util.selectModule(module)
        self.module, self.folder = module, folder
        self.panel = slicer.util.getModuleWidget(module)
        self.ui = self.panel.ui
        self.settle()

    def settle(self) -> None:
        """Let the application run until the panel has nothing left to do."""
        deadline, quiet_turns = time.monotonic() + _PATIENCE_SECONDS, 0
        while quiet_turns < 3:
            assert time.monotonic() < deadline, "The panel never came to rest."
            slicer.app.processEvents()
            quiet_turns = 0 if self.panel.busy else quiet_turns + 1

    def click(self, button: qt.QAbstractButton, *, wait: bool = True) -> None:
        assert button.enabled, f"{button.text} is disabled: {button.toolTip}"
        button.click()
        if wait:
            self.settle()

    def load_sample(self, name: str) -> Any:
        """Press a Sample Data entry, and return the scan that the panel then works on."""
        (source,) = (one for one in slicer.modules.sampleDataSources["NeuroCT"] if one.sampleName == name)
        source.customDownloader(source)
        self.settle()
        return self.ui.scanSelector.currentNode()

    def save_close_and_load(self) -> None:
        bundle = str(self.folder / "scene.mrb")
        assert slicer.util.saveScene(bundle)
        slicer.mrmlScene.Clear()
        self.settle()
        assert self.panel.case is None
        slicer.util.loadScene(bundle)
        self.settle()

    @contextmanager
    def choosing(self, path: Path) -> Iterator[None]:
        """Answer the file dialog that opens within the block."""

        def answer() -> None:
            dialog = slicer.app.activeModalWidget()
            if dialog is not None and dialog.inherits("QFileDialog"):
                dialog.findChild("QLineEdit", "fileNameEdit").setText(str(path))
                dialog.accept()

        timer = qt.QTimer()
        timer.timeout.connect(answer)
        native = not qt.QApplication.testAttribute(qt.Qt.AA_DontUseNativeDialogs)
        qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs, True)
        timer.start(50)
        try:
            yield
        finally:
            timer.stop()
            qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs, not native)


def cell(table: ResultsTable, row_name: str, column: int = 1) -> str:
    """The text on screen in the row of that name."""
    (row,) = (row for row in range(table.table.rowCount) if table.table.item(row, 0).text() == row_name)
    return table.table.item(row, column).text()


def node_ids() -> set[str]:
    return {node.GetID() for node in slicer.mrmlScene.GetNodes()}


def run_scenarios(module: str, scenarios: Iterable[Callable[[Driver], None]]) -> None:
    """Each starts from an empty scene. A fault that the panel caught and showed fails the scenario too."""
    for scenario in scenarios:
        logging.info("%s: %s", module, scenario.__name__)
        slicer.mrmlScene.Clear()
        with tempfile.TemporaryDirectory() as folder:
            driver = Driver(module, Path(folder))
            faults = driver.panel.fault_count
            scenario(driver)
            assert driver.panel.fault_count == faults, f"{scenario.__name__} met a fault; see the log."
        print(f"{module}: {scenario.__name__.replace('_', ' ')}: passed")
