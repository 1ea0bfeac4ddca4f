"""The list of aneurysms, the selected one's values, and the warnings."""

from dataclasses import astuple
from functools import cache
from itertools import product

import numpy as np
from slicer.i18n import tr as _

from AneurysmSegmentationLib import markups
from AneurysmSegmentationLib.sacs import CALIPER_KEYS
from AneurysmSegmentationLib.sections import views
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from AneurysmSegmentationLib.values import Value, short_location, view_of
from neuroct.aneurysm.sac import View
from neuroct.panel.notices import Notice
from neuroct.panel.table import BLANK, ResultsTable, Row
from neuroct.panel.views import centre_slices
from neuroct.quantity import SAC_QUANTITIES
from neuroct.results.record import Record
from neuroct.scene.markups import label_line
from neuroct.segments import VESSELS, sac_segment

_LABEL_HEIGHT_MM = 1.2
_LISTED_KEYS = ("max_size_mm", "neck_mm", "dome_to_neck_ratio", "volume_mm3")
_MAIN_KEYS = (
    "max_size_mm",
    *CALIPER_KEYS,
    "dome_to_neck_ratio",
    "volume_mm3",
    "fusiform_diameter_mm",
    "fusiform_length_mm",
    "packing_density",
)
_PLANNED_KEYS = ("parent_diameter_mm", "dome_least_width_mm", "dome_mean_width_mm")  # the Plan step shows these
_VESSEL_KEYS = ("parent_diameter_mm", *CALIPER_KEYS)


class Results(AneurysmSection):
    """Values that are out of date are blanked, and their rows stay, so that the controls below do not jump."""

    follows_drags = True

    def connect(self) -> None:
        ui = self.ui
        self.warnings = Notice(ui.warningsLabel)
        self.aneurysms, self.values = ResultsTable(ui.aneurysmsTable), ResultsTable(ui.valuesTable)
        self.indices = ResultsTable(ui.indicesTable)
        self.actions.on_row(ui.aneurysmsTable, lambda row: self._select(self.aneurysms.rows[row].key))
        self.actions.on_row(ui.valuesTable, lambda row: self._show_value(self.state.values[self.values.rows[row].key]))

    def draw(self, state: State) -> None:
        current, values = state.shows_values, state.values
        self.warnings.show(state.warnings)
        has_caveat = any(value.row.caveat for value in values.values())  # the list has no room for it
        entries = enumerate(state.record["aneurysms"] if state.record else (), 1)
        rows = [
            _aneurysm_row(n, entry, current and not state.blinded and not has_caveat)
            for n, entry in entries
            if not entry.get("same_sac_as")
        ]
        shown = {key: current and (key in state.sac.pinned or not state.blinded) for key in values}
        is_vessel = bool(state.entry) and _is_vessel(state.entry)
        names = {"parent_diameter_mm": _("Vessel diameter")}
        main_keys = _VESSEL_KEYS if is_vessel else _MAIN_KEYS
        main = [key for key in main_keys if key in values and (values[key].row.value is not None or not is_vessel)]
        self.aneurysms.show((_("Aneurysm"), _("Max. size"), _("Neck"), _("Dome/neck"), _("Volume")), rows)
        self.aneurysms.select(state.number)
        self.values.show(
            (
                _name(state.number, state.entry) if state.entry else "",
                _("In 3D"),
                _("90 % interval"),
                _("Projected"),
                _("Source"),
            ),
            [_value_row(values[key], shown[key], full=True, name=names.get(key, "")) for key in main],
        )
        further = [] if is_vessel else [key for key in values if key not in (*main, *_PLANNED_KEYS)]
        self.indices.show(
            (_("Index"), _("Value"), _("Source")),
            [_value_row(values[key], shown[key], full=False) for key in further],
        )
        self.ui.indicesBox.setVisible(bool(self.indices.rows))
        self._label_calipers(lengths=current)

    def forget(self) -> None:
        self.drop_lengths()

    def drop_lengths(self) -> None:
        self._label_calipers(lengths=False)

    def _label_calipers(self, *, lengths: bool) -> None:
        state = self.state
        ends = _label_ends(state.values, view_of(state.entry["neck_view"])) if state.number and lengths else {}
        for key in CALIPER_KEYS if state.number else ():
            if line := state.case.find(state.sac.role(key)):
                name, value = _(SAC_QUANTITIES[key].label), state.values[key]
                if lengths and line.GetDisplayVisibility():
                    label_line(line, f"{name} {value.row.text}", ends.get(key, 1))
                else:
                    label_line(line, name)

    def _select(self, number: int) -> None:
        self.logic.select(self.state.scan, number).run()
        views.present(self.state.case)

    def _show_value(self, value: Value) -> None:
        """In the view that is stored with its caliper."""
        if value.caliper:
            views.look_at(self.state.entry, value.view)
            centre_slices(value.caliper.middle_lps)


def _label_ends(values: dict[str, Value], view: View | None) -> dict[str, int]:
    """For each caliper, the end that carries its label: on lines of their own, and else to the right, as text runs."""
    calipers = {key: caliper for key in CALIPER_KEYS if (caliper := values[key].caliper)}
    if view is None:
        return dict.fromkeys(calipers, 1)
    right = np.cross(view.direction_lps, view.up_lps)

    def merit(ends: tuple[int, ...]) -> tuple[float, float]:
        points_lps = np.array([astuple(caliper)[end] for caliper, end in zip(calipers.values(), ends, strict=True)])
        return np.diff(np.sort(points_lps @ view.up_lps)).min(initial=_LABEL_HEIGHT_MM), (points_lps @ right).sum()

    choices = product(*((1,) if key == "depth_mm" else (0, 1) for key in calipers))  # the depth's is at the dome
    return dict(zip(calipers, max(choices, key=merit), strict=True)) if calipers else {}


def _is_vessel(entry: Record) -> bool:
    """Whether the click holds no aneurysm."""
    return entry["volume_mm3"] is None


def _name(number: int, entry: Record) -> str:
    return _("No aneurysm") if _is_vessel(entry) else _(sac_segment(number).name)


def _aneurysm_row(number: int, entry: Record, current: bool) -> Row:
    cells = [
        SAC_QUANTITIES[key].text(entry[key]) if current and entry[key] is not None else BLANK for key in _LISTED_KEYS
    ]
    location = entry.get("location", "")
    name = ", ".join(filter(None, (_name(number, entry), short_location(location)))) + (" *" if entry["edited"] else "")
    colour = VESSELS.colour if _is_vessel(entry) else sac_segment(number).colour
    tooltip = _("Click to centre the views on it. A star marks corrections.")
    return Row((name, *cells), f"{location}\n{tooltip}".strip(), colour=colour, key=number)


def _value_row(value: Value, current: bool, *, full: bool, name: str = "") -> Row:
    row = value.row
    source = "" if row.value is None else _source(row.edited)
    projected = "" if value.projected_mm is None or row.caveat else row.quantity.text(value.projected_mm)
    cells = (row.text, *((row.interval_text, projected) if full else ()), source)
    tooltip = row.reason or _definition(row.key)
    if value.view:
        text = _("Projected: this caliper on the camera plane at {angles}. Click to return to that view.")
        tooltip += "\n" + text.format(angles=value.view.c_arm)
    shown = cells if current else (BLANK, *[""] * (len(cells) - 1))
    return Row(
        (name or _(row.label), *shown),
        tooltip,
        bold=row.key == "max_size_mm",
        colour=markups.COLOURS.get(row.key),
        key=row.key,
    )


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
        "parent_diameter_mm": _("The diameter of the artery at the click."),
        "mean_artery_diameter_mm": _("The mean of the diameters of all arteries that meet at the neck."),
        "area_mm2": _("The wall of the sac, without the neck's opening."),
        "aspect_ratio": _("Depth / mean neck diameter."),
        "dome_to_neck_ratio": _("Width / neck."),
        "size_ratio": _("The greatest distance from the neck's centre to the dome / the arteries' mean diameter."),
        "undulation": _("1 - volume / volume of the convex hull. A convex sac gives 0."),
        "ellipticity": _("How elongated the convex hull is. A hemisphere gives 0."),
        "non_sphericity": _("Elongation and undulation together. A hemisphere gives 0."),
        "fusiform_diameter_mm": _("The greatest diameter of the dilated segment."),
        "fusiform_length_mm": _("The length of the dilated segment."),
        "packing_density": _("The coils' volume / the sac's volume."),
    }.get(key, "")
