"""The box of the scan around the ventricles, with all that drawing an outline needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neuroct.grids import box_of, grow
from neuroct.progress import Progress, silent
from neuroct.ventricles.anatomy import Anatomy
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.mixture import Mixture
from neuroct.ventricles.regrid import labels_on
from neuroct.ventricles.tissues import Tissues
from neuroct.volume import Box, Volume

MARGIN_MM = 6.0
CLEAR_PIXELS = 3  # at the edges of each slice, so that every pixel of an outline has its neighbours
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


def region_around(
    scan: Volume,
    fluid: Fluid,
    anatomy: Anatomy,
    tissues: Tissues,
    also_lps: ArrayLike = (),
    progress: Progress = silent,
) -> Region:
    """The box takes in `also_lps` too."""
    ends_lps = fluid.share.crop(box_of(anatomy.csf)).ends_lps
    box = scan.box_around(np.r_[ends_lps, np.reshape(also_lps, (-1, 3))], MARGIN_MM + scan.spacing_mm[0] / 2)
    share = tissues.shares(scan, box, progress)
    territory = labels_on(share, fluid.share.with_voxels(_owners(anatomy.csf, fluid.csf)))
    foreign = territory == OTHER_FLUID
    territory *= ~foreign
    edges = np.r_[:CLEAR_PIXELS, -CLEAR_PIXELS:0]
    territory[:, edges] = territory[:, :, edges] = 0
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


def _discount_stain(share: np.ndarray, part: np.ndarray) -> None:
    """CSF beside a clot is tinged with blood, so the darkest that the ventricle holds counts as pure."""
    wet = share[part & (share > LEAST_PURITY / 2)]
    if wet.size:
        share[part] /= np.clip(np.percentile(wet, 90), LEAST_PURITY, 1)
