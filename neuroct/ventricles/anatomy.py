"""Decides which fluid is ventricle, and which ventricle, by minimum cuts through the fluid's voxels.

The prior gives each voxel its odds. A cut costs the area of fluid that it crosses, so borders fall on membranes and
narrows, and a wide space goes to one side as a whole even where the prior did not expect it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neuroct.grids import grow, steps_for
from neuroct.mincut import minimum_cut
from neuroct.ventricles.corrections import Points, corrected_odds
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.head import Head
from neuroct.ventricles.net import Net, net_of, openness_of, wideness
from neuroct.ventricles.parts import Part
from neuroct.ventricles.pose import Pose
from neuroct.ventricles.prior import GRID, Prior
from neuroct.ventricles.warp import Warp, find_warp

CUT_MM = 5.0  # cutting 1 mm2 of pure fluid costs as much as 5 mm3 of it at log odds of 1
MOST_LOG_ODDS = 3.0
UNSEEN_LATERAL, UNSEEN_OTHER = 0.03, 0.004  # probabilities for what none of the prior's few heads had
FADE_MM = 3.0
SHELL_MM, FILLED_SHELL = 2.0, 0.35
UNSEEN_WIDE, WIDE_CUT_MM, LEAST_SUPPORT = 0.1, 30.0, 0.06
BLOOD_DOUBT = 1.0
LEAST_CLOT_MM3 = 300.0
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Labels on the coarse grid: of the ventricles' CSF, and of the blood in them.

    `open_border_mm2` is the area over which the lateral ventricles were cut from other CSF with no wall between.
    """

    csf: np.ndarray
    blood: np.ndarray
    open_border_mm2: float

    def bloody_parts(self, grid: Volume) -> list[int]:
        """The lateral ventricles that hold a clot."""
        sides = (Part.LEFT_LATERAL.value, Part.RIGHT_LATERAL.value)
        return [side for side in sides if np.count_nonzero(self.blood == side) * grid.voxel_mm3 > LEAST_CLOT_MM3]


def find_anatomy(head: Head, fluid: Fluid, pose: Pose, prior: Prior, points: Points) -> Anatomy:
    grid, warp = fluid.share, find_warp(fluid.landmarks, fluid.trusted, pose, prior)
    fullness = np.where(fluid.blood, np.float32(0.7), grid.voxels * fluid.csf)
    deep = grow(head.core, steps_for(grid, 8.0))
    net = net_of(grid.with_voxels(fullness * deep))
    places = warp.to_prior(net.points_lps)
    lateral, third, fourth, other, cistern = (
        GRID.with_voxels(kind).sample(places)
        for kind in (prior.lateral, prior.third, prior.fourth, prior.other_csf, prior.wide_other_csf)
    )
    openness = openness_of(grid.with_voxels(fullness))[net.voxels]
    is_blood = fluid.blood[net.voxels]
    wide = wideness(grid.with_voxels(fullness))[net.voxels] * ~is_blood
    beyond_mm = prior.beyond_lateral_mm.sample(places)
    enlargement_mm = _enlargement_mm(fluid, warp, prior)[(places[:, 0] < 0).astype(int)]
    unseen = UNSEEN_LATERAL * np.exp(-beyond_mm / FADE_MM)
    unseen += wide * (UNSEEN_OTHER / 2 + UNSEEN_WIDE * np.exp(-np.maximum(beyond_mm - enlargement_mm, 0) / FADE_MM))
    near_lateral, near_midline = (field.sample(places) * wide * UNSEEN_WIDE for field in prior.near_ventricles)
    unseen += near_lateral
    third += near_midline * (places[:, 2] > -15)
    fourth += near_midline * (places[:, 2] <= -15)
    other += wide * (cistern - other)
    odds = np.log((lateral + unseen + third + fourth + 1e-6) / (other + UNSEEN_OTHER)) - BLOOD_DOUBT * is_blood
    odds = corrected_odds(np.clip(odds, -MOST_LOG_ODDS, MOST_LOG_ODDS), net, openness, points)

    costs = (
        (CUT_MM + WIDE_CUT_MM * (wide * np.interp(openness, (0.55, 0.9), (0, 1)))[net.edges].min(axis=1))
        * net.areas_mm2
        * net.fullness[net.edges].min(axis=1) ** 3
    )
    costs[np.not_equal(*is_blood[net.edges].T)] *= 0.3
    ventricle = _split(net, costs, odds, _worth_deciding(net, odds, wide))
    ventricle &= _in_piece_with(net, ventricle, (lateral + third + fourth > LEAST_SUPPORT) | (odds > MOST_LOG_ODDS))
    costs = CUT_MM * net.areas_mm2 * net.fullness[net.edges].min(axis=1) ** 3
    is_lateral = _split(net, costs, np.log((lateral + 3e-3) / (third + fourth + 1e-3)), ventricle)
    is_left = _split(net, costs, places[:, 0] / 2, is_lateral)
    is_fourth = np.where(third + fourth > 0.01, fourth > third, places[:, 2] < -15)
    labels = np.select(
        [is_left, is_lateral, ventricle & is_fourth, ventricle],
        [Part.LEFT_LATERAL, Part.RIGHT_LATERAL, Part.FOURTH, Part.THIRD],
    )
    border = (is_lateral[net.edges].sum(axis=1) == 1) & (ventricle[net.edges].sum(axis=1) == 1)
    border &= (openness[net.edges].min(axis=1) > 0.7) & ~is_blood[net.edges].any(axis=1)
    return Anatomy(net.painted(labels * ~is_blood), net.painted(labels * is_blood), float(net.areas_mm2[border].sum()))


def _enlargement_mm(fluid: Fluid, warp: Warp, prior: Prior) -> np.ndarray:
    """How far CSF fills the shells around the prior's left and right lateral ventricle, above the basal cisterns."""
    grid = fluid.share
    thinned = grid.with_voxels((grid.voxels > 0.6) & fluid.csf).crop(tuple(np.s_[::n] for n in steps_for(grid, 4.0)))
    places = warp.to_prior(thinned.index_to_lps(np.indices(thinned.shape).reshape(3, -1).T))
    counted = (places[:, 2] > 0) & (prior.beyond_skull_mm.sample(places) < -5)
    shells = np.ceil(prior.beyond_lateral_mm.sample(places) / SHELL_MM).astype(int)
    excess = thinned.voxels.ravel() - FILLED_SHELL
    sides = (counted & (places[:, 0] >= 0), counted & (places[:, 0] < 0))
    return SHELL_MM * np.array([np.bincount(shells[side], excess[side], 1).cumsum().argmax() for side in sides])


def _worth_deciding(net: Net, odds: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """Narrow fluid far from any likely ventricle is sulci, and most of the net."""
    return grow(net.painted(odds > 0), steps_for(net.grid, 8.0))[net.voxels] | (wide > 0) | (odds > -1)


def _in_piece_with(net: Net, among: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Whether each node is joined to an anchor through `among`."""
    edges = net.edges[among[net.edges].all(axis=1)]
    graph = sparse.csr_array((np.ones(len(edges), bool), edges.T), shape=(len(among),) * 2)
    _, pieces = csgraph.connected_components(graph, directed=False)
    return np.isin(pieces, pieces[anchors & among])


def _split(net: Net, costs: np.ndarray, log_odds: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Those of `among` that are better off on the side with positive odds."""
    gains = np.clip(log_odds, -10 * MOST_LOG_ODDS, 10 * MOST_LOG_ODDS) * net.fullness * net.grid.voxel_mm3
    inner = among[net.edges].all(axis=1)
    return minimum_cut(net.edges[inner], costs[inner], np.where(among, gains, -np.inf))
