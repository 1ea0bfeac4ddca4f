"""The user's corrections of a sac: its neck, its calipers and its coils."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from AneurysmSegmentationLib import display, markups, scene_writer, training
from AneurysmSegmentationLib.corrections import Measurement
from AneurysmSegmentationLib.logic.measuring import Measuring
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, NeckTool, Sac, read_sacs
from neuroct.aneurysm import Tissue
from neuroct.aneurysm.sac import Coil, View
from neuroct.errors import InputError
from neuroct.results.record import Record
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.markups import write_points
from neuroct.scene.task import Task

_WORK = ("neck", "pinned", "views", "coils", "location")


class Correcting(Measuring):
    def select(self, scan: Any, number: int, neck_tool: str | None = None) -> Task[Any]:
        """Show this aneurysm's markups. With "neck_curve" or "neck_plane", give that markup, ready to be moved."""
        case, sac, tool = self.case(scan), self._sac(scan, number), NeckTool(neck_tool) if neck_tool else None

        def show() -> Any:
            display.select(case, sac, tool)
            return case.find(sac.role(tool)) if tool else None

        def add_plane(_shown: Measurement, _sacs: list[Sac]) -> None:
            show()  # first: a plane that is not the tool is removed
            markups.add_plane(case, sac)

        return self._changing(scan, add_plane).then(show) if tool is NeckTool.PLANE else Task.at_once(show)

    def follow_markups(self, scan: Any, view: View | None = None, *, held: Any = None) -> Task[Record]:
        """Take moved calipers, neck curves and neck planes as corrections. `view` is stored with the calipers.

        `held` is a markup that is still being dragged: it is not yet pulled onto the wall.
        """
        return self._changing(scan, lambda _shown, _sacs: None, view, held)

    def pin(self, scan: Any, number: int, key: str, ends_ras: ArrayLike, view: View | None = None) -> Task[Record]:
        """Put the caliper "neck_mm", "width_mm" or "depth_mm" between the points of the wall nearest to these two."""
        if key not in CALIPER_KEYS or np.shape(ends_ras) != (2, 3):
            raise InputError(f"Give one of {', '.join(CALIPER_KEYS)}, and its two ends as RAS points.")

        def pin(shown: Measurement, sacs: list[Sac]) -> None:
            sac = sacs[self._index(scan, number)]
            sac.pin(key, [shown.on_wall(number - 1, key, end) for end in ras_to_lps(ends_ras)], view)

        return self._changing(scan, pin)

    def reset(self, scan: Any, number: int, *, calipers: bool = True, neck: bool = True) -> Task[Record]:
        """Back to the automatic calipers, the automatic neck, or both."""

        def reset(_shown: Measurement, sacs: list[Sac]) -> None:
            sac = sacs[self._index(scan, number)]
            if calipers:
                sac.pinned, sac.views = {}, {}
            if neck:
                sac.neck = {}

        return self._changing(scan, reset)

    def set_coils(self, scan: Any, number: int, coils: Sequence[Coil]) -> Task[Record]:
        """The aneurysm's values then include "packing_density"."""

        def set_coils(_shown: Measurement, sacs: list[Sac]) -> None:
            sacs[self._index(scan, number)].coils = [[coil.wire_diameter_mm, coil.length_mm] for coil in coils]

        return self._changing(scan, set_coils)

    def corrections(self, scan: Any) -> Record:
        case = self.case(scan)
        sacs = {
            repr(sac.click): {name: getattr(sac, name) for name in _WORK} for sac in read_sacs(case) if sac.holds_work
        }
        return {"sacs": sacs, "points": [points.tolist() for points in training.placed_points(case).values()]}

    def set_corrections(self, scan: Any, corrections: Record) -> Task[Any]:
        def set_sacs(_shown: Measurement, sacs: list[Sac]) -> None:
            for sac in sacs:
                work = corrections["sacs"].get(repr(sac.click), vars(Sac(sac.serial, sac.click)))
                vars(sac).update({name: work[name] for name in _WORK})

        def set_points() -> None:
            for tissue, points in zip(Tissue, corrections["points"], strict=True):
                if points or self.case(scan).find(training.role_of(tissue)):
                    write_points(training.point_list(self.case(scan), tissue), np.reshape(points, (-1, 3)))

        return self._changing(scan, set_sacs).then(set_points)

    def _changing(
        self, scan: Any, change: Callable[[Measurement, list[Sac]], None], view: View | None = None, held: Any = None
    ) -> Task[Record]:
        """Take in the markups that have been moved, make the change, and bring all values up to date."""
        case, source = self.case(scan), self.source(scan)

        def correct(shown: Measurement) -> Measurement:
            before, sacs = read_sacs(case), read_sacs(case)
            try:
                shown.adopt_moved_markups(case, sacs, view)
                change(shown, sacs)
                corrected = shown.corrected(before, sacs)
            except InputError:
                if held is None:  # a neck or a caliper that misses the sac springs back
                    scene_writer.write_corrections(case, source, shown, before, repaint=False)
                raise
            if held is not None:
                scene_writer.write_preview(case, source, corrected, sacs, held)
                return shown
            pairs = zip(shown.result.aneurysms, corrected.result.aneurysms, strict=True)
            repaint = any(old.sac is not new.sac for old, new in pairs)
            scene_writer.write_corrections(case, source, corrected, sacs, repaint=repaint)
            return corrected

        return self._correcting(case, correct)
