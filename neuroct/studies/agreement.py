"""The evaluation of Hernandez, Frangi and Sapiro (2003, section 4.2), for anyone's ratings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from neuroct.errors import InputError
from neuroct.studies.bland_altman import FEWEST_CASES, Agreement, limits_of_agreement, repeatability_coefficient
from neuroct.studies.ratings import AUTOMATIC, Rating

Cases = dict[str, list[float]]
"""One rater's readings of one measure: for each case, in the order of the sessions."""


class Kind(StrEnum):
    REPEATABILITY = "repeatability"
    BETWEEN_RATERS = "between raters"
    AGAINST_AUTOMATIC = "against automatic"


@dataclass(frozen=True)
class Pairing:
    """A column of the table. Differences are `first` minus `second`, or a rater's first session minus their second."""

    kind: Kind
    first: str
    second: str

    @property
    def title(self) -> str:
        return self.first if self.kind is Kind.REPEATABILITY else f"{self.first} vs {self.second}"

    @property
    def difference(self) -> str:
        sides = (
            (f"{self.first}: first session", "second") if self.kind is Kind.REPEATABILITY else (self.first, self.second)
        )
        return " \N{MINUS SIGN} ".join(sides)


@dataclass(frozen=True)
class Comparison:
    """`repeatability` is the coefficient over all of a rater's sessions, and None between two raters."""

    measure: str
    pairing: Pairing
    cases: tuple[str, ...]
    agreement: Agreement
    repeatability: float | None


@dataclass(frozen=True)
class AgreementStudy:
    measures: tuple[str, ...]
    pairings: tuple[Pairing, ...]
    comparisons: dict[tuple[str, Pairing], Comparison]
    warnings: tuple[str, ...]


def study_agreement(ratings: Sequence[Rating]) -> AgreementStudy:
    """For each measure: every rater's repeatability, every two raters, and every rater against the automatic values."""
    readings = _by_measure_and_rater(ratings)
    pairings = list(_pairings(list(dict.fromkeys(rating.rater for rating in ratings))))
    comparisons, warnings = {}, []
    if empty := sum(rating.value is None for rating in ratings):
        warnings.append(f"Rows with no value were left out: {empty} of {len(ratings)}.")
    for measure, raters in readings.items():
        for pairing in pairings:
            cases, left_out = _cases_in_common(pairing, raters)
            if len(cases) >= FEWEST_CASES:
                comparisons[measure, pairing] = _compare(measure, pairing, cases, raters)
            warnings += _gaps(measure, pairing, cases, left_out)
    if not comparisons:
        raise InputError(
            f"There is nothing to compare. It takes {FEWEST_CASES} or more cases with the same measure "
            "from two raters, or from two sessions of one rater."
        )
    measures, used = zip(*comparisons, strict=True)
    warnings += [
        f"{name} has nothing to be compared with. Check its spelling." for name in readings if name not in measures
    ]
    return AgreementStudy(
        measures=tuple(dict.fromkeys(measures)),
        pairings=tuple(pairing for pairing in pairings if pairing in used),
        comparisons=comparisons,
        warnings=tuple(warnings),
    )


def _by_measure_and_rater(ratings: Sequence[Rating]) -> dict[str, dict[str, Cases]]:
    readings: dict[str, dict[str, Cases]] = {rating.measure: defaultdict(dict) for rating in ratings}
    for rating in sorted(ratings, key=lambda rating: _in_counting_order(rating.session)):
        if rating.value is not None:
            readings[rating.measure][rating.rater].setdefault(rating.case, []).append(rating.value)
    return readings


def _in_counting_order(name: str) -> str:
    """A sort key under which "day 9" comes before "day 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _pairings(raters: list[str]) -> Iterator[Pairing]:
    people = [rater for rater in raters if rater != AUTOMATIC]
    yield from (Pairing(Kind.REPEATABILITY, rater, rater) for rater in raters)
    yield from (Pairing(Kind.BETWEEN_RATERS, *pair) for pair in combinations(people, 2))
    yield from (Pairing(Kind.AGAINST_AUTOMATIC, rater, AUTOMATIC) for rater in people)


def _cases_in_common(pairing: Pairing, raters: dict[str, Cases]) -> tuple[list[str], list[str]]:
    """The cases that can be compared, and those that only one side has."""
    first, second = set(raters[pairing.first]), set(raters[pairing.second])
    if pairing.kind is Kind.REPEATABILITY:
        second = {case for case, values in raters[pairing.first].items() if len(values) > 1}
    return sorted(first & second, key=_in_counting_order), sorted(first ^ second, key=_in_counting_order)


def _compare(measure: str, pairing: Pairing, cases: list[str], raters: dict[str, Cases]) -> Comparison:
    first, second = ([raters[rater][case] for case in cases] for rater in (pairing.first, pairing.second))
    repeatability = None
    if pairing.kind is Kind.REPEATABILITY:
        repeatability = repeatability_coefficient(first)
        first, second = [values[:1] for values in first], [values[1:2] for values in first]
    return Comparison(measure, pairing, tuple(cases), limits_of_agreement(first, second), repeatability)


def _gaps(measure: str, pairing: Pairing, cases: list[str], left_out: list[str]) -> list[str]:
    if 0 < len(cases) < FEWEST_CASES:
        return [f"{measure}, {pairing.title}: only {len(cases)} of the {FEWEST_CASES} cases that limits take."]
    if cases and left_out:
        names = ", ".join(left_out[:5]) + (f" and {len(left_out) - 5} more" if len(left_out) > 5 else "")
        return [f"{measure}, {pairing.title}: left out for want of a second reading: {names}."]
    return []
