"""Triangle surfaces in the patient, and their VTK form."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData


@dataclass(frozen=True, eq=False)
class Mesh:
    """`triangles` holds rows of three indices into `points_lps`, counter-clockwise as seen from outside."""

    points_lps: np.ndarray
    triangles: np.ndarray

    @classmethod
    def from_polydata(cls, polydata: vtkPolyData) -> "Mesh":
        """Copy polydata that is in LPS and has convex polygons. VTK 9.7's clipping leaves quadrilaterals."""
        if not polydata.GetNumberOfPolys():
            return cls(np.empty((0, 3)), np.empty((0, 3), np.int64))
        polygons = polydata.GetPolys()
        corners = vtk_to_numpy(polygons.GetConnectivityArray())
        if len(corners) > 3 * polygons.GetNumberOfCells():
            corners = corners[_fans(vtk_to_numpy(polygons.GetOffsetsArray()))]
        return cls(vtk_to_numpy(polydata.GetPoints().GetData()).astype(float), corners.astype(np.int64).reshape(-1, 3))

    def near(self, centre_lps: np.ndarray, radius_mm: float) -> "Mesh":
        """The triangles that reach into a ball."""
        inside = np.linalg.norm(self.points_lps - centre_lps, axis=1) < radius_mm
        used, triangles = np.unique(self.triangles[inside[self.triangles].any(axis=1)], return_inverse=True)
        return Mesh(self.points_lps[used], triangles.reshape(-1, 3))

    def to_polydata(self) -> vtkPolyData:
        points, cells, polydata = vtkPoints(), vtkCellArray(), vtkPolyData()
        points.SetData(numpy_to_vtk(self.points_lps, deep=True))
        cells.SetData(3, numpy_to_vtkIdTypeArray(self.triangles.astype(np.int64).ravel(), deep=True))
        polydata.SetPoints(points)
        polydata.SetPolys(cells)
        return polydata


def _fans(offsets: np.ndarray) -> np.ndarray:
    """Triangles around each polygon's first corner, as places in the corner list. Slivers stay, so no hole opens."""
    seconds = np.delete(np.arange(offsets[-1]), np.r_[offsets[:-1], offsets[1:] - 1])
    return np.c_[offsets[:-1].repeat(np.diff(offsets) - 2), seconds, seconds + 1]
