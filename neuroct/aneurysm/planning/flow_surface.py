"""The lumen around an aneurysm for flow simulation: one piece, with its arteries cut open square to their lines."""

from collections.abc import Iterator

import numpy as np

from neuroct.aneurysm.arteries.tracing import path_from
from neuroct.aneurysm.planning.junction import LONGEST_ARM_MM, Junction
from neuroct.aneurysm.sac.clipping import dome_where
from neuroct.aneurysm.tree.branches import Branch, minimal_paths
from neuroct.aneurysm.tree.centerlines import LONGEST_EDGE_MM
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import open_sides, pieces, sides, submesh, unique_edges
from neuroct.numerics.vectors import lengths

REACHES_MM = (LONGEST_ARM_MM, 15.0, 8.0)  # a shorter one is tried where an artery touches another
END_CLEARANCE_MM, NECK_CLEARANCE_MM = 1.5, 1.5
RING_RADII, RING_MM = 1.5, 0.3  # a section that reaches farther from its centre runs into a branch or the sac
TRY_EVERY_MM = 1.0

Ring = tuple[np.ndarray, np.ndarray]
"""The vertices of the triangles that a cut crosses, and each one's distance from it, positive towards the sac."""


def flow_surface(wall: Mesh, sac: Mesh, junction: Junction) -> Mesh | None:
    """None if its arteries cannot all be cut cleanly. `wall` comes from `wall_near`."""
    edges, is_rim = unique_edges(sides(wall.triangles))[0], np.zeros(len(wall.points_lps), bool)
    is_rim[open_sides(wall.triangles)] = True
    is_remote = is_rim & (lengths(wall.points_lps - sac.points_lps.mean(axis=0)) > LONGEST_ARM_MM)
    anchor = lengths(wall.points_lps - sac.points_lps[0]).argmin()
    for reach_mm in REACHES_MM:
        rings = [ring for line in _outward_lines(junction, reach_mm) if (ring := _last_ring(wall, is_rim, line))]
        field, is_cut = np.zeros(len(wall.points_lps)), np.zeros(len(wall.points_lps), bool)
        for vertices, heights_mm in rings:
            if not is_cut[vertices].any():  # lines that part beyond their last clean section share it
                field[vertices], is_cut[vertices] = heights_mm, True
        piece = pieces(edges[field[edges].prod(axis=1) >= 0], len(field))
        kept = piece == piece[anchor]
        if (kept & is_cut).any() and not (kept & (is_remote | (field < 0))).any():
            part, vertices = submesh(wall.points_lps, wall.triangles[kept[wall.triangles].any(axis=1)])
            return dome_where(part, np.where(is_cut, field, 1)[vertices]).mesh
    return None


def _outward_lines(junction: Junction, reach_mm: float) -> Iterator[Branch]:
    """From the neck to each place where an artery ends or leaves the reach."""
    network = junction.network
    away_mm, previous, _ = minimal_paths(network.graph, junction.span)
    within = away_mm < reach_mm
    leaves = within[network.edges].sum(axis=1) == 1
    ends = np.r_[network.edges[leaves][within[network.edges[leaves]]], np.flatnonzero(within & (network.degrees == 1))]
    for end in ends[away_mm[ends] > 0]:
        yield network.branch(path_from(end, previous)[::-1])


def _last_ring(wall: Mesh, is_rim: np.ndarray, line: Branch) -> Ring | None:
    """The farthest section that is a closed ring around this artery alone."""
    for along_mm in np.arange(line.length_mm - line.radii_mm[-1] - END_CLEARANCE_MM, NECK_CLEARANCE_MM, -TRY_EVERY_MM):
        section = line.section_at(along_mm)
        reach_mm = RING_RADII * section.diameter_mm / 2 + RING_MM
        offsets = wall.points_lps - section.centre_lps
        heights_mm, distances_mm = -offsets @ section.normal_lps + 1e-9, lengths(offsets)
        near = wall.triangles[distances_mm[wall.triangles[:, 0]] < reach_mm + 2 * LONGEST_EDGE_MM]
        crossed = near[np.ptp(np.sign(heights_mm[near]), axis=1) > 0]
        if not len(crossed):
            continue
        vertices, own = np.unique(crossed, return_inverse=True)
        piece = pieces(unique_edges(sides(own.reshape(-1, 3)))[0], len(vertices))
        ring = vertices[piece == piece[distances_mm[vertices].argmin()]]
        if not is_rim[ring].any() and (distances_mm[ring] ** 2 - heights_mm[ring] ** 2).max() < reach_mm**2:
            return ring, heights_mm[ring]
    return None
