"""Tells CSF from brain, dark brain and blood on the coarse grid, before anything is known of the ventricles."""

from dataclasses import dataclass, replace

import numpy as np

from neuroct.errors import InputError
from neuroct.grids import grow, shrink, steps_for
from neuroct.separable import blur
from neuroct.ventricles.head import NEEDS, SOFT_TISSUE_HU, Head
from neuroct.ventricles.mixture import BRAIN, CSF, Mixture, fit_mixture, histogram
from neuroct.ventricles.partial_volume import csf_share
from neuroct.volume import Volume

BRAIN_HU = (12, 60)  # where the mean of a brain may lie, whatever the scanner's calibration
CONTRAST_HU = (20, 34)  # how far CSF lies below that mean
WHITE_BELOW_MEAN_HU, BLOOD_ABOVE_MEAN_HU = 3.0, 17.0
LEAST_SHARE = 0.3  # of a coarse voxel, for it to be called fluid
HUGE_SIGMA_MM = 5.0
STAINED_MM = 45.0
RIM_SIGMA_MM, LEAST_RIM_HU, MARKED_RIM_HU = 4.0, 2.5, 6.0
PURE_SHARE, BULK_SHARE, STANDS_OUT = 0.8, 0.8, 0.17


@dataclass(frozen=True, eq=False)
class Fluid:
    """`share` is the rough share of CSF in each voxel, and `csf` is where there is some.

    `dark_brain` is as dark as a mixture of CSF and brain, but too thick to be one: an infarct, or sick white matter.
    `landmarks` is the map of CSF to match with the prior, where it is `trusted`: not in lesions, nor in spaces far
    larger than any in the prior.
    """

    csf_hu: float
    brain_hu: float
    share: Volume
    csf: np.ndarray
    dark_brain: np.ndarray
    blood: np.ndarray
    landmarks: Volume
    trusted: np.ndarray


def find_fluid(head: Head) -> Fluid:
    grid = head.hu
    hu = np.clip(grid.voxels, *SOFT_TISSUE_HU)
    smooth = blur(hu, grid.spacing_mm, 1.3)
    mixture = _whole_scan_mixture(smooth[grow(head.core, steps_for(grid, 7.0))])
    csf_hu, brain_hu = float(mixture.means_hu[CSF]), float(mixture.means_hu[BRAIN])
    healthy_hu = brain_hu - WHITE_BELOW_MEAN_HU
    white_hu = _white_matter_hu(grid.with_voxels(smooth), head.core, csf_hu, healthy_hu)

    lightly_smoothed = blur(np.minimum(hu, brain_hu + BLOOD_ABOVE_MEAN_HU), grid.spacing_mm, 0.7)
    share = np.clip(csf_share(lightly_smoothed, csf_hu, white_hu), 0, 1) * head.intracranial
    dark_brain = _dark_brain(grid.with_voxels(csf_share(smooth, csf_hu, healthy_hu) * head.intracranial))
    csf, blood = (share > LEAST_SHARE) & ~dark_brain, _blood(head, brain_hu)
    dark_brain |= ~csf & head.core & (np.maximum(white_hu, smooth) < healthy_hu - MARKED_RIM_HU)
    huge = blur(csf & (share > 0.6), grid.spacing_mm, HUGE_SIGMA_MM) > 0.9
    trusted = head.core & ~blood & ~dark_brain & ~grow(huge, steps_for(grid, 3 * HUGE_SIGMA_MM), within=csf)
    landmarks = grid.with_voxels(share * csf)
    return Fluid(csf_hu, brain_hu, grid.with_voxels(share), csf, dark_brain, blood, landmarks, trusted)


def with_stained_csf(head: Head, fluid: Fluid, clots: np.ndarray) -> Fluid:
    """Near blood in the ventricles, what looked like dark brain may be CSF that is tinged with it."""
    grid, white_hu = head.hu, fluid.brain_hu - WHITE_BELOW_MEAN_HU
    smooth = blur(np.clip(grid.voxels, *SOFT_TISSUE_HU), grid.spacing_mm, 1.0)
    share = np.clip(csf_share(smooth, fluid.csf_hu, white_hu), 0, 1)
    stained = head.core & (share > LEAST_SHARE) & grow(clots, steps_for(grid, STAINED_MM))
    return replace(
        fluid,
        share=grid.with_voxels(np.where(stained, share, fluid.share.voxels)),
        csf=fluid.csf | stained,
        dark_brain=fluid.dark_brain & ~stained,
        landmarks=grid.with_voxels(np.where(stained | clots, np.maximum(share, 0.8), fluid.landmarks.voxels)),
        trusted=fluid.trusted | stained | clots,
    )


def _whole_scan_mixture(deep_hu: np.ndarray) -> Mixture:
    """CSF may be 1 % of the brain or half of it, so its component is held to the darkest voxels."""
    darkest_hu = np.percentile(deep_hu, 0.15)
    not_fluid = deep_hu[deep_hu > darkest_hu + CONTRAST_HU[0] * 0.7]
    brain_hu = np.median(not_fluid if not_fluid.size > deep_hu.size / 10 else deep_hu)
    if not BRAIN_HU[0] < brain_hu < BRAIN_HU[1]:
        raise InputError(f"The brain reads {brain_hu:.0f}, where it should read about 30 HU. {NEEDS}")
    csf_hu = np.clip(darkest_hu + 2, brain_hu - CONTRAST_HU[1], brain_hu - CONTRAST_HU[0])
    start = Mixture(np.array([0.1, 0.8, 0.1]), np.array([csf_hu, brain_hu, brain_hu - 5]), np.array([3.0, 4.0, 14.0]))
    return fit_mixture(histogram(deep_hu), start, lean=np.array([10.0, 0.0, 10.0]) * deep_hu.size)


def _white_matter_hu(smooth: Volume, core: np.ndarray, csf_hu: float, healthy_hu: float) -> np.ndarray:
    """What white matter reads at each place: less than `healthy_hu` where a dark rim lines the CSF.

    The rim is judged in a shell that lies clear of pure CSF, in its own slice and the next. Part of any shell is still
    mixed with CSF, so only its brighter half counts.
    """
    hu = smooth.voxels
    pure = core & (hu < csf_hu + (1 - PURE_SHARE) * (healthy_hu - csf_hu))
    mixed = grow(pure, steps_for(smooth, 2.0))
    shell = grow(pure, steps_for(smooth, 4.5) * [0, 1, 1]) & ~mixed & (hu < healthy_hu + BLOOD_ABOVE_MEAN_HU)

    shell &= blur(pure, smooth.spacing_mm, RIM_SIGMA_MM) < 0.4  # the septum is no rim

    def mean_of(mask: np.ndarray) -> np.ndarray:
        weight = blur(mask, smooth.spacing_mm, RIM_SIGMA_MM) + 0.003
        return healthy_hu + blur((hu - healthy_hu) * mask, smooth.spacing_mm, RIM_SIGMA_MM) / weight

    darker_hu = healthy_hu - mean_of(shell & (hu >= mean_of(shell) - 1))
    return healthy_hu - np.clip(np.minimum(darker_hu, 2 * (darker_hu - LEAST_RIM_HU)), 0, (healthy_hu - csf_hu) / 2)


def _dark_brain(share: Volume) -> np.ndarray:
    """A mixture of CSF and brain lies beside pure CSF or is thin. What is dark and neither is brain."""
    dark, pure = share.voxels > LEAST_SHARE, share.voxels > PURE_SHARE
    around = np.array([0.3, 2.5, 2.5])  # a patch of noise is small and barely darker than what is around it
    stands_out = share.voxels - blur(share.voxels, share.spacing_mm, around) > STANDS_OUT
    pure &= stands_out | (blur(pure, share.spacing_mm, around) > 0.35)
    mixed = dark & ~grow(pure, steps_for(share, 2.0))
    sigma_mm = np.maximum(2.5, 0.7 * share.spacing_mm)
    bulk = (
        (blur(dark, share.spacing_mm, sigma_mm) > BULK_SHARE) & (blur(mixed, share.spacing_mm, sigma_mm) > 0.6) & mixed
    )
    return grow(bulk, steps_for(share, 4.0), within=mixed)


def _blood(head: Head, brain_hu: float) -> np.ndarray:
    """Denser than brain, and neither a thin sheet such as the falx nor the halo of a calcification."""
    hu, in_plane = head.hu.voxels, (0, 1, 1)
    dense = head.intracranial & (hu > brain_hu + BLOOD_ABOVE_MEAN_HU) & ~grow(hu >= SOFT_TISSUE_HU[1], (1, 2, 2))
    return grow(shrink(dense, in_plane), (1, 2, 2), within=dense)
