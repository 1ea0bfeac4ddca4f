"""What is kept in memory between steps, so that corrections are immediate. The scene holds only outcomes."""

from collections.abc import Callable
from functools import partial

from AneurysmSegmentationLib import moves, runs, segments, stored, training
from AneurysmSegmentationLib.request import Request
from AneurysmSegmentationLib.runs import Run
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, Sac, read_sacs
from AneurysmSegmentationLib.sources import Source, read_source
from AneurysmSegmentationLib.stored import MARKUPS_MOVED, NOT_MEASURED, SEGMENTS_CHANGED, Shown
from neuroct.aneurysm import FeatureCache
from neuroct.aneurysm.sac import View
from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.cache import NodeCache
from neuroct.scene.case import Case
from neuroct.scene.task import Task

_NOT_REPEATABLE = "Another release of NeuroCT measured this result. Measure again before you correct or export it."
_SAME_MM = 0.01


class Session:
    def __init__(self) -> None:
        self.features = FeatureCache()
        self._sources = NodeCache(read_source)
        self._shown: Shown | None = None

    def source(self, case: Case) -> Source:
        return self._sources.read(case.scan_node)

    def outdated(self, case: Case) -> str | None:
        if not stored.has_result(case):
            return NOT_MEASURED
        try:
            return stored.outdated(case, self.source(case))
        except InputError as error:  # such as a segmentation that has been emptied
            return str(error)

    def is_loaded(self, case: Case) -> bool:
        shown = self._shown
        return bool(shown and shown.run.source is self.source(case) and shown.stamp == case.get("stamp"))

    def measuring(self, case: Case, *, edited: bool, keep_corrections: bool) -> Task[None]:
        """`edited` takes the lumen from the segments, as the user has left them."""
        signature = edits.signature(case)
        repainted = edits.snapshot(case) if edited and edits.has_unmeasured_edits(case) else None

        def commit(run: Run) -> None:
            if edits.signature(case) != signature:  # the user went on editing meanwhile
                raise InputError(SEGMENTS_CHANGED)
            if repainted:
                segments.adopt_repainted_necks(case, repainted.volume)
            self._shown = stored.store_run(case, run, segmentation_edited=edited, keep_corrections=keep_corrections)

        return Task(self._computing(case, edited), commit)

    def correcting(
        self, case: Case, change: Callable[[Run, list[Sac]], object], view: View | None = None, held: object = None
    ) -> Task[Record]:
        """Take in the markups that have been moved, make the change, and bring all values up to date."""

        def commit(run: Run) -> Record:
            self._require_current(case)
            shown, sacs = self.keep(case, run), read_sacs(case)
            try:
                moves.adopt_moved(case, run, sacs, view)
            except InputError:
                if not held:  # a neck that misses the sac springs back
                    stored.store_corrections(case, shown, read_sacs(case))
                raise
            change(run, sacs)
            stored.store_corrections(case, shown, sacs, held)
            return case.get("record")

        return Task(self.restoring(case), commit)

    def restoring(self, case: Case) -> Callable[[Progress], Run]:
        """The run behind the stored result, which after a scene was loaded has to be repeated."""
        self._require_current(case)
        if (shown := self._shown) and self.is_loaded(case):
            return lambda _progress: shown.run
        compute, expected = self._computing(case, case.get("segmentation_edited")), case.get("uncorrected")

        def restore(progress: Progress) -> Run:
            run = compute(progress)
            for aneurysm, values in zip(run.result.aneurysms, expected, strict=True):
                if any(abs((aneurysm.values[key] or 0) - (values[key] or 0)) > _SAME_MM for key in CALIPER_KEYS):
                    raise InputError(_NOT_REPEATABLE)
            return run

        return restore

    def keep(self, case: Case, run: Run) -> Shown:
        if not self._shown or self._shown.run is not run:
            self._shown = Shown(run, case.get("stamp"))
        return self._shown

    def _computing(self, case: Case, edited: bool) -> Callable[[Progress], Run]:
        source, request = self.source(case), Request.of(case)
        if source.is_lumen:
            return partial(runs.measure_given, source, request)
        if edited:
            return partial(runs.measure_edited, source, request, edits.snapshot(case), case.get("scan_warnings"))
        last = self._shown.run if self._shown else None
        return partial(runs.segment, source, request, training.set_in_use(case), self.features, last)

    def _require_current(self, case: Case) -> None:
        if (outdated := self.outdated(case)) not in (None, MARKUPS_MOVED):
            raise InputError(outdated)
