"""A result's values as rows of text, for the report's tables and for the terminal."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from neuroct.files.voxel_size import NO_SPACING
from neuroct.quantity import VENTRICLE_QUANTITIES, Quantity, interval_at, planned_lengths, shown_quantities, value_at
from neuroct.ventricles import SPANS_OF_INDEX

UNSCALED = "voxel size unknown"
CALIPERS_OF_SAC_VALUE = {
    "neck_mean_diameter_mm": ("neck_mm",),
    "aspect_ratio": ("neck_mm", "depth_mm"),
    "dome_to_neck_ratio": ("neck_mm", "width_mm"),
}


@dataclass(frozen=True)
class Row:
    """`reason` says why `value` is None, and `caveat` must stand beside it wherever it is shown."""

    key: str
    quantity: Quantity
    value: float | None
    interval: tuple[float, float] | None = None
    reason: str = ""
    edited: bool = False
    caveat: str = ""

    @property
    def label(self) -> str:
        return self.quantity.label

    @property
    def text(self) -> str:
        return self.quantity.text(self.value) + (f" ({self.caveat})" if self.caveat else "")

    @property
    def interval_text(self) -> str:
        return " to ".join(map(self.quantity.number, self.interval)) if self.interval else ""


def as_text(rows: list[Row]) -> list[tuple[str, str]]:
    """Labels and values for the terminal. A reason that several rows share is given once."""
    lines, given = [], set()
    for row in rows:
        reason = "" if row.reason in given else row.reason
        note = f"(90 % interval {row.interval_text})" if row.interval else reason
        lines.append((row.label, f"{row.text:9}  {note}".rstrip()))
        given.add(row.reason)
    return lines


def unchanged_keys(quantities: Mapping[str, Quantity], now: Mapping[str, Any], before: Mapping[str, Any]) -> list[str]:
    """The values that read the same as before an edit of the segments, and so are not marked as edited."""
    return [
        key
        for key, quantity in quantities.items()
        if key.partition(".")[0] in now.keys() & before.keys()
        and quantity.text(value_at(now, key)) == quantity.text(value_at(before, key))
    ]


def place_text(point_lps: Iterable[float]) -> str:
    """As `--lps` takes it."""
    return " ".join(f"{value:z.1f}" for value in point_lps)


def aneurysm_rows(values: Mapping[str, Any], edited: Collection[str] = (), warnings: Collection[str] = ()) -> list[Row]:
    """From one entry of "aneurysms", and the "edited" and "warnings" of its record."""
    values = {**values, "edited": [*edited, *values["edited"]], "warnings": warnings}
    return [
        _row(values, key, quantity, ("segmentation", "neck_curve", key, *CALIPERS_OF_SAC_VALUE.get(key, ())))
        for key, quantity in shown_quantities(values).items()
        if key in values
    ]


def planning_rows(values: Mapping[str, Any], warnings: Collection[str] = ()) -> list[Row]:
    caveat = UNSCALED if NO_SPACING in warnings else ""
    return [Row(key, quantity, length_mm, caveat=caveat) for key, quantity, length_mm, _ in planned_lengths(values)]


def ventricle_rows(record: Mapping[str, Any]) -> list[Row]:
    """Values that the record's release did not measure get no row."""
    return [
        _row(record, key, quantity, _ventricle_sources(key))
        for key, quantity in VENTRICLE_QUANTITIES.items()
        if key.partition(".")[0] in record
    ]


def _ventricle_sources(key: str) -> tuple[str, ...]:
    if key in SPANS_OF_INDEX:
        return "segmentation", "frame", *(span.key for span in SPANS_OF_INDEX[key])
    if key == "callosal_angle_degrees":
        return "segmentation", "frame", "callosal_angle"
    return () if key == "intracranial_volume_ml" else ("segmentation",)


def _row(values: Mapping[str, Any], key: str, quantity: Quantity, sources: Iterable[str]) -> Row:
    """A value counts as edited if the user changed anything that it is computed from."""
    if key in values.get("unchanged_by_edits", ()):
        sources = set(sources) - {"segmentation"}
    reason = values["unmeasured"].get(key, "")
    value, edited = value_at(values, key), not set(values["edited"]).isdisjoint(sources)
    unscaled = value is not None and quantity.unit.startswith("m") and NO_SPACING in values.get("warnings", ())
    return Row(key, quantity, value, interval_at(values, key), reason, edited, UNSCALED if unscaled else "")
