"""The voxels that hold fluid, as nodes joined to their six neighbours."""

from dataclasses import dataclass

import numpy as np

from neuroct.grids import grow, shrink
from neuroct.separable import blur
from neuroct.volume import Volume

OPENNESS_SIGMA_MM = 3.0
WALL = 0.8  # emptier voxels beside a wide space are its wall
FULL, WIDER_THAN_SULCUS_MM = 0.55, (3.0, 4.5)


@dataclass(frozen=True, eq=False)
class Net:
    """`voxels` indexes the nodes in `grid`. Each row of `edges` is two nodes that share a face of `areas_mm2`."""

    grid: Volume
    voxels: tuple[np.ndarray, ...]
    points_lps: np.ndarray
    fullness: np.ndarray
    edges: np.ndarray
    areas_mm2: np.ndarray

    def painted(self, values: np.ndarray) -> np.ndarray:
        """A label for each node, put back on the grid."""
        labels = np.zeros(self.grid.shape, np.uint8)
        labels[self.voxels] = values
        return labels


def net_of(fullness: Volume) -> Net:
    voxels = np.unravel_index(np.flatnonzero(fullness.voxels > 0), fullness.shape)
    indices, nodes = np.transpose(voxels), np.arange(len(voxels[0]))
    numbers = np.full(np.add(fullness.shape, 1), -1, np.int32)
    numbers[voxels] = nodes
    edges, areas_mm2 = [], []
    for step, length_mm in zip(np.eye(3, dtype=int), fullness.spacing_mm, strict=True):
        neighbours = numbers[tuple((indices + step).T)]
        edges.append(np.c_[nodes, neighbours][neighbours >= 0])
        areas_mm2.append(np.full(len(edges[-1]), fullness.voxel_mm3 / length_mm))
    points_lps = fullness.index_to_lps(indices)
    return Net(fullness, voxels, points_lps, fullness.voxels[voxels], np.concatenate(edges), np.concatenate(areas_mm2))


def openness_of(fullness: Volume) -> np.ndarray:
    """The share of fluid around each voxel: low in a sulcus or a narrows, and 1 amid a large space."""
    return blur(fullness.voxels, fullness.spacing_mm, OPENNESS_SIGMA_MM)


def wideness(fullness: Volume) -> np.ndarray:
    """From 0 in fluid that could be a sulcus to 1 in fluid that could not, by the balls that fit in it."""
    fluid = fullness.voxels > FULL
    wide = np.zeros(fullness.shape, np.float32)
    for radius_mm in WIDER_THAN_SULCUS_MM:
        steps = np.rint(radius_mm / fullness.spacing_mm - 0.2).astype(int)
        wide += grow(shrink(fluid, steps), steps + np.array([0, 1, 1]), within=fluid)
    return grow(wide, (1, 2, 2), within=fullness.voxels < WALL) / len(WIDER_THAN_SULCUS_MM)
