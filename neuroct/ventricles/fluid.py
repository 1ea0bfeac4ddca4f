"""Tells CSF from brain, dark brain and blood on the coarse grid, before anything is known of the ventricles."""

from dataclasses import dataclass

import numpy as np

from neuroct.errors import InputError
from neuroct.grids import grow, shrink, steps_for
from neuroct.separable import blur
from neuroct.ventricles.head import NEEDS, SOFT_TISSUE_HU, Head
from neuroct.ventricles.mixture import BRAIN, CSF, Mixture, fit_mixture, histogram
from neuroct.volume import Volume

BRAIN_HU = (12, 60)  # where the mean of a brain may lie, whatever the scanner's calibration
CONTRAST_HU = (20, 34)  # how far CSF lies below that mean
WHITE_BELOW_MEAN_HU, BLOOD_ABOVE_MEAN_HU = 3.0, 17.0
LEAST_SHARE = 0.3  # of a coarse voxel, for it to be called fluid
PURE_SHARE, BULK_SHARE = 0.8, 0.8


@dataclass(frozen=True, eq=False)
class Fluid:
    """`share` is the rough share of CSF in each voxel, and `csf` is where there is some.

    `dark_brain` is as dark as a mixture of CSF and brain, but too thick to be one: an infarct, or sick white matter.
    """

    csf_hu: float
    brain_hu: float
    share: Volume
    csf: np.ndarray
    dark_brain: np.ndarray
    blood: np.ndarray


def find_fluid(head: Head) -> Fluid:
    grid = head.hu
    hu = np.clip(grid.voxels, *SOFT_TISSUE_HU)
    smooth = blur(hu, grid.spacing_mm, 1.3)
    mixture = _whole_scan_mixture(smooth[head.core])
    csf_hu, brain_hu = float(mixture.means_hu[CSF]), float(mixture.means_hu[BRAIN])
    white_hu = brain_hu - WHITE_BELOW_MEAN_HU

    def share_of(values: np.ndarray) -> np.ndarray:
        return np.clip((white_hu - values) / (white_hu - csf_hu), 0, 1) * head.intracranial

    share = share_of(blur(np.minimum(hu, brain_hu + BLOOD_ABOVE_MEAN_HU), grid.spacing_mm, 0.7))
    dark = share > LEAST_SHARE
    near_pure = grow(share_of(smooth) > PURE_SHARE, steps_for(grid, 2.0))
    bulk = dark & ~near_pure & (blur(dark, grid.spacing_mm, np.maximum(2.5, 0.7 * grid.spacing_mm)) > BULK_SHARE)
    dark_brain = grow(bulk, steps_for(grid, 4.0), within=dark & ~near_pure)
    return Fluid(csf_hu, brain_hu, grid.with_voxels(share), dark & ~dark_brain, dark_brain, _blood(head, brain_hu))


def _whole_scan_mixture(deep_hu: np.ndarray) -> Mixture:
    """CSF may be 1 % of the brain or half of it, so its component is held to the darkest voxels."""
    darkest_hu, middle_hu, upper_hu = np.percentile(deep_hu, (0.2, 50, 80))
    brain_hu = middle_hu if upper_hu - middle_hu < 6 else upper_hu
    if not BRAIN_HU[0] < brain_hu < BRAIN_HU[1]:
        raise InputError(f"The brain reads {brain_hu:.0f}, where it should read about 30 HU. {NEEDS}")
    csf_hu = np.clip(darkest_hu + 2, brain_hu - CONTRAST_HU[1], brain_hu - CONTRAST_HU[0])
    start = Mixture(np.array([0.1, 0.8, 0.1]), np.array([csf_hu, brain_hu, brain_hu - 5]), np.array([3.0, 4.0, 14.0]))
    return fit_mixture(histogram(deep_hu), start, lean=np.array([10.0, 0.0, 10.0]) * deep_hu.size)


def _blood(head: Head, brain_hu: float) -> np.ndarray:
    """Denser than brain, and neither a thin sheet such as the falx nor the halo of a calcification."""
    hu, in_plane = head.hu.voxels, (0, 1, 1)
    dense = head.intracranial & (hu > brain_hu + BLOOD_ABOVE_MEAN_HU) & ~grow(hu >= SOFT_TISSUE_HU[1], (1, 2, 2))
    return grow(shrink(dense, in_plane), (1, 2, 2), within=dense)
