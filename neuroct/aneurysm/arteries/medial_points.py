"""Points that may lie in the middle of an artery, with what two small networks make of their cross-sections."""

from dataclasses import dataclass, fields

import numpy as np

from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.cross_sections import AXES, REACH, STEP_MM, describe, freedom, medial_voxels
from neuroct.aneurysm.arteries.level import CELL_VOXELS, LumenLevel, arterial_level
from neuroct.aneurysm.mlp import MLP
from neuroct.errors import InputError
from neuroct.numerics.differences import flat_steps
from neuroct.numerics.threads import map_in_threads
from neuroct.progress import Progress, silent
from neuroct.volume import Box

SLAB_VOXELS, POINTS_AT_ONCE, WORTH_THREADS_PARTS = 3_000_000, 1024, 12
FAINTEST_OF_DIMMEST_LUMEN, FAINTEST_OF_LUMEN = 0.5, 0.16  # blur leaves a 1 mm artery a fifth of its level
LEAST_LOG_ODDS = -4.0
THICK_MM, LEVEL_ROUNDS = 1.5, 2
CROWDED = 16  # points in a cell
DENSE_HU = 550.0  # above soft tissue: more often bone than lumen
NEAR_CLICK_MM, UNCLICKED_DOUBT = 8.0, 2.0


@dataclass(frozen=True, eq=False)
class MedialPoints:
    """One row per point: the direction of its tube, its distance to the wall, and the log odds that it is lumen."""

    points_lps: np.ndarray
    axes_lps: np.ndarray
    radii_mm: np.ndarray
    log_odds: np.ndarray

    def __len__(self) -> int:
        return len(self.radii_mm)

    def __getitem__(self, rows: np.ndarray | list[int]) -> "MedialPoints":
        return MedialPoints(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "MedialPoints") -> "MedialPoints":
        return MedialPoints(
            *(np.concatenate([getattr(self, one.name), getattr(other, one.name)]) for one in fields(self))
        )

    def gaps_mm(self, point_lps: np.ndarray) -> np.ndarray:
        """How far the point lies outside each inscribed sphere."""
        return np.linalg.norm(self.points_lps - point_lps, axis=1) - self.radii_mm


def find_medial_points(
    angiogram: Angiogram,
    box: Box,
    lumen_hu: float | None = None,
    click_lps: np.ndarray | None = None,
    progress: Progress = silent,
) -> tuple[MedialPoints, LumenLevel]:
    """The points in a box of the coarse grid that may be lumen, and the lumen's level along them.

    Each point is first asked whether it would be an artery if the lumen had its own level. The answers give the
    arteries' level, near the click if there is one. Veins and marrow then lose by being dimmer or brighter.
    """
    points_lps, axes_lps, heights, features = _cross_sections(angiogram, box, progress)
    radii_mm, log_brightness = MLP.bundled("calibre")(features[:-1].T).T
    own_levels, grid = heights / np.exp(log_brightness), angiogram.coarse.whole.crop(box)

    # Blur hides the level of a thin artery, a wide sac or sinus has many points, and what bone surrounds may be marrow.
    telling = (
        np.minimum((radii_mm.clip(0) / THICK_MM) ** 4, THICK_MM / radii_mm.clip(THICK_MM)) * freedom(features) ** 3
    )

    cells = np.ravel_multi_index(
        tuple((grid.lps_to_index(points_lps) // CELL_VOXELS).astype(int).T), grid.shape, "clip"
    )
    _, cells, crowding = np.unique(cells, return_inverse=True, return_counts=True)
    telling *= np.minimum(CROWDED / crowding[cells], 1)

    def log_odds_at(levels: np.ndarray) -> np.ndarray:
        features[-1] = np.log(heights / levels)
        return np.where(heights > FAINTEST_OF_LUMEN * levels, MLP.bundled("artery")(features.T)[:, 0], -np.inf)

    if lumen_hu is None:
        # Without a click, nothing says that there is an artery at all, and only the surest points count.
        weights = telling * _sureness(log_odds_at(own_levels) - UNCLICKED_DOUBT * (click_lps is None))
        dense = DENSE_HU if angiogram.background.is_hounsfield else np.inf
        if click_lps is not None:
            squared_mm2 = ((points_lps - click_lps) ** 2).sum(axis=1)
            weights *= np.exp(-0.5 * squared_mm2 / NEAR_CLICK_MM**2) * np.minimum(dense / own_levels, 1) ** 6
        usual = arterial_level(own_levels, weights, angiogram.lumen_heights[0], dense, click_lps is not None)
        level = LumenLevel.even(grid, usual)
    elif lumen_hu > angiogram.background.level:
        level = LumenLevel.even(grid, lumen_hu - angiogram.background.level)
    else:
        tissue_hu = angiogram.background.level
        raise InputError(f"The lumen must be brighter than the {tissue_hu:.0f} HU around it. Raise lumen_hu.")
    log_odds = log_odds_at(level.at(points_lps))
    for _ in range(LEVEL_ROUNDS if lumen_hu is None else 0):
        level = level.following(points_lps, own_levels, telling * _sureness(log_odds))
        log_odds = log_odds_at(level.at(points_lps))
    return MedialPoints(points_lps, axes_lps, radii_mm.clip(0.2).astype(float), log_odds)[
        log_odds > LEAST_LOG_ODDS
    ], level


def _sureness(log_odds: np.ndarray) -> np.ndarray:
    return np.clip(log_odds / 3, 0, 1)


def _cross_sections(angiogram: Angiogram, box: Box, progress: Progress) -> tuple[np.ndarray, ...]:
    """Positions, directions, heights, and columns of features with a spare row. A slab at a time bounds the memory."""
    slices, *plane = box
    step = max(SLAB_VOXELS // int(np.prod([part.stop - part.start for part in plane]) + 1), 2 * REACH)
    slabs = []
    for start in range(slices.start, max(slices.stop, slices.start + 1), step):
        progress("Looking for arteries", (start - slices.start) / max(slices.stop - slices.start, 1))
        slabs.append(_in_slab(angiogram, (slice(start, min(start + step, slices.stop)), *plane)))
    points_lps, axes_lps, heights, features = zip(*slabs, strict=True)
    return *map(np.concatenate, (points_lps, axes_lps, heights)), np.hstack(features)


def _in_slab(angiogram: Angiogram, box: Box) -> tuple[np.ndarray, ...]:
    region = angiogram.coarse.padded_region(box, REACH)
    heights, (dimmest, brightest) = region.voxels, angiogram.lumen_heights
    voxels = medial_voxels(heights, FAINTEST_OF_DIMMEST_LUMEN * dimmest, brightest)
    parts = np.array_split(voxels, len(voxels) // POINTS_AT_ONCE + 1)
    spread = map_in_threads if len(parts) > WORTH_THREADS_PARTS else map
    features, axes = map(np.hstack, zip(*spread(lambda part: describe(heights, part), parts), strict=True))
    indices = np.transpose(np.unravel_index(voxels, heights.shape)) + _to_ridge(heights, voxels, AXES[axes])
    own = heights.take(voxels)
    return region.index_to_lps(indices), AXES[axes] @ region.axes_lps, own, np.vstack([features, own])


def _to_ridge(heights: np.ndarray, voxels: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The move across a thin artery to the top of its parabola, in voxels. On a plateau it is next to nothing."""
    own, steps = heights.take(voxels)[:, None], flat_steps(heights)
    ahead, behind = heights.take(voxels[:, None] + steps), heights.take(voxels[:, None] - steps)
    moves = np.clip((ahead - behind) / (2 * np.maximum(2 * own - ahead - behind, STEP_MM / 2 * own)), -0.5, 0.5)
    return moves - axes * np.sum(moves * axes, axis=1, keepdims=True)
