"""The wall as a graph of evenly spaced nodes, on which the search for the neck costs the same for any mesh."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import area_vectors, sides, sums_by, unique_edges
from neuroct.numerics.vectors import dots, lengths, unit

LENGTH_STEPS = 4093  # lengths closer than one such step count as equal, so that rounding errors change nothing
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class SurfaceGraph:
    """Each node stands for a small group of the wall's vertices; `node_of` gives each vertex's node.

    A cut between the two nodes of `edges[n]` is `widths_mm[n]` long. `on_rim` marks the nodes where the wall ends.
    """

    points_lps: np.ndarray
    normals: np.ndarray
    areas_mm2: np.ndarray
    edges: np.ndarray
    widths_mm: np.ndarray
    on_rim: np.ndarray
    node_of: np.ndarray

    def __len__(self) -> int:
        return len(self.points_lps)

    @cached_property
    def spacing_mm(self) -> float:
        return float(np.sqrt(self.areas_mm2.mean()))

    @cached_property
    def smooth_normals(self) -> np.ndarray:
        return unit(self.smoothed(self.normals))

    @cached_property
    def spans_mm(self) -> np.ndarray:
        return np.maximum(lengths(self.along_edges(self.points_lps)), 1e-9)

    @cached_property
    def bends_per_mm(self) -> np.ndarray:
        """The wall's curvature along each edge: positive over a dome, negative across a crease."""
        return self._bends_of(self.smooth_normals)

    @cached_property
    def sharp_bends_per_mm(self) -> np.ndarray:
        """The same with half the smoothing, which places a crease better."""
        return self._bends_of((self.normals + self.smooth_normals) / 2)

    @cached_property
    def least_bends_per_mm(self) -> np.ndarray:
        """The lesser principal curvature at each node, which is positive only where the wall is curved both ways."""
        least = np.full(len(self), np.inf)
        np.minimum.at(least, self.edges.ravel(), self.bends_per_mm.repeat(2))
        return least

    @cached_property
    def rims(self) -> list[np.ndarray]:
        """The nodes around each opening of the wall."""
        return self.groups_of(self.on_rim)

    def along_edges(self, values: np.ndarray) -> np.ndarray:
        """How much a value at the nodes changes along each edge."""
        return values.take(self.edges[:, 1], axis=0) - values.take(self.edges[:, 0], axis=0)

    def matrix(self, weights: np.ndarray) -> sparse.csr_array:
        """The symmetric matrix with one weight per edge."""
        layout = self._edge_numbers
        return sparse.csr_array((weights[layout.data], layout.indices, layout.indptr), shape=layout.shape)

    def smoothed(self, values: np.ndarray, passes: int = 1) -> np.ndarray:
        """Each pass averages a node's value with its neighbours'."""
        for _ in range(passes):
            values = self._averaging @ values
        return values

    def solid_angles(self, viewpoint_lps: np.ndarray) -> np.ndarray:
        """How much of the view from a point inside each node fills: 4 pi for a whole closed surface."""
        offsets = self.points_lps - viewpoint_lps
        return self.areas_mm2 * dots(offsets, self.normals) / np.maximum(lengths(offsets), 1e-9) ** 3

    def pieces_of(self, chosen: np.ndarray) -> np.ndarray:
        """A label that is the same for chosen nodes that connect. Every other node has one of its own."""
        layout = self._edge_numbers
        inner = (chosen[self.edges[:, 0]] & chosen[self.edges[:, 1]])[layout.data]
        firsts = np.concatenate([[0], inner.cumsum()], dtype=np.int32)[layout.indptr]
        links = sparse.csr_array((np.ones(firsts[-1]), layout.indices[inner], firsts), shape=layout.shape)
        return csgraph.connected_components(links, connection="strong")[1]  # the quickest, as the links are symmetric

    def best_piece(self, chosen: np.ndarray, merit: np.ndarray) -> np.ndarray:
        """The connected group of chosen nodes whose merit sums highest, if that is above 0."""
        piece = self.pieces_of(chosen)
        totals = np.bincount(piece, chosen * merit)
        return (piece == totals.argmax()) & (totals.max() > 0)

    def flatness(self, chosen: np.ndarray) -> float:
        """Those nodes' opening over their area: 0 for a ball, a half for a hemisphere, and 1 for a disc."""
        areas_mm2 = chosen * self.areas_mm2
        return float(lengths(areas_mm2 @ self.normals) / max(areas_mm2.sum(), 1e-9))

    def at_nodes(self, values: np.ndarray) -> np.ndarray:
        """The mean of the values at each node's vertices."""
        return np.bincount(self.node_of, values) / np.bincount(self.node_of)

    def border_of(self, chosen: np.ndarray) -> np.ndarray:
        """The nodes at either end of an edge that leaves the chosen ones."""
        border = np.zeros(len(self), bool)
        border[self.edges[chosen[self.edges[:, 0]] != chosen[self.edges[:, 1]]]] = True
        return border

    def groups_of(self, chosen: np.ndarray) -> list[np.ndarray]:
        """The indices of each connected group of chosen nodes."""
        nodes = np.flatnonzero(chosen)
        piece = self.pieces_of(chosen)[nodes]
        return [nodes[piece == label] for label in np.unique(piece)]

    def at_vertices(self, values: np.ndarray, vertices_lps: np.ndarray) -> np.ndarray:
        """The values at the wall's vertices, blended between nodes where they change sign."""
        result = values[self.node_of]
        near = np.flatnonzero(self.border_of(values > 0)[self.node_of])
        vertex, node = self._averaging[self.node_of[near]].nonzero()
        distances = lengths(vertices_lps[near[vertex]] - self.points_lps[node]) / self.spacing_mm
        weights = self.areas_mm2[node] * np.exp(-(distances**2)) + 1e-12
        result[near] = np.bincount(vertex, weights * values[node]) / np.bincount(vertex, weights)
        return result

    def _bends_of(self, normals: np.ndarray) -> np.ndarray:
        return dots(self.along_edges(normals), self.along_edges(self.points_lps)) / self.spans_mm**2

    @cached_property
    def _edge_numbers(self) -> sparse.csr_array:
        start, end = self.edges.T
        entries = np.tile(np.arange(len(start)), 2), (np.concatenate([start, end]), np.concatenate([end, start]))
        return sparse.csr_array(entries, shape=(len(self), len(self)))

    @cached_property
    def _averaging(self) -> sparse.csr_array:
        weights = self.matrix(np.ones(len(self.edges))) + 2 * sparse.eye_array(len(self), format="csr")
        weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
        return weights


def surface_graph(wall: Mesh, closest_mm: float) -> SurfaceGraph:
    edges, row = unique_edges(sides(wall.triangles))
    node_of, points = clusters(wall.points_lps, edges, closest_mm)
    count = len(points)
    on_rim = np.zeros(count, bool)
    on_rim[node_of[edges[np.bincount(row) == 1]]] = True

    corners, outward = node_of[wall.triangles], area_vectors(wall)
    normals = unit(sums_by(corners.ravel(), outward.repeat(3, axis=0), count))
    areas = np.bincount(corners.ravel(), lengths(outward).repeat(3) / 3, count)

    first, second, third = corners.T
    coarse = Mesh(points, corners[(first != second) | (second != third)])
    links, row = unique_edges(sides(coarse.triangles))
    spans = np.maximum(lengths(points[links[:, 0]] - points[links[:, 1]]), 1e-9)
    widths = np.bincount(row, lengths(area_vectors(coarse)).repeat(3)) * 2 / 3 / spans
    real = links[:, 0] != links[:, 1]
    return SurfaceGraph(points, normals, areas, links[real], widths[real], on_rim, node_of)


def clusters(points_lps: np.ndarray, edges: np.ndarray, closest_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's group and the groups' centres, none of which is nearer to a neighbour than asked.

    The shortest edges collapse first. Unlike a grid of cells, that gives the same groups however the mesh is turned
    or cropped, and never joins walls that pass close by each other.
    """
    group, centres = np.arange(len(points_lps)), points_lps
    start, end = edges.T
    while True:
        spans = lengths(centres.take(start, axis=0) - centres.take(end, axis=0)) / closest_mm
        short = spans < 1
        if not short.any():
            return group, centres
        merged = _merged(start[short], end[short], spans[short], len(centres))
        group, start, end = merged[group], merged[start], merged[end]
        start, end = start[start != end], end[start != end]
        sizes = np.bincount(group)
        centres = sums_by(group, points_lps, len(sizes)) / sizes[:, None]


def _merged(start: np.ndarray, end: np.ndarray, spans: np.ndarray, count: int) -> np.ndarray:
    """New labels, after nodes that are each other's nearest have paired up and taken in those nearest to them."""
    ranks = np.rint(spans * LENGTH_STEPS) + np.arange(len(spans)) * GOLDEN_RATIO % 1  # ties are broken evenly
    ranks, own, other = np.tile(ranks, 2), np.concatenate([start, end]), np.concatenate([end, start])
    best = np.full(count, np.inf)
    np.minimum.at(best, own, ranks)
    nodes, nearest, chosen = np.arange(count), np.arange(count), ranks == best[own]
    nearest[own[chosen]] = other[chosen]
    paired = nearest[nearest] == nodes
    leaders = np.where(paired[nearest], np.minimum(nodes, nearest)[nearest], nodes)
    return (np.cumsum(leaders == nodes) - 1)[leaders]
