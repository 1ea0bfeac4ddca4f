"""Array arithmetic on triangle meshes."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neuroct.mesh import Mesh
from neuroct.numerics.vectors import unit


def area_vectors(mesh: Mesh) -> np.ndarray:
    """Each triangle's normal times its area."""
    first, second, third = (mesh.points_lps.take(corner, axis=0) for corner in mesh.triangles.T)
    return np.cross(second - first, third - first) / 2


def sums_by(index: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """Row n is the sum of the vectors whose index is n."""
    return np.column_stack([np.bincount(index, column, count) for column in vectors.T])


def vertex_area_vectors(mesh: Mesh) -> np.ndarray:
    """A third of each triangle's area vector, summed at its corners."""
    return sums_by(mesh.triangles.ravel(), area_vectors(mesh).repeat(3, axis=0) / 3, len(mesh.points_lps))


def point_normals(mesh: Mesh) -> np.ndarray:
    return unit(vertex_area_vectors(mesh))


def sides(triangles: np.ndarray) -> np.ndarray:
    """Rows 3t to 3t + 2 are the (start, end) of triangle t's sides."""
    return triangles.take([0, 1, 1, 2, 2, 0], axis=1).reshape(-1, 2)


def unique_edges(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs regardless of direction, as (lower, higher), and each pair's row among them."""
    size = int(pairs.max(initial=0)) + 1
    keys = np.minimum(*pairs.T) * size + np.maximum(*pairs.T)
    distinct, row = np.unique(keys, return_inverse=True)
    return np.column_stack(np.divmod(distinct, size)), row


def open_sides(triangles: np.ndarray) -> np.ndarray:
    """The sides that no other triangle shares."""
    pairs = sides(triangles)
    _, row = unique_edges(pairs)
    return pairs[np.bincount(row)[row] == 1]


def pieces(edges: np.ndarray, count: int) -> np.ndarray:
    """A label for each of `count` vertices, the same for those that the edges, sorted by their start, connect."""
    firsts = np.zeros(count + 1, np.int32)
    np.cumsum(np.bincount(edges[:, 0], minlength=count), out=firsts[1:])
    graph = sparse.csr_array((np.ones(len(edges)), edges[:, 1].astype(np.int32), firsts), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def submesh(points_lps: np.ndarray, triangles: np.ndarray) -> tuple[Mesh, np.ndarray]:
    """The triangles with only the points that they use, and those points' old indices."""
    used = np.zeros(len(points_lps), bool)
    used[triangles] = True
    return Mesh(points_lps.compress(used, axis=0), (np.cumsum(used) - 1).take(triangles)), np.flatnonzero(used)
