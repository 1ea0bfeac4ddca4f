"""Points the views at the ventricles."""

import numpy as np
import slicer
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from neuroct.panel.views import aim_camera, centre_slices, red_centre_ras, red_slice, zoom_slices
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.frames import lps_to_ras, ras_to_lps
from neuroct.scene.volumes import set_window
from neuroct.segments import Segment
from neuroct.ventricles import SPANS_OF_INDEX
from VentriclePVELib import calipers
from VentriclePVELib.sample import BRAIN_WINDOW_HU

_WIDEST_BRAIN_WINDOW_HU = 200
_FROM_ABOVE_LEFT_FRONT_LPS, _SUPERIOR = (-0.75, 0.45, -0.5), (0, 0, 1)
_VIEW_RADIUS_MM, _HEAD_MM = 70, 210
_SAME_PLANE_MM = 0.1


def present(case: Case) -> None:
    """After the first run: a window in which CSF can be seen, the Evans calipers, and the ventricles in 3D."""
    display = case.scan_node.GetDisplayNode()
    if display and display.GetWindow() > _WIDEST_BRAIN_WINDOW_HU:
        set_window(case.scan_node, *BRAIN_WINDOW_HU)
    slicer.util.setSliceViewerLayers(background=case.scan_node)
    bounds = [0.0] * 6
    case.find("segmentation").GetRASBounds(bounds)
    centre_lps = ras_to_lps(np.reshape(bounds, (3, 2)).mean(axis=1))
    centre_slices(centre_lps)
    zoom_slices(_HEAD_MM)
    aim_camera(centre_lps, _FROM_ABOVE_LEFT_FRONT_LPS, _SUPERIOR, _VIEW_RADIUS_MM)
    go_to_index(case, "evans_index")


def go_to_index(case: Case, index: str) -> None:
    """Lay the red view in the plane of the index's caliper. Where it has several planes, each call takes the next."""
    calipers.show_index(case, index)
    indices = calipers.current_indices(case)
    found = [indices.calipers[span] for span in SPANS_OF_INDEX[index] if span in indices.calipers]
    if not found:
        return
    middles = np.array([(one.start_lps + one.end_lps) / 2 for one in found])
    heights_mm = (middles - ras_to_lps(red_centre_ras())) @ indices.plane_normal_lps
    number = _next_elsewhere(np.abs(heights_mm) < _SAME_PLANE_MM)
    across = found[number].end_lps - found[number].start_lps
    _lay_red_view(middles[number], indices.plane_normal_lps, across * np.sign(across[0]))


def go_to_segment(case: Case, segment: Segment) -> None:
    show_scan_slices(case)
    count, *centre_lps = edits.signature(case)[segment.label - 1]
    if count:
        centre_slices(centre_lps, pan=False)


def show_scan_slices(case: Case) -> None:
    """Lay the red view in the scan's own slices, in which the outline was found and is best edited."""
    calipers.show_index(case, None)
    to_ras = slicer.vtkOrientedImageData()
    geometry = case.find("segmentation").GetSegmentation().GetConversionParameter("Reference image geometry")
    slicer.vtkSegmentationConverter.DeserializeImageGeometry(geometry, to_ras, False)
    matrix = vtkMatrix4x4()
    to_ras.GetImageToWorldMatrix(matrix)
    across, _down, up, origin = ras_to_lps(slicer.util.arrayFromVTKMatrix(matrix)[:3].T)
    nearest = np.rint((ras_to_lps(red_centre_ras()) - origin) @ up / (up @ up))
    _lay_red_view(origin + nearest * up, up / np.linalg.norm(up), across)
    if not slicer.app.layoutManager().sliceWidget("Red").sliceLogic().GetVolumeSliceSpacing(case.scan_node)[2] > 0:
        # Slicer finds no step between the slices of a sheared scan, and would not scroll.
        red_slice().SetPrescribedSliceSpacing(1, 1, np.linalg.norm(up))
        red_slice().SetSliceSpacingModeToPrescribed()


def _next_elsewhere(is_here: np.ndarray) -> int:
    """Of the calipers that are not in the view's plane, the first after those that are, going round."""
    after = np.flatnonzero(is_here)[-1] + 1 if is_here.any() else 0
    in_turn = np.roll(np.arange(len(is_here)), -after)
    return next((int(number) for number in in_turn if not is_here[number]), 0)


def _lay_red_view(point_lps: np.ndarray, normal_lps: np.ndarray, left_lps: np.ndarray) -> None:
    """Seen from below, as radiologists do, and with the middle of the view staying where it is."""
    normal, centre = lps_to_ras(normal_lps), red_centre_ras()
    forward = np.cross(lps_to_ras(left_lps), normal)
    forward /= np.linalg.norm(forward)
    centre += normal * ((lps_to_ras(point_lps) - centre) @ normal)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([np.cross(normal, forward), forward, normal, centre])
    slicer.util.updateVTKMatrixFromArray(red_slice().GetSliceToRAS(), matrix)
    red_slice().SetSliceSpacingModeToAutomatic()
    red_slice().UpdateMatrices()
