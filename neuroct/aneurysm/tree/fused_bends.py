"""Where the two limbs of a tight bend, such as the carotid siphon, lie so close that the scan shows them as one.

A centerline then cuts across, and leaves the bend beside it as a loop or a blind branch as thick as the artery itself.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from neuroct.aneurysm.tree.branches import Network

CAROTID_RADIUS_MM = 1.5  # of a thin one
CLEAR_OF_FORK_MM, LARGEST_BEND_MM = 8.0, 20.0


def fused_bends(network: Network) -> np.ndarray:
    """The rows of the forks from which three thick lines start, and no more than two get away."""
    chains = [rows for rows in network.chains() if np.median(network.radii_mm[rows]) > CAROTID_RADIUS_MM]
    thick = replace(network, edges=np.vstack([network.edges[:0], *(np.c_[rows[:-1], rows[1:]] for rows in chains)]))

    forks = np.flatnonzero(thick.degrees > 2)
    along_mm, apart_mm = csgraph.dijkstra(thick.graph, indices=forks), cdist(thick.points_lps[forks], thick.points_lps)

    def lines_leaving(is_near: np.ndarray) -> np.ndarray:
        return np.count_nonzero(is_near[:, thick.edges].sum(axis=2) == 1, axis=1)

    getting_away = lines_leaving(np.isfinite(along_mm) & (apart_mm < LARGEST_BEND_MM))
    return forks[(lines_leaving(along_mm < CLEAR_OF_FORK_MM) > 2) & (getting_away <= 2)]
