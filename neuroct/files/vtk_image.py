"""Images in the legacy .vtk format, through VTK. ITK's reader takes a file that is cut short for a whole one."""

from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader

from neuroct.files.native import reads_whole
from neuroct.files.stored_image import cut_short


def read_vtk_voxels(path: Path) -> np.ndarray:
    """One row for each voxel, in the file's order."""
    reader = vtkStructuredPointsReader(file_name=str(path))
    if not reads_whole(reader) or not reader.GetOutput().GetPointData().GetScalars():
        raise cut_short(path)
    return vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars())
