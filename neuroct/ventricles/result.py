"""What the ventricle workflow returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuroct.ventricles.indices import Indices
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.volume import Volume


class Stage(StrEnum):
    THRESHOLD = "Threshold"
    LOCAL_RULE = "Local rule"
    SNAKE = "Snake"


@dataclass(frozen=True, eq=False)
class SliceFit:
    """A slice's histogram and its model, ready to plot: each curve is in pixels per HU, over `hu`."""

    hu: np.ndarray
    counts: np.ndarray
    gaussians: Mapping[str, np.ndarray]
    total: np.ndarray
    partial_volume: np.ndarray
    threshold_hu: float


@dataclass(frozen=True, eq=False)
class VentricleResult:
    labels: Volume
    volume_ml: Mapping[str, float]
    mask_volume_ml: Mapping[str, float]
    indices: Indices
    intracranial_volume_ml: float | None
    unmeasured: Mapping[str, str]
    warnings: tuple[str, ...]
    stages: Mapping[Stage, Volume]
    parameters: VentricleParameters
    analysis: Any

    @property
    def intracranial_share(self) -> float | None:
        raise NotImplementedError

    @property
    def csf_share(self) -> Volume:
        raise NotImplementedError

    def slice_fit(self, point_lps: ArrayLike) -> SliceFit:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class AlphaEstimate:
    alpha: float
    by_slice: Mapping[int, float]
    warnings: tuple[str, ...]
