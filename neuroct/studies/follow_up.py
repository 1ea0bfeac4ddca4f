"""What changed between two results: an aneurysm's growth, or the ventricles' volume."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from neuroct.errors import InputError
from neuroct.quantity import SAC_QUANTITIES, VENTRICLE_QUANTITIES, Quantity, value_at
from neuroct.segments import sac_segment
from neuroct.studies.change import GROWTH_KEYS, GROWTH_MM, Change, Verdict

SAME_SKULL_SHARE = 0.9  # of the larger intracranial volume

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Subject:
    """One aneurysm, or the ventricles. `flagged` means growth, or a change of ventricle volume either way."""

    name: str
    changes: tuple[Change, ...]
    flagged: bool
    summary: str


@dataclass(frozen=True)
class FollowUp:
    subjects: tuple[Subject, ...]
    warnings: tuple[str, ...]


def compare_results(earlier: Values, later: Values, pairs: Sequence[tuple[int, int]] = ()) -> FollowUp:
    """Compare the content of two `result.json`. `pairs` holds each sac's earlier and later number, from 1.

    It may be left out only where each result has one sac: a sac's number is just the order of the clicks.
    """
    workflows = earlier["workflow"], later["workflow"]
    warnings = list(_doubts(earlier, later))
    if workflows == ("ventricles", "ventricles"):
        return FollowUp((compare_ventricles(earlier, later),), tuple(warnings))
    if workflows != ("aneurysm", "aneurysm"):
        raise InputError(
            f"The earlier result is of '{workflows[0]}' and the later of '{workflows[1]}'. "
            "Give two results of 'aneurysm', or two of 'ventricles'."
        )
    before, after = earlier["aneurysms"], later["aneurysms"]
    pairs = _checked_pairs(pairs, len(before), len(after))
    warnings += _unpaired("earlier", len(before), {old for old, _ in pairs})
    warnings += _unpaired("later", len(after), {new for _, new in pairs})
    subjects = (compare_aneurysm(before[old - 1], after[new - 1], _pair_name(old, new)) for old, new in pairs)
    return FollowUp(tuple(subjects), tuple(warnings))


def compare_aneurysm(earlier: Values, later: Values, name: str = "Aneurysm") -> Subject:
    """Growth is a neck, width or depth that is larger by at least 1 mm and by at least its repeatability."""
    changes = _changes(SAC_QUANTITIES, earlier, later)
    lengths = [change for change in changes if change.key in GROWTH_KEYS]
    grown, shrunk = ([one for one in lengths if one.verdict is way] for way in (Verdict.LARGER, Verdict.SMALLER))
    if grown:
        summary = f"Growth: {_listed(grown)}."
    elif sum(change.verdict is not None for change in lengths) < len(GROWTH_KEYS):
        summary = "Growth cannot be judged: neck, width and depth were not all measured both times."
    else:
        summary = f"No growth beyond {GROWTH_MM:g} mm and the method's repeatability."
    if shrunk:
        summary += f" Smaller: {_listed(shrunk)}. Check for thrombus, and that both necks lie at the same place."
    return Subject(name, changes, bool(grown), summary)


def compare_ventricles(earlier: Values, later: Values) -> Subject:
    changes = _changes(VENTRICLE_QUANTITIES, earlier, later)
    total = next(change for change in changes if change.key == "volume_ml.total")
    flagged = total.verdict in (Verdict.LARGER, Verdict.SMALLER)
    finding = f"is {total.verdict} by more than" if flagged else "has changed by less than"
    summary = f"The ventricles' volume {finding} the method's repeatability: {total.difference_text}."
    return Subject("Ventricles", changes, flagged, summary)


def _changes(quantities: Mapping[str, Quantity], earlier: Values, later: Values) -> tuple[Change, ...]:
    found = (Change(key, each, value_at(earlier, key), value_at(later, key)) for key, each in quantities.items())
    return tuple(change for change in found if (change.earlier, change.later) != (None, None))


def _listed(changes: Sequence[Change]) -> str:
    return ", ".join(f"{change.quantity.label.lower()} {change.difference_text}" for change in changes)


def _pair_name(earlier: int, later: int) -> str:
    return sac_segment(earlier).name + ("" if earlier == later else f", later numbered {later}")


def _checked_pairs(pairs: Sequence[tuple[int, int]], earlier: int, later: int) -> Sequence[tuple[int, int]]:
    """`earlier` and `later` are the numbers of sacs in the two results."""
    counts = f"The earlier result has {earlier} and the later {later}"
    if not pairs and (earlier, later) != (1, 1):
        raise InputError(f"Say which aneurysm is which, as with --pair 1:2. {counts}.")
    olds = {old for old, _ in pairs if 1 <= old <= earlier}
    news = {new for _, new in pairs if 1 <= new <= later}
    if not len(olds) == len(news) == len(pairs):
        raise InputError(f"Pair each aneurysm at most once, by its number from 1. {counts}.")
    return pairs or [(1, 1)]


def _unpaired(when: str, count: int, paired: set[int]) -> list[str]:
    numbers = (number for number in range(1, count + 1) if number not in paired)
    return [f"{sac_segment(number).name} of the {when} result was not paired." for number in numbers]


def _doubts(earlier: Values, later: Values) -> Iterator[str]:
    """What may make two results differ when the patient has not changed."""
    for when, record in (("Earlier", earlier), ("Later", later)):
        yield from (f"{when} result: {warning}" for warning in record.get("warnings", ()))
        if any(part.get("edited") for part in (record, *record.get("aneurysms", ()))):
            yield f"{when} result: it was edited, and the thresholds are those of automatic values."
    skulls_ml = [record.get("intracranial_volume_ml") or 0 for record in (earlier, later)]
    if 0 < min(skulls_ml) < SAME_SKULL_SHARE * max(skulls_ml):
        yield "The intracranial volumes differ. Unless this is a growing child, check that both are the same patient."
    versions = {record.get("neuroct_version") for record in (earlier, later)}
    if len(versions - {None}) > 1:
        yield "The results come from different versions of NeuroCT. Measure the earlier scan again."
    before, after = earlier.get("parameters") or {}, later.get("parameters") or {}
    if names := [name for name in before if name in after and before[name] != after[name]]:
        yield f"The results were made with different settings of {', '.join(names)}."
