"""Solids as depth fields: millimetres inside the surface, negative outside."""

import numpy as np
from numpy.typing import ArrayLike

from neuroct.numerics.filters import apply_each, spline_matrix
from neuroct.numerics.vectors import unit
from neuroct.volume import Volume

FINE_MM = 0.25
FAR_OUTSIDE_MM = -3.0  # depth is exact only nearer to the surface than this
SITES_WITHIN_MM = 11.0  # of the origin


def empty_cube(size_mm: float, fine_mm: float = FINE_MM) -> Volume:
    """A cube around the origin that holds no solid yet."""
    size = round(size_mm / fine_mm) + 1
    depth_mm = np.full((size,) * 3, FAR_OUTSIDE_MM, np.float32)
    return Volume(depth_mm, np.full(3, fine_mm), np.full(3, -(size - 1) * fine_mm / 2))


def balls(grid: Volume, centres_lps: ArrayLike, radii_mm: ArrayLike) -> np.ndarray:
    """The depth in a union of balls. A close chain of them is a tube."""
    indices = grid.lps_to_index(np.reshape(centres_lps, (-1, 3)))
    radii = np.broadcast_to(np.ravel(radii_mm), len(indices)).astype(np.float32)
    reach = (radii[:, None] - FAR_OUTSIDE_MM) / grid.spacing_mm
    lows, highs = (np.clip(np.rint(ends), 0, grid.shape).astype(int) for ends in (indices - reach, indices + reach + 1))
    squared = [
        (((np.arange(size) - middles[:, None]) * step) ** 2).astype(np.float32)
        for size, middles, step in zip(grid.shape, indices.T, grid.spacing_mm, strict=True)
    ]
    depth_mm = np.full(grid.shape, FAR_OUTSIDE_MM, np.float32)
    for ball in np.flatnonzero((lows < highs).all(axis=1)):
        box = tuple(map(slice, lows[ball], highs[ball]))
        first, second, third = (along[ball, part] for along, part in zip(squared, box, strict=True))
        distances_mm = np.sqrt(first[:, None, None] + (second[:, None] + third))
        np.maximum(depth_mm[box], radii[ball] - distances_mm, out=depth_mm[box])
    return depth_mm


def smooth_union(first: np.ndarray, second: np.ndarray, fillet_mm: np.ndarray | float) -> np.ndarray:
    """The depth in two solids and in a fillet of about that width between them."""
    return np.maximum(first, second) + np.maximum(fillet_mm - np.abs(first - second), 0) ** 2 / (4 * fillet_mm)


def offsets_mm(grid: Volume, point_lps: np.ndarray, along_lps: np.ndarray | None = None) -> list[np.ndarray]:
    """Each voxel's offset from the point on each axis, ready to broadcast. With `along_lps`, its part along that."""
    scales = grid.spacing_mm * (1 if along_lps is None else grid.axes_lps @ along_lps)
    terms = zip(np.ogrid[tuple(map(slice, grid.shape))], grid.lps_to_index(point_lps), scales, strict=True)
    return [((index - middle) * scale).astype(np.float32) for index, middle, scale in terms]


def height_mm(grid: Volume, point_lps: np.ndarray, along_lps: np.ndarray) -> np.ndarray:
    """Each voxel's height above the plane through the point."""
    first, second, third = offsets_mm(grid, point_lps, along_lps)
    return first + second + third


def smooth_noise(grid: Volume, grain_mm: float, rng: np.random.Generator) -> np.ndarray:
    """A random field of about unit spread that changes over `grain_mm`."""
    places = [np.arange(size) * step / grain_mm for size, step in zip(grid.shape, grid.spacing_mm, strict=True)]
    matrices = [spline_matrix(int(along[-1]) + 2, along) for along in places]
    return apply_each(matrices, rng.standard_normal([matrix.shape[1] for matrix in matrices], np.float32))


def direction(rng: np.random.Generator) -> np.ndarray:
    return unit(rng.standard_normal(3))


def wall_sites(solid: Volume, part_mm: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Random points on a part of a solid's wall, well within the grid, each with its outward normal."""
    wall_lps = solid.index_to_lps(np.argwhere((np.abs(solid.voxels) < 0.2) & (part_mm > -0.3)))
    feet = rng.permutation(wall_lps[np.abs(wall_lps).max(axis=1) < SITES_WITHIN_MM])[:count]
    steps = 0.5 * np.eye(3)
    return np.array([(foot, unit(solid.sample(foot - steps) - solid.sample(foot + steps))) for foot in feet])


def share_inside(depth_mm: np.ndarray, grid: Volume) -> np.ndarray:
    """How much of each voxel the solid fills."""
    return np.clip(0.5 + depth_mm / np.float32(grid.spacing_mm[0]), 0, 1)


def fill(anatomy: Volume, depth_mm: np.ndarray, hu: np.ndarray | float) -> Volume:
    """The anatomy with a solid painted over it."""
    return anatomy.with_voxels(anatomy.voxels + share_inside(depth_mm, anatomy) * (np.float32(hu) - anatomy.voxels))
