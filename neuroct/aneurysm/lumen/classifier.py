"""Tissue probabilities from features: k nearest neighbours, and the Gaussian models that the paper compares."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from neuroct.aneurysm.lumen.features import FEATURE_NAMES, PAPER_FEATURE_COUNT
from neuroct.aneurysm.mlp import MLP, affine
from neuroct.aneurysm.parameters import AneurysmParameters, Classifier, FeatureSpace, Weighting
from neuroct.aneurysm.tissue import Tissue
from neuroct.aneurysm.training.training_set import TrainingSet
from neuroct.errors import InputError
from neuroct.numerics.threads import thread_count

Classify = Callable[[np.ndarray], np.ndarray]
"""Rows of features to rows of probabilities, one column per tissue."""

NEIGHBOUR_SLACK = 1.0  # a neighbour may be this fraction farther than the true one, which halves the search
SAME_POINT = 1e-6


def trained_classifier(training: TrainingSet, parameters: AneurysmParameters) -> Classify:
    counts = training.counts
    if not counts[Tissue.VESSEL] or counts[Tissue.VESSEL] == len(training):
        raise InputError(
            "The training set needs vessel points, and background or bone points. Add some, or use the bundled set."
        )
    reduce = _reduction(parameters.features, training.features)
    points = reduce(training.features)
    if parameters.classifier == Classifier.GAUSSIAN:
        classify = gaussian_models(points, training.tissues)
    else:
        classify = nearest_neighbours(points, training.tissues, parameters.neighbours, parameters.weighting)
    return lambda features: classify(reduce(features)).astype(np.float32)


def nearest_neighbours(
    points: np.ndarray, tissues: np.ndarray, neighbours: int, weighting: Weighting, slack: float = NEIGHBOUR_SLACK
) -> Classify:
    """Each tissue's fraction of the neighbours' weights.

    A vote is divided by its tissue's number of points, so that the priors are equal however many were picked.
    """
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)  # built for a few thousand queries
    ranks = np.arange(1, min(neighbours, len(points)) + 1)
    votes = (np.eye(len(Tissue))[tissues] / np.bincount(tissues)[tissues, None]).T.copy()

    def classify(queries: np.ndarray) -> np.ndarray:
        distances, nearest = tree.query(queries, ranks, eps=slack, workers=thread_count())
        distances += SAME_POINT
        weights = distances if weighting == Weighting.DISTANCE else 1 / distances
        totals = np.stack([np.einsum("ij,ij->i", weights, vote[nearest]) for vote in votes], axis=1)
        return totals / totals.sum(axis=1, keepdims=True)

    return classify


def gaussian_models(points: np.ndarray, tissues: np.ndarray) -> Classify:
    """One Gaussian with full covariance per tissue, and equal priors."""
    ridge = 1e-4 * np.diag(points.var(axis=0)) + 1e-12 * np.eye(points.shape[1])  # few points span no volume
    models = {}
    for tissue in np.unique(tissues):
        members = points[tissues == tissue]
        whitening = np.linalg.inv(np.linalg.cholesky(np.cov(members.T, bias=True) + ridge)).T
        models[tissue] = members.mean(axis=0), whitening

    def classify(queries: np.ndarray) -> np.ndarray:
        log_density = np.full((len(queries), len(Tissue)), -np.inf)
        for tissue, (mean, whitening) in models.items():
            distance = (((queries - mean) @ whitening) ** 2).sum(axis=1)
            log_density[:, tissue] = np.log(np.diag(whitening)).sum() - distance / 2
        density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
        return density / density.sum(axis=1, keepdims=True)

    return classify


def _reduction(space: FeatureSpace, training_features: np.ndarray) -> MLP:
    """The paper's five features are standardised on the training set. The other spaces are bundled."""
    if space == FeatureSpace.SINGLE_SCALE:
        return MLP.after_standardising(training_features, [affine(np.eye(len(FEATURE_NAMES), PAPER_FEATURE_COUNT))])
    return MLP.bundled(space)
