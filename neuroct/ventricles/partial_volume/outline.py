"""The paper's three stages, from CSF fractions to a mask: threshold, local rule and snake."""

from enum import StrEnum

import numpy as np

from neuroct.numerics.slabs import slab_boxes
from neuroct.progress import Progress, silent
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.ventricles.partial_volume.boundary import image_force, local_rule
from neuroct.ventricles.partial_volume.fraction import mixed_sd_hu
from neuroct.ventricles.partial_volume.mixture import BRAIN, CSF, Mixture
from neuroct.ventricles.partial_volume.region import CLEAR_PIXELS, Region
from neuroct.ventricles.partial_volume.snake import Force, across_edges, smooth_outline
from neuroct.volume import Box

LEAST_EXPECTED = 0.35  # of alpha: where the network expects less, what is dark is noise or other CSF


class Stage(StrEnum):
    THRESHOLD = "Threshold"
    LOCAL_RULE = "Local rule"
    SNAKE = "Snake"


Stages = dict[Stage, np.ndarray]


def outline_stages(
    region: Region, mixtures: Mixture, parameters: VentricleParameters, progress: Progress = silent
) -> Stages:
    """The mask after each stage. Slices do not depend on each other."""
    stages = {stage: np.zeros(region.fraction.shape, bool) for stage in Stage}
    for box in slab_boxes(region.territory, (0, CLEAR_PIXELS, CLEAR_PIXELS), "Drawing the outline", progress):
        for stage, mask in _stages_in(box, region, mixtures, parameters).items():
            stages[stage][box] = mask
    return stages


def _stages_in(box: Box, region: Region, mixtures: Mixture, parameters: VentricleParameters) -> Stages:
    alpha, pixel_mm = parameters.alpha, region.fraction.spacing_mm[2]
    allowed = (region.territory[box] > 0) & (region.expected[box] > alpha * LEAST_EXPECTED)
    fraction = np.ascontiguousarray(region.fraction.voxels[box])
    thresholded = (fraction >= alpha) & allowed  # the same as HU <= T = mu(alpha)
    b = local_rule(fraction, thresholded, alpha, pixel_mm)
    joined = (thresholded | (b > 0)) & allowed
    force = _image_force(fraction, b, alpha, mixtures.rows(region.slices[box[0]]))
    smoothed = smooth_outline(joined, pixel_mm, force, parameters) & allowed
    return {Stage.THRESHOLD: thresholded, Stage.LOCAL_RULE: joined, Stage.SNAKE: smoothed}


def _image_force(fraction: np.ndarray, b: np.ndarray, alpha: float, mixtures: Mixture) -> Force:
    means, sds = mixtures.means_hu.T, mixtures.sds_hu.T
    fraction_sd = (mixed_sd_hu(alpha, sds[CSF], sds[BRAIN]) / np.abs(means[BRAIN] - means[CSF])).astype(np.float32)

    def force(across: np.ndarray) -> np.ndarray:
        fractions, local = across_edges(fraction.ravel()[across]), across_edges(b.ravel()[across].astype(np.float32))
        return image_force(fractions, local, alpha, fraction_sd[across[1] // fraction[0].size])

    return force
