"""Rigid registration of two surfaces by iterative closest points, point to plane (Chen and Medioni 1992)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import point_normals
from neuroct.volume import Volume

FACING = 0.3  # the least cosine between the normals of two points that may be the same
DAMPING = 1e-3


@dataclass(frozen=True, eq=False)
class Rigid:
    """Takes a point to `rotation @ point + shift_lps`. A determinant of -1 mirrors it too."""

    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    shift_lps: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def taking(cls, start_lps: np.ndarray, end_lps: np.ndarray, rotation: np.ndarray) -> "Rigid":
        return cls(rotation, end_lps - rotation @ start_lps)

    @property
    def inverse(self) -> "Rigid":
        return Rigid(self.rotation.T, -self.shift_lps @ self.rotation)

    def __call__(self, points_lps: ArrayLike) -> np.ndarray:
        return np.asarray(points_lps) @ self.rotation.T + self.shift_lps

    def of_volume(self, volume: Volume) -> Volume:
        return replace(volume, origin_lps=self(volume.origin_lps), axes_lps=volume.axes_lps @ self.rotation.T)


@dataclass(frozen=True, eq=False)
class Wall:
    """Points of a surface with its outward unit normals."""

    points_lps: np.ndarray
    normals: np.ndarray

    @classmethod
    def of(cls, mesh: Mesh) -> "Wall":
        return cls(mesh.points_lps, point_normals(mesh))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points_lps, balanced_tree=False, compact_nodes=False)

    def part(self, chosen: np.ndarray | slice) -> "Wall":
        return Wall(self.points_lps[chosen], self.normals[chosen])

    def thinned(self, count: int) -> "Wall":
        return self.part(np.random.default_rng(0).permutation(len(self.points_lps))[:count])

    def outside_mm(self, points_lps: np.ndarray) -> np.ndarray:
        """How far each point lies outside the surface; negative inside."""
        nearest = self.tree.query(points_lps)[1]
        return np.sum((points_lps - self.points_lps[nearest]) * self.normals[nearest], axis=1)


@dataclass(frozen=True, eq=False)
class Alignment:
    """`offset_mm` is how far the fixed surface lies outside the moved one all over, as another blur makes it.

    `gaps_mm` is the distance that is left at each moved point, and infinite where it has no counterpart.
    """

    transform: Rigid
    offset_mm: float
    gaps_mm: np.ndarray

    @property
    def inverse(self) -> "Alignment":
        return Alignment(self.transform.inverse, -self.offset_mm, self.gaps_mm)

    def overlap(self, within_mm: float) -> float:
        return float(np.mean(self.gaps_mm < within_mm))


def align(
    moving: Wall,
    fixed: Wall,
    start: Rigid,
    tolerances_mm: Iterable[float],
    most_offset_mm: float,
    swelling: ArrayLike = False,
) -> Alignment:
    """One step for each tolerance, beyond which a point counts less and less: it may be what has changed.

    The `swelling` points may have moved outwards together, so they hold the fit by their middle and not by their wall.
    """
    transform, offset_mm, swollen_mm = start, 0.0, 0.0
    swelling = np.broadcast_to(swelling, len(moving.points_lps))
    for tolerance_mm in tolerances_mm:
        points_lps = transform(moving.points_lps)
        errors_mm, normals, matched = _match(points_lps, moving.normals @ transform.rotation.T, fixed, tolerance_mm)
        centre_lps, errors_mm = points_lps.mean(axis=0), errors_mm + offset_mm + swollen_mm * swelling
        slopes = np.c_[np.cross(points_lps - centre_lps, normals), normals, np.ones(len(normals)), swelling]
        weighted = slopes.T * matched / (1 + (errors_mm / tolerance_mm) ** 2)
        step = -np.linalg.solve(weighted @ slopes + DAMPING * len(slopes) * np.eye(8), weighted @ errors_mm)
        turn = Rotation.from_rotvec(step[:3]).as_matrix()
        transform = Rigid(turn @ transform.rotation, turn @ (transform.shift_lps - centre_lps) + centre_lps + step[3:6])
        offset_mm = float(np.clip(offset_mm + step[6], -most_offset_mm, most_offset_mm))
        swollen_mm += step[7]
    moved = transform(moving.points_lps), moving.normals @ transform.rotation.T
    errors_mm, _, matched = _match(*moved, fixed, tolerance_mm)
    return Alignment(transform, offset_mm, np.where(matched, np.abs(errors_mm + offset_mm), np.inf))


def _match(
    points_lps: np.ndarray, normals: np.ndarray, fixed: Wall, tolerance_mm: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's height above the nearest tangent plane, that plane's normal, and whether the two can be one."""
    distances_mm, nearest = fixed.tree.query(points_lps, distance_upper_bound=6 * tolerance_mm)
    met = fixed.part(nearest % len(fixed.points_lps))  # a point without a neighbour gets the index past the end
    matched = np.isfinite(distances_mm) & (np.sum(normals * met.normals, axis=1) > FACING)
    return np.sum((points_lps - met.points_lps) * met.normals, axis=1), met.normals, matched
