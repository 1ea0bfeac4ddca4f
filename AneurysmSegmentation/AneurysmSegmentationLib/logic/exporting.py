"""Handing a result on: as files, for a follow-up, or as ratings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from AneurysmSegmentationLib import search
from AneurysmSegmentationLib.logic.measuring import RESTORED
from AneurysmSegmentationLib.logic.searching import Searching
from AneurysmSegmentationLib.sacs import CALIPER_KEYS
from AneurysmSegmentationLib.values import values_of
from neuroct.errors import InputError
from neuroct.progress import Progress, part_of
from neuroct.results.aneurysm import write_aneurysm_files
from neuroct.results.record import Record
from neuroct.scene.logic import labelled
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Visit
from neuroct.studies.ratings import append_ratings


class Exporting(Searching):
    def final_record(self, scan: Any) -> Record:
        record, found = super().final_record(scan), self.last_search(scan)
        return search.with_search(record, found, self.decisions(scan)) if found else record

    def export(self, scan: Any, folder: Path | str, *, label: str = "", with_report: bool = True) -> Task[Record]:
        self._require(scan)
        case, source = self.case(scan), self.source(scan)
        restore, record = self._stored_result(case).compute, labelled(self.final_record(scan), label)

        def write(progress: Progress) -> Record:
            shown, rest = restore(part_of(progress, 0, RESTORED)), part_of(progress, RESTORED, 1)
            return write_aneurysm_files(
                folder, shown.result, source.file, record, rest, with_report=with_report, planner=shown.planner
            )

        return Task(write)

    def visit(self, scan: Any) -> Callable[[Progress], Visit]:
        self._require(scan)
        case = self.case(scan)
        restore, record = self._stored_result(case).compute, case.get("record")

        def read(progress: Progress) -> Visit:
            result = restore(progress).result
            return Visit(record, result.lumen, tuple(aneurysm.sac for aneurysm in result.aneurysms))

        return read

    def append_ratings(
        self, scan: Any, number: int, table: Path | str, *, case: str, rater: str, session: str, projected: bool = False
    ) -> dict[str, float]:
        """Add the pinned lengths, which it gives, and the automatic ones to a table for `neuroct agreement`."""
        self._require(scan)
        sac, values = self._sac(scan, number), values_of(self.case(scan).get("record"), number)
        lengths = {key: values[key].projected_mm if projected else values[key].row.value for key in sac.pinned}
        pinned = {key: length for key, length in lengths.items() if length is not None}
        if pinned != lengths:
            raise InputError("A caliper was pinned without a view, so it has no projected length. Pin it again.")
        automatic = {key: length for key in CALIPER_KEYS if (length := sac.automatic.get(key)) is not None}
        append_ratings(Path(table), case=case, rater=rater, session=session, pinned=pinned, automatic=automatic)
        return pinned
