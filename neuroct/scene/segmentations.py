"""Label maps as segmentation nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkIntArray, vtkStringArray
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from neuroct.errors import InputError
from neuroct.numerics.morphology import box_of
from neuroct.scene.frames import ijk_to_ras_of, node_to_world, ras_to_lps, transform_points
from neuroct.scene.snapshot import Snapshot, voxels_of
from neuroct.segments import Segment
from neuroct.volume import Volume

LABELMAP, SURFACE = "Binary labelmap", "Closed surface"
_ID_PREFIX = "NeuroCT_"


def segment_id(label: int) -> str:
    """Ours are found by this, whatever the user renames them to."""
    return f"{_ID_PREFIX}{label:d}"


def is_ours(identifier: str) -> bool:
    return identifier.startswith(_ID_PREFIX)


def write_segments(node: Any, labels: Volume, segments: Sequence[Segment], grid: Volume) -> None:
    """Replace our segments, and leave those that the user added. Names and colours that the user changed stay.

    `labels` is a crop of `grid`, which is the scan: Segment Editor can then paint anywhere in it, on its voxels.
    The 3D surfaces are dropped; `show_in_3d` makes them.
    """
    segmentation, image = node.GetSegmentation(), _labelmap(labels, grid)
    wanted = {segment_id(segment.label): segment for segment in segments}
    with slicer.util.NodeModify(node):
        node.SetAndObserveTransformNodeID(None)
        segmentation.SetSourceRepresentationName(LABELMAP)
        segmentation.RemoveRepresentation(SURFACE)
        _set_reference_geometry(segmentation, grid)
        for identifier in segmentation.GetSegmentIDs():
            if is_ours(identifier) and identifier not in wanted:
                segmentation.RemoveSegment(identifier)
        for identifier, segment in wanted.items():
            existing = segmentation.GetSegment(identifier)
            target = existing or _new_segment(segment)
            target.SetLabelValue(segment.label)
            target.AddRepresentation(LABELMAP, image)
            if not existing:
                segmentation.AddSegment(target, identifier)
        image.Modified()


def snapshot_segments(node: Any, label_of_id: Mapping[str, int]) -> Snapshot:
    """Those segments as one label map, with an empty border. An ID that the node lacks is left out."""
    present = {name: label for name, label in label_of_id.items() if node.GetSegmentation().GetSegment(name)}
    merged, ijk_to_ras = slicer.vtkOrientedImageData(), vtkMatrix4x4()
    if present and node.CreateBinaryLabelmapRepresentation():
        _merge(node, present, merged)
    if merged.IsEmpty() or not voxels_of(merged).any():
        raise InputError(f"There is nothing drawn in these segments of '{node.GetName()}'.")
    merged.GetImageToWorldMatrix(ijk_to_ras)
    return Snapshot.of(node, merged, ijk_to_ras, labels=True)


def counts_and_centres(node: Any) -> dict[str, list[float]]:
    """The voxel count and the LPS centre of each segment of ours that is not empty, by its ID."""
    segmentation, to_world, found = node.GetSegmentation(), node_to_world(node), {}
    for identifier in filter(is_ours, segmentation.GetSegmentIDs()):
        segment = segmentation.GetSegment(identifier)
        image = segment.GetRepresentation(LABELMAP)
        if image and not image.IsEmpty():
            count, centre_ras = _count_and_centre_ras(image, segment.GetLabelValue())
            if count:
                found[identifier] = [count, *ras_to_lps(transform_points(to_world, centre_ras)).tolist()]
    return found


def _merge(node: Any, label_of_id: Mapping[str, int], merged: Any) -> None:
    """Merging takes a second on thin slices. Mostly the node's one layer is that label map already, and is copied."""
    segmentation = node.GetSegmentation()
    stored = {name: segmentation.GetSegment(name).GetLabelValue() for name in segmentation.GetSegmentIDs()}
    if stored == label_of_id and segmentation.GetNumberOfLayers(LABELMAP) == 1:
        layer = segmentation.GetLayerDataObject(0, LABELMAP)
        if not layer.IsEmpty() and (voxels := voxels_of(layer)).any():
            ends = np.array([(part.start - 1, part.stop) for part in box_of(voxels)[::-1]])
            extent = ends + np.reshape(layer.GetExtent()[::2], (3, 1))
            slicer.vtkOrientedImageDataResample.CopyImage(layer, merged, extent.ravel().tolist())
        return
    identifiers, values = vtkStringArray(), vtkIntArray()
    for identifier, label in label_of_id.items():
        identifiers.InsertNextValue(identifier)
        values.InsertNextValue(label)
    extent = slicer.vtkSegmentation.EXTENT_UNION_OF_EFFECTIVE_SEGMENTS_PADDED
    node.GenerateMergedLabelmapForAllSegments(merged, extent, None, identifiers, values)


def _count_and_centre_ras(image: Any, label: int) -> tuple[int, Any]:
    voxels, ijk_to_ras = voxels_of(image), vtkMatrix4x4()
    inside = np.flatnonzero(voxels == label)
    if not len(inside):
        return 0, None
    image.GetImageToWorldMatrix(ijk_to_ras)
    centre_ijk = np.mean(np.unravel_index(inside, voxels.shape), axis=1)[::-1] + image.GetExtent()[::2]
    return len(inside), ijk_to_ras.MultiplyDoublePoint([*centre_ijk, 1])[:3]


def _new_segment(segment: Segment) -> Any:
    created = slicer.vtkSegment()
    created.SetName(segment.name)
    created.SetColor(segment.colour)
    created.SetTerminology(segment.terminology)
    return created


def _labelmap(labels: Volume, grid: Volume) -> Any:
    """Only the box that holds labels, in the IJK of the whole grid."""
    labels, grid = labels.in_axial_order(), grid.in_axial_order()
    part = labels.crop(box_of(labels.voxels) if labels.voxels.any() else (slice(0, 1),) * 3)
    first = np.rint(grid.lps_to_index(part.origin_lps)).astype(int)
    image = slicer.vtkOrientedImageData()
    image.SetImageToWorldMatrix(ijk_to_ras_of(grid))
    image.SetExtent(np.column_stack([first, first + part.shape - 1])[::-1].ravel().tolist())
    image.GetPointData().SetScalars(numpy_to_vtk(part.voxels.astype(np.uint8, order="C").ravel()))
    return image


def _set_reference_geometry(segmentation: Any, grid: Volume) -> None:
    grid, converter, whole = grid.in_axial_order(), slicer.vtkSegmentationConverter, slicer.vtkOrientedImageData()
    whole.SetImageToWorldMatrix(ijk_to_ras_of(grid))
    whole.SetDimensions(grid.shape[::-1])
    name = converter.GetReferenceImageGeometryParameterName()
    segmentation.SetConversionParameter(name, converter.SerializeImageGeometry(whole))
