"""The lumen in one region: the paper's method from the features to the level set."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.lumen.backbone import Backbone
from neuroct.aneurysm.lumen.deconvolution import deconvolve, with_vessel_points
from neuroct.aneurysm.lumen.diffusion import diffuse
from neuroct.aneurysm.lumen.level_set import evolve_level_set
from neuroct.aneurysm.lumen.posteriors import TissueModel, with_prior
from neuroct.aneurysm.tissue import Tissue
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class Lumen:
    """`phi` is negative inside. `probabilities` has one map per tissue on the same grid."""

    phi: Volume
    probabilities: np.ndarray


def segment_lumen(image: Volume, backbone: Backbone, model: TissueModel) -> Lumen:
    """Hernandez, Frangi and Sapiro 2003, on an image whose soft tissue is 0 and whose lumen is 1.

    The voxels that `deconvolve` is sure of stand in for the training points that the authors picked by hand.
    """
    parameters = model.parameters
    prior = deconvolve(image, backbone, parameters.sharpening_steps)  # not in the paper
    prior = with_vessel_points(prior, image, model.guidance.points_lps(Tissue.VESSEL))
    features = model.compute_features(image)  # section 2.1
    voxels, posteriors = model.classify(features, prior)  # equation 1
    posteriors = diffuse(posteriors, image, voxels, parameters.diffusion_steps)  # section 2.2
    probabilities = with_prior(posteriors, voxels, prior)  # equation 2
    phi = evolve_level_set(image, probabilities[Tissue.VESSEL], parameters)  # equation 3
    return Lumen(backbone.with_core(phi, prior.bone), probabilities)
