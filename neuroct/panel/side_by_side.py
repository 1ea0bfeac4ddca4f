"""The chosen scan and an earlier one in two slice views that scroll, pan and zoom together."""

from functools import partial
from typing import Any

import numpy as np
import slicer

from neuroct.panel.observers import Observers
from neuroct.panel.views import red_slice
from neuroct.scene.case import Case
from neuroct.scene.nodes import nodes_of_class
from neuroct.scene.volumes import set_window, write_volume
from neuroct.volume import Volume

_LAYOUT_ID = 7461  # any that no other extension is likely to take
_LAYOUT = """<layout type="vertical" split="true">
 <item splitSize="600"><layout type="horizontal">
  <item><view class="vtkMRMLSliceNode" singletontag="Earlier">
   <property name="viewlabel" action="default">Earlier</property>
   <property name="viewcolor" action="default">#B0B0B0</property>
   <property name="viewgroup" action="default">7461</property>
  </view></item>
  <item><view class="vtkMRMLSliceNode" singletontag="Red"/></item>
 </layout></item>
 <item splitSize="400"><view class="vtkMRMLViewNode" singletontag="1"/></item>
</layout>"""
_ROLE = "earlier_aligned"


class SideBySide:
    """The earlier scan is shown as a moved copy: under a transform, its own result would go out of date."""

    def __init__(self) -> None:
        self._layouts = slicer.app.layoutManager()
        self._layout_before = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        if not (node := self._layouts.layoutLogic().GetLayoutNode()).IsLayoutDescription(_LAYOUT_ID):
            node.AddLayoutDescription(_LAYOUT_ID, _LAYOUT)

    @property
    def is_on(self) -> bool:
        return self._layouts.layout == _LAYOUT_ID

    def show(self, case: Case, aligned: Volume | None) -> None:
        if not self.is_on:
            self._layout_before = self._layouts.layout
            self._layouts.setLayout(_LAYOUT_ID)
        case.remove(_ROLE)
        if aligned:
            node = case.ensure(_ROLE, "vtkMRMLScalarVolumeNode", "Earlier scan, aligned")
            write_volume(node, aligned)
            if window := case.scan_node.IsA("vtkMRMLScalarVolumeNode") and case.scan_node.GetDisplayNode():
                set_window(node, window.GetWindowLevelMin(), window.GetWindowLevelMax())
        _keep_markups_off(case, self._earlier_slice())
        layers = self._layouts.sliceWidget("Earlier").mrmlSliceCompositeNode()
        layers.SetDoPropagateVolumeSelection(False)
        layers.SetBackgroundVolumeID(case.find(_ROLE).GetID() if aligned else None)
        self._earlier_slice().SetPrescribedSliceSpacing(red_slice().GetPrescribedSliceSpacing())
        self._earlier_slice().SetSliceSpacingMode(red_slice().GetSliceSpacingMode())
        _copy_view(red_slice(), self._earlier_slice())

    def hide(self, case: Case) -> None:
        if self.is_on:
            self._layouts.setLayout(self._layout_before)
            _keep_markups_off(case, None)
        case.remove(_ROLE)

    def observe(self, observers: Observers) -> None:
        observers.watch(self._layouts.layoutLogic().GetLayoutNode(), "ModifiedEvent")
        if self.is_on:
            observers.watch(red_slice(), "ModifiedEvent", then=partial(_copy_view, red_slice(), self._earlier_slice()))
            observers.watch(self._earlier_slice(), "ModifiedEvent", then=self.keep_together)

    def keep_together(self) -> None:
        """Only the user leads from the earlier view: Slicer also moves that, when it first shows it."""
        views = self._earlier_slice(), red_slice()
        _copy_view(*(views if self._layouts.sliceWidget("Earlier").underMouse() else reversed(views)))

    def _earlier_slice(self) -> Any:
        return self._layouts.sliceWidget("Earlier").mrmlSliceNode()


def _keep_markups_off(case: Case, view: Any) -> None:
    """This scan's calipers and their lengths would pass for the earlier scan's. With no view, all show them."""
    others = [node.GetID() for node in nodes_of_class(case.scene, "vtkMRMLAbstractViewNode") if node is not view]
    for node in map(case.find, case.roles()):
        if node.IsA("vtkMRMLMarkupsNode") and node.GetDisplayNode():
            node.GetDisplayNode().SetViewNodeIDs(others if view else [])


def _copy_view(source: Any, target: Any) -> None:
    """At the same millimetres a pixel, whatever the two views' sizes."""
    planes = [slicer.util.arrayFromVTKMatrix(node.GetSliceToRAS()) for node in (source, target)]
    scales = [node.GetFieldOfView()[1] / node.GetDimensions()[1] for node in (source, target)]
    if not (np.allclose(*planes) and np.allclose(source.GetXYZOrigin(), target.GetXYZOrigin()) and np.isclose(*scales)):
        with slicer.util.NodeModify(target):
            target.GetSliceToRAS().DeepCopy(source.GetSliceToRAS())
            target.SetXYZOrigin(*source.GetXYZOrigin())
            target.SetFieldOfView(*np.multiply(scales[0], target.GetDimensions()[:2]), 1.0)
            target.UpdateMatrices()
