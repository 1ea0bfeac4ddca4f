"""Writes calipers, angles and points as Slicer's markups."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from neuroct.caliper import Angle, Caliper
from neuroct.segments import Colour

# Slicer recognises the format by this address; it fetches nothing
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/"
    "Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"
)


def write_calipers(path: Path, calipers: Iterable[tuple[str, Caliper | Angle, Colour]]) -> None:
    """Each caliper comes with its name and colour."""
    _write(path, [_markup(*caliper) for caliper in calipers])


def write_point_list(path: Path, points_lps: Mapping[str, Sequence[float]]) -> None:
    points = [{"label": label, "position": point_lps} for label, point_lps in points_lps.items()]
    _write(path, [{"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm", "controlPoints": points}])


def _write(path: Path, markups: list[dict]) -> None:
    path.write_text(json.dumps({"@schema": SCHEMA, "markups": markups}, indent=1) + "\n", encoding="utf-8")


def _markup(name: str, caliper: Caliper | Angle, colour: Colour) -> dict:
    if isinstance(caliper, Angle):
        kind, measurement = "Angle", {"name": "angle", "value": caliper.degrees, "units": "deg"}
    else:
        kind, measurement = "Line", {"name": "length", "value": caliper.length_mm, "units": "mm"}
    return {
        "type": kind,
        "name": name,
        "coordinateSystem": "LPS",
        "coordinateUnits": "mm",
        "controlPoints": [
            {"id": str(number), "label": f"{name}-{number}", "position": point.tolist(), "positionStatus": "defined"}
            for number, point in enumerate(astuple(caliper), 1)
        ],
        "measurements": [measurement | {"enabled": True}],
        "display": {"color": colour, "selectedColor": colour, "pointLabelsVisibility": False},
    }
