"""The paragraph for the clipboard, and export of the result folder, with consent before packages are installed."""

import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import qt
import slicer
import slicer.packaging
from slicer.i18n import tr as _

from neuroct.errors import InputError
from neuroct.panel.actions import Actions
from neuroct.panel.controls import allow, unless
from neuroct.panel.dialogs import ask_folder
from neuroct.panel.layout import reveal
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.section import PanelState, Section
from neuroct.progress import Progress, part_of
from neuroct.report.summary import summary_of
from neuroct.results.record import Record
from neuroct.scene.logic import CaseLogic
from neuroct.scene.patients import patient_label
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Course

_REPORT, _COMPARISON = "report.html", "comparison"
REPORT_PACKAGES = ["jinja2>=3.1", "matplotlib>=3.9"]


class Export(Section[CaseLogic, PanelState]):
    """Fills the empty `exportArea` of the `.ui` file.

    The result folder is a new one inside that which the user picks, named after the scan, `subject` and the time.
    `comparing` gives the comparison with an earlier result, if there is one.
    """

    def __init__(
        self, ui: Any, logic: CaseLogic, actions: Actions, subject: str, comparing: Callable[[], Task | None]
    ) -> None:
        super().__init__(ui, logic, actions)
        self._subject, self._comparing = subject, comparing
        self.folder: Path | None = None
        self._exported: Record | None = None
        self.button, self.open_button = qt.QPushButton(_("Export…")), qt.QPushButton(_("Open report"))
        self.button.toolTip = _(
            "Write the report, values, segmentation and calipers; for a DICOM scan, SEG and SR too."
        )
        self.open_button.toolTip = _("Show the exported report in the web browser.")
        self.copy_button, self.name_box = qt.QPushButton(_("Copy summary")), qt.QCheckBox(_("Name the patient"))
        self.copy_button.toolTip = _("Put the paragraph above on the clipboard, for a radiology report.")
        self.name_box.toolTip = _("Write the patient's name and the scan's date on the report and in result.json.")
        self.summary, label, layout = qt.QLabel(), qt.QLabel(), qt.QGridLayout(ui.exportArea)
        self.summary.wordWrap, self.summary.textFormat = True, qt.Qt.PlainText
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.summary, 0, 0, 1, 3)
        for column, button in enumerate((self.copy_button, self.button, self.open_button)):
            layout.addWidget(button, 1, column)
        layout.addWidget(self.name_box, 2, 0, 1, 3)
        layout.addWidget(label, 3, 0, 1, 3)
        actions.on_click(self.copy_button, lambda: slicer.app.clipboard().setText(self.summary.text))
        self.notice = Notice(label)
        actions.on_click(self.button, self._start)
        actions.on_click(self.open_button, self._open_report)

    def draw(self, state: PanelState) -> None:
        record = self.logic.final_record(state.scan) if state.record and not state.outdated else None
        self.summary.text = summary_of(record) if record else ""
        allow(self.button, state.no_result)
        allow(self.copy_button, state.no_result)
        allow(self.name_box, state.no_scan or unless(patient_label(state.scan), _("This scan came with no name.")))
        allow(self.open_button, unless(self.folder and (self.folder / _REPORT).exists(), _("Export a report first.")))
        if self.folder and record != self._exported:
            self.notice.show([_("The result has changed since it was exported. Export it again.")])

    def forget(self) -> None:
        self.folder, self.name_box.checked = None, False
        self.notice.clear()

    def _start(self) -> None:
        scan = self.state.scan
        if not (parent := ask_folder(_("Choose where the result folder goes"))):
            return
        # Two patients' series often have one name.
        folder = parent / re.sub(r"[^\w-]+", "_", f"{scan.GetName()}-{self._subject}-{time.strftime('%Y%m%d-%H%M%S')}")
        label = patient_label(scan) if self.name_box.checked else ""
        with_report = _has_report_packages()
        self.folder = None
        self.notice.clear()
        from_dicom = bool(scan.GetAttribute("DICOM.instanceUIDs"))
        export, comparison = (
            self.logic.export(scan, folder, label=label, with_report=with_report),
            self._comparing() if with_report else None,
        )

        def write(progress: Progress) -> tuple[Record, Course | InputError | None]:
            course = comparison.compute(part_of(progress, 0, 0.3)) if comparison else None
            record = export.compute(part_of(progress, 0.3, 1))
            if isinstance(course, Course):
                from neuroct.studies.follow_up.report import write_follow_up  # it needs the report's packages

                write_follow_up(folder / _COMPARISON, course, label or None)
            return record, course

        self._exported = self.logic.final_record(scan)
        self.actions.start(Task(write), lambda outcome: self._finish(folder, *outcome, from_dicom=from_dicom))

    def _finish(self, folder: Path, record: Record, course: Course | InputError | None, *, from_dicom: bool) -> None:
        self.folder = folder
        news = [_("Exported to {folder}.").format(folder=folder.name)]
        if with_dicom := any(name.endswith(".dcm") for name in record["files"]):
            news.append(_("Its DICOM files are for a PACS, and name the patient."))
        if _REPORT not in record["files"]:
            news.append(
                _("There is no report or comparison: they need Jinja2 and matplotlib, which were not installed.")
            )
        if isinstance(course, InputError):
            news.append(_("The comparison was left out. {reason}").format(reason=course))
        elif course:
            news.append(_("The comparison with the earlier result is in its folder '{name}'.").format(name=_COMPARISON))
        if from_dicom and not with_dicom:
            reasons = [warning for warning in record["warnings"] if "DICOM" in warning]
            news += reasons or [_("No DICOM was written: it needs the scan unmoved, and its files in the database.")]
        self.notice.show(news, Tone.NEWS)
        reveal(self.notice.label)

    def _open_report(self) -> None:
        if self.folder:
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self.folder / _REPORT)))


def _has_report_packages() -> bool:
    """It asks before it installs them."""
    question = _(
        "The report needs the Python packages Jinja2 and matplotlib. Install them into Slicer now?\n\n"
        "Without them, all else is still exported."
    )
    if not slicer.packaging.pip_check(REPORT_PACKAGES) and slicer.util.confirmYesNoDisplay(question, "NeuroCT"):
        with suppress(subprocess.CalledProcessError):  # there is no network
            slicer.packaging.pip_ensure(REPORT_PACKAGES, prompt_install=False)
    return slicer.packaging.pip_check(REPORT_PACKAGES)
