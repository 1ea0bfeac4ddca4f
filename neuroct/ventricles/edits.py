"""Brings labels that a user drew or edited onto the scan's grid."""

import numpy as np
from scipy import ndimage

from neuroct.errors import InputError
from neuroct.grids import box_of
from neuroct.volume import Volume


def corners_lps(labels: Volume) -> np.ndarray:
    """The corners of the box around what is labelled."""
    if not labels.voxels.any():
        raise InputError("The segmentation is empty: there is nothing to measure.")
    ends = [(part.start, part.stop - 1) for part in box_of(labels.voxels != 0)]
    return labels.index_to_lps(np.stack(np.meshgrid(*ends), axis=-1).reshape(-1, 3))


def labels_on(grid: Volume, labels: Volume) -> np.ndarray:
    """The nearest label for each voxel of the grid, and 0 beyond the labels' own."""
    offset = labels.lps_to_index(grid.origin_lps)
    matrix = (labels.lps_to_index(grid.index_to_lps(np.eye(3))) - offset).T
    return ndimage.affine_transform(labels.voxels, matrix, offset, grid.shape, order=0, mode="grid-constant")
