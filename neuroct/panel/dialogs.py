"""Questions, and file dialogs that start where the last one ended."""

from pathlib import Path

import qt
import slicer

_FOLDER_SETTING = "NeuroCT/LastFolder"


def confirm(question: str) -> bool:
    """Enter answers No. Under `--testing` the answer is Yes, which Slicer's own helper promises but does not give."""
    if slicer.app.testingEnabled():
        return True
    box = qt.QMessageBox
    return box.question(slicer.util.mainWindow(), "NeuroCT", question, box.Yes | box.No, box.No) == box.Yes


def ask_folder(title: str) -> Path | None:
    return _ask(title, qt.QFileDialog.Directory)


def ask_file(title: str, name_filter: str, *, may_be_new: bool = False) -> Path | None:
    return _ask(title, qt.QFileDialog.AnyFile if may_be_new else qt.QFileDialog.ExistingFile, name_filter)


def _ask(title: str, mode: int, name_filter: str = "") -> Path | None:
    start = slicer.util.settingsValue(_FOLDER_SETTING, slicer.app.defaultScenePath)
    dialog = qt.QFileDialog(slicer.util.mainWindow(), title, start, name_filter)
    dialog.setFileMode(mode)
    dialog.setOption(qt.QFileDialog.ShowDirsOnly, mode == qt.QFileDialog.Directory)
    if mode == qt.QFileDialog.AnyFile:
        dialog.setAcceptMode(qt.QFileDialog.AcceptSave)
        dialog.setOption(qt.QFileDialog.DontConfirmOverwrite)  # the caller knows whether it replaces or appends
    path = Path(dialog.selectedFiles()[0]) if dialog.exec_() else None
    dialog.deleteLater()
    if path:
        qt.QSettings().setValue(_FOLDER_SETTING, str(path if path.is_dir() else path.parent))
    return path
