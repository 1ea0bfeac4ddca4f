"""The list of aneurysms, the selected one's values, and the warnings."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from slicer.i18n import tr as _

from AneurysmSegmentationLib import markups
from AneurysmSegmentationLib.sacs import CALIPER_KEYS
from AneurysmSegmentationLib.sections.state import State
from AneurysmSegmentationLib.values import Value
from neuroct.panel.controls import allow, unless
from neuroct.panel.notices import Notice
from neuroct.panel.table import ResultsTable, Row
from neuroct.quantity import SAC_QUANTITIES
from neuroct.segments import sac_segment

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_LISTED_KEYS = (*CALIPER_KEYS, "volume_mm3")
_MAIN_KEYS = (*_LISTED_KEYS, "fusiform_diameter_mm", "fusiform_length_mm", "packing_density")
BLANK = "\N{EN DASH}"


class Results:
    """Values that are out of date are blanked, and their rows stay, so that the controls below do not jump."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel, ui = panel, panel.ui
        self.warnings = Notice(ui.warningsLabel)
        self.aneurysms, self.values = ResultsTable(ui.aneurysmsTable), ResultsTable(ui.valuesTable)
        self.indices = ResultsTable(ui.indicesTable)
        ui.aneurysmsTable.connect(
            "cellClicked(int, int)", lambda row, _column: panel.act(lambda: self._select(row + 1))
        )
        ui.valuesTable.connect("cellClicked(int, int)", lambda row, _column: panel.act(lambda: self._show_value(row)))

    def refresh(self, state: State) -> None:
        ui, record, current = self._panel.ui, state.record, not state.outdated
        news = [_(state.outdated)] if record and state.outdated and not self._panel.is_following else []
        self.warnings.show(news or (record["warnings"] if record else ()))
        entries = record["aneurysms"] if record else []
        self.aneurysms.show(
            (_("Aneurysm"), *(_(SAC_QUANTITIES[key].label) for key in _LISTED_KEYS)),
            [_aneurysm_row(number, entry, current) for number, entry in enumerate(entries, 1)],
        )
        if state.number:
            ui.aneurysmsTable.selectRow(state.number - 1)
        values = state.values
        self.values.show(
            (_(sac_segment(state.number or 1).name), _("In 3D"), _("90 % interval"), _("Projected"), _("Source")),
            [_value_row(value, current, full=True) for key, value in values.items() if key in _MAIN_KEYS],
        )
        self.indices.show(
            (_("Index"), _("Value"), _("Source")),
            [_value_row(value, current, full=False) for key, value in values.items() if key not in _MAIN_KEYS],
        )
        ui.indicesBox.setVisible(bool(values))
        allow(ui.removeButton, self._panel.obstacle or unless(state.number, _("There is no aneurysm to remove.")))
        self.label_calipers(state if current else None)

    def label_calipers(self, state: State | None) -> None:
        """Lengths stand beside the lines only while the panel is there to keep them true."""
        panel, values = self._panel, state.values if state else {}
        for key in CALIPER_KEYS if panel.state.number else ():
            if line := panel.chosen.find(panel.state.sac.role(key)):
                name, value = _(SAC_QUANTITIES[key].label), values.get(key)
                if value and line.GetDisplayVisibility():
                    markups.label_line(line, f"{name} {SAC_QUANTITIES[key].text(value.row.value)}", _free_end(value))
                else:
                    markups.label_line(line, name)

    def _select(self, number: int) -> None:
        self._panel.logic.select(self._panel.scan_node, number).run()
        self._panel.views.present()

    def _show_value(self, row: int) -> None:
        self._panel.views.go_to([value for key, value in self._panel.state.values.items() if key in _MAIN_KEYS][row])


def _free_end(value: Value) -> int:
    """Labels run to the right, so from the end on the right they do not cover the sac. The depth's is at the dome."""
    if value.row.key == "depth_mm" or not (value.caliper and value.view):
        return 1
    right = np.cross(value.view.direction_lps, value.view.up_lps)
    return int((value.caliper.end_lps - value.caliper.start_lps) @ right > 0)


def _aneurysm_row(number: int, entry: dict, current: bool) -> Row:
    cells = [
        SAC_QUANTITIES[key].text(entry[key]) if current and entry[key] is not None else BLANK for key in _LISTED_KEYS
    ]
    segment = sac_segment(number)
    name = _(segment.name) + (_(" (edited)") if entry["edited"] else "")
    return Row((name, *cells), _("Click to centre the views on it."), colour=segment.colour)


def _value_row(value: Value, current: bool, *, full: bool) -> Row:
    row = value.row
    source = "" if row.value is None else _source(value.edited)
    projected = "" if value.projected_mm is None else row.quantity.text(value.projected_mm)
    cells = (row.quantity.text(row.value), *((row.interval_text, projected) if full else ()), source)
    tooltip = row.reason or _definition(row.key)
    if value.view:
        text = _("Projected: this caliper on the camera plane at {angles}. Click to return to that view.")
        tooltip += "\n" + text.format(angles=value.view.c_arm)
    shown = cells if current else (BLANK, *[""] * (len(cells) - 1))
    return Row((_(row.label), *shown), tooltip, colour=markups.COLOURS.get(row.key))


@cache
def _source(edited: bool) -> str:
    return _("edited") if edited else _("automatic")


@cache
def _definition(key: str) -> str:
    return {
        "neck_mm": _("The longest chord of the neck, in the neck's plane."),
        "width_mm": _("The longest chord of any section parallel to the neck's plane."),
        "depth_mm": _("The greatest height of the sac above the neck's plane."),
        "volume_mm3": _("The contrast-filled lumen of the sac, closed at the neck. Thrombus is not included."),
        "max_size_mm": _("The longest chord of the sac, in any direction."),
        "neck_mean_diameter_mm": _("4 x the neck's area / its perimeter."),
        "parent_diameter_mm": _("The diameter of the artery beside the neck."),
        "area_mm2": _("The wall of the sac, without the neck's opening."),
        "aspect_ratio": _("Depth / mean neck diameter."),
        "dome_to_neck_ratio": _("Width / neck."),
        "size_ratio": _("The greatest distance from the neck's centre to the dome / parent vessel diameter."),
        "undulation": _("1 - volume / volume of the convex hull. A convex sac gives 0."),
        "ellipticity": _("How elongated the convex hull is. A hemisphere gives 0."),
        "non_sphericity": _("Elongation and undulation together. A hemisphere gives 0."),
        "fusiform_diameter_mm": _("The greatest diameter of the dilated segment."),
        "fusiform_length_mm": _("The length of the dilated segment."),
        "packing_density": _("The coils' volume / the sac's volume."),
    }.get(key, "")
