"""Where the skull, the ventricles and the other CSF lie in an average head.

Its frame is LPS millimetres from the centre of the third ventricle. It is symmetric, and only its left half is stored.
"""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import ndimage

from neuroct.separable import blur
from neuroct.volume import Volume

BUNDLED = Path(__file__).with_name("prior.npz")
GRID = Volume(np.zeros((88, 108, 88), bool), np.full(3, 2.0), np.array([-87.0, -98.0, -82.0]))
LEVELS = 31  # of a probability's square root, which keeps small ones and compresses well
TYPICAL = 0.4  # the probability at the wall of a typical ventricle


@dataclass(frozen=True, eq=False)
class Prior:
    """Arrays on `GRID`: whether a voxel is inside the skull, and whether it is each kind of CSF, as probabilities.

    `wide_other_csf` is the part of the other CSF that is wider than a sulcus, which is to say the cisterns.
    """

    intracranial: np.ndarray
    lateral: np.ndarray
    third: np.ndarray
    fourth: np.ndarray
    other_csf: np.ndarray
    wide_other_csf: np.ndarray

    @cached_property
    def csf(self) -> Volume:
        return GRID.with_voxels(self.lateral + self.third + self.fourth + self.other_csf)

    @cached_property
    def blurred_csf(self) -> Volume:
        return GRID.with_voxels(blur(self.csf.voxels, GRID.spacing_mm, 3.0))

    @cached_property
    def beyond_skull_mm(self) -> Volume:
        """The distance from the inner table, negative inside."""
        inside = self.intracranial[..., GRID.shape[2] // 2 :] > 0.5
        steps = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        return GRID.with_voxels(blur(_mirrored(steps - np.sign(steps) / 2) * GRID.spacing_mm[0], GRID.spacing_mm, 2.0))

    @cached_property
    def beyond_lateral_mm(self) -> Volume:
        """The distance from a typical lateral ventricle."""
        outside = self.lateral[..., GRID.shape[2] // 2 :] < TYPICAL
        return GRID.with_voxels(_mirrored(ndimage.distance_transform_edt(outside, GRID.spacing_mm)))

    @cached_property
    def near_ventricles(self) -> tuple[Volume, Volume]:
        """From 1 to 0 with the distance from any head's lateral ventricles, and from the third and fourth."""
        lateral = blur(self.lateral > 0.02, GRID.spacing_mm, 5.0)
        midline = blur(self.third + self.fourth > 0.15, GRID.spacing_mm, 2.5)
        return GRID.with_voxels(lateral), GRID.with_voxels(midline)

    def save(self, path: Path) -> None:
        halves = {field.name: getattr(self, field.name)[..., GRID.shape[2] // 2 :] for field in fields(self)}
        levels = np.rint(np.sqrt(np.clip(list(halves.values()), 0, 1)) * LEVELS).astype(np.uint8)
        np.savez_compressed(path, levels=levels)


@cache
def load_prior(path: Path = BUNDLED) -> Prior:
    with np.load(path) as stored:
        return Prior(*_mirrored((stored["levels"] / np.float32(LEVELS)) ** 2))


def _mirrored(left_half: np.ndarray) -> np.ndarray:
    return np.concatenate([left_half[..., ::-1], left_half], axis=-1, dtype=np.float32)
