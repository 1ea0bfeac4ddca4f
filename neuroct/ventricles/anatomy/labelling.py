"""Asks the network which CSF is ventricle, which ventricle, and what else lies in and beside them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from neuroct.numerics.morphology import dilate
from neuroct.numerics.regrid import interpolated
from neuroct.numerics.unet import unpacked
from neuroct.ventricles.anatomy import network
from neuroct.ventricles.anatomy.affine import Affine
from neuroct.ventricles.anatomy.atlas import Atlas
from neuroct.ventricles.anatomy.intracranial import Head
from neuroct.ventricles.anatomy.network import CELLS, GRID
from neuroct.volume import Volume

FAINT, SURE = 0.1, 0.4  # a piece is what has more than the first fraction, and is kept if it reaches the second
LEAST_CSF_MM3, LEAST_BLOOD_MM3 = 20.0, 150.0
BLOOD_HAZE = 0.03  # the network sees this much blood all around a clot
FADE_MM = 6.0
NONE_FOUND = "No ventricle was found in this scan. If it shows one, place a ventricle point in it."


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Arrays on the network's grid, to which `affine` takes the patient.

    `csf` and `blood` are the fractions of a voxel that are those and lie in a ventricle, as blurred as `hu` is.
    `part_scores` has a volume for each `Part`, of which the highest wins. `hypodense` is the fraction of dark brain
    and cavities in each of its cells. `added` is what the user's points have made ventricle.
    """

    affine: Affine
    hu: np.ndarray
    csf: np.ndarray
    blood: np.ndarray
    part_scores: list[Volume]
    hypodense: np.ndarray
    added: np.ndarray

    def parts_at(self, points_lps: np.ndarray) -> np.ndarray:
        places = self.affine.to_atlas(points_lps)
        return np.argmax([score.sample(places) for score in self.part_scores], axis=0).astype(np.uint8) + 1

    def on(self, grid: Volume, values: np.ndarray) -> Volume:
        """From the network's grid to one in the patient."""
        return grid.with_voxels(_resampled(GRID.with_voxels(values), grid, self.affine.to_atlas))


def label_anatomy(head: Head, affine: Affine, atlas: Atlas) -> Anatomy:
    low_hu, high_hu = np.add(head.brain_hu, network.WINDOW_HU).astype(np.float32)
    masked = np.where(head.intracranial, head.hu.voxels.clip(low_hu, high_hu), high_hu)  # all beyond reads as bone
    hu = _resampled(head.hu.with_voxels(masked), GRID, affine.to_patient)
    hu = _continued(hu, head, affine, atlas)
    logits = network.symmetric_logits(hu - np.float32(head.brain_hu), atlas)
    csf, blood = (special.expit(unpacked(logits[kind])[..., 0]) for kind in (network.CSF, network.BLOOD))
    return Anatomy(
        affine=affine,
        hu=hu,
        csf=_without_islands(csf, LEAST_CSF_MM3),
        blood=_without_islands((blood - BLOOD_HAZE).clip(0) / (1 - BLOOD_HAZE), LEAST_BLOOD_MM3),
        part_scores=[CELLS.with_voxels(score) for score in np.moveaxis(logits[network.PARTS], -1, 0)],
        hypodense=special.expit(logits[network.HYPODENSITY]),
        added=np.zeros(GRID.shape, bool),
    )


def _continued(hu: np.ndarray, head: Head, affine: Affine, atlas: Atlas) -> np.ndarray:
    """Beyond a slab's end, its last slice fades into the atlas. Drawn out unchanged, a ventricle looks like a cyst."""
    first, *steps = head.hu.lps_to_index(affine.to_patient(GRID.index_to_lps(np.r_[[np.zeros(3)], np.eye(3)])))[:, 0]
    layer = first + sum(
        (step - first) * index for step, index in zip(steps, np.indices(GRID.shape, sparse=True), strict=True)
    )
    beyond_mm = np.maximum(-layer, layer + 1 - head.hu.shape[0]).clip(0) * head.hu.spacing_mm[0]
    if not beyond_mm.any():
        return hu
    inside = interpolated(atlas.beyond_skull_mm, GRID) < 0
    usual_hu = head.brain_hu + np.where(
        inside, (head.csf_hu - head.brain_hu) * interpolated(atlas.csf, GRID), network.WINDOW_HU[1]
    )
    return (hu + np.minimum(beyond_mm / FADE_MM, 1) * (usual_hu - hu)).astype(np.float32)


def _resampled(source: Volume, grid: Volume, to_source: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Linear interpolation through an affine map. Beyond the source's edge, the edge's value."""
    offset = source.lps_to_index(to_source(grid.origin_lps))
    matrix = (source.lps_to_index(to_source(grid.index_to_lps(np.eye(3)))) - offset).T
    return ndimage.affine_transform(source.voxels, matrix, offset, grid.shape, np.float32, order=1, mode="nearest")


def _without_islands(fraction: np.ndarray, least_mm3: float) -> np.ndarray:
    """Hysteresis. Each piece that stays keeps its blurred rim."""
    faint = fraction > FAINT
    pieces, values = ndimage.label(faint)[0][faint], fraction[faint]
    faint[faint] = (np.bincount(pieces, values * (values > SURE)) * GRID.voxel_mm3 > least_mm3)[pieces]
    return fraction * dilate(faint, 2)
