"""An aneurysm's calipers and neck as markups."""

from typing import Any

import numpy as np
import slicer

from AneurysmSegmentationLib.sacs import CALIPER_KEYS, NeckTool, Sac
from neuroct.aneurysm.sac import Aneurysm
from neuroct.quantity import SAC_QUANTITIES
from neuroct.scene.case import Case
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import label_line, read_plane, read_points, same_points, style_markups, write_points
from neuroct.segments import NECK_COLOUR

PARTS = (*CALIPER_KEYS, *NeckTool)
COLOURS = {"neck_mm": NECK_COLOUR, "width_mm": (1.0, 1.0, 1.0), "depth_mm": (0.6, 1.0, 0.6)}  # as in the report
_CURVE_POINTS = 12  # few enough to drag by hand, and enough to follow a saddle-shaped neck
_CURVE_THICKNESS_IN_NECKS = 0.025
_PLANE_SIZE_IN_WIDTHS, _LEAST_PLANE_MM = 1.6, 8.0


def draw(case: Case, sac: Sac, aneurysm: Aneurysm, suffix: str) -> None:
    """Put the markups where the aneurysm's values were taken."""
    for key in CALIPER_KEYS:
        _draw_caliper(case, sac, aneurysm, key, SAC_QUANTITIES[key].label + suffix)
    _draw_curve(case, sac, aneurysm, "Neck curve" + suffix)
    if plane := case.find(sac.role(NeckTool.PLANE)):
        _place_plane(plane, sac, aneurysm)
    sac.drawn = {part: points_of(case, sac, part).tolist() for part in PARTS if case.find(sac.role(part))}


def moved_parts(case: Case, sac: Sac) -> list[str]:
    """Those that are not where they were drawn."""
    present = (part for part in sac.drawn if case.find(sac.role(part)))
    return [part for part in present if not same_points(points_of(case, sac, part), sac.drawn[part])]


def is_neck(case: Case, sac: Sac, markup: Any) -> bool:
    return markup is not None and markup in (case.find(sac.role(NeckTool.CURVE)), case.find(sac.role(NeckTool.PLANE)))


def points_of(case: Case, sac: Sac, part: str) -> np.ndarray:
    """Where a markup lies now. A plane is given by its origin and the tip of its normal."""
    node = case.find(sac.role(part))
    return _plane_points(node) if part == NeckTool.PLANE else read_points(node)


def add_plane(case: Case, sac: Sac) -> Any:
    """The next `draw` puts it at the neck."""
    plane = case.ensure(sac.role(NeckTool.PLANE), "vtkMRMLMarkupsPlaneNode", "Neck plane")
    style_markups(plane, NECK_COLOUR)
    display = plane.GetDisplayNode()
    display.SetPropertiesLabelVisibility(False)
    display.SetSnapMode(display.SnapModeUnconstrained)
    display.SetFillOpacity(0.2)
    display.SetHandlesInteractive(True)
    display.SetScaleHandleVisibility(False)
    display.SetTranslationHandleVisibility(True)
    display.SetTranslationHandleComponentVisibility(False, False, True, False)
    display.SetRotationHandleVisibility(True)
    display.SetRotationHandleComponentVisibility(True, True, False, False)
    return plane


def style_line(line: Any, key: str) -> None:
    """Calipers lie inside the sac, so they show through it."""
    style_markups(line, COLOURS[key], glyph_scale=2.6, text_scale=3.0)
    display = line.GetDisplayNode()
    display.SetOccludedVisibility(True)
    display.SetOccludedOpacity(1.0)
    display.SetLineThickness(0.3)
    fade_off_slice(display)


def _draw_caliper(case: Case, sac: Sac, aneurysm: Aneurysm, key: str, name: str) -> None:
    if not (caliper := aneurysm.calipers.get(key)):
        case.remove(sac.role(key))
        return
    if not (line := case.find(sac.role(key))):
        line = case.ensure(sac.role(key), "vtkMRMLMarkupsLineNode", name)
        style_line(line, key)
        line.GetDisplayNode().SetPropertiesLabelVisibility(False)
    line.SetName(name)
    ends_lps = np.array([caliper.start_lps, caliper.end_lps])
    if not same_points(read_points(line), ends_lps):
        with slicer.util.NodeModify(line):
            write_points(line, ends_lps)
            label_line(line, SAC_QUANTITIES[key].label)  # without the length, which no longer holds


def _draw_curve(case: Case, sac: Sac, aneurysm: Aneurysm, name: str) -> None:
    if not aneurysm.neck:
        case.remove(sac.role(NeckTool.CURVE))
        return
    curve, neck_lps = _curve(case, sac, name), aneurysm.neck.curve_lps
    curve.GetDisplayNode().SetLineDiameter(round(_CURVE_THICKNESS_IN_NECKS * np.ptp(neck_lps, axis=0).max(), 2))
    is_users = NeckTool.CURVE in sac.neck
    write_points(curve, np.array(sac.neck[NeckTool.CURVE]) if is_users else _spaced_evenly(neck_lps))


def _curve(case: Case, sac: Sac, name: str) -> Any:
    if not (curve := case.find(sac.role(NeckTool.CURVE))):
        curve = case.ensure(sac.role(NeckTool.CURVE), "vtkMRMLMarkupsClosedCurveNode", name)
        style_markups(curve, NECK_COLOUR)
        display = curve.GetDisplayNode()
        display.SetPropertiesLabelVisibility(False)
        display.SetCurveLineSizeMode(display.UseLineDiameter)
        fade_off_slice(display)
    curve.SetName(name)
    return curve


def fade_off_slice(display: Any) -> None:
    """By default a slice shows lines that lie up to a centimetre away, where they seem to miss the wall."""
    display.SetLineColorFadingStart(0.6)
    display.SetLineColorFadingEnd(1.5)


def _place_plane(plane: Any, sac: Sac, aneurysm: Aneurysm) -> None:
    """Without a neck, it starts level through the click."""
    if NeckTool.PLANE in sac.neck:
        origin, tip = np.array(sac.neck[NeckTool.PLANE])
    elif aneurysm.neck:
        origin, tip = aneurysm.neck.centre_lps, aneurysm.neck.centre_lps + aneurysm.neck.normal_lps
    else:
        origin, tip = aneurysm.centre_lps, np.add(aneurysm.centre_lps, (0, 0, 1))
    if same_points(_plane_points(plane), [origin, tip]):
        return
    size_mm = max(_PLANE_SIZE_IN_WIDTHS * (aneurysm.values.get("width_mm") or 0), _LEAST_PLANE_MM)
    write_points(plane, origin)
    plane.SetNormalWorld(lps_to_ras(tip - origin))
    plane.SetSizeMode(plane.SizeModeAbsolute)
    plane.SetSizeWorld(size_mm, size_mm)


def _plane_points(plane: Any) -> np.ndarray:
    return np.cumsum(read_plane(plane), axis=0) if plane.GetIsPlaneValid() else np.empty((0, 3))


def _spaced_evenly(curve_lps: np.ndarray) -> np.ndarray:
    closed = np.vstack([curve_lps, curve_lps[:1]])
    along_mm = np.r_[0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()]
    stops_mm = np.linspace(0, along_mm[-1], _CURVE_POINTS, endpoint=False)
    return np.column_stack([np.interp(stops_mm, along_mm, axis) for axis in closed.T])
