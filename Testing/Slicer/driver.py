"""Works a real panel as a user would. The scenarios are written against it."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import qt
import slicer
from DICOMLib import DICOMUtils
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from neuroct.panel.job import WORKER_NAME
from neuroct.panel.table import ResultsTable
from neuroct.scene.frames import lps_to_ras

SAVED_BY_0_2_0 = Path(__file__).parents[1] / "Scene/saved/0.2.0"
_PATIENCE_SECONDS = 600
_DIALOG_POLL_MS = 50


class Driver:
    """`folder` is a scratch folder that lasts as long as the scenario.

    `series` is the folder of a DICOM series that takes the phantom's place.
    """

    def __init__(self, module: str, folder: Path, series: Path | None = None) -> None:
        slicer.util.selectModule(module)
        self.module, self.folder, self.series = module, folder, series
        self.panel = slicer.util.getModuleWidget(module)
        self.ui = self.panel.ui
        self.settle()

    def settle(self) -> None:
        """Let the application run until the panel has nothing left to do."""
        deadline, quiet_turns = time.monotonic() + _PATIENCE_SECONDS, 0
        while quiet_turns < 3:
            assert time.monotonic() < deadline, "The panel never came to rest."
            slicer.app.processEvents()
            quiet_turns = 0 if self.panel.actions.busy else quiet_turns + 1

    def open_tab_of(self, control: qt.QWidget) -> None:
        steps = self.ui.steps
        for index in range(steps.count):
            if steps.widget(index).isAncestorOf(control) and index != steps.currentIndex:
                steps.currentIndex = index
                self.settle()

    def click(self, button: qt.QAbstractButton, *, wait: bool = True) -> None:
        self.open_tab_of(button)
        assert button.enabled, f"{button.text} is disabled: {button.toolTip}"
        button.click()
        if wait:
            self.settle()

    def drag_in_slice(self, start_lps: ArrayLike, end_lps: ArrayLike, view: str = "Red") -> None:
        """Press, move and release the mouse in a slice view, which is first brought to the starting point."""
        widget = slicer.app.layoutManager().sliceWidget(view)
        widget.mrmlSliceNode().JumpSliceByCentering(*lps_to_ras(start_lps))
        widget.sliceView().forceRender()
        to_pixels = np.linalg.inv(slicer.util.arrayFromVTKMatrix(widget.mrmlSliceNode().GetXYToRAS()))
        start, end = (np.rint(to_pixels @ [*lps_to_ras(point), 1])[:2].astype(int) for point in (start_lps, end_lps))
        mouse = widget.interactorStyle().GetInteractor()
        mouse.SetEventPosition(*start)
        mouse.MouseMoveEvent()
        mouse.LeftButtonPressEvent()
        if (start != end).any():
            mouse.SetEventPosition(*end)
            mouse.MouseMoveEvent()
        mouse.LeftButtonReleaseEvent()
        self.settle()

    def click_in_slice(self, point_lps: ArrayLike, view: str = "Red") -> None:
        self.drag_in_slice(point_lps, point_lps, view)

    def click_row(self, table: ResultsTable, name: str) -> None:
        table.table.selectRow(row := _row(table, name))
        table.table.cellClicked(row, 0)
        self.settle()

    def pick(self, combo_box: qt.QComboBox, text: str) -> None:
        self.open_tab_of(combo_box)
        assert combo_box.enabled, combo_box.toolTip
        index = combo_box.findText(text)
        assert index >= 0, f"There is no choice '{text}'."
        combo_box.currentIndex = index
        combo_box.activated(index)
        self.settle()

    def show(self, scan: Any) -> Any:
        """Bring a new scan on screen, where the panel takes it up."""
        slicer.util.setSliceViewerLayers(background=scan, fit=True)
        self.settle()
        assert self.ui.scanSelector.currentNode() is scan
        return scan

    def load_dicom(self, series: Path) -> Any:
        """Through the DICOM module, into the database that is open."""
        DICOMUtils.importDicom(str(series))
        DICOMUtils.loadPatientByUID(slicer.dicomDatabase.patients()[-1])
        slicer.util.selectModule(self.module)
        self.settle()
        return self.panel.state.scan

    def move_scan(self, turn_degrees: ArrayLike, shift_mm: ArrayLike = (0, 0, 0)) -> None:
        """Put it under a linear transform."""
        matrix, transform = np.eye(4), slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
        matrix[:3] = np.column_stack([Rotation.from_euler("xyz", turn_degrees, degrees=True).as_matrix(), shift_mm])
        slicer.util.updateTransformMatrixFromArray(transform, matrix)
        self.panel.state.scan.SetAndObserveTransformNodeID(transform.GetID())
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
        assert self.panel.state.chosen is None
        slicer.util.loadScene(bundle)
        self.settle()

    def cancel(self) -> None:
        """Press Cancel beside the progress bar, and let the worker come to its end."""
        job = self.panel.actions.job
        assert job.bar.visible
        assert job.bar.text
        self.click(job.cancel_button, wait=False)
        assert not job.running
        self.outwait_workers()

    def outwait_workers(self) -> None:
        """Let cancelled tasks come to their end, so that anything they would do to the scene has been done."""
        while any(thread.name == WORKER_NAME for thread in threading.enumerate()):
            slicer.app.processEvents()
        self.settle()

    def choosing(self, path: Path) -> AbstractContextManager[None]:
        """Answer the file dialog that opens within the block."""

        def answer(dialog: Any) -> None:
            slicer.util.findChild(dialog, "fileNameEdit").setText(str(path))
            dialog.accept()

        return _answering("QFileDialog", answer)

    def agreeing(self) -> AbstractContextManager[None]:
        """Say Yes to a question within the block. Under `--testing` none is asked."""
        return _answering("QMessageBox", lambda dialog: dialog.button(qt.QMessageBox.Yes).click())


@contextmanager
def _answering(class_name: str, answer: Callable[[Any], None]) -> Iterator[None]:
    def look() -> None:
        dialog = slicer.app.activeModalWidget()
        if dialog is not None and dialog.inherits(class_name):
            answer(dialog)

    timer, was_set = qt.QTimer(), qt.QApplication.testAttribute(qt.Qt.AA_DontUseNativeDialogs)
    timer.timeout.connect(look)
    timer.start(_DIALOG_POLL_MS)
    qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs, True)
    try:
        yield
    finally:
        timer.stop()
        qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs, was_set)


def cell(table: ResultsTable, row_name: str, column: int = 1) -> str:
    """The text on screen in the row of that name."""
    return table.table.item(_row(table, row_name), column).text()


def number(table: ResultsTable, row_name: str, column: int = 1) -> float:
    return float(cell(table, row_name, column).split()[0])


def _row(table: ResultsTable, name: str) -> int:
    names = [table.table.item(row, 0).text() for row in range(table.table.rowCount)]
    assert name in names, f"There is no row '{name}' among {names}."
    return names.index(name)


def export(driver: Driver) -> Path:
    with driver.choosing(driver.folder):
        driver.click(driver.panel.export.button)
    assert driver.panel.export.folder, driver.panel.actions.message.sentences
    return driver.panel.export.folder


def node_ids() -> set[str]:
    return {node.GetID() for node in slicer.mrmlScene.GetNodes()}


def assert_run_ends_with_its_scan(driver: Driver, load_and_start: Callable[[], Any]) -> None:
    """Deleting the scan, or closing the scene, stops the run, and leaves no result."""
    for end in (slicer.mrmlScene.RemoveNode, lambda _scan: slicer.mrmlScene.Clear()):
        load_and_start()
        assert driver.panel.actions.job.running
        end(driver.panel.state.scan)
        assert not driver.panel.actions.job.running
        driver.outwait_workers()
        assert not slicer.mrmlScene.GetNumberOfNodesByClass("vtkMRMLSegmentationNode")


def run_scenarios(module: str, scenarios: Iterable[Callable[[Driver], None]], series: Path | None = None) -> None:
    """Each starts from an empty scene and DICOM database. A fault that the panel caught and showed fails it too."""
    for scenario in scenarios:
        logging.info("%s: %s", module, scenario.__name__)
        slicer.mrmlScene.Clear()
        with tempfile.TemporaryDirectory() as folder, DICOMUtils.TemporaryDICOMDatabase(f"{folder}/database"):
            driver = Driver(module, Path(folder), series)
            faults = driver.panel.actions.fault_count
            scenario(driver)
            assert driver.panel.actions.fault_count == faults, f"{scenario.__name__} met a fault; see the log."
        print(f"{module}: {scenario.__name__.replace('_', ' ')}: passed")
