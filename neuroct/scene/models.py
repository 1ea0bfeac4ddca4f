"""Surfaces as model nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals

from neuroct.errors import InputError
from neuroct.files.meshes import tidy_mesh
from neuroct.mesh import Mesh
from neuroct.scene.frames import lps_to_ras, node_to_world, ras_to_lps, transform_points


@dataclass(frozen=True, eq=False)
class SceneModel:
    """A copy of a model's surface, taken on the main thread. It stays valid when its node is deleted."""

    name: str
    polydata: vtkPolyData
    to_world: Any

    @classmethod
    def of(cls, model_node: Any) -> "SceneModel":
        surface, copy = model_node.GetPolyData(), vtkPolyData()
        if not surface or not surface.GetNumberOfPolys() + surface.GetNumberOfStrips():
            raise InputError(f"The model '{model_node.GetName()}' has no surface. Choose another.")
        copy.DeepCopy(surface)
        return cls(model_node.GetName(), copy, node_to_world(model_node))

    @cached_property
    def mesh(self) -> Mesh:
        """In the world, as the command line would read its file. A panel asks for this in its worker thread."""
        points_lps = ras_to_lps(transform_points(self.to_world, vtk_to_numpy(self.polydata.GetPoints().GetData())))
        placed, points = vtkPolyData(), vtkPoints()
        points.SetData(numpy_to_vtk(points_lps, deep=True))
        placed.CopyStructure(self.polydata)
        placed.SetPoints(points)
        return tidy_mesh(f"The model '{self.name}'", placed)


def read_mesh(model_node: Any) -> Mesh:
    return SceneModel.of(model_node).mesh


def write_mesh(model_node: Any, mesh: Mesh) -> None:
    normals = vtkTriangleMeshPointNormals()
    normals.SetInputData(Mesh(lps_to_ras(mesh.points_lps), mesh.triangles).to_polydata())
    normals.Update()
    model_node.SetAndObserveTransformNodeID(None)
    model_node.SetAndObservePolyData(normals.GetOutput())
