"""Which parts of a wall look like a sac, by a small U-Net on the cells that the wall passes through.

It needs no click, and no inside, so the wall may be open. `neuroct.phantoms.training` fits it.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from neuroct.mesh import Mesh
from neuroct.numerics.sparse_cells import distinct_cells, sparse_levels
from neuroct.numerics.threads import map_in_threads
from neuroct.numerics.triangles import area_vectors
from neuroct.numerics.unet import load_weights, unet
from neuroct.numerics.vectors import dots, lengths

WEIGHTS_FILE = Path(__file__).parents[1] / "bundled" / "sac.npz"
CELL_MM = 0.9
TURNS = Rotation.from_rotvec([(0, 0, 0), (2, 1, 0), (0, -1, 2), (-1, 2, 1)]).as_matrix()


@dataclass(frozen=True, eq=False)
class WallCells:
    """`features` has a row for each of `indices`. Each small piece of wall lies in one of those `rows`."""

    indices: np.ndarray
    features: np.ndarray
    rows: np.ndarray
    terms: np.ndarray
    """For each piece, 1 and its offset in the cell. The network gives a cell's log odds as factors of these."""


def wall_cells(points: np.ndarray, vectors: np.ndarray) -> WallCells:
    """From small pieces of wall and their area vectors, in units of one cell: the moments of place and normal."""
    indices, rows = distinct_cells(np.floor(points).astype(int))
    areas, terms = lengths(vectors), np.c_[np.ones(len(points)), 3 * (points % 1 - 0.5)]
    totals = np.transpose([np.bincount(rows, one * term) for one in (areas, *2 * vectors.T) for term in terms.T])
    features = np.c_[totals[:, 0], totals[:, 1:] / (totals[:, :1] + 0.1)]
    return WallCells(indices, features.astype(np.float32), rows, terms.astype(np.float32))


@dataclass(frozen=True, eq=False)
class Frame:
    """Where the cells lie. A lumen's own middle and principal axes make that the same for any pose and any click."""

    origin_lps: np.ndarray
    axes_lps: np.ndarray

    @staticmethod
    def of(lumen: Mesh) -> "Frame":
        offsets = lumen.points_lps - (origin_lps := lumen.points_lps.mean(axis=0))
        axes = np.linalg.eigh(np.einsum("ij,ik", offsets, offsets))[1]
        along = offsets @ axes
        return Frame(origin_lps, axes * np.copysign(1, (along * along * along).sum(axis=0)))


def sac_log_odds(wall: Mesh, frame: Frame, cell_mm: float = CELL_MM) -> np.ndarray:
    """At each vertex of a wall whose triangles are no larger than a cell."""
    first, second, third = wall.points_lps.take(wall.triangles.T, axis=0)
    points, vectors = ((first + second + third) / 3 - frame.origin_lps) / cell_mm, area_vectors(wall) / cell_mm**2
    cells = wall_cells(points @ frame.axes_lps, vectors @ frame.axes_lps)
    factors = unet(cells.features, load_weights(WEIGHTS_FILE), sparse_levels(cells.indices))
    log_odds, corners = dots(factors.take(cells.rows, axis=0), cells.terms), wall.triangles.ravel()
    totals, counts = (np.bincount(corners, weights, len(wall.points_lps)) for weights in (log_odds.repeat(3), None))
    return totals / np.maximum(counts, 1)


def steady_log_odds(wall: Mesh, frame: Frame, cell_mm: float = CELL_MM) -> np.ndarray:
    """The mean of several views, since the network's answer wavers with how its cells lie."""
    frames = [replace(frame, axes_lps=frame.axes_lps @ turn) for turn in TURNS]
    return np.mean(map_in_threads(lambda view: sac_log_odds(wall, view, cell_mm), frames), axis=0)
