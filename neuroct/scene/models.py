"""Surfaces as model nodes."""

from typing import Any

from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import vtkCleanPolyData, vtkTriangleFilter, vtkTriangleMeshPointNormals

from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.scene.frames import lps_to_ras, node_to_world, ras_to_lps, transform_points


def read_mesh(model_node: Any) -> Mesh:
    """A model's surface as triangles. Points that are doubled, as along the creases of a shaded model, are merged."""
    polydata = model_node.GetPolyData()
    if not polydata or not polydata.GetNumberOfPolys() + polydata.GetNumberOfStrips():
        raise InputError(f"The model '{model_node.GetName()}' has no surface. Choose another.")
    merged, triangles = vtkCleanPolyData(), vtkTriangleFilter()
    merged.SetInputData(polydata)
    triangles.SetInputConnection(merged.GetOutputPort())
    triangles.Update()
    own = Mesh.from_polydata(triangles.GetOutput())
    return Mesh(ras_to_lps(transform_points(node_to_world(model_node), own.points_lps)), own.triangles)


def write_mesh(model_node: Any, mesh: Mesh) -> None:
    model_node.SetAndObserveTransformNodeID(None)
    model_node.SetAndObservePolyData(shaded_polydata_ras(mesh))


def shaded_polydata_ras(mesh: Mesh) -> vtkPolyData:
    normals = vtkTriangleMeshPointNormals()
    normals.SetInputData(Mesh(lps_to_ras(mesh.points_lps), mesh.triangles).to_polydata())
    normals.Update()
    return normals.GetOutput()
