"""The paper's future work: many features reduced to a few, in which neighbours are both meaningful and fast to find."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from neuroct.aneurysm.features import FEATURE_NAMES, PAPER_FEATURE_COUNT
from neuroct.aneurysm.parameters import FeatureSpace

FOLDER = Path(__file__).parent / "bundled"
LINEAR_DIMENSIONS = 4
BRIGHTNESS_BANDS = (0.5, 0.8, 1.1)
HIDDEN_UNITS, EPOCHS = (48, 24), 20


@dataclass(frozen=True, eq=False)
class Reduction:
    """Affine layers with negative values zeroed between them. The last row of each matrix is its offset."""

    layers: tuple[np.ndarray, ...]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        columns = features.T  # one column per point keeps every loop long
        for number, layer in enumerate(self.layers):
            columns = layer[:-1].T @ (np.maximum(columns, 0, out=columns) if number else columns)
            columns += layer[-1, :, None]
        return columns.T

    def save(self, space: FeatureSpace) -> None:
        np.savez_compressed(FOLDER / f"{space}.npz", *self.layers)


def reduction_to(space: FeatureSpace, training_features: np.ndarray) -> Reduction:
    """The paper's five features are standardised on the training set. The other spaces are bundled."""
    if space == FeatureSpace.SINGLE_SCALE:
        return _after_standardising(training_features, [_affine(np.eye(len(FEATURE_NAMES), PAPER_FEATURE_COUNT))])
    return _bundled(space)


def fit_reduction(space: FeatureSpace, features: np.ndarray, tissues: np.ndarray) -> Reduction:
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.neural_network import MLPClassifier

    standard = (features - features.mean(axis=0)) / features.std(axis=0)
    if space == FeatureSpace.PCA:
        layers = [_affine(PCA(LINEAR_DIMENSIONS).fit(standard).components_.T)]
    elif space == FeatureSpace.LDA:
        # Three classes would give two axes. Split by brightness they give more, and wall and core can differ in theirs.
        classes = 10 * tissues + np.digitize(features[:, FEATURE_NAMES.index("fine_intensity")], BRIGHTNESS_BANDS)
        layers = [_affine(LinearDiscriminantAnalysis().fit(standard, classes).scalings_[:, :LINEAR_DIMENSIONS])]
    else:
        network = MLPClassifier(HIDDEN_UNITS, alpha=0.02, batch_size=1024, learning_rate_init=3e-3, random_state=0)
        for _ in range(EPOCHS):
            network.partial_fit(standard, tissues, classes=np.unique(tissues))
        layers = [_affine(*layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
        layers[-1] = layers[-1][:, 1:] - layers[-1][:, :1]  # log odds of background and of bone against vessel
    return _after_standardising(features, layers)


@cache
def _bundled(space: FeatureSpace) -> Reduction:
    with np.load(FOLDER / f"{space}.npz") as stored:
        return Reduction(tuple(stored.values()))


def _affine(weights: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
    return np.vstack([weights, np.broadcast_to(offset, weights.shape[1])])


def _after_standardising(features: np.ndarray, layers: list[np.ndarray]) -> Reduction:
    weights = layers[0][:-1] / np.maximum(features.std(axis=0), 1e-6)[:, None]
    first = _affine(weights, layers[0][-1] - features.mean(axis=0) @ weights)
    return Reduction(tuple(layer.astype(np.float32) for layer in (first, *layers[1:])))
