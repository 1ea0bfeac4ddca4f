"""Real MRML scenes, and what a user does to them."""

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData

_LOGICS = []  # they must outlive the scenes that they serve


def new_scene():
    scene, application = slicer.vtkMRMLScene(), slicer.vtkSlicerApplicationLogic()
    application.SetMRMLScene(scene)
    _LOGICS.append(application)
    for kind in (slicer.vtkSlicerMarkupsLogic, slicer.vtkSlicerSegmentationsModuleLogic):
        logic = kind()
        logic.SetMRMLApplicationLogic(application)
        logic.SetMRMLScene(scene)
        _LOGICS.append(logic)
    return scene


def loaded_from(bundle, scratch_folder):
    loaded, cache = new_scene(), slicer.vtkCacheManager()
    cache.SetRemoteCacheDirectory(str(scratch_folder / "unpacked"))
    loaded.SetDataIOManager(slicer.vtkDataIOManager())
    loaded.GetDataIOManager().SetCacheManager(cache)
    assert loaded.ReadFromMRB(str(bundle), True)
    return loaded


def saved_and_loaded(scene, folder):
    """Another scene, read from a bundle of this one."""
    assert scene.WriteToMRB(str(folder / "scene.mrb"))
    return loaded_from(folder / "scene.mrb", folder)


def put_under_matrix(node, matrix):
    transform = node.GetScene().AddNewNodeByClass("vtkMRMLLinearTransformNode")
    transform.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(np.asarray(matrix, float)))
    node.SetAndObserveTransformNodeID(transform.GetID())
    return transform


def put_under_warp(node, displacement_ras, reach_mm=150, step_mm=10):
    """Under a grid transform that moves each RAS point by `displacement_ras(points)`."""
    ticks = np.arange(-reach_mm, reach_mm + 1, step_mm, dtype=float)
    points = np.stack(np.meshgrid(ticks, ticks, ticks, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    field, warp = vtkImageData(), slicer.vtkOrientedGridTransform()
    field.SetDimensions([len(ticks)] * 3)
    field.SetOrigin([-reach_mm] * 3)
    field.SetSpacing([step_mm] * 3)
    field.GetPointData().SetScalars(numpy_to_vtk(displacement_ras(points), deep=True))
    warp.SetDisplacementGridData(field)
    transform = node.GetScene().AddNewNodeByClass("vtkMRMLGridTransformNode")
    transform.SetAndObserveTransformToParent(warp)
    node.SetAndObserveTransformNodeID(transform.GetID())
    return transform
