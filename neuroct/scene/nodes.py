"""Small services on a scene's nodes, which Slicer's own helpers give only for the application's scene."""

from typing import Any


def nodes_of_class(scene: Any, class_name: str) -> list[Any]:
    return [scene.GetNthNodeByClass(index, class_name) for index in range(scene.GetNumberOfNodesByClass(class_name))]


def take_off_slices(node: Any) -> None:
    """If the node is laid over the scan in a slice view, it no longer is."""
    for layers in nodes_of_class(node.GetScene(), "vtkMRMLSliceCompositeNode"):
        if layers.GetForegroundVolumeID() == node.GetID():
            layers.SetForegroundVolumeID(None)
        if layers.GetLabelVolumeID() == node.GetID():
            layers.SetLabelVolumeID(None)
