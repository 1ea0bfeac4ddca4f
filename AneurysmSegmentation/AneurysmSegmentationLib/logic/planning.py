"""Where each aneurysm lies, and the arteries at its neck."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from AneurysmSegmentationLib import compute, scene_writer
from AneurysmSegmentationLib.corrections import Measurement
from AneurysmSegmentationLib.logic.correcting import Correcting
from AneurysmSegmentationLib.logic.measuring import RESTORED
from AneurysmSegmentationLib.sacs import Sac, read_sacs, write_sacs
from neuroct.aneurysm.planning import ParentArtery, Planner
from neuroct.errors import InputError
from neuroct.progress import Progress, part_of
from neuroct.results.record import Record
from neuroct.scene.task import Outcome, Task
from neuroct.scene.volumes import write_volume
from neuroct.volume import Volume

AROUND_SAC = "around_sac"


class Planning(Correcting):
    def forget(self) -> None:
        super().forget()
        self._has_named: Planner | None = None

    def locate(self, scan: Any) -> Task[Record]:
        """Name the arteries, and give each aneurysm of the record its "location". An export does so by itself."""
        case = self.case(scan)

        def write(locations: list[str]) -> Record:
            self._has_named = shown.planner if (shown := self._cached(case)) else None
            scene_writer.write_locations(case, locations)
            self.update_table(scan)
            return self.record(scan) or {}

        def ask(shown: Measurement) -> list[str]:
            return list(map(shown.planner.location, shown.result.aneurysms))

        cached = self._cached(case)  # naming takes long, but is done only once for each lumen
        is_named = cached is not None and cached.planner is self._has_named
        return replace(self._asking(scan, "Naming the arteries", ask, write), quick=is_named)

    def set_location(self, scan: Any, number: int, location: str | None) -> Task[Record]:
        """None goes back to the automatic one."""

        def set_location(_shown: Measurement, sacs: list[Sac]) -> None:
            sacs[self._index(scan, number)].location = location

        return self._changing(scan, set_location)

    def plan(self, scan: Any, number: int) -> Task[ParentArtery | None]:
        """The arteries at the aneurysm's neck, or None if no centerline passes it."""
        index = self._index(scan, number)

        def plan(shown: Measurement) -> ParentArtery | None:
            return shown.planner.plan(shown.result.aneurysms[index]).parent

        return self._asking(scan, "Measuring the parent artery", plan, lambda parent: parent)

    def remove_bone(self, scan: Any, number: int) -> Task[Any]:
        """A volume node with the arteries around that aneurysm and no bone, for a MIP."""
        case, source, index = self.case(scan), self.source(scan), self._index(scan, number)

        def ask(shown: Measurement) -> Volume:
            return compute.arteries_around(source, shown.result, shown.result.aneurysms[index])

        def write(arteries: Volume) -> Any:
            write_volume(case.ensure(AROUND_SAC, "vtkMRMLScalarVolumeNode", "Aneurysm without bone"), arteries)
            return case.find(AROUND_SAC)

        return replace(self._asking(scan, "Removing the bone", ask, write), quick=self._cached(case) is not None)

    def set_handles(self, scan: Any, number: int, points_lps: list[list[float]], *, distal: int = 0) -> None:
        """Two points, or none for their first places, on the centerline into that distal artery (from 0)."""
        sacs = read_sacs(self.case(scan))
        sac = sacs[self._index(scan, number)]
        sac.handles, sac.distal = points_lps, distal
        write_sacs(self.case(scan), sacs)

    def _asking(
        self, scan: Any, stage: str, ask: Callable[[Measurement], Any], take: Callable[[Any], Outcome]
    ) -> Task[Outcome]:
        """`ask` works on the stored result, off the main thread. `take` is given its answer, if that still holds."""
        self._require(scan)
        case = self.case(scan)
        restoring, revision = self._stored_result(case), case.get("revision")

        def run(progress: Progress) -> tuple[Measurement, Any]:
            shown = restoring.compute(part_of(progress, 0, RESTORED))
            progress(stage, RESTORED)
            return shown, ask(shown)

        def commit(outcome: tuple[Measurement, Any]) -> Outcome:
            if case.get("revision") != revision:
                raise InputError("The aneurysms were measured again meanwhile.")
            restoring.commit(outcome[0])
            return take(outcome[1])

        return Task(run, commit)
