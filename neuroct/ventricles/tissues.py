"""What pure CSF and pure brain read, slice by slice, and so each voxel's share of CSF."""

from dataclasses import dataclass

import numpy as np

from neuroct.grids import block_sizes, grow
from neuroct.progress import Progress, part_of
from neuroct.separable import blur
from neuroct.ventricles.denoise import denoised
from neuroct.ventricles.fluid import BLOOD_ABOVE_MEAN_HU, CONTRAST_HU, LEAST_SHARE, Fluid
from neuroct.ventricles.head import Head
from neuroct.ventricles.mixture import BRAIN, CSF, Mixture, fit_mixture, histogram
from neuroct.ventricles.partial_volume import csf_share
from neuroct.ventricles.regrid import coarsened, interpolated
from neuroct.volume import Box, Volume

FINEST_MM = 0.5  # denoising leaves no detail that finer voxels could show
NEAR_MM = 2.0  # the brain beside a wall is averaged over about this distance
LEAST_CONTRAST_HU = 10.0
PUREST_MM3, SURROUNDINGS_MM = 250.0, 1.7
SLICE_LEAN_MM3 = 1500.0  # a slice's CSF counts as much as the whole scan's when it has this much that is pure
BEYOND_TISSUES_HU = 25.0  # values are cut off this far out, so that smoothing spreads neither calcification nor air
FULL_SHARE, PURE_SURROUNDINGS = 0.95, 0.88
MOST_DRIFT_HU = 6.0
SPECK_SIGMA_MM, SPECK_SHARE_PER_HU = np.array([1.0, 1.7, 1.7]), 0.045
START_SDS_HU = np.array([0.5, 3.0, 14.0])  # beside the noise
LEAN = np.array([1000.0, 0.2, 2.0])  # in pixels of the fullest bin: CSF is held, and brain is all but free


@dataclass(frozen=True, eq=False)
class Tissues:
    """`counts` and `mixtures` have a row for each slice of the scan. `brain_hu` is on the coarse grid."""

    counts: np.ndarray
    mixtures: Mixture
    brain_hu: Volume
    noise_hu: float

    def shares(self, scan: Volume, box: Box, progress: Progress) -> Volume:
        """Each voxel's place between the CSF of its slice and the brain beside it, once the noise is taken out."""
        stage, part = "Finding each voxel's share of CSF", scan.crop(box)
        block = block_sizes(part, FINEST_MM)
        hu = coarsened(part, block, stage, part_of(progress, 0, 0.2))
        slices = box[0].start + block[0] // 2 + block[0] * np.arange(hu.shape[0])
        means_hu = self.mixtures.means_hu[slices, :, None, None].astype(np.float32)
        csf_hu = means_hu[:, CSF]
        np.clip(hu.voxels, csf_hu - BEYOND_TISSUES_HU, means_hu[:, BRAIN] + BEYOND_TISSUES_HU, out=hu.voxels)
        progress(stage, 0.2)
        smooth_hu = denoised(hu, self.noise_hu)
        progress(stage, 0.6)
        share = hu.with_voxels(_share(smooth_hu, csf_hu, interpolated(self.brain_hu, hu)))
        if hu.shape == part.shape:
            return share
        return part.with_voxels(interpolated(share, part, stage, part_of(progress, 0.7, 1)))

    def noisy_shares(self, scan: Volume, voxels: tuple[np.ndarray, ...]) -> np.ndarray:
        """The shares of some of the scan's voxels, as it shows them."""
        brain_hu = self.brain_hu.sample(scan.index_to_lps(np.stack(voxels, axis=-1)))
        return _share(scan.voxels[voxels], self.mixtures.means_hu[voxels[0], CSF], brain_hu)


def _share(hu: np.ndarray, csf_hu: np.ndarray, brain_hu: np.ndarray) -> np.ndarray:
    return csf_share(hu, csf_hu, np.maximum(brain_hu, csf_hu + LEAST_CONTRAST_HU))


def fit_tissues(scan: Volume, head: Head, fluid: Fluid, ventricles: np.ndarray) -> Tissues:
    """Fit each slice's mixture, with the CSF component held to the pure CSF of `ventricles`, a coarse mask."""
    first = np.rint(scan.lps_to_index(head.hu.origin_lps) - (head.block - 1) / 2).astype(int)
    layer_of = np.clip((np.arange(scan.shape[0]) - first[0]) // head.block[0], 0, head.hu.shape[0] - 1)
    # One pixel of each block is plenty for a histogram.
    rows, columns = (
        np.s_[at + n // 2 : at + n * size : n]
        for at, n, size in zip(first[1:], head.block[1:], head.hu.shape[1:], strict=True)
    )
    pixels = scan.voxels[:, rows, columns]
    counts = np.array(
        [histogram(plane[head.intracranial[layer]]) for plane, layer in zip(pixels, layer_of, strict=True)]
    )
    soft = head.intracranial & (head.hu.voxels < fluid.brain_hu + BLOOD_ABOVE_MEAN_HU)
    plain = (soft & head.core & ~grow(fluid.csf, 1))[layer_of, :, 1:]
    noise_hu = float(np.diff(pixels)[plain].astype(np.float32).std() / np.sqrt(2))
    # Specks that noise alone explains stay in the brain: leaving them out would raise its mean, and every share.
    around = blur(fluid.share.voxels, head.hu.spacing_mm, SPECK_SIGMA_MM)
    brain = soft & ~grow(fluid.csf & (around > min(SPECK_SHARE_PER_HU * noise_hu, LEAST_SHARE)), 1)

    csf_hu = _csf_by_layer(head, fluid, ventricles)[layer_of]
    means = np.stack(np.broadcast_arrays(csf_hu, fluid.brain_hu, fluid.brain_hu), axis=1)
    start = Mixture(np.array([0.1, 0.8, 0.1]), means, np.hypot(noise_hu, START_SDS_HU))
    mixtures = fit_mixture(counts, start, lean=counts.max() * LEAN, iterations=20)
    slice_brain_hu = np.interp(np.arange(head.hu.shape[0]), layer_of, mixtures.means_hu[:, BRAIN])
    return Tissues(counts * head.block[1:].prod(), mixtures, _brain_nearby(head.hu, brain, slice_brain_hu), noise_hu)


def _csf_by_layer(head: Head, fluid: Fluid, ventricles: np.ndarray) -> np.ndarray:
    """Voxels are chosen by their surroundings, since choosing the darkest would choose their noise."""
    hu, voxel_mm3 = head.hu.voxels, head.hu.voxel_mm3
    surroundings = blur(np.minimum(fluid.share.voxels, FULL_SHARE), head.hu.spacing_mm, SURROUNDINGS_MM) * ventricles
    ranked = np.sort(surroundings[ventricles])[::-1]
    pure = surroundings >= min(ranked[: int(PUREST_MM3 / voxel_mm3) + 1][-1], PURE_SURROUNDINGS)
    whole_hu = min(float(np.median(hu[pure])), fluid.brain_hu - CONTRAST_HU[0] + 4)
    lean = SLICE_LEAN_MM3 / voxel_mm3
    drift_hu = np.clip(hu - whole_hu, -MOST_DRIFT_HU, MOST_DRIFT_HU)
    return whole_hu + (drift_hu * pure).sum(axis=(1, 2)) / (pure.sum(axis=(1, 2)) + lean)


def _brain_nearby(hu: Volume, brain: np.ndarray, slice_brain_hu: np.ndarray) -> Volume:
    """The mean of the nearest pure brain. Far from any, as amid a large ventricle, the slice's mean."""
    weight, lean = blur(brain, hu.spacing_mm, NEAR_MM), np.float32(0.002)
    total = blur(hu.voxels * brain, hu.spacing_mm, NEAR_MM) + lean * slice_brain_hu[:, None, None].astype(np.float32)
    return hu.with_voxels(total / (weight + lean))
