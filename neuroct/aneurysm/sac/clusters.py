"""Merging a mesh's vertices into evenly spaced groups."""

import numpy as np

from neuroct.aneurysm.sac.triangles import lengths, sums_by

LENGTH_STEPS = 4093  # lengths closer than one such step count as equal, so that rounding errors change nothing
GOLDEN_RATIO = (1 + 5**0.5) / 2


def clusters(points_lps: np.ndarray, edges: np.ndarray, closest_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's group and the groups' centres, none of which is nearer to a neighbour than asked.

    The shortest edges collapse first. Unlike a grid of cells, that gives the same groups however the mesh is turned
    or cropped, and never joins walls that pass close by each other.
    """
    group, centres = np.arange(len(points_lps)), points_lps
    start, end = edges.T
    while True:
        spans = lengths(centres.take(start, axis=0) - centres.take(end, axis=0)) / closest_mm
        short = spans < 1
        if not short.any():
            return group, centres
        merged = _merged(start[short], end[short], spans[short], len(centres))
        group, start, end = merged[group], merged[start], merged[end]
        start, end = start[start != end], end[start != end]
        sizes = np.bincount(group)
        centres = sums_by(group, points_lps, len(sizes)) / sizes[:, None]


def _merged(start: np.ndarray, end: np.ndarray, spans: np.ndarray, count: int) -> np.ndarray:
    """New labels, after nodes that are each other's nearest have paired up and taken in those nearest to them."""
    ranks = np.rint(spans * LENGTH_STEPS) + np.arange(len(spans)) * GOLDEN_RATIO % 1  # ties are broken evenly
    ranks, own, other = np.tile(ranks, 2), np.concatenate([start, end]), np.concatenate([end, start])
    best = np.full(count, np.inf)
    np.minimum.at(best, own, ranks)
    nodes, nearest, chosen = np.arange(count), np.arange(count), ranks == best[own]
    nearest[own[chosen]] = other[chosen]
    paired = nearest[nearest] == nodes
    leaders = np.where(paired[nearest], np.minimum(nodes, nearest)[nearest], nodes)
    return (np.cumsum(leaders == nodes) - 1)[leaders]
