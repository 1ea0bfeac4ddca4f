"""What pure CSF and pure brain read: in each slice's mixture, and at each place along the ventricles' wall."""

from dataclasses import dataclass

import numpy as np

from neuroct.errors import InputError
from neuroct.numerics.filters import blur
from neuroct.numerics.regrid import interpolated
from neuroct.ventricles.anatomy.intracranial import Head
from neuroct.ventricles.anatomy.labelling import NONE_FOUND, Anatomy
from neuroct.ventricles.anatomy.network import CELLS, GRID
from neuroct.ventricles.partial_volume.fraction import mixed_mean_hu
from neuroct.ventricles.partial_volume.mixture import CSF, Mixture, fit_mixture, histogram
from neuroct.volume import Volume

BEYOND_BRAIN_HU = 45.0  # values are cut off this far out, so that smoothing spreads neither calcification nor air
BRAIN_SIGMA_MM, BRAIN_LEAN = 1.2, 1e-5  # over which it is averaged, and the weight of the whole head's level in that
AROUND_MM, CSF_POWER, BRAIN_POWER = 2.5, 24, 35  # a voxel's weight is a power of the purity of what lies this near
HYPODENSE, HYPODENSE_SIGMA_MM = (0.16, 0.33), 4.0  # the fraction of the brain this near: from healthy to sick
CONTRAST_SIGMA_MM, LEAST_CONTRAST_HU = 1.0, 10.0
PURE_BRAIN, PURE_CSF = 0.08, 0.965  # the network is never quite sure that a voxel is pure
TISSUE_ODDS, RIVAL_ODDS = 0.015, 4.0  # of brain, and of a cistern or blood, as the cause of a difference
START_WEIGHTS, START_SDS_HU = np.array([0.1, 0.8, 0.1]), np.array([0.5, 3.0, 14.0])  # the SDs are beside the noise
LEAN = np.array([1000.0, 0.2, 2.0])  # in pixels of the fullest bin: CSF is held, and brain is all but free


@dataclass(frozen=True, eq=False)
class Tissues:
    """`csf_hu` and `brain_hu` are the paper's two means as maps on the network's grid, and `wall` their usual values.

    "Brain" is whatever lies beside the ventricle there: grey or white matter, a lesion, plexus or blood.
    """

    csf_hu: np.ndarray
    brain_hu: np.ndarray
    wall: tuple[float, float]


@dataclass(frozen=True, eq=False)
class SliceMixtures:
    """A row for each slice of the scan."""

    counts: np.ndarray
    mixtures: Mixture


def local_means(head: Head, anatomy: Anatomy) -> Tissues:
    """The means that explain the scan by equation 6, HU = a csf + (1 - a) brain, with the network's fraction for a.

    The weights pass over mixed voxels, so each mean comes from beyond the blur, however wide that is.
    """
    if not anatomy.csf.any():
        raise InputError(NONE_FOUND)
    hu = np.minimum(anatomy.hu, np.float32(head.brain_hu + BEYOND_BRAIN_HU))
    a = ((anatomy.csf - PURE_BRAIN) / (PURE_CSF - PURE_BRAIN)).clip(0, 1)

    # Voxels are weighed by their surroundings, since choosing the darkest or the brightest would choose their noise.
    around = blur(a, GRID.spacing_mm, AROUND_MM)
    own = around * (1 - np.float32(0.5) * anatomy.added)  # a cyst that the user adds does not set the level of all CSF
    in_csf = (own / own.max()).clip(0.2) ** CSF_POWER
    in_brain = (1 - around).clip(0.2) ** (BRAIN_POWER * (1 - _hypodensity_near(anatomy)))
    csf_hu = float((in_csf * (hu - (1 - a) * np.float32(head.brain_hu))).sum() / (in_csf * a).sum())
    excess_hu, weight = (
        blur(in_brain * field, GRID.spacing_mm, BRAIN_SIGMA_MM)
        for field in (hu - mixed_mean_hu(a, csf_hu, head.brain_hu), 1 - a)
    )
    brain_hu = head.brain_hu + excess_hu / (weight + BRAIN_LEAN)
    usual_brain_hu = float(np.average(brain_hu, weights=a * (1 - a)))

    # Noise in the contrast would bias every fraction, and beside a cistern or a cavity there is no contrast. So it is
    # smoothed and kept up, and the two means are moved to match, in such a way that mu(a) stays as it is.
    contrast_hu = np.maximum(blur(brain_hu - csf_hu, GRID.spacing_mm, CONTRAST_SIGMA_MM), LEAST_CONTRAST_HU)
    at_wall_hu = mixed_mean_hu(a, csf_hu, brain_hu)
    means_hu = at_wall_hu - (1 - a) * contrast_hu, at_wall_hu + a * contrast_hu
    unexplained_hu = (hu - mixed_mean_hu(anatomy.csf, *means_hu)) * _fraction_not_csf(anatomy)
    usual = csf_hu, max(usual_brain_hu, csf_hu + LEAST_CONTRAST_HU)
    return Tissues(means_hu[0] + unexplained_hu, means_hu[1] + unexplained_hu, usual)


def _fraction_not_csf(anatomy: Anatomy) -> np.ndarray:
    """Of what a voxel reads beyond the network's expectation, the part that is not due to the ventricle's CSF.

    Where there is little ventricle, a brighter voxel is more likely plexus, grey matter or blood, and a darker one
    a cistern.
    """
    rivals = interpolated(CELLS.with_voxels(anatomy.other_csf), GRID) * ~anatomy.added + anatomy.blood
    others = TISSUE_ODDS * (1 - anatomy.csf) + RIVAL_ODDS * rivals
    return others / (others + anatomy.csf)


def _hypodensity_near(anatomy: Anatomy) -> np.ndarray:
    """From 0 to 1. Dark white matter fades with the distance from the wall, so its mean must come from close by."""
    dark = blur(anatomy.hypodense, CELLS.spacing_mm, HYPODENSE_SIGMA_MM)
    return interpolated(CELLS.with_voxels(np.interp(dark, HYPODENSE, (0, 1)).astype(np.float32)), GRID)


def fit_slices(scan: Volume, head: Head, csf_hu: float, noise_hu: float) -> SliceMixtures:
    """The paper's mixture of each slice, with the CSF component held to the ventricles' own."""
    pixels, layers = _one_pixel_a_block(scan, head)
    counts = np.array([histogram(plane[head.intracranial[layer]]) for plane, layer in zip(pixels, layers, strict=True)])
    means_hu = np.full((len(layers), 3), head.brain_hu)
    means_hu[:, CSF] = csf_hu
    start = Mixture(START_WEIGHTS, means_hu, np.hypot(noise_hu, START_SDS_HU))
    mixtures = fit_mixture(counts, start, lean=counts.max() * LEAN, iterations=20)
    return SliceMixtures(counts * head.block[1:].prod(), mixtures)


def _one_pixel_a_block(scan: Volume, head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Of every slice, which is plenty for its histogram; and the layer of the coarse grid that each slice lies in."""
    first = np.rint(scan.lps_to_index(head.hu.origin_lps) - (head.block - 1) / 2).astype(int)
    last = first + head.block * head.hu.shape
    rows, columns = (slice(first[axis] + head.block[axis] // 2, last[axis], head.block[axis]) for axis in (1, 2))
    layers = np.clip((np.arange(scan.shape[0]) - first[0]) // head.block[0], 0, head.hu.shape[0] - 1)
    return scan.voxels[:, rows, columns].astype(np.float32), layers
