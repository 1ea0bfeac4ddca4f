"""Run by VMTK's Python on a file of arrays, which it replaces: 300 steps of advection alone, as in VMTK's tutorial."""

import sys
from time import perf_counter

import numpy as np
from vmtk import vmtkscripts
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData


def as_image(voxels: np.ndarray, spacing_mm: np.ndarray) -> vtkImageData:
    image = vtkImageData()
    image.SetDimensions(voxels.shape[::-1])
    image.SetSpacing(spacing_mm[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.astype(np.float32).ravel(), deep=True))
    return image


def refine(hu: np.ndarray, phi: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    level_set = vmtkscripts.vmtkLevelSetSegmentation()
    level_set.Image, level_set.InitialLevelSets = as_image(hu, spacing_mm), as_image(phi, spacing_mm)
    level_set.NumberOfIterations, level_set.LogOn = 300, 0
    level_set.Execute()
    return vtk_to_numpy(level_set.LevelSets.GetPointData().GetScalars()).reshape(hu.shape).copy()


def main(exchange: str) -> None:
    with np.load(exchange) as arrays:
        hu, phi, spacing_mm = arrays["hu"], arrays["phi"], arrays["spacing_mm"]
    refine(hu[:8, :8, :8], phi[:8, :8, :8], spacing_mm)  # VMTK loads its modules on first use, which is not timed
    start = perf_counter()
    phi = refine(hu, phi, spacing_mm)
    np.savez(exchange, phi=phi, seconds=perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
