"""The piece of the lumen's wall around a point, cleaned so that meshes from anywhere look alike."""

import numpy as np
from vtkmodules.vtkFiltersCore import vtkOrientPolyData, vtkStaticCleanPolyData
from vtkmodules.vtkFiltersModeling import vtkAdaptiveSubdivisionFilter

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import pieces, point_normals, sides, submesh, unique_edges, vertex_area_vectors
from neuroct.numerics.vectors import dots, lengths

SECOND_LOOK = 6.0
SOUP_FRACTION = 0.3  # a mesh with more of its edges open than this has not had its vertices joined


def wall_around(lumen: Mesh, centre_lps: np.ndarray, reach_mm: float) -> Mesh:
    """The one connected piece within reach that surrounds the centre best, wound outwards. It may be empty."""
    wall = _piece_around(lumen, centre_lps, reach_mm)
    if _seems_wound_outwards(wall):
        return wall
    # A small patch of rough wall can seem hollow, so a much larger one decides.
    wider = _piece_around(lumen, centre_lps, SECOND_LOOK * reach_mm)
    if not _seems_wound_outwards(wider):
        wider = Mesh(wider.points_lps, wider.triangles[:, ::-1])
    return _piece_around(wider, centre_lps, reach_mm)


def subdivided(wall: Mesh, longest_edge_mm: float) -> Mesh:
    """The same surface with no edge longer than asked."""
    start, end = (wall.points_lps.take(ends, axis=0) for ends in sides(wall.triangles).T)
    if lengths(end - start).max() <= longest_edge_mm:
        return wall
    splitter = vtkAdaptiveSubdivisionFilter()
    splitter.SetMaximumEdgeLength(longest_edge_mm)
    splitter.SetMaximumTriangleArea(longest_edge_mm**2)
    return Mesh.from_polydata(splitter(wall.to_polydata()))


def _piece_around(lumen: Mesh, centre_lps: np.ndarray, reach_mm: float) -> Mesh:
    near = lengths(lumen.points_lps - centre_lps) < reach_mm
    first, second, third = lumen.triangles.T
    wall, _ = submesh(lumen.points_lps, lumen.triangles.compress(near[first] | near[second] | near[third], axis=0))
    if not len(wall.triangles):
        return wall
    wall, edges = _joined_and_wound_alike(wall)
    piece = pieces(edges, len(wall.points_lps))
    if not piece.any():
        return wall
    chosen = piece == _surrounding_piece(piece, wall.points_lps - centre_lps, vertex_area_vectors(wall))
    return submesh(wall.points_lps, wall.triangles[chosen[wall.triangles[:, 0]]])[0]


def _seems_wound_outwards(wall: Mesh) -> bool:
    """Vessels are convex on the whole, so outward normals spread apart along the edges, of an open piece too."""
    start, end, _ = wall.triangles.T
    normals = point_normals(wall)
    turns, steps = (rows.take(end, axis=0) - rows.take(start, axis=0) for rows in (normals, wall.points_lps))
    return bool(np.einsum("ij,ij", turns, steps) >= 0)


def _joined_and_wound_alike(wall: Mesh) -> tuple[Mesh, np.ndarray]:
    edges, row = unique_edges(sides(wall.triangles))
    if np.mean(np.bincount(row) == 1) > SOUP_FRACTION:
        wall = Mesh.from_polydata(vtkStaticCleanPolyData()(wall.to_polydata()))
        edges, row = unique_edges(sides(wall.triangles))
    start, end = sides(wall.triangles).T
    if np.abs(np.bincount(row, np.sign(end - start))).max() > 1:  # neighbours run along their edge the same way
        wall = Mesh.from_polydata(vtkOrientPolyData()(wall.to_polydata()))
    return wall, edges


def _surrounding_piece(piece: np.ndarray, offsets: np.ndarray, area_vectors: np.ndarray) -> int:
    """The piece that fills over half of the view from the centre, or else the nearest."""
    distances = np.maximum(lengths(offsets), 1e-9)
    solid_angles = np.abs(np.bincount(piece, dots(offsets, area_vectors) / distances**3))
    return int(solid_angles.argmax() if solid_angles.max() > 2 * np.pi else piece[distances.argmin()])
