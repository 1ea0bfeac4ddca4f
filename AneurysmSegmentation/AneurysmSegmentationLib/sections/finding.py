"""The search for aneurysms with no click, and the user's decision on each candidate."""

from functools import partial

from slicer.i18n import tr as _

from AneurysmSegmentationLib import search
from AneurysmSegmentationLib.inputs import Inputs
from AneurysmSegmentationLib.search import Candidate, Decision
from AneurysmSegmentationLib.sections import rendering, views
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from AneurysmSegmentationLib.values import short_location
from neuroct.aneurysm.detection import NOT_RULED_OUT
from neuroct.panel.controls import allow, unless
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.table import BLANK, ResultsTable, Row
from neuroct.report.rows import aneurysm_rows
from neuroct.scene.logic import Status

_ROWS_ON_SHOW = 8


class Finding(AneurysmSection):
    """Its keys work only while its step is open, so that nothing is decided unseen."""

    def connect(self) -> None:
        ui, actions = self.ui, self.actions
        self.table, self.caveat = ResultsTable(ui.candidatesTable), Notice(ui.notRuledOutLabel)
        self.warnings = Notice(ui.searchWarningsLabel)
        self.caveat.show([_(NOT_RULED_OUT)], Tone.NEWS)
        actions.on_click(ui.findButton, lambda: actions.start(self.logic.find(self.state.scan), self._present))
        actions.on_row(ui.candidatesTable, lambda row: self._show(self.table.rows[row].key))
        for key, button, action in (
            ("Shift+N", ui.previousCandidateButton, partial(self._step, -1)),
            ("N", ui.nextCandidateButton, partial(self._step, 1)),
            ("Y", ui.acceptButton, lambda: self.logic.accept(self.state.scan, self._number)),
            ("X", ui.dismissButton, self._dismiss),
        ):
            actions.on_click(button, action)
            actions.bind_key(key, button)

    @property
    def hint(self) -> str | None:
        if Decision.OPEN not in self.state.decisions:
            return None
        if self._is_open:
            return _("Scroll through the candidate in the slices. Y accepts it, X dismisses it, and N shows the next.")
        return _("Candidates that are still to be decided, under Find: {count}.").format(
            count=self.state.decisions.count(Decision.OPEN)
        )

    def settle(self) -> None:
        decided = enumerate(zip(self._candidates, self.state.decisions, strict=True), 1)
        marked = {
            number: candidate
            for number, (candidate, decision) in decided
            if decision is Decision.OPEN or (decision is Decision.DISMISSED and number == self._number)
        }
        search.mark(self.state.case, marked if self._is_open else {})

    def draw(self, state: State) -> None:
        ui, count = self.ui, len(self._candidates)
        moved = state.outdated if state.status is Status.SCAN_CHANGED else None
        allow(ui.findButton, state.no_action or moved or (state.no_method if state.has_edits else None))
        is_measuring = state.running and not state.shows_values
        obstacle = unless(count and self._is_open, _("There is no candidate."))
        obstacle = obstacle or (state.no_action if is_measuring else None)
        is_accepted = count and state.decisions[self._number - 1] is Decision.ACCEPTED
        for button in (ui.previousCandidateButton, ui.nextCandidateButton):
            allow(button, obstacle)
        for button in (ui.acceptButton, ui.dismissButton):
            allow(button, obstacle or unless(not is_accepted, _("It is an aneurysm now. Remove it under Measure.")))
        ui.searchLabel.text = self._outcome(state)
        self.warnings.show(state.search.values["warnings"] if state.search else ())
        first = max(min(self._number - _ROWS_ON_SHOW // 2, count - _ROWS_ON_SHOW), 0)
        self.table.show(
            (_("Candidate"), _("Max. size"), _("Score"), _("Decision")),
            [self._row(number) for number in range(first + 1, min(first + _ROWS_ON_SHOW, count) + 1)],
        )
        self.table.select(self._number)

    @property
    def _is_open(self) -> bool:
        return self.ui.steps.currentWidget() == self.ui.findTab

    @property
    def _candidates(self) -> list[Candidate]:
        return self.state.search.candidates if self.state.search else []

    @property
    def _number(self) -> int:
        return self.state.search.number if self.state.search else 0

    def _outcome(self, state: State) -> str:
        if not state.search:
            if state.chosen and state.case.has("search"):
                return _("The scan has been moved or changed since it was searched. Press Find aneurysms again.")
            return _("This scan has not been searched. Press Find aneurysms.")
        if not self._candidates:
            return _("The search found no candidate.")
        return _("Candidate {number} of {count}, likeliest first. Still to be decided: {open}.").format(
            number=self._number, count=len(self._candidates), open=state.decisions.count(Decision.OPEN)
        )

    def _row(self, number: int) -> Row:
        candidate, decision = self._candidates[number - 1], self.state.decisions[number - 1]
        rows = {row.key: row for row in aneurysm_rows(candidate.entry, [], self.warnings.sentences)}
        size, location = rows["max_size_mm"], candidate.entry["location"]
        words = {Decision.OPEN: "", Decision.ACCEPTED: _("accepted"), Decision.DISMISSED: _("dismissed")}
        cells = (
            f"{number}  {short_location(location)}".strip(),
            BLANK if self.state.blinded or size.value is None else size.text,
            f"{candidate.entry['score']:.2f}",
            words[decision],
        )
        meaning = _("The score, from 0 to 1, ranks the candidates. It is not a risk.")
        return Row(cells, f"{location}\n{meaning}".strip(), bold=decision is Decision.OPEN, key=number)

    def _present(self, found: search.Search) -> None:
        """The arteries that were searched are drawn first: they are at hand."""

        def show(_record: object = None) -> None:
            case = self.state.case
            rendering.hide(case, only=rendering.Technique.COMPOSITE)
            rendering.choose_window(case.scan_node)
            if found.candidates:
                views.present_entry(found.candidates[0].entry)
            else:
                views.frame(case.find("lumen") or case.scan_node)

        self.ui.steps.setCurrentWidget(self.ui.findTab)
        if Inputs.of(self.state.case).is_empty or not self.logic.outdated(self.state.scan):
            show()
        else:
            self.actions.start(self.logic.measure(self.state.scan), show)

    def _show(self, number: int) -> None:
        views.present_entry(self.logic.select_candidate(self.state.scan, number).entry)

    def _step(self, by: int) -> None:
        self._show((self._number - 1 + by) % len(self._candidates) + 1)

    def _dismiss(self) -> None:
        """And on to the next that is still to be decided."""
        here = self._number
        self.logic.dismiss(self.state.scan, here)
        left = [n for n, decision in enumerate(self.state.decisions, 1) if decision is Decision.OPEN and n != here]
        if left:
            self._show(next((number for number in left if number > here), left[0]))
