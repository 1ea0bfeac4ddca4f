"""The tables of volumes and of indices, and the warnings."""

from functools import cache, partial

from slicer.i18n import tr as _

from neuroct.panel.controls import allow, unless
from neuroct.panel.notices import Notice
from neuroct.panel.table import BLANK, ResultsTable, Row
from neuroct.panel.views import free_slice_steps
from neuroct.report import rows
from neuroct.segments import VENTRICLES, VENTRICLES_AND_BLOOD
from neuroct.ventricles import Part
from VentriclePVELib import head_frame
from VentriclePVELib.calipers import ROLES_OF_INDEX, label_lines
from VentriclePVELib.scene_reader import voxel_volume_ml
from VentriclePVELib.sections import views
from VentriclePVELib.sections.state import State, VentricleSection

_SEGMENT_OF_KEY = {f"volume_ml.{Part(segment.label).key}": segment for segment in VENTRICLES}
_SEGMENT_OF_KEY["blood_ml"] = VENTRICLES_AND_BLOOD[-1]


class Results(VentricleSection):
    """Values that are out of date are blanked, and their rows stay, so that the controls below do not jump."""

    follows_drags = True

    def connect(self) -> None:
        ui = self.ui
        self.warnings, self._index_warnings = Notice(ui.warningsLabel), Notice(ui.indexWarningsLabel)
        self.volumes, self.indices = ResultsTable(ui.volumesTable), ResultsTable(ui.indicesTable)
        for table in (self.volumes, self.indices):
            self.actions.on_row(table.table, partial(self._go_to, table))
        self.actions.on_click(ui.frameButton, self._toggle_frame)

    @property
    def hint(self) -> str | None:
        text = _(
            "Drag AC and PC in the sagittal view, and the midplane's points in the other two. The calipers follow."
        )
        return text if head_frame.is_shown(self.state.case) else None

    def draw(self, state: State) -> None:
        self.warnings.show(state.warnings)
        self._index_warnings.show(state.warnings)
        values = rows.ventricle_rows(state.record) if state.record else []
        volumes = [self._row(row, self._voxel_volume(row)) for row in values if row.key not in ROLES_OF_INDEX]
        self.volumes.show((_heading(_("Volume"), volumes), _("Value"), _("90 % interval"), _("Voxels")), volumes)
        indices = [self._row(row) for row in values if row.key in ROLES_OF_INDEX]
        self.indices.show((_heading(_("Index"), indices), _("Value"), _("90 % interval")), indices)
        limits = (f"{_label(row)}: {row.quantity.limit}." for row in values if row.quantity.limit)
        self.ui.limitsLabel.text = "\n".join(limits)
        no_frame = unless(state.record and "frame" in state.record, _("This result has no commissures. Press Apply."))
        allow(self.ui.frameButton, state.no_segments or no_frame)
        self.ui.frameButton.checked = bool(state.chosen and head_frame.is_shown(state.case))
        if state.chosen:
            label_lines(state.case, lengths=True)

    def drop_lengths(self) -> None:
        if self.state.chosen:
            label_lines(self.state.case, lengths=False)

    def forget(self) -> None:
        self.drop_lengths()
        if self.state.record:
            free_slice_steps()

    def _voxel_volume(self, row: rows.Row) -> str:
        voxels_ml = voxel_volume_ml(self.state.record or {}, row.key)
        return "" if voxels_ml is None else row.quantity.text(voxels_ml)

    def _row(self, row: rows.Row, *more: str) -> Row:
        cells, segment = (row.text, row.interval_text, *more), _SEGMENT_OF_KEY.get(row.key)
        name = _label(row) + (" *" if row.edited and row.value is not None else "")
        return Row(
            (name, *(cells if self.state.shows_values else (BLANK, *[""] * (len(cells) - 1)))),
            row.reason or "\n".join(filter(None, (_definition(row.key), row.quantity.limit))),
            bold=row.key == "volume_ml.total",
            colour=segment.colour if segment else None,
            key=row.key,
        )

    def _go_to(self, table: ResultsTable, number: int) -> None:
        case, key = self.state.case, table.rows[number].key
        if key in ROLES_OF_INDEX:
            views.go_to_index(case, key)
        else:
            views.go_to_segment(case, _SEGMENT_OF_KEY.get(key))

    def _toggle_frame(self) -> None:
        (views.show_head_frame if self.ui.frameButton.checked else views.show_scan_slices)(self.state.case)


def _heading(name: str, table: list[Row]) -> str:
    return name + (_(" (* edited)") if any(row.cells[0].endswith("*") for row in table) else "")


def _label(row: rows.Row) -> str:
    """The panel is narrow."""
    short = {"intracranial_share": _("Ventricles / intracranial"), "midline_shift_mm": _("Midline shift")}
    return short.get(row.key, row.label)


@cache
def _definition(key: str) -> str:
    volume = _(
        "The value sums each voxel's fraction of CSF, without choroid plexus and blood.\n"
        "Under Voxels, whole voxels are counted, as Segment Statistics does."
    )
    temporal_horn = _("The horn's greatest width, on an axial plane.")
    return {
        "blood_ml": _("Blood within the ventricles. It is not part of their CSF volumes."),
        "csf_and_blood_ml": _("All ventricles, with the blood in them."),
        "evans_index": _("Span of the frontal horns / inner skull in the same plane."),
        "callosal_angle_degrees": _("Between the ventricles' roofs, on the coronal plane through the PC."),
        "midline_shift_mm": _("From the midplane to the septum. It is positive towards the patient's left."),
        "z_evans_index": _("Height of the frontal horn / of the inner skull, on the coronal plane through the AC."),
        "frontal_occipital_horn_ratio": _("(Frontal span + occipital span) / (2 x widest inner skull)."),
        "third_ventricle_width_mm": _("Its greatest width from left to right."),
        "left_temporal_horn_width_mm": temporal_horn,
        "right_temporal_horn_width_mm": temporal_horn,
        "intracranial_volume_ml": _("Everything inside the skull."),
        "intracranial_share": _("All ventricles / intracranial volume."),
    }.get(key, volume)
