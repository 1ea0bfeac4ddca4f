"""The scan itself in the 3D view: a volume rendering to click on, a MIP to compare with, or one to search in."""

import json
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any

import slicer
from slicer.i18n import tr as _
from vtkmodules.vtkCommonDataModel import vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction

from AneurysmSegmentationLib import display
from AneurysmSegmentationLib.logic.planning import AROUND_SAC
from AneurysmSegmentationLib.sample import ANGIOGRAM_WINDOW_HU
from AneurysmSegmentationLib.search import WITHOUT_BONE
from AneurysmSegmentationLib.sections import views
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from neuroct.aneurysm.lumen.normalisation import AIR_HU
from neuroct.aneurysm.quality import LEAST_ARTERIAL_HU
from neuroct.panel.controls import allow, unless
from neuroct.scene.case import Case
from neuroct.scene.logic import Status
from neuroct.scene.volumes import set_window

_MIP_OPACITY = 0.7  # so that the calipers show through
_MIP_LOOK = {
    "BackgroundColor": (0, 0, 0),
    "BackgroundColor2": (0, 0, 0),
    "UseDepthPeeling": 0,  # it renders a volume in layers, whose maxima do not add up to a MIP
}
_OWN_LOOK = "NeuroCT.LookBeforeMIP"
_WHITE_BY = 0.6  # of the range of the arteries without bone: about the value of their lumen
_OPAQUE_BY = 0.1  # of the window, above its level


class Technique(IntEnum):
    COMPOSITE = slicer.vtkMRMLViewNode.Composite
    MIP = slicer.vtkMRMLViewNode.MaximumIntensityProjection
    WITHOUT_BONE = -1  # a MIP too, of all the arteries that were searched

    @property
    def volume_role(self) -> str:
        return {Technique.COMPOSITE: "scan", Technique.MIP: AROUND_SAC, Technique.WITHOUT_BONE: WITHOUT_BONE}[self]

    @property
    def role(self) -> str:
        """Of its display node."""
        return "rendering" if self is Technique.COMPOSITE else f"rendering_{self.volume_role}"


class Rendering(AneurysmSection):
    """The scan's follow the window of the slices. The user's own volume rendering settings are left alone."""

    def connect(self) -> None:
        self._rendered_as: tuple[Any, ...] = ()
        self._mip_of: Any = None
        self._buttons = {
            Technique.COMPOSITE: self.ui.renderingButton,
            Technique.MIP: self.ui.mipButton,
            Technique.WITHOUT_BONE: self.ui.withoutBoneButton,
        }
        for technique, button in self._buttons.items():
            self.actions.on_click(button, partial(self._toggle, technique))

    @property
    def technique(self) -> Technique | None:
        return _technique(self.state.case) if self.state.chosen else None

    @property
    def hint(self) -> str | None:
        if self.technique is not Technique.COMPOSITE or self.state.case.find("rendering").GetCroppingEnabled():
            return None
        return _("If the skull hides the arteries, press New box and drag the box over them.")

    def settle(self) -> None:
        state = self.state
        if not state.search:  # the scan may have been moved from under it
            hide(state.case, only=Technique.WITHOUT_BONE)
        if not state.number or state.status is Status.SCAN_CHANGED:
            hide(state.case, only=Technique.MIP)
        elif self.technique is Technique.MIP and not state.no_result and self._mip_of != self._subject:
            self._remove_bone()

    def draw(self, state: State) -> None:
        obstacle = _("This needs a scan.") if state.is_lumen else state.no_scan
        is_searched = state.search and state.case.find(WITHOUT_BONE)
        needs = {
            Technique.MIP: state.no_aneurysm,
            Technique.WITHOUT_BONE: unless(is_searched, _("Press Find aneurysms first.")),
        }
        for technique, button in self._buttons.items():
            allow(button, obstacle or needs.get(technique))
            button.setChecked(technique == self.technique)
        for surface in display.surfaces(state.case) if state.chosen else ():
            surface.GetDisplayNode().SetVisibility3D(self.technique in (None, Technique.COMPOSITE))
        if self.technique is Technique.COMPOSITE:
            box = state.case.find("region")
            self._display_node().SetAndObserveROINodeID(box.GetID() if box else None)
            self._display_node().SetCroppingEnabled(box is not None)
        if self.technique in (Technique.COMPOSITE, Technique.MIP):
            self._follow_window()

    def observe(self) -> None:
        if self.technique in (Technique.COMPOSITE, Technique.MIP):
            self.actions.observers.watch(self.state.scan.GetDisplayNode(), "ModifiedEvent", then=self._follow_window)

    def forget(self) -> None:
        if self.state.chosen:
            hide(self.state.case)

    @property
    def _subject(self) -> Any:
        """What the MIP has to be of."""
        return self.state.case.get("revision"), self.state.sac.serial

    def _toggle(self, technique: Technique) -> None:
        if technique == self.technique:
            hide(self.state.case)
        elif technique is Technique.MIP:
            self._remove_bone(lambda _volume: self._show(technique))
        else:
            self._show(technique)

    def _remove_bone(self, done: Callable[[Any], None] | None = None) -> None:
        self._mip_of = self._subject
        self.actions.start(self.logic.remove_bone(self.state.scan, self.state.number), done)

    def _show(self, technique: Technique) -> None:
        hide(self.state.case)
        choose_window(self.state.scan)
        self.state.case.set("technique", technique)
        _set_technique(technique)
        self._display_node().SetVisibility(True)
        if technique is Technique.WITHOUT_BONE:
            _show_whole_range(self._display_node())
            views.frame(self.state.case.find(WITHOUT_BONE))
        elif not self.state.record:
            views.frame(self.state.case.find("region") or self.state.scan)

    def _display_node(self) -> Any:
        case, scene = self.state.case, slicer.mrmlScene
        technique = Technique(case.get("technique"))
        if not case.find(technique.role):
            kind = slicer.modules.volumerendering.logic().GetDefaultRenderingMethod()
            node = scene.AddNewNodeByClass(kind or "vtkMRMLGPURayCastVolumeRenderingDisplayNode")
            node.SetAndObserveVolumePropertyNodeID(scene.AddNewNodeByClass("vtkMRMLVolumePropertyNode").GetID())
            node.SetVisibility(False)
            case.find(technique.volume_role).AddAndObserveDisplayNodeID(node.GetID())
            case.assign(technique.role, node)
        return case.find(technique.role)

    def _follow_window(self) -> None:
        window = self.state.scan.GetDisplayNode()
        low, level, high = window.GetWindowLevelMin(), window.GetLevel(), window.GetWindowLevelMax()
        if self.technique is Technique.MIP:  # what was removed is black
            low = max(low, self._display_node().GetVolumeNode().GetImageData().GetScalarRange()[0])
            high = max(high, low + 1)
        look = self._display_node(), self.technique, low, high
        if look == self._rendered_as:
            return  # setting it again would render the volume again
        self._rendered_as = look
        colours, opacity = vtkColorTransferFunction(), vtkPiecewiseFunction()
        if self.technique == Technique.MIP:
            colours.AddRGBSegment(low, 0, 0, 0, high, 1, 1, 1)
            opacity.AddSegment(low, _MIP_OPACITY, high, _MIP_OPACITY)
        else:
            level = max(level, LEAST_ARTERIAL_HU) if _holds_air(self.state.scan) else level
            high = max(high, level + (high - low) / 2)
            colours.AddRGBSegment(level, 0.75, 0.45, 0.35, high, 1, 0.97, 0.9)
            opacity.AddSegment(level - _OPAQUE_BY * (high - low), 0, level + _OPAQUE_BY * (high - low), 1)
        properties = self._display_node().GetVolumePropertyNode()
        properties.SetColor(colours)
        properties.SetScalarOpacity(opacity)
        properties.GetVolumeProperty().SetShade(self.technique != Technique.MIP)
        properties.GetVolumeProperty().SetInterpolationTypeToLinear()


def hide(case: Case, only: Technique | None = None) -> None:
    for technique in Technique if only is None else (only,):
        if (node := case.find(technique.role)) and node.GetVisibility():
            node.SetVisibility(False)
            _set_technique(Technique.COMPOSITE)


def choose_window(scan: Any) -> None:
    """Slicer's automatic window spans air to bone, in which arteries hardly show. A user's own window stays."""
    if _holds_air(scan) and scan.GetDisplayNode().GetAutoWindowLevel():
        set_window(scan, *ANGIOGRAM_WINDOW_HU)


def _technique(case: Case) -> Technique | None:
    technique = Technique(case.get("technique", Technique.COMPOSITE))
    node = case.find(technique.role)
    return technique if node and node.GetVisibility() else None


def _show_whole_range(display_node: Any) -> None:
    """Its opacity makes the greys, so that a click passes through what is black and lands on an artery."""
    low, high = display_node.GetVolumeNode().GetImageData().GetScalarRange()
    colours, opacity = vtkColorTransferFunction(), vtkPiecewiseFunction()
    colours.AddRGBSegment(low, 1, 1, 1, high, 1, 1, 1)
    opacity.AddSegment(low, 0, low + _WHITE_BY * (high - low), 1)
    properties = display_node.GetVolumePropertyNode()
    properties.SetColor(colours)
    properties.SetScalarOpacity(opacity)
    properties.GetVolumeProperty().SetShade(False)
    properties.GetVolumeProperty().SetInterpolationTypeToLinear()


def _holds_air(node: Any) -> bool:
    """Whether it is a scan in Hounsfield units."""
    return bool(node.IsA("vtkMRMLScalarVolumeNode") and node.GetImageData().GetScalarRange()[0] < AIR_HU)


def _set_technique(technique: Technique) -> None:
    """What a MIP changes in a view is put back afterwards."""
    technique = Technique.MIP if technique is Technique.WITHOUT_BONE else technique
    for view in slicer.util.getNodesByClass("vtkMRMLViewNode"):
        kept = view.GetAttribute(_OWN_LOOK)
        own = json.loads(kept) if kept else {name: getattr(view, f"Get{name}")() for name in _MIP_LOOK}
        view.SetAttribute(_OWN_LOOK, json.dumps(own) if technique == Technique.MIP else "")
        view.SetRaycastTechnique(technique)
        for name, value in (_MIP_LOOK if technique == Technique.MIP else own).items():
            getattr(view, f"Set{name}")(value)
