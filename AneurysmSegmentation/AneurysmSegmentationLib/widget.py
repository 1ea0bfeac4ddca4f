"""The panel. It draws itself from the scene, and leaves all work to the logic."""

from functools import partial

import slicer
from slicer.i18n import tr as _

from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.sections.agreement import Agreement
from AneurysmSegmentationLib.sections.classifier import Classifier
from AneurysmSegmentationLib.sections.coils import Coils
from AneurysmSegmentationLib.sections.corrections import Corrections
from AneurysmSegmentationLib.sections.cutaway import Cutaway
from AneurysmSegmentationLib.sections.finding import Finding
from AneurysmSegmentationLib.sections.follow_up import FollowUp
from AneurysmSegmentationLib.sections.location import Location
from AneurysmSegmentationLib.sections.measuring import Measuring
from AneurysmSegmentationLib.sections.method import Method
from AneurysmSegmentationLib.sections.planning import Planning
from AneurysmSegmentationLib.sections.rendering import Rendering
from AneurysmSegmentationLib.sections.results import Results
from AneurysmSegmentationLib.sections.state import State, read_state
from AneurysmSegmentationLib.sections.views import Views, view_named
from neuroct.panel.base import CasePanel
from neuroct.panel.export import Export
from neuroct.panel.history import History
from neuroct.panel.section import PanelState
from neuroct.scene.logic import Status


class AneurysmSegmentationWidget(CasePanel[AneurysmSegmentationLogic, State]):
    logic_class = AneurysmSegmentationLogic

    def build(self) -> None:
        self.measuring: Measuring = self.add(Measuring)
        self.results: Results = self.add(Results)
        self.corrections, self.history = self.add(Corrections), self.add(History)
        self.classifier, self.rendering, self.views = map(self.add, (Classifier, Rendering, Views))
        self.location, self.planning, self.finding = map(self.add, (Location, Planning, Finding))
        self.method, self.coils, self.follow_up, self.agreement = map(self.add, (Method, Coils, FollowUp, Agreement))
        self.cutaway: Cutaway = self.add(Cutaway)
        self.export = self.add(Export, "aneurysms", self.follow_up.comparing)
        self.ui.steps.connect("currentChanged(int)", self.request_refresh)
        scene = slicer.mrmlScene
        self.addObserver(
            scene, scene.EndCloseEvent, lambda *_arguments: self.ui.steps.setCurrentWidget(self.ui.measureTab)
        )

    def exit(self) -> None:
        super().exit()
        self.planning.put_away()
        self.cutaway.forget()

    def cleanup(self) -> None:
        self.planning.callouts.show(())
        self.cutaway.forget()
        super().cleanup()

    def read_state(self, common: PanelState) -> State:
        return read_state(self.logic, common, blinded=self.ui.blindCheckBox.checked)

    def update_result(self, state: State) -> None:
        if state.status is Status.MARKUPS_MOVED:
            view, held = view_named(self.observers.last_view), self.observers.held
            self.actions.act(partial(self.actions.start, self.logic.follow_markups(state.scan, view, held=held)))
        elif not self.observers.held and self.measuring.needs_no_question():
            self.actions.act(self.measuring.measure)

    def default_hint(self, state: State) -> str:
        if not state.chosen:
            return _("Load a CT angiogram. There is a phantom to try in Sample Data, under NeuroCT.")
        if state.entry and state.entry["volume_mm3"] is None:
            return _("No sac was found here. If there is one, set its neck with the plane.")
        if state.sacs and state.blinded:
            return _("The automatic values are hidden. Pin your own under Measure, and add them under Research.")
        if state.sacs:
            return _("Check the outline and the neck before you rely on the values. Caliper ends can be dragged.")
        return _("Press Click an aneurysm and click one in the slices or in 3D, or let Find aneurysms search.")
