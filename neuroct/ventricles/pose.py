"""Turns, moves and scales a head onto the prior, by its inner skull and its deep CSF."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from neuroct.grids import grow, shrink
from neuroct.separable import blur
from neuroct.ventricles.prior import GRID, Prior
from neuroct.volume import Volume

SKULL_POINTS, CSF_POINTS = 700, 1800
SKULL_TOLERANCE_MM = 3.0  # farther points count less and less: they are leaks, or an unusual skull
SKULL_WEIGHT, CSF_WEIGHT = 150.0, 1500.0
TURN_SD, SIZE_SD, STRETCH_SD = np.radians(25), 0.12, 0.05
SLAB_MM = 90.0  # less of the head than this does not show its own level
START_YAWS, START_PITCHES = np.radians([0, -30, 30]), np.radians([0, -22, 22])
START_LEVELS_MM = (-35, -15, 5, 20, 35)


@dataclass(frozen=True, eq=False)
class Pose:
    """Takes a point in the patient to the prior. The rows of `rotation` are the head's left, posterior and superior."""

    centre_lps: np.ndarray
    rotation: np.ndarray
    scales: np.ndarray
    shift_mm: np.ndarray

    def to_prior(self, points_lps: np.ndarray) -> np.ndarray:
        return (points_lps - self.centre_lps) @ self.rotation.T * self.scales + self.shift_mm

    def to_patient(self, points: np.ndarray) -> np.ndarray:
        return (points - self.shift_mm) / self.scales @ self.rotation + self.centre_lps

    def stepped(self, step: np.ndarray) -> "Pose":
        """After a small turn, shift and logarithmic stretch."""
        rotation = Rotation.from_rotvec(step[:3]).as_matrix() @ self.rotation
        return Pose(self.centre_lps, rotation, self.scales * np.exp(step[6:]), self.shift_mm + step[3:6])


@dataclass(frozen=True, eq=False)
class _Landmarks:
    skull_lps: np.ndarray
    deep_lps: np.ndarray
    deep_csf: np.ndarray
    trusted: np.ndarray


def find_pose(csf: Volume, trusted: np.ndarray, intracranial: np.ndarray, core: np.ndarray, prior: Prior) -> Pose:
    """Gauss-Newton from several starts. Only what the scan shows is compared, so a slab finds its place too."""
    rng = np.random.default_rng(0)
    skull, deep = (
        np.unravel_index(rng.choice(np.flatnonzero(mask), count), mask.shape)
        for mask, count in ((grow(intracranial, 1) & ~shrink(intracranial, 1), SKULL_POINTS), (core, CSF_POINTS))
    )
    skull_lps, deep_lps = (csf.index_to_lps(np.transpose(indices)) for indices in (skull, deep))
    marks = _Landmarks(skull_lps, deep_lps, blur(csf.voxels, csf.spacing_mm, 3.0)[deep], trusted[deep])
    few = _Landmarks(*(values[: len(values) // 3] for values in (skull_lps, deep_lps, marks.deep_csf, marks.trusted)))
    starts = _starts(csf.with_voxels(intracranial), deep_lps.mean(axis=0), prior)
    for sample, iterations, kept in ((few, 4, 3), (few, 5, 1), (marks, 8, 1)):
        fits = sorted((_refine(start, sample, prior, iterations) for start in starts), key=lambda fit: fit[1])
        starts = [pose for pose, _ in fits[:kept]]
    return starts[0]


def _starts(intracranial: Volume, centre_lps: np.ndarray, prior: Prior) -> list[Pose]:
    areas_mm2 = np.count_nonzero(intracranial.voxels, axis=(1, 2)) * intracranial.spacing_mm[1:].prod()
    inside = prior.intracranial > 0.5
    scale = np.sqrt(np.count_nonzero(inside, axis=(1, 2)).max() * GRID.spacing_mm[1:].prod() / areas_mm2.max())
    middle = GRID.index_to_lps(np.argwhere(inside[::4, ::4, ::4]).mean(axis=0) * 4)
    if np.count_nonzero(areas_mm2) * intracranial.spacing_mm[0] * scale < SLAB_MM:
        choices = product(START_YAWS, [0.0], START_LEVELS_MM)
    else:
        choices = product(START_YAWS, START_PITCHES, [middle[2]])
    return [
        Pose(
            centre_lps, Rotation.from_euler("zx", (yaw, pitch)).as_matrix(), np.full(3, scale), np.r_[middle[:2], level]
        )
        for yaw, pitch, level in choices
    ]


def _refine(pose: Pose, marks: _Landmarks, prior: Prior, iterations: int) -> tuple[Pose, float]:
    for _ in range(iterations):
        distance_mm, skull_slopes = _linearised(prior.beyond_skull_mm, pose, marks.skull_lps)
        misfit = (distance_mm / SKULL_TOLERANCE_MM) ** 2
        skull_weights = np.sqrt(SKULL_WEIGHT / len(misfit) / (1 + misfit)) / SKULL_TOLERANCE_MM
        expected_csf, csf_slopes = _linearised(prior.blurred_csf, pose, marks.deep_lps)
        csf_weight = np.sqrt(CSF_WEIGHT / len(expected_csf)) * marks.trusted
        oddness, oddness_slopes = _oddness(pose)
        others = np.r_[(expected_csf - marks.deep_csf) * csf_weight, oddness]
        cost = SKULL_WEIGHT * np.log1p(misfit).mean() + others @ others
        slopes = np.vstack([skull_slopes * skull_weights[:, None], csf_slopes * csf_weight[:, None], oddness_slopes])
        gradient = slopes.T @ np.r_[distance_mm * skull_weights, others]
        pose = pose.stepped(-np.linalg.solve(slopes.T @ slopes + 0.01 * np.eye(9), gradient))
    return pose, float(cost)


def _linearised(field: Volume, pose: Pose, points_lps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The field at the points, and its derivatives by the nine numbers of `Pose.stepped`."""
    points = pose.to_prior(points_lps)
    samples = field.sample(points + np.vstack([np.zeros(3), np.eye(3)])[:, None])
    gradient, offsets = (samples[1:] - samples[0]).T, points - pose.shift_mm
    return samples[0], np.c_[np.cross(offsets / pose.scales, gradient * pose.scales), gradient, gradient * offsets]


def _oddness(pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """How far the pose is from an upright adult, in standard deviations, and the derivatives of that."""
    slopes = np.zeros((7, 9))
    slopes[:3, :3] = np.eye(3) / TURN_SD
    slopes[3:6, 6:] = (np.eye(3) - 1 / 3) / STRETCH_SD
    slopes[6, 6:] = 1 / 3 / SIZE_SD
    return slopes @ np.r_[Rotation.from_matrix(pose.rotation).as_rotvec(), pose.shift_mm, np.log(pose.scales)], slopes
