"""From the nodes of a cut to a smooth curve on the wall itself."""

import numpy as np

from neuroct.aneurysm.sac.energy import boundary_terms
from neuroct.aneurysm.sac.model import MODEL, weighted_sum
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph, surface_graph
from neuroct.aneurysm.sac.surface_patch import SurfacePatch
from neuroct.mesh import Mesh
from neuroct.numerics.minimum_cut import minimum_cut
from neuroct.numerics.triangles import submesh

SMOOTHING_PASSES = 2
DETAILED_VERTICES_PER_NODE = 3.0
BAND = 0.97  # of the smoothed labels, which run from -1 to 1
FINER = 3.5  # how much closer the nodes of the second graph may be than those of the first
HOLD = 3.0  # how firmly the second cut keeps to the first, away from a crease


def outline_field(patch: SurfacePatch, votes: np.ndarray, radius_mm: float) -> np.ndarray:
    """A value at each vertex of the wall that is positive in the sac, and zero along a smooth curve.

    `votes` run from 0 for a node of the artery to 1 for one of the sac.
    Where the wall has more detail than the graph, the cut is made again on a finer graph close to the first one.
    """
    wall, field = patch.wall, _smooth_field(patch.wall, patch.graph, votes)
    near = (np.abs(field) < BAND)[wall.triangles].any(axis=1)
    if len(field) < DETAILED_VERTICES_PER_NODE * len(patch.graph) or not near.any():
        return field
    band, vertices = submesh(wall.points_lps, wall.triangles[near])
    graph = surface_graph(band, patch.graph.spacing_mm / FINER)
    coarse = graph.at_nodes(field[vertices])
    gains = np.where(graph.on_rim, np.copysign(np.inf, coarse), HOLD * coarse * graph.areas_mm2 / radius_mm**2)
    refined = minimum_cut(graph.edges, weighted_sum(MODEL.boundary, boundary_terms(graph, radius_mm)), gains)
    if _count_rims(graph, refined) == _count_rims(patch.graph, votes > 0.5):  # or it has cut a strip of artery
        field[vertices] = _smooth_field(band, graph, refined)
    return field


def _count_rims(graph: SurfaceGraph, in_sac: np.ndarray) -> int:
    return len(graph.groups_of(graph.border_of(in_sac)))


def _smooth_field(wall: Mesh, graph: SurfaceGraph, votes: np.ndarray) -> np.ndarray:
    return graph.at_vertices(graph.smoothed(2.0 * votes - 1, SMOOTHING_PASSES), wall.points_lps)
