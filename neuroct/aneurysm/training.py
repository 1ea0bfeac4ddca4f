"""Labelled points with their features: what the classifiers learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from neuroct.aneurysm.features import FEATURE_NAMES, PAPER_FEATURE_COUNT
from neuroct.aneurysm.parameters import FeatureSpace
from neuroct.aneurysm.tissue import Tissue

BUNDLED_FILE = Path(__file__).with_name("bundled_training.npz")


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """One row per point. `scans` names the scan that each came from.

    `projections` holds, for PCA and LDA, the matrix that reduces a row of features. A set without its own uses
    the bundled set's, since a few dozen points cannot determine one.
    """

    features: np.ndarray = field(default_factory=lambda: np.empty((0, len(FEATURE_NAMES)), np.float32))
    tissues: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    scans: np.ndarray = field(default_factory=lambda: np.empty(0, str))
    projections: Mapping[FeatureSpace, np.ndarray] = field(default_factory=dict)

    @staticmethod
    @cache
    def bundled() -> "TrainingSet":
        """Points from the project's randomised phantoms. `python -m neuroct.phantoms.training` builds it."""
        with np.load(BUNDLED_FILE) as stored:
            projections = {space: stored[space] for space in (FeatureSpace.PCA, FeatureSpace.LDA)}
            return TrainingSet(stored["features"].astype(np.float32), stored["tissues"], stored["scans"], projections)

    def __len__(self) -> int:
        return len(self.tissues)

    def __add__(self, other: "TrainingSet") -> "TrainingSet":
        """The points of both. The larger set's projections stay."""
        return TrainingSet(
            np.concatenate([self.features, other.features]),
            np.concatenate([self.tissues, other.tissues]),
            np.concatenate([self.scans, other.scans]),
            max(self, other, key=len).projections,
        )

    @property
    def counts(self) -> dict[Tissue, int]:
        return {tissue: int(np.count_nonzero(self.tissues == tissue)) for tissue in Tissue}

    def where(self, chosen: np.ndarray) -> "TrainingSet":
        return TrainingSet(self.features[chosen], self.tissues[chosen], self.scans[chosen], self.projections)

    def projection(self, space: FeatureSpace) -> np.ndarray:
        """The matrix that takes rows of features to the space in which distances are measured."""
        if space == FeatureSpace.SINGLE_SCALE:
            spread = np.maximum(self.features[:, :PAPER_FEATURE_COUNT].std(axis=0), 1e-6)
            return np.eye(len(FEATURE_NAMES), PAPER_FEATURE_COUNT) / spread
        return (self.projections or TrainingSet.bundled().projections)[space]
