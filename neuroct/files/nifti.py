"""NIfTI, through VTK. ITK's reader fills a cut-off file and NaN with 0, and drops the shear of a tilted scan."""

from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkNIFTIImageReader

from neuroct.errors import InputError
from neuroct.files.native import succeeds
from neuroct.files.stored_image import NO_ORIENTATION, StoredImage, cut_short, zero_spacing
from neuroct.files.voxel_values import check_size
from neuroct.volume import RAS_TO_LPS

SCANNER_SPACE = 1  # a transform code: the patient's own coordinates, not a template's
MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # by the lowest three bits of xyzt_units; otherwise mm


def read_nifti(path: Path) -> StoredImage:
    reader = vtkNIFTIImageReader(file_name=str(path))
    if not succeeds(reader, reader.UpdateInformation):
        raise InputError(f"{path.name} has a damaged header. Export the scan again.")
    header = reader.GetNIFTIHeader()
    size = [header.GetDim(axis) if axis <= header.GetDim(0) else 1 for axis in range(1, 8)]
    check_size(path.name, size)
    reader.TimeAsVectorOn()
    if not succeeds(reader, reader.Update):
        raise cut_short(path)
    voxels = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).reshape(*size[2::-1], -1)
    slope, intercept = reader.GetRescaleSlope(), reader.GetRescaleIntercept()
    if np.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0):
        voxels = voxels.astype(np.float32) * slope + intercept

    matrix, unit_mm = _transform(reader), MM_PER_UNIT.get(header.GetXYZTUnits() & 7, 1.0)
    if not all(header.GetPixDim(axis) for axis in (1, 2, 3)) and size[2] > 1:
        raise zero_spacing(path)
    to_lps = np.eye(4)[:3] if matrix is None else np.reshape(matrix.GetData(), (4, 4))[:3] * RAS_TO_LPS[:, None]
    steps_lps = (to_lps[:, :3] * reader.GetDataSpacing()).T[::-1]
    return StoredImage(voxels, steps_lps * unit_mm, to_lps[:, 3] * unit_mm, (NO_ORIENTATION,) if matrix is None else ())


def _transform(reader: Any) -> Any:
    """Of the file's two, the one that Slicer takes, so that a point read off there means the same here."""
    affine, rigid = reader.GetSFormMatrix(), reader.GetQFormMatrix()
    if affine is not None and (rigid is None or reader.GetNIFTIHeader().GetSFormCode() == SCANNER_SPACE):
        return affine
    return rigid
