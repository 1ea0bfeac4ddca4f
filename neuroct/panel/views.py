"""Points the slice and 3D views at a result."""

from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from neuroct.scene.frames import lps_to_ras

_HINT_MS = 30_000


def centre_slices(point_lps: ArrayLike, *, pan: bool = True) -> None:
    """Bring every slice view to the point, and with `pan` the point to the middle of each."""
    slicer.modules.markups.logic().JumpSlicesToLocation(*lps_to_ras(point_lps), pan)


def zoom_slices(across_mm: float) -> None:
    """Show that much along the shorter side of every slice view."""
    for node in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        *sides_mm, depth_mm = node.GetFieldOfView()
        # Slicer's own fit to an uneven series can leave a view without depth, in which no markup is drawn.
        node.SetFieldOfView(*np.multiply(sides_mm, across_mm / min(sides_mm)), depth_mm if depth_mm > 0 else 1.0)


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


def open_segment_editor(segmentation_node: Any, scan_node: Any) -> None:
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(segmentation_node)
    editor.setSourceVolumeNode(scan_node)
    slicer.util.showStatusMessage(_("When you have finished editing, press the toolbar's back arrow."), _HINT_MS)
