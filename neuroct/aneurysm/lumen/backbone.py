"""What the traced arteries tell the segmentation: where the lumen surely is."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from neuroct.volume import Volume

CORE_MM = 0.5
REACH_MM = 6.0
BONY_LOG_ODDS = -3.0  # on the centerline of an artery they are near -8, even in a bony canal


@dataclass(frozen=True, eq=False)
class Backbone:
    """Inscribed spheres, and a core of points close together on the centerlines.

    `is_marked` says which points of the core the user's vessel points have made.
    """

    centres_lps: np.ndarray
    radii_mm: np.ndarray
    core_lps: np.ndarray
    is_marked: np.ndarray

    def near(self, grid: Volume) -> "Backbone":
        """The part that bears on a region."""

        heights_mm = grid.corners_lps[:, 2]

        def within(points_lps: np.ndarray, margin_mm: float) -> np.ndarray:
            # A whole head has many tiles, and one coordinate rules out most of its points for each.
            reach_mm = np.ptp(heights_mm) / 2 + 2 * (margin_mm + grid.spacing_mm.max())
            rows = np.flatnonzero(np.abs(points_lps[:, 2] - heights_mm.mean()) < reach_mm)
            indices, margin = grid.lps_to_index(points_lps.take(rows, axis=0)), margin_mm / grid.spacing_mm
            return rows[((indices > -margin) & (indices < grid.shape + margin)).all(axis=1)]

        spheres, core = within(self.centres_lps, REACH_MM / 2), within(self.core_lps, 2 * CORE_MM)
        return Backbone(self.centres_lps[spheres], self.radii_mm[spheres], self.core_lps[core], self.is_marked[core])

    def with_core(self, phi: Volume, bone_log_odds: np.ndarray) -> Volume:
        """Blur leaves a thin artery less than half of its brightness, and the wall then vanishes. Its core stays.

        A path along the rim of a thin bone gets none, as it would tie that bone to the artery.
        """
        in_bone = phi.with_voxels(bone_log_odds).sample(self.core_lps) > BONY_LOG_ODDS
        indices = phi.lps_to_index(self.core_lps[self.is_marked | ~in_bone])
        around = np.rint(indices).astype(int)[:, None] + np.argwhere(np.ones((5, 5, 5))) - 2
        distances_mm = np.linalg.norm((around - indices[:, None]) * phi.spacing_mm, axis=2)
        chosen = ((around >= 0) & (around < phi.shape)).all(axis=2) & (distances_mm < 2 * CORE_MM)
        values = phi.voxels.copy()
        np.minimum.at(values, tuple(around[chosen].T), (2 * (distances_mm[chosen] - CORE_MM)).astype(np.float32))
        return phi.with_voxels(values)


def sphere_gaps_mm(centres_lps: np.ndarray, radii_mm: np.ndarray, grid: Volume, voxels: np.ndarray) -> np.ndarray:
    """How far each flat index lies outside the nearest sphere: negative inside, and infinite far away.

    The search runs once for each block of eight voxels. With the radius as a fourth coordinate, it finds the sphere
    of least power distance.
    """
    indices, shape = np.array(np.unravel_index(voxels, grid.shape)), np.add(grid.shape, 1) // 2
    blocks = np.ravel_multi_index(tuple(indices // 2), shape)
    used, widest_mm = np.flatnonzero(np.bincount(blocks)), radii_mm.max(initial=0)
    centres = grid.lps_to_index(centres_lps) * grid.spacing_mm
    places = np.c_[(2 * np.transpose(np.unravel_index(used, shape)) + 0.5) * grid.spacing_mm, np.zeros(len(used))]
    tree, nearest = KDTree(np.c_[centres, np.sqrt(widest_mm**2 - radii_mm**2)]), np.empty(shape.prod(), int)
    nearest[used] = tree.query(places, distance_upper_bound=np.hypot(REACH_MM, widest_mm))[1]
    spheres = np.c_[np.vstack([centres.T, radii_mm]), [np.inf, 0, 0, 0]].take(nearest[blocks], axis=1)
    return np.linalg.norm(indices * grid.spacing_mm[:, None] - spheres[:3], axis=0) - spheres[3]
