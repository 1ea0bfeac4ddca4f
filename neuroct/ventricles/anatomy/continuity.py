"""A lateral ventricle is one piece, though a horn that is thinner than a slice reaches alpha only here and there."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from neuroct.numerics.morphology import dilate
from neuroct.ventricles.anatomy.labelling import FAINT, Anatomy
from neuroct.ventricles.anatomy.network import GRID
from neuroct.ventricles.parts import Part
from neuroct.volume import Volume

SPECK_MM3 = 12.0
GAP_VOXELS = 4  # of the network's grid: how far a horn may run unseen from either end
LINK_RADIUS_MM = 0.5
POINTS_PER_VOXEL = 8


def joined_horns(labels: Volume, territory: np.ndarray, anatomy: Anatomy) -> Volume:
    """Drops specks, and joins every other island to its lateral ventricle by a thread along the minimal path."""
    inside = np.flatnonzero(labels.voxels)
    voxels, pieces = labels.voxels.copy(), ndimage.label(labels.voxels, np.ones((3, 3, 3)))[0].ravel()[inside]
    kept = (np.bincount(pieces) * labels.voxel_mm3 >= SPECK_MM3)[pieces]
    voxels.ravel()[inside[~kept]] = 0
    inside, pieces = inside[kept], pieces[kept]
    for side in (Part.LEFT_LATERAL, Part.RIGHT_LATERAL):
        own = territory.ravel()[inside] == side.value  # CSF or blood: a clot is no gap
        counts = np.bincount(pieces[own])
        members = [inside[own & (pieces == island)] for island in np.argsort(-counts)[: np.count_nonzero(counts)]]
        if len(members) > 1:
            body_lps, *islands_lps = (
                labels.index_to_lps(np.transpose(np.unravel_index(one[:: len(one) // 500 + 1], labels.shape)))
                for one in members
            )
            for path_lps in _minimal_paths(anatomy, side, body_lps, islands_lps):
                _draw(labels.with_voxels(voxels), path_lps, side)
    return labels.with_voxels(voxels)


def _minimal_paths(
    anatomy: Anatomy, side: Part, body_lps: np.ndarray, islands_lps: list[np.ndarray]
) -> list[np.ndarray]:
    """Dijkstra on the voxel graph. A step is cheap where the network expects this ventricle."""
    in_side = np.argmax([score.voxels for score in anatomy.part_scores], axis=0) + 1 == side
    filled = (anatomy.csf + anatomy.blood) * in_side.repeat(2, 0).repeat(2, 1).repeat(2, 2)
    body, *islands = (GRID.lps_to_index(anatomy.affine.to_atlas(one)) for one in (body_lps, *islands_lps))
    box = GRID.box_around(GRID.index_to_lps(np.concatenate([body, *islands])), 2 * GAP_VOXELS)
    passable = np.zeros(np.add(GRID.shape, 1), bool)
    passable[box] = dilate(filled[box] > FAINT, GAP_VOXELS)
    nodes = np.argwhere(passable)
    numbers = np.full(passable.shape, len(nodes), np.int32)  # one more node stands for all that is not passable
    numbers[passable] = np.arange(len(nodes))
    starts = np.tile(np.arange(len(nodes)), 3)
    ends = np.concatenate([numbers[*(nodes + step).T] for step in np.eye(3, dtype=int)])
    starts, ends = starts[ends < len(nodes)], ends[ends < len(nodes)]
    slowness = 1 / (filled[*nodes.T] + FAINT / 5)
    graph = sparse.csr_array((slowness[starts] + slowness[ends], (starts, ends)), shape=(len(nodes) + 1,) * 2)

    def nodes_at(indices: np.ndarray) -> np.ndarray:
        return numbers[*np.clip(np.rint(indices), 0, np.subtract(GRID.shape, 1)).astype(int).T]

    sources = nodes_at(body)
    costs, previous, _ = csgraph.dijkstra(graph, False, sources[sources < len(nodes)], True, min_only=True)
    paths = []
    for island in islands:
        first = costs[nodes_at(island)].argmin()
        path = [nodes_at(island)[first]]
        while previous[path[-1]] >= 0:
            path.append(previous[path[-1]])
        if np.isfinite(costs[path[0]]):
            places = np.r_[
                island[[first]],
                ndimage.uniform_filter1d(nodes[path], 3, 0, float, "nearest"),
                body[sources == path[-1]][:1],
            ]
            paths.append(anatomy.affine.to_patient(GRID.index_to_lps(places)))
    return paths


def _draw(labels: Volume, path_lps: np.ndarray, side: Part) -> None:
    along = np.linspace(0, len(path_lps) - 1, POINTS_PER_VOXEL * len(path_lps))
    indices = np.transpose(
        [np.interp(along, np.arange(len(path_lps)), axis) for axis in labels.lps_to_index(path_lps).T]
    )
    widths = np.maximum(np.rint(2 * LINK_RADIUS_MM / labels.spacing_mm), 1).astype(int)
    thread = np.rint(indices[:, None] + np.argwhere(np.ones(widths)) - (widths - 1) / 2).astype(int).reshape(-1, 3)
    thread = thread[((thread >= 0) & (thread < labels.shape)).all(axis=1)]
    labels.voxels[*thread[labels.voxels[*thread.T] == 0].T] = side
