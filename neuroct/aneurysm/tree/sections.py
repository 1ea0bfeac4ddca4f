"""The centre and the area of the lumen's sections square to its centerlines.

Seen from a point inside, a section's area is the mean of pi r^2 over the angle. Each piece of wall is therefore
weighted by the angle that it fills, and a ring that a branch or a sac has opened is measured by what is left of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from neuroct.aneurysm.tree.branches import STEP_MM, Branch
from neuroct.numerics.triangles import sums_by
from neuroct.numerics.vectors import dots, lengths, unit

SLAB_SIGMA_MM = 0.5
OWN_WALL_RADII, OWN_WALL_MM = 1.5, 0.3  # wall beyond this, from the inscribed sphere's radius, is a branch's
FACING = 0.5  # the cosine between a section's spoke and its own wall's normal is larger
SMOOTHING_MM = 1.0
RING = 2 * np.pi * STEP_MM  # the weight of a whole ring of wall


@dataclass(frozen=True, eq=False)
class Wall:
    """Vertices with their area vectors. `sphere_of` gives each one's row of `centres_lps`, on the medial axis."""

    points_lps: np.ndarray
    area_vectors: np.ndarray
    centres_lps: np.ndarray
    sphere_of: np.ndarray


def fitted_to_wall(branches: Sequence[Branch], wall: Wall) -> list[Branch]:
    """Chains of inscribed spheres become lines through the sections' centres, with the sections' radii."""
    branches = [branch.smoothed(SMOOTHING_MM) for branch in branches]
    points_lps = np.vstack([branch.points_lps for branch in branches])
    tangents = np.vstack([branch.tangents_lps for branch in branches])
    inscribed_mm = np.concatenate([branch.radii_mm for branch in branches])
    rows = KDTree(points_lps).query(wall.centres_lps)[1][wall.sphere_of]
    spokes, along = wall.points_lps - points_lps.take(rows, axis=0), tangents.take(rows, axis=0)
    spokes -= along * dots(spokes, along)[:, None]
    reach_mm, spokes = lengths(spokes) + 1e-9, unit(spokes)
    facing_mm2 = dots(spokes, wall.area_vectors)
    is_own = (reach_mm < OWN_WALL_RADII * inscribed_mm[rows] + OWN_WALL_MM) & (
        facing_mm2 > FACING * lengths(wall.area_vectors)
    )
    weights = np.where(is_own, facing_mm2 / reach_mm, 0)
    terms = np.vstack([np.ones(len(rows)), spokes.T, reach_mm])
    pairs = np.triu_indices(len(terms))
    sums = sums_by(rows, (weights * terms[pairs[0]] * terms[pairs[1]]).T, len(points_lps))
    moments = np.empty((len(points_lps), len(terms), len(terms)))
    moments[:, *pairs] = moments[:, *pairs[::-1]] = sums
    splits = np.cumsum([len(branch.radii_mm) for branch in branches])[:-1]
    return [_fitted(branch, own) for branch, own in zip(branches, np.split(moments, splits), strict=True)]


def _fitted(branch: Branch, moments: np.ndarray) -> Branch:
    """Least squares of reach = radius + shift . spoke. Where there is little wall, the inscribed sphere stays."""
    moments = ndimage.gaussian_filter1d(moments, SLAB_SIGMA_MM / STEP_MM, axis=0)
    prior = RING * np.array([0.001, 0.005, 0.005, 0.005])
    normal, right = moments[:, :4, :4] + np.diag(prior), moments[:, :4, 4].copy()
    right[:, 0] += prior[0] * branch.radii_mm
    fit = np.linalg.solve(normal, right[..., None])[..., 0]
    ovality_mm2 = (moments[:, 4, 4] + prior[0] * branch.radii_mm**2 - dots(fit, right)) / normal[:, 0, 0]
    from_end_mm = np.minimum(branch.along_mm, branch.length_mm - branch.along_mm)
    shifts = fit[:, 1:] * np.clip(from_end_mm / branch.radii_mm, 0, 1)[:, None]
    radii_mm = np.sqrt(fit[:, 0] ** 2 + ovality_mm2.clip(0))
    return Branch(branch.points_lps + shifts, radii_mm).smoothed(SMOOTHING_MM)
