"""Limits of agreement between two ways of measuring the same cases.

The limits are Bland and Altman's (Lancet 1986). Their confidence intervals come from recovering variance estimates
(MOVER; Zou, Stat Methods Med Res 2013), which allows repeated readings and, unlike the limit plus or minus
t standard errors, keeps its coverage in a small study.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

FEWEST_CASES = 3
TAIL = 0.025  # on each side, of the limits and of every confidence interval
Z = float(special.ndtri(1 - TAIL))

Readings = Sequence[Sequence[float]]
"""For each case, one or more readings of the same unchanging value."""


class Estimate(NamedTuple):
    """A value and its 95 % confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Agreement:
    """First minus second. `means`, `differences` and `sd` are of each case's averaged readings.

    Averages agree better than the single readings of daily practice do. `single_sd` puts back the variance that
    averaging took out, and the limits rest on it. With one reading a case, the two SDs are the same.
    """

    means: np.ndarray
    differences: np.ndarray
    bias: Estimate
    sd: float
    single_sd: float
    lower_limit: Estimate
    upper_limit: Estimate


def limits_of_agreement(first: Readings, second: Readings) -> Agreement:
    """Where 95 % of the differences between a reading of each kind lie. It takes `FEWEST_CASES` or more."""
    first_means, second_means = (np.array([np.mean(case) for case in side]) for side in (first, second))
    differences = first_means - second_means
    count, bias, sd = len(differences), float(differences.mean()), float(differences.std(ddof=1))
    components = [(sd**2, count - 1), _averaged_out(first), _averaged_out(second)]
    single_sd = _root_of_sum([component for component in components if component[1]])

    error = sd / count**0.5
    margin = float(special.stdtrit(count - 1, 1 - TAIL)) * error
    inward, outward = (Z * float(np.hypot(error, end - single_sd.value)) for end in (single_sd.low, single_sd.high))
    lower, upper = bias - Z * single_sd.value, bias + Z * single_sd.value
    return Agreement(
        means=(first_means + second_means) / 2,
        differences=differences,
        bias=Estimate(bias, bias - margin, bias + margin),
        sd=sd,
        single_sd=single_sd.value,
        lower_limit=Estimate(lower, lower - outward, lower + inward),
        upper_limit=Estimate(upper, upper - inward, upper + outward),
    )


def repeatability_coefficient(readings: Readings) -> float:
    """What 95 % of the differences between two readings of one case stay under."""
    variance, _ = _within_case_variance(readings)
    return Z * (2 * variance) ** 0.5


def _within_case_variance(readings: Readings) -> tuple[float, int]:
    """The residual mean square of a one-way analysis of variance, and its degrees of freedom."""
    freedom = sum(len(case) - 1 for case in readings)
    return float(sum(len(case) * np.var(case) for case in readings)) / max(freedom, 1), freedom


def _averaged_out(readings: Readings) -> tuple[float, int]:
    variance, freedom = _within_case_variance(readings)
    return variance * (1 - float(np.mean([1 / len(case) for case in readings]))), freedom


def _root_of_sum(components: list[tuple[float, int]]) -> Estimate:
    """The SD whose variance is the sum of independent ones, each given with its degrees of freedom."""
    variances, freedom = np.transpose(components)
    below, above = (np.linalg.norm(variances * (freedom / special.chdtri(freedom, p) - 1)) for p in (TAIL, 1 - TAIL))
    total = variances.sum()
    return Estimate(*np.sqrt([total, total - below, total + above]).tolist())
