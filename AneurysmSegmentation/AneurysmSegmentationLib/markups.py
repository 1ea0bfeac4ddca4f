"""An aneurysm's calipers and neck as markups, and the corrections that moving them makes."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from AneurysmSegmentationLib.runs import Run, Surface
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, CURVE, PLANE, Sac, recut, with_neck
from neuroct.aneurysm.sac import QUANTITIES, Aneurysm, View
from neuroct.scene.case import Case
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import read_plane, read_points, same_points, style_markups, write_points

PARTS = (*CALIPER_KEYS, CURVE, PLANE)
COLOURS = {"neck_mm": (0.35, 1.0, 0.45), "width_mm": (0.3, 0.85, 1.0), "depth_mm": (1.0, 0.55, 1.0)}
NECK_COLOUR = (1.0, 1.0, 1.0)
CURVE_POINTS = 12  # few enough to drag by hand, and enough to follow a saddle-shaped neck
_CURVE_THICKNESS_IN_NECKS = 0.025
_PLANE_SIZE_IN_WIDTHS, _LEAST_PLANE_MM = 1.6, 8.0


def draw(case: Case, sac: Sac, aneurysm: Aneurysm, suffix: str, held: Collection[str] = ()) -> None:
    """Put the markups where the aneurysm's values were taken. `held` are the parts that the mouse is dragging."""
    for key in CALIPER_KEYS:
        _draw_caliper(case, sac, aneurysm, key, QUANTITIES[key].label + suffix, key in held)
    if not aneurysm.neck:
        case.remove(sac.role(CURVE))
    elif CURVE not in held:
        points = sac.neck.get(CURVE) if "neck_curve" in aneurysm.edited else None
        curve = _curve(case, sac, "Neck curve" + suffix)
        curve.GetDisplayNode().SetLineDiameter(
            round(_CURVE_THICKNESS_IN_NECKS * np.ptp(aneurysm.neck.curve_lps, axis=0).max(), 2)
        )
        _move(curve, np.array(points or _spaced_evenly(aneurysm.neck.curve_lps)))
    if (plane := case.find(sac.role(PLANE))) and PLANE not in held:
        _place_plane(plane, sac, aneurysm)
    sac.drawn = {part: _read(case, sac, part).tolist() for part in PARTS if case.find(sac.role(part))}


def add_plane(case: Case, sac: Sac) -> Any:
    """The next `draw` puts it at the neck."""
    plane = case.ensure(sac.role(PLANE), "vtkMRMLMarkupsPlaneNode", "Neck plane")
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


def moved_parts(case: Case, sac: Sac) -> list[str]:
    """Those that are not where they lay when the values were last brought up to date."""
    drawn = {part: points for part, points in sac.drawn.items() if case.find(sac.role(part))}
    return [part for part, points in drawn.items() if not same_points(_read(case, sac, part), points)]


def adopt_moved(case: Case, run: Run, sacs: Sequence[Sac], view: View | None) -> None:
    """Make moved markups the sacs' corrections. It raises InputError for a neck that misses its sac."""
    for index, sac in enumerate(sacs):
        for part in moved_parts(case, sac):
            _adopt(case, run, index, sac, part, view)


def _adopt(case: Case, run: Run, index: int, sac: Sac, part: str, view: View | None) -> None:
    """The points that were moved go to the nearest wall."""
    points, drawn = _read(case, sac, part), np.array(sac.drawn[part])
    if part == PLANE and len(points):
        sac.neck = {PLANE: points.tolist()}
        recut(run, index, sac)
    elif part == CURVE:
        sac.neck = {CURVE: [run.wall.nearest(point).tolist() for point in points]}
        recut(run, index, sac)
    elif len(points) == len(drawn):  # a line that lost an end is drawn again as it was
        ends = np.array(sac.pinned.get(part, drawn))
        for end in (end for end in range(2) if not same_points(points[end], drawn[end])):
            ends[end] = stuck_to_surface(run, index, sac, part, points[end])
        sac.pin(part, ends, view)


def stuck_to_surface(run: Run, index: int, sac: Sac, key: str, point_lps: np.ndarray) -> np.ndarray:
    """The nearest point of the wall. The depth starts in the neck's opening, so for it that counts as wall too."""
    closed = with_neck(run, index, sac).sac
    surfaces = [run.wall, Surface(closed)] if key == "depth_mm" and closed else [run.wall]
    return min((one.nearest(point_lps) for one in surfaces), key=lambda found: np.linalg.norm(found - point_lps))


def style_line(line: Any, key: str) -> None:
    """Calipers lie inside the sac, so they show through it."""
    style_markups(line, COLOURS[key], glyph_scale=2.6, text_scale=3.0)
    display = line.GetDisplayNode()
    display.SetOccludedVisibility(True)
    display.SetOccludedOpacity(1.0)
    display.SetLineThickness(0.3)
    _fade_off_slice(display)


def label_line(line: Any, text: str, end: int = 1) -> None:
    """At one end: Slicer's own label stands at the middle, where all three lines cross."""
    for index in range(line.GetNumberOfControlPoints()):
        if line.GetNthControlPointLabel(index) != (label := text if index == end else ""):
            line.SetNthControlPointLabel(index, label)


def _draw_caliper(case: Case, sac: Sac, aneurysm: Aneurysm, key: str, name: str, held: bool) -> None:
    if not (caliper := aneurysm.calipers.get(key)):
        case.remove(sac.role(key))
        return
    if not (line := case.find(sac.role(key))):
        line = case.ensure(sac.role(key), "vtkMRMLMarkupsLineNode", name)
        style_line(line, key)
        line.GetDisplayNode().SetPropertiesLabelVisibility(False)
        line.GetDisplayNode().SetPointLabelsVisibility(True)
    line.SetName(name)
    if not held and _move(line, np.array([caliper.start_lps, caliper.end_lps])):
        label_line(line, QUANTITIES[key].label)


def _curve(case: Case, sac: Sac, name: str) -> Any:
    if not (curve := case.find(sac.role(CURVE))):
        curve = case.ensure(sac.role(CURVE), "vtkMRMLMarkupsClosedCurveNode", name)
        style_markups(curve, NECK_COLOUR)
        display = curve.GetDisplayNode()
        display.SetPropertiesLabelVisibility(False)
        display.SetCurveLineSizeMode(display.UseLineDiameter)
        _fade_off_slice(display)
    curve.SetName(name)
    return curve


def _fade_off_slice(display: Any) -> None:
    """By default a slice shows lines that lie up to a centimetre away, where they seem to miss the wall."""
    display.SetLineColorFadingStart(0.6)
    display.SetLineColorFadingEnd(1.5)


def _place_plane(plane: Any, sac: Sac, aneurysm: Aneurysm) -> None:
    """Without a neck, it starts level through the click."""
    if PLANE in sac.neck:
        origin, tip = np.array(sac.neck[PLANE])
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


def _read(case: Case, sac: Sac, part: str) -> np.ndarray:
    node = case.find(sac.role(part))
    return _plane_points(node) if part == PLANE else read_points(node)


def _plane_points(plane: Any) -> np.ndarray:
    return np.cumsum(read_plane(plane), axis=0) if plane.GetIsPlaneValid() else np.empty((0, 3))


def _move(node: Any, points_lps: np.ndarray) -> bool:
    """False if it was there already."""
    if moves := not same_points(read_points(node), points_lps):
        write_points(node, points_lps)
    return moves


def _spaced_evenly(curve_lps: np.ndarray) -> np.ndarray:
    closed = np.vstack([curve_lps, curve_lps[:1]])
    along_mm = np.r_[0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()]
    stops_mm = np.linspace(0, along_mm[-1], CURVE_POINTS, endpoint=False)
    return np.column_stack([np.interp(stops_mm, along_mm, axis) for axis in closed.T])
