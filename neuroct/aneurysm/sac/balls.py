"""Balls inside the lumen, which give its local size and its axis."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from neuroct.aneurysm.sac.triangles import dots

ROWS_AT_ONCE = 128  # keeps the pairwise tables in the processor's cache


@dataclass(frozen=True, eq=False)
class Balls:
    centres_lps: np.ndarray
    radii_mm: np.ndarray

    def gaps_mm(self, points_lps: np.ndarray) -> np.ndarray:
        """Each point's distance from each ball, negative inside, as a (point, ball) table."""
        return cdist(points_lps, self.centres_lps) - self.radii_mm


def inscribed_radii_mm(
    points_lps: np.ndarray, normals: np.ndarray, wall_lps: np.ndarray, roughness_mm: float
) -> np.ndarray:
    """The radius of the largest ball that touches each point from inside and holds no point of the wall.

    The ball that touches p and passes through q has curvature 2 n.(p - q) / |p - q|^2, so the largest such value
    over q is the answer. `roughness_mm` keeps near neighbours on a rough wall from shrinking the ball.
    """
    middle = wall_lps.mean(axis=0)
    points, wall = points_lps - middle, wall_lps - middle
    others = np.vstack([wall.T, np.ones(len(wall)), dots(wall, wall)]).astype(np.float32)
    squares = np.column_stack([-2 * points, dots(points, points) + roughness_mm**2, np.ones(len(points))]).astype(
        np.float32
    )
    heights = np.column_stack([-normals, dots(normals, points)]).astype(np.float32)
    curvatures = np.empty(len(points))
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        curvatures[rows] = 2 * ((heights[rows] @ others[:4]) / (squares[rows] @ others)).max(axis=1)
    return 1 / np.maximum(curvatures, 1 / np.ptp(wall, axis=0).max())
