"""Finds the circle of Willis among centerlines: a Hough transform proposes poses of the atlas, and iterative
closest points refine them. Points match by position, direction and radius.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from neuroct.aneurysm.tree.atlas import SIDES, Artery, usual_course
from neuroct.aneurysm.tree.branches import STEP_MM, Branch
from neuroct.numerics.vectors import dots, lengths

SAMPLE_MM, ATLAS_SAMPLE_MM = 2.0, 3.0
POSITION_SD_MM, DIRECTION_SD, LOG_RADIUS_SD = 4.0, 0.55, 0.4
YAWS_DEGREES, PITCHES_DEGREES = (0, 30, -30, 60, -60, 150, -150, 180), (0, 25, -25)
BIN_MM, PEAKS = 6.0, 2
ALIKE = 1.5  # the most unlikeness of a sample and a point of the atlas that vote together
REFINED, ROUNDS, NEIGHBOURS = 16, 8, 6
LEAST_MATCH_MM, LEAD_OVER_RIVAL = 78.0, 1.2  # other vessels fit nearly that much of the atlas by chance
RIVAL_MM = 18.0  # moved this far, the atlas has one side's arteries on the other's
MOST_TURN_DEGREES = 65.0  # no head lies so in a scanner: the coordinates are not the patient's


@dataclass(frozen=True, eq=False)
class Pose:
    """The rows of `axes_lps` are the head's left, posterior and superior. `match_mm` is how much of the atlas fits."""

    origin_lps: np.ndarray
    axes_lps: np.ndarray
    match_mm: float = 0.0

    def to_head(self, points_lps: np.ndarray) -> np.ndarray:
        return (points_lps - self.origin_lps) @ self.axes_lps.T

    def to_lps(self, points: np.ndarray) -> np.ndarray:
        return points @ self.axes_lps + self.origin_lps


@dataclass(frozen=True, eq=False)
class Samples:
    points: np.ndarray
    tangents: np.ndarray
    log_radii: np.ndarray

    @classmethod
    def along(cls, branches: Sequence[Branch], step_mm: float) -> "Samples":
        rows = np.vstack([np.c_[one.points_lps, one.tangents_lps, np.log(one.radii_mm)] for one in branches])
        rows = rows[:: round(step_mm / STEP_MM)]
        return cls(rows[:, :3], rows[:, 3:6], rows[:, 6])


def find_pose(branches: Sequence[Branch]) -> Pose | None:
    """None unless one pose fits well, and clearly better than any that would give other names."""
    if sum(branch.length_mm for branch in branches) < LEAST_MATCH_MM:
        return None
    poses = _fitted_poses(branches)
    best = max(poses, key=lambda pose: pose.match_mm)
    placed_lps = best.to_lps(_atlas().points)
    rivals = [pose for pose in poses if lengths(pose.to_lps(_atlas().points) - placed_lps).mean() > RIVAL_MM]
    is_clear = best.match_mm > max([LEAST_MATCH_MM, *(LEAD_OVER_RIVAL * pose.match_mm for pose in rivals)])
    is_upright = np.degrees(Rotation.from_matrix(best.axes_lps).magnitude()) < MOST_TURN_DEGREES
    return best if is_clear and is_upright else None


def _fitted_poses(branches: Sequence[Branch]) -> list[Pose]:
    """Some face backwards, so that lines whose coordinates are RAS fit one of those, and get no names."""
    samples = Samples.along(branches, SAMPLE_MM)
    tree = KDTree(samples.points)
    proposed = sorted(_refined(list(_proposals(samples)), samples, tree, 2), key=lambda one: -one.match_mm)
    return _refined(proposed[:REFINED], samples, tree, ROUNDS) + proposed[REFINED:]


@cache
def _atlas() -> Samples:
    paired = product((Artery.CAROTID, Artery.MIDDLE, Artery.ANTERIOR, Artery.POSTERIOR), SIDES)
    return Samples.along([usual_course(Artery.BASILAR), *(usual_course(*one) for one in paired)], ATLAS_SAMPLE_MM)


def _unlikeness(cosines: np.ndarray | float, log_ratios: np.ndarray) -> np.ndarray:
    return (1 - cosines**2) / DIRECTION_SD**2 + (log_ratios / LOG_RADIUS_SD) ** 2


def _proposals(samples: Samples) -> Iterator[Pose]:
    """Each point of the atlas votes, once in each bin, for the shifts that would put it on a sample like itself."""
    atlas = _atlas()
    when_square = _unlikeness(0, atlas.log_radii[:, None] - samples.log_radii)
    least_cosines = DIRECTION_SD * np.sqrt((when_square - ALIKE).clip(0))
    least_cosines.flat[least_cosines.argmin()] = 0  # so that there is a vote
    angles = list(product(PITCHES_DEGREES, YAWS_DEGREES))
    for axes_lps in Rotation.from_euler("xz", angles, degrees=True).as_matrix().mT:
        is_alike = np.abs(atlas.tangents @ axes_lps @ samples.tangents.T) >= least_cosines
        own, other = np.divmod(np.flatnonzero(is_alike), len(samples.points))
        shifts = samples.points.T.take(other, axis=1) - (atlas.points @ axes_lps).T.take(own, axis=1)
        least_shift = shifts.min(axis=1)
        bins = ((shifts - least_shift[:, None]) / BIN_MM).astype(int)
        shape = bins.max(axis=1) + 1
        ballots = np.sort(np.ravel_multi_index(tuple(bins), shape) * len(atlas.points) + own)
        votes = np.bincount(ballots[np.diff(ballots, prepend=-1) > 0] // len(atlas.points), minlength=shape.prod())
        votes = ndimage.gaussian_filter(votes.reshape(shape).astype(np.float32), 0.7, mode="constant", radius=1)
        for _ in range(PEAKS):
            peak = np.array(np.unravel_index(votes.argmax(), shape))
            votes[tuple(slice(max(index - 2, 0), index + 3) for index in peak)] = 0
            yield Pose(least_shift + (peak + 0.5) * BIN_MM, axes_lps)


def _refined(poses: Sequence[Pose], samples: Samples, tree: KDTree, rounds: int) -> list[Pose]:
    """All poses at once: each array's first axis runs over them, and its second over the atlas's points."""
    atlas = _atlas()
    origins_lps, axes_lps = np.array([[pose.origin_lps] for pose in poses]), np.array([pose.axes_lps for pose in poses])
    for _ in range(rounds):
        distances_mm, near = tree.query(atlas.points @ axes_lps + origins_lps, NEIGHBOURS)
        near = near.clip(max=tree.n - 1)
        cosines = dots(samples.tangents.take(near, axis=0), (atlas.tangents @ axes_lps)[:, :, None])
        costs = _unlikeness(cosines, samples.log_radii[near] - atlas.log_radii[:, None])
        costs += (distances_mm / POSITION_SD_MM) ** 2
        best = costs.argmin(axis=2, keepdims=True)
        matched = samples.points[np.take_along_axis(near, best, 2)[..., 0]]
        fits = np.exp(-np.take_along_axis(costs, best, 2) / 2)
        weights = np.sqrt(fits) + 1e-9  # wider than the score, so that it draws the atlas in from farther away
        weights /= weights.sum(axis=1, keepdims=True)
        own, other = weights.mT @ atlas.points, weights.mT @ matched
        left, _, right = np.linalg.svd(((atlas.points - own) * weights).mT @ (matched - other))
        left[..., 2] *= np.linalg.det(left @ right)[:, None]  # never a mirror image
        axes_lps = left @ right
        origins_lps = other - own @ axes_lps
    return list(map(Pose, origins_lps[:, 0], axes_lps, fits.sum(axis=(1, 2)) * ATLAS_SAMPLE_MM))
