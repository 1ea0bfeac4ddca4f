from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from neuroct.mesh import Mesh


def test_polygons_become_triangles_with_the_same_winding_and_points():
    points, polygons = vtkPoints(), vtkCellArray()
    for point in [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0)]:
        points.InsertNextPoint(point)
    for corners in ([0, 1, 2, 3], [1, 4, 2]):
        polygons.InsertNextCell(len(corners), corners)
    mesh = Mesh.from_polydata(vtkPolyData(points=points, polys=polygons))
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [1, 4, 2]]
    assert len(mesh.points_lps) == 5
