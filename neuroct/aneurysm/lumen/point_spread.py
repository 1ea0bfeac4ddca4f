"""The scanner's blur, read from the walls of thick arteries."""

import numpy as np
from scipy import special
from scipy.spatial import KDTree

from neuroct.numerics.differences import flat_steps
from neuroct.numerics.filters import blur
from neuroct.numerics.morphology import dilate
from neuroct.volume import Volume

USUAL_SIGMA_MM, SIGMA_RANGE_MM = 0.45, (0.2, 0.9)
PROBE_SIGMA_MM = 0.3
PRIOR_WALL_VOXELS = 10  # the usual blur counts as much as this many voxels of wall
WALL_GAP_MM, CLEARANCE_MM = 0.9, 1.5
AIR_AND_BONE = (-0.3, 1.25)


def point_spread_mm(image: Volume, centres_lps: np.ndarray, radii_mm: np.ndarray) -> np.ndarray:
    """The blur's sigma along each axis, from the wall around those inscribed spheres.

    Across a blurred step, q = probit(brightness) is linear, and the sum of (sigma dq/dx)^2 over the axes is 1.
    """
    squared = _wall_slopes(image, centres_lps, radii_mm) ** 2
    usual = USUAL_SIGMA_MM**2 + PROBE_SIGMA_MM**2
    prior = PRIOR_WALL_VOXELS / usual**2
    variance = np.linalg.solve(squared.T @ squared + prior * np.eye(3), squared.sum(axis=0) + prior * usual)
    return np.sqrt(np.clip(variance - PROBE_SIGMA_MM**2, *np.square(SIGMA_RANGE_MM))).round(2)


def _wall_slopes(image: Volume, centres_lps: np.ndarray, radii_mm: np.ndarray) -> np.ndarray:
    """dq/dx along each axis, where the wall is clear of bone and air."""
    smooth = blur(image.voxels, image.spacing_mm, PROBE_SIGMA_MM)
    foreign = dilate((smooth < AIR_AND_BONE[0]) | (smooth > AIR_AND_BONE[1]), round(CLEARANCE_MM / image.spacing_mm[0]))
    voxels = np.flatnonzero(np.pad(((np.abs(smooth - 0.5) < 0.15) & ~foreign)[1:-1, 1:-1, 1:-1], 1))
    points_lps = image.index_to_lps(np.transpose(np.unravel_index(voxels, image.shape)))
    distances_mm, nearest = KDTree(centres_lps).query(points_lps, distance_upper_bound=radii_mm.max(initial=0) + 1)
    voxels, steps = voxels[distances_mm < np.r_[radii_mm, 0][nearest] + WALL_GAP_MM, None], flat_steps(smooth)
    ahead, behind = (special.ndtri(smooth.take(voxels + sign * steps).clip(0.02, 0.98)) for sign in (1, -1))
    return (ahead - behind) / (2 * image.spacing_mm)
