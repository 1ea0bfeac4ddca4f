"""Sorts the content of a `result.json` into the groups of a measurement report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuroct.quantity import VENTRICLE_QUANTITIES, Quantity, interval_at, planned_lengths, shown_quantities
from neuroct.segments import VENTRICLES, VENTRICULAR_BLOOD, Code, sac_segment
from neuroct.ventricles import SPANS_OF_INDEX, Part

ALL_VENTRICLES = Code("35764002", "Brain ventricle")
VOLUMES = {"volume_ml": Quantity("Volume", "ml", 1), "mask_volume_ml": Quantity("Volume of the mask's voxels", "ml", 1)}
FLOW_UNKNOWN = "The direction of flow is not known here: the thickest artery was taken as proximal."
DISCLAIMER = "Measured by research software, not a medical device."


@dataclass(frozen=True)
class Value:
    """Each caliper is its two ends, an angle its three points, and a length along an artery the points of its line."""

    key: str
    quantity: Quantity
    number: float
    interval: Sequence[float] | None = None
    calipers: Sequence[np.ndarray] = ()


@dataclass(frozen=True)
class Group:
    """What was measured of one thing. `label` is its segment's, if it has one."""

    name: str
    kind: Code
    values: Sequence[Value]
    comments: Sequence[str] = ()
    label: int | None = None
    side: Code | None = None


def groups_of(record: Mapping[str, Any]) -> list[Group]:
    """Every group carries the result's warnings, since a viewer may show one group alone."""
    comments = [*(f"Warning: {warning}" for warning in record["warnings"]), DISCLAIMER]
    if record["workflow"] == "ventricles":
        return _ventricle_groups(record, comments)
    sacs = [(number, sac) for number, sac in enumerate(record["aneurysms"], 1) if not sac.get("same_sac_as")]
    return [group for number, sac in sacs for group in _sac_groups(number, sac, comments)]


def _sac_groups(number: int, sac: Mapping[str, Any], comments: list[str]) -> Iterator[Group]:
    """A group that refers to a segment may hold no coordinates, so the calipers get one of their own."""
    segment, quantities = sac_segment(number), shown_quantities(sac)
    values = [
        Value(key, quantity, sac[key], sac.get(f"{key}_interval"))
        for key, quantity in quantities.items()
        if sac.get(key) is not None
    ]
    location = [f"Location: {sac['location']}"] if sac.get("location") else []
    comments = location + _remarks(sac, quantities) + comments
    yield Group(segment.name, segment.type, values, comments, segment.label)
    lengths = [replace(one, interval=None, calipers=_calipers(sac, [one.key])) for one in values]
    if drawn := [one for one in lengths if one.calipers]:
        yield Group(f"{segment.name} calipers", segment.type, drawn, comments)
    planned = [Value(key, name, mm, calipers=[np.array(along)]) for key, name, mm, along in planned_lengths(sac)]
    if planned:
        unsure = [] if sac["planning"]["flow_is_known"] else [FLOW_UNKNOWN]
        yield Group(f"{segment.name} arteries", segment.type, planned, unsure + comments)


def _ventricle_groups(record: Mapping[str, Any], comments: list[str]) -> list[Group]:
    overall = _volumes(record, "total")
    for key, quantity in VENTRICLE_QUANTITIES.items():
        if record.get(key) is not None:
            overall.append(Value(key, quantity, record[key], interval_at(record, key), _lines(record, key)))
    groups = [Group("All ventricles", ALL_VENTRICLES, overall, _remarks(record, VENTRICLE_QUANTITIES) + comments)]
    for member, segment in zip(Part, VENTRICLES, strict=True):
        volumes = _volumes(record, member.key)
        groups.append(Group(segment.name, segment.type, volumes, comments, segment.label, segment.modifier))
    if record.get("blood_ml"):
        blood = Value("volume_ml", VOLUMES["volume_ml"], record["blood_ml"], interval_at(record, "blood_ml"))
        groups.append(Group(VENTRICULAR_BLOOD.name, VENTRICULAR_BLOOD.type, [blood], comments, VENTRICULAR_BLOOD.label))
    return groups


def _lines(record: Mapping[str, Any], key: str) -> list[np.ndarray]:
    """What an index was measured along."""
    if key == "callosal_angle_degrees":
        return [np.array([record["callosal_angle"][end] for end in ("start_lps", "vertex_lps", "end_lps")])]
    return _calipers(record, (span.key for span in SPANS_OF_INDEX.get(key, ())))


def _volumes(record: Mapping[str, Any], part: str) -> list[Value]:
    return [
        Value(key, quantity, record[key][part], interval_at(record, f"{key}.{part}"))
        for key, quantity in VOLUMES.items()
    ]


def _calipers(values: Mapping[str, Any], names: Iterable[str]) -> list[np.ndarray]:
    found = (values["calipers"][name] for name in names if name in values["calipers"])
    return [np.array([caliper["start_lps"], caliper["end_lps"]]) for caliper in found]


def _remarks(values: Mapping[str, Any], quantities: Mapping[str, Quantity]) -> list[str]:
    remarks = [
        f"{quantities[key].label} was not measured. {reason}"
        for key, reason in values["unmeasured"].items()
        if key in quantities
    ]
    return remarks + ([f"Edited by the user: {', '.join(values['edited'])}."] if values["edited"] else [])
