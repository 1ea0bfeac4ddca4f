"""Draws where each value of a plan was taken. Only the two handles can be moved."""

from typing import Any

import numpy as np

from AneurysmSegmentationLib import markups
from neuroct.aneurysm.tree import Branch
from neuroct.caliper import Caliper
from neuroct.scene.case import Case
from neuroct.scene.markups import style_markups, write_caliper, write_points
from neuroct.segments import CALIPER_COLOUR, NECK_COLOUR, Colour

HANDLES = "plan_handles"
HANDLE_COLOUR, DIAMETER_COLOUR, LEAST_WIDTH_COLOUR = (0.4, 1.0, 0.4), CALIPER_COLOUR, (0.85, 0.7, 1.0)
_LINE_COLOUR = (1.0, 1.0, 1.0)
_POINT_EVERY_MM = 1.0


def draw_caliper(case: Case, name: str, caliper: Caliper, colour: Colour) -> None:
    line = case.ensure(f"plan_{name}", "vtkMRMLMarkupsLineNode", name)
    _style(line, colour, glyph_scale=1.2)
    write_caliper(line, caliper)


def draw_centerline(case: Case, line: Branch) -> None:
    _draw_curve(case, "Centerline", line, _LINE_COLOUR, 0.1)


def draw_neck_span(case: Case, span: Branch) -> None:
    _draw_curve(case, "Neck length", span, NECK_COLOUR, 0.35)


def draw_handles(case: Case, points_lps: np.ndarray) -> None:
    if not (handles := case.find(HANDLES)):
        handles = case.ensure(HANDLES, "vtkMRMLMarkupsFiducialNode", "Handles")
        _style(handles, HANDLE_COLOUR, glyph_scale=3.5)
        display = handles.GetDisplayNode()
        display.SetSnapMode(display.SnapModeUnconstrained)  # or one would leap to whichever artery is in front
        handles.SetLocked(False)
    write_points(handles, points_lps)


def remove(case: Case) -> None:
    for role in case.roles():
        if role.startswith("plan_"):
            case.remove(role)


def _draw_curve(case: Case, name: str, line: Branch, colour: Colour, thickness_mm: float) -> None:
    curve = case.ensure(f"plan_{name}", "vtkMRMLMarkupsCurveNode", name)
    _style(curve, colour, glyph_scale=0.01)
    display = curve.GetDisplayNode()
    display.SetCurveLineSizeMode(display.UseLineDiameter)
    display.SetLineDiameter(thickness_mm)
    write_points(curve, line.at(np.linspace(0, line.length_mm, int(line.length_mm / _POINT_EVERY_MM) + 2)).points_lps)


def _style(node: Any, colour: Colour, *, glyph_scale: float) -> None:
    """They lie inside the lumen, so they show through it."""
    style_markups(node, colour, glyph_scale=glyph_scale)
    node.SetLocked(True)
    display = node.GetDisplayNode()
    display.SetPropertiesLabelVisibility(False)
    display.SetOccludedVisibility(True)
    display.SetOccludedOpacity(1.0)
    display.SetLineThickness(0.6)
    markups.fade_off_slice(display)
