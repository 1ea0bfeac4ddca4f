"""The 3D surfaces of a segmentation. They are for looking at: no value is taken from them."""

from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from neuroct.scene.segmentations import LABELMAP, SURFACE
from neuroct.scene.snapshot import voxels_of

_FINE_ENOUGH_MM = 0.65


def show_in_3d(node: Any) -> None:
    """Slicer's own surfaces, but of fewer voxels if those are tiny: it builds them while the window waits."""
    segmentation, rule = node.GetSegmentation(), slicer.vtkBinaryLabelmapToClosedSurfaceConversionRule()
    if segmentation.ContainsRepresentation(SURFACE):
        return
    with slicer.util.NodeModify(node):
        for segment in map(segmentation.GetSegment, segmentation.GetSegmentIDs()):
            stand_in = slicer.vtkSegment()
            stand_in.SetLabelValue(segment.GetLabelValue())
            stand_in.AddRepresentation(LABELMAP, _thinned(segment.GetRepresentation(LABELMAP)))
            rule.Convert(stand_in)
            segment.AddRepresentation(SURFACE, stand_in.GetRepresentation(SURFACE))
        segmentation.InvokeEvent(segmentation.ContainedRepresentationNamesModified)


def _thinned(image: Any) -> Any:
    steps_ijk = np.maximum(_FINE_ENOUGH_MM // np.array(image.GetSpacing()), 1).astype(int)
    if image.IsEmpty() or steps_ijk.max() == 1:
        return image
    voxels = voxels_of(image)[:: steps_ijk[2], :: steps_ijk[1], :: steps_ijk[0]]
    thinned, ijk_to_ras = slicer.vtkOrientedImageData(), vtkMatrix4x4()
    image.GetImageToWorldMatrix(ijk_to_ras)
    thinned.SetImageToWorldMatrix(ijk_to_ras)
    thinned.SetOrigin(ijk_to_ras.MultiplyDoublePoint([*image.GetExtent()[::2], 1])[:3])
    thinned.SetSpacing(steps_ijk * image.GetSpacing())
    thinned.SetDimensions(voxels.shape[::-1])
    thinned.GetPointData().SetScalars(numpy_to_vtk(voxels.ravel(), deep=True))
    return thinned
