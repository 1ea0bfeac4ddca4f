"""The neck, as the cheapest cut between what stands off the arteries and the rest of the wall.

The energy is a unary term plus a boundary term, as in the graph cuts of Boykov and Jolly (ICCV 2001).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neuroct.aneurysm.sac.bulge import Bulge
from neuroct.aneurysm.sac.centerlines import Arteries, trace_arteries
from neuroct.aneurysm.sac.clipping import Dome
from neuroct.aneurysm.sac.energy import allowance, boundary_terms, unary_terms
from neuroct.aneurysm.sac.model import SacModel, weighted_sum
from neuroct.aneurysm.sac.morphometry import sac_where
from neuroct.aneurysm.sac.outline import outline_field
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph
from neuroct.aneurysm.sac.surface_patch import SurfacePatch
from neuroct.numerics.minimum_cut import minimum_cut

DECIDED = 2.5  # a node whose unary term is beyond this is not left to the solver
RIVAL_BIAS = 0.35


@dataclass(frozen=True, eq=False)
class Cut:
    """Which nodes of the patch are the sac, and the energy that says so. `log_odds` are the network's."""

    patch: SurfacePatch
    arteries: Arteries
    seed: Seed
    log_odds: np.ndarray
    unary: np.ndarray
    costs: np.ndarray
    in_sac: np.ndarray

    def biased(self, bias: float | np.ndarray) -> "Cut":
        """The best cut with this added to the unary term: the piece that fills most of the view from the seed."""
        graph, unary = self.patch.graph, self.unary + bias
        gains = np.where(np.abs(unary) > DECIDED, np.copysign(np.inf, unary), unary * graph.areas_mm2)
        chosen = minimum_cut(graph.edges, self.costs, gains / self.seed.radius_mm**2)
        return replace(self, in_sac=one_sac(graph, chosen, graph.solid_angles(self.seed.centre_lps), self.arteries.far))

    @cached_property
    def generous(self) -> "Cut":
        """The sac of a more generous reader, around this one."""
        return self.biased(np.where(self.in_sac, 2 * DECIDED, RIVAL_BIAS))

    @cached_property
    def rivals(self) -> list["Cut"]:
        """That of a stricter reader, within this one, and the generous one."""
        return [self.biased(np.where(self.in_sac, -RIVAL_BIAS, -2 * DECIDED)), self.generous]

    def dome(self) -> Dome | None:
        """The rivals have a vote, so that the outline does not jump by a whole node where two cuts cost the same."""
        votes = np.mean([cut.in_sac for cut in (self, *self.rivals)], axis=0)
        return sac_where(self.patch.wall, outline_field(self.patch, votes, self.seed.radius_mm))


def neck_cut(bulge: Bulge, model: SacModel, wall_sd_mm: float = 0.0) -> Cut:
    """Trace the arteries past the seed, and cut between them and the sac."""
    patch, seed = bulge.patch, bulge.seed
    arteries = trace_arteries(patch, seed.centre_lps, bulge.log_odds)
    unary = weighted_sum(model.unary, unary_terms(bulge, arteries)) + allowance(bulge, wall_sd_mm)
    for nodes in (arteries.far, *(centerline.nodes for centerline in arteries.centerlines)):
        unary[nodes] = -np.inf  # no sac goes all round its artery, so it has one neck and not two
    costs = weighted_sum(model.boundary, boundary_terms(patch.graph, seed.radius_mm))
    return Cut(patch, arteries, seed, bulge.log_odds, unary, costs, unary > 0).biased(0)


def one_sac(graph: SurfaceGraph, chosen: np.ndarray, merit: np.ndarray, far: np.ndarray) -> np.ndarray:
    """The piece of the chosen nodes with the most merit, and its lobes: what only it joins to the arteries."""
    sac = graph.best_piece(chosen, merit)
    rest = graph.pieces_of(~sac)
    return sac | (sac.any() & (np.bincount(rest, far) == 0)[rest])
