"""The pieces of a whole tree's wall that the network takes for a sac."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from neuroct.aneurysm.sac.network import Frame, steady_log_odds
from neuroct.aneurysm.tree.centerlines import Tree
from neuroct.numerics.vectors import lengths

LEAST_LOG_ODDS, LEAST_AREA_MM2 = -1.0, 2.0
SUREST_PERCENTILE = 80  # the wall near any neck is doubtful
EVEN_LOG_ODDS = 5.6  # a head has far more forks and bends for each sac than a phantom has


@dataclass(frozen=True, eq=False)
class Suspect:
    """Connected nodes of a tree's wall, and the network's log odds at each."""

    tree: Tree
    nodes: np.ndarray
    log_odds: np.ndarray

    @property
    def shape_log_odds(self) -> float:
        """The network is sure of many a speck, on a twig or a stump, and seldom wrong about a large piece of wall."""
        area_mm2 = self.tree.wall.areas_mm2[self.nodes].sum()
        return float(np.percentile(self.log_odds, SUREST_PERCENTILE) + np.log(area_mm2)) - EVEN_LOG_ODDS

    @property
    def weights(self) -> np.ndarray:
        """They sum to 1, and favour the dome over its foot and over any twig that leaves it."""
        weights = self.tree.wall.areas_mm2[self.nodes] * expit(self.log_odds) * self._radii_mm
        return weights / weights.sum()

    @property
    def spheres_lps(self) -> np.ndarray:
        """The centre of each node's inscribed sphere."""
        return self.tree.axis.centres_lps[self.tree.axis.sphere_of[self.nodes]]

    @property
    def centre_lps(self) -> np.ndarray:
        """That of an inscribed sphere, so it lies in the lumen even if the sac is bent."""
        return self.spheres_lps[lengths(self.spheres_lps - self.weights @ self.spheres_lps).argmin()]

    @property
    def radius_mm(self) -> float:
        return float(self.weights @ self._radii_mm)

    @property
    def _radii_mm(self) -> np.ndarray:
        return self.tree.axis.radii_mm[self.tree.axis.sphere_of[self.nodes]]


def find_suspects(tree: Tree) -> list[Suspect]:
    log_odds = tree.wall.at_nodes(steady_log_odds(tree.lumen, Frame.of(tree.lumen)))
    groups = tree.wall.groups_of(log_odds > LEAST_LOG_ODDS)
    return [Suspect(tree, at, log_odds[at]) for at in groups if tree.wall.areas_mm2[at].sum() > LEAST_AREA_MM2]
