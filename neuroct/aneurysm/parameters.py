"""The settings of the vessel segmentation, with their defaults."""

import math
from dataclasses import dataclass
from enum import StrEnum

from neuroct.errors import InputError


class Classifier(StrEnum):
    KNN = "knn"
    GAUSSIAN = "gaussian"


class FeatureSpace(StrEnum):
    SINGLE_SCALE = "single-scale"
    PCA = "pca"
    LDA = "lda"
    NETWORK = "network"


class Weighting(StrEnum):
    INVERSE_DISTANCE = "inverse-distance"
    DISTANCE = "distance"


class Contour(StrEnum):
    REGIONS = "regions"
    CONTOURS = "contours"


LIMITS = {
    "neighbours": (1, 100),
    "diffusion_steps": (0, 200),
    "region_weight": (0.0, 10.0),
    "boundary_weight": (0.0, 10.0),
    "edge_sharpness": (0.0, 100.0),
    "level_set_steps": (0, 200),
    "sharpening_steps": (0, 50),
    "region_mm": (8.0, 60.0),
    "lumen_hu": (-math.inf, math.inf),
}


@dataclass(frozen=True)
class AneurysmParameters:
    """What each choice is, and what raising each number gives.

    classifier: nearest neighbours, or the Gaussian class models that the paper compares them with.
    features: the paper's five, or those of several scales reduced by PCA, LDA or a small network.
    weighting: how much a neighbour's vote counts. The paper's equation 1 weights by distance.
    contour: geodesic active regions, or geodesic active contours, which lack the region term.
    neighbours: smoother probabilities (the paper's k).
    diffusion_steps: fewer stray labels, at the cost of thin vessels that run along bone.
    region_weight: the wall follows the probabilities more closely (zeta).
    boundary_weight: the wall is smoother where the image shows no edge (eta).
    edge_sharpness: weaker edges suffice to hold the wall (the 10 in the paper's g).
    level_set_steps: the wall may move farther from the MAP labels.
    sharpening_steps: more of the scanner's blur is undone, and from 6 all of it. 0 leaves the half maximum.
    region_mm: more of the vessels around a click. The region grows by itself to hold a large sac.
    lumen_hu: a brighter lumen is expected, so the wall moves inward. None reads it from the scan.
    """

    classifier: Classifier = Classifier.KNN
    features: FeatureSpace = FeatureSpace.NETWORK
    weighting: Weighting = Weighting.INVERSE_DISTANCE
    contour: Contour = Contour.REGIONS
    neighbours: int = 10
    diffusion_steps: int = 8
    region_weight: float = 1.0
    boundary_weight: float = 1.0
    edge_sharpness: float = 10.0
    level_set_steps: int = 4
    sharpening_steps: int = 6
    region_mm: float = 12.0
    lumen_hu: float | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and low <= value <= high):
                raise InputError(f"{name} is {value}; give a number from {low:g} to {high:g}.")
        choices = {"classifier": Classifier, "features": FeatureSpace, "weighting": Weighting, "contour": Contour}
        for name, kind in choices.items():
            if getattr(self, name) not in list(kind):
                raise InputError(f"{name} is '{getattr(self, name)}'; choose one of: {', '.join(kind)}.")
