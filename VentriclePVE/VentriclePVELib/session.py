"""What is kept in memory between steps, so that alpha and the overlays are immediate. The scene holds only outcomes."""

from typing import Any

from neuroct.errors import InputError
from neuroct.scene.cache import NodeCache
from neuroct.scene.case import Case
from neuroct.scene.scans import SceneScan, read_scan_node
from neuroct.ventricles import VentricleParameters
from VentriclePVELib import runs, status, stored
from VentriclePVELib.points import placed_points, same_point_lists
from VentriclePVELib.stored import Run


class Session:
    def __init__(self) -> None:
        self._scans = NodeCache(read_scan_node)
        self._run: Run | None = None

    def scan(self, node: Any) -> SceneScan:
        return self._scans.read(node)

    def keep(self, run: Run) -> Run:
        self._run = run
        return run

    def last_run(self, case: Case) -> Run | None:
        """None if the scene's result came from elsewhere: from a saved scene, or from another logic object."""
        run = self._run
        if not (run and stored.has_result(case) and run.name == case.get("run")):
            return None
        return run if run.scan is self.scan(case.scan_node) else None

    def adjustable_run(self, case: Case) -> Run | None:
        """The last run, if other parameters are all that a new one could differ in."""
        run = self.last_run(case)
        return run if run and not run.edited and same_point_lists(run.points, placed_points(case)) else None

    def measuring(self, case: Case, parameters: VentricleParameters) -> runs.Computation:
        if run := self.adjustable_run(case):
            return runs.adjusting(run, parameters)
        return runs.segmenting(case, self.scan(case.scan_node), parameters)

    def restoring(self, case: Case, *, despite_edits: bool = False) -> runs.Computation:
        """The run behind the stored result, which after a scene was loaded has to be repeated."""
        if run := self.last_run(case):
            return lambda _progress: run
        scan = self.scan(case.scan_node)
        outdated = status.outdated(case, scan)
        if outdated in (None, status.INPUTS_CHANGED) or (despite_edits and outdated == status.SEGMENTS_CHANGED):
            return runs.restoring(case, scan)
        raise InputError(outdated)
