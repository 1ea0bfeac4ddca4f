"""From the features of a region to its tissue probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from neuroct.aneurysm.guidance import Guidance
from neuroct.aneurysm.lumen.classifier import trained_classifier
from neuroct.aneurysm.lumen.deconvolution import LogOdds
from neuroct.aneurysm.lumen.feature_cache import FeatureCache, computed
from neuroct.aneurysm.lumen.features import CANDIDATE_RANGE, features_at
from neuroct.aneurysm.parameters import AneurysmParameters
from neuroct.aneurysm.tissue import Tissue
from neuroct.aneurysm.training.training_set import TrainingSet
from neuroct.numerics.morphology import voxels_near
from neuroct.volume import Volume

POSSIBLE_LOG_ODDS, SURE_LOG_ODDS = -2.0, 4.0  # of lumen. Only the voxels between the two are classified
SURE_POINTS = 200  # of each tissue
MOST_DOUBT, USUAL_DOUBT = 3.0, 0.2  # log odds lost if no neighbour is vessel; and lost at any wall, so given back
SOFTNESS = 2.0  # spreads the step in probability over more than a voxel, so that the wall can lie between two
POINT_REACH_MM = 0.5


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each candidate, which is a flat index into the image."""

    image: Volume
    candidates: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class TissueModel:
    """All that turns a region's image into probabilities."""

    parameters: AneurysmParameters
    guidance: Guidance
    cache: FeatureCache | None = None

    def compute_features(self, image: Volume) -> Features:
        candidates = np.flatnonzero((image.voxels > CANDIDATE_RANGE[0]) & (image.voxels < CANDIDATE_RANGE[1]))
        return Features(image, candidates, computed(self.cache, features_at, image, candidates))

    def classify(self, features: Features, prior: LogOdds) -> tuple[np.ndarray, np.ndarray]:
        """The flat indices of the doubtful voxels, and for each tissue a row of their probabilities.

        The scan's own sure points and the user's join the training set.
        """
        lumen, bone = (log_odds.take(features.candidates) for log_odds in (prior.lumen, prior.bone))
        marked, possible = self._marked(features), (lumen > POSSIBLE_LOG_ODDS) & (lumen < SURE_LOG_ODDS)
        sure = {Tissue.VESSEL: lumen > SURE_LOG_ODDS, Tissue.BONE: (lumen < -SURE_LOG_ODDS) & (bone > 0)}
        training = self.guidance.training + _own_points(features.rows, [*sure.items(), *marked.items()])
        posteriors = trained_classifier(training, self.parameters)(features.rows[possible])
        for tissue, chosen in marked.items():
            posteriors[chosen[possible]] = np.eye(len(Tissue))[tissue]
        return features.candidates[possible], posteriors.T

    def _marked(self, features: Features) -> dict[Tissue, np.ndarray]:
        """The candidates at the user's points."""
        return {
            tissue: voxels_near(features.image, points_lps, POINT_REACH_MM).take(features.candidates)
            for tissue in Tissue
            if len(points_lps := self.guidance.points_lps(tissue))
        }


def with_prior(posteriors: np.ndarray, voxels: np.ndarray, prior: LogOdds) -> np.ndarray:
    """A map of probabilities for each tissue. A voxel is lumen only as far as the prior and its neighbours agree."""
    log_odds = prior.lumen + np.float32(USUAL_DOUBT)
    log_odds.ravel()[voxels] -= MOST_DOUBT * (1 - posteriors[Tissue.VESSEL]) ** 2
    vessel = expit(log_odds / np.float32(SOFTNESS))
    bone = (1 - vessel) * expit(prior.bone)
    return np.stack([vessel, 1 - vessel - bone, bone])


def _own_points(rows: np.ndarray, groups: list[tuple[Tissue, np.ndarray]]) -> TrainingSet:
    drawn = [(tissue, np.flatnonzero(chosen)) for tissue, chosen in groups]
    # Evenly by brightness, which does not depend on the order of the scan's axes.
    drawn = [(tissue, at[np.argsort(rows[at, 0])][:: len(at) // SURE_POINTS + 1]) for tissue, at in drawn]
    tissues = np.concatenate([np.full(len(at), tissue) for tissue, at in drawn])
    return TrainingSet(rows[np.concatenate([at for _, at in drawn])], tissues, np.full(len(tissues), "this scan"))
