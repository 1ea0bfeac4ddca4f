"""Each fluid voxel's odds of being ventricle, from the prior and from what its few heads cannot show.

Fluid that is wider than a sulcus is a ventricle, a cistern or a cyst. It is taken for an enlarged ventricle near where
ventricles lie, unless the other side of the head has nothing like it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import spatial

from neuroct.grids import grow, steps_for
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.net import Net
from neuroct.ventricles.prior import GRID, Prior
from neuroct.ventricles.warp import Warp

# Probabilities for what none of the prior's heads had.
UNSEEN_LATERAL, UNSEEN_WIDE, UNSEEN_OTHER, UNSEEN_CYST = 0.03, 0.1, 0.004, 0.1
FADE_MM = 3.0
SHELL_MM, FILLED_SHELL, MOST_UNEVEN_MM = 2.0, 0.35, 6.0
NEAR_TWIN_MM, FAR_TWIN_MM = 4.0, 12.0  # how far a space may lie from the mirror image of its twin
CYST_OPENNESS, CYST_REACH_MM, LEAST_CYST_MM3 = 0.9, 40.0, 400.0
OFF_THE_HORNS = 0.03  # of `Prior.near_ventricles`: one horn alone may be very large
ABOVE_FOURTH_MM, BEHIND_ATRIUM_MM, OCCIPITAL_LEVELS_MM = -15.0, 40.0, 22.0  # in the prior
MANTLE_MM = 8.0  # a horn keeps some brain between itself and the skull; an old infarct does not
BLOOD_DOUBT = 1.0


@dataclass(frozen=True, eq=False)
class Odds:
    """For each node: three log odds, and the `support` that the prior gives any ventricle there, as a probability.

    A bulge is a large space with no twin on the other side. A cyst is one that lies where no horn could.
    """

    ventricle: np.ndarray
    lateral: np.ndarray
    left: np.ndarray
    is_fourth: np.ndarray
    is_cyst: np.ndarray
    is_bulge: np.ndarray
    support: np.ndarray


def find_odds(net: Net, fluid: Fluid, warp: Warp, prior: Prior) -> Odds:
    places, is_blood = warp.to_prior(net.points_lps), fluid.blood[net.voxels]
    lateral, third, fourth, other, cistern = (
        GRID.with_voxels(kind).sample(places)
        for kind in (prior.lateral, prior.third, prior.fourth, prior.other_csf, prior.wide_other_csf)
    )
    beyond_mm = prior.beyond_lateral_mm.sample(places)
    beyond_enlarged_mm = np.maximum(beyond_mm - _enlargement_mm(fluid, warp, prior)[(places[:, 0] < 0).astype(int)], 0)
    near_lateral, near_midline = prior.near_lateral.sample(places), prior.near_midline.sample(places)
    twin_mm = _twin_distances_mm(net, warp, (lateral > 0.1) | ((net.openness > CYST_OPENNESS) & (net.wideness == 1)))
    lopsided = (twin_mm > NEAR_TWIN_MM) & (net.wideness > 0) & ~is_blood
    large = lopsided & (net.openness > CYST_OPENNESS) & (beyond_enlarged_mm > FADE_MM)
    occipital = (places[:, 1] > BEHIND_ATRIUM_MM) & (prior.beyond_skull_mm.sample(places) < -MANTLE_MM)
    could_be_horn = (near_lateral > OFF_THE_HORNS) | (occipital & (np.abs(places[:, 2]) < OCCIPITAL_LEVELS_MM))
    is_cyst = _spread(net, large & (twin_mm > FAR_TWIN_MM) & ~could_be_horn, within=lopsided)
    wide = net.wideness * ~is_blood * ~is_cyst

    unseen = UNSEEN_LATERAL * np.exp(-beyond_mm / FADE_MM)
    unseen += wide * (UNSEEN_OTHER / 2 + UNSEEN_WIDE * (near_lateral + np.exp(-beyond_enlarged_mm / FADE_MM)))
    midline = third + fourth + wide * UNSEEN_WIDE * near_midline
    other += wide * (cistern - other) + UNSEEN_OTHER + UNSEEN_CYST * is_cyst
    return Odds(
        ventricle=np.log((lateral + unseen + midline + 1e-6) / other) - BLOOD_DOUBT * is_blood,
        lateral=np.log((lateral + UNSEEN_OTHER) / (midline + UNSEEN_LATERAL * near_midline + UNSEEN_OTHER / 4)),
        left=places[:, 0] / 2,
        is_fourth=np.where(third + fourth > 0.01, fourth > third, places[:, 2] < ABOVE_FOURTH_MM),
        is_cyst=is_cyst,
        is_bulge=large,
        support=lateral + midline,
    )


def _enlargement_mm(fluid: Fluid, warp: Warp, prior: Prior) -> np.ndarray:
    """How far CSF fills the shells around the prior's left and right lateral ventricle, above the basal cisterns."""
    grid = fluid.share
    thinned = grid.with_voxels((grid.voxels > 0.6) & fluid.csf).crop(tuple(np.s_[::n] for n in steps_for(grid, 4.0)))
    places = warp.to_prior(thinned.index_to_lps(np.indices(thinned.shape).reshape(3, -1).T))
    counted = (places[:, 2] > 0) & (prior.beyond_skull_mm.sample(places) < -5)
    shells = np.ceil(prior.beyond_lateral_mm.sample(places) / SHELL_MM).astype(int)
    excess = thinned.voxels.ravel() - FILLED_SHELL
    sides = (counted & (places[:, 0] >= 0), counted & (places[:, 0] < 0))
    reach_mm = SHELL_MM * np.array([np.bincount(shells[side], excess[side], 1).cumsum().argmax() for side in sides])
    return np.minimum(reach_mm, reach_mm.min() + MOST_UNEVEN_MM)


def _twin_distances_mm(net: Net, warp: Warp, twins: np.ndarray) -> np.ndarray:
    """From each wide node's mirror image to the nearest of `twins`. It is 0 where the scan does not show that place."""
    mirrored_lps = warp.pose.to_patient(warp.pose.to_prior(net.points_lps) * [-1, 1, 1])
    asked, distances_mm = (net.wideness > 0) & net.grid.contains(mirrored_lps), np.zeros(len(twins))
    tree = spatial.KDTree(net.points_lps[twins], balanced_tree=False)
    distances_mm[asked], _ = tree.query(mirrored_lps[asked], distance_upper_bound=FAR_TWIN_MM + 1)
    return distances_mm


def _spread(net: Net, seeds: np.ndarray, within: np.ndarray) -> np.ndarray:
    if np.count_nonzero(seeds) * net.grid.voxel_mm3 < LEAST_CYST_MM3:
        return np.zeros_like(seeds)
    return grow(net.painted(seeds), steps_for(net.grid, CYST_REACH_MM), net.painted(within) > 0)[net.voxels] > 0
