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
    dialog = _dialog(title)
    dialog.setFileMode(qt.QFileDialog.Directory)
    dialog.setOption(qt.QFileDialog.ShowDirsOnly)
    return _ask(dialog)


def ask_file(title: str, name_filter: str, *, new_suffix: str | None = None) -> Path | None:
    """With `new_suffix` the file may be a new one, which gets that suffix if the user types none."""
    dialog = _dialog(title, name_filter)
    if new_suffix:
        dialog.setAcceptMode(qt.QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(new_suffix)
        dialog.setOption(qt.QFileDialog.DontConfirmOverwrite)  # an existing file is added to
    else:
        dialog.setFileMode(qt.QFileDialog.ExistingFile)
    return _ask(dialog)


def _dialog(title: str, name_filter: str = "") -> qt.QFileDialog:
    start = slicer.util.settingsValue(_FOLDER_SETTING, slicer.app.defaultScenePath)
    return qt.QFileDialog(slicer.util.mainWindow(), title, start, name_filter)


def _ask(dialog: qt.QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec_() else None
    dialog.deleteLater()
    if path:
        qt.QSettings().setValue(_FOLDER_SETTING, str(path if path.is_dir() else path.parent))
    return path
