import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.neighbors import KNeighborsClassifier

from neuroct.aneurysm import AneurysmParameters, FeatureSpace, Tissue, TrainingSet, Weighting
from neuroct.aneurysm.lumen.classifier import gaussian_models, nearest_neighbours, trained_classifier
from neuroct.aneurysm.lumen.diffusion import diffuse
from neuroct.aneurysm.mlp import MLP
from neuroct.aneurysm.training.fitting import fit_reduction
from neuroct.errors import InputError
from neuroct.volume import Volume

RNG = np.random.default_rng(0)
TISSUES = np.repeat([0, 1, 2], 100)
POINTS, QUERIES = RNG.normal(size=(300, 5)) + TISSUES[:, None], RNG.normal(1, 1.5, (200, 5))


@pytest.mark.parametrize(
    ("weighting", "weights"),
    [(Weighting.INVERSE_DISTANCE, "distance"), (Weighting.DISTANCE, lambda distances: distances)],
)
def test_knn_matches_scikit_learn(weighting, weights):
    expected = KNeighborsClassifier(10, weights=weights).fit(POINTS, TISSUES).predict_proba(QUERIES)
    np.testing.assert_allclose(
        nearest_neighbours(POINTS, TISSUES, 10, weighting, slack=0)(QUERIES), expected, atol=1e-5
    )


def test_the_fast_search_gives_nearly_the_exact_probabilities():
    bundled = TrainingSet.bundled()
    training, queries = bundled.where(np.arange(len(bundled)) % 4 > 0), bundled.features[::4]
    reduce = MLP.bundled(FeatureSpace.NETWORK)
    exact = nearest_neighbours(reduce(training.features), training.tissues, 10, Weighting.INVERSE_DISTANCE, slack=0)
    assert np.abs(trained_classifier(training, AneurysmParameters())(queries) - exact(reduce(queries))).mean() < 0.03


@pytest.mark.parametrize("weighting", Weighting)
def test_an_exact_match_has_a_probability(weighting):
    assert nearest_neighbours(POINTS, TISSUES, 1, weighting)(POINTS[:1]).tolist() == [[1, 0, 0]]


def test_priors_stay_equal_when_one_tissue_has_more_points():
    rng = np.random.default_rng(1)
    classify = nearest_neighbours(rng.random((5000, 2)), np.repeat([0, 2], [1000, 4000]), 100, Weighting.DISTANCE)
    assert classify(rng.random((500, 2)))[:, Tissue.VESSEL].mean() == pytest.approx(0.5, abs=0.03)


def test_gaussian_models_match_scipy():
    groups = [POINTS[tissue == TISSUES] for tissue in Tissue]
    density = np.transpose(
        [multivariate_normal(rows.mean(0), np.cov(rows.T, bias=True)).pdf(QUERIES) for rows in groups]
    )
    np.testing.assert_allclose(gaussian_models(POINTS, TISSUES)(QUERIES), density / density.sum(1)[:, None], atol=2e-3)


@pytest.mark.parametrize(
    ("space", "loss"), [(FeatureSpace.PCA, 0.1), (FeatureSpace.LDA, 0.03), (FeatureSpace.NETWORK, 0.03)]
)
@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_four_fitted_dimensions_keep_the_tissues_about_as_far_apart_as_all_the_features(space, loss):
    features, tissues = TrainingSet.bundled().features, TrainingSet.bundled().tissues

    def accuracy(points):
        return KNeighborsClassifier(10).fit(points[::2], tissues[::2]).score(points[1::2], tissues[1::2])

    reduced = fit_reduction(space, features[::2], tissues[::2])(features)
    assert accuracy(reduced) > accuracy(features / features.std(axis=0)) - loss


def test_a_set_of_one_tissue_is_refused():
    bundled = TrainingSet.bundled()
    with pytest.raises(InputError, match="needs vessel points"):
        trained_classifier(bundled.where(bundled.tissues == Tissue.VESSEL), AneurysmParameters())


def test_diffusion_removes_stray_labels_and_keeps_the_sum_and_an_edge():
    rng, truth = np.random.default_rng(0), 2 * (np.indices((12, 12, 12))[2] >= 6)
    labels = np.where(rng.random(truth.shape) < 0.15, rng.integers(0, 3, truth.shape), truth)
    brightness = Volume(1 + truth.astype(np.float32) / 4, np.ones(3))
    diffused = diffuse(np.eye(3, dtype=np.float32)[:, labels.ravel()], brightness, np.arange(truth.size), 10)
    np.testing.assert_allclose(diffused.sum(axis=0), 1, atol=1e-5)
    assert diffused.min() >= 0
    np.testing.assert_array_equal(diffused.argmax(axis=0), truth.ravel())


def test_a_sure_core_settles_its_doubtful_side_but_not_across_a_dim_gap():
    vessel = np.array([1, 1, 1, 1, 0.45, 0.45, 0.3, 0, 0, 0], np.float32)
    brightness = Volume(np.array([[[1, 1, 1, 1, 1, 0.9, 0.3, 1, 1, 1]]], np.float32), np.ones(3))
    diffused = diffuse(np.stack([vessel, 0 * vessel, 1 - vessel]), brightness, np.arange(len(vessel)), 8)
    assert diffused[Tissue.VESSEL, 4:6].min() > 0.6  # from under one half
    assert diffused[Tissue.BONE, 7:].min() > 0.95
