"""Slicer's RAS frames, and neuroct's world LPS."""

from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonTransforms import vtkGeneralTransform

from neuroct.volume import Volume

_FLIP = np.array([-1.0, -1.0, 1.0])


def ras_to_lps(points_ras: ArrayLike) -> np.ndarray:
    return np.asarray(points_ras, float) * _FLIP


def lps_to_ras(points_lps: ArrayLike) -> np.ndarray:
    return np.asarray(points_lps, float) * _FLIP


def node_to_world(node: Any) -> vtkGeneralTransform:
    """A copy of the whole chain of transforms above a node, which later changes to the scene do not reach."""
    live, copy = vtkGeneralTransform(), vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(node.GetParentTransformNode(), None, live)
    slicer.vtkMRMLTransformNode.DeepCopyTransform(copy, live)
    return copy


def transform_points(transform: Any, points: ArrayLike) -> np.ndarray:
    before, after = vtkPoints(), vtkPoints()
    before.SetData(numpy_to_vtk(np.array(points, float).reshape(-1, 3), deep=True))
    after.SetDataTypeToDouble()
    transform.TransformPoints(before, after)
    return vtk_to_numpy(after.GetData()).reshape(np.shape(points)).copy()


def ijk_to_ras_of(volume: Volume) -> Any:
    """The matrix that places a volume's voxels in Slicer, whose IJK runs opposite to the array's axes."""
    matrix = np.eye(4)
    matrix[:3] = lps_to_ras([*volume.steps_lps[::-1], volume.origin_lps]).T
    return slicer.util.vtkMatrixFromArray(matrix)


def corners_of_bounds(bounds: ArrayLike) -> np.ndarray:
    """The eight corners of VTK bounds."""
    return np.stack(np.meshgrid(*np.reshape(bounds, (3, 2))), axis=-1).reshape(-1, 3)
