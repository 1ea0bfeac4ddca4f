"""NRRD, MetaImage and the other formats that SimpleITK reads."""

import gzip
import math
import os
import re
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from neuroct.files.native import reads_whole, silenced, utf8_path
from neuroct.files.paths import FileError
from neuroct.files.stored_image import NO_ORIENTATION, StoredImage, cut_short, zero_spacing
from neuroct.files.voxel_size import NO_SPACING
from neuroct.files.voxel_values import check_size

NIFTI_SUFFIXES = (".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz")
NRRD, META, VTK, TIFF = "NrrdImageIO", "MetaImageIO", "VTKImageIO", "TIFFImageIO"
MRC, GIPL = "MRCImageIO", "GiplImageIO"
HEADER_BYTES = {MRC: 1024, GIPL: 256}
MAX_DEFLATE_RATIO = 1032
MM_PER_UNIT = {
    **dict.fromkeys(("um", "\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", "micron", "micrometer"), 1e-3),
    **dict.fromkeys(("mm", "millimeter", "pixel"), 1.0),
    **dict.fromkeys(("cm", "centimeter"), 10.0),
    **dict.fromkeys(("m", "meter"), 1000.0),
}


_read_ahead: dict[Path, Future[StoredImage]] = {}


@contextmanager
def reading_ahead(path: Path) -> Iterator[Future[StoredImage]]:
    """Reads the file in a thread. Within the block, the first `read_image` of it gives that image, or its refusal."""
    with ThreadPoolExecutor(1) as pool:
        _read_ahead[path] = pool.submit(silenced()(_read_image), path)
        try:
            yield _read_ahead[path]
        finally:
            _read_ahead.pop(path, None)


def read_image(path: Path) -> StoredImage:
    return _read_ahead.pop(path).result() if path in _read_ahead else _read_image(path)


def _read_image(path: Path) -> StoredImage:
    """VTK is imported only for the two formats that it reads better."""
    with utf8_path(path) as name:
        if path.name.lower().endswith(NIFTI_SUFFIXES):
            from neuroct.files.nifti import read_nifti

            return read_nifti(path, name)
        reader, kind = _read_header(path, name), sitk.ImageFileReader.GetImageIOFromFileName(name)
        fields = _text_fields(path) if kind in (NRRD, META) else {}
        _check_length(path, reader, kind, fields)
        voxels = _read_legacy_vtk(path, reader) if kind == VTK else _read_voxels(path, reader)
    if reader.HasMetaDataKey("Segment0_ID"):  # Slicer puts segments that overlap in layers
        voxels = voxels.max(axis=-1, keepdims=True)
    directions, unit_mm = np.reshape(reader.GetDirection(), (reader.GetDimension(), -1)), _unit_mm(path, fields)
    steps_lps = (directions * reader.GetSpacing())[:3, :3].T[::-1]
    lost = {NO_SPACING: kind == TIFF, NO_ORIENTATION: not _is_oriented(reader, kind, fields)}
    warnings = tuple(warning for warning, applies in lost.items() if applies)
    return StoredImage(voxels, steps_lps * unit_mm, np.array(reader.GetOrigin()[:3]) * unit_mm, warnings)


def _read_header(path: Path, utf8_name: str) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetFileName(utf8_name)
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:
        raise FileError(path, "is not a scan, or is damaged. Give DICOM, NRRD, NIfTI or MetaImage.") from error
    check_size(path.name, (*reader.GetSize(), reader.GetNumberOfComponents()))
    if reader.GetDimension() < 3:
        raise FileError(path, "is a 2D picture. Give the whole scan.")
    if not all(reader.GetSpacing()):
        raise zero_spacing(path)
    return reader


def _text_fields(path: Path) -> dict[str, str]:
    """The header of a NRRD or MetaImage file. ITK passes on neither its units, its encoding nor what it lacks."""
    fields = {}
    with path.open(errors="surrogateescape", encoding="utf-8") as file:
        for line in file:
            key, value = re.split("[:=]|$", line, maxsplit=1)
            fields[key.replace(" ", "").lower()] = value.strip()
            if "elementdatafile" in fields or (line == "\n" and "encoding" in fields):  # the voxels follow
                break
    return fields


def _check_length(path: Path, reader: sitk.ImageFileReader, kind: str, fields: dict[str, str]) -> None:
    """ITK clears the memory for all voxels before it reads one, and in some formats it makes up those that lack."""
    source = fields.get("datafile") or fields.get("elementdatafile", "LOCAL")
    if not (data := path if source.upper() == "LOCAL" else path.parent / source).is_file():
        return
    is_raw = {
        NRRD: fields.get("encoding") == "raw",
        META: fields.get("compresseddata", "").lower() != "true" and fields.get("binarydata", "").lower() != "false",
    }.get(kind) and data.suffix != ".gz"
    voxel_bytes = sitk.Image([1] * 3, reader.GetPixelID()).GetSizeOfPixelComponent() * reader.GetNumberOfComponents()
    if kind in HEADER_BYTES:
        most_bytes = _unpacked_bytes(data) - HEADER_BYTES[kind]
    else:
        most_bytes = data.stat().st_size * (1 if is_raw else MAX_DEFLATE_RATIO)
    if most_bytes < math.prod(reader.GetSize()) * voxel_bytes:
        raise cut_short(path)


def _unpacked_bytes(path: Path) -> int:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.seek(0, os.SEEK_END)
    except (EOFError, zlib.error) as error:
        raise cut_short(path) from error


def _read_voxels(path: Path, reader: sitk.ImageFileReader) -> np.ndarray:
    """Slice, row and column, then one axis for all colours and time points."""
    with silenced() as printed:
        try:
            image = reader.Execute()
        except RuntimeError as error:
            raise cut_short(path) from error
        if b"Failed to read directory" in printed():  # the TIFF library's only sign that slices are missing
            raise cut_short(path)
    shape = reader.GetSize()[2::-1]
    by_time_point = np.asarray(_Buffer(image)).reshape(-1, *shape, reader.GetNumberOfComponents())
    return np.moveaxis(by_time_point, 0, -1).reshape(*shape, -1)


def _read_legacy_vtk(path: Path, header: sitk.ImageFileReader) -> np.ndarray:
    """ITK takes a .vtk file that is cut short for a whole one."""
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader

    reader = vtkStructuredPointsReader(file_name=header.GetFileName())
    if not reads_whole(reader) or not (scalars := reader.GetOutput().GetPointData().GetScalars()):
        raise cut_short(path)
    return vtk_to_numpy(scalars).reshape(*header.GetSize()[::-1], -1)


def _unit_mm(path: Path, fields: dict[str, str]) -> float:
    names = re.findall(r'"(.*?)"', fields.get("spaceunits") or fields.get("units", ""))
    units = {MM_PER_UNIT.get(name.lower().removesuffix("s").replace("metre", "meter")) for name in names[:3] if name}
    if None in units or len(units) > 1:
        raise FileError(path, "gives its spacing in an unknown unit, or in several. Export the scan in mm.")
    return next(iter(units), None) or 1.0


def _is_oriented(reader: sitk.ImageFileReader, kind: str, fields: dict[str, str]) -> bool:
    if kind == NRRD:  # ITK has turned every anatomical space into this one
        return reader.HasMetaDataKey("NRRD_space") and reader.GetMetaData("NRRD_space") == "left-posterior-superior"
    if kind == META:
        return bool(fields.keys() & {"transformmatrix", "orientation", "rotation"})
    return kind not in (VTK, TIFF, MRC, GIPL)


class _Buffer:
    """Lends an image's voxels to numpy without a copy, and keeps the image alive for as long as they are used."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        view = sitk.GetArrayViewFromImage(image).__array_interface__
        self.__array_interface__ = view | {"data": (view["data"][0], False)}  # writable: nothing else has the image
