"""What both modules' logic classes offer, to scripts and to the panel parts that they share."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from neuroct.errors import InputError
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.task import Task


class CaseLogic(ABC):
    """Every method takes the node that is measured, and each such node keeps its own inputs and results.

    A method that may take long returns a `Task`, which does nothing until it is run: `logic.measure(scan).run()`.
    What cannot be done raises `InputError`.
    """

    module: ClassVar[str]

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.forget()

    def case(self, scan: Any) -> Case:
        """Its `find` gives the result's nodes by their role, such as "segmentation" or "table"."""
        if scan.GetScene() is not self.scene:
            raise InputError(f"'{scan.GetName()}' is not in the scene.")
        return Case.of(self.module, scan)

    def record(self, scan: Any) -> Record | None:
        """The values as in `result.json`, or None before the first run. A warning says if they are out of date."""
        record = self._stored_record(self.case(scan))
        if record and (outdated := self.outdated(scan)):
            record["warnings"].insert(0, outdated)
        return record

    @abstractmethod
    def outdated(self, scan: Any) -> str | None:
        """Why the values do not describe what is in the scene, if they do not."""

    @abstractmethod
    def is_loaded(self, scan: Any) -> bool:
        """Whether the last run is in memory. After a scene is loaded, the first step that needs it repeats it."""

    @abstractmethod
    def export(self, scan: Any, folder: Path | str) -> Task[Record]:
        """Write the files that the command line writes, with the corrections, and give `result.json`'s content."""

    @abstractmethod
    def forget(self) -> None:
        """Free the memory of the last run. The scene keeps the results."""

    @abstractmethod
    def _stored_record(self, case: Case) -> Record | None: ...

    def _require_current(self, scan: Any) -> None:
        if outdated := self.outdated(scan):
            raise InputError(outdated)
