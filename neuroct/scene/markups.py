"""Points, lines, curves, planes and boxes as markups nodes."""

from typing import Any

import numpy as np
import slicer

from neuroct.caliper import Caliper
from neuroct.scene.frames import corners_of_bounds, lps_to_ras, ras_to_lps
from neuroct.segments import Colour

# Far below what a hand can do, and far above what saving a scene rounds away.
_MOVED_MM = 1e-3
LABEL_BACKING = 0.7  # the opacity of the black behind a text


def read_points(node: Any) -> np.ndarray:
    """The world positions of the control points that have been placed, as rows. A node of None has none."""
    placed = [
        node.GetNthControlPointPositionWorld(index)
        for index in range(node.GetNumberOfControlPoints() if node else 0)
        if node.GetNthControlPointPositionStatus(index) == node.PositionDefined
    ]
    return ras_to_lps(np.reshape(placed, (-1, 3)))


def write_points(node: Any, points_lps: np.ndarray) -> None:
    """Set the control points of a point list, line or curve."""
    if node.GetNumberOfControlPoints() != len(points_lps) or not same_points(read_points(node), points_lps):
        slicer.util.updateMarkupsControlPointsFromArray(node, lps_to_ras(points_lps).reshape(-1, 3), world=True)


def same_points(first_lps: Any, second_lps: Any) -> bool:
    first, second = np.reshape(first_lps, (-1, 3)), np.reshape(second_lps, (-1, 3))
    return first.shape == second.shape and bool((np.abs(first - second) <= _MOVED_MM).all())


def read_caliper(line_node: Any) -> Caliper | None:
    """None until both ends are placed."""
    ends = read_points(line_node)
    return Caliper(*ends) if len(ends) == 2 else None


def write_caliper(line_node: Any, caliper: Caliper) -> None:
    write_points(line_node, np.array([caliper.start_lps, caliper.end_lps]))


def label_line(line: Any, text: str, end: int = 1) -> None:
    """At one end: Slicer's own label covers the middle, and is rounded otherwise than our tables."""
    for index in range(line.GetNumberOfControlPoints()):
        label = text if index == end else ""
        if line.GetNthControlPointLabel(index) != label:
            line.SetNthControlPointLabel(index, label)


def read_curve(curve_node: Any) -> np.ndarray:
    """Closely spaced points along a closed curve, without the last, which repeats the first."""
    return ras_to_lps(slicer.util.arrayFromMarkupsCurvePoints(curve_node, world=True))[:-1]


def read_plane(plane_node: Any) -> tuple[np.ndarray, np.ndarray]:
    """A point of the plane, and its normal."""
    return ras_to_lps(plane_node.GetOriginWorld()), ras_to_lps(plane_node.GetNormalWorld())


def read_box_corners(roi_node: Any) -> np.ndarray:
    """The eight corners of a region of interest, which may be turned."""
    bounds = [0.0] * 6
    roi_node.GetObjectBounds(bounds)
    to_world = slicer.util.arrayFromVTKMatrix(roi_node.GetObjectToWorldMatrix())
    return ras_to_lps(corners_of_bounds(bounds) @ to_world[:3, :3].T + to_world[:3, 3])


def style_markups(node: Any, colour: Colour, *, glyph_scale: float = 2.0, text_scale: float = 2.5) -> None:
    """One colour whether or not a point is selected, and no label on each point. Text is backed, to read on bone."""
    with slicer.util.NodeModify(node.GetDisplayNode()) as display:
        display.SetColor(colour)
        display.SetSelectedColor(colour)
        display.SetGlyphScale(glyph_scale)
        display.SetTextScale(text_scale)
        display.SetPointLabelsVisibility(False)
        display.GetTextProperty().SetBackgroundOpacity(LABEL_BACKING)
        display.GetTextProperty().ShadowOff()
