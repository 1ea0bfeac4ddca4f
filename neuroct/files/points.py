"""Slicer's point lists: .mrk.json and .fcsv."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuroct.errors import InputError
from neuroct.files.paths import read_text
from neuroct.files.tables import plain_name
from neuroct.volume import RAS_TO_LPS

TO_LPS = {"LPS": np.ones(3), "1": np.ones(3), "RAS": RAS_TO_LPS, "0": RAS_TO_LPS}  # older files give the number
MM_PER_UNIT = {"mm": 1.0, "um": 1e-3}
STATUSES = ("undefined", "preview", "defined", "missing")  # an .fcsv file gives the index
FCSV_POSITION, FCSV_LABEL, FCSV_STATUS = slice(1, 4), 11, 14  # its columns


@dataclass(frozen=True, eq=False)
class Point:
    label: str
    lps: np.ndarray


def read_points(path: Path | str) -> list[Point]:
    """The points that were placed, in the file's order."""
    path = Path(path)
    if path.suffix.lower() not in (".json", ".fcsv"):
        raise InputError(f"{path.name} is not a point list. Save the points from Slicer as .mrk.json or .fcsv.")
    text = read_text(path, "Save the points from Slicer again.")
    points = list(_from_json(path.name, text) if path.suffix.lower() == ".json" else _from_fcsv(path.name, text))
    if not points:
        raise InputError(f"{path.name} holds no point that was placed. Save a point list with at least one.")
    return points


def read_ventricle_points(path: Path | str) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The points labelled "ventricle", and those labelled "not ventricle"."""
    inside, outside = [], []
    for point in read_points(path):
        name = plain_name(point.label).replace("_", "")
        if name.startswith(("notventricle", "notaventricle", "nonventricle", "noventricle")):
            outside.append(point.lps)
        elif name.startswith("ventricle"):
            inside.append(point.lps)
        else:
            raise InputError(f"{Path(path).name}: start each point's label with 'ventricle' or 'not ventricle'.")
    return inside, outside


def _from_json(name: str, text: str) -> Iterator[Point]:
    try:
        for markup in json.loads(text)["markups"]:
            if plain_name(markup["type"]) != "fiducial":
                continue
            unit = markup.get("coordinateUnits", "mm")  # a name, or a code that starts with the name
            scale = _to_lps(name, markup.get("coordinateSystem", "LPS"))
            scale = scale * MM_PER_UNIT[unit if isinstance(unit, str) else unit[0]]
            for number, point in enumerate(markup.get("controlPoints", []), 1):
                place = f"{name}, point {number}"
                if _is_placed(place, point.get("positionStatus", "")) and "position" in point:
                    yield Point(str(point.get("label") or ""), _position(place, point["position"]) * scale)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON at line {error.lineno}. Save it from Slicer again.") from error
    except (AttributeError, LookupError, TypeError) as error:
        raise InputError(f"{name} is not a Slicer point list in mm. Save the points as .mrk.json.") from error


def _from_fcsv(name: str, text: str) -> Iterator[Point]:
    system = None
    for number, line in enumerate(text.splitlines(), 1):
        place, delimiter = f"{name}, line {number}", max(";\t,", key=line.count)  # a spreadsheet may have saved it
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        if not any(cells):
            continue
        if cells[0].startswith("#"):
            key, _, value = cells[0].partition("=")
            system = value if plain_name(key) == "coordinatesystem" else system
            continue
        if system is None:
            raise InputError(f"{name} does not say if it is LPS or RAS. Start it with '# CoordinateSystem = LPS'.")
        cells += [""] * FCSV_STATUS  # older files have fewer columns
        if _is_placed(place, cells[FCSV_STATUS].partition(".")[0]):
            numbers = [cell if delimiter == "," else cell.replace(",", ".") for cell in cells[FCSV_POSITION]]
            yield Point(cells[FCSV_LABEL], _position(place, numbers) * _to_lps(name, system))


def _is_placed(place: str, status: str) -> bool:
    """A point without a status is placed. One with an unknown status is never dropped unnoticed."""
    names = {str(index): name for index, name in enumerate(STATUSES)} | {name: name for name in STATUSES}
    if (known := names.get(plain_name(status) or "defined")) is None:
        raise InputError(f"{place}: the position's status must be one of {', '.join(STATUSES)}.")
    return known == "defined"


def _to_lps(name: str, system: str) -> np.ndarray:
    if (key := system.strip().upper()) not in TO_LPS:
        raise InputError(f"{name} has the coordinate system '{key}'. Save the points in LPS or RAS.")
    return TO_LPS[key]


def _position(place: str, values: list) -> np.ndarray:
    try:
        return np.asarray_chkfinite(values, float).reshape(3)
    except ValueError as error:
        raise InputError(f"{place}: the position must be three numbers, such as 12.5, -3, 40.") from error
