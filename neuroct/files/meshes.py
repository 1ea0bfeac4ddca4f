"""Surfaces as VTP, VTK, STL, PLY and OBJ files."""

import errno
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkFiltersCore import vtkOrientPolyData, vtkStaticCleanPolyData, vtkTriangleFilter
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader, vtkSTLWriter
from vtkmodules.vtkIOLegacy import vtkPolyDataReader
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLPolyDataWriter

from neuroct.errors import InputError
from neuroct.files.mesh_lengths import is_complete
from neuroct.files.native import reads_whole, succeeds
from neuroct.files.paths import reading
from neuroct.mesh import Mesh
from neuroct.volume import RAS_TO_LPS

READERS = {
    ".vtp": vtkXMLPolyDataReader,
    ".vtk": vtkPolyDataReader,
    ".stl": vtkSTLReader,
    ".ply": vtkPLYReader,
    ".obj": vtkOBJReader,
}
HEADER_BYTES = 2048
SIZE_RANGE_MM = (2.0, 2000.0)  # outside it, the file's unit is not the millimetre


def is_mesh(path: Path) -> bool:
    """By its suffix; a .vtk file may hold an image instead."""
    if path.suffix.lower() != ".vtk":
        return path.suffix.lower() in READERS and not path.is_dir()
    return b"POLYDATA" in _header(path)


def read_mesh(path: Path | str) -> Mesh:
    """The tidied surface. As in Slicer, a file is LPS unless it says SPACE=RAS."""
    path = Path(path)
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path.name} is not a mesh. Give a VTP, VTK, STL, PLY or OBJ file.")
    header, reader = _header(path), READERS[path.suffix.lower()]()
    reader.SetFileName(str(path))
    was_read = is_complete(path, header) and reads_whole(reader)
    polydata = reader.GetOutput()
    if not was_read or not polydata.GetNumberOfPolys() + polydata.GetNumberOfStrips():
        raise InputError(f"{path.name} is damaged, or holds no surface. Export the mesh again.")
    space = polydata.GetFieldData().GetAbstractArray("SPACE")
    in_ras = space.GetValue(0) == "RAS" if space else b"SPACE=RAS" in header
    mesh = tidy_mesh(path.name, polydata)
    return Mesh(mesh.points_lps * RAS_TO_LPS, mesh.triangles) if in_ras else mesh


def tidy_mesh(name: str, polydata: Any) -> Mesh:
    """A surface from elsewhere as triangles that share their points and face outwards. `name` is for refusals."""
    triangles = vtkTriangleFilter(pass_lines=False, pass_verts=False)(polydata)
    _check_points(name, Mesh.from_polydata(triangles))
    return _facing_outwards(_joined(triangles))


def write_mesh(path: Path, mesh: Mesh) -> None:
    """VTP or binary STL, marked as LPS in the way that Slicer reads."""
    polydata = Mesh(mesh.points_lps.astype(np.float32), mesh.triangles).to_polydata()
    if path.suffix == ".stl":
        writer = vtkSTLWriter()
        writer.SetFileTypeToBinary()
        writer.SetHeader("NeuroCT surface in mm. SPACE=LPS")
    else:
        space = vtkStringArray(name="SPACE")
        space.InsertNextValue("LPS")
        polydata.GetFieldData().AddArray(space)
        writer = vtkXMLPolyDataWriter(compressor_type=vtkXMLPolyDataWriter.NONE, encode_appended_data=False)
    writer.SetFileName(str(path))
    writer.SetInputData(polydata)
    if not succeeds(writer, writer.Write):
        raise OSError(errno.EIO, "the disk may be full")


def _header(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _check_points(name: str, mesh: Mesh) -> None:
    if not len(mesh.triangles) or not 0 <= mesh.triangles.min() <= mesh.triangles.max() < len(mesh.points_lps):
        raise InputError(f"{name} is damaged: its faces use points that it does not hold. Export the mesh again.")
    size = np.ptp(mesh.points_lps, axis=0).max()
    if not SIZE_RANGE_MM[0] <= size <= SIZE_RANGE_MM[1]:
        raise InputError(f"{name} is {size:.3g} units across, so its unit is not the millimetre. Export it in mm.")


def _joined(polydata: Any) -> Mesh:
    """Equal points merged, and neighbouring triangles wound the same way."""
    merged = vtkStaticCleanPolyData(convert_polys_to_lines=False)(polydata)
    return Mesh.from_polydata(vtkOrientPolyData(consistency=True)(merged))


def _facing_outwards(mesh: Mesh) -> Mesh:
    """Turn each piece whose volume is negative. Taken about the piece's own centre, that holds for open ones too."""
    first, second, third = mesh.triangles.T
    links = (np.ones(2 * len(first), bool), (np.r_[first, second], np.r_[second, third]))
    piece = connected_components(coo_array(links, shape=(len(mesh.points_lps),) * 2), directed=False)[1]
    centres = np.transpose([np.bincount(piece, along) / np.bincount(piece) for along in mesh.points_lps.T])
    points = mesh.points_lps - centres[piece]
    volumes = np.bincount(piece[first], np.vecdot(points[first], np.cross(points[second], points[third])))
    return Mesh(mesh.points_lps, np.where(volumes[piece[first], None] < 0, mesh.triangles[:, ::-1], mesh.triangles))
