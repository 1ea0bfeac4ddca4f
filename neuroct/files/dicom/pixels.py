"""Decodes a DICOM series into Hounsfield units."""

import re
import warnings
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.datadict import keyword_for_tag
from pydicom.filereader import data_element_generator
from pydicom.pixels import apply_modality_lut, get_decoder
from pydicom.uid import UID, MultiFrameGrayscaleWordSecondaryCaptureImageStorage

from neuroct.files.dicom.headers import DAMAGE, DicomFile, DicomSlice, PixelFormat, read_header
from neuroct.files.dicom.series import DicomSeries
from neuroct.files.native import silenced, utf8_path
from neuroct.files.paths import FileError
from neuroct.files.voxel_values import AIR_HU, check_size
from neuroct.numerics.threads import map_in_threads

BONE_HU = 3071  # the top of the 12-bit scale: padding above it cannot be mistaken for tissue
CORRUPT_JPEG = re.compile(rb"Corrupt JPEG data: (premature end|bad)")  # its decoder prints this, and makes up pixels

Planes = list[tuple[np.ndarray, DicomSlice]]
"""The slices that one file holds, each with the plane of the scan that it is to fill."""


def read_pixels(series: DicomSeries) -> np.ndarray:
    """16-bit integers where the values allow it."""
    shape = (len(series.slices), *series.slices[0].shape)
    check_size(series.files[0].name, shape)
    if all(one.slope == 1 and one.intercept.is_integer() for one in series.slices):
        with suppress(OverflowError):
            return _filled(np.empty(shape, np.int16), series)
    return _filled(np.empty(shape, np.float32), series)


def _filled(voxels: np.ndarray, series: DicomSeries) -> np.ndarray:
    files: dict[DicomFile, Planes] = {}
    for plane, one in zip(voxels, series.slices, strict=True):
        files.setdefault(one.file, []).append((plane, one))
    first, *others = sorted(files, key=lambda file: not file.syntax.is_compressed)
    # pydicom's remarks quote the values that it dislikes
    with warnings.catch_warnings(action="ignore"), silenced() as printed:
        _fill(files[first], first)  # alone: GDCM can crash if two threads make its first call at once
        map_in_threads(lambda file: _fill(files[file], file), others)
        if CORRUPT_JPEG.search(printed()):
            raise FileError("The series", "has a slice whose JPEG data is cut short or corrupt. Export it again.")
    return voxels


def _fill(planes: Planes, file: DicomFile) -> None:
    """OverflowError if the planes' type is too narrow."""
    try:
        frames = _stored_values(file).reshape(file.pixel_format.number_of_frames, *planes[0][0].shape)
        values = apply_modality_lut(frames, read_header(file.path)) if file.has_modality_lut else frames
    except DAMAGE as error:
        raise FileError(file.path, "is cut short, or its pixels cannot be decoded. Export it again.") from error
    for plane, one in planes:
        pixels, (slope, intercept) = values[one.frame], (1, 0) if file.has_modality_lut else (one.slope, one.intercept)
        if plane.dtype != np.int16:
            plane[:] = pixels * float(slope) + intercept
        elif (
            pixels.dtype.kind != "f"
            and -(2**15) <= int(pixels.min()) + intercept <= int(pixels.max()) + intercept < 2**15
        ):
            np.add(
                pixels, np.int16(int(intercept)), out=plane, dtype=np.int16, casting="unsafe"
            )  # wraps to the true sum
        else:
            raise OverflowError
        if file.padding is not None and file.padding * slope + intercept > BONE_HU:
            plane[frames[one.frame] == file.padding] = AIR_HU


def _stored_values(file: DicomFile) -> np.ndarray:
    """From where the header ended, so that it is not parsed again."""
    if (syntax := file.syntax).is_deflated:
        return pydicom.dcmread(file.path).pixel_array
    with file.path.open("rb") as stream:
        stream.seek(file.pixel_offset)
        element: Any = next(data_element_generator(stream, syntax.is_implicit_VR, syntax.is_little_endian), None)
        if syntax.is_compressed:
            length = stream.tell() - stream.seek(file.pixel_offset)
            return _decompressed(stream.read(length), file)
    decoder: Any = get_decoder(syntax)  # pydicom annotates its options wrongly
    return decoder.as_array(element.value, pixel_keyword=keyword_for_tag(element.tag), **file.pixel_format._asdict())[0]


def _decompressed(element: bytes, file: DicomFile) -> np.ndarray:
    """By SimpleITK's GDCM: pydicom has no decoder of its own for lossless JPEG, the usual compression of a CT.

    GDCM gets the pixels alone. Given the whole file, it would invert MONOCHROME1 and rescale all frames as the first.
    """
    with TemporaryDirectory() as scratch, utf8_path(path := Path(scratch, "pixels.dcm")) as name:
        path.write_bytes(_bare_header(file.syntax, file.pixel_format) + element)
        return sitk.GetArrayFromImage(sitk.ReadImage(name, imageIO="GDCMImageIO"))


@cache
def _bare_header(syntax: UID, pixel_format: PixelFormat) -> bytes:
    header, content = pydicom.Dataset(), BytesIO()
    for name, value in pixel_format._asdict().items():
        setattr(header, name.title().replace("_", ""), value)
    header.HighBit = header.BitsStored - 1
    header.SOPClassUID, header.SOPInstanceUID = MultiFrameGrayscaleWordSecondaryCaptureImageStorage, "2.25.1"
    header.file_meta = pydicom.FileMetaDataset()
    header.file_meta.TransferSyntaxUID = syntax
    header.save_as(content, enforce_file_format=True)
    return content.getvalue()
