"""A U-Net's levels on a few cells of a large grid, such as those along the arteries.

These are the submanifold convolutions of Graham, Engelcke and van der Maaten (CVPR 2018): a missing cell reads as 0.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuroct.numerics.threads import unthreaded_rows

AROUND = np.argwhere(np.ones((3, 3, 3))) - 1
ROWS_AT_ONCE = 256  # keeps the gathered neighbours in the processor's cache


@dataclass(frozen=True, eq=False)
class SparseLevel:
    """Values have one row for each cell. In the tables, the row after the last stands for a missing cell.

    `parts` has the eight rows of each cell of twice the size, and `slots` says where in that table each row stands.
    """

    neighbours: np.ndarray
    parts: np.ndarray
    slots: np.ndarray

    def convolved(self, values: Any, matrix: Any) -> Any:
        padded, result = _with_zeros(values), np.empty((len(values), matrix.shape[1]), np.float32)
        for start in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            result[rows] = unthreaded_rows(padded.take(self.neighbours[rows], axis=0).reshape(-1, len(matrix)), matrix)
        return result

    def packed(self, values: Any) -> Any:
        return _with_zeros(values).take(self.parts, axis=0).reshape(len(self.parts), -1)

    def unpacked(self, cells: Any) -> Any:
        return cells.reshape(8 * len(cells), -1)[self.slots]


def sparse_levels(indices: np.ndarray) -> list[SparseLevel]:
    """For distinct cells, given as rows of three whole numbers."""
    levels = []
    for _ in range(3):
        larger, parents = distinct_cells(indices // 2)
        slots, parts = 8 * parents + indices % 2 @ (4, 2, 1), np.full((len(larger), 8), len(indices))
        parts.ravel()[slots] = np.arange(len(indices))
        levels.append(SparseLevel(_neighbours(indices), parts, slots))
        indices = larger
    return levels


def distinct_cells(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell once, and the row of each of the given ones among those."""
    _, firsts, rows = np.unique(_flat(indices)[0], return_index=True, return_inverse=True)
    return indices[firsts], rows


def _neighbours(indices: np.ndarray) -> np.ndarray:
    places, strides = _flat(indices)
    rows = np.full(places.max() + strides.sum() + 1, len(indices), np.int32)
    rows[places] = np.arange(len(indices))
    return rows.take(places[:, None] + AROUND @ strides)


def _flat(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices into a box that holds the cells and their neighbours, and that box's strides."""
    low, high = np.array([(along.min() - 1, along.max() + 2) for along in indices.T]).T
    _, height, width = high - low
    strides = np.array([height * width, width, 1])
    return (indices - low) @ strides, strides


def _with_zeros(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.zeros_like(values[:1])])
