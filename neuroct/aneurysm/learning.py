"""Building a training set from labelled scans, and judging it."""

from dataclasses import dataclass, replace

import numpy as np

from neuroct.aneurysm.classifiers import trained_classifier
from neuroct.aneurysm.features import FEATURE_NAMES
from neuroct.aneurysm.parameters import AneurysmParameters, FeatureSpace
from neuroct.aneurysm.tissue import Tissue
from neuroct.aneurysm.training import TrainingSet
from neuroct.errors import InputError

REDUCED_DIMENSIONS = 4
BRIGHTNESS_BANDS = (0.5, 0.8, 1.1)
LEAST_POINTS_TO_FIT = 50 * len(FEATURE_NAMES)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rows of `confusion` are the true tissues and its columns the predicted ones, in `Tissue`'s order."""

    accuracy: float
    accuracy_by_scan: dict[str, float]
    confusion: np.ndarray


def with_projections(training: TrainingSet) -> TrainingSet:
    """The set with its own PCA and LDA, if it has enough points to determine them."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    features = training.features.astype(float)
    # Three classes give LDA two axes. Split by brightness, they give more, and wall and core can differ in theirs.
    classes = training.tissues * 10 + np.digitize(features[:, FEATURE_NAMES.index("fine_intensity")], BRIGHTNESS_BANDS)
    if len(training) < LEAST_POINTS_TO_FIT or len(np.unique(classes)) <= REDUCED_DIMENSIONS:
        return replace(training, projections={})
    spread = np.maximum(features.std(axis=0), 1e-6)
    pca = PCA(REDUCED_DIMENSIONS, svd_solver="full").fit(features / spread).components_.T
    lda = LinearDiscriminantAnalysis().fit(features / spread, classes).scalings_[:, :REDUCED_DIMENSIONS]
    return replace(
        training, projections={FeatureSpace.PCA: pca / spread[:, None], FeatureSpace.LDA: lda / spread[:, None]}
    )


def leave_one_scan_out(training: TrainingSet, parameters: AneurysmParameters | None = None) -> Evaluation:
    """Classify each scan's points with all that is learned from the other scans alone."""
    from sklearn.metrics import confusion_matrix

    names = np.unique(training.scans)
    if len(names) < 2:
        raise InputError("Leaving one scan out needs points from at least two scans.")
    predicted, by_scan = np.empty_like(training.tissues), {}
    for name in names:
        held_out = training.scans == name
        classify = trained_classifier(with_projections(training.where(~held_out)), parameters or AneurysmParameters())
        predicted[held_out] = classify(training.features[held_out]).argmax(axis=1)
        by_scan[str(name)] = float(np.mean(predicted[held_out] == training.tissues[held_out]))
    confusion = confusion_matrix(training.tissues, predicted, labels=list(Tissue))
    return Evaluation(float(np.mean(predicted == training.tissues)), by_scan, confusion)
