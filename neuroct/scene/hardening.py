"""A warped scan, resampled as Slicer's Harden would, but off the main thread.

It takes the same grid and the same filter, so the voxels are the same. Nothing less will do for a small sac: a few HU
of difference can move its neck by some tenths of a millimetre.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkCommonTransforms import vtkGeneralTransform
from vtkmodules.vtkImagingCore import VTK_RESLICE_LINEAR, VTK_RESLICE_NEAREST, vtkImageReslice

from neuroct.files.voxel_values import AIR_HU
from neuroct.scene.frames import ijk_to_ras_of, ras_to_lps
from neuroct.scene.snapshot import Snapshot, voxels_of
from neuroct.volume import Volume

_LEAST_NEW_VOXEL = 1e-3  # Slicer's tolerance
_SQUARE_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class _HardenedSnapshot(Snapshot):
    grid: Volume
    outside: float

    @cached_property
    def volume(self) -> Volume:
        """Slice by slice, because the filter holds Python's lock, and the window would freeze meanwhile."""
        reslice, result = self._reslice(), np.empty(self.grid.shape, self.voxels.dtype)
        for index, plane in enumerate(result):
            reslice.SetOutputExtent(0, plane.shape[1] - 1, 0, plane.shape[0] - 1, index, index)
            reslice.UpdateWholeExtent()
            plane[:] = voxels_of(reslice.GetOutput())[0]
        return self.grid.with_voxels(result)

    def _reslice(self) -> vtkImageReslice:
        image, grid_to_image, reslice = vtkImageData(), vtkGeneralTransform(), vtkImageReslice()
        image.SetDimensions(self.voxels.shape[::-1])
        image.GetPointData().SetScalars(numpy_to_vtk(self.voxels.ravel()))
        grid_to_image.Concatenate(self.ijk_to_world.GetInverse())
        grid_to_image.Concatenate(ijk_to_ras_of(self.grid))
        reslice.SetInputData(image)
        reslice.SetResliceTransform(grid_to_image)
        reslice.SetInterpolationMode(VTK_RESLICE_NEAREST if self.labels else VTK_RESLICE_LINEAR)
        reslice.SetBackgroundLevel(self.outside)
        reslice.SetOutputOrigin(0, 0, 0)
        reslice.SetOutputSpacing(1, 1, 1)
        return reslice


def as_hardened(snapshot: Snapshot, node: Any) -> Snapshot:
    """A tilted or uneven DICOM series is no warp: it keeps its slices, as on the command line."""
    transform = node.GetParentTransformNode()
    if transform and "acquisition transform" in transform.GetName():
        transform = transform.GetParentTransformNode()
    if not transform or transform.IsTransformToWorldLinear():
        return snapshot
    grid = _hardened_grid(node)
    if not np.allclose(grid.axes_lps @ grid.axes_lps.T, np.eye(3), atol=_SQUARE_TOLERANCE):
        return snapshot  # Slicer may hold a gantry's tilt as a shear, which a Volume cannot
    outside = max(node.GetImageBackgroundScalarComponentAsDouble(0), AIR_HU)
    return _HardenedSnapshot(snapshot.voxels, snapshot.ijk_to_world, snapshot.labels, grid, outside)


def _hardened_grid(node: Any) -> Volume:
    """The node's own axes and spacing, from the corner of the box that holds it once it is warped."""
    ras_to_ijk, bounds = vtkMatrix4x4(), [0.0] * 6
    node.GetRASToIJKMatrix(ras_to_ijk)
    node.GetSliceBounds(bounds, ras_to_ijk)
    low, high = np.reshape(bounds, (3, 2)).T
    ijk_to_ras = np.linalg.inv(slicer.util.arrayFromVTKMatrix(ras_to_ijk))[:3]
    steps_lps = ras_to_lps(ijk_to_ras[:, :3].T)[::-1]
    spacing_mm = np.linalg.norm(steps_lps, axis=1)
    empty = np.broadcast_to(np.uint8(0), np.ceil(high - low - _LEAST_NEW_VOXEL).astype(int)[::-1])
    return Volume(empty, spacing_mm, ras_to_lps(ijk_to_ras @ [*(low + 0.5), 1]), steps_lps / spacing_mm[:, None])
