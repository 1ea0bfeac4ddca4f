"""Limits of agreement between two ways of measuring the same cases.

The limits are Bland and Altman's (Lancet 1986). Their confidence intervals come from the noncentral t distribution,
because the paper's limit plus or minus t standard errors is too hopeful on the outer side in a small study. They are
exact for one reading a case, and use Satterthwaite's degrees of freedom for more.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import special  # its quantiles are those of scipy.stats, which takes half a second more to import

FEWEST_CASES = 3
TAIL = 0.025  # on each side, of the limits and of every confidence interval
Z = float(special.ndtri(1 - TAIL))
LEAST_SHARE = 0.05  # of the averages' SD in the single readings': keeps the noncentrality finite when averages agree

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
    first_means, second_means = (np.array([fmean(case) for case in side]) for side in (first, second))
    differences = first_means - second_means
    count, bias, sd = len(differences), float(differences.mean()), float(differences.std(ddof=1))
    single_sd, freedom = _combined_sd([(sd**2, count - 1), _averaged_out(first), _averaged_out(second)])
    margin = float(special.stdtrit(count - 1, 1 - TAIL)) * sd / count**0.5
    near = far = 0.0
    if single_sd:
        error = max(sd, LEAST_SHARE * single_sd) / count**0.5
        near, far = (error * special.nctdtrit(freedom, Z * single_sd / error, [TAIL, 1 - TAIL])).tolist()
    return Agreement(
        means=(first_means + second_means) / 2,
        differences=differences,
        bias=Estimate(bias, bias - margin, bias + margin),
        sd=sd,
        single_sd=single_sd,
        lower_limit=Estimate(bias - Z * single_sd, bias - far, bias - near),
        upper_limit=Estimate(bias + Z * single_sd, bias + near, bias + far),
    )


def repeatability_coefficient(readings: Readings) -> float:
    """What 95 % of the differences between two readings of one case stay under."""
    variance, _ = _within_case_variance(readings)
    return Z * (2 * variance) ** 0.5


def _within_case_variance(readings: Readings) -> tuple[float, int]:
    """The residual mean square of a one-way analysis of variance, and its degrees of freedom."""
    freedom = sum(len(case) - 1 for case in readings)
    squares = sum((value - fmean(case)) ** 2 for case in readings for value in case)
    return squares / max(freedom, 1), freedom


def _averaged_out(readings: Readings) -> tuple[float, int]:
    variance, freedom = _within_case_variance(readings)
    return variance * (1 - fmean(1 / len(case) for case in readings)), freedom


def _combined_sd(variances: list[tuple[float, int]]) -> tuple[float, float]:
    """The SD of a sum of independent variances, each with its degrees of freedom, and its own degrees of freedom."""
    total = sum(variance for variance, _ in variances)
    spread = sum(variance**2 / freedom for variance, freedom in variances if freedom)
    return total**0.5, total**2 / spread if spread else 0.0
