"""Undoing the scanner's blur, which draws the half-maximum wall into anything small and round, and blends it with bone.

A small U-Net does it, on cells of 2 x 2 x 2 voxels along the arteries. `neuroct.phantoms.training` fits it.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuroct.aneurysm.lumen.backbone import Backbone, sphere_gaps_mm
from neuroct.numerics.morphology import dilate
from neuroct.numerics.sparse_cells import sparse_levels
from neuroct.numerics.unet import load_weights, packed, unet, unpacked
from neuroct.volume import Volume

WEIGHTS_FILE = Path(__file__).parents[1] / "bundled" / "deconvolution.npz"
LINEAR_RANGE = (-0.3, 1.3)  # air and dense bone lie far beyond, and are compressed
FAINTEST = 0.15
WALL_MM = 0.12
"""The log odds of lumen rise by 1 with each such step into it."""
REACH_MM = 3.5  # farther from any traced artery, what is bright is not lumen
SURE, HALF_MAXIMUM_SLOPE = 8.0, 12.0
ALL_STEPS = 6
DIMMEST_MARKED, MARKED_REACH_MM = 0.35, 4.5


@dataclass(frozen=True, eq=False)
class LogOdds:
    """That each voxel is lumen, and that it is bone."""

    lumen: np.ndarray
    bone: np.ndarray


def deconvolve(image: Volume, backbone: Backbone, steps: int = ALL_STEPS) -> LogOdds:
    """With fewer `steps` the lumen is drawn in towards its half maximum."""
    grid = cell_grid(image)
    gaps_mm = sphere_gaps_mm(backbone.centres_lps, backbone.radii_mm, grid, np.arange(grid.voxels.size))
    indices, cells = network_input(image, backbone.core_lps, gaps_mm.reshape(grid.shape) < REACH_MM)
    half_maximum = np.float32(HALF_MAXIMUM_SLOPE) * (image.voxels - 0.5)
    log_odds = np.stack([np.full((*grid.shape, 8), -SURE, np.float32), in_cells(half_maximum)])
    if len(indices):
        found = unet(cells, load_weights(WEIGHTS_FILE), sparse_levels(indices))
        log_odds[:, *indices.T] = found.reshape(-1, 2, 8).swapaxes(0, 1)
    lumen, bone = (unpacked(kind)[*map(slice, image.shape), 0] for kind in log_odds)
    if steps < ALL_STEPS:
        lumen = lumen + (1 - steps / ALL_STEPS) * np.minimum(half_maximum - lumen, 0)
    return LogOdds(lumen, bone)


def with_vessel_points(log_odds: LogOdds, image: Volume, points_lps: np.ndarray) -> LogOdds:
    """Where the user marks a vessel that the network left out, what is about as bright around it becomes lumen."""
    lumen = log_odds.lumen.copy()
    for point_lps in points_lps[image.contains(points_lps) & (image.with_voxels(lumen).sample(points_lps) < 0)]:
        if (level := image.sample(point_lps)) > DIMMEST_MARKED:
            part = image.crop(box := image.box_around(point_lps, MARKED_REACH_MM))
            away_mm = np.linalg.norm(part.index_to_lps(np.moveaxis(np.indices(part.shape), 0, -1)) - point_lps, axis=-1)
            alike = HALF_MAXIMUM_SLOPE * (0.5 - np.abs(part.voxels / level - 1))
            lumen[box] = np.maximum(lumen[box], np.minimum(alike, (MARKED_REACH_MM - away_mm) / WALL_MM - SURE))
    return LogOdds(lumen, log_odds.bone)


def network_input(image: Volume, core_lps: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells that are near and not plain soft tissue, and for each its voxels and whether a centerline enters it."""
    on_core = np.zeros(near.shape, bool)
    on_core[*((image.lps_to_index(core_lps[image.contains(core_lps)]) + 0.499) // 2).astype(int).clip(0).T] = True
    chosen = near & (in_cells(dilate(np.abs(image.voxels) > FAINTEST, 1)).any(axis=-1) | on_core)
    values = in_cells(image.voxels)[chosen]
    linear = np.clip(values, *LINEAR_RANGE)
    values = 3 * (linear + np.arcsinh(2 * (values - linear)) / 3) - 1
    return np.argwhere(chosen), np.column_stack([values, on_core[chosen], np.ones(len(values))]).astype(np.float32)


def in_cells(voxels: np.ndarray) -> np.ndarray:
    return packed(np.pad(voxels, [(0, size % 2) for size in voxels.shape], mode="edge"))


def cell_grid(image: Volume) -> Volume:
    shape = np.add(image.shape, 1) // 2
    return Volume(np.zeros(shape, bool), 2 * image.spacing_mm, image.index_to_lps(np.full(3, 0.5)), image.axes_lps)
