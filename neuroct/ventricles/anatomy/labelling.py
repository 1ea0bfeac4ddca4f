"""Asks the network which CSF is ventricle, which ventricle, and what else lies in and beside them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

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
    `part_scores` has a volume for each `Part`, of which the highest wins. In each of its cells, `hypodense` is the
    fraction of dark brain and cavities, and `other_csf` that of cisterns and sulci. `added` is what the user's
    points have made ventricle.
    """

    affine: Affine
    hu: np.ndarray
    csf: np.ndarray
    blood: np.ndarray
    part_scores: list[Volume]
    hypodense: np.ndarray
    other_csf: np.ndarray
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
    output = network.fractions_of(hu - np.float32(head.brain_hu), atlas)
    csf, blood = (unpacked(output[kind])[..., 0] for kind in (network.CSF, network.BLOOD))
    return Anatomy(
        affine=affine,
        hu=hu,
        csf=_without_islands(csf, LEAST_CSF_MM3),
        blood=_without_islands((blood - BLOOD_HAZE).clip(0) / (1 - BLOOD_HAZE), LEAST_BLOOD_MM3),
        part_scores=[CELLS.with_voxels(score) for score in np.moveaxis(output[network.PARTS], -1, 0)],
        hypodense=output[network.HYPODENSITY].copy(),
        other_csf=output[network.OTHER_CSF].copy(),
        added=np.zeros(GRID.shape, bool),
    )


def _continued(hu: np.ndarray, head: Head, affine: Affine, atlas: Atlas) -> np.ndarray:
    """Beyond a slab's end, its last slice fades into the atlas. Drawn out unchanged, a ventricle looks like a cyst."""
    first, *steps = head.hu.lps_to_index(affine.to_patient(GRID.index_to_lps(np.r_[[np.zeros(3)], np.eye(3)])))[:, 0]
    indices = np.indices(GRID.shape, np.float32, sparse=True)
    layer = float(first) + sum(float(step - first) * index for step, index in zip(steps, indices, strict=True))
    beyond_mm = np.maximum(-layer, layer + 1 - head.hu.shape[0]) * float(head.hu.spacing_mm[0])
    beyond = beyond_mm > 0
    if not beyond.any():
        return hu
    inside, csf = (interpolated(field, GRID)[beyond] for field in (atlas.beyond_skull_mm, atlas.csf))
    usual_hu = head.brain_hu + np.where(inside < 0, (head.csf_hu - head.brain_hu) * csf, network.WINDOW_HU[1])
    hu[beyond] += np.minimum(beyond_mm[beyond] / FADE_MM, 1) * (usual_hu - hu[beyond])
    return hu


def _resampled(source: Volume, grid: Volume, to_source: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Linear interpolation through an affine map. Beyond the source's edge, the edge's value."""
    offset = source.lps_to_index(to_source(grid.origin_lps))
    matrix = (source.lps_to_index(to_source(grid.index_to_lps(np.eye(3)))) - offset).T
    image, transform = (
        sitk.GetImageFromArray(source.voxels),
        sitk.AffineTransform(np.flip(matrix).ravel(), offset[::-1]),
    )
    return sitk.GetArrayFromImage(
        sitk.Resample(
            image, grid.shape[::-1], transform, outputPixelType=sitk.sitkFloat32, useNearestNeighborExtrapolator=True
        )
    )


def _without_islands(fraction: np.ndarray, least_mm3: float) -> np.ndarray:
    """Hysteresis. Each piece that stays keeps its blurred rim."""
    faint = fraction > FAINT
    pieces, values = ndimage.label(faint)[0][faint], fraction[faint]
    faint[faint] = (np.bincount(pieces, values * (values > SURE)) * GRID.voxel_mm3 > least_mm3)[pieces]
    return fraction * dilate(faint, 2)
