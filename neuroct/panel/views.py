"""Points the slice and 3D views at a result."""

from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from neuroct.scene.frames import lps_to_ras

_HINT_MS = 30_000


def centre_slices(point_lps: ArrayLike) -> None:
    """Bring the point to the middle of every slice view."""
    slicer.modules.markups.logic().JumpSlicesToLocation(*lps_to_ras(point_lps), True)


def zoom_slices(across_mm: float) -> None:
    for node in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        _zoom(node, across_mm)


def lay_slice(
    name: str, centre_lps: ArrayLike, right_lps: ArrayLike, up_lps: ArrayLike, across_mm: float, step_mm: float = 1.0
) -> None:
    """Lay a slice view in a plane. On a tilted series, Slicer's own step for the wheel can be next to nothing."""
    node = slicer.app.layoutManager().sliceWidget(name).mrmlSliceNode()
    right, up, centre = map(lps_to_ras, (right_lps, up_lps, centre_lps))
    right, up = right / np.linalg.norm(right), up / np.linalg.norm(up)  # a record's directions are rounded
    matrix = np.vstack([np.column_stack([right, up, np.cross(up, right), centre]), (0, 0, 0, 1)])
    with slicer.util.NodeModify(node):
        slicer.util.updateVTKMatrixFromArray(node.GetSliceToRAS(), matrix)
        node.SetXYZOrigin(0, 0, 0)
        node.SetPrescribedSliceSpacing(1, 1, step_mm)
        node.SetSliceSpacingModeToPrescribed()
        _zoom(node, across_mm)
        node.UpdateMatrices()


def free_slice_steps() -> None:
    """Leave the wheel's step to Slicer again."""
    for node in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        node.SetSliceSpacingModeToAutomatic()


def _zoom(node: Any, across_mm: float) -> None:
    """Along the view's shorter side. Slicer's own fit can leave a view without depth, in which no markup is drawn."""
    pixels = node.GetDimensions()[:2]
    node.SetFieldOfView(*np.multiply(pixels, across_mm / min(pixels)), 1.0)


def red_slice() -> Any:
    return slicer.mrmlScene.GetNodeByID("vtkMRMLSliceNodeRed")


def red_centre_ras() -> np.ndarray:
    return slicer.util.arrayFromVTKMatrix(red_slice().GetSliceToRAS())[:3, 3]


def slice_layers() -> Any:
    """The node that says which volumes the first slice view shows."""
    return slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")


def first_camera() -> Any:
    """The camera node of the first 3D view."""
    return slicer.app.layoutManager().threeDWidget(0).threeDView().cameraNode()


def aim_camera(centre_lps: ArrayLike, direction_lps: ArrayLike, up_lps: ArrayLike, radius_mm: float) -> None:
    """Look along the direction at a ball that just fills the first 3D view."""
    node = first_camera()
    camera, centre, direction = node.GetCamera(), lps_to_ras(centre_lps), lps_to_ras(direction_lps)
    distance_mm = radius_mm / np.sin(np.radians(camera.GetViewAngle() / 2))
    camera.SetFocalPoint(centre)
    camera.SetPosition(centre - distance_mm * direction / np.linalg.norm(direction))
    camera.SetViewUp(lps_to_ras(up_lps))
    camera.SetParallelScale(radius_mm)
    node.ResetClippingRange()
    # The letters of the view's box stand wherever the box is, so that L can come to lie beside the right carotid.
    view = slicer.app.layoutManager().threeDWidget(0).mrmlViewNode()
    view.SetAxisLabelsVisible(False)
    view.SetBoxVisible(False)
    if view.GetOrientationMarkerType() == view.OrientationMarkerTypeNone:
        view.SetOrientationMarkerType(view.OrientationMarkerTypeCube)


def open_segment_editor(segmentation_node: Any, scan_node: Any) -> None:
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(segmentation_node)
    editor.setSourceVolumeNode(scan_node)
    slicer.util.showStatusMessage(_("When you have finished editing, press the toolbar's back arrow."), _HINT_MS)
