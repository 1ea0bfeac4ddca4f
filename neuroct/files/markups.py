"""Writes calipers as Slicer lines."""

import json
from pathlib import Path

from neuroct.caliper import Caliper
from neuroct.segments import Colour

# Slicer recognises the format by this address; it fetches nothing
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/"
    "Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"
)


def write_calipers(path: Path, calipers: list[tuple[str, Caliper, Colour]]) -> None:
    """Each caliper comes with its name and colour."""
    markups = [_line(*caliper) for caliper in calipers]
    path.write_text(json.dumps({"@schema": SCHEMA, "markups": markups}, indent=1) + "\n", encoding="utf-8")


def _line(name: str, caliper: Caliper, colour: Colour) -> dict:
    return {
        "type": "Line",
        "name": name,
        "coordinateSystem": "LPS",
        "coordinateUnits": "mm",
        "controlPoints": [
            {"id": str(number), "label": f"{name}-{number}", "position": point.tolist(), "positionStatus": "defined"}
            for number, point in enumerate((caliper.start_lps, caliper.end_lps), 1)
        ],
        "measurements": [{"name": "length", "enabled": True, "value": caliper.length_mm, "units": "mm"}],
        "display": {"color": colour, "selectedColor": colour, "pointLabelsVisibility": False},
    }
