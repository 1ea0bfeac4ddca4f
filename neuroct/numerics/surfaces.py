"""From voxels to a closed surface, and back."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D
from vtkmodules.vtkImagingStencil import vtkImageStencilToImage, vtkPolyDataToImageStencil

from neuroct.mesh import Mesh
from neuroct.volume import Volume


def surface_around(field: Volume, level: float) -> Mesh:
    """Marching cubes around `field > level`, closed where it meets the edge of the grid."""
    field = _in_own_order(field, level)
    above = field.voxels
    if above.dtype != np.int8 or level or not above.all():  # a whole head comes in bytes, and is left so
        above = above.astype(np.float32) - np.float32(level)
        above[above == 0] = -1e-6  # a voxel exactly on the level would give triangles without area
    padded = np.pad(above, 1, mode="edge")
    for axis in range(3):  # mirrored values close the surface at the outer face of the edge voxels
        ends = (slice(None),) * axis + (slice(None, None, padded.shape[axis] - 1),)
        padded[ends] = -np.abs(padded[ends])
    image = vtkImageData()
    image.SetDimensions(padded.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(padded.ravel()))
    cubes = vtkFlyingEdges3D()
    cubes.SetInputData(image)
    cubes.SetValue(0, 0.0)
    cubes.ComputeNormalsOff()
    cubes.ComputeScalarsOff()
    cubes.Update()
    in_voxels = Mesh.from_polydata(cubes.GetOutput())
    mirrored = np.linalg.det(field.axes_lps[::-1]) < 0
    triangles = in_voxels.triangles[:, ::-1] if mirrored else in_voxels.triangles
    return Mesh(field.index_to_lps(in_voxels.points_lps[:, ::-1] - 1), triangles)


def _in_own_order(field: Volume, level: float) -> Volume:
    """Axes ordered and flipped by where the inside lies, so that the cubes' diagonals do not depend on the pose."""
    inside = field.voxels > level
    in_plane = inside.sum(axis=0, dtype=np.uint16)  # one pass in small numbers, since a whole head is large
    profiles = [[np.count_nonzero(plane) for plane in inside], in_plane.sum(axis=1), in_plane.sum(axis=0)]
    leans = np.array([profile @ np.linspace(-1, 1, len(profile)) for profile in profiles])
    field = field.crop(tuple(slice(None, None, -1 if lean < 0 else 1) for lean in leans))
    order = np.argsort(np.abs(leans))
    return Volume(field.voxels.transpose(order), field.spacing_mm[order], field.origin_lps, field.axes_lps[order])


def voxels_inside(mesh: Mesh, grid: Volume) -> np.ndarray:
    """Which voxel centres of the grid lie inside a closed surface."""
    inside = np.zeros(grid.shape, bool)
    if not len(mesh.triangles):
        return inside
    box = grid.box_around(mesh.points_lps)
    part = grid.crop(box)
    if not part.voxels.size:
        return inside
    stencil = vtkPolyDataToImageStencil()
    stencil.SetInputData(Mesh(part.lps_to_index(mesh.points_lps)[:, ::-1].copy(), mesh.triangles).to_polydata())
    stencil.SetOutputWholeExtent([bound for size in part.shape[::-1] for bound in (0, size - 1)])
    painter = vtkImageStencilToImage()
    painter.SetInputConnection(stencil.GetOutputPort())
    painter.SetInsideValue(1)
    painter.SetOutsideValue(0)
    painter.Update()
    inside[box] = vtk_to_numpy(painter.GetOutput().GetPointData().GetScalars()).reshape(part.shape)
    return inside
