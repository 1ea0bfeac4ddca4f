"""The medial axis thinned to lines: minimal paths that keep to the largest spheres."""

from dataclasses import replace
from itertools import chain

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from neuroct.aneurysm.arteries.tracing import path_from
from neuroct.aneurysm.tree.branches import Network, link_matrix, minimal_paths
from neuroct.aneurysm.tree.fused_bends import CAROTID_RADIUS_MM
from neuroct.aneurysm.tree.medial_axis import MedialAxis
from neuroct.aneurysm.tree.sections import SMOOTHING_MM
from neuroct.numerics.vectors import lengths

NARROWING_POWER = 3.0
COVER_RADII, COVER_MM = 1.3, 0.9  # spheres this near to a line belong to its artery
CORE_RADII = 0.5  # a path that comes this near to a line has joined it
LEAST_BRANCH_MM = 2.0  # beyond the wall of the artery that it leaves
END_TAPER = 0.45  # the radius falls faster than this only in the corner of a blind end
LOOP_DETOUR, LEAST_LOOP_MM = 1.5, 12.0
PINCH = 0.55  # of the thinner artery's radius: a narrower passage is where two vessels merely touch
TOUCH_RADII, WAIST, LARGEST_FALSE_LOOP_MM = 1.7, 0.92, 55.0


def skeleton(axis: MedialAxis) -> Network:
    """The spheres, joined only along the centerlines. Loops such as the circle of Willis stay closed."""
    steps_mm = lengths(np.subtract(*axis.centres_lps[axis.edges.T])) + 1e-3
    slowness = (axis.radii_mm[axis.edges] ** -NARROWING_POWER).mean(axis=1)
    costs = link_matrix(axis.edges, steps_mm * (1 + 0.2 * steps_mm) * slowness, len(axis.radii_mm))
    edges = _forest(axis, costs)
    return (
        _without_touches(_with_loops(axis, costs, edges))
        if len(edges)
        else Network(axis.centres_lps, axis.radii_mm, edges)
    )


def _forest(axis: MedialAxis, costs: sparse.csr_array) -> np.ndarray:
    """The farthest sphere that no line accounts for is traced back to the lines, until none is left."""
    centres, radii = axis.centres_lps, axis.radii_mm
    piece, order = csgraph.connected_components(costs, directed=False)[1], np.argsort(-radii)
    roots = order[np.unique(piece[order], return_index=True)[1]]
    towards_root = minimal_paths(costs, roots)[1]
    rows = np.flatnonzero(towards_root >= 0)
    links = np.c_[rows, towards_root[rows]]
    along_mm = minimal_paths(link_matrix(links, lengths(np.subtract(*centres[links.T])) + 1e-6, len(radii)), roots)[0]
    tree, next_of, is_open = KDTree(centres), towards_root.tolist(), np.ones(len(radii), bool)
    joins, edges = np.full(len(radii), -1), [np.empty((0, 2), int)]
    joins[roots] = roots
    for tip in np.argsort(-along_mm).tolist():
        if not is_open[tip]:
            continue
        path = [tip]
        while joins[path[-1]] < 0:
            path.append(next_of[path[-1]])
        line = _without_corner(axis, np.array([*path[:-1], joins[path[-1]]]))
        is_open[path] = False
        if along_mm[line[0]] - along_mm[path[-1]] < radii[line[-1]] + LEAST_BRANCH_MM:
            continue
        edges.append(np.c_[line[:-1], line[1:]])
        found = tree.query_ball_point(centres[line], COVER_RADII * radii[line] + COVER_MM, return_sorted=False)
        near, own = np.fromiter(chain(*found), int), line.repeat([len(one) for one in found])
        is_open[near[piece[near] == piece[tip]]] = False
        depths = lengths(centres[near] - centres[own]) / radii[own]
        core = np.flatnonzero((depths < CORE_RADII) & (joins[near] < 0))
        core = core[np.argsort(-depths[core])]  # the last assignment wins
        joins[near[core]], joins[line] = own[core], line
    return np.vstack(edges)


def _without_corner(axis: MedialAxis, line: np.ndarray) -> np.ndarray:
    """The line from its first sphere that stands for the artery, and not for a corner of a larger sphere's end."""
    centres, radii = axis.centres_lps[line[:24]], axis.radii_mm[line[:24]]
    growth = radii - radii[:, None] - END_TAPER * lengths(centres - centres[:, None])
    return line[int((np.triu(growth) > 0).any(axis=1).argmin()) :]


def _with_loops(axis: MedialAxis, costs: sparse.csr_array, edges: np.ndarray) -> Network:
    """Minimal paths form a tree. Lines that are far apart in it, but neighbours in the lumen, are joined."""
    centres, radii = axis.centres_lps, axis.radii_mm
    to_line, towards_line, nearest = minimal_paths(costs, np.unique(edges))
    meeting = axis.edges[np.not_equal(*nearest[axis.edges.T])]
    meeting = meeting[np.argsort(to_line[meeting].sum(axis=1) + costs[*meeting.T])]
    meeting = meeting[np.sort(np.unique(np.sort(nearest[meeting]) @ (len(radii), 1), return_index=True)[1])]
    lines = Network(centres, radii, edges)
    for one, other in meeting[~_within_steps(lines.graph, nearest[meeting])].tolist():
        path = np.array(path_from(one, towards_line)[::-1] + path_from(other, towards_line))
        is_wide = radii[path].min() > PINCH * radii[path[[0, -1]]].min()
        if is_wide and not lines.way(path[0], path[-1], LEAST_LOOP_MM + LOOP_DETOUR * lines.branch(path).length_mm):
            lines = replace(lines, edges=np.vstack([lines.edges, np.c_[path[:-1], path[1:]]]))
    return lines


def _without_touches(lines: Network) -> Network:
    """Blur fuses the limbs of a siphon, or two arteries side by side. The short link that closes such a loop goes.

    Among thinner arteries it must be a waist. No true loop so small is as thick as a carotid.
    """
    links = []
    for rows in (rows for rows in lines.chains() if lines.degrees[rows[[0, -1]]].min() > 2):
        ends_mm, length_mm = lines.radii_mm[rows[[0, -1]]], lines.branch(rows).smoothed(SMOOTHING_MM).length_mm
        if length_mm < TOUCH_RADII * ends_mm.sum():
            links.append((min(lines.radii_mm[rows].min() / ends_mm.min(), WAIST), length_mm, rows))
    for waist, _, rows in sorted(links, key=lambda link: link[:2]):
        parted = replace(lines, edges=lines.edges[~np.isin(lines.edges, rows).all(axis=1)])
        loop = parted.way(rows[0], rows[-1], LARGEST_FALSE_LOOP_MM)
        if loop and (waist < WAIST or np.median(lines.radii_mm[loop]) > CAROTID_RADIUS_MM):
            lines = parted
    return lines


def _within_steps(lines: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Which pairs are at most 16 steps apart. That rules out most of them at once."""
    near = (lines + sparse.eye_array(lines.shape[0])).astype(bool)
    for _ in range(4):
        near = near @ near
    return near[*pairs.T] if len(pairs) else np.zeros(0, bool)
