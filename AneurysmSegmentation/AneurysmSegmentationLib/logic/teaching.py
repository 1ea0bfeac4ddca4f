"""The classifier's training points and sets, and the probabilities that it gives."""

from functools import partial
from pathlib import Path
from typing import Any

from AneurysmSegmentationLib import maps, training
from AneurysmSegmentationLib.logic.measuring import Measuring
from neuroct.aneurysm import Tissue, TrainingSet
from neuroct.errors import InputError
from neuroct.scene import edits
from neuroct.scene.logic import Status
from neuroct.scene.task import Task


class Teaching(Measuring):
    def points(self, scan: Any, tissue: Tissue) -> Any:
        """The list of training points for that tissue."""
        return training.point_list(self.case(scan), tissue)

    def set_bundled_training(self, scan: Any, wanted: bool) -> None:
        """Without the bundled set, the classifier learns from the loaded set and this scan's points alone."""
        self.case(scan).set("use_bundled", wanted)

    def load_training_set(self, scan: Any, path: Path | str | None) -> None:
        """Learn from a JSON or CSV set too. None puts it away."""
        training.load(self.case(scan), Path(path) if path else None)

    def save_training_set(self, scan: Any, path: Path | str) -> Task[TrainingSet]:
        """Add this scan's points, and the loaded set, to a JSON or CSV set. It is made if there is none."""
        case, source = self.case(scan), self.source(scan)
        points, loaded = training.placed_points(case), training.loaded_set(case)
        if source.is_lumen or not any(map(len, points.values())):
            raise InputError("There are no training points in this scan. Place some first.")
        return Task(lambda _progress: training.add_to_file(Path(path), source.scan, points, loaded))

    def tissue_maps(self, scan: Any) -> Task[dict[str, Any]]:
        """Gives the volume nodes of the three probabilities and the MAP labels, which later runs keep up to date."""
        self._require(scan, Status.MARKUPS_MOVED)
        case = self.case(scan)
        write = partial(maps.write_maps, case)
        if (cached := self._cached(case)) and cached.result.regions:
            return Task.at_once(partial(write, cached.result))
        return Task(self._workflow(case, from_segments=edits.has_edits(case)), write)  # a saved scene has no maps
