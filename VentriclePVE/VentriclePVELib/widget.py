"""The panel. It draws itself from the scene, and leaves all work to the logic."""

from slicer.i18n import tr as _

from neuroct.panel.base import CasePanel
from neuroct.panel.export import Export
from neuroct.panel.history import History
from neuroct.panel.section import PanelState
from neuroct.scene.segmentations import is_ours
from VentriclePVELib.logic import VentriclePVELogic
from VentriclePVELib.sections.corrections import Corrections
from VentriclePVELib.sections.follow_up import FollowUp
from VentriclePVELib.sections.inspection import Inspection
from VentriclePVELib.sections.measuring import Measuring
from VentriclePVELib.sections.parameters import Parameters
from VentriclePVELib.sections.results import Results
from VentriclePVELib.sections.state import State, read_state


class VentriclePVEWidget(CasePanel[VentriclePVELogic, State]):
    logic_class = VentriclePVELogic

    def build(self) -> None:
        self.measuring: Measuring = self.add(Measuring)
        self.inspection, self.history = self.add(Inspection), self.add(History)
        self.results, self.corrections, self.parameters = map(self.add, (Results, Corrections, Parameters))
        self.comparison = self.add(FollowUp)
        self.export = self.add(Export, "ventricles", self.comparison.comparing)

    def read_state(self, common: PanelState) -> State:
        return read_state(common)

    def update_result(self, state: State) -> None:
        if not self.observers.held:
            self.measuring.follow()

    def default_hint(self, state: State) -> str:
        if not state.record:
            return state.no_scan or _("Press Apply to measure the ventricles. It needs no click.")
        advice = _("Scroll through the outline before you rely on it. Click a row to see it; calipers can be dragged.")
        all_ours = all(map(is_ours, state.case.find("segmentation").GetSegmentation().GetSegmentIDs()))
        return " ".join(
            [state.no_inputs or advice, *([] if all_ours else [_("Segments that you added are not counted.")])]
        )
