"""Centerlines as branches, and as one graph of their points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from neuroct.aneurysm.arteries.tracing import path_from
from neuroct.numerics.vectors import dots, lengths, unit

STEP_MM = 0.5


@dataclass(frozen=True, eq=False)
class Section:
    """The plane square to a centerline. `up_lps` lies in it, and turns as little as it can from section to section."""

    centre_lps: np.ndarray
    normal_lps: np.ndarray
    up_lps: np.ndarray
    diameter_mm: float


@dataclass(frozen=True, eq=False)
class Branch:
    """A centerline from fork or end to fork or end. Branches that meet share that point exactly.

    A radius is that of the circle with the area of the section square to the line. `artery` is the name, such as
    "left internal carotid", and empty if unknown. A named branch runs the way that blood usually flows.
    """

    points_lps: np.ndarray
    radii_mm: np.ndarray
    artery: str = ""

    @cached_property
    def along_mm(self) -> np.ndarray:
        """Each point's distance from the first, along the line."""
        return np.r_[0, lengths(np.diff(self.points_lps, axis=0)).cumsum()]

    @property
    def length_mm(self) -> float:
        return float(self.along_mm[-1])

    @cached_property
    def tangents_lps(self) -> np.ndarray:
        return unit(ndimage.gaussian_filter1d(np.gradient(self.points_lps, axis=0), 1.0, axis=0, mode="nearest"))

    @property
    def diameter_range_mm(self) -> tuple[float, float]:
        return 2 * float(self.radii_mm.min()), 2 * float(self.radii_mm.max())

    def place_of(self, point_lps: ArrayLike) -> float:
        """How far along the line a point's nearest place on it is."""
        steps, offsets = np.diff(self.points_lps, axis=0), np.asarray(point_lps) - self.points_lps[:-1]
        fractions = np.clip(dots(offsets, steps) / np.maximum(dots(steps, steps), 1e-12), 0, 1)
        step = lengths(offsets - fractions[:, None] * steps).argmin()
        return float(self.along_mm[step] + fractions[step] * lengths(steps[step]))

    def part(self, one_mm: float, other_mm: float) -> "Branch":
        """Between two places, given in either order."""
        start_mm, stop_mm = sorted(np.clip([one_mm, other_mm], 0, self.length_mm))
        return self.at(np.r_[start_mm, self.along_mm[(self.along_mm > start_mm) & (self.along_mm < stop_mm)], stop_mm])

    def section_at(self, along_mm: float) -> Section:
        centre_lps, tangent, up = (self._at(rows, along_mm) for rows in (self.points_lps, self.tangents_lps, self._ups))
        normal_lps, diameter_mm = unit(tangent), 2 * float(np.interp(along_mm, self.along_mm, self.radii_mm))
        return Section(centre_lps, normal_lps, unit(up - normal_lps * (up @ normal_lps)), diameter_mm)

    def at(self, along_mm: np.ndarray) -> "Branch":
        """The same line through other points."""
        radii_mm = np.interp(along_mm, self.along_mm, self.radii_mm)
        return Branch(self._at(self.points_lps, along_mm), radii_mm, self.artery)

    def reversed(self) -> "Branch":
        return Branch(self.points_lps[::-1], self.radii_mm[::-1], self.artery)

    def evenly_spaced(self) -> "Branch":
        return self.at(np.linspace(0, self.length_mm, max(round(self.length_mm / STEP_MM), 1) + 1))

    def smoothed(self, sigma_mm: float) -> "Branch":
        """With the same ends. What a bend loses by smoothing is put back (Tukey's twicing)."""
        even, reach = self.evenly_spaced(), int(8 * sigma_mm / STEP_MM)
        padded = np.pad(even.points_lps, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        once = ndimage.gaussian_filter1d(padded, sigma_mm / STEP_MM, axis=0)
        points_lps = (2 * once - ndimage.gaussian_filter1d(once, sigma_mm / STEP_MM, axis=0))[reach:-reach]
        points_lps[[0, -1]] = self.points_lps[[0, -1]]
        return Branch(points_lps, even.radii_mm, self.artery)

    def _at(self, rows: np.ndarray, along_mm: np.ndarray | float) -> np.ndarray:
        return np.transpose([np.interp(along_mm, self.along_mm, column) for column in rows.T])

    @cached_property
    def _ups(self) -> np.ndarray:
        """Parallel transport of superior, or of anterior where the line starts upright."""
        ups = [np.array((0.0, -1.0, 0.0) if abs(self.tangents_lps[0, 2]) > np.sqrt(0.5) else (0.0, 0.0, 1.0))]
        for tangent in self.tangents_lps:
            ups.append(unit(ups[-1] - tangent * (ups[-1] @ tangent)))
        return np.array(ups[1:])


@dataclass(frozen=True, eq=False)
class Network:
    """Points on centerlines, and the pairs of them that are joined."""

    points_lps: np.ndarray
    radii_mm: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, branches: Sequence[Branch]) -> "Network":
        points_lps = np.vstack([np.empty((0, 3)), *(branch.points_lps for branch in branches)])
        radii_mm = np.concatenate([[], *(branch.radii_mm for branch in branches)])
        distinct_lps, rows = np.unique(points_lps, axis=0, return_inverse=True)
        widest_mm = np.zeros(len(distinct_lps))
        np.maximum.at(widest_mm, rows, radii_mm)  # a fork is as wide as its thickest branch
        goes_on = np.ones(len(rows), bool)
        goes_on[np.cumsum([len(branch.radii_mm) for branch in branches], dtype=int) - 1] = False
        edges = np.c_[rows[goes_on], np.roll(rows, -1)[goes_on]]
        return cls(distinct_lps, widest_mm, np.unique(np.sort(edges[np.not_equal(*edges.T)]), axis=0))

    @cached_property
    def steps_mm(self) -> np.ndarray:
        return lengths(np.subtract(*self.points_lps[self.edges.T])) + 1e-9

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Weighted by length."""
        return self.weighted(self.steps_mm)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.graph.indptr)

    def weighted(self, weights: np.ndarray) -> sparse.csr_array:
        return link_matrix(self.edges, weights, len(self.radii_mm))

    def way(self, start: int, end: int, within_mm: float = np.inf) -> list[int]:
        """The rows of the shortest one. Empty if there is none."""
        lengths_mm, previous = csgraph.dijkstra(self.graph, indices=end, limit=within_mm, return_predecessors=True)
        return path_from(start, previous) if np.isfinite(lengths_mm[start]) else []

    def chains(self) -> list[np.ndarray]:
        """The rows from each fork or end to the next."""
        starts, neighbours, chains = self.graph.indptr.tolist(), self.graph.indices.tolist(), []
        piece, is_stop = csgraph.connected_components(self.graph, directed=False)[1], self.degrees != 2
        is_stop[np.unique(piece, return_index=True)[1][np.bincount(piece, is_stop) == 0]] = True  # in a bare ring
        is_inner = (~is_stop).tolist()
        for first in np.flatnonzero(is_stop & (self.degrees > 0)).tolist():
            for second in neighbours[starts[first] : starts[first + 1]]:
                rows = [first, second]
                while is_inner[rows[-1]]:
                    rows.append(sum(neighbours[starts[rows[-1]] : starts[rows[-1] + 1]]) - rows[-2])
                if rows[:2] < rows[:-3:-1]:  # it is also found from its other end
                    chains.append(np.array(rows))
        return chains

    def branch(self, rows: Sequence[int] | np.ndarray, artery: str = "") -> Branch:
        return Branch(self.points_lps[rows], self.radii_mm[rows], artery)


def link_matrix(edges: np.ndarray, weights: np.ndarray, count: int) -> sparse.csr_array:
    """The symmetric matrix with one weight for each edge."""
    one_way = sparse.csr_array((weights, tuple(edges.T.astype(np.int32))), shape=(count, count))
    return one_way.maximum(one_way.T)


def minimal_paths(graph: sparse.csr_array, sources: np.ndarray | int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each point: the cost to the nearest source, the next point on the way there, and that source."""
    return csgraph.dijkstra(graph, indices=sources, min_only=True, return_predecessors=True)


def runs_of(names: np.ndarray) -> Iterator[tuple[str, slice]]:
    """Each stretch of a line's points that has one name. It begins with the last point of the one before."""
    start = 0
    for name, steps in groupby(names[1:]):
        stop = start + len(list(steps))
        yield name, slice(start, stop + 1)
        start = stop
