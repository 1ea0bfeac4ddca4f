"""The grid of cubic voxels on which vessels are segmented, one region at a time."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm.lumen.normalisation import Background
from neuroct.numerics.filters import apply_along, gaussian_matrix, spline_matrix
from neuroct.numerics.slabs import slabs
from neuroct.numerics.threads import map_in_threads
from neuroct.volume import Box, Volume

SPACING_RANGE_MM = (0.35, 0.55)  # finer adds time and no accuracy; coarser cannot carry the features
SPLINE_REACH = 4  # scan voxels
CELL = 8  # voxels


class IsotropicGrid:
    """Covers the whole scan without storing anything, so that all regions line up voxel for voxel."""

    def __init__(self, scan: Volume, background: Background, step_mm: float | None = None) -> None:
        self.scan, self.background = scan, background
        self.step_mm = step_mm or float(np.clip(np.median(scan.spacing_mm), *SPACING_RANGE_MM))
        extent_mm = np.subtract(self.scan.shape, 1) * self.scan.spacing_mm
        # Rounded twice, or a file's last digits would decide the size of a grid that ends on half a voxel.
        shape = np.rint((extent_mm / self.step_mm).round(3)).astype(int) + 1
        nothing = np.broadcast_to(np.float32(0), tuple(shape))
        self._offset_mm = (extent_mm - (shape - 1) * self.step_mm) / 2  # centred, so that a flip maps it onto itself
        origin_lps = self.scan.origin_lps + self._offset_mm @ self.scan.axes_lps
        self.whole = Volume(nothing, np.full(3, self.step_mm), origin_lps, self.scan.axes_lps)

    def box_around(self, points_lps: ArrayLike, margin_mm: float) -> Box:
        return self.whole.box_around(points_lps, margin_mm)

    def aligned_box(self, points_lps: ArrayLike, margin_mm: float) -> Box:
        """It starts at one of the network's largest cells, so that the network sees the same cells in any region."""
        return tuple(slice(part.start // CELL * CELL, part.stop) for part in self.box_around(points_lps, margin_mm))

    def region(self, box: Box) -> Volume:
        """The scan's heights above soft tissue in a box of the grid. What a mask has removed is soft tissue."""
        source, matrices = [], []
        for part, size, spacing_mm, offset_mm in zip(
            box, self.scan.shape, self.scan.spacing_mm, self._offset_mm, strict=True
        ):
            positions = (offset_mm + np.arange(part.start, part.stop) * self.step_mm) / spacing_mm
            start, stop = max(int(positions[0]) - SPLINE_REACH, 0), min(int(positions[-1]) + SPLINE_REACH + 1, size)
            matrix = spline_matrix(stop - start, positions - start)
            if spacing_mm < 0.9 * self.step_mm:  # average the voxels that would be skipped
                matrix = matrix @ gaussian_matrix(stop - start, spacing_mm, 0.4 * self.step_mm)
            source.append(slice(start, stop))
            matrices.append(matrix)
        values, (of_slices, of_rows, of_columns) = self.scan.voxels[tuple(source)], matrices

        def in_plane(slab: slice) -> np.ndarray:
            heights = np.subtract(values[slab], self.background.level, dtype=np.float32, order="C")
            if self.background.mask_value is not None:
                heights[values[slab] == self.background.mask_value] = 0
            return apply_along(of_columns, apply_along(of_rows, heights, 1), 2)

        planes = np.concatenate(map_in_threads(in_plane, slabs(values.shape)))
        return self.whole.crop(box).with_voxels(apply_along(of_slices, planes, 0))

    def padded_region(self, box: Box, margin: int) -> Volume:
        """With so many more voxels on every side. Beyond the scan, they repeat its edge."""
        wanted = np.array([(part.start - margin, part.stop + margin) for part in box])
        within = np.clip(wanted, 0, np.array(self.whole.shape)[:, None])
        voxels = np.pad(self.region(tuple(slice(*ends) for ends in within)).voxels, abs(wanted - within), mode="edge")
        return Volume(voxels, self.whole.spacing_mm, self.whole.index_to_lps(wanted[:, 0]), self.whole.axes_lps)


def box_within(grid: Volume, part: Volume) -> Box:
    """Where a crop lies in a larger one of the same isotropic grid."""
    starts = np.rint(grid.lps_to_index(part.origin_lps)).astype(int)
    return tuple(slice(start, start + size) for start, size in zip(starts, part.shape, strict=True))


def merged(parts: Sequence[Volume], elsewhere: float, choose: Callable = np.maximum) -> Volume:
    """Crops of one grid on the part of it that just holds them all. Where they overlap, the chosen value stays."""
    first = parts[0]
    boxes = np.array([[(axis.start, axis.stop) for axis in box_within(first, part)] for part in parts])
    low, high = boxes[:, :, 0].min(axis=0), boxes[:, :, 1].max(axis=0)
    voxels = np.full(tuple(high - low), elsewhere, first.voxels.dtype)
    whole = Volume(voxels, first.spacing_mm, first.index_to_lps(low), first.axes_lps)
    for part in parts:
        target = voxels[box_within(whole, part)]
        choose(target, part.voxels, out=target)
    return whole
