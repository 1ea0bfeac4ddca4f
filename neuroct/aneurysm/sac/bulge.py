"""The rough outline of what was clicked, from which the search for the neck starts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from neuroct.aneurysm.sac.centerlines import trace_arteries
from neuroct.aneurysm.sac.network import CELL_MM, Frame, sac_log_odds, steady_log_odds
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.surface_patch import SurfacePatch, patch_around
from neuroct.mesh import Mesh

BULGE_LOG_ODDS, SURE_LOG_ODDS = -2.0, 6.0
BULGING_RADII = 0.4  # the wall of a normal artery stands off its centerline's spheres by less
LOBE_DISTANCE = 6.0  # medial, from one lobe of a sac to another
CELL_CLOSEST = 1.8  # a giant sac gets larger cells, as it gets a coarser graph
MOST_PATCHES = 4


@dataclass(frozen=True, eq=False)
class Bulge:
    """`log_odds` say of each node of the patch whether it is sac. The seed is the middle of the `nodes`."""

    patch: SurfacePatch
    log_odds: np.ndarray
    nodes: np.ndarray
    seed: Seed

    @staticmethod
    def in_view(patch: SurfacePatch, log_odds: np.ndarray, click: Seed) -> "Bulge":
        """Of the pieces that may be a sac, the one that fills most of the view from the click."""
        graph = patch.graph
        nodes = graph.best_piece(log_odds > BULGE_LOG_ODDS, graph.solid_angles(click.inside_lps))
        return Bulge(patch, log_odds, nodes, patch.seed_amid(nodes * expit(log_odds) * graph.areas_mm2, click))


def learned_bulge(lumen: Mesh, click: Seed) -> Bulge:
    """As the network sees it, which is the same for any click in it. One view will do where it is sure."""
    seed, frame, wider = click, Frame.of(lumen), patch_around(lumen, click)
    for _ in range(MOST_PATCHES):
        patch = wider
        cell_mm = max(CELL_MM, CELL_CLOSEST * patch.closest_mm)
        for look in (sac_log_odds, steady_log_odds):
            bulge = Bulge.in_view(patch, patch.graph.at_nodes(look(patch.wall, frame, cell_mm)), seed)
            if (bulge.log_odds[bulge.nodes] > SURE_LOG_ODDS).any():
                break
        if (wider := patch_around(lumen, seed := bulge.seed, patch)) is patch:
            break
    return bulge


def standing_bulge(patch: SurfacePatch, click: Seed) -> Bulge:
    """Whatever stands off the arteries at the click. With no click to go by, the network takes a finger for a stump."""
    arteries = trace_arteries(patch, click.inside_lps)
    standoff = np.where(arteries.distances < LOBE_DISTANCE, arteries.standoff_mm / patch.spheres.radii_mm, 0)
    return Bulge.in_view(patch, np.clip(BULGE_LOG_ODDS + 20 * (standoff - BULGING_RADII / 2), -4, 2), click)
