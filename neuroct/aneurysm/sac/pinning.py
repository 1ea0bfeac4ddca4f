"""Calipers that a user has pinned anew."""

from collections.abc import Mapping
from dataclasses import replace

from neuroct.aneurysm.sac.indices import ratios
from neuroct.aneurysm.sac.result import Aneurysm
from neuroct.caliper import Caliper
from neuroct.errors import InputError
from neuroct.quantity import SAC_QUANTITIES


def with_calipers(aneurysm: Aneurysm, pinned: Mapping[str, Caliper]) -> Aneurysm:
    """The aneurysm with the pinned lengths, which have no interval, and the ratios that follow from them.

    The mean neck diameter is scaled with a pinned neck, so that the aspect ratio follows it too. The sac's surface,
    and so its volume, stays as it is: recut the neck to change those.
    """
    pinned_mm = {key: caliper.length_mm for key, caliper in pinned.items()}
    for key, length_mm in pinned_mm.items():
        if key not in aneurysm.values or SAC_QUANTITIES[key].unit != "mm":
            raise InputError(f"'{key}' is not a length of this aneurysm, so no caliper can measure it.")
        if not length_mm > 0:
            raise InputError(f"The caliper for '{SAC_QUANTITIES[key].label}' has no length. Move its two ends apart.")
    values = dict(aneurysm.values)
    neck_mm, mean_diameter_mm = values["neck_mm"], values["neck_mean_diameter_mm"]
    if neck_mm and mean_diameter_mm:
        values["neck_mean_diameter_mm"] = mean_diameter_mm * (pinned_mm.get("neck_mm", neck_mm) / neck_mm)
    values |= pinned_mm
    values |= ratios(values, aneurysm.sac, aneurysm.neck)
    return replace(
        aneurysm,
        values=values,
        calipers=aneurysm.calipers | dict(pinned),
        intervals={key: interval for key, interval in aneurysm.intervals.items() if key not in pinned},
        reasons={key: reason for key, reason in aneurysm.reasons.items() if values[key] is None},
        edited=aneurysm.edited | set(pinned),
    )
