"""The module's scripting interface. docs/slicer-scripting.md has examples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from AneurysmSegmentationLib import display, maps, markups, moves, outputs, stored, training
from AneurysmSegmentationLib.clicks import click_list, remove_click
from AneurysmSegmentationLib.request import Request, move_points_with_scan
from AneurysmSegmentationLib.runs import Run
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, PLANE, Sac, read_sacs
from AneurysmSegmentationLib.session import Session
from AneurysmSegmentationLib.stored import SCAN_CHANGED
from neuroct.aneurysm import AneurysmParameters, Tissue, TrainingSet
from neuroct.aneurysm.sac import Coil, View
from neuroct.errors import InputError
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.logic import CaseLogic
from neuroct.scene.task import Task
from neuroct.studies.ratings import append_ratings

_WOULD_DISCARD = "Measuring now would discard edits or corrections that were made by hand."


class AneurysmSegmentationLogic(CaseLogic):
    """`scan` is a scan, or a lumen from elsewhere as a label map, segmentation or model.

    Aneurysms are numbered from 1, in the order of the clicks.
    """

    module = "AneurysmSegmentation"

    def forget(self) -> None:
        self.session = Session()

    # What to measure

    def clicks(self, scan: Any) -> Any:
        """The point list with one point in each aneurysm."""
        return click_list(self.case(scan))

    def remove_aneurysm(self, scan: Any, number: int) -> None:
        """Its click goes now, and its results with the next `measure`."""
        remove_click(self.case(scan), self._sac(scan, number).click)

    def points(self, scan: Any, tissue: Tissue) -> Any:
        """The list of training points for that tissue."""
        return training.point_list(self.case(scan), tissue)

    def parameters(self, scan: Any) -> AneurysmParameters:
        return self.case(scan).parameters(AneurysmParameters())

    def set_parameters(self, scan: Any, parameters: AneurysmParameters) -> None:
        self.case(scan).set_parameters(parameters)

    def set_region(self, scan: Any, roi: Any) -> None:
        """Work only within a markups ROI, or in the whole scan if it is None."""
        self.case(scan).assign("region", roi)

    def set_all_vessels(self, scan: Any, wanted: bool) -> None:
        self.case(scan).set("all_vessels", wanted)

    def set_bundled_training(self, scan: Any, wanted: bool) -> None:
        """Without the bundled set, the classifier learns from the loaded set and this scan's points alone."""
        self.case(scan).set("use_bundled", wanted)

    def load_training_set(self, scan: Any, path: Path | str | None) -> None:
        """Learn from a JSON or CSV set too. None puts it away."""
        training.load(self.case(scan), Path(path) if path else None)

    def save_training_set(self, scan: Any, path: Path | str) -> Task[TrainingSet]:
        """Add this scan's points, and the loaded set, to a JSON or CSV set. It is made if there is none."""
        case = self.case(scan)
        source = self.session.source(case)
        points, loaded = training.placed_points(case), training.loaded_set(case)
        if source.is_lumen or not any(map(len, points.values())):
            raise InputError("There are no training points in this scan. Place some first.")
        return Task(lambda _progress: training.add_to_file(Path(path), source.scan, points, loaded))

    # Results

    def measure(self, scan: Any, *, discard_edits: bool = False) -> Task[Record | None]:
        """Segment and measure. With no click and without all vessels, the result is removed.

        Segments that were edited are measured as they are, and moved necks and pinned calipers stay.
        `discard_edits` segments anew; it is also needed to give up corrections when the scan has been moved.
        """
        case = self.case(scan)
        if not discard_edits and self.would_discard_edits(scan):
            raise InputError(_WOULD_DISCARD)
        if Request.of(case).is_empty:
            return Task.at_once(lambda: stored.clear(case))
        edited = edits.has_edits(case) and not discard_edits
        moved = self.outdated(scan) == SCAN_CHANGED
        if moved:
            move_points_with_scan(case)
        return self.session.measuring(case, edited=edited, keep_corrections=not moved).then(lambda: self.record(scan))

    def outdated(self, scan: Any) -> str | None:
        return self.session.outdated(self.case(scan))

    def would_discard_edits(self, scan: Any) -> bool:
        """Whether `measure` needs `discard_edits`."""
        case = self.case(scan)
        if Request.of(case).is_empty:
            return edits.has_edits(case)
        corrections = edits.has_edits(case) or any(sac.holds_work for sac in read_sacs(case))
        return corrections and self.outdated(scan) == SCAN_CHANGED

    def is_lumen(self, scan: Any) -> bool:
        """Whether the node is a lumen from elsewhere, which is measured without being segmented."""
        return self.session.source(self.case(scan)).is_lumen

    def is_loaded(self, scan: Any) -> bool:
        return self.session.is_loaded(self.case(scan))

    def node(self, scan: Any, number: int, part: str) -> Any:
        """An aneurysm's model "sac", its line "neck_mm", "width_mm" or "depth_mm", or its "neck_curve"; or None."""
        return self.case(scan).find(self._sac(scan, number).role(part))

    def select(self, scan: Any, number: int, neck_tool: str | None = None) -> Task[Any]:
        """Show this aneurysm's markups. With "neck_curve" or "neck_plane", give that markup, ready to be moved."""
        case, sac = self.case(scan), self._sac(scan, number)

        def show() -> Any:
            display.select(case, sac, neck_tool)
            return case.find(sac.role(neck_tool)) if neck_tool else None

        def add_plane(_run: Run, _sacs: list[Sac]) -> None:
            display.select(case, sac, PLANE)  # first: a plane that is not the tool is removed
            markups.add_plane(case, sac)

        return self.session.correcting(case, add_plane).then(show) if neck_tool == PLANE else Task.at_once(show)

    def tissue_maps(self, scan: Any) -> Task[dict[str, Any]]:
        """Gives the volume nodes of the three probabilities and the MAP labels, which later runs keep up to date."""
        case = self.case(scan)

        def write(run: Run) -> dict[str, Any]:
            self.session.keep(case, run)
            return maps.write_maps(case, run.result)

        return Task(self.session.restoring(case), write)

    def export(self, scan: Any, folder: Path | str) -> Task[Record]:
        self._require_current(scan)
        return outputs.exporting(self.case(scan), self.session.restoring(self.case(scan)), folder)

    def append_ratings(
        self, scan: Any, number: int, table: Path | str, *, case: str, rater: str, session: str, projected: bool = False
    ) -> dict[str, float]:
        """Add the pinned lengths, which it gives, and the automatic ones to a table for `neuroct agreement`."""
        self._require_current(scan)
        sac = self._sac(scan, number)
        pinned = outputs.pinned_lengths(self.case(scan), number - 1, sac, projected=projected)
        automatic = outputs.automatic_lengths(sac)
        append_ratings(Path(table), case=case, rater=rater, session=session, pinned=pinned, automatic=automatic)
        return pinned

    # Corrections

    def follow_markups(self, scan: Any, view: View | None = None, *, held: Any = None) -> Task[Record]:
        """Take moved calipers, neck curves and neck planes as corrections. `view` is stored with the calipers.

        `held` is a markup that is still being dragged: it is not yet pulled onto the wall.
        """
        return self.session.correcting(self.case(scan), lambda _run, _sacs: None, view, held)

    def pin(self, scan: Any, number: int, key: str, ends_ras: ArrayLike, view: View | None = None) -> Task[Record]:
        """Put the caliper "neck_mm", "width_mm" or "depth_mm" between the points of the wall nearest to these two."""
        if key not in CALIPER_KEYS or np.shape(ends_ras) != (2, 3):
            raise InputError(f"Give one of {', '.join(CALIPER_KEYS)}, and its two ends as RAS points.")

        def pin(run: Run, sacs: list[Sac]) -> None:
            sac = _numbered(sacs, number)
            ends = [moves.stuck_to_surface(run, number - 1, sac, key, end) for end in ras_to_lps(ends_ras)]
            sac.pin(key, ends, view)

        return self.session.correcting(self.case(scan), pin)

    def reset(self, scan: Any, number: int, *, calipers: bool = True, neck: bool = True) -> Task[Record]:
        """Back to the automatic calipers, the automatic neck, or both."""

        def reset(_run: Run, sacs: list[Sac]) -> None:
            sac = _numbered(sacs, number)
            if calipers:
                sac.pinned, sac.views = {}, {}
            if neck:
                sac.neck = {}

        return self.session.correcting(self.case(scan), reset)

    def set_coils(self, scan: Any, number: int, coils: Sequence[Coil]) -> Task[Record]:
        """The aneurysm's values then include "packing_density"."""

        def set_coils(_run: Run, sacs: list[Sac]) -> None:
            _numbered(sacs, number).coils = [[coil.wire_diameter_mm, coil.length_mm] for coil in coils]

        return self.session.correcting(self.case(scan), set_coils)

    def _stored_record(self, case: Case) -> Record | None:
        return case.get("record") if stored.has_result(case) else None

    def _sac(self, scan: Any, number: int) -> Sac:
        return _numbered(read_sacs(self.case(scan)), number)


def _numbered(sacs: list[Sac], number: int) -> Sac:
    if not 1 <= number <= len(sacs):
        raise InputError(f"There is no aneurysm {number}: {len(sacs)} have been measured in this scan.")
    return sacs[number - 1]
