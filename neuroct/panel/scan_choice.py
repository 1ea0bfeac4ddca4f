"""Keeps a panel on the right scan while the user chooses one, and while scenes are loaded and closed."""

from typing import TYPE_CHECKING, Any

import slicer
from slicer.util import VTKObservationMixin
from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_OBJECT

from neuroct.panel.controls import offer_users_nodes
from neuroct.panel.views import slice_layers
from neuroct.scene.case import Case
from neuroct.scene.choice import choose_scan, chosen_scan

if TYPE_CHECKING:
    from neuroct.panel.base import CasePanel

_FIRST = 1000.0
_SCAN_CHANGES = (slicer.vtkMRMLVolumeNode.ImageDataModifiedEvent, slicer.vtkMRMLVolumeNode.TransformModifiedEvent)


class ScanChoice(VTKObservationMixin):
    """`case` is that of the chosen scan. While `scene_in_flux`, nodes are coming or going and must not be read."""

    def __init__(self, panel: "CasePanel") -> None:
        VTKObservationMixin.__init__(self)
        self._panel, self._selector = panel, panel.ui.scanSelector
        self.case: Case | None = None
        self.scene_in_flux = False
        self._last_shown: Any = None
        scene = slicer.mrmlScene
        self._selector.connect("currentNodeChanged(vtkMRMLNode*)", self._on_selected)
        self.addObserver(scene, scene.StartCloseEvent, self._drop_case)
        self.addObserver(scene, scene.NodeAboutToBeRemovedEvent, self._on_node_leaving)
        # Closing and loading are batches. These two come before and after all that the selectors do about them.
        self.addObserver(scene, scene.StartBatchProcessEvent, self._on_batch_starting, priority=_FIRST)
        self.addObserver(scene, scene.EndBatchProcessEvent, self._on_batch_ended, priority=-_FIRST)

    def close(self) -> None:
        self._selector.setMRMLScene(None)  # Reload only hides the old form, which would wake this panel again
        self.removeObservers()

    def refresh(self) -> None:
        was_blocked = self._selector.blockSignals(True)
        scan = self._wanted(offer_users_nodes(self._selector))
        self._selector.setCurrentNode(scan)
        self._selector.blockSignals(was_blocked)
        if scan and scan is not self._panel.scan_node:
            self._drop_case()
            self.case = choose_scan(self._panel.moduleName, scan)
        self._panel.watch(slice_layers(), "ModifiedEvent")
        self._panel.watch(scan, *_SCAN_CHANGES)

    def _wanted(self, scans: list[Any]) -> Any:
        """A scan that has just come on screen, so that no result is read against another patient's images.

        Otherwise the scene's choice wins over the selector's, which loading a scene can leave anywhere.
        """
        scene, layers = slicer.mrmlScene, slice_layers()
        shown = layers and scene.GetNodeByID(layers.GetBackgroundVolumeID() or "")
        newly_shown = shown if self.case and shown is not self._last_shown else None
        self._last_shown = shown
        in_order = (newly_shown, chosen_scan(self._panel.moduleName, scene), shown, *scans)
        return next((node for node in in_order if node in scans), None)

    def _on_selected(self, scan: Any) -> None:
        panel, is_volume = self._panel, scan and scan.IsA("vtkMRMLVolumeNode")
        if not scan or self.scene_in_flux or not panel.parent.isEntered or (is_volume and not scan.GetImageData()):
            panel.request_refresh()  # not the user's choice: the selector has moved by itself
            return
        with panel.reporting():
            choose_scan(panel.moduleName, scan)
        if is_volume:
            slicer.util.setSliceViewerLayers(background=scan, fit=True)
        panel.refresh_now()

    def _on_batch_starting(self, *_arguments: Any) -> None:
        self.scene_in_flux = True

    def _on_batch_ended(self, *_arguments: Any) -> None:
        offer_users_nodes(self._selector)
        self.scene_in_flux = False
        self._panel.request_refresh()

    @calldata_type(VTK_OBJECT)
    def _on_node_leaving(self, _scene: Any, _event: str, node: Any) -> None:
        if self.case and node in (self.case.node, self.case.scan_node):
            self._drop_case()
        self._panel.request_refresh()

    def _drop_case(self, *_arguments: Any) -> None:
        self._panel.leave_case()
        self.case = None
