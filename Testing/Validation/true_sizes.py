"""A labelled dome's sizes by the documented definitions. None of the product's measuring code is used."""

import numpy as np
from scipy.spatial.distance import pdist
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkFiltersCore import vtkCutter, vtkFeatureEdges, vtkMassProperties, vtkOrientPolyData, vtkStripper

from neuroct.mesh import Mesh

SECTIONS = 100


def true_sizes(dome: Mesh) -> dict[str, float]:
    """`dome` is open at its neck, which is its longest rim."""
    neck = max(rims_of(dome), key=lambda rim: np.linalg.norm(np.diff(rim, axis=0), axis=1).sum())[1:]
    centre = neck.mean(axis=0)
    *in_plane, normal = np.linalg.svd(neck - centre)[2]
    heights_mm = (dome.points_lps[np.unique(dome.triangles)] - centre) @ normal
    if heights_mm.mean() < 0:
        heights_mm, normal = -heights_mm, -normal
    neck_mm = pdist(neck @ np.transpose(in_plane)).max()
    levels_mm = np.linspace(0, heights_mm.max(), SECTIONS, endpoint=False)
    return {
        "neck_mm": float(neck_mm),
        "width_mm": float(max(neck_mm, *(_longest_chord_mm(dome, centre + up * normal, normal) for up in levels_mm))),
        "depth_mm": float(heights_mm.max()),
        "volume_mm3": vtkMassProperties(input_data=closed(dome).to_polydata()).update().algorithm.volume,
    }


def rims_of(mesh: Mesh) -> list[np.ndarray]:
    """The points around each opening, with the first repeated at the end."""
    edges = vtkFeatureEdges(boundary_edges=True, feature_edges=False, manifold_edges=False, non_manifold_edges=False)
    lines = vtkStripper(join_contiguous_segments=True)(edges(mesh.to_polydata()))
    if not lines.GetNumberOfLines():
        return []
    points, cells = vtk_to_numpy(lines.GetPoints().GetData()), lines.GetLines()
    return np.split(points[vtk_to_numpy(cells.GetConnectivityArray())], vtk_to_numpy(cells.GetOffsetsArray())[1:-1])


def closed(mesh: Mesh) -> Mesh:
    """With a fan of triangles from the middle of each opening."""
    corners = [mesh.points_lps[mesh.triangles]]
    for rim in rims_of(mesh):
        middle = np.broadcast_to(rim[1:].mean(axis=0), rim[1:].shape)
        corners.append(np.stack([rim[:-1], rim[1:], middle], axis=1))
    points, indices = np.unique(np.concatenate(corners, dtype=np.float32).reshape(-1, 3), axis=0, return_inverse=True)
    joined = Mesh(points.astype(float), indices.reshape(-1, 3))
    return Mesh.from_polydata(vtkOrientPolyData(consistency=True, auto_orient_normals=True)(joined.to_polydata()))


def _longest_chord_mm(dome: Mesh, origin_lps: np.ndarray, normal: np.ndarray) -> float:
    section = vtkCutter(cut_function=vtkPlane(origin=origin_lps, normal=normal))(dome.to_polydata())
    return pdist(vtk_to_numpy(section.GetPoints().GetData())).max() if section.GetNumberOfPoints() > 1 else 0.0
