"""The mechanism under both modules: compute off the scene, write to it, tell when that is out of date, and restore.

The scene is the result. What is cached here only saves reading it back, or computing again what it does not show.
"""

import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from neuroct.caution import Caution
from neuroct.errors import InputError
from neuroct.files.scans import ScanFile
from neuroct.progress import Progress
from neuroct.results.record import Record, plain, warning_fields, warnings_of
from neuroct.scene import edits
from neuroct.scene.cache import NodeCache
from neuroct.scene.case import FORMAT_VERSION, Case
from neuroct.scene.scans import is_unchanged
from neuroct.scene.tables import Table, write_table
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Visit


class Status(Enum):
    """How the stored values stand to what is in the scene. Of several changes, the first in this order is given."""

    NOT_MEASURED = auto()
    SCAN_CHANGED = auto()
    SEGMENTS_CHANGED = auto()
    INPUTS_CHANGED = auto()
    MARKUPS_MOVED = auto()
    CURRENT = auto()


class Readable(Protocol):
    @property
    def file(self) -> ScanFile | None:
        """The node as the command line would read it, or None for a model."""

    @property
    def signature(self) -> list[float]:
        """Changes when the node is moved or edited, and not when it is saved and loaded."""


Source = TypeVar("Source", bound=Readable)
Result = TypeVar("Result")
Outcome = TypeVar("Outcome")


class _Cached(NamedTuple):
    revision: str
    source: Any
    result: Any


def labelled(record: Record, label: str) -> Record:
    return record | {"case": label} if label else record


class CaseLogic(ABC, Generic[Source, Result]):
    """Every method takes the node that is measured, and each such node keeps its own inputs and results.

    A method that may take long returns a `Task`, which does nothing until it is run: `logic.measure(scan).run()`.
    What cannot be done raises `InputError`.
    """

    module: ClassVar[str]
    advice: ClassVar[Mapping[Status, str]]
    table_name: ClassVar[str]

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.forget()

    def forget(self) -> None:
        """Free the cache. The scene keeps the results."""
        self._sources = NodeCache(self._read_source)
        self._cache: _Cached | None = None

    def case(self, scan: Any) -> Case:
        """Its `find` gives the result's nodes by their role, such as "segmentation" or "table"."""
        if scan.GetScene() is not self.scene:
            raise InputError(f"'{scan.GetName()}' is not in the scene.")
        case = Case.of(self.module, scan)
        if case.get("format_version") < FORMAT_VERSION:
            self._migrate(case)
            case.set("format_version", FORMAT_VERSION)
        return case

    def source(self, scan: Any) -> Source:
        """What was read from the node. It is the same object until the node changes."""
        return self._sources.read(scan)

    def status(self, scan: Any) -> Status:
        case = self.case(scan)
        if not self._has_result(case):
            return Status.NOT_MEASURED
        try:
            if not is_unchanged(self.source(scan).signature, case.get("scan_signature")):
                return Status.SCAN_CHANGED
        except InputError:  # it has been emptied
            return Status.SCAN_CHANGED
        if edits.has_unmeasured_edits(case):
            return Status.SEGMENTS_CHANGED
        if self._inputs_changed(case):
            return Status.INPUTS_CHANGED
        return Status.MARKUPS_MOVED if self._markups_moved(case) else Status.CURRENT

    def outdated(self, scan: Any) -> str | None:
        """Why the values do not describe what is in the scene, if they do not."""
        return self.advice.get(self.status(scan))

    def record(self, scan: Any) -> Record | None:
        """The values as in `result.json`, or None before the first run. A warning says if they are out of date."""
        record = self.stored_record(self.case(scan))
        if record and (outdated := self.outdated(scan)):
            record |= warning_fields([Caution("out_of_date", outdated), *warnings_of(record)])
        return record

    def final_record(self, scan: Any) -> Record:
        """What an export hands on of a result that is up to date."""
        return self.record(scan) or {}

    def stored_record(self, case: Case) -> Record | None:
        """Whether up to date or not."""
        return case.get("record") if self._has_result(case) else None

    def fingerprint(self, scan: Any) -> tuple[Any, ...]:
        """Equal for as long as bringing the result up to date would have the same outcome."""
        case = self.case(scan)
        return self.source(scan), edits.signature(case), json.dumps(plain(self._inputs(case)))

    def update_table(self, scan: Any) -> None:
        """The table node, for the Tables module and for saving. It holds no number that is out of date."""
        case = self.case(scan)
        if record := self.stored_record(case):
            table = Table(("Out of date",), [(why,)]) if (why := self.outdated(scan)) else self._table(record)
            write_table(case.ensure("table", "vtkMRMLTableNode", self.table_name), table)

    @abstractmethod
    def export(self, scan: Any, folder: Path | str, *, label: str = "", with_report: bool = True) -> Task[Record]:
        """Write the files that the command line writes, with the corrections, and give `result.json`'s content.

        `label` names the case, on the report and in `result.json`. Only the report needs Jinja2 and matplotlib.
        """

    @abstractmethod
    def visit(self, scan: Any) -> Callable[[Progress], Visit]:
        """Reads the result and its anatomy, for a follow-up. The function that is returned touches no node."""

    @abstractmethod
    def corrections(self, scan: Any) -> Record:
        """All that the user has corrected, but for the segments."""

    @abstractmethod
    def set_corrections(self, scan: Any, corrections: Record) -> Task[Any]:
        """Go back to what `corrections` gave. Points take effect with the next `measure`."""

    def _require(self, scan: Any, *allowed: Status) -> None:
        if (status := self.status(scan)) not in (Status.CURRENT, *allowed):
            raise InputError(self.advice[status])

    def _measuring(
        self,
        case: Case,
        compute: Callable[[Progress], Result],
        write: Callable[[Result], Result],
        *,
        from_segments: bool,
        quick: bool = False,
    ) -> Task[Record]:
        """A run that replaces the stored result. `write` puts it into the scene, and gives it as it is shown there."""
        source, segments = self.source(case.scan_node), edits.signature(case)

        def commit(result: Result) -> Record:
            if edits.signature(case) != segments:  # the user went on editing meanwhile
                raise InputError(self.advice[Status.SEGMENTS_CHANGED])
            case.set("scan_signature", source.signature)
            case.set("segmentation_edited", from_segments)
            return self._stored(case, source, write(result))

        return Task(compute, commit, quick)

    def _correcting(self, case: Case, correct: Callable[[Result], Result]) -> Task[Record]:
        """`correct` changes the stored result, in the scene too, and gives it as it is then."""

        def commit(result: Result) -> Record:
            self._require(case.scan_node, Status.MARKUPS_MOVED)
            return self._stored(case, self.source(case.scan_node), correct(result))

        self._require(case.scan_node, Status.MARKUPS_MOVED)
        return self._with_result(case, commit)

    def _with_result(self, case: Case, step: Callable[[Result], Outcome]) -> Task[Outcome]:
        """A step that needs the stored result as the workflow gives it."""
        if (cached := self._cached(case)) is not None:
            return Task(lambda _progress: cached, step, quick=True)
        revision, source = case.get("revision"), self.source(case.scan_node)

        def commit(result: Result) -> Outcome:
            self._cache = _Cached(revision, source, result)
            return step(result)

        return Task(self._restoring(case), commit)

    def _stored_result(self, case: Case) -> Task[Result]:
        return self._with_result(case, lambda result: result)

    def _cached(self, case: Case) -> Result | None:
        """None if the stored result came from elsewhere: from a saved scene, or from another logic object."""
        cache = self._cache
        if cache and self._has_result(case) and cache.revision == case.get("revision"):
            return cache.result if cache.source is self.source(case.scan_node) else None
        return None

    def _stored(self, case: Case, source: Source, result: Result) -> Record:
        self._cache = _Cached(uuid.uuid4().hex, source, result)
        case.set("revision", self._cache.revision)
        self.update_table(case.scan_node)
        return self.record(case.scan_node) or {}

    def _has_result(self, case: Case) -> bool:
        """Deleting edited segments takes the result with it: nothing else can tell what was measured."""
        lost = case.get("segmentation_edited") and not case.find("segmentation")
        return case.has("record") and not lost

    @abstractmethod
    def _read_source(self, node: Any) -> Source: ...

    @abstractmethod
    def _inputs(self, case: Case) -> Any:
        """The points, parameters and markups as they are now, in any form that JSON can hold."""

    @abstractmethod
    def _inputs_changed(self, case: Case) -> bool: ...

    @abstractmethod
    def _markups_moved(self, case: Case) -> bool: ...

    @abstractmethod
    def _restoring(self, case: Case) -> Callable[[Progress], Result]:
        """Read the stored result from the scene. The function that is returned touches no node."""

    @abstractmethod
    def _table(self, record: Record) -> Table: ...

    @abstractmethod
    def _migrate(self, case: Case) -> None:
        """From format version 1."""
