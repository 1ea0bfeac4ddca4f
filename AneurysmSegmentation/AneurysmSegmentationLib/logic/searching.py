"""The search for aneurysms with no click, and the decision on each candidate."""

from functools import partial
from typing import Any

from AneurysmSegmentationLib import search, training
from AneurysmSegmentationLib.inputs import Inputs
from AneurysmSegmentationLib.logic.measuring import Measuring
from AneurysmSegmentationLib.search import Candidate, Decision, Search
from neuroct.aneurysm.detection import Detection
from neuroct.errors import InputError
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.scans import is_unchanged
from neuroct.scene.task import Task
from neuroct.volume import Volume


class Searching(Measuring):
    def find(self, scan: Any) -> Task[Search]:
        """List the candidates for aneurysms. In a scan it turns on all vessels, which the next `measure` draws."""
        case, source = self.case(scan), self.source(scan)

        def write(outcome: tuple[Detection, Volume | None]) -> Search:
            detection, arteries = outcome
            found = search.search_of(detection, source, self.last_search(scan))
            search.write_search(case, found)
            if arteries:
                search.write_without_bone(case, arteries)
                self.set_all_vessels(scan, True)
            return found

        return Task(partial(self.segmenter.search, source, Inputs.of(case), training.set_in_use(case)), write)

    def last_search(self, scan: Any) -> Search | None:
        """None if the scan has not been searched since it was last moved or changed."""
        found = search.read_search(self.case(scan))
        return found if found and is_unchanged(self.source(scan).signature, found.scan_signature) else None

    def decisions(self, scan: Any) -> list[Decision]:
        """One for each candidate."""
        return search.decisions(self.case(scan), found) if (found := self.last_search(scan)) else []

    def select_candidate(self, scan: Any, number: int) -> Candidate:
        return self._review(scan, number)

    def accept(self, scan: Any, number: int) -> None:
        """The candidate becomes a click, and an aneurysm with the next `measure`."""
        candidate = self._review(scan, number, dismissed=False)
        if self.decisions(scan)[number - 1] is not Decision.ACCEPTED:
            self.clicks(scan).AddControlPointWorld(lps_to_ras(candidate.click))

    def dismiss(self, scan: Any, number: int) -> None:
        if self.decisions(scan)[number - 1 : number] == [Decision.ACCEPTED]:
            raise InputError(f"Candidate {number} is an aneurysm now. Remove that first.")
        self._review(scan, number, dismissed=True)

    def _review(self, scan: Any, number: int, *, dismissed: bool | None = None) -> Candidate:
        found = self.last_search(scan)
        if not (found and 1 <= number <= len(found.candidates)):
            raise InputError(f"There is no candidate {number}. Find aneurysms lists them.")
        found.number, candidate = number, found.candidates[number - 1]
        candidate.dismissed = candidate.dismissed if dismissed is None else dismissed
        search.write_search(self.case(scan), found)
        return candidate
