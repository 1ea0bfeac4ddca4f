"""Inscribed spheres of the lumen, which give its local size and its axis.

They are the medial spheres of Ma et al., "3D medial axis point approximation using nearest neighbors and the normal
field", found in closed form instead of by shrinking.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from neuroct.numerics.threads import unthreaded_product
from neuroct.numerics.vectors import dots

ROWS_AT_ONCE = 32  # keeps the pairwise tables in the processor's cache


@dataclass(frozen=True, eq=False)
class InscribedSpheres:
    centres_lps: np.ndarray
    radii_mm: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "InscribedSpheres":
        return InscribedSpheres(self.centres_lps[chosen], self.radii_mm[chosen])

    @classmethod
    def joined(cls, parts: list["InscribedSpheres"]) -> "InscribedSpheres":
        return cls(np.vstack([part.centres_lps for part in parts]), np.concatenate([part.radii_mm for part in parts]))

    def nearest_to(self, point_lps: np.ndarray) -> "InscribedSpheres":
        """The one whose surface is nearest, or none if there are none."""
        return self[self.gaps_mm(point_lps[None])[:, 0].argsort()[:1]]

    def gaps_mm(self, points_lps: np.ndarray) -> np.ndarray:
        """Each point's distance from each sphere, negative inside, as a (sphere, point) table."""
        return cdist(self.centres_lps, points_lps) - self.radii_mm[:, None]


def inscribed_spheres(points_lps: np.ndarray, normals: np.ndarray, roughness_mm: float) -> InscribedSpheres:
    """For each point of a wall, the largest sphere that touches it from inside and holds no other point.

    The sphere that touches p and passes through q has curvature 2 n.(p - q) / |p - q|^2, so the largest such value
    over q is the answer. Both terms are matrix products. `roughness_mm` keeps near neighbours on a rough wall from
    shrinking the sphere. Points beyond the last normal get no sphere, and only bound the others.
    """
    points, ones = points_lps - points_lps.mean(axis=0), np.ones(len(points_lps))
    others = np.vstack([points.T, ones, dots(points, points)], dtype=np.float32)
    largest_mm, points, ones = np.ptp(points, axis=0).max(), points[: len(normals)], ones[: len(normals)]
    squares = np.column_stack([-2 * points, dots(points, points) + roughness_mm**2, ones]).astype(np.float32)
    heights = np.column_stack([-normals, dots(normals, points)]).astype(np.float32)
    curvatures = np.empty(len(points))
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        table = unthreaded_product(heights[rows], others[:4])
        table /= unthreaded_product(squares[rows], others)
        curvatures[rows] = 2 * table.max(axis=1)
    radii_mm = 1 / np.maximum(curvatures, 1 / max(largest_mm, roughness_mm))
    return InscribedSpheres(points_lps[: len(normals)] - normals * radii_mm[:, None], radii_mm)
