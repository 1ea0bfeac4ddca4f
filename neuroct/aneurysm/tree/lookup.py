"""The names and the direction of flow that one set of centerlines gives to points, or to other lines."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from neuroct.aneurysm.tree.branches import STEP_MM, Branch, runs_of
from neuroct.numerics.vectors import dots, lengths

BESIDE_MM = 0.8  # beyond a line's radius
VOTE_SIGMA_MM = 1.5


class ArteryLookup:
    def __init__(self, named: Sequence[Branch]) -> None:
        rows = [np.c_[branch.points_lps, branch.tangents_lps, branch.radii_mm] for branch in named]
        self._rows = np.vstack([*rows, np.zeros(7)])  # the last stands for no line
        self._names = np.array([*(branch.artery for branch in named for _ in branch.radii_mm), ""], object)
        self._tree = KDTree(self._rows[:-1, :3])

    def names_at(self, points_lps: np.ndarray) -> np.ndarray:
        return self._names[self._nearest(points_lps)]

    def name_of(self, points_lps: np.ndarray) -> str:
        """The name that most of the points have."""
        names, counts = np.unique(self.names_at(points_lps), return_counts=True)
        return str(names[counts.argmax()])

    def flow_along(self, line: Branch) -> float:
        """From 1 if all of the line runs with the flow of named arteries to -1 against it, and 0 if unknown."""
        rows = self._nearest(line.points_lps)
        return float(np.mean(dots(self._rows[rows, 3:6], line.tangents_lps) * (self._names[rows] != "")))

    def distance_mm(self, point_lps: np.ndarray, artery: str) -> float:
        """To that artery on either side."""
        chosen = [artery in name for name in self._names]
        return float(lengths(self._rows[chosen, :3] - point_lps).min(initial=np.inf))

    def named(self, branch: Branch) -> Iterator[Branch]:
        """Another line through the same lumen, split where the name changes."""
        names, own = np.unique(self.names_at(branch.points_lps), return_inverse=True)
        votes = ndimage.gaussian_filter1d(np.eye(len(names))[own], VOTE_SIGMA_MM / STEP_MM, axis=0)
        for name, rows in runs_of(names[votes.argmax(axis=1)]):
            part = Branch(branch.points_lps[rows], branch.radii_mm[rows], name)
            yield part.reversed() if self.flow_along(part) < 0 else part

    def _nearest(self, points_lps: np.ndarray) -> np.ndarray:
        distances_mm, rows = self._tree.query(points_lps)
        return np.where(distances_mm < self._rows[rows, 6] + BESIDE_MM, rows, -1)
