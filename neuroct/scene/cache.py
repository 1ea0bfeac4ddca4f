"""Keeps what was read from a node until the node changes. A panel asks at every move of the mouse."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from vtkmodules.vtkCommonMath import vtkMatrix4x4

Content = TypeVar("Content")


class NodeCache(Generic[Content]):
    """Hands out the same object while a volume, model or segmentation has the same content in the same place."""

    def __init__(self, read: Callable[[Any], Content]) -> None:
        self._read = read
        self._kept: dict[Any, tuple[list[Any], Content]] = {}

    def read(self, node: Any) -> Content:
        self._kept = {other: kept for other, kept in self._kept.items() if other.GetScene()}
        if node not in self._kept or self._kept[node][0] != _stamp(node):
            content = self._read(node)  # before the stamp is taken: reading can convert a segmentation
            self._kept[node] = _stamp(node), content
        return self._kept[node][1]


def _stamp(node: Any) -> list[Any]:
    """VTK counts changes across all objects, so a count names its object too."""
    stamp = _content_stamp(node)
    while node := node.GetParentTransformNode():
        stamp.append((node.GetID(), node.GetTransformToWorldMTime()))
    return stamp


def _content_stamp(node: Any) -> list[Any]:
    if node.IsA("vtkMRMLModelNode"):
        return [_changes(node.GetPolyData())]
    if node.IsA("vtkMRMLVolumeNode"):
        ijk_to_ras = vtkMatrix4x4()
        node.GetIJKToRASMatrix(ijk_to_ras)
        return [_changes(node.GetImageData()), ijk_to_ras.GetData()]
    segmentation, display, stamp = node.GetSegmentation(), node.GetDisplayNode(), []
    for identifier in segmentation.GetSegmentIDs():
        content = segmentation.GetSegment(identifier).GetRepresentation(segmentation.GetSourceRepresentationName())
        stamp.append((identifier, _changes(content), not display or display.GetSegmentVisibility(identifier)))
    return stamp


def _changes(data: Any) -> int | None:
    return data.GetMTime() if data else None
