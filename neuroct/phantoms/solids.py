"""Solids as depth fields: millimetres inside the surface, negative outside."""

import numpy as np
from numpy.typing import ArrayLike

from neuroct.volume import Volume

FINE_MM = 0.25
FAR_OUTSIDE_MM = -3.0  # depth is exact only nearer to the surface than this


def empty_cube(size_mm: float, fine_mm: float = FINE_MM) -> Volume:
    """A cube around the origin that holds no solid yet."""
    size = round(size_mm / fine_mm) + 1
    depth_mm = np.full((size,) * 3, FAR_OUTSIDE_MM, np.float32)
    return Volume(depth_mm, np.full(3, fine_mm), np.full(3, -(size - 1) * fine_mm / 2))


def balls(grid: Volume, centres_lps: ArrayLike, radii_mm: ArrayLike) -> np.ndarray:
    """The depth in a union of balls. A close chain of them is a tube."""
    centres = np.reshape(centres_lps, (-1, 3))
    depth_mm = np.full(grid.shape, FAR_OUTSIDE_MM, np.float32)
    for centre, radius_mm in zip(centres, np.broadcast_to(radii_mm, len(centres)), strict=True):
        box = grid.box_around(centre, radius_mm - FAR_OUTSIDE_MM)
        offsets = zip(np.ogrid[box], grid.lps_to_index(centre), grid.spacing_mm, strict=True)
        squared = sum((((index - middle) * step) ** 2).astype(np.float32) for index, middle, step in offsets)
        np.maximum(depth_mm[box], np.float32(radius_mm) - np.sqrt(squared), out=depth_mm[box])
    return depth_mm


def share_inside(depth_mm: np.ndarray, grid: Volume) -> np.ndarray:
    """How much of each voxel the solid fills."""
    return np.clip(0.5 + depth_mm / np.float32(grid.spacing_mm[0]), 0, 1)


def fill(anatomy: Volume, depth_mm: np.ndarray, hu: np.ndarray | float) -> Volume:
    """The anatomy with a solid painted over it."""
    return anatomy.with_voxels(anatomy.voxels + share_inside(depth_mm, anatomy) * (np.float32(hu) - anatomy.voxels))
