"""The points with which a user corrects the segmentation."""

from enum import StrEnum
from typing import Any

from neuroct.scene.case import Case
from neuroct.scene.markups import read_points, same_points, style_markups


class PointKind(StrEnum):
    """Each value is the role of its point list, and the argument of `measure_ventricles` that takes it."""

    VENTRICLE = "ventricle_lps"
    NOT_VENTRICLE = "not_ventricle_lps"


POINT_COLOURS = {PointKind.VENTRICLE: (0.2, 0.9, 0.3), PointKind.NOT_VENTRICLE: (1.0, 0.25, 0.25)}
_NAMES = {PointKind.VENTRICLE: "Ventricle", PointKind.NOT_VENTRICLE: "Not ventricle"}


def point_list(case: Case, kind: PointKind) -> Any:
    if not case.find(kind):
        style_markups(case.ensure(kind, "vtkMRMLMarkupsFiducialNode", _NAMES[kind]), POINT_COLOURS[kind])
    return case.find(kind)


def placed_points(case: Case) -> dict[str, Any]:
    return {kind: read_points(case.find(kind)) for kind in PointKind}


def same_point_lists(points: dict[str, Any], others: dict[str, Any]) -> bool:
    return all(same_points(points[kind], others[kind]) for kind in PointKind)
