"""The list with one point in each aneurysm."""

from typing import Any

from neuroct.scene.case import Case
from neuroct.scene.frames import lps_to_ras
from neuroct.scene.markups import same_points, style_markups

_CLICK_COLOUR = (1.0, 1.0, 1.0)


def click_list(case: Case) -> Any:
    if not case.find("clicks"):
        clicks = case.ensure("clicks", "vtkMRMLMarkupsFiducialNode", "Aneurysm clicks")
        style_markups(clicks, _CLICK_COLOUR, glyph_scale=1.5)
        clicks.GetDisplayNode().SetGlyphType(clicks.GetDisplayNode().CrossDot2D)
    return case.find("clicks")


def remove_click(case: Case, click_lps: Any) -> None:
    clicks = click_list(case)
    for index in reversed(range(clicks.GetNumberOfControlPoints())):
        if same_points(clicks.GetNthControlPointPositionWorld(index), lps_to_ras(click_lps)):
            clicks.RemoveNthControlPoint(index)


def retire_clicks(case: Case) -> None:
    """Once measured, a click is only in the way: a drag that was meant for a caliper could take it to another sac."""
    clicks = case.find("clicks")
    for index in range(clicks.GetNumberOfControlPoints() if clicks else 0):
        if clicks.GetNthControlPointPositionStatus(index) == clicks.PositionDefined:
            clicks.SetNthControlPointLocked(index, True)
            clicks.SetNthControlPointVisibility(index, False)
