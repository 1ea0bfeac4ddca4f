"""From a plain head CT to the ventricles and their measurements."""

from numpy.typing import ArrayLike

from neuroct.progress import Progress, silent
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.ventricles.result import AlphaEstimate, VentricleResult
from neuroct.volume import Volume

DEFAULTS = VentricleParameters()


def measure_ventricles(
    scan: Volume,
    parameters: VentricleParameters = DEFAULTS,
    *,
    ventricle_lps: ArrayLike = (),
    not_ventricle_lps: ArrayLike = (),
    progress: Progress = silent,
) -> VentricleResult:
    raise NotImplementedError


def with_parameters(result: VentricleResult, parameters: VentricleParameters) -> VentricleResult:
    raise NotImplementedError


def with_labels(result: VentricleResult, labels: Volume) -> VentricleResult:
    raise NotImplementedError


def estimate_alpha(scan: Volume, outline: Volume, *, progress: Progress = silent) -> AlphaEstimate:
    raise NotImplementedError
