"""The panel's table of results."""

from functools import cache

from slicer.i18n import tr as _

from neuroct.panel.table import Row
from neuroct.quantity import VENTRICLE_QUANTITIES, value_at
from neuroct.results.record import Record
from neuroct.segments import VENTRICLES
from neuroct.ventricles import Part
from VentriclePVELib.stored import is_edited, mask_volume

KEYS = tuple(VENTRICLE_QUANTITIES)
SEGMENT_OF_KEY = {f"volume_ml.{Part(segment.label).key}": segment for segment in VENTRICLES}


def header(record: Record | None) -> tuple[str, ...]:
    edited = record and any(is_edited(record, key) for key in KEYS)
    return _("Measure (* edited)") if edited else _("Measure"), _("Value"), _("Voxel volume")


def result_rows(record: Record) -> list[Row]:
    return [_row(record, key) for key in KEYS]


def _row(record: Record, key: str) -> Row:
    quantity, counted, segment = VENTRICLE_QUANTITIES[key], mask_volume(record, key), SEGMENT_OF_KEY.get(key)
    value = value_at(record, key)
    label = _("Ventricles / intracranial") if key == "intracranial_share" else quantity.label  # the panel is narrow
    name = label + (" *" if value is not None and is_edited(record, key) else "")
    cells = (name, quantity.text(value), "" if counted is None else quantity.text(counted))
    tooltip = record["unmeasured"].get(key) or _definition(key)
    return Row(cells, tooltip, bold=key == "volume_ml.total", colour=segment.colour if segment else None)


@cache
def _definition(key: str) -> str:
    volume = _(
        "The value sums each voxel's share of CSF, without choroid plexus.\n"
        "The voxel volume counts whole voxels, as Segment Statistics does."
    )
    return {
        "evans_index": _("Span of the frontal horns / inner skull in the same plane. Over 0.3 is the usual limit."),
        "frontal_occipital_horn_ratio": _("(Frontal span + occipital span) / (2 x widest inner skull)."),
        "third_ventricle_width_mm": _("Its greatest width from left to right."),
        "intracranial_volume_ml": _("Everything inside the skull."),
        "intracranial_share": _("All ventricles / intracranial volume."),
    }.get(key, volume)
