"""Scans and maps as volume nodes."""

from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from neuroct.errors import InputError
from neuroct.scene.frames import ijk_to_ras_of
from neuroct.scene.snapshot import Snapshot
from neuroct.volume import Volume


def snapshot_volume(node: Any) -> Snapshot:
    """A scalar volume or label map as it lies in the world, under any linear or grid transform."""
    image = node.GetImageData()
    if not image or not image.GetNumberOfPoints() or not image.GetPointData().GetScalars():
        raise InputError(f"The volume '{node.GetName()}' is empty. Choose another.")
    if image.GetNumberOfScalarComponents() > 1:
        raise InputError(f"The volume '{node.GetName()}' holds colours or vectors, not CT values. Choose another.")
    ijk_to_ras = vtkMatrix4x4()
    node.GetIJKToRASMatrix(ijk_to_ras)
    return Snapshot.of(node, image, ijk_to_ras, labels=bool(node.IsA("vtkMRMLLabelMapVolumeNode")))


def write_volume(node: Any, volume: Volume) -> None:
    voxels = volume.voxels.view(np.uint8) if volume.voxels.dtype == bool else volume.voxels
    with slicer.util.NodeModify(node):
        node.SetAndObserveTransformNodeID(None)
        node.SetIJKToRASMatrix(ijk_to_ras_of(volume))
        slicer.util.updateVolumeFromArray(node, voxels)


def share_volume(node: Any, volume: Volume) -> None:
    """As `write_volume`, but the node holds the voxels themselves. Copying a large map would stall the window."""
    image = vtkImageData(dimensions=volume.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(volume.voxels.ravel()))
    with slicer.util.NodeModify(node):
        node.SetAndObserveTransformNodeID(None)
        node.SetIJKToRASMatrix(ijk_to_ras_of(volume))
        node.SetAndObserveImageData(image)


def add_volume(scene: Any, name: str, volume: Volume) -> Any:
    """A new scalar volume node."""
    node = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", scene.GenerateUniqueName(name))
    write_volume(node, volume)
    node.CreateDefaultDisplayNodes()
    return node


def set_window(node: Any, low: float, high: float) -> None:
    """The values that are drawn darkest and brightest."""
    node.GetDisplayNode().SetAutoWindowLevel(False)
    node.GetDisplayNode().SetWindowLevelMinMax(low, high)


def show_as_fraction(node: Any, least_shown: float) -> None:
    """Draw values from 0 to 1 as a colour overlay, voxel by voxel and transparent below `least_shown`."""
    set_window(node, 0, 1)
    display = node.GetDisplayNode()
    display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeFileViridis.txt")
    display.SetInterpolate(False)
    display.SetThreshold(least_shown, 2)
    display.SetApplyThreshold(True)
