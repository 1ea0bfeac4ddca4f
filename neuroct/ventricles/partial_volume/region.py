"""The box of the scan around the ventricles, with each voxel's fraction of CSF."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.numerics.filters import blur
from neuroct.numerics.regrid import block_sizes, coarsened, interpolated, labels_on
from neuroct.ventricles.anatomy.intracranial import Head
from neuroct.ventricles.anatomy.labelling import NONE_FOUND, Anatomy
from neuroct.ventricles.anatomy.network import GRID
from neuroct.ventricles.partial_volume.denoise import denoised
from neuroct.ventricles.partial_volume.fraction import csf_fraction, mixed_mean_hu
from neuroct.ventricles.partial_volume.tissues import BEYOND_BRAIN_HU, Tissues
from neuroct.volume import Volume

MARGIN_MM = 3.0
FINEST_MM = 0.4  # denoising leaves no detail that finer voxels could show
CLEAR_PIXELS = 3  # at the edges of each slice, so that every pixel of an outline has its neighbours
RIM_SIGMA_MM = 2.0  # or the rim would follow dark noise, and the sum gain by it
RIM_FRACTION = 0.008  # the rim ends where the network expects less ventricle than this


@dataclass(frozen=True, eq=False)
class Region:
    """`territory` holds the part to which each voxel of the ventricles and of their blurred rim belongs, or 0.

    `hu` is the denoised scan. `expected` and `blood` are the network's fractions of CSF and of blood. All these are on
    the grid of `fraction`: the scan's own or, if its voxels are very small, blocks of them. `slices` are the numbers
    that the slices of that grid have in the whole scan, and `wall_hu` the mean CSF and brain along the wall in each.
    """

    scan: Volume
    hu: np.ndarray
    fraction: Volume
    expected: np.ndarray
    blood: np.ndarray
    territory: np.ndarray
    slices: np.ndarray
    wall_hu: np.ndarray

    def on_scan(self, values: np.ndarray) -> Volume:
        """From the grid of `fraction` to the scan's voxels."""
        if values.shape == self.scan.shape:
            return self.scan.with_voxels(values)
        return self.scan.with_voxels(labels_on(self.scan, self.fraction.with_voxels(values)))

    def threshold_hu(self, alpha: float, scan_slice: int) -> float:
        """The mean of the thresholds that are applied along the wall in a slice of the whole scan."""
        return float(mixed_mean_hu(alpha, *self.wall_hu[np.abs(self.slices - scan_slice).argmin()]))


def csf_fractions(
    scan: Volume, head: Head, anatomy: Anatomy, tissues: Tissues, noise_hu: float, also_lps: ArrayLike = ()
) -> Region:
    """Each voxel's place between the CSF and the brain beside it. The box takes in `also_lps` too."""
    filled_lps = anatomy.affine.to_patient(GRID.index_to_lps(np.argwhere(anatomy.csf + anatomy.blood > RIM_FRACTION)))
    filled_lps = filled_lps[head.hu.contains(filled_lps)]
    if not len(filled_lps):
        raise InputError(NONE_FOUND)
    box = scan.box_around(np.r_[filled_lps, np.reshape(also_lps, (-1, 3))], MARGIN_MM)
    part = scan.crop(box)
    block = block_sizes(part, FINEST_MM)
    fine = coarsened(part, block)
    hu = denoised(
        fine.with_voxels(fine.voxels.clip(*np.add(head.brain_hu, (-2 * BEYOND_BRAIN_HU, BEYOND_BRAIN_HU)).tolist())),
        noise_hu,
    )

    around = head.hu.box_around(part.corners_lps, MARGIN_MM)
    coarse = head.hu.crop(around)
    csf_hu, brain_hu, expected = (
        anatomy.on(coarse, values) for values in (tissues.csf_hu, tissues.brain_hu, anatomy.csf)
    )
    blood = anatomy.on(coarse, anatomy.blood) if anatomy.blood.any() else None
    filled = blur(expected.voxels + (blood.voxels if blood else 0), coarse.spacing_mm, RIM_SIGMA_MM)
    reached = (filled > RIM_FRACTION) & head.intracranial[around]
    parts = np.zeros(coarse.shape, np.uint8)
    parts[reached] = anatomy.parts_at(coarse.index_to_lps(np.argwhere(reached)))
    territory, edges = labels_on(fine, coarse.with_voxels(parts)), np.r_[:CLEAR_PIXELS, -CLEAR_PIXELS:0]
    territory[:, edges] = territory[:, :, edges] = 0
    return Region(
        scan=part,
        hu=hu,
        fraction=fine.with_voxels(csf_fraction(hu, interpolated(csf_hu, fine), interpolated(brain_hu, fine))),
        expected=interpolated(expected, fine),
        blood=interpolated(blood, fine) if blood else np.zeros(fine.shape, np.float32),
        territory=territory,
        slices=box[0].start + block[0] // 2 + block[0] * np.arange(fine.shape[0]),
        wall_hu=_along_wall(expected, (csf_hu, brain_hu), tissues, fine),
    )


def _along_wall(expected: Volume, means_hu: tuple[Volume, Volume], tissues: Tissues, fine: Volume) -> np.ndarray:
    wall = expected.voxels * (1 - expected.voxels)
    sums = np.array([(wall * mean.voxels).sum(axis=(1, 2)) for mean in means_hu]).T
    by_layer = (sums + tissues.wall) / (wall.sum(axis=(1, 2))[:, None] + 1)  # a slice with no wall gets the usual
    layers = expected.lps_to_index(fine.index_to_lps(np.outer(np.arange(fine.shape[0]), (1, 0, 0))))[:, 0]
    return by_layer[np.rint(layers).astype(int).clip(0, len(by_layer) - 1)]
