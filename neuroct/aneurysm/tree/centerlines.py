"""The centerlines of a lumen, from its surface."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.surface_graph import SurfaceGraph, surface_graph
from neuroct.aneurysm.sac.wall import subdivided
from neuroct.aneurysm.tree.branches import Branch
from neuroct.aneurysm.tree.medial_axis import MedialAxis, medial_axis
from neuroct.aneurysm.tree.sections import Wall, fitted_to_wall
from neuroct.aneurysm.tree.skeleton import skeleton
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import vertex_area_vectors

CLOSEST_NODES_MM, LONGEST_EDGE_MM = 0.45, 1.5
NO_BARRIER = np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class Tree:
    """The unnamed branches, and what they were traced on."""

    lumen: Mesh
    wall: SurfaceGraph
    axis: MedialAxis
    branches: tuple[Branch, ...]


def find_centerlines(lumen: Mesh, barrier_lps: np.ndarray = NO_BARRIER) -> tuple[Branch, ...]:
    """The unnamed branches of a surface that is wound outwards. It may be open, and in several pieces.

    `barrier_lps` are points that close an opening in the wall, such as a neck.
    """
    return trace_tree(lumen, barrier_lps).branches if len(lumen.triangles) else ()


def trace_tree(lumen: Mesh, barrier_lps: np.ndarray = NO_BARRIER) -> Tree:
    lumen = subdivided(lumen, LONGEST_EDGE_MM)
    graph = surface_graph(lumen, CLOSEST_NODES_MM)
    axis = medial_axis(graph, barrier_lps)
    network = skeleton(axis)
    branches = [network.branch(rows) for rows in network.chains()]
    wall = Wall(lumen.points_lps, vertex_area_vectors(lumen), axis.centres_lps, axis.sphere_of[graph.node_of])
    return Tree(lumen, graph, axis, tuple(fitted_to_wall(branches, wall)) if branches else ())
