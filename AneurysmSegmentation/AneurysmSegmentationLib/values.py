"""The values as the tables show them, from the stored record. They need no computing after a scene is loaded."""

from dataclasses import dataclass

import numpy as np

from AneurysmSegmentationLib.sacs import CALIPER_KEYS, Sac, read_sacs
from neuroct.aneurysm.sac import View
from neuroct.caliper import Caliper
from neuroct.report.rows import Row, aneurysm_rows
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.tables import write_table
from neuroct.segments import sac_segment

_SAME_VALUE = 1e-3  # above the record's rounding


@dataclass(frozen=True)
class Value:
    """A caliper has a view: the one in which it was pinned, or else the one that shows the neck best."""

    row: Row
    edited: bool
    caliper: Caliper | None
    view: View | None

    @property
    def projected_mm(self) -> float | None:
        """The paper's length, on the camera plane."""
        return self.caliper.projected_length_mm(self.view.direction_lps) if self.caliper and self.view else None


def values_of(record: Record, index: int, sac: Sac) -> dict[str, Value]:
    """A value is edited if a correction has a part in it, as a pinned neck has in the dome-to-neck ratio."""
    entry, values = record["aneurysms"][index], {}
    by_hand = "segmentation" in record["edited"] or "neck_curve" in entry["edited"]
    for row in aneurysm_rows(entry):
        automatic = sac.automatic.get(row.key, row.value)
        follows = row.value is not None and (automatic is None or abs(row.value - automatic) > _SAME_VALUE)
        stored = entry["calipers"].get(row.key) if row.key in CALIPER_KEYS else None
        caliper = Caliper(np.array(stored["start_lps"]), np.array(stored["end_lps"])) if stored else None
        view = (_view(stored.get("view")) or neck_view(entry)) if stored else None
        values[row.key] = Value(row, by_hand or row.edited or follows, caliper, view)
    return values


def neck_view(entry: Record) -> View | None:
    return _view(entry["neck_view"])


def write_values(case: Case, outdated: bool = False) -> None:
    """The table node, for the Tables module and for saving. It holds no number that is out of date."""
    record, rows = case.get("record"), []
    for index, sac in enumerate(read_sacs(case)):
        for value in values_of(record, index, sac).values():
            cells = ("", "", "", "", "out of date") if outdated else _cells(value)
            rows.append((sac_segment(index + 1).name, value.row.label, value.row.quantity.unit, *cells))
    rows += [("", "Warning", *[""] * 5, warning) for warning in record["warnings"]]
    header = ("Aneurysm", "Measure", "Unit", "Value", "90 % interval", "Projected", "View", "Source")
    write_table(case.ensure("table", "vtkMRMLTableNode", "Aneurysm measurements"), header, rows)


def _cells(value: Value) -> tuple[str, ...]:
    row = value.row
    own, projected = ("" if one is None else row.quantity.number(one) for one in (row.value, value.projected_mm))
    source = row.reason if row.value is None else "edited" if value.edited else "automatic"
    return own, row.interval_text, projected, value.view.c_arm if value.view else "", source


def _view(stored: Record | None) -> View | None:
    return View(np.array(stored["direction_lps"]), np.array(stored["up_lps"])) if stored else None
