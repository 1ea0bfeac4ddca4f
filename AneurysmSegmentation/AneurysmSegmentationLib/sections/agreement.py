"""Adds a rater's pinned lengths to the table of an agreement study."""

from slicer.i18n import tr as _

from AneurysmSegmentationLib import display
from AneurysmSegmentationLib.sacs import read_sacs, write_sacs
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from neuroct.panel.controls import allow
from neuroct.panel.dialogs import ask_file
from neuroct.panel.notices import Notice, Tone
from neuroct.quantity import SAC_QUANTITIES


class Agreement(AneurysmSection):
    """The case's name belongs to the aneurysm. Rater and session stay as typed from one scan to the next."""

    def connect(self) -> None:
        ui = self.ui
        self.news = Notice(ui.agreementLabel)
        ui.caseLineEdit.connect("textEdited(QString)", self._name_case)
        for field in (ui.raterLineEdit, ui.sessionLineEdit):
            field.connect("textChanged(QString)", lambda _text: self.actions.changed())
        self.actions.on_click(ui.blindCheckBox, self.actions.changed)
        self.actions.on_click(ui.appendButton, self._append)

    def settle(self) -> None:
        display.set_blinded(self.state.case, self.state.blinded)

    def draw(self, state: State) -> None:
        ui = self.ui
        for step in (ui.planTab, ui.compareTab, ui.reportTab):  # they would give the automatic values away
            ui.steps.setTabEnabled(ui.steps.indexOf(step), not ui.blindCheckBox.checked)
        if ui.caseLineEdit.text != (name := state.sac.study_case if state.number else ""):
            ui.caseLineEdit.text = name
            self.news.clear()
        allow(ui.caseLineEdit, None if state.number else state.no_aneurysm)
        obstacle = state.no_aneurysm
        if not obstacle and not state.sac.pinned:
            obstacle = _("Pin the neck, the width or the depth first.")
        elif not obstacle and not all(self._fields().values()):
            obstacle = _("Fill in the case, the rater and the session.")
        allow(ui.appendButton, obstacle)

    def _fields(self) -> dict[str, str]:
        ui = self.ui
        fields = {"case": ui.caseLineEdit, "rater": ui.raterLineEdit, "session": ui.sessionLineEdit}
        return {name: field.text.strip() for name, field in fields.items()}

    def _name_case(self, name: str) -> None:
        sacs = read_sacs(self.state.case)
        sacs[self.state.number - 1].study_case = name
        write_sacs(self.state.case, sacs)

    def _append(self) -> None:
        self.news.clear()
        if not (path := ask_file(_("Add to a new or existing table"), _("Table (*.csv)"), new_suffix="csv")):
            return
        projected = self.ui.projectedCheckBox.checked
        added = self.logic.append_ratings(
            self.state.scan, self.state.number, path, **self._fields(), projected=projected
        )
        lengths = ", ".join(
            f"{_(SAC_QUANTITIES[key].label).lower()} {SAC_QUANTITIES[key].text(mm)}" for key, mm in added.items()
        )
        self.news.show([_("Added to {name}: {lengths}.").format(name=path.name, lengths=lengths)], Tone.NEWS)
