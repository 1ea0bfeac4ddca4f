"""The module's scripting interface. docs/slicer-scripting.md has examples."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.logic import CaseLogic
from neuroct.scene.segmentations import snapshot_segments
from neuroct.scene.surfaces import show_in_3d
from neuroct.scene.task import Task
from neuroct.ventricles import AlphaEstimate, Stage, VentricleParameters, estimate_alpha
from VentriclePVELib import calipers, overlays, runs, status, stored
from VentriclePVELib.histogram import write_histogram
from VentriclePVELib.points import PointKind, point_list
from VentriclePVELib.session import Session
from VentriclePVELib.stored import Run

_WOULD_DISCARD = "The segments were edited by hand, and segmenting again would discard those edits."


class VentriclePVELogic(CaseLogic):
    """`scan` is the volume node of a head CT without contrast."""

    module = "VentriclePVE"

    def forget(self) -> None:
        self.session = Session()

    def parameters(self, scan: Any) -> VentricleParameters:
        return self.case(scan).parameters(VentricleParameters())

    def points(self, scan: Any, kind: PointKind) -> Any:
        """The point list that the next `measure` heeds."""
        return point_list(self.case(scan), kind)

    def measure(
        self,
        scan: Any,
        parameters: VentricleParameters | None = None,
        *,
        discard_edits: bool = False,
        in_3d: bool = True,
    ) -> Task[Record]:
        """Segment and measure. It is fast when only the parameters differ from the last time.

        Calipers that were dragged stay, unless the scan has changed. Edited segments are replaced only with
        `discard_edits`. `in_3d=False` saves the time of building surfaces.
        """
        case, before = self.case(scan), self.parameters(scan)
        wanted, same_scan = parameters or before, not status.scan_changed(case, self.session.scan(scan))

        def guard_edits() -> None:
            if not discard_edits and self.has_edits(scan):
                raise InputError(_WOULD_DISCARD)

        def commit(run: Run) -> Record:
            guard_edits()  # the user may have started editing meanwhile, or moved a slider
            if self.parameters(scan) == before:
                case.set_parameters(wanted)
            return self._store(case, run, keep_calipers=same_scan, in_3d=in_3d)

        guard_edits()
        return Task(self.session.measuring(case, wanted), commit)

    def measure_edits(self, scan: Any) -> Task[Record]:
        """Measure the four segments as they are now, after work in Segment Editor."""
        case = self.case(scan)
        restore, signature = self.session.restoring(case, despite_edits=True), edits.signature(case)

        def commit(run: Run) -> Record:
            if edits.signature(case) != signature:  # the user went on editing meanwhile, or deleted the segments
                raise InputError(self.outdated(scan) or status.SEGMENTS_CHANGED)
            return self._store(case, run, keep_calipers=True, in_3d=True)

        return Task(runs.remeasuring(case, restore), commit)

    def estimate_alpha(self, scan: Any, segmentation: Any, segment_ids: Sequence[str]) -> Task[AlphaEstimate]:
        """The alpha that a rater's outline implies. Nothing in the scene changes."""
        source, outline = self.session.scan(scan), snapshot_segments(segmentation, dict.fromkeys(segment_ids, 1))
        return Task(lambda progress: estimate_alpha(source.file.volume, outline.volume, progress=progress))

    def outdated(self, scan: Any) -> str | None:
        return status.outdated(self.case(scan), self.session.scan(scan))

    def has_edits(self, scan: Any) -> bool:
        """Whether `measure` would discard work of the user's."""
        return status.has_work_to_lose(self.case(scan), self.session.scan(scan))

    def is_loaded(self, scan: Any) -> bool:
        return self.session.last_run(self.case(scan)) is not None

    def reset_calipers(self, scan: Any) -> None:
        case = self.case(scan)
        calipers.write_calipers(case, calipers.automatic_indices(case), keep=())
        stored.write_values(case)

    def show_stage(self, scan: Any, stage: Stage) -> Task[Any]:
        """Gives a segmentation node with that stage's mask, which later runs keep up to date."""
        return self._from_run(
            scan, lambda case, run: overlays.write_stage(case, stage, run.result, run.scan.file.volume)
        )

    def show_csf_share(self, scan: Any) -> Task[Any]:
        """Gives a volume node with each voxel's share of CSF, which later runs keep up to date."""
        return self._from_run(scan, lambda case, run: overlays.write_share(case, run.result))

    def plot_slice(self, scan: Any, point_ras: ArrayLike) -> Task[Any]:
        """Gives a plot chart node with the histogram and fit of the scan's slice through the point."""
        return self._from_run(
            scan, lambda case, run: write_histogram(case, run.result.slice_fit(ras_to_lps(point_ras)))
        )

    def export(self, scan: Any, folder: Path | str) -> Task[Record]:
        self._require_current(scan)
        case = self.case(scan)
        return Task(runs.exporting(case, self.session.restoring(case), folder))

    def _stored_record(self, case: Case) -> Record | None:
        return stored.current_record(case) if stored.has_result(case) else None

    def _store(self, case: Case, run: Run, *, keep_calipers: bool, in_3d: bool) -> Record:
        stored.store_run(case, self.session.keep(run), keep_calipers=keep_calipers)
        if in_3d:
            show_in_3d(case.find("segmentation"))
        return stored.current_record(case)

    def _from_run(self, scan: Any, write: Callable[[Case, Run], Any]) -> Task[Any]:
        case = self.case(scan)
        return Task(self.session.restoring(case), lambda run: write(case, self.session.keep(run)))
