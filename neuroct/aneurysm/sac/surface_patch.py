"""The wall around a seed, with its graph and its inscribed spheres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neuroct.aneurysm.sac.inscribed_spheres import InscribedSpheres, inscribed_spheres
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph, surface_graph
from neuroct.aneurysm.sac.wall import subdivided, wall_around
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.vectors import lengths

REACH_RADII, REACH_MARGIN_MM = 3.0, 4.0
SPARE_MM = 4.0  # the seed may move this far before it needs another patch
CLOSEST_NODES_MM, CLOSEST_NODES_RADII = 0.3, 1 / 8
COARSER = 1.5  # graphs come in few sizes, so that two clicks in one sac get the same graph
LONGEST_EDGE_CLOSEST = 3.5
ROUGHNESS_SPACINGS = 0.7
FEWEST_NODES = 12
WALL_STEP = 0.05  # walking around a tube does not move the sphere, but is not free


@dataclass(frozen=True, eq=False)
class SurfacePatch:
    """The wall within `reach_mm` of the centre. `spheres` has one entry for each node of `graph`."""

    wall: Mesh
    graph: SurfaceGraph
    spheres: InscribedSpheres
    centre_lps: np.ndarray
    reach_mm: float
    closest_mm: float

    def medial_distances(self, point_lps: np.ndarray) -> np.ndarray:
        """How far each node's sphere lies from a point, along the lumen and counted in the lumen's own radii.

        This is the quasihyperbolic metric. In it a sac of any size is a few units across, and any artery is long.
        """
        direct = lengths(self.spheres.centres_lps - point_lps) / self.spheres.radii_mm
        holding = np.flatnonzero(direct <= max(1, direct.min()))
        steps, point = self._medial_steps, len(direct)
        rows = (
            np.r_[steps.data, direct[holding]],
            np.r_[steps.indices, holding],
            np.r_[steps.indptr, steps.nnz + len(holding)],
        )
        with_point = sparse.csr_array(rows, shape=(point + 1, point + 1))
        return csgraph.dijkstra(with_point, indices=point)[:point]

    def seed_amid(self, weights: np.ndarray, seed: Seed) -> Seed:
        """The weighted mean of the nodes' inscribed spheres, or the same seed if no node has weight."""
        if not weights.any():
            return seed
        weights = weights / weights.sum()
        return Seed(seed.inside_lps, weights @ self.spheres.centres_lps, float(weights @ self.spheres.radii_mm))

    @cached_property
    def _medial_steps(self) -> sparse.csr_array:
        graph = self.graph
        moves_mm = lengths(graph.along_edges(self.spheres.centres_lps)) + WALL_STEP * graph.spans_mm
        return graph.matrix(moves_mm / self.spheres.radii_mm[graph.edges].mean(axis=1))


def patch_around(lumen: Mesh, seed: Seed, known: SurfacePatch | None = None) -> SurfacePatch:
    """A larger seed gets a larger patch and a coarser graph. A `known` patch is kept if it serves this seed too."""
    steps = np.log(CLOSEST_NODES_RADII * seed.radius_mm / CLOSEST_NODES_MM) / np.log(COARSER)
    closest_mm = CLOSEST_NODES_MM * COARSER ** max(0, round(steps))
    reach_mm = REACH_RADII * seed.radius_mm + REACH_MARGIN_MM
    if (
        known
        and known.closest_mm == closest_mm
        and lengths(seed.centre_lps - known.centre_lps) + reach_mm <= known.reach_mm
    ):
        return known
    reach_mm += SPARE_MM
    wall = subdivided(wall_around(lumen, seed.centre_lps, reach_mm), LONGEST_EDGE_CLOSEST * closest_mm)
    graph = surface_graph(wall, closest_mm)
    if len(graph) < FEWEST_NODES:
        raise InputError("The click is on a speck of lumen about 1 mm across. Click inside the sac.")
    spheres = inscribed_spheres(graph.points_lps, graph.smooth_normals, ROUGHNESS_SPACINGS * graph.spacing_mm)
    return SurfacePatch(wall, graph, spheres, seed.centre_lps, reach_mm, closest_mm)
