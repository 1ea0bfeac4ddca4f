"""What the scan itself says about its lumen's brightness and its blur."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.connectivity import joined_to
from neuroct.aneurysm.contrast import Contrast
from neuroct.aneurysm.posteriors import TissueModel
from neuroct.aneurysm.sharpening import plateau, point_spread_mm
from neuroct.aneurysm.tissue import Tissue
from neuroct.grids import grow
from neuroct.volume import Volume

LEVEL_STEP = 0.08  # features are computed anew only for a correction of about this much
CORE_MM = 0.8
NEARBY_MM = 7.0
BONE_CLEARANCE_MM = 1.5


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A classified region. `vesselness` is the vessel probability at the point it was calibrated on."""

    contrast: Contrast
    blur_mm: np.ndarray
    brightness: Volume
    posteriors: np.ndarray
    vesselness: float


def calibrated(region: Volume, inside_lps: np.ndarray, guess: Contrast, model: TissueModel) -> Calibrated:
    """Classify with a guessed contrast, measure the vessel at `inside_lps`, and classify again if the guess was off."""
    if model.parameters.lumen_hu is not None:
        return _measured(region, inside_lps, Contrast(guess.background, model.parameters.lumen_hu), model, adjust=False)
    first = _measured(region, inside_lps, guess, model)
    steps = round(np.log(first.contrast.span / guess.span) / LEVEL_STEP - 0.1)
    return _measured(region, inside_lps, guess.scaled(np.exp(steps * LEVEL_STEP)), model) if steps else first


def _measured(
    region: Volume, inside_lps: np.ndarray, contrast: Contrast, model: TissueModel, adjust: bool = True
) -> Calibrated:
    brightness = contrast.normalise(region)
    posteriors = model.posteriors(brightness)
    vessel = posteriors[Tissue.VESSEL] > 0.5
    core = region.box_around(inside_lps, CORE_MM)
    vesselness = float(np.average(posteriors[Tissue.VESSEL][core], weights=brightness.voxels[core].clip(1e-3, 1) ** 4))
    foreign = (posteriors[Tissue.BONE] > 0.5) | (brightness.voxels < -0.3)
    clear = ~grow(foreign, round(BONE_CLEARANCE_MM / region.spacing_mm[0]))
    blur_mm = point_spread_mm(brightness, vessel, clear)

    nearby = region.box_around(inside_lps, NEARBY_MM)
    lumen = joined_to(brightness.with_voxels(vessel & (brightness.voxels > 0.45)).crop(nearby), inside_lps[None])
    if adjust and lumen.any():
        contrast = contrast.scaled(plateau(brightness.crop(nearby), lumen, blur_mm))
        brightness = contrast.normalise(region)
        blur_mm = point_spread_mm(brightness, vessel, clear)
    return Calibrated(contrast, blur_mm, brightness, posteriors, vesselness)
