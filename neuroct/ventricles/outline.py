"""The paper's three stages, from CSF shares to a mask: threshold, local rule and snake."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from neuroct.grids import box_of, grow
from neuroct.ventricles.boundary import image_force, local_shares
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.mixture import BRAIN, CSF, Mixture
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.ventricles.partial_volume import mixed_sd_hu
from neuroct.ventricles.snake import across_edges, smooth_outline
from neuroct.ventricles.tissues import Tissues
from neuroct.volume import Box, Volume

OTHER_FLUID = 5  # a label beside those of the parts
MARGIN_MM = 6.0
CLEAR_PIXELS = 3


class Stage(StrEnum):
    THRESHOLD = "Threshold"
    LOCAL_RULE = "Local rule"
    SNAKE = "Snake"


@dataclass(frozen=True, eq=False)
class Region:
    """The box of the scan around the ventricles: all that a new alpha needs.

    `territory` is the part to which a voxel belongs if it holds CSF, or 0. `foreign` is the CSF of other spaces.
    """

    box: Box
    share: Volume
    territory: np.ndarray
    foreign: np.ndarray
    mixtures: Mixture


def region_around(scan: Volume, fluid: Fluid, parts: np.ndarray, tissues: Tissues, also_lps: np.ndarray) -> Region:
    """`parts` holds the ventricles' labels on the coarse grid. The box takes in `also_lps` too."""
    corners = [[part.start, part.stop - 1] for part in box_of(parts)]
    box = scan.box_around(
        np.r_[fluid.share.index_to_lps(np.transpose(corners)), also_lps], MARGIN_MM + scan.spacing_mm[0] / 2
    )
    share = tissues.shares(scan, box)
    owners = np.where(parts > 0, parts, fluid.csf * np.uint8(OTHER_FLUID))
    for steps in ((0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, 1)):
        owners = grow(owners, steps, within=owners == 0)
    starts, steps = fluid.share.lps_to_index(share.origin_lps), share.spacing_mm / fluid.share.spacing_mm
    for axis, size in reversed(list(enumerate(share.shape))):
        owners = owners.take(np.rint(starts[axis] + steps[axis] * np.arange(size)).astype(int), axis, mode="clip")
    foreign, territory = owners == OTHER_FLUID, np.zeros_like(owners)
    inner = np.s_[:, CLEAR_PIXELS:-CLEAR_PIXELS, CLEAR_PIXELS:-CLEAR_PIXELS]
    territory[inner] = (owners * ~foreign)[inner]
    whole = tissues.mixtures
    return Region(
        box, share, territory, foreign, Mixture(whole.weights[box[0]], whole.means_hu[box[0]], whole.sds_hu[box[0]])
    )


def threshold(region: Region, alpha: float) -> np.ndarray:
    """A share of at least alpha is HU of at most mu(alpha)."""
    return (region.share.voxels >= alpha) & (region.territory > 0)


def outline_stages(region: Region, parameters: VentricleParameters) -> dict[Stage, np.ndarray]:
    alpha, share, allowed = parameters.alpha, region.share.voxels, region.territory > 0
    csf = threshold(region, alpha)

    pixels, b = local_shares(share, csf, alpha)
    joined = csf.copy()
    joined.ravel()[pixels[b >= alpha]] = True
    joined &= allowed

    means, sds = region.mixtures.means_hu.T, region.mixtures.sds_hu.T
    share_sd = (mixed_sd_hu(alpha, sds[CSF], sds[BRAIN]) / np.abs(means[BRAIN] - means[CSF])).astype(np.float32)
    local_share = np.zeros(share.size, np.float16)
    local_share[pixels] = b * (b >= alpha)

    def force(across: np.ndarray) -> np.ndarray:
        shares, local = across_edges(share.ravel()[across]), across_edges(local_share[across].astype(np.float32))
        return image_force(shares, local, alpha, share_sd[across[1] // share[0].size])

    smoothed = smooth_outline(joined, region.share.spacing_mm[2], force, parameters) & allowed
    return {Stage.THRESHOLD: csf, Stage.LOCAL_RULE: joined, Stage.SNAKE: smoothed}
