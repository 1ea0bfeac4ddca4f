"""Follow-up: the chosen scan's result beside an earlier one."""

from enum import Enum, auto
from typing import Any

import qt
from slicer.i18n import tr as _

from neuroct.errors import InputError
from neuroct.panel.controls import allow, offer, unless
from neuroct.panel.dialogs import ask_file
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.section import Logic, Section, State
from neuroct.panel.side_by_side import SideBySide
from neuroct.panel.table import ResultsTable, Row
from neuroct.progress import Progress
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.follow_up import choose_earlier, comparing, earlier_record
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Change, Course, FollowUp, Subject, Verdict
from neuroct.studies.follow_up.comparison import Pairs

CHANGED = (Verdict.LARGER, Verdict.SMALLER)
_MAIN_KEYS = (
    *("local_growth_mm", "max_size_mm", "neck_mm", "width_mm", "depth_mm", "volume_mm3"),
    *("volume_ml.total", "evans_index", "callosal_angle_degrees", "midline_shift_mm"),
)


class _Choice(Enum):
    """What the list offers besides the scene's other scans."""

    NONE = auto()
    KEPT_RESULT = auto()
    BROWSE = auto()


class Comparison(Section[Logic, State]):
    """Fills the empty `comparisonArea` of the `.ui` file. Aligning takes time, so it waits until that is in sight."""

    def connect(self) -> None:
        self._choices: list[Any] = []
        self.earlier: Record | None = None
        self._compared: Any = None
        self._outcome: Course | InputError | None = None
        self._views = SideBySide()
        self.selector, self.same_patient_box = qt.QComboBox(), qt.QCheckBox(_("Same patient"))
        self.views_button = qt.QPushButton(_("Side by side"))
        self.selector.toolTip = _("Another scan that you have measured in this scene, or an exported result.")
        self.same_patient_box.toolTip = _("Compare even if the patient IDs differ, or the anatomy does not fit.")
        self.views_button.toolTip = _(
            "Show the earlier scan, aligned, beside this one. Both carry this scan's outline."
        )
        self.views_button.checkable = True
        summary, table, warnings, layout = (
            qt.QLabel(),
            qt.QTableWidget(),
            qt.QLabel(),
            qt.QFormLayout(self.ui.comparisonArea),
        )
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow(_("Earlier result:"), self.selector)
        layout.addRow(self.same_patient_box, self.views_button)
        self.all_box = qt.QCheckBox(_("Show all values"))
        self.all_box.toolTip = _("Otherwise the table has the main values, and any other that has changed.")
        self.actions.on_click(self.all_box, lambda: None)
        for widget in (summary, warnings, table, self.all_box):
            layout.addRow(widget)
        self.summary, self.table, self.warnings = Notice(summary), ResultsTable(table), Notice(warnings)
        self.actions.on_choice(self.selector, lambda index: self._choose(self._choices[index]))
        self.actions.on_click(
            self.same_patient_box, lambda: self.state.case.set("same_patient", self.same_patient_box.checked)
        )
        self.actions.on_click(
            self.views_button, lambda: self._show_views() if self.views_button.checked else self._hide_views()
        )
        self.ui.steps.connect("currentChanged(int)", lambda _index: self.actions.changed())

    @property
    def follow_up(self) -> FollowUp | None:
        """That of the results as they are now."""
        if isinstance(self._outcome, Course) and self._compared == self._to_compare():
            return self._outcome.comparisons[0, 1]
        return None

    def comparing(self) -> Task[Course | InputError] | None:
        """A refusal is an outcome too: it is shown here, and does not stop an export."""
        if not self.earlier:
            return None
        task = comparing(self.logic, self.state.case, self._pairs())

        def compare(progress: Progress) -> Course | InputError:
            try:
                return task.compute(progress)
            except InputError as refusal:
                return refusal

        return Task(compare)

    def settle(self) -> None:
        self.earlier = earlier_record(self.logic, self.state.case)
        if self._views.is_on and self.follow_up:
            self._views.keep_together()
        else:
            self._hide_views()
        is_wanted = self.ui.comparisonArea.visible and not self.state.no_result
        if is_wanted and self._compared != self._to_compare() and not self.actions.job.running:
            self._compared, self._outcome = self._to_compare(), None
            if task := self.comparing():
                self.actions.start(task, lambda outcome: setattr(self, "_outcome", outcome))

    def draw(self, state: State) -> None:
        follow_up, no_earlier = self.follow_up, unless(self.earlier, _("Choose an earlier result."))
        self._list_choices(state.chosen)
        allow(self.selector, state.no_result)
        allow(self.same_patient_box, state.no_result or no_earlier)
        allow(self.views_button, no_earlier or unless(follow_up and follow_up.alignment, _("The two are not aligned.")))
        self.same_patient_box.checked = bool(state.chosen and state.case.get("same_patient"))
        self.views_button.checked = self._views.is_on
        subjects, rows = follow_up.subjects if follow_up else (), []
        for subject in subjects:
            rows += [Row((subject.name, "", "", ""), bold=True)] if len(subjects) > 1 else []
            rows += (_row(one) for one in subject.changes if self.all_box.checked or _is_main(one))
        self.all_box.setVisible(bool(rows))
        self.table.show((_("Value"), _("Earlier"), _("This scan"), _("Change")), rows)
        self.warnings.show(follow_up.warnings if follow_up else ())
        if isinstance(self._outcome, InputError) and not no_earlier:
            self.summary.show([str(self._outcome)], Tone.ERROR)
        else:
            findings = [f"{one.name}: {one.summary}" if len(subjects) > 1 else self._finding(one) for one in subjects]
            self.summary.show(findings, Tone.NEWS if all(one.reassures for one in subjects) else Tone.WARNING)

    def observe(self) -> None:
        self._views.observe(self.actions.observers)

    def forget(self) -> None:
        self.earlier = self._compared = self._outcome = None
        if self.state.chosen:
            self._hide_views()

    def _finding(self, subject: Subject) -> str:
        return subject.summary

    def _pairs(self) -> Pairs:
        """Those that the user has made. Without them, sacs are paired by their position."""
        return ()

    def _to_compare(self) -> Any:
        state = self.state
        return state.chosen and (
            self.earlier,
            state.record,
            state.status,
            state.case.get("same_patient"),
            self._pairs(),
        )

    def _show_views(self) -> None:
        case, follow_up = self.state.case, self.follow_up
        if isinstance(self._outcome, Course) and follow_up and follow_up.alignment:
            scan = case.find("earlier_scan")
            file = self.logic.source(scan).file if scan else None
            volume = file.volume if file else self._outcome.visits[0].intracranial
            self._views.show(case, follow_up.alignment.of_volume(volume) if volume else None)

    def _hide_views(self) -> None:
        self._views.hide(self.state.case)

    def _list_choices(self, case: Case | None) -> None:
        names: dict[Any, str] = {_Choice.NONE: _("None")}
        current = _Choice.NONE
        if case:
            others = (other.scan_node for other in Case.all(self.logic.module, case.scene))
            names |= {
                scan: scan.GetName() for scan in others if scan is not case.scan_node and not self.logic.outdated(scan)
            }
            if case.find("earlier_scan") in names:
                current = case.find("earlier_scan")
            elif case.has("earlier_result"):
                current, names[_Choice.KEPT_RESULT] = _Choice.KEPT_RESULT, case.get("earlier_name")
        names[_Choice.BROWSE] = _("Exported result…")
        self._choices = list(names)
        offer(self.selector, list(names.values()), self._choices.index(current))

    def _choose(self, choice: Any) -> None:
        if choice is _Choice.BROWSE:
            if path := ask_file(_("Choose the earlier result"), _("NeuroCT result (result.json)")):
                choose_earlier(self.state.case, path)
        elif choice is not _Choice.KEPT_RESULT:
            choose_earlier(self.state.case, None if choice is _Choice.NONE else choice)


def _is_main(change: Change) -> bool:
    return change.key in _MAIN_KEYS or change.verdict in CHANGED


def _row(change: Change) -> Row:
    """Bold where the change is more than measuring twice would give."""
    name, earlier, later, difference, threshold, verdict = change.cells
    judgement = _(", {verdict} (the threshold is {threshold})").format(verdict=verdict, threshold=threshold)
    cells = (name, earlier, later, difference.partition(" (")[0])  # the panel is too narrow for the percentage
    return Row(
        cells,
        f"{name}: {difference}" + (judgement if verdict else ""),
        bold=change.verdict in CHANGED,
    )
