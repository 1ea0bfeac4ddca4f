"""Volumes in millilitres, with their intervals: of the ventricles' CSF and blood, and of the space inside the skull."""

from dataclasses import dataclass

import numpy as np

from neuroct.numerics.morphology import dilate, erode, steps_for
from neuroct.numerics.statistics import SDS_IN_90_PERCENT
from neuroct.ventricles.anatomy.intracranial import SOFT_TISSUE_HU, Head
from neuroct.ventricles.image_quality import ImageQuality
from neuroct.ventricles.parts import Part
from neuroct.volume import Volume

Interval = tuple[float, float]

# The standard deviation of a volume, as fitted on simulated scans: in part the error of the wall's place, which grows
# with blur and noise, in part that of the CSF's level, and at least that of a horn's tip or of a border with a cistern.
WALL_SD, NOISE, BLUR_MM, LEVEL_SD = 0.04, 8.0, 2.5, 0.014
LEAST_SD_ML = {"total": 0.3, "left_lateral": 0.3, "right_lateral": 0.3, "third": 0.33, "fourth": 0.16, "blood": 0.25}
BLOOD_SD_FACTOR = 4.0
BONE_HU, BONE_WITHIN_MM, SLOPE_MM = (400, 1400), 3.0, 7.0


@dataclass(frozen=True, eq=False)
class Contents:
    """`csf` and `blood` are fractions, which count where `parts` names a ventricle: in the mask and in its rim.

    That of CSF is not clipped, so that its noise cancels in a sum. `expected` is the network's, which has no noise.
    """

    csf: Volume
    blood: np.ndarray
    expected: np.ndarray
    parts: np.ndarray


@dataclass(frozen=True, eq=False)
class Volumes:
    """CSF by `Part.key` and "total". The intervals hold the true value nine times in ten."""

    csf_ml: dict[str, float]
    csf_intervals_ml: dict[str, Interval]
    blood_ml: float
    blood_interval_ml: Interval


def measure_volumes(contents: Contents, quality: ImageQuality) -> Volumes:
    """Sums of fractions. A voxel of fraction a adds a (1 - a) to the wall, so the wall's volume grows with the blur."""
    counted, voxel_ml = np.flatnonzero(contents.parts), contents.csf.voxel_mm3 / 1000
    parts, csf, blood, expected = (
        field.ravel()[counted] for field in (contents.parts, contents.csf.voxels, contents.blood, contents.expected)
    )

    noise = quality.noise_hu * np.sqrt(quality.blur_mm.prod())  # thin, sharp voxels are noisier, but there are more

    def by_part(values: np.ndarray) -> dict[str, float]:
        return _by_part(np.bincount(parts, values, len(Part) + 1)[1:].clip(0) * voxel_ml)

    def interval(key: str, volume_ml: float, wall_ml: float, factor: float = 1.0) -> Interval:
        wall_sd_ml = WALL_SD * wall_ml * np.hypot(1, noise / NOISE) * np.hypot(1, quality.blur_mm.max() / BLUR_MM)
        half_ml = SDS_IN_90_PERCENT * float(
            np.hypot(factor * np.hypot(wall_sd_ml, LEVEL_SD * volume_ml), LEAST_SD_ML[key])
        )
        return max(volume_ml - half_ml, 0.0), volume_ml + half_ml

    csf_ml, walls_ml, blood_ml = by_part(csf), by_part(expected * (1 - expected)), float(blood.sum()) * voxel_ml
    intervals = {key: interval(key, csf_ml[key], walls_ml[key]) for key in csf_ml}
    return Volumes(
        csf_ml, intervals, blood_ml, interval("blood", blood_ml, float(blood @ (1 - blood)) * voxel_ml, BLOOD_SD_FACTOR)
    )


def fraction_map(contents: Contents, volume_ml: float) -> np.ndarray:
    """The nearest map with values from 0 to 1 that sums to the volume. Plain clipping would keep half of the noise."""
    counted = contents.parts > 0
    measured, (low, high) = contents.csf.voxels[counted], (-1.0, 1.0)
    for _ in range(16):  # bisection
        shift = (low + high) / 2
        fractions = np.clip(measured - shift, 0, 1)
        low, high = (shift, high) if fractions.sum() * contents.csf.voxel_mm3 > 1000 * volume_ml else (low, shift)
    voxels = np.zeros(counted.shape, np.float32)
    voxels[counted] = fractions
    return voxels


def mask_volumes_ml(labels: Volume) -> dict[str, float]:
    return _by_part(
        np.array([np.count_nonzero(labels.voxels == part.value) for part in Part]) * labels.voxel_mm3 / 1000
    )


def intracranial_volume_ml(head: Head) -> float:
    """Voxels on the inner table's blurred slope count by their fraction of soft tissue, against the bone beyond."""
    hu, inner, steps = head.hu.voxels, erode(head.intracranial, 1), steps_for(head.hu, SLOPE_MM)
    reached, darkness, bony = head.intracranial, -hu, hu > SOFT_TISSUE_HU[1]
    for turn in range(steps.max()):  # uphill only, so not down the skull's far side
        reached = reached | bony & (
            dilate(np.where(reached, darkness, -np.inf), np.where(steps > turn, 1, 0)) >= darkness
        )
    edge = (reached | dilate(head.intracranial, 1)) & ~inner
    bone_hu = np.clip(dilate(hu, steps_for(head.hu, BONE_WITHIN_MM))[edge], *BONE_HU)
    fractions = np.clip((bone_hu - hu[edge]) / (bone_hu - head.brain_hu), 0, 1)
    return float(np.count_nonzero(inner) + fractions.sum()) * head.hu.voxel_mm3 / 1000


def _by_part(volumes_ml: np.ndarray) -> dict[str, float]:
    parts = {part.key: float(volume) for part, volume in zip(Part, volumes_ml, strict=True)}
    return {"total": sum(parts.values()), **parts}
