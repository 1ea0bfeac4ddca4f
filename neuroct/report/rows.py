"""A result's values as rows of text, for the report's tables and for the terminal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from neuroct.quantity import PACKING_DENSITY, SAC_QUANTITIES, VENTRICLE_QUANTITIES, Quantity, value_at
from neuroct.ventricles import SPANS_OF_INDEX


@dataclass(frozen=True)
class Row:
    """`reason` says why `value` is None."""

    key: str
    quantity: Quantity
    value: float | None
    interval: tuple[float, float] | None = None
    reason: str = ""
    edited: bool = False

    @property
    def label(self) -> str:
        return self.quantity.label

    @property
    def interval_text(self) -> str:
        return " to ".join(map(self.quantity.number, self.interval)) if self.interval else ""


def as_text(rows: list[Row]) -> list[tuple[str, str]]:
    """Labels and values for the terminal. A reason that several rows share is given once."""
    lines, given = [], set()
    for row in rows:
        reason = "" if row.reason in given else row.reason
        note = f"(90 % interval {row.interval_text})" if row.interval else reason
        lines.append((row.label, f"{row.quantity.text(row.value):9}  {note}".rstrip()))
        given.add(row.reason)
    return lines


def aneurysm_rows(values: Mapping[str, Any]) -> list[Row]:
    """From one entry of "aneurysms"."""
    return [
        Row(
            key,
            quantity,
            values[key],
            values.get(f"{key}_interval"),
            values["unmeasured"].get(key, ""),
            key in values["edited"],
        )
        for key, quantity in (SAC_QUANTITIES | {"packing_density": PACKING_DENSITY}).items()
        if key in values
    ]


def ventricle_rows(record: Mapping[str, Any]) -> list[Row]:
    return [
        Row(
            key,
            quantity,
            value_at(record, key),
            reason=record["unmeasured"].get(key, ""),
            edited=any(span.name.lower() in record["edited"] for span in SPANS_OF_INDEX.get(key, ())),
        )
        for key, quantity in VENTRICLE_QUANTITIES.items()
    ]
