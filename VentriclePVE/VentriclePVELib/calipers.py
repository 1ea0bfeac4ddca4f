"""The calipers of the indices and the callosal angle, as markups that the user can drag."""

from collections.abc import Collection
from dataclasses import astuple
from typing import Any

import numpy as np

from neuroct.caliper import Angle, Caliper
from neuroct.results.ventricles import indices_of
from neuroct.scene.case import Case
from neuroct.scene.markups import label_line, read_caliper, read_points, same_points, style_markups, write_points
from neuroct.segments import CALIPER_COLOUR, SKULL_COLOUR
from neuroct.ventricles import SKULL_SPANS, SPANS_OF_INDEX, Indices, Span

ANGLE, SHIFT = "callosal_angle", Span.MIDLINE_SHIFT.key
NAMES = {span.key: str(span) for span in Span} | {ANGLE: "Callosal angle"}
"""By their role, which is also their name in `result.json`."""

ROLES_OF_INDEX = {index: [span.key for span in spans] for index, spans in SPANS_OF_INDEX.items()}
ROLES_OF_INDEX["callosal_angle_degrees"] = [ANGLE]

_SKULL_ROLES = [span.key for span in SKULL_SPANS]


def markup(case: Case, role: str) -> Any:
    if not case.find(role):
        kind = "vtkMRMLMarkupsAngleNode" if role == ANGLE else "vtkMRMLMarkupsLineNode"
        node = case.ensure(role, kind, "Inner skull" if role in _SKULL_ROLES else NAMES[role])  # drawn over the scan
        style_markups(node, SKULL_COLOUR if role in _SKULL_ROLES else CALIPER_COLOUR, text_scale=2.6)
        node.GetDisplayNode().SetVisibility3D(False)  # a caliper can be judged only against its plane
        node.GetDisplayNode().SetPropertiesLabelVisibility(False)
        node.SetDisplayVisibility(role in shown_roles(case))
    return case.find(role)


def automatic_indices(case: Case) -> Indices:
    return indices_of(case.get("record"), case.get("plane_normal_lps"))


def points_of(indices: Indices) -> dict[str, np.ndarray]:
    """The control points of each markup, by its role."""
    shapes: dict[str, Any] = {span.key: caliper for span, caliper in indices.calipers.items()} | {ANGLE: indices.angle}
    return {role: np.array(astuple(shape)) for role, shape in shapes.items() if shape}


def dragged(case: Case) -> dict[str, np.ndarray]:
    """Those that are not where the workflow put them. One that was deleted leaves the automatic value standing."""
    automatic, drawn = points_of(automatic_indices(case)), {role: read_points(case.find(role)) for role in NAMES}
    complete = {role: points for role, points in drawn.items() if len(points) == (3 if role == ANGLE else 2)}
    return {role: points for role, points in complete.items() if not same_points(points, automatic.get(role, ()))}


def current_indices(case: Case) -> Indices:
    indices, moved = automatic_indices(case), dragged(case)
    if SHIFT in moved and indices.frame:  # only the end on the septum is the user's: the other is on the midplane
        moved[SHIFT][0] = indices.frame.to_lps(indices.frame.from_lps(moved[SHIFT][1]) * (0, 1, 1))
    indices = indices.with_calipers({span: Caliper(*moved[span.key]) for span in Span if span.key in moved})
    return indices.with_angle(Angle(*moved[ANGLE])) if ANGLE in moved else indices


def all_as_found(case: Case) -> bool:
    """False once a caliper has been moved, deleted or left half drawn."""
    automatic = points_of(automatic_indices(case))
    return all(same_points(read_points(case.find(role)), automatic.get(role, ())) for role in NAMES)


def draw(case: Case, indices: Indices, keep: Collection[str] = ()) -> None:
    points = points_of(indices)
    for role in (role for role in NAMES if role not in keep):
        if role in points:
            write_points(markup(case, role), points[role])
        else:
            case.remove(role)


def square_midline_shift(case: Case) -> None:
    """Its start follows its end along the midplane, and is kept out of the mouse's way: the two often coincide."""
    if len(read_points(line := case.find(SHIFT))) == 2:
        write_points(line, points_of(current_indices(case))[SHIFT])
        if line.GetNthControlPointVisibility(0):
            line.SetNthControlPointVisibility(0, False)


def label_lines(case: Case, *, lengths: bool) -> None:
    """Text runs to the right, so it stands at the end on the patient's left, or at the top."""
    for span in Span:
        if caliper := read_caliper(line := case.find(span.key)):
            is_end = span.key == SHIFT or (caliper.end_lps - caliper.start_lps)[2 if span.is_height else 0] > 0
            label_line(line, f"{caliper.length_mm:.1f} mm" if lengths else "", int(is_end))
            line.GetDisplayNode().SetPropertiesLabelVisibility(False)  # as a scene of 0.2.0 has it on
            line.GetDisplayNode().SetPointLabelsVisibility(True)


def shown_roles(case: Case) -> list[str]:
    return ROLES_OF_INDEX.get(case.get("shown_index"), [])


def show_index(case: Case, index: str | None) -> None:
    """One index's calipers at a time: their planes lie close together, and their labels would overlap."""
    case.set("shown_index", index)
    for role in NAMES:
        if node := case.find(role):
            node.SetDisplayVisibility(role in shown_roles(case))
