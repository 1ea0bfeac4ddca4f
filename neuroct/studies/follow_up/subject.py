"""What changed in one aneurysm or in the ventricles, in numbers and in a sentence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from neuroct.quantity import LOCAL_GROWTH, SAC_QUANTITIES, VENTRICLE_QUANTITIES
from neuroct.studies.follow_up.change import GROWTH_KEYS, GROWTH_MM, Change, Values, Verdict, changes_between

if TYPE_CHECKING:  # comparing ventricles has no use for the sac's code, which is slow to import
    from neuroct.studies.follow_up.sacs import LocalGrowth

LOCAL_GROWTH_MM = 0.8
GROWTH_IN_WALL_SDS = 6.0  # the greatest of a dome's many errors is several times the usual one
LEAST_WALL_PER_LENGTH = 0.3
UNSOUND = "but a result has warnings or lacks a value, so a change may be hidden."


@dataclass(frozen=True, eq=False)
class Subject:
    """`flagged` means growth or a new sac, or any change of the ventricles. `reassures` means that none can be hidden.

    `numbers` are an aneurysm's in the earlier and the later result; None where it has no counterpart.
    """

    name: str
    changes: tuple[Change, ...]
    flagged: bool
    summary: str
    reassures: bool = False
    numbers: tuple[int | None, int | None] = (None, None)
    growth: LocalGrowth | None = None


def compare_aneurysm(
    earlier: Values, later: Values, name: str = "Aneurysm", *, sound: bool = True, growth: LocalGrowth | None = None
) -> Subject:
    """Growth is a length that has gained at least 1 mm, or a part of the dome, beyond its threshold."""
    changes = changes_between(SAC_QUANTITIES, earlier, later)
    lengths = [change for change in changes if change.key in GROWTH_KEYS and change.verdict]
    whole = len(lengths) == len(GROWTH_KEYS)
    threads = []
    if growth:
        pinned = {*earlier.get("edited", ()), *later.get("edited", ())}
        longer = _with_verdict(lengths, Verdict.LARGER)
        threads = [one for one in longer if one.key not in pinned and _outruns_wall(one, growth)]
        changes = tuple(replace(one, threshold=None) if one in threads else one for one in changes)
        lengths = [one for one in lengths if one not in threads]
        threshold_mm = max(LOCAL_GROWTH_MM, GROWTH_IN_WALL_SDS * growth.wall_sd_mm)
        local = Change("local_growth_mm", LOCAL_GROWTH, 0.0, growth.greatest_mm, threshold_mm)
        changes, lengths = (local, *changes), [local, *lengths]
    grown = _with_verdict(lengths, Verdict.LARGER)
    swollen, shrunk = _with_verdict(changes, Verdict.LARGER), _with_verdict(changes, Verdict.SMALLER)
    reassures = whole and sound and not (swollen or shrunk or threads)
    if grown:
        summary = f"Growth: {_listed(swollen)}."
    elif swollen:
        summary = f"Larger: {_listed(swollen)}, though no length has gained {GROWTH_MM:g} mm."
    elif threads:
        summary = f"The dome has not moved, but something thin on it gives {_listed(threads)}. Check the outlines."
    elif not whole:
        summary = "Growth cannot be judged: neck, width and depth were not all measured both times."
    elif not sound:
        summary = f"No length grew beyond its threshold, {UNSOUND}"
    else:
        summary = "No growth beyond the thresholds." if growth else "No growth of neck, width or depth."
    if shrunk:
        summary = f"Smaller: {_listed(shrunk)}. Check for thrombus. {summary}"
    return Subject(name, changes, bool(grown), summary, reassures, growth=growth)


def _outruns_wall(length: Change, growth: LocalGrowth) -> bool:
    """A length grows by at most twice what the wall moves. More than that comes from a twig or a thread of noise."""
    return growth.greatest_mm < LEAST_WALL_PER_LENGTH * (length.difference or 0)


def compare_ventricles(earlier: Values, later: Values, *, sound: bool = True) -> Subject:
    changes = changes_between(VENTRICLE_QUANTITIES, earlier, later)
    changed = _with_verdict(changes, Verdict.LARGER, Verdict.SMALLER)
    if not (earlier.get("blood_ml") or later.get("blood_ml")):  # it would only repeat the volume
        changed = [change for change in changed if change.key != "csf_and_blood_ml"]
    sound = sound and all(record["evans_index"] is not None for record in (earlier, later))
    if changed:
        summary = f"Changed: {_listed(changed)}."
    else:
        summary = "No value changed beyond its threshold" + ("." if sound else f", {UNSOUND}")
    return Subject("Ventricles", changes, bool(changed), summary, sound and not changed)


def lone_aneurysm(name: str, values: Values, *, is_new: bool) -> Subject:
    """A sac that only one of the two results holds."""
    if is_new:
        summary = "New: the earlier result has no sac here. Check whether it was there, and not measured."
        return Subject(name, changes_between(SAC_QUANTITIES, {}, values), True, summary)
    summary = "Vanished: the later result has no sac here. Check whether it is still there, and not measured."
    return Subject(name, changes_between(SAC_QUANTITIES, values, {}), True, summary)


def _with_verdict(changes: Iterable[Change], *verdicts: Verdict) -> list[Change]:
    return [change for change in changes if change.verdict in verdicts]


def _listed(changes: Iterable[Change]) -> str:
    return ", ".join(f"{change.quantity.in_sentence} {change.difference_text}" for change in changes)
