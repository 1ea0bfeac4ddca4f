"""The centres of a lumen's inscribed spheres, joined as the wall that they touch is joined."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from neuroct.aneurysm.sac.inscribed_spheres import inscribed_spheres
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph
from neuroct.numerics.triangles import pieces, unique_edges

TILE_MM, MARGIN_MM = 12.0, 6.5  # the margin holds the far wall of the thickest artery
ROUGHNESS_MM = 0.35
CELL_MM = 0.6


@dataclass(frozen=True, eq=False)
class MedialAxis:
    """`edges` are pairs of spheres. `sphere_of` gives the sphere of each node of the wall."""

    centres_lps: np.ndarray
    radii_mm: np.ndarray
    edges: np.ndarray
    sphere_of: np.ndarray


def medial_axis(wall: SurfaceGraph, barrier_lps: np.ndarray) -> MedialAxis:
    """No sphere holds a point of the barrier. Of neighbouring spheres in one small cell, the largest is kept."""
    radii_mm = _radii_mm(wall, barrier_lps)
    centres_lps = wall.points_lps - wall.smooth_normals * radii_mm[:, None]
    cells = np.floor(centres_lps / CELL_MM).astype(int)
    sphere_of = pieces(wall.edges[~wall.along_edges(cells).any(axis=1)], len(wall))
    order = np.argsort(-radii_mm)
    largest = order[np.unique(sphere_of[order], return_index=True)[1]]
    edges = unique_edges(sphere_of[wall.edges].astype(int))[0]
    return MedialAxis(centres_lps[largest], radii_mm[largest], edges[edges[:, 0] != edges[:, 1]], sphere_of)


def _radii_mm(wall: SurfaceGraph, barrier_lps: np.ndarray) -> np.ndarray:
    """A tile at a time, because the work grows with the square of the points."""
    points_lps, radii_mm = np.vstack([wall.points_lps, barrier_lps]), np.empty(len(wall))
    tiles = np.floor(wall.points_lps / TILE_MM).astype(int)
    numbers = np.ravel_multi_index(tuple((tiles - tiles.min(axis=0)).T), np.ptp(tiles, axis=0) + 1)
    order, tree = np.argsort(numbers), KDTree(points_lps, balanced_tree=False)
    for own in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        low, high = points_lps[own].min(axis=0), points_lps[own].max(axis=0)
        near = tree.query_ball_point((low + high) / 2, np.linalg.norm(high - low) / 2 + MARGIN_MM, return_sorted=False)
        points = points_lps[np.r_[own, near]]
        radii_mm[own] = inscribed_spheres(points, wall.smooth_normals[own], ROUGHNESS_MM).radii_mm
    return radii_mm
