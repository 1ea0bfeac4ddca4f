"""How a measured value is named and shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple


class Quantity(NamedTuple):
    """A unit of "%" shows a share, which is stored from 0 to 1, as a percentage.

    `limit` is the usual limit with its source, to stand beside the value. It is no diagnosis.
    """

    label: str
    unit: str
    decimals: int
    limit: str = ""

    @property
    def in_sentence(self) -> str:
        """The label in lower case, but for names and abbreviations."""
        name = self.label.partition(" (")[0]
        return name if name.startswith(("Evans", "CSF")) else name[0].lower() + name[1:]

    def number(self, value: float) -> str:
        return f"{value * (100 if self.unit == '%' else 1):z.{self.decimals}f}"

    def text(self, value: float | None) -> str:
        return "not measured" if value is None else f"{self.number(value)} {self.unit}".rstrip().replace(" °", "°")

    def signed_text(self, difference: float) -> str:
        text = self.text(difference)
        return text if text.startswith("-") or not float(self.number(difference)) else f"+{text}"


SAC_QUANTITIES = {
    "neck_mm": Quantity("Neck", "mm", 1),
    "width_mm": Quantity("Width", "mm", 1),
    "depth_mm": Quantity("Depth", "mm", 1),
    "volume_mm3": Quantity("Volume", "mm³", 0),
    "max_size_mm": Quantity("Maximum size", "mm", 1),
    "neck_mean_diameter_mm": Quantity("Mean neck diameter", "mm", 1),
    "parent_diameter_mm": Quantity("Parent vessel diameter", "mm", 1),
    "mean_artery_diameter_mm": Quantity("Mean diameter of the arteries at the neck", "mm", 1),
    "dome_least_width_mm": Quantity("Least dome width", "mm", 1),
    "dome_mean_width_mm": Quantity("Mean dome width", "mm", 1),
    "area_mm2": Quantity("Surface area", "mm²", 0),
    "aspect_ratio": Quantity("Aspect ratio", "", 2),
    "dome_to_neck_ratio": Quantity("Dome-to-neck ratio", "", 2),
    "size_ratio": Quantity("Size ratio", "", 2),
    "undulation": Quantity("Undulation index", "", 2),
    "ellipticity": Quantity("Ellipticity index", "", 2),
    "non_sphericity": Quantity("Non-sphericity index", "", 2),
    "fusiform_diameter_mm": Quantity("Fusiform diameter", "mm", 1),
    "fusiform_length_mm": Quantity("Fusiform length", "mm", 1),
}
"""By their key in an aneurysm's values, in the order in which to show them."""

NECK_LENGTH = Quantity("Neck length along the artery", "mm", 1)
LOCAL_GROWTH = Quantity("Local growth", "mm", 1)
PACKING_DENSITY = Quantity("Packing density", "%", 1)
VESSEL_QUANTITIES = {
    "lumen_volume_ml": Quantity("Segmented lumen", "ml", 1),
    "lumen_hu": Quantity("Lumen density", "HU", 0),
}
VENTRICLE_QUANTITIES = {
    "volume_ml.total": Quantity("All ventricles", "ml", 1),
    "volume_ml.left_lateral": Quantity("Left lateral ventricle", "ml", 1),
    "volume_ml.right_lateral": Quantity("Right lateral ventricle", "ml", 1),
    "volume_ml.third": Quantity("Third ventricle", "ml", 2),
    "volume_ml.fourth": Quantity("Fourth ventricle", "ml", 2),
    "blood_ml": Quantity("Ventricular blood", "ml", 1),
    "csf_and_blood_ml": Quantity("CSF plus blood", "ml", 1),
    "evans_index": Quantity("Evans index", "", 3, "Usually at most 0.3 (Damasceno 2015)"),
    "callosal_angle_degrees": Quantity("Callosal angle", "°", 0, "Usually over 90° (Damasceno 2015)"),
    "midline_shift_mm": Quantity("Midline shift (+ is to the left)", "mm", 1, "Usual limit 5 mm (Motuel et al. 2014)"),
    "z_evans_index": Quantity("z-Evans index", "", 3),
    "frontal_occipital_horn_ratio": Quantity("Frontal-occipital horn ratio", "", 3),
    "third_ventricle_width_mm": Quantity("Third ventricle width", "mm", 1),
    "left_temporal_horn_width_mm": Quantity("Left temporal horn width", "mm", 1),
    "right_temporal_horn_width_mm": Quantity("Right temporal horn width", "mm", 1),
    "intracranial_volume_ml": Quantity("Intracranial volume", "ml", 0),
    "intracranial_share": Quantity("Ventricles' share of intracranial volume", "%", 1),
}
"""By their place in `result.json`, in the order in which to show them."""


def artery_labels(roles: Sequence[str]) -> list[str]:
    """For the arteries at a neck, such as "Proximal diameter" or "Distal diameter 2"."""
    return [
        f"{role.capitalize()} diameter" + (f" {roles[: place + 1].count(role)}" if roles.count(role) > 1 else "")
        for place, role in enumerate(roles)
    ]


def planned_lengths(values: Mapping[str, Any]) -> Iterator[tuple[str, Quantity, float, Any]]:
    """Of an aneurysm's "planning": a key such as "distal_diameter_2_mm", the length, and the points along it."""
    if planning := values.get("planning"):
        roles = [artery["role"] for artery in planning["arteries"]]
        for place, (label, artery) in enumerate(zip(artery_labels(roles), planning["arteries"], strict=True)):
            key = f"{roles[place]}_diameter_{roles[: place + 1].count(roles[place])}_mm"
            ends_lps = [artery["caliper"]["start_lps"], artery["caliper"]["end_lps"]]
            yield key, Quantity(label, "mm", 1), artery["diameter_mm"], ends_lps
        yield "neck_length_mm", NECK_LENGTH, planning["neck_length_mm"], planning["neck_span_lps"]


def shown_quantities(values: Mapping[str, Any]) -> dict[str, Quantity]:
    """An aneurysm's. The thickest artery at its neck is among the planned ones, and gets no second figure."""
    quantities = SAC_QUANTITIES | {"packing_density": PACKING_DENSITY}
    if (values.get("planning") or {}).get("arteries") and "parent_diameter_mm" not in values["edited"]:
        del quantities["parent_diameter_mm"]
    return quantities


def value_at(values: Mapping[str, Any], key: str) -> float | None:
    """The value under a key such as "volume_ml.total"."""
    group, _, name = key.rpartition(".")
    return (values.get(group, {}) if group else values).get(name)


def interval_at(values: Mapping[str, Any], key: str) -> tuple[float, float] | None:
    """The 90 % interval of that value, if it has one."""
    group, _, name = key.rpartition(".")
    return values.get(f"{group}_interval", {}).get(name) if group else values.get(f"{key}_interval")
