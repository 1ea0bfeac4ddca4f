"""Puts a tilted, unevenly spaced or transformed scan on an orthogonal, even grid."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from neuroct.errors import InputError
from neuroct.numerics.threads import map_in_threads
from neuroct.slice_stack import POSITION_TOLERANCE_MM, SliceStack, cast_like
from neuroct.volume import Volume

PointMap = Callable[[np.ndarray], np.ndarray]
"""Maps an (n, 3) array of points to another."""

WARP_LATTICE_MM = 2.0  # a warp is evaluated this far apart, and is taken as linear in between
PROBES_PER_SIDE = 5


def even_volume(voxels: np.ndarray, index_to_lps: PointMap, lps_to_index: PointMap, *, labels: bool = False) -> Volume:
    """The voxels as a `Volume`, wherever `index_to_lps` and its inverse put them. Indices are in the array's order.

    Voxels that already form an orthogonal, even grid are not copied. Parallel slices keep their planes, as
    `SliceStack.to_volume` describes. Anything else is interpolated linearly. `labels` are never blended.
    """
    for axis in range(3):
        order = np.roll(range(3), -axis)
        stack = _as_stack(voxels.shape, order, index_to_lps)
        if stack is not None:
            return stack.to_volume(voxels.transpose(order), labels=labels)
    return resample_on(voxels, _grid_around(voxels.shape, index_to_lps), lps_to_index, labels)


def _probe_indices(shape: tuple[int, ...], counts: np.ndarray) -> np.ndarray:
    ticks = [np.linspace(0, max(size - 1, 1), count) for size, count in zip(shape, counts, strict=True)]
    return np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)


def _as_stack(shape: tuple[int, ...], order: np.ndarray, index_to_lps: PointMap) -> SliceStack | None:
    """The slices across axis `order[0]`, if they are shifted copies of one rectangle."""
    counts = np.where(np.arange(3) == order[0], np.maximum(shape, 2), PROBES_PER_SIDE)
    indices = _probe_indices(shape, counts).transpose(*order, 3)
    points = index_to_lps(indices.reshape(-1, 3)).reshape(indices.shape)
    in_slice, origins = indices[0][..., order[1:]], points[:, 0, 0]
    sides = np.array([points[0, -1, 0], points[0, 0, -1]]) - origins[0]
    steps = sides / in_slice[-1, -1, :, None]
    bend_mm = np.abs(points - origins[:, None, None] - in_slice @ steps).max()
    skew_mm = abs(sides[0] @ sides[1]) / np.linalg.norm(sides, axis=1).max()
    gaps = np.diff(origins @ np.cross(*steps))
    if not (np.all(gaps > 0) or np.all(gaps < 0)):
        raise InputError("The scan's slices lie on top of each other. Check its spacing and its transform.")
    if max(bend_mm, skew_mm) > POSITION_TOLERANCE_MM:
        return None
    return SliceStack(origins, steps)


def _grid_around(shape: tuple[int, ...], index_to_lps: PointMap) -> Volume:
    """An empty grid that holds the warped scan, along the axes and with the spacing of the closest linear map."""
    indices = _probe_indices(shape, np.full(3, PROBES_PER_SIDE)).reshape(-1, 3)
    points = index_to_lps(indices)
    steps = np.linalg.lstsq(indices - indices.mean(axis=0), points - points.mean(axis=0))[0]
    axes, lengths = np.linalg.qr(steps[::-1].T)  # columns first, so that the slices keep their orientation
    axes_lps, spacing_mm = (axes * np.sign(np.diag(lengths))).T[::-1], np.abs(np.diag(lengths))[::-1]
    centre = np.subtract(shape, 1)[None] // 2
    anchored = Volume(np.empty((0, 0, 0)), spacing_mm, index_to_lps(centre.astype(float))[0], axes_lps)
    reach = np.rint(anchored.lps_to_index(points)).astype(int)
    empty = np.broadcast_to(np.uint8(0), np.ptp(reach, axis=0) + 1)
    return Volume(empty, spacing_mm, anchored.index_to_lps(reach.min(axis=0)), axes_lps)


def resample_on(voxels: np.ndarray, grid: Volume, lps_to_index: PointMap, labels: bool) -> Volume:
    """The voxels interpolated linearly on that grid. `labels` are never blended."""
    counts = np.minimum(np.ceil(grid.spacing_mm * grid.shape / WARP_LATTICE_MM).astype(int) + 1, grid.shape)
    lattice = _probe_indices(grid.shape, counts)
    sources = lps_to_index(grid.index_to_lps(lattice.reshape(-1, 3))).reshape(lattice.shape)
    across, down, along = (_linear_weights(size, count) for size, count in zip(grid.shape, counts, strict=True))
    result, outside = np.empty(grid.shape, voxels.dtype), 0 if labels else _median_corner(voxels)

    def fill(plane: int) -> None:
        near = np.flatnonzero(across[plane])
        indices = down @ np.tensordot(across[plane, near], sources[near], 1).transpose(2, 0, 1) @ along.T
        values = ndimage.map_coordinates(voxels, indices, float, order=0 if labels else 1, mode="nearest")
        values[((indices < -0.5) | (indices > np.reshape(voxels.shape, (3, 1, 1)) - 0.5)).any(axis=0)] = outside
        result[plane] = cast_like(values, voxels)

    map_in_threads(fill, range(len(result)))
    return grid.with_voxels(result)


def _median_corner(voxels: np.ndarray) -> float:
    """What Slicer's Harden puts beyond a warped scan."""
    return np.sort(voxels[np.ix_(*[(0, -1)] * 3)], axis=None)[3]


def _linear_weights(size: int, count: int) -> np.ndarray:
    """The matrix that interpolates `size` values from `count` that span the same range."""
    return np.maximum(1 - np.abs(np.linspace(0, count - 1, size)[:, None] - np.arange(count)), 0)
