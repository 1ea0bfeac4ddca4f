"""The box of the scan around the ventricles, with all that drawing an outline needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neuroct.grids import box_of, grow
from neuroct.ventricles.anatomy import Anatomy
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.mixture import Mixture
from neuroct.ventricles.tissues import Tissues
from neuroct.volume import Box, Volume

MARGIN_MM = 6.0
CLEAR_PIXELS = 3
OTHER_FLUID = 5  # a label beside those of the parts
LEAST_PURITY = 0.5


@dataclass(frozen=True, eq=False)
class Region:
    """`territory` is the part to which a voxel belongs if it holds CSF, or 0. `foreign` is the CSF of other spaces.

    `mixtures` has a row for each slice of the box.
    """

    box: Box
    share: Volume
    territory: np.ndarray
    foreign: np.ndarray
    mixtures: Mixture


def region_around(scan: Volume, fluid: Fluid, anatomy: Anatomy, tissues: Tissues, also_lps: ArrayLike = ()) -> Region:
    """The box takes in `also_lps` too."""
    corners = np.transpose([[part.start, part.stop - 1] for part in box_of(anatomy.csf)])
    points_lps = np.r_[fluid.share.index_to_lps(corners), np.reshape(also_lps, (-1, 3))]
    box = scan.box_around(points_lps, MARGIN_MM + scan.spacing_mm[0] / 2)
    share = tissues.shares(scan, box)
    owners = _nearest(fluid.share.with_voxels(_owners(anatomy.csf, fluid.csf)), share)
    foreign, territory = owners == OTHER_FLUID, np.zeros_like(owners)
    inner = np.s_[:, CLEAR_PIXELS:-CLEAR_PIXELS, CLEAR_PIXELS:-CLEAR_PIXELS]
    territory[inner] = (owners * ~foreign)[inner]
    for part in anatomy.bloody_parts(fluid.share):
        _discount_stain(share.voxels, territory == part)
    return Region(box, share, territory, foreign, tissues.mixtures.rows(box[0]))


def _owners(parts: np.ndarray, csf: np.ndarray) -> np.ndarray:
    """Each space spreads into the brain around it, where its wall is blurred."""
    owners = np.where(parts > 0, parts, csf * np.uint8(OTHER_FLUID))
    for steps in ((0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, 1)):
        owners = np.where(owners > 0, owners, grow(owners % OTHER_FLUID, steps))
        owners = grow(owners, steps, within=owners == 0)
    return owners


def _nearest(coarse: Volume, fine: Volume) -> np.ndarray:
    """Labels from one grid on another whose axes are parallel."""
    labels, starts, steps = coarse.voxels, coarse.lps_to_index(fine.origin_lps), fine.spacing_mm / coarse.spacing_mm
    for axis in (2, 1, 0):
        indices = np.rint(starts[axis] + steps[axis] * np.arange(fine.shape[axis])).astype(int)
        labels = labels.take(indices, axis, mode="clip")
    return labels


def _discount_stain(share: np.ndarray, part: np.ndarray) -> None:
    """CSF beside a clot is tinged with blood, so the darkest that the ventricle holds counts as pure."""
    wet = share[part & (share > LEAST_PURITY / 2)]
    if wet.size:
        share[part] /= np.clip(np.percentile(wet, 90), LEAST_PURITY, 1)
