"""A sac and the lumen share their wall. These tiny shifts keep the lumen's colour from showing through the sac's."""

import numpy as np
from scipy.spatial import KDTree
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import point_normals

_LIFT_MM = 0.002
_SAME_POINT_MM = 0.05  # the joined level set is rounded
_MARGIN = 1.5  # an edge may bulge most beside its middle


def lifted(sac: Mesh, by_mm: float = _LIFT_MM) -> Mesh:
    return Mesh(sac.points_lps + by_mm * _normals(sac), sac.triangles)


def tucked_under(lumen: Mesh, sac: Mesh) -> Mesh:
    """A lumen that was joined from several has the sac's points, but some other edges, which bulge through it."""
    distances_mm, twins = KDTree(sac.points_lps).query(lumen.points_lps, distance_upper_bound=_SAME_POINT_MM)
    shared = np.isfinite(distances_mm)
    corners = lumen.triangles[shared[lumen.triangles].all(axis=1)]
    edges = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    bulges_mm = np.zeros(len(shared))
    np.maximum.at(bulges_mm, edges, _heights_mm(lumen.points_lps[edges].mean(axis=1), sac)[:, None])
    points_lps = lumen.points_lps.copy()
    points_lps[shared] -= _MARGIN * bulges_mm[shared, None] * _normals(sac)[twins[shared]]
    return Mesh(points_lps, lumen.triangles)


def _heights_mm(points_lps: np.ndarray, closed: Mesh) -> np.ndarray:
    distance, heights = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    distance.SetInput(closed.to_polydata())
    distance.FunctionValue(numpy_to_vtk(points_lps), heights)
    return vtk_to_numpy(heights)


def _normals(mesh: Mesh) -> np.ndarray:
    return point_normals(mesh)
