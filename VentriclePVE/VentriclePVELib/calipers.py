"""The calipers of the indices, as lines that the user can drag."""

from collections.abc import Collection
from typing import Any

import numpy as np

from neuroct.caliper import Caliper
from neuroct.scene.case import Case
from neuroct.scene.markups import read_caliper, same_points, style_markups, write_caliper
from neuroct.segments import CALIPER_COLOUR
from neuroct.ventricles import SPANS_OF_INDEX, Indices, Span

_SKULL_COLOUR = (1.0, 0.45, 0.45)
_SKULL_SPANS = (Span.SKULL_AT_FRONTAL_HORNS, Span.WIDEST_SKULL)


def role_of(span: Span) -> str:
    """Also the caliper's key in `result.json`."""
    return span.name.lower()


def caliper_line(case: Case, span: Span) -> Any:
    if not case.find(role_of(span)):
        name = "Inner skull" if span is Span.SKULL_AT_FRONTAL_HORNS else str(span)  # the name is drawn over the scan
        line = case.ensure(role_of(span), "vtkMRMLMarkupsLineNode", name)
        style_markups(line, _SKULL_COLOUR if span in _SKULL_SPANS else CALIPER_COLOUR, glyph_scale=2.0, text_scale=2.6)
        line.GetDisplayNode().SetVisibility3D(False)  # a caliper can be judged only against its plane
        line.SetDisplayVisibility(span in shown_spans(case))
    return case.find(role_of(span))


def automatic_indices(case: Case) -> Indices:
    ends = case.get("automatic_calipers", {})
    calipers = {span: Caliper(*np.array(ends[role_of(span)])) for span in Span if role_of(span) in ends}
    return Indices(calipers, np.array(case.get("plane_normal_lps")))


def dragged_calipers(case: Case) -> dict[Span, Caliper]:
    """Those that are not where the workflow put them. A line that was deleted leaves the automatic value standing."""
    automatic = case.get("automatic_calipers", {})
    drawn = {span: read_caliper(case.find(role_of(span))) for span in Span}
    return {
        span: caliper
        for span, caliper in drawn.items()
        if caliper and not same_points([caliper.start_lps, caliper.end_lps], automatic.get(role_of(span), ()))
    }


def current_indices(case: Case) -> Indices:
    return automatic_indices(case).with_calipers(dragged_calipers(case))


def all_as_found(case: Case) -> bool:
    """False once a caliper has been moved, deleted or left half drawn."""
    drawn = all(read_caliper(case.find(role)) for role in case.get("automatic_calipers", {}))
    return drawn and not dragged_calipers(case)


def write_calipers(case: Case, indices: Indices, keep: Collection[Span]) -> None:
    """Store the automatic calipers, and draw all but those to keep."""
    case.set(
        "automatic_calipers", {role_of(span): [one.start_lps, one.end_lps] for span, one in indices.calipers.items()}
    )
    case.set("plane_normal_lps", indices.plane_normal_lps)
    for span in (span for span in Span if span not in keep):
        if span in indices.calipers:
            write_caliper(caliper_line(case, span), indices.calipers[span])
        else:
            case.remove(role_of(span))


def shown_spans(case: Case) -> tuple[Span, ...]:
    return SPANS_OF_INDEX.get(case.get("shown_index", "evans_index"), ())


def show_index(case: Case, index: str | None) -> None:
    """One index's calipers at a time: their planes lie close together, and their labels would overlap."""
    case.set("shown_index", index)
    for span in Span:
        if line := case.find(role_of(span)):
            line.SetDisplayVisibility(span in shown_spans(case))
