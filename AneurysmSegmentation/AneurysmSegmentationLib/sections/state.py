"""What one refresh of the panel reads from the scene."""

from dataclasses import dataclass, field
from functools import cached_property

from slicer.i18n import tr as _

from AneurysmSegmentationLib import display
from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.sacs import Sac, read_sacs
from AneurysmSegmentationLib.stored import NOT_MEASURED, SCAN_CHANGED
from AneurysmSegmentationLib.values import Value, values_of
from neuroct.errors import InputError
from neuroct.results.record import Record
from neuroct.scene import edits
from neuroct.scene.case import Case


@dataclass(frozen=True)
class State:
    """`number` is the selected aneurysm's, or 0. The three obstacles say why a control is disabled, or are None.

    no_result: there is no result that is up to date.
    no_aneurysm: the same, or it has no aneurysm.
    no_method: training, region and parameters would change nothing.
    """

    no_result: str | None
    no_aneurysm: str | None
    no_method: str | None
    is_lumen: bool = False
    record: Record | None = None
    outdated: str | None = NOT_MEASURED
    sacs: list[Sac] = field(default_factory=list)
    number: int = 0
    unreadable: str | None = None

    @property
    def is_other_scan(self) -> bool:
        """The scan was moved or changed. Only the user can say that the clicks still mean the same."""
        return self.outdated == SCAN_CHANGED and not self.is_lumen

    @property
    def sac(self) -> Sac:
        """The selected aneurysm, where there is one."""
        return self.sacs[self.number - 1]

    @property
    def entry(self) -> Record:
        """Its part of the record, or nothing."""
        return self.record["aneurysms"][self.number - 1] if self.record and self.number else {}

    @cached_property
    def values(self) -> dict[str, Value]:
        return values_of(self.record, self.number - 1, self.sac) if self.record and self.number else {}


def read_state(logic: AneurysmSegmentationLogic, case: Case | None, obstacle: str | None) -> State:
    if case is None:
        return State(obstacle, obstacle, obstacle)
    try:
        is_lumen = logic.is_lumen(case.scan_node)
    except InputError as error:  # it is empty, as a volume is while it loads
        return State(str(error), str(error), str(error), unreadable=str(error))
    outdated, no_method = logic.outdated(case.scan_node), None
    if is_lumen:
        no_method = _("These vessels are already segmented. This applies to a scan.")
    elif case.get("segmentation_edited") or (outdated and edits.has_edits(case)):
        no_method = _("This would replace your edited segments. Press Discard edits first.")
    no_result = obstacle or (_(outdated) if outdated else None)
    if outdated == NOT_MEASURED:
        return State(no_result, no_result, no_method, is_lumen)
    number = display.selected(case)
    no_aneurysm = no_result or (None if number else _(NOT_MEASURED))
    return State(no_result, no_aneurysm, no_method, is_lumen, case.get("record"), outdated, read_sacs(case), number)
